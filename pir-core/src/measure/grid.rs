use std::fmt;

use super::Score;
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
}

/// Whether a mask had no effect, or the masks left nothing to watch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Masking {
    Effective,
    MissesEveryCell(Rect),
    HidesEveryCell,
}

impl Grid {
    pub(super) fn new(
        pixels: (u32, u32),
        shape: (u32, u32),
        cells: Vec<[f32; 3]>,
        off_screen: f64,
    ) -> Self {
        let flat = cells.array_windows().all(|[a, b]| a == b);
        Self { pixels, shape, off_screen, flat, masking: Masking::Effective, cells }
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
        if (self.pixels, self.shape) != (other.pixels, other.shape) {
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
