use std::{cmp::Ordering, fmt};

use super::{Masking, Score, checksum::Checksum};
use crate::Rect;

/// A frame reduced to the mean colours of a few coarse cells.
///
/// It is opaque: a back end makes one and hands it to the sensor, which alone can compare it.
pub struct Grid {
    /// The frame's width and height in pixels.
    pub(crate) pixels: (u32, u32),
    /// Columns and rows.
    pub(crate) shape: (u32, u32),
    /// The share of the frame that lay on no output.
    pub(crate) off_screen: f64,
    /// Whether every cell had the same colour, masked or not.
    pub(crate) flat: bool,
    pub(crate) masking: Masking,
    pub(super) cells: Vec<[f32; 3]>,
    /// One for each cell.
    checksums: Vec<Checksum>,
}

impl Grid {
    pub(super) fn new(
        pixels: (u32, u32),
        shape: (u32, u32),
        cells: Vec<[f32; 3]>,
        checksums: Vec<Checksum>,
        off_screen: f64,
    ) -> Self {
        let flat = cells.array_windows().all(|[a, b]| a == b);
        Self { pixels, shape, off_screen, flat, masking: Masking::Effective, cells, checksums }
    }

    /// Blanks each cell whose centre lies in a mask. Masks are in the units of `area`, so they
    /// scale with the frame.
    pub(crate) fn masked(mut self, masks: &[Rect], area: Rect) -> Self {
        let (columns, rows) = self.shape;
        let mut hidden = vec![false; self.cells.len()];
        for &mask in masks {
            let mut covers_a_cell = false;
            for row in centres(rows, area.h, mask.y, mask.bottom()) {
                for column in centres(columns, area.w, mask.x, mask.right()) {
                    let cell = (row * columns + column) as usize;
                    (self.cells[cell], hidden[cell], covers_a_cell) = ([0.0; 3], true, true);
                }
            }
            if !covers_a_cell {
                self.masking = Masking::MissesEveryCell(mask);
            }
        }
        if !hidden.contains(&false) {
            self.masking = Masking::HidesEveryCell;
        }
        self
    }

    pub(crate) fn score(&self, other: &Self) -> Score {
        if !self.has_size_of(other) {
            return Score { rmse: 1.0, peak: 1.0 };
        }
        let (mut total, mut largest) = (0.0, 0.0f64);
        for (a, b) in self.cells.iter().zip(&other.cells) {
            let squared: f64 = a.iter().zip(b).map(|(a, b)| f64::from(a - b).powi(2)).sum();
            total += squared;
            largest = largest.max(squared);
        }
        let mean = total / self.cells.len() as f64;
        Score { rmse: (mean / 3.0).sqrt(), peak: (largest / 3.0).sqrt() }
    }

    /// Whether the grids are the same outside the masks, by mean and by checksum.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        self.matches_in(other, Rect::new(0, 0, self.shape.0, self.shape.1))
    }

    /// As [`Self::matches`], within a rectangle of columns and rows.
    pub(crate) fn matches_in(&self, other: &Self, cells: Rect) -> bool {
        self.has_size_of(other) && self.indexes(cells).all(|i| self.cell_matches(other, i))
    }

    /// Each cell that differs, as a rectangle of one column and row. `None` if the sizes differ.
    pub(crate) fn changed_cells(&self, other: &Self) -> Option<Vec<Rect>> {
        let columns = self.shape.0 as usize;
        let changed = (0..self.cells.len()).filter(|&i| !self.cell_matches(other, i));
        let changed = changed.map(|i| Rect::new((i % columns) as i32, (i / columns) as i32, 1, 1));
        self.has_size_of(other).then(|| changed.collect())
    }

    /// At least this many pixels differ within `cells`. The grids must have the same size.
    pub(crate) fn changed_pixels(&self, other: &Self, cells: Rect) -> f64 {
        let largest_step = |i: usize| {
            let channels = self.cells[i].iter().zip(other.cells[i]);
            channels.map(|(a, b)| f64::from((a - b).abs())).fold(0.0, f64::max)
        };
        let per_cell =
            f64::from(self.pixels.0) * f64::from(self.pixels.1) / self.cells.len() as f64;
        self.indexes(cells).map(largest_step).sum::<f64>() * per_cell
    }

    /// A bit for each column of pixels that differs within `cells`, counted round from 0 to 7. The
    /// grids must have the same size.
    pub(crate) fn changed_lanes(&self, other: &Self, cells: Rect) -> u8 {
        let of_cell = |i: usize| self.checksums[i].changed_lanes(&other.checksums[i]);
        self.indexes(cells).fold(0, |lanes, i| lanes | of_cell(i))
    }

    /// How the brightness of `cells` compares with that in `other`, which must have the same size.
    pub(crate) fn compare_brightness(&self, other: &Self, cells: Rect) -> Ordering {
        let brightness = |grid: &Self| -> f64 {
            self.indexes(cells).flat_map(|i| grid.cells[i]).map(f64::from).sum()
        };
        brightness(self).total_cmp(&brightness(other))
    }

    pub(crate) fn has_size_of(&self, other: &Self) -> bool {
        (self.pixels, self.shape) == (other.pixels, other.shape)
    }

    fn indexes(&self, cells: Rect) -> impl Iterator<Item = usize> {
        let columns = i64::from(self.shape.0);
        let row = move |y| (cells.x.into()..cells.right()).map(move |x| (y * columns + x) as usize);
        (i64::from(cells.y)..cells.bottom()).flat_map(row)
    }

    fn cell_matches(&self, other: &Self, i: usize) -> bool {
        let checksum = self.checksums[i];
        // The mean of a cell that is partly masked holds the masked pixels too.
        checksum == other.checksums[i] && (checksum.is_masked || self.cells[i] == other.cells[i])
    }
}

/// Which of `cells` cells, spread over `units`, have their centre in `from..to`.
fn centres(cells: u32, units: u32, from: i32, to: i64) -> impl Iterator<Item = u32> {
    let scale = 2 * i64::from(cells);
    let span = i64::from(from) * scale..to * scale;
    (0..cells).filter(move |&cell| span.contains(&(i64::from(2 * cell + 1) * i64::from(units))))
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({}x{})", self.shape.0, self.shape.1)
    }
}
