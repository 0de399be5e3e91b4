//! Sending text and a key to whatever has the keyboard in a window.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};

use super::insertion::{Insertion, copy_selected, invites_editing};
use super::keyboard::type_keys;
use super::settle::{settle_before_enter, settle_before_input};
use super::shown_text::{ShownText, added_to};
use super::timeouts::APPLY_TIMEOUT;
use super::typed::is_transliterated;
use super::{ActionContext, RealInput};
use crate::model::{Chord, Keystrokes};
use crate::ui::read::read_open_text;
use crate::ui::window::{AccessibleWindow, check_takes_text};
use crate::util::{Deadline, Keep};

/// `gap` is the pause between the text and the key.
pub(crate) async fn send_keys(
    context: &ActionContext,
    text: Option<(&str, Vec<Chord>)>,
    key: Option<Keystrokes>,
    confirm: bool,
    gap: Duration,
) -> Result<()> {
    settle_before_input(context, false).await?;
    let input = RealInput::acquire(context).await?;
    if text.is_some()
        && let Ok(window) = context.accessible().await
    {
        check_takes_text(window).await?;
    }
    let send = async {
        let mut keys = Vec::new();
        match text {
            Some((text, typed)) if confirm => type_and_confirm(&input, text, typed, key).await?,
            Some((_, typed)) if key.is_some() && !gap.is_zero() => type_keys(&input, typed).await?,
            Some((_, typed)) => keys = typed,
            None => {}
        }
        if let Some(key) = key {
            tokio::time::sleep(gap).await;
            keys.extend(key.chords());
        }
        if keys.is_empty() { Ok(()) } else { type_keys(&input, keys).await }
    };
    let sent = send.await;
    input.finish().await;
    sent
}

async fn type_and_confirm(
    input: &RealInput<'_>,
    text: &str,
    keys: Vec<Chord>,
    held_back: Option<Keystrokes>,
) -> Result<()> {
    let unconfirmed = |why: &str| Err(unconfirmed_text(why, held_back));
    let Some(window) = input.context.accessible_if_any().await? else {
        return type_keys(input, keys).await.and(unconfirmed("this window cannot be read"));
    };
    let before = ShownText::of(window).await?;
    let field = before.focused_field().filter(|field| !field.traits.terminal);
    // In a page, a tab in one line is how a form is filled in.
    let leaves_field = before.has_page() && text.contains('\t') && !text.contains('\n');
    if field.is_some_and(|it| it.traits.multiline && invites_editing(text) && !leaves_field)
        && let Some(insertion) = Insertion::at_focus(input).await?
    {
        match insertion.put(input, &text.replace("\r\n", "\n")).await {
            // The clipboard cannot be borrowed now, and keys may do.
            Err(error) if error.kind() == ErrorKind::Unsupported => type_keys(input, keys).await?,
            put => put?,
        }
    } else {
        type_keys(input, keys).await?;
    }
    let arrival = async {
        Ok::<_, Error>(
            before.comes_to_gain(window, text).await?
                || take_back_from_input_method(input, &before, text).await?
                    && before.comes_to_gain(window, text).await?
                || is_before_caret(input, window, text).await?,
        )
    };
    match arrival.await {
        Ok(true) if held_back == Some(Keystrokes::ENTER) => {
            settle_before_enter(window, &before.snapshot.tree).await
        }
        Ok(true) => Ok(()),
        Ok(false) => unconfirmed("the window does not show it"),
        Err(error) => unconfirmed(error.message()),
    }
}

/// Deletes what an input method has made of the keys, and puts the text in without them. Says
/// whether that was the matter.
async fn take_back_from_input_method(
    input: &RealInput<'_>,
    before: &ShownText,
    text: &str,
) -> Result<bool> {
    // The first Backspace may only drop a letter that the input method was still composing.
    const ROUNDS: usize = 3;
    let window = input.context.accessible().await?;
    let (Some(field), Some(old)) = (before.focused_field(), before.field_text()) else {
        return Ok(false);
    };
    let insertion = Insertion::at_focus(input).await?.filter(|it| it.field.node == field.node);
    let Some(insertion) = insertion.filter(|_| !text.contains(['\n', '\t'])) else {
        return Ok(false);
    };
    let added = || async {
        let now = read_open_text(window, field, ShownText::MAX_FIELD_CHARS, Keep::End).await?;
        Ok(added_to(old, &now.unwrap_or_default()))
    };
    let mut garbled = added().await?;
    if !is_transliterated(text, &garbled) {
        return Ok(false);
    }
    for _ in 0..ROUNDS {
        input.press(vec![Chord::BACKSPACE; garbled.chars().count()]).await?;
        garbled = Deadline::after(APPLY_TIMEOUT).poll(added, String::is_empty).await?;
        if garbled.is_empty() {
            return insertion.put(input, text).await.map(|()| true);
        }
    }
    Ok(false)
}

/// Asks an editor that shows its text to no one, by copying the end of what was typed.
async fn is_before_caret(
    input: &RealInput<'_>,
    window: &AccessibleWindow,
    text: &str,
) -> Result<bool> {
    const MAX_CHARS: usize = 40;
    let now = ShownText::of(window).await?;
    let is_editor =
        now.focused_field().is_some_and(|it| it.traits.multiline && !it.states.read_only);
    if !(is_editor && now.has_page() && now.field_text() == Some("")) {
        return Ok(false);
    }
    let letters = |text: &str| text.split_whitespace().collect::<String>();
    let length = text.chars().take(MAX_CHARS).count();
    let copy = copy_selected(input, vec![Chord::SELECT_LEFT; length]).await?.map(|it| letters(&it));
    Ok(copy.is_some_and(|copy| !copy.is_empty() && letters(text).ends_with(&copy)))
}

/// The error for text that was typed and not seen, so that `key` was held back.
pub(crate) fn unconfirmed_text(why: &str, key: Option<Keystrokes>) -> Error {
    let held_back = if key.is_some() { ", and the key was not pressed" } else { "" };
    let message = format!("the text was typed, but {why}{held_back}");
    Error::new(ErrorKind::WriteNotVerified, message).with_next_action(
        "Do not type it again. If it is there, send the key alone. Where text never shows, pass \
         `confirm: false` next time.",
    ).with_input_sent()
}
