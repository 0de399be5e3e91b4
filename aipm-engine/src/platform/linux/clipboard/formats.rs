//! The formats in which a clipboard's owner offers its contents.

use std::time::Duration;

use aipm_client::Result;

use crate::platform::{ClipboardOffer, Owner};

/// Far more than a reply holds.
pub(super) const MAX_BYTES: usize = 1 << 20;
/// Frees the thread of a read that its caller has given up on.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(5);

/// The best first.
const TEXT: [&str; 3] = ["UTF8_STRING", "text/plain;charset=utf-8", "text/plain"];
const SECRET: &str = "x-kde-passwordManagerHint";
const OURS: &str = "application/x-aipm";

/// The same thing in each of several formats.
pub(super) type Contents = Vec<(String, Vec<u8>)>;

/// Given the formats on offer and who offers them, says which to read.
pub(super) type Choose<'a> = &'a dyn Fn(&[String], Option<Owner>) -> Result<Vec<String>>;

/// A text as the engine offers it.
pub(super) fn of_text(text: &str) -> Contents {
    let marks = [(SECRET, "secret"), (OURS, text)];
    TEXT.map(|format| (format, text))
        .into_iter()
        .chain(marks)
        .map(|(format, it)| (format.into(), it.into()))
        .collect()
}

/// X11 lists commands, such as `DELETE`, among its formats.
pub(super) fn is_data(format: &str) -> bool {
    format.contains('/') || format.ends_with("STRING")
}

pub(super) fn describe(formats: &[String], owner: Option<Owner>) -> ClipboardOffer {
    let has = |format| formats.iter().any(|it| it == format);
    ClipboardOffer { owner, is_secret: has(SECRET), is_ours: has(OURS) }
}

pub(super) fn best_for_text(formats: &[String]) -> Option<&'static str> {
    TEXT.into_iter().find(|text| formats.iter().any(|it| it == text))
}
