//! A checksum of each cell's pixels. A mean tells only how much ink a cell holds, and is the same
//! for a 6 and a 9.
//!
//! Each byte is weighted by its place in the frame, so tiles can be added in any order and any size.

use std::ops::Range;

use super::{Frame, PixelFormat};

/// Adds a strip to the checksums of one row of cells. `left` and `top` are the strip's place in the
/// frame, and `spans` has each column of cells with its bytes in a row of the strip.
pub(super) fn add_strip(
    checksums: &mut [u16],
    spans: &[(u32, Range<usize>)],
    strip: &Frame<'_>,
    (left, top): (u32, u32),
) {
    let bytes = strip.format.bytes();
    let mut columns = vec![0u16; strip.width as usize * bytes];
    for y in 0..strip.height {
        let row_weight = weight(!(top + y));
        for (sum, &byte) in columns.iter_mut().zip(strip.row(y)) {
            *sum = sum.wrapping_add(row_weight.wrapping_mul(byte.into()));
        }
    }
    let is_padded = matches!(strip.format, PixelFormat::Bgrx | PixelFormat::Rgbx);
    for (column, span) in spans.iter().cloned() {
        let checksum = &mut checksums[column as usize];
        for i in span.filter(|i| !is_padded || i % 4 != 3) {
            let column_weight = weight((left as usize * bytes + i) as u32);
            *checksum = checksum.wrapping_add(columns[i].wrapping_mul(column_weight));
        }
    }
}

/// A scrambled number. It is odd, so that a change in any one byte changes the checksum.
fn weight(place: u32) -> u16 {
    let mixed = place.wrapping_mul(0x9e37_79b1);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 16) as u16 | 1
}
