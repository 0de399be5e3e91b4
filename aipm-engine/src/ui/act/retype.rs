//! Replacing the text of the field that has the keyboard, with keys or by pasting.

use aipm_client::{Error, ErrorKind, Result};

use super::insertion::{copy_selected, invites_editing, paste};
use super::keyboard::type_keys;
use super::timeouts::{APPLY_TIMEOUT, SHOW_TIMEOUT};
use super::typed::{Expected, Held, Landing, is_framed, is_transliterated, read_back};
use super::{LiveElement, RealInput};
use crate::model::{Chord, Element, Role};
use crate::ui::read::read_open_text;
use crate::util::{Deadline, Keep};

const MAX_TYPED: usize = 4000;

/// Refuses what [`replace_text`] could not deliver.
pub(super) fn check_typeable(field: &Element, text: &str) -> Result<()> {
    match is_pasted(field, text) {
        true => Chord::typing(text, true).map(drop),
        false => typing_keys(text, field.traits.multiline).map(drop),
    }
}

pub(super) async fn replace_text(
    input: &RealInput<'_>,
    field: &LiveElement<'_>,
    text: &str,
    confirm: bool,
) -> Result<Landing> {
    let before = text_of(field).await?;
    let lenient = Expected { text, before: before.as_deref(), is_literal: false };
    let by_pasting = || async {
        let keys = vec![Chord::SELECT_ALL, Chord::PASTE];
        match paste(input, text, keys, read_back(field, lenient, SHOW_TIMEOUT)).await? {
            Err(_) if !confirm => Ok(Landing::Exact),
            Err(Held(Some(now))) if now.is_empty() => check_by_copying(input, text).await,
            reading => reading.map_err(not_verified),
        }
    };
    let element = &field.element;
    if is_pasted(element, text) {
        match by_pasting().await {
            // The clipboard cannot be borrowed now, and keys may do.
            Err(error)
                if error.kind() == ErrorKind::Unsupported && typing_keys(text, true).is_ok() => {}
            pasted => return pasted,
        }
    }
    let keys = replacing_keys(element, text)?;
    type_keys(input, keys.clone()).await?;
    if !confirm {
        return Ok(Landing::Exact);
    } else if !element.traits.has_text && element.role == Role::Edit && !element.states.password {
        return check_by_copying(input, text).await;
    }
    let expected = Expected { is_literal: element.traits.multiline, ..lenient };
    let held = match read_back(field, expected, SHOW_TIMEOUT).await? {
        Ok(landing) => return Ok(landing),
        Err(held) => held,
    };
    let has_keyboard = field.is_now(|now| now.states.focused && now.traits.editable).await?;
    match held.0.as_deref().filter(|_| has_keyboard == Some(true)) {
        Some("")
            if element.traits.multiline
                && let Ok(landing) = check_by_copying(input, text).await =>
        {
            Ok(landing)
        }
        Some(now) if element.traits.multiline || is_transliterated(text, now) => by_pasting().await,
        // What outlasts emptying the field is its own, and no old value.
        Some(now) if is_framed(text, now, "") && is_emptied(input, field, text).await? => {
            type_keys(input, keys).await?;
            let expected = Expected { before: Some(""), ..expected };
            read_back(field, expected, SHOW_TIMEOUT).await?.map_err(not_verified)
        }
        _ => Err(not_verified(held)),
    }
}

/// The copy is never given out, since on some desktops it could be the person's.
async fn check_by_copying(input: &RealInput<'_>, text: &str) -> Result<Landing> {
    let copy = match copy_selected(input, vec![Chord::SELECT_ALL]).await {
        Err(error) if error.kind() == ErrorKind::Unsupported => None,
        copy => copy?,
    };
    match copy.and_then(|copy| Landing::of(text, &copy)) {
        Some(Landing::Exact) => Ok(Landing::Exact),
        _ => Err(not_verified(Held(None))),
    }
}

/// Deletes what can be deleted, and says whether `text` went with it.
async fn is_emptied(input: &RealInput<'_>, field: &LiveElement<'_>, text: &str) -> Result<bool> {
    input.press(vec![Chord::SELECT_ALL, Chord::BACKSPACE]).await?;
    let last = text.chars().rfind(|c| c.is_alphanumeric());
    let is_gone = || async {
        let now = text_of(field).await?;
        Ok(now.is_some_and(|now| now.chars().rfind(|c| c.is_alphanumeric()) != last))
    };
    Deadline::after(APPLY_TIMEOUT).until(is_gone).await
}

pub(super) async fn text_of(field: &LiveElement<'_>) -> Result<Option<String>> {
    read_open_text(field.window, &field.element, MAX_TYPED, Keep::Start).await
}

fn is_pasted(field: &Element, text: &str) -> bool {
    let is_long = text.chars().count() > MAX_TYPED;
    field.traits.editable && field.traits.multiline && (invites_editing(text) || is_long)
}

pub(super) fn not_verified(held: Held) -> Error {
    let message = match held.0 {
        Some(_) => "the text was typed, but the field now holds something else",
        None => "the text was typed, but could not be read back",
    };
    held.add_to(Error::new(ErrorKind::WriteNotVerified, message))
}

pub(super) fn typing_keys(text: &str, takes_lines: bool) -> Result<Vec<Chord>> {
    let keys = Chord::typing(text, true)?;
    let leaves_field = text.contains('\t') || text.contains('\n') && !takes_lines;
    if leaves_field || keys.len() > MAX_TYPED {
        let message = "this field takes text only as real typing, in which a tab or a line \
                       break would leave it, and at most 4,000 characters";
        return Err(Error::new(ErrorKind::InvalidParams, message)
            .with_next_action("Send text without them, or less of it."));
    }
    Ok(keys)
}

pub(super) fn replacing_keys(field: &Element, text: &str) -> Result<Vec<Chord>> {
    let keys = typing_keys(text, field.traits.multiline)?;
    let replacement = if keys.is_empty() { vec![Chord::BACKSPACE] } else { keys };
    // Typing replaces a date's part by itself, and there Select All would select the date or the page.
    let is_part = !field.traits.editable || field.role == Role::Spinner && field.traits.multiline;
    let select_all = (!is_part).then_some(Chord::SELECT_ALL);
    Ok(select_all.into_iter().chain(replacement).collect())
}
