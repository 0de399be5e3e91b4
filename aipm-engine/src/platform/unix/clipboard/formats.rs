//! The formats in which a clipboard's owner offers its contents.

use std::time::Duration;

use crate::platform::clipboard::ClipboardOffer;
use crate::platform::processes::Owner;

/// Far more than a reply holds.
pub(super) const MAX_BYTES: usize = 1 << 20;
/// Frees the thread of a read that its caller has given up on.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(5);

/// The best first.
const TEXT: [&str; 3] = ["UTF8_STRING", "text/plain;charset=utf-8", "text/plain"];
const SECRET: &str = "x-kde-passwordManagerHint";
const OURS: &str = "application/x-aipm";

/// What the engine offers.
pub(super) const WRITTEN: [&str; 5] = [TEXT[0], TEXT[1], TEXT[2], SECRET, OURS];

/// What the engine answers for one of [`WRITTEN`].
pub(super) fn contents<'a>(format: &str, text: &'a str) -> &'a [u8] {
    if format == SECRET { b"secret" } else { text.as_bytes() }
}

pub(super) fn describe(formats: &[String], owner: Option<Owner>) -> ClipboardOffer {
    let has = |format| formats.iter().any(|it| it == format);
    ClipboardOffer { owner, is_secret: has(SECRET), is_ours: has(OURS) }
}

pub(super) fn best_for_text(formats: &[String]) -> Option<&'static str> {
    TEXT.into_iter().find(|text| formats.iter().any(|it| it == text))
}
