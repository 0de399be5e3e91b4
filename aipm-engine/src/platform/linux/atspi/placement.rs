//! The arithmetic from a toolkit's coordinates to the screen's.

use aipm_client::{Point, Rect};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Placement {
    scale: f64,
    dx: f64,
    dy: f64,
}

impl Placement {
    pub(super) const IDENTITY: Self = Self::scaled(1.0);

    pub(super) const fn scaled(scale: f64) -> Self {
        Self { scale, dx: 0.0, dy: 0.0 }
    }

    /// For a frame of a toolkit of which nothing else is known.
    pub(super) fn of_frame(own: Rect, window: Rect, on_x11: bool) -> Option<Self> {
        if on_x11 {
            return Self::from_screen_corner(own, window);
        }
        Self::onto(own, window).or(Some(Self::centred(own, window, 1.0)))
    }

    /// For a toolkit that has no fractional scales, and whose frame may include a border.
    pub(super) fn whole_scale(own: Rect, on_screen: Rect) -> f64 {
        ((on_screen.w + own.w / 4) / own.w).clamp(1, 8).into()
    }

    /// What remains between the two is a border, as wide on one side as on the other.
    pub(super) fn centred(own: Rect, on_screen: Rect, scale: f64) -> Self {
        let ((x, y), (to_x, to_y)) = (centre(own), centre(on_screen));
        Self { scale, dx: to_x - scale * x, dy: to_y - scale * y }
    }

    /// For two rectangles that are the same thing. `None` if their shapes say that they are not.
    pub(super) fn onto(own: Rect, on_screen: Rect) -> Option<Self> {
        let scale = f64::from(on_screen.w) / f64::from(own.w);
        let misfit = (scale * f64::from(own.h) - f64::from(on_screen.h)).abs();
        let rounding = 2.0 * scale.max(1.0) * (f64::from(own.h) / f64::from(own.w)).max(1.0);
        (misfit <= rounding).then(|| Self::centred(own, on_screen, scale))
    }

    /// For a frame that includes decorations, given the box around its children.
    pub(super) fn by_contents(frame: Rect, contents: Rect, on_screen: Rect) -> Self {
        // Inside a shadow, the first child is a title bar. The last may have a margin below it.
        let has_title_bar = frame.w > on_screen.w && contents.w == on_screen.w;
        let contents = if has_title_bar { Rect { h: on_screen.h, ..contents } } else { contents };
        // Xwayland's pixels may be finer than the screen's units. A smaller difference is a margin.
        let scaled = Self::onto(contents, on_screen).filter(|it| it.scale < 0.85);
        scaled.unwrap_or(Self::centred(contents, on_screen, 1.0))
    }

    /// For a frame that counts from the screen's corner, and may include a border or a shadow.
    /// Those change its width, but not where its middle is.
    pub(super) fn from_screen_corner(own: Rect, on_screen: Rect) -> Option<Self> {
        let (x, to_x) = (centre(own).0, centre(on_screen).0);
        let by_width = f64::from(on_screen.w) / f64::from(own.w);
        let by_middle = (to_x / x * 40.0).round() / 40.0;
        let fits = |&scale: &f64| {
            (scale * x - to_x).abs() <= 2.0 * scale && (0.6..1.4).contains(&(scale / by_width))
        };
        [by_width, by_middle].into_iter().find(fits).map(Self::scaled)
    }

    /// For places that are short by this much, in the toolkit's units.
    pub(super) fn moved(self, by: Point) -> Self {
        let (dx, dy) = (self.scale * f64::from(by.x), self.scale * f64::from(by.y));
        Self { dx: self.dx + dx, dy: self.dy + dy, ..self }
    }

    pub(super) fn apply(self, rect: Rect) -> Rect {
        let place = |at: i32, by: f64| (f64::from(at) * self.scale + by).round() as i32;
        let length = |length: u32| (f64::from(length) * self.scale).round().max(1.0) as u32;
        let (x, y) = (place(rect.x, self.dx), place(rect.y, self.dy));
        Rect { x, y, w: length(rect.w), h: length(rect.h) }
    }

    pub(super) fn invert(self, point: Point) -> Point {
        let own = |at: i32, by: f64| ((f64::from(at) - by) / self.scale).round() as i32;
        Point { x: own(point.x, self.dx), y: own(point.y, self.dy) }
    }
}

fn centre(rect: Rect) -> (f64, f64) {
    let middle = |start: i32, length: u32| f64::from(start) + f64::from(length) / 2.0;
    (middle(rect.x, rect.w), middle(rect.y, rect.h))
}

/// The padding that a holder's contents were placed without. Padding is the same on both sides, so
/// it shows as twice as much extra room after them. Much more than that is just room.
pub(super) fn padding(holder: Rect, contents: Rect) -> Point {
    let ((x, y), (inner_x, inner_y)) = (centre(holder), centre(contents));
    let usual = |half: f64, most: f64| if (0.0..=most).contains(&half) { half as i32 } else { 0 };
    Point { x: usual(x - inner_x, 24.0), y: usual(y - inner_y, 14.0) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn rect(x: i32, y: i32, w: u32, h: u32) -> Rect {
        Rect { x, y, w, h }
    }

    #[test]
    fn a_fractional_scale_is_found_with_or_without_a_shadow() {
        let window = rect(300, 150, 1050, 720);
        for frame in [rect(200, 100, 700, 480), rect(184, 90, 732, 522)] {
            let placement = Placement::from_screen_corner(frame, window).unwrap();
            assert_eq!(placement.apply(rect(220, 120, 100, 20)), rect(330, 180, 150, 30));
            assert_eq!(placement.invert(Point { x: 330, y: 180 }), Point { x: 220, y: 120 });
        }
    }

    #[test]
    fn a_frame_that_is_not_where_its_window_is_gives_no_places() {
        let window = rect(900, 150, 700, 480);
        assert_eq!(Placement::from_screen_corner(rect(10, 150, 700, 480), window), None);
        assert_eq!(Placement::onto(rect(0, 0, 700, 300), window), None);
    }

    #[test]
    fn a_margin_is_taken_neither_for_a_shadow_nor_for_a_scale() {
        let (window, corner) =
            (rect(100, 100, 400, 400), |it: Placement, x, y| it.apply(rect(x, y, 10, 10)));
        let shadowed = Placement::by_contents(rect(0, 0, 452, 452), rect(26, 23, 400, 388), window);
        assert_eq!(corner(shadowed, 26, 23), rect(100, 100, 10, 10));
        let framed = Placement::by_contents(rect(0, -37, 400, 437), rect(12, 12, 376, 376), window);
        assert_eq!(corner(framed, 12, 12), rect(112, 112, 10, 10));
        let finer = Placement::by_contents(rect(0, -56, 800, 856), rect(0, 0, 800, 800), window);
        assert_eq!(corner(finer, 200, 200), rect(200, 200, 5, 5));
    }

    #[test]
    fn padding_is_told_from_margins_and_spare_room() {
        let button = rect(0, 0, 168, 34);
        assert_eq!(padding(button, rect(0, 0, 134, 24)), Point { x: 17, y: 5 });
        assert_eq!(padding(button, rect(17, 5, 134, 24)), Point { x: 0, y: 0 });
        assert_eq!(padding(button, rect(0, 0, 50, 34)), Point { x: 0, y: 0 });
    }
}
