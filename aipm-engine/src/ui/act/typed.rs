//! Whether typed text arrived in its field.

use std::time::Duration;

use aipm_client::{Error, Result};

use super::{Attempt, LiveElement};
use crate::model::{Element, Role};
use crate::ui::read::{Content, read_content, read_text};
use crate::ui::window::{AccessibleWindow, Target};
use crate::util::{Deadline, Keep, clip, fold, letters};

const MAX_VALUE_CHARS: usize = 200;

/// How a text arrived in its field.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Landing {
    Exact,
    /// The field formatted or completed it, and holds this.
    As(String),
}

impl Landing {
    /// `None` if what is shown is another text.
    pub(super) fn of(typed: &str, shown: &str) -> Option<Self> {
        let (typed, shown) = (plain(typed), plain(shown));
        match typed == shown {
            true => Some(Self::Exact),
            false => is_framed(&typed, &shown, "").then(|| Self::As(clip(&shown, MAX_VALUE_CHARS))),
        }
    }

    pub(super) fn into_attempt(self) -> Attempt {
        match self {
            Self::Exact => Attempt::done(),
            Self::As(value) => Attempt::with_value(Some(value)),
        }
    }
}

/// What a field holds instead of the text. `None` for a password, or a field that is gone.
pub(super) struct Held(pub(super) Option<String>);

impl Held {
    pub(super) fn add_to(self, error: Error) -> Error {
        match self.0 {
            Some(value) => error.with_detail("value", clip(&value, MAX_VALUE_CHARS)),
            None => error,
        }
    }
}

type Reading = std::result::Result<Landing, Held>;

/// The text that a field should come to hold.
#[derive(Clone, Copy, Default)]
pub(super) struct Expected<'a> {
    pub(super) text: &'a str,
    /// What it held before, which tells what it keeps around any text.
    pub(super) before: Option<&'a str>,
    /// Whether a sign that it adds or drops is a fault, as in code.
    pub(super) is_literal: bool,
}

impl<'a> From<&'a str> for Expected<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, ..Self::default() }
    }
}

/// Waits for a field to hold this text; for a password, text of its length.
pub(super) async fn read_back(
    field: &LiveElement<'_>,
    text: Expected<'_>,
    limit: Duration,
) -> Result<Reading> {
    let (window, mut field) = (field.window, field.target.clone());
    let mut deadline = Deadline::after(limit);
    loop {
        let is_last = deadline.left().is_zero();
        let reading = read_once(window, &field, text).await?;
        if reading.is_ok() || is_last {
            return Ok(reading);
        }
        match successor(window, &field).await? {
            Some(rebuilt) => field = rebuilt,
            None => _ = deadline.pause().await,
        }
    }
}

/// The field that a page has put in the place of one that is gone.
async fn successor(window: &AccessibleWindow, field: &Target) -> Result<Option<Target>> {
    if window.app.element(&field.element.node).await?.is_some() {
        return Ok(None);
    }
    let tree = &window.current_snapshot().await?.tree;
    let fields = || tree.elements().filter(|it| it.role.holds_text() || it.traits.editable);
    let mut namesakes = fields().filter(|it| it.name() == field.element.name());
    let only = namesakes.next().filter(|_| namesakes.next().is_none());
    let new = only.or_else(|| fields().find(|it| it.states.focused));
    Ok(new.filter(|it| it.node != field.element.node).map(|it| window.target(it)))
}

async fn read_once(
    window: &AccessibleWindow,
    field: &Target,
    expected: Expected<'_>,
) -> Result<Reading> {
    // What is read back is masked.
    let text = &*window.app.masks.apply(expected.text);
    let (element, length) = (&field.element, text.chars().count());
    let is_date_part = element.role == Role::Spinner && !element.traits.editable;
    let content = read_content(window, element, 2 * length + MAX_VALUE_CHARS, Keep::Start).await?;
    let held = match content {
        Some(Content::Secret { chars }) => {
            let fits = chars == length || chars == text.encode_utf16().count();
            let fits = fits || chars > 0 && runs_on(window, element, text).await?;
            return Ok(if fits { Ok(Landing::Exact) } else { Err(Held(None)) });
        }
        _ if is_date_part => return read_date_part(window, element, text).await,
        // Its lines are elements of their own.
        Some(Content::Text { text: held, .. }) if held.contains(Element::CHILD_PLACEHOLDER) => {
            let lines = read_text(window, &*window.subtree(field).await?, Keep::Start).await?.lines;
            if lines.iter().flat_map(|line| line.split_whitespace()).eq(text.split_whitespace()) {
                return Ok(Ok(Landing::Exact));
            }
            lines.join("\n")
        }
        Some(Content::Text { text, .. }) => text,
        None => return Ok(Err(Held(None))),
    };
    let (plain_held, plain_text) = (plain(&held), plain(text));
    let is_start = !plain_held.is_empty() && fold(&plain_text).starts_with(&fold(&plain_held));
    // A browser may leave a number's text as it was, and bring only its value up to date.
    let is_its_value = async || {
        Ok::<_, Error>(window.app.number_text(&element.node).await?.as_ref() == Some(&plain_text))
    };
    if plain_held == plain_text
        || is_start && runs_on(window, element, text).await?
        || element.takes_number() && is_its_value().await?
    {
        return Ok(Ok(Landing::Exact));
    }
    // What a field suggests is selected, so that the next key would replace it.
    let is_completed = length > 0
        && fold(&held).starts_with(&fold(text))
        && window.app.selected_text(&element.node).await? == Some(length..held.chars().count());
    let is_its_way = is_reformatted(&plain_text, &plain_held)
        || is_same_address(&plain_text, &plain_held)
        || expected
            .before
            .is_some_and(|before| is_framed(&plain_text, &plain_held, &plain(before)));
    Ok(match is_completed || is_its_way && !expected.is_literal {
        true => Ok(Landing::As(clip(&plain_held, MAX_VALUE_CHARS))),
        false => Err(Held(Some(plain_held))),
    })
}

/// Whether a field has passed the keyboard on, and holds the text together with those after it, as
/// the boxes of a code do.
async fn runs_on(window: &AccessibleWindow, first: &Element, text: &str) -> Result<bool> {
    const MAX_BOXES: usize = 32;
    if window.app.element(&first.node).await?.is_none_or(|now| now.states.focused) {
        return Ok(false);
    }
    let tree = &window.current_snapshot().await?.tree;
    let from_first = tree.below(0).map(|id| &tree[id]).skip_while(|it| it.node != first.node);
    let mut rest = letters(&fold(text));
    for field in from_first.filter(|it| it.role.holds_text()).take(MAX_BOXES) {
        let share = match read_content(window, field, MAX_VALUE_CHARS, Keep::Start).await? {
            Some(Content::Secret { chars }) => rest.chars().take(chars).collect(),
            content => fold(&plain(&content.and_then(Content::into_text).unwrap_or_default())),
        };
        match rest.strip_prefix(&share).filter(|_| !share.is_empty()) {
            Some("") => return Ok(field.node != first.node),
            Some(after) => rest = after.to_owned(),
            None => break,
        }
    }
    Ok(false)
}

/// A part has a number, or a word such as PM.
async fn read_date_part(window: &AccessibleWindow, part: &Element, text: &str) -> Result<Reading> {
    let (number, word) =
        tokio::try_join!(window.app.number(&part.node), window.app.number_text(&part.node))?;
    let typed = if text.is_empty() { Some(0.0) } else { text.trim().parse().ok() };
    let has_landed = typed.is_some() && typed == number
        || word.as_ref().is_some_and(|it| fold(it) == fold(text));
    let held = Held(word.or(number.map(|number| number.to_string())));
    Ok(if has_landed { Ok(Landing::Exact) } else { Err(held) })
}

/// Without what browsers add: no-break spaces, invisible marks, and a line break in an emptied field.
fn plain(text: &str) -> String {
    const INVISIBLE: [char; 8] =
        ['\r', '\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{fe0e}', '\u{fe0f}', '\u{feff}'];
    text.replace(INVISIBLE, "").replace('\u{a0}', " ").trim_end_matches('\n').to_owned()
}

/// Whether a field only changed the case or the grouping of a text, or added signs to it. A lost
/// point, comma or minus makes another number, so those must stay.
fn is_reformatted(typed: &str, held: &str) -> bool {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    if let Some((typed, held)) = number(typed).zip(number(held)) {
        return typed == held;
    }
    let (typed, held) = (fold(typed), fold(held));
    let is_grouping =
        |(at, c): &(usize, char)| c.is_whitespace() || "()/".contains(*c) || *c == '-' && *at > 0;
    let mut kept =
        typed.trim().char_indices().filter(|it| !is_grouping(it)).map(|(_, c)| c).peekable();
    kept.peek().is_some()
        && held.chars().all(|c| kept.next_if_eq(&c).is_some() || !c.is_alphanumeric())
        && kept.next().is_none()
}

/// An address bar leaves out what goes without saying.
fn is_same_address(typed: &str, held: &str) -> bool {
    let address = typed.strip_prefix("https://").or(typed.strip_prefix("http://"));
    address.is_some_and(|it| {
        !held.is_empty() && it.trim_end_matches('/') == held.trim_end_matches('/')
    })
}

/// Whether a field holds the text between parts of its own, such as a country's code or a unit. If
/// it held just those `before`, they may also be an old value that was not replaced.
pub(super) fn is_framed(typed: &str, held: &str, before: &str) -> bool {
    const MAX_FRAME_BYTES: usize = 40;
    let (cuts, old) = ((0..=held.len()).filter(|&at| held.is_char_boundary(at)), letters(before));
    let is_frame = |start: usize, end: usize| {
        let (prefix, suffix) = (&held[..start], &held[end..]);
        // More digits beside a number make another number.
        let extends_number = suffix.contains(char::is_numeric)
            || prefix.trim_end_matches(['.', ',', '-']).ends_with(char::is_numeric)
            || prefix.ends_with(['.', ',', '-']) && typed.starts_with(char::is_numeric);
        let joins = |a: &str, b: &str| {
            a.ends_with(char::is_alphabetic) && b.starts_with(char::is_alphabetic)
        };
        let extends_word = joins(prefix, typed) || joins(typed, suffix);
        let (prefix, suffix) = (letters(prefix), letters(suffix));
        let was_there = old.starts_with(&prefix)
            && old.ends_with(&suffix)
            && old.len() > prefix.len() + suffix.len();
        !extends_number
            && !extends_word
            && (old.is_empty() || was_there)
            && is_reformatted(typed, &held[start..end])
    };
    let starts = cuts.clone().take_while(|&at| at <= MAX_FRAME_BYTES);
    let ends = Vec::from_iter(cuts.filter(|&at| at + MAX_FRAME_BYTES >= held.len()));
    starts.into_iter().any(|start| ends.iter().any(|&end| start < end && is_frame(start, end)))
}

/// Whether letters have become those of another script, as an input method makes them.
pub(super) fn is_transliterated(typed: &str, held: &str) -> bool {
    typed.contains(|c: char| c.is_ascii_alphabetic())
        && held.contains(|c: char| {
            c.is_alphabetic() && !c.is_ascii() && !fold(typed).contains(&fold(&c.to_string()))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fields_own_frame_is_told_from_an_old_value() {
        for (typed, held, before) in [
            ("5551234567", "+1 (555) 123-4567", ""),
            ("example.org", "https://example.org", "https://old.org"),
            ("5", "5 kg", "12 kg"),
        ] {
            assert!(is_framed(typed, held, before), "{typed} as {held}");
        }
        for (typed, held, before) in [
            ("Alice", "BobAlice", "Bob"),
            ("5", "15 kg", ""),
            ("5", "0.5 kg", ""),
            ("5", "50", ""),
            ("Ann", "Anna", ""),
            ("1.5", "15 kg", ""),
            ("abc", "SKU-ab", ""),
        ] {
            assert!(!is_framed(typed, held, before), "{typed} as {held}");
        }
    }

    #[test]
    fn a_format_is_told_from_another_value() {
        for (typed, held) in [
            ("5551234567", "(555) 123-4567"),
            ("ab-12", "AB 12"),
            ("5", "5.00"),
            ("1234", "$1,234"),
        ] {
            assert!(is_reformatted(typed, held), "{typed} as {held}");
        }
        for (typed, held) in [
            ("1.5", "15"),
            ("-5", "5"),
            ("1234", "12.34"),
            ("abcdef", "abc"),
            ("b", "ab"),
            ("", "-"),
        ] {
            assert!(!is_reformatted(typed, held), "{typed} as {held}");
        }
    }
}
