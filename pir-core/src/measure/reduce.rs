use std::ops::Range;

use super::{Frame, Grid, PixelFormat, checksum, kernel};
use crate::{Error, ErrorKind, Result};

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
    checksums: Option<Vec<u16>>,
    supplied: u64,
    byte_sums: Vec<u16>,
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
        Ok(Self { columns, rows, sums, checksums: None, supplied: 0, byte_sums: Vec::new() })
    }

    /// Whether to give each cell a checksum too, which takes a second pass over the pixels.
    pub(crate) fn with_checksums(self, wanted: bool) -> Self {
        Self { checksums: wanted.then(|| vec![0; self.sums.len()]), ..self }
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
            for top in band.clone().step_by(kernel::MAX_ROWS as usize) {
                let height = kernel::MAX_ROWS.min(band.end - top);
                let strip = tile.part(left, (i64::from(top) - y) as u32, width, height);
                self.add_strip(row, &spans, &strip);
                if let Some(checksums) = &mut self.checksums {
                    let checksums = &mut checksums[(row * self.columns.cells) as usize..];
                    checksum::add_strip(checksums, &spans, &strip, (xs.start, top));
                }
            }
        }
    }

    /// Adds pixels that all belong to one row of cells. `spans` has each column's bytes of a row.
    fn add_strip(&mut self, row: u32, spans: &[(u32, Range<usize>)], strip: &Frame<'_>) {
        use PixelFormat::*;

        self.supplied += u64::from(strip.width) * u64::from(strip.height);
        let bytes = strip.format.bytes();
        if !matches!(strip.format, Xrgb2101010 | Xbgr2101010 | Rgb565) {
            self.byte_sums.resize(strip.width as usize * bytes, 0);
            kernel::sum_rows(strip, &mut self.byte_sums);
        }
        let cells = &mut self.sums[(row * self.columns.cells) as usize..];
        for (column, span) in spans.iter().cloned() {
            let sums = || &self.byte_sums[span.clone()];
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
