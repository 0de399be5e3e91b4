//! Sending text and a key to whatever has the keyboard in a window.

use aipm_client::{Error, ErrorKind, Result};

use super::keyboard::type_keys;
use super::settle::settle_before_input;
use super::typed::ShownText;
use super::{ActionContext, RealInput};
use crate::model::Chord;
use crate::ui::window::check_takes_text;

pub(crate) async fn send_keys(
    context: &ActionContext,
    text: Option<(&str, Vec<Chord>)>,
    key: Option<Chord>,
    confirm: bool,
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
            Some((_, typed)) => keys = typed,
            None => {}
        }
        keys.extend(key);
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
    held_back: Option<Chord>,
) -> Result<()> {
    let unconfirmed = |why: &str| Err(unconfirmed_text(why, held_back));
    let Some(window) = input.context.accessible_if_any().await? else {
        return type_keys(input, keys).await.and(unconfirmed("this window cannot be read"));
    };
    let before = ShownText::of(window).await?;
    type_keys(input, keys).await?;
    match before.comes_to_gain(window, text).await {
        Ok(true) => Ok(()),
        Ok(false) => unconfirmed("the window does not show it"),
        Err(error) => unconfirmed(error.message()),
    }
}

/// The error for text that was typed and not seen, so that `key` was held back.
pub(crate) fn unconfirmed_text(why: &str, key: Option<Chord>) -> Error {
    let held_back = if key.is_some() { ", and the key was not pressed" } else { "" };
    let message = format!("the text was typed, but {why}{held_back}");
    Error::new(ErrorKind::WriteNotVerified, message).with_next_action(
        "Do not type it again. If it is there, send the key alone. Where text never shows, pass \
         `confirm: false` next time.",
    )
}
