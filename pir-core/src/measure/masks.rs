//! A region's masks. The scores leave out whole cells, and the checksums exactly the masked pixels.

use std::fmt;

use crate::{Rect, region::MAX_MASKS};

/// The masks of one capture. It holds them in an array because a `Request` is `Copy`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Masks {
    /// Cut to the region.
    rects: [Option<Rect>; MAX_MASKS],
    /// The region's width and height, in the units of the masks.
    units: (u32, u32),
}

impl Masks {
    pub(crate) fn new(masks: &[Rect], area: Rect) -> Self {
        let rects = std::array::from_fn(|i| masks.get(i)?.intersect(area.relative_to(area)));
        Self { rects, units: (area.w, area.h) }
    }

    /// The pixels that each mask touches, in a frame of this size.
    pub(super) fn in_pixels(&self, width: u32, height: u32) -> Vec<Rect> {
        let scale = |start: i32, length: u32, units: u32, pixels: u32| {
            let (start, units) = (u64::from(start.cast_unsigned()), u64::from(units));
            let first = start * u64::from(pixels) / units;
            let end = ((start + u64::from(length)) * u64::from(pixels)).div_ceil(units);
            (first as i32, (end - first) as u32)
        };
        let scaled = self.rects.iter().flatten().map(|mask| {
            let (x, w) = scale(mask.x, mask.w, self.units.0, width);
            let (y, h) = scale(mask.y, mask.h, self.units.1, height);
            Rect::new(x, y, w, h)
        });
        scaled.collect()
    }
}

impl fmt::Debug for Masks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.rects.iter().flatten()).finish()
    }
}

/// Whether a mask had no effect, or the masks left nothing to watch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Masking {
    Effective,
    MissesEveryCell(Rect),
    HidesEveryCell,
}

impl Masking {
    /// What `masks` do to the checksums of `area`.
    pub(crate) fn of_pixels(masks: &[Rect], area: Rect) -> Self {
        if area.size_under(masks.iter().map(|mask| mask.placed_in(area))) == area.size() {
            return Self::HidesEveryCell;
        }
        let outside = masks.iter().find(|mask| !mask.placed_in(area).overlaps(area));
        outside.map_or(Self::Effective, |&mask| Self::MissesEveryCell(mask))
    }
}
