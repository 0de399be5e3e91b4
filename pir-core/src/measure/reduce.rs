use std::ops::Range;

use super::{
    Frame, Grid, Masks, PixelFormat,
    checksum::{self, Checksum},
    kernel,
};
use crate::{Error, ErrorKind, Rect, Result};

const MAX_PIXELS: u64 = 1 << 27;
const MIN_CELL: u32 = 4;

/// Sums are kept on a 16-bit scale, so that tiles of different depths can share a grid.
const WHITE: u64 = 65_535;
const BYTE_TO_WHITE: u64 = WHITE / 255;

/// Builds a [`Grid`] from tiles: the strips of a stream, or the parts of several outputs.
///
/// No whole frame need ever exist. Pixels that no tile supplies count as black.
pub(crate) struct Reducer {
    columns: Axis,
    rows: Axis,
    sums: Vec<[u64; 3]>,
    checksums: Vec<Checksum>,
    /// In pixels.
    masks: Vec<Rect>,
    supplied: u64,
    byte_sums: kernel::Sums,
    byte_columns: checksum::Columns,
}

impl Reducer {
    pub(crate) fn new(width: u32, height: u32, max_cells: u32) -> Result<Self> {
        check_pixels(width, height)?;
        // The cell's side, `max(4, long side / max_cells)`, as an exact fraction.
        let long_side = width.max(height);
        let side =
            if long_side > MIN_CELL * max_cells { (long_side, max_cells) } else { (MIN_CELL, 1) };
        let (columns, rows) = (Axis::new(width, side), Axis::new(height, side));
        let sums = vec![[0; 3]; columns.cells as usize * rows.cells as usize];
        let checksums = vec![Checksum::default(); sums.len()];
        let (masks, supplied, byte_sums, byte_columns) = Default::default();
        Ok(Self { columns, rows, sums, checksums, masks, supplied, byte_sums, byte_columns })
    }

    /// Keeps the pixels under `masks` out of the checksums.
    pub(crate) fn with_masks(mut self, masks: &Masks) -> Self {
        self.masks = masks.in_pixels(self.columns.pixels, self.rows.pixels);
        for mask in &self.masks {
            for (row, _) in self.rows.split(self.rows.clip(mask.y.into(), mask.h)) {
                for (column, _) in self.columns.split(self.columns.clip(mask.x.into(), mask.w)) {
                    self.checksums[(row * self.columns.cells + column) as usize].is_masked = true;
                }
            }
        }
        self
    }

    /// Adds a tile whose corner is at `x`, `y`. What sticks out is dropped.
    pub(crate) fn add(&mut self, x: i64, y: i64, tile: &Frame<'_>) {
        let (xs, ys) = (self.columns.clip(x, tile.width), self.rows.clip(y, tile.height));
        if xs.is_empty() {
            return;
        }
        let (left, width) = ((i64::from(xs.start) - x) as u32, xs.end - xs.start);
        let byte = |x: u32| (x - xs.start) as usize * tile.format.bytes();
        let spans = self.columns.split(xs.clone());
        let spans: Vec<_> =
            spans.map(|(column, xs)| (column, byte(xs.start)..byte(xs.end))).collect();
        for (row, band) in self.rows.split(ys) {
            let mut top = band.start;
            while top < band.end {
                let height = self.strip_height(top).min(band.end - top);
                let strip = tile.part(left, (i64::from(top) - y) as u32, width, height);
                kernel::sum_rows(&strip, top, &mut self.byte_sums);
                self.add_to_means(row, &spans, &strip);
                let place = Rect::new(xs.start as i32, top as i32, width, height);
                self.add_to_checksums(row, &spans, strip.format, place);
                top += height;
            }
        }
    }

    /// A strip ends where a mask begins or ends, so that each column is masked in all its rows or none.
    fn strip_height(&self, top: u32) -> u32 {
        let edges = self.masks.iter().flat_map(|mask| [mask.y.into(), mask.bottom()]);
        let heights = edges.map(|edge| edge - i64::from(top)).filter(|&height| height > 0);
        heights.fold(kernel::MAX_ROWS.into(), i64::min) as u32
    }

    /// As [`Self::add_to_means`], for the strip at `place` in the frame.
    fn add_to_checksums(
        &mut self,
        row: u32,
        spans: &[(u32, Range<usize>)],
        format: PixelFormat,
        place: Rect,
    ) {
        let (sums, bytes) = (&mut self.byte_sums.weighted, format.bytes());
        for masked in self.masks.iter().filter_map(|mask| mask.intersect(place)) {
            sums[(masked.x - place.x) as usize * bytes..][..masked.w as usize * bytes].fill(0);
        }
        let weights = self.byte_columns.weights(format, self.columns.pixels);
        for (sum, weight) in sums.iter_mut().zip(&weights[place.x as usize * bytes..]) {
            *sum = sum.wrapping_mul(*weight);
        }
        let cells = &mut self.checksums[(row * self.columns.cells) as usize..];
        for (column, span) in spans.iter().cloned() {
            let (cell, x) = (&mut cells[column as usize], place.x as usize + span.start / bytes);
            // With a constant, the loop over a pixel's bytes is unrolled.
            match bytes {
                3 => cell.add(x, &sums[span], 3),
                4 => cell.add(x, &sums[span], 4),
                _ => cell.add(x, &sums[span], bytes),
            }
        }
    }

    /// Adds pixels that all belong to one row of cells. `spans` has each column's bytes of a row.
    fn add_to_means(&mut self, row: u32, spans: &[(u32, Range<usize>)], strip: &Frame<'_>) {
        use PixelFormat::*;

        self.supplied += u64::from(strip.width) * u64::from(strip.height);
        let cells = &mut self.sums[(row * self.columns.cells) as usize..];
        for (column, span) in spans.iter().cloned() {
            let sums = || &self.byte_sums.plain[span.clone()];
            let pick = |lanes: &[u64], order: [usize; 3]| order.map(|i| lanes[i] * BYTE_TO_WHITE);
            let rgb = match strip.format {
                Bgrx => pick(&lanes::<4>(sums()), [2, 1, 0]),
                Rgbx => pick(&lanes::<4>(sums()), [0, 1, 2]),
                Bgr => pick(&lanes::<3>(sums()), [2, 1, 0]),
                Rgb => pick(&lanes::<3>(sums()), [0, 1, 2]),
                Rgb48Be => {
                    let lanes = lanes::<6>(sums());
                    [0, 2, 4].map(|high| lanes[high] * 256 + lanes[high + 1])
                }
                Xrgb2101010 => bit_fields(strip, span, [(20, 1023), (10, 1023), (0, 1023)]),
                Xbgr2101010 => bit_fields(strip, span, [(0, 1023), (10, 1023), (20, 1023)]),
                Rgb565 => bit_fields(strip, span, [(11, 31), (5, 63), (0, 31)]),
            };
            for (sum, more) in cells[column as usize].iter_mut().zip(rgb) {
                *sum += more;
            }
        }
    }

    pub(crate) fn finish(self) -> Grid {
        self.finish_with_white(1, 1)
    }

    /// For frames in which white is `white` and not the `full` range of a sample.
    pub(super) fn finish_with_white(self, white: u16, full: u16) -> Grid {
        let white = WHITE * u64::from(white) / u64::from(full);
        let Self { columns, rows, .. } = self;
        let widths: Vec<_> = columns.split(0..columns.pixels).map(|(_, xs)| xs.len()).collect();
        let counts = (rows.split(0..rows.pixels))
            .flat_map(|(_, ys)| widths.iter().map(move |width| (width * ys.len()) as u64));
        let cells = (self.sums.iter().zip(counts))
            .map(|(sum, count)| {
                sum.map(|sum| (sum as f64 / (count * white) as f64).min(1.0) as f32)
            })
            .collect();
        let total = u64::from(columns.pixels) * u64::from(rows.pixels);
        let missing = total.saturating_sub(self.supplied) as f64 / total as f64;
        let (pixels, shape) = ((columns.pixels, rows.pixels), (columns.cells, rows.cells));
        Grid::new(pixels, shape, cells, self.checksums, missing)
    }
}

pub(super) fn check_pixels(width: u32, height: u32) -> Result<()> {
    if (1..=MAX_PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return Ok(());
    }
    let message = format!("a frame has 1 to {MAX_PIXELS} pixels, and this is {width}x{height}");
    Err(Error::new(ErrorKind::BadFrame, message).with_next_action("Watch a smaller region."))
}

/// The sum of each byte position over pixels of `N` bytes.
fn lanes<const N: usize>(byte_sums: &[u16]) -> [u64; N] {
    let mut lanes = [0u64; N];
    for pixel in byte_sums.as_chunks::<N>().0 {
        for (lane, &sum) in lanes.iter_mut().zip(pixel) {
            *lane = lane.wrapping_add(sum.into());
        }
    }
    lanes
}

/// The slow way, for formats whose channels, given as shift and mask, straddle bytes.
fn bit_fields(strip: &Frame<'_>, span: Range<usize>, fields: [(u32, u64); 3]) -> [u64; 3] {
    let mut sums = [0; 3];
    for y in 0..strip.height {
        for pixel in strip.row(y)[span.clone()].chunks_exact(strip.format.bytes()) {
            let word = pixel.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
            for (sum, (shift, mask)) in sums.iter_mut().zip(fields) {
                *sum += (word >> shift & mask) * WHITE / mask;
            }
        }
    }
    sums
}

/// How the pixels along one side fall into cells: pixel `p` is in cell `p * cells / pixels`.
#[derive(Clone, Copy)]
struct Axis {
    pixels: u32,
    cells: u32,
}

impl Axis {
    fn new(pixels: u32, (numerator, denominator): (u32, u32)) -> Self {
        let halves = 2 * u64::from(pixels) * u64::from(denominator) / u64::from(numerator);
        Self { pixels, cells: halves.div_ceil(2).max(1) as u32 }
    }

    fn clip(self, start: i64, length: u32) -> Range<u32> {
        let clamp = |at: i64| at.clamp(0, self.pixels.into()) as u32;
        clamp(start)..clamp(start + i64::from(length))
    }

    /// Each cell that `range` touches, with its share of the range.
    fn split(self, range: Range<u32>) -> impl Iterator<Item = (u32, Range<u32>)> {
        let (pixels, cells) = (u64::from(self.pixels), u64::from(self.cells));
        let mut start = range.start;
        (u64::from(start) * cells / pixels..).map_while(move |cell| {
            let end = range.end.min(((cell + 1) * pixels).div_ceil(cells) as u32);
            (start < range.end).then(|| (cell as u32, std::mem::replace(&mut start, end)..end))
        })
    }
}
