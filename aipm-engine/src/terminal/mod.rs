//! Text that grows and scrolls: what is new in it, what is only an echo, and the cursors that
//! remember a place.

mod cursors;
mod echo;
mod lines;
mod new_lines;
mod place;
mod reported_ends;

pub(crate) use cursors::{Cursors, Remembered};
pub(crate) use echo::{Echo, Echoes, echoed_bytes, has_scrolled_past};
pub(crate) use lines::{Fingerprint, TextChange, join_lines};
pub(crate) use new_lines::{NewLines, Source};
pub(crate) use place::{LastTyped, Place, Places, line_at, lines_from};
pub(crate) use reported_ends::ReportedEnds;
