//! A checksum of each cell's pixels. A mean tells only how much ink a cell holds, and is the same
//! for a 6 and a 9.
//!
//! Each byte is weighted by its place in the frame, so tiles can be added in any order and any size.
//! The [kernel](super::kernel) weights the rows, and [`Columns`] the columns.

use super::PixelFormat;

const LANES: usize = u8::BITS as usize;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Checksum {
    /// Columns of pixels take turns in these, so that a change shows how wide it is.
    lanes: [u16; LANES],
    /// Whether a mask touches the cell. The pixels under it are in no lane.
    pub(super) is_masked: bool,
}

impl Checksum {
    /// Adds the weighted sums of some columns of pixels, the first of which is the frame's column `x`.
    #[inline(always)]
    pub(super) fn add(&mut self, x: usize, terms: &[u16], bytes_per_pixel: usize) {
        for (x, pixel) in (x..).zip(terms.chunks_exact(bytes_per_pixel)) {
            let lane = &mut self.lanes[x % LANES];
            *lane = pixel.iter().fold(*lane, |sum, term| sum.wrapping_add(*term));
        }
    }

    /// A bit for each lane that differs.
    pub(super) fn changed_lanes(&self, other: &Self) -> u8 {
        (0..LANES).map(|i| u8::from(self.lanes[i] != other.lanes[i]) << i).sum()
    }
}

pub(super) fn row_weight(y: u32) -> u16 {
    weight(!y)
}

/// The weight of each byte in a row of the frame, which is worked out once for all its rows.
#[derive(Default)]
pub(super) struct Columns {
    format: Option<PixelFormat>,
    weights: Vec<u16>,
}

impl Columns {
    pub(super) fn weights(&mut self, format: PixelFormat, width: u32) -> &[u16] {
        if self.format.replace(format) != Some(format) {
            // By colour, so that a window is the same on monitors that order their bytes differently.
            let order: &[_] = match format {
                PixelFormat::Bgrx | PixelFormat::Bgr => &[2, 1, 0],
                PixelFormat::Rgbx => &[0, 1, 2],
                _ => &[0, 1, 2, 3, 4, 5],
            };
            let of_byte = |x: u32, byte: usize| order.get(byte).map_or(0, |it| weight(6 * x + it));
            let of_pixel = |x| (0..format.bytes()).map(move |byte| of_byte(x, byte));
            self.weights = (0..width).flat_map(of_pixel).collect();
        }
        &self.weights
    }
}

/// A scrambled number. It is odd, so that a change in any one byte changes the checksum.
fn weight(place: u32) -> u16 {
    let mixed = place.wrapping_mul(0x9e37_79b1);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 16) as u16 | 1
}
