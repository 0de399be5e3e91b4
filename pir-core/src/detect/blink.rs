//! Tells a blinking caret from other changes, for [`Metric::Auto`](crate::Metric::Auto).

use std::{cmp::Ordering, sync::Arc, time::Duration};

use crate::{Rect, measure::Grid};

/// The longest side of an area that can blink, in pixels: a caret on a display at 200%.
const MAX_SIDE: u32 = 56;
/// Enough for a caret and a clock's colon. Three areas that take turns are an animation.
const MAX_AREAS: usize = 2;
/// The longest that a blinking area stays in one state. A clock's colon takes a second.
const MAX_PHASE: Duration = Duration::from_millis(1200);
/// The lanes of the widest line that can fade in and out: four pixels, a caret on a display at 200%.
const WIDEST_LINE: u8 = 0b1111;

/// The small areas that have changed, and may go on flipping between two states, or fading.
#[derive(Clone, Default)]
pub(crate) struct Blinks {
    /// The one that changed last is at the end.
    areas: Vec<Area>,
}

#[derive(Clone)]
struct Area {
    cells: Rect,
    /// Grids that show the area before and after its first change.
    states: [Arc<Grid>; 2],
    /// The lanes of its first change, if that was a thin upright line, such as GTK 4's fading caret.
    line: Option<u8>,
    /// Whether its last change made it brighter or darker.
    trend: Ordering,
    /// How often it has gone back to the other state, or its fading has turned round.
    flips: u32,
    /// How long it has been watched since then, or since its first change.
    unchanged_for: Duration,
}

/// What happened between two grids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Motion {
    /// Nothing, or small areas went back to an earlier state.
    Still,
    /// A small area took a new state. It may turn out to be the first half of a blink.
    Small,
    /// A change that is no blink.
    Moved,
}

impl Blinks {
    /// Classifies the step from one grid to the next, and learns from it.
    pub(crate) fn update(
        &mut self,
        from: &Arc<Grid>,
        to: &Arc<Grid>,
        observed: Duration,
    ) -> Motion {
        let Some(mut changed) = from.changed_cells(to) else {
            self.areas.clear();
            return Motion::Moved;
        };
        let mut in_areas = Motion::Still;
        for area in &mut self.areas {
            area.unchanged_for += observed;
            let Some(motion) = area.follow(from, to) else { continue };
            in_areas = in_areas.max(motion);
            changed.retain(|&cell| !area.cells.contains(cell));
        }
        self.areas.sort_by_key(|area| std::cmp::Reverse(area.unchanged_for));
        if changed.is_empty() {
            return in_areas;
        }

        // An area in or beside which something else happens has more than two states.
        let is_touched = |area: &mut Area| changed.iter().any(|&it| fits(area.cells.union(it), to));
        let mut dropped: Vec<_> = self.areas.extract_if(.., is_touched).collect();
        let Some(groups) = small_groups(&changed, from, to) else { return Motion::Moved };
        self.areas.extend(groups.into_iter().map(|cells| Area::new(cells, from, to)));
        dropped.extend(self.areas.drain(..self.areas.len().saturating_sub(MAX_AREAS)));
        if dropped.iter().all(Area::is_confirmed) { Motion::Small } else { Motion::Moved }
    }

    /// Whether an area has changed, and has not blinked often enough to be ignored.
    pub(crate) fn is_undecided(&self) -> bool {
        self.unconfirmed().next().is_some()
    }

    /// Whether such an area has now stayed as it is for longer than a blink lasts.
    pub(crate) fn has_lasting_change(&self) -> bool {
        self.unconfirmed().any(|area| area.unchanged_for >= MAX_PHASE)
    }

    /// Whether such an area has not even gone back once.
    pub(crate) fn has_unreversed_change(&self) -> bool {
        self.unconfirmed().any(|area| area.flips == 0)
    }

    /// The areas that are known to blink. Only these are kept for the next call, so that a check box
    /// that one action ticks and the next clears is a change both times.
    pub(crate) fn confirmed(&self) -> Self {
        Self { areas: self.areas.iter().filter(|area| area.is_confirmed()).cloned().collect() }
    }

    fn unconfirmed(&self) -> impl Iterator<Item = &Area> {
        self.areas.iter().filter(|area| !area.is_confirmed())
    }
}

impl Area {
    fn new(cells: Rect, from: &Arc<Grid>, to: &Arc<Grid>) -> Self {
        let lanes = from.changed_lanes(to, cells);
        let is_thin = (0..u8::BITS).any(|by| lanes.rotate_right(by) <= WIDEST_LINE);
        Self {
            cells,
            states: [from.clone(), to.clone()],
            line: (is_thin && cells.w <= 2).then_some(lanes),
            trend: to.compare_brightness(from, cells),
            flips: 0,
            unchanged_for: Duration::ZERO,
        }
    }

    /// Takes in a step between grids of one size, if the area flipped or faded in it.
    fn follow(&mut self, from: &Grid, to: &Grid) -> Option<Motion> {
        // The area may have been learned in an earlier call, before the window was resized.
        if !self.states[0].has_size_of(to) {
            return None;
        }
        let trend = to.compare_brightness(from, self.cells);
        let has_flipped = self.flips_between(from, to);
        let has_faded = trend.is_ne() && self.changes_only_its_line(from, to);
        if !has_flipped && !has_faded {
            return None;
        }
        if has_flipped || trend != self.trend {
            (self.flips, self.unchanged_for) = (self.flips.saturating_add(1), Duration::ZERO);
        }
        self.trend = trend;
        // The edge of a slow progress bar fades in too, but never out again.
        Some(if has_flipped || self.is_confirmed() { Motion::Still } else { Motion::Small })
    }

    fn changes_only_its_line(&self, from: &Grid, to: &Grid) -> bool {
        let lanes = from.changed_lanes(to, self.cells);
        // A faint step may leave the line's smoothed edge as it is. But until the area is known to
        // blink, the lanes that stay may hold a thin letter that came with the first change.
        let is_part = |line: u8| self.is_confirmed() && lanes & !line == 0;
        lanes != 0 && self.line.is_some_and(|line| lanes == line || is_part(line))
    }

    /// One return to the first state could be the end of a flash. Only the second flip is a blink.
    fn is_confirmed(&self) -> bool {
        self.flips >= 2
    }

    fn flips_between(&self, from: &Grid, to: &Grid) -> bool {
        let [a, b] = &self.states;
        let shows = |grid: &Grid, state: &Grid| grid.matches_in(state, self.cells);
        shows(from, a) && shows(to, b) || shows(from, b) && shows(to, a)
    }
}

/// Gathers the changed cells into small areas. `None` if that takes more than [`MAX_AREAS`].
fn small_groups(changed: &[Rect], from: &Grid, to: &Grid) -> Option<Vec<Rect>> {
    let mut groups: Vec<Rect> = Vec::new();
    for &cell in changed {
        match groups.iter().position(|group| fits(group.union(cell), to)) {
            Some(i) => groups[i] = groups[i].union(cell),
            None if groups.len() < MAX_AREAS && fits(cell, to) => groups.push(cell),
            None => return None,
        }
    }
    // Two groups that touch are one large area.
    let around = |it: Rect| Rect::new(it.x - 1, it.y - 1, it.w + 2, it.h + 2);
    let touch = groups.array_windows().any(|&[a, b]| around(a).overlaps(b));
    // Coarse cells hide how large a change is, so its amount is limited too.
    let is_small = |&cells: &Rect| from.changed_pixels(to, cells) <= f64::from(MAX_SIDE * MAX_SIDE);
    (!touch && groups.iter().all(is_small)).then_some(groups)
}

/// Whether `cells` are a small part of the grid, and no more than a change of [`MAX_SIDE`] touches.
fn fits(cells: Rect, grid: &Grid) -> bool {
    let (columns, rows) = grid.shape;
    // The cells at both ends may hold only one pixel of the change.
    let fits = |span: u32, cells: u32, pixels: u32| {
        u64::from(span.saturating_sub(2)) * u64::from(pixels) < u64::from(MAX_SIDE * cells)
    };
    fits(cells.w, columns, grid.pixels.0)
        && fits(cells.h, rows, grid.pixels.1)
        && 2 * cells.size() <= u64::from(columns * rows)
}
