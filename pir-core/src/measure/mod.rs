//! From pixels to two numbers: a frame is reduced to a grid, and two grids give a score.

mod checksum;
mod frame;
mod grid;
mod kernel;
mod masks;
mod ppm;
mod reduce;
mod score;
#[cfg(test)]
mod tests;

pub use frame::{Frame, PixelFormat};
pub use grid::Grid;
pub(crate) use masks::{Masking, Masks};
pub(crate) use ppm::{Crop, PpmReader};
pub(crate) use reduce::Reducer;
pub(crate) use score::four_decimals;
pub use score::{Metric, Score};
