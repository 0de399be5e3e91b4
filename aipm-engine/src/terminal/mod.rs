//! Text that grows and scrolls: what is new in it, and the cursors that remember a place.

mod cursors;
mod lines;

pub(crate) use cursors::{Cursors, Remembered};
pub(crate) use lines::{Fingerprint, TextChange, join_lines};
