//! From layout units to the pixels of scaled and rotated outputs. No I/O.

use std::ops::Range;

use crate::{
    Rect, Result,
    backend::{Frame, Grid, Request},
    measure::Reducer,
};

/// Added before truncating, so that a product such as 119.99999 counts as 120.
const ROUNDING_MARGIN: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Output {
    /// Its number in the compositor's registry.
    pub(super) name: u32,
    pub(super) rect: Rect,
    /// The width and height of its buffer.
    pub(super) mode: (u32, u32),
    pub(super) orientation: Orientation,
}

/// How the upright picture becomes a buffer: transposed first, then mirrored and inverted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Orientation {
    pub(super) transposed: bool,
    pub(super) mirrored: bool,
    pub(super) inverted: bool,
}

impl Orientation {
    fn upright_size(self, (width, height): (u32, u32)) -> (u32, u32) {
        if self.transposed { (height, width) } else { (width, height) }
    }

    /// Where an upright pixel lies in a buffer of the given size.
    fn locate(self, (x, y): (u32, u32), (width, height): (u32, u32)) -> (u32, u32) {
        let (x, y) = self.upright_size((x, y));
        (
            if self.mirrored { width - 1 - x } else { x },
            if self.inverted { height - 1 - y } else { y },
        )
    }
}

impl Output {
    pub(super) fn unplaced(name: u32) -> Self {
        Self {
            name,
            rect: Rect::new(0, 0, 0, 0),
            mode: (0, 0),
            orientation: Orientation::default(),
        }
    }

    pub(super) fn is_placed(&self) -> bool {
        self.rect.size() > 0 && self.mode.0 > 0 && self.mode.1 > 0
    }

    /// What to ask the compositor for, to get `wanted`. Compositors differ in how they round and
    /// rotate a part, so unless there is nothing to round or rotate this is the whole output.
    /// Hyprland leaks a session for each copy of a part of a scaled output.
    pub(super) fn extent_for(&self, wanted: Rect, is_hyprland: bool) -> Rect {
        let scale = if is_hyprland { 1 } else { self.mode.0 / self.rect.w };
        let is_plain = self.orientation == Orientation::default()
            && self.mode == (self.rect.w * scale, self.rect.h.saturating_mul(scale));
        if is_plain { wanted } else { self.rect }
    }

    /// This output as a whole copy of this size shows it. The newest Hyprland turns a copy upright.
    pub(super) fn copied_as(self, size: (u32, u32)) -> Self {
        let is_upright = size != self.mode && size == self.orientation.upright_size(self.mode);
        if is_upright {
            Self { mode: size, orientation: Orientation::default(), ..self }
        } else {
            self
        }
    }

    /// The pixels of the output's buffer that show `part`.
    pub(super) fn pixels_of(&self, part: Rect) -> Rect {
        let (width, height) = self.orientation.upright_size(self.mode);
        let part = part.relative_to(self.rect);
        let span = |from: i32, to: i64, pixels: u32, units: u32| {
            let at = |unit: i64| unit.unsigned_abs() * u64::from(pixels);
            ((at(from.into()) / u64::from(units)) as u32, at(to).div_ceil(units.into()) as u32 - 1)
        };
        let (left, right) = span(part.x, part.right(), width, self.rect.w);
        let (top, bottom) = span(part.y, part.bottom(), height, self.rect.h);
        let pixel = |corner| {
            let (x, y) = self.orientation.locate(corner, self.mode);
            Rect::new(x as i32, y as i32, 1, 1)
        };
        pixel((left, top)).union(pixel((right, bottom)))
    }
}

/// A copy of `extent` of one output.
pub(super) struct OutputImage<'a> {
    pub(super) extent: Rect,
    pub(super) frame: Frame<'a>,
    pub(super) orientation: Orientation,
}

/// Reduces the area from the images that show it. As in `grim`, the frame takes the highest scale
/// among them.
pub(super) fn compose(request: Request, images: &[OutputImage<'_>]) -> Result<Grid> {
    let area = request.area;
    let highest = |a: (f64, f64), b: (f64, f64)| (a.0.max(b.0), a.1.max(b.1));
    let scale = images.iter().map(OutputImage::scale).fold((0.0, 0.0), highest);
    let pixels =
        |units: u32, scale: f64| ((f64::from(units) * scale + ROUNDING_MARGIN) as u32).max(1);
    let (width, height) = (pixels(area.w, scale.0), pixels(area.h, scale.1));
    let mut reducer = request.reducer(width, height)?;

    for image in images {
        let Some(part) = image.extent.intersect(area) else { continue };
        let (to, from) = (part.relative_to(area), part.relative_to(image.extent));
        let (own_scale, own_size) = (image.scale(), image.upright_size());
        let axis = |start, scale, pixels| AxisScale { start, scale, pixels };
        let image_x = axis(from.x, own_scale.0, own_size.0);
        let image_y = axis(from.y, own_scale.1, own_size.1);
        let columns = Mapping::new(part.w, axis(to.x, scale.0, width), image_x);
        let rows = Mapping::new(part.h, axis(to.y, scale.1, height), image_y);
        if !columns.target.is_empty() && !rows.target.is_empty() {
            image.add_to(&mut reducer, &columns, &rows)?;
        }
    }
    Ok(reducer.finish())
}

impl OutputImage<'_> {
    fn upright_size(&self) -> (u32, u32) {
        self.orientation.upright_size((self.frame.width, self.frame.height))
    }

    fn scale(&self) -> (f64, f64) {
        let (width, height) = self.upright_size();
        (f64::from(width) / f64::from(self.extent.w), f64::from(height) / f64::from(self.extent.h))
    }

    fn add_to(&self, reducer: &mut Reducer, columns: &Mapping, rows: &Mapping) -> Result<()> {
        const STRIP: usize = 32;

        let Self { frame, orientation, .. } = self;
        let (left, width) = (columns.target.start.into(), columns.target.len() as u32);
        if *orientation == Orientation::default() && columns.step == 1.0 && rows.step == 1.0 {
            let tile = frame.part(columns.source, rows.source, width, rows.target.len() as u32);
            reducer.add(left, rows.target.start.into(), &tile);
            return Ok(());
        }

        // An upright column is a column or a row of the buffer, and an upright row the other.
        let locate = |pixel| orientation.locate(pixel, (frame.width, frame.height));
        let along = |(x, y), is_row| if is_row { frame.offset(0, y) } else { frame.offset(x, 0) };
        let xs: Vec<_> =
            columns.sources().map(|x| along(locate((x, 0)), orientation.transposed)).collect();
        let ys: Vec<_> =
            rows.sources().map(|y| along(locate((0, y)), !orientation.transposed)).collect();
        let mut strip = Vec::new();
        for (top, ys) in rows.target.clone().step_by(STRIP).zip(ys.chunks(STRIP)) {
            strip.clear();
            ys.iter().for_each(|&row| frame.gather(row, &xs, &mut strip));
            let tile = Frame::new(&strip, frame.format, width, ys.len() as u32)?;
            reducer.add(left, top.into(), &tile);
        }
        Ok(())
    }
}

/// Along one axis, which upright pixels of an image fill which pixels of the frame.
struct Mapping {
    target: Range<u32>,
    source: u32,
    /// Source pixels for each target pixel: at most 1.
    step: f64,
}

/// One axis of a picture, and where on it a part starts.
struct AxisScale {
    start: i32,
    /// Pixels to a unit.
    scale: f64,
    pixels: u32,
}

impl AxisScale {
    /// The pixel that is `units` into the part.
    fn at(&self, units: u32) -> u32 {
        (((f64::from(self.start) + f64::from(units)) * self.scale).round() as u32).min(self.pixels)
    }
}

impl Mapping {
    fn new(units: u32, frame: AxisScale, image: AxisScale) -> Self {
        let (start, step) = (frame.at(0), image.scale / frame.scale);
        // Rounding must not reach past the image's edge.
        let length = (frame.at(units) - start)
            .min((f64::from(image.pixels) / step + ROUNDING_MARGIN) as u32);
        let needed = (f64::from(length) * step - ROUNDING_MARGIN).ceil() as u32;
        let source = image.at(0).min(image.pixels.saturating_sub(needed));
        Self { target: start..start + length, source, step }
    }

    fn sources(&self) -> impl Iterator<Item = u32> {
        (0..self.target.len()).map(|i| self.source + (i as f64 * self.step) as u32)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::backend::PixelFormat;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_two_outputs_fill_a_frame_across_their_seam(
            scales in prop::array::uniform2(prop::sample::select(&[0.75, 1.0, 1.25, 1.5, 1.7, 2.0])),
            (transposed, mirrored, inverted) in any::<(bool, bool, bool)>(),
            (x, y, right, h) in (-40..0, 0..15, 1..=40, 1..=15u32),
        ) {
            let orientation = Orientation { transposed, mirrored, inverted };
            let white = [255; 80 * 80 * 4];
            let images = [(-40, scales[0]), (0, scales[1])].map(|(x, scale)| {
                let size = ((40.0 * scale) as u32, (30.0 * scale) as u32);
                let (width, height) = orientation.upright_size(size);
                let frame = Frame::new(&white, PixelFormat::Bgrx, width, height).unwrap();
                OutputImage { extent: Rect::new(x, 0, 40, 30), frame, orientation }
            });
            let area = Rect::new(x, y, (right - x) as u32, h);
            let grid = compose(Request { area, max_cells: 64, masks: Default::default() }, &images).unwrap();
            prop_assert!(grid.flat && grid.off_screen == 0.0);
        }
    }

    #[test]
    fn hyprland_copies_a_scaled_output_whole_and_may_turn_it_upright() {
        let (rect, part) = (Rect::new(0, 0, 100, 200), Rect::new(10, 20, 30, 40));
        let scaled = Output { rect, mode: (200, 400), ..Output::unplaced(1) };
        assert_eq!([false, true].map(|it| scaled.extent_for(part, it)), [part, rect]);
        assert_eq!(Output { mode: (100, 200), ..scaled }.extent_for(part, true), part);

        let orientation = Orientation { transposed: true, inverted: true, mirrored: false };
        let rotated = Output { mode: (200, 100), orientation, ..scaled };
        assert_eq!(rotated.copied_as((200, 100)), rotated);
        assert_eq!(rotated.copied_as((100, 200)).pixels_of(part), part);
    }
}
