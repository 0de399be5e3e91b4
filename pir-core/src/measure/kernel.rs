//! The one loop that touches every byte of a frame.
//!
//! It adds rows together byte by byte, so it knows nothing of channels or cells, and the compiler
//! vectorises it for any instruction set: SSE2 or NEON as it stands, AVX2 where the CPU has it.

use super::Frame;

/// The most rows whose bytes a `u16` can sum.
pub(super) const MAX_ROWS: u32 = 256;

/// Rows added per pass over the sums, to spend the time on the frame and not on the sums.
const BATCH: u32 = 6;

/// Sets `sums[i]` to the sum of byte `i` of each of the frame's rows.
#[allow(unsafe_code)]
pub(super) fn sum_rows(frame: &Frame<'_>, sums: &mut [u16]) {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn avx2(frame: &Frame<'_>, sums: &mut [u16]) {
            portable(frame, sums);
        }
        // SAFETY: the CPU has AVX2, as was just checked.
        return unsafe { avx2(frame, sums) };
    }
    portable(frame, sums);
}

#[inline(always)]
pub(super) fn portable(frame: &Frame<'_>, sums: &mut [u16]) {
    debug_assert!(frame.height <= MAX_ROWS);
    sums.fill(0);
    let batched = frame.height - frame.height % BATCH;
    for y in (0..batched).step_by(BATCH as usize) {
        add::<{ BATCH as usize }>(frame, y, sums);
    }
    for y in batched..frame.height {
        add::<1>(frame, y, sums);
    }
}

#[inline(always)]
fn add<const ROWS: usize>(frame: &Frame<'_>, top: u32, sums: &mut [u16]) {
    let rows: [_; ROWS] = std::array::from_fn(|y| &frame.row(top + y as u32)[..sums.len()]);
    for (i, sum) in sums.iter_mut().enumerate() {
        // It cannot wrap; saying so keeps the loop vectorised when overflow checks are on.
        *sum = rows.iter().fold(*sum, |sum, row| sum.wrapping_add(row[i].into()));
    }
}
