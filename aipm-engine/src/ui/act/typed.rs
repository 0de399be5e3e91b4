//! Whether typed text arrived.

use std::time::Duration;

use aipm_client::{Error, Result};

use super::timeouts::SHOW_TIMEOUT;
use super::{Attempt, LiveElement};
use crate::model::{Element, Role};
use crate::platform::Scope;
use crate::ui::read::{Content, read_content, read_text};
use crate::ui::window::{AccessibleWindow, Target};
use crate::util::{Deadline, Keep, clip, fold};

const MAX_VALUE_CHARS: usize = 200;

/// How a text arrived in its field.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Landing {
    Exact,
    /// The field formatted or completed it, and holds this.
    As(String),
}

impl Landing {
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

/// Waits for a field to hold this text; for a password, text of its length.
pub(super) async fn read_back(
    field: &LiveElement<'_>,
    text: &str,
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

async fn read_once(window: &AccessibleWindow, field: &Target, text: &str) -> Result<Reading> {
    let (element, length) = (&field.element, text.chars().count());
    let is_date_part = element.role == Role::Spinner && !element.traits.editable;
    let content = read_content(window, element, 2 * length + MAX_VALUE_CHARS, Keep::Start).await?;
    let held = match content {
        Some(Content::Secret { chars }) => {
            let fits = chars == length || chars == text.encode_utf16().count();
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
    if plain_held == plain_text {
        return Ok(Ok(Landing::Exact));
    }
    // What a field suggests is selected, so that the next key would replace it.
    let is_completed = length > 0
        && fold(&held).starts_with(&fold(text))
        && window.app.selected_text(&element.node).await? == Some(length..held.chars().count());
    Ok(match is_completed || is_reformatted(&plain_text, &plain_held) {
        true => Ok(Landing::As(clip(&plain_held, MAX_VALUE_CHARS))),
        false => Err(Held(Some(plain_held))),
    })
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

/// What a window shows of typing.
pub(super) struct ShownText {
    /// Without white space, since terminals and editors wrap lines.
    text: String,
    password_length: Option<usize>,
}

impl ShownText {
    pub(super) async fn of(window: &AccessibleWindow) -> Result<Self> {
        let snapshot = window.snapshot(Scope::Window).await?;
        let mut text = read_text(window, &snapshot, Keep::End).await?.lines.concat();
        let mut password_length = None;
        // The focused field may be in a tool bar, which the window's text leaves out.
        let mut elements = snapshot.tree.elements();
        if let Some(field) = elements.find(|it| it.states.focused && it.role.holds_text()) {
            match read_content(window, field, 100_000, Keep::End).await? {
                Some(Content::Secret { chars }) => password_length = Some(chars),
                content => text.extend(content.and_then(Content::into_text)),
            }
        }
        Ok(Self { text: without_spaces(&text), password_length })
    }

    /// Whether the window comes to show a text once more than it does here.
    pub(super) async fn comes_to_gain(
        &self,
        window: &AccessibleWindow,
        typed: &str,
    ) -> Result<bool> {
        let has_arrived = || async { Ok(Self::of(window).await?.gained(typed, self)) };
        Deadline::after(SHOW_TIMEOUT).until(has_arrived).await
    }

    fn gained(&self, typed: &str, before: &Self) -> bool {
        if let (Some(now), Some(then)) = (self.password_length, before.password_length) {
            let length = typed.chars().count();
            return now == then + length || now == length && now != then;
        }
        let pieces = typed.split(['\n', '\t']).map(without_spaces);
        let mut pieces = pieces.filter(|piece| !piece.is_empty()).peekable();
        let count = |shown: &Self, piece: &str| shown.text.matches(piece).count();
        pieces.peek().is_some() && pieces.all(|piece| count(self, &piece) > count(before, &piece))
    }
}

fn without_spaces(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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
