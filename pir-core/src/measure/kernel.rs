//! The one loop that touches every byte of a frame.
//!
//! It adds rows together byte by byte, so it knows nothing of channels or cells, and the compiler
//! vectorises it for any instruction set: SSE2 or NEON as it stands, AVX where the CPU has it.

use super::{Frame, checksum::row_weight};

/// The most rows whose bytes a `u16` can sum.
pub(super) const MAX_ROWS: u32 = 256;

/// Rows added per pass over the sums, to spend the time on the frame and not on the sums.
const BATCH: u32 = 6;

/// For each byte of a row, what it adds up to over the rows of a strip.
#[derive(Default)]
pub(super) struct Sums {
    /// For the means.
    pub(super) plain: Vec<u16>,
    /// For the checksums, with each row weighted by its place in the frame.
    pub(super) weighted: Vec<u16>,
}

/// Sets `sums` to those of a `strip` whose first row is the frame's row `top`.
#[allow(unsafe_code)]
pub(super) fn sum_rows(strip: &Frame<'_>, top: u32, sums: &mut Sums) {
    macro_rules! use_if_present {
        ($feature:tt) => {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            if is_x86_feature_detected!($feature) {
                #[target_feature(enable = $feature)]
                fn wide(strip: &Frame<'_>, top: u32, sums: &mut Sums) {
                    portable(strip, top, sums);
                }
                // SAFETY: the CPU has the feature, as was just checked.
                return unsafe { wide(strip, top, sums) };
            }
        };
    }
    use_if_present!("avx512bw");
    use_if_present!("avx2");
    portable(strip, top, sums);
}

#[inline(always)]
pub(super) fn portable(strip: &Frame<'_>, top: u32, Sums { plain, weighted }: &mut Sums) {
    debug_assert!(strip.height <= MAX_ROWS);
    for sums in [&mut *plain, &mut *weighted] {
        sums.clear();
        sums.resize(strip.width as usize * strip.format.bytes(), 0);
    }
    let row = |y| (strip.row(y), row_weight(top + y));
    let batched = strip.height - strip.height % BATCH;
    for y in (0..batched).step_by(BATCH as usize) {
        add::<{ BATCH as usize }>(std::array::from_fn(|i| row(y + i as u32)), plain, weighted);
    }
    for y in batched..strip.height {
        add([row(y)], plain, weighted);
    }
}

/// In two loops, since the compiler does not vectorise one that reads this many rows and writes two.
#[inline(always)]
fn add<const ROWS: usize>(rows: [(&[u8], u16); ROWS], plain: &mut [u16], weighted: &mut [u16]) {
    add_weighted(rows.map(|(row, _)| (row, 1)), plain);
    add_weighted(rows, weighted);
}

#[inline(always)]
fn add_weighted<const ROWS: usize>(rows: [(&[u8], u16); ROWS], sums: &mut [u16]) {
    let rows: [_; ROWS] = std::array::from_fn(|y| (&rows[y].0[..sums.len()], rows[y].1));
    for (i, sum) in sums.iter_mut().enumerate() {
        *sum = rows
            .iter()
            .fold(*sum, |sum, (row, weight)| sum.wrapping_add(weight.wrapping_mul(row[i].into())));
    }
}
