//! Typing with the real keyboard. Characters for which it has no key go in through the app, or
//! else by pasting.

use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::RealInput;
use super::typed::ShownText;
use crate::model::{Chord, Element};
use crate::platform::{Action, Scope};

enum Way {
    ThroughApp(Box<Element>),
    Paste(Chord),
}

/// Presses the keys. What cannot be delivered is refused before anything is typed.
pub(super) async fn type_keys(input: &RealInput<'_>, keys: Vec<Chord>) -> Result<()> {
    let lacking = input.lacking(keys.clone()).await?;
    let Some(last) = keys.iter().rposition(|key| lacking.contains(key)) else {
        return input.press(keys).await;
    };
    if lacking.iter().any(|key| key.character().is_none()) {
        return Err(no_key().with_remedy(Remedy::Act, "Use the app's menu."));
    } else if keys[..last].contains(&Chord::TAB) {
        return Err(no_key().with_next_action("Send what follows a tab in a call of its own."));
    }
    let mut checked = Some(way_in(input).await?);
    for run in keys.chunk_by(|a, b| a.character().is_some() == b.character().is_some()) {
        if !run.iter().any(|key| lacking.contains(key)) {
            input.press(run.into()).await?;
            // The keys may move the focus, and must have arrived before the text that follows.
            let app = &input.context.accessible().await?.app;
            app.ping().await.and(app.ping().await)?;
            checked = None;
            continue;
        }
        let way = match checked.take() {
            Some(way) => way,
            None => way_in(input).await.map_err(|it| {
                it.with_next_action("Part of the text was typed: read the window.")
            })?,
        };
        put_in(input, way, run.iter().filter_map(|key| key.character()).collect()).await?;
    }
    Ok(())
}

async fn way_in(input: &RealInput<'_>) -> Result<Way> {
    const LEAVE_OUT: &str =
        "Nothing was typed. Leave those characters out, or ask the person to type them.";
    let window = input.context.accessible_if_any().await?;
    let window = window.ok_or_else(|| no_key().with_next_action(LEAVE_OUT))?;
    let tree = &window.snapshot(Scope::Window).await?.tree;
    let takes_keys =
        |it: &&Element| it.traits.editable || it.traits.terminal || it.traits.sheet_cell;
    let focused = tree.elements().filter(|it| it.states.focused).rfind(takes_keys);
    // GTK 4's terminal does not say that it has the focus.
    match focused.or_else(|| tree.elements().find(|it| it.traits.terminal)) {
        Some(field)
            if field.traits.takes_text
                && !field.traits.prefers_real_input
                && !field.traits.terminal
                && !field.traits.sheet_cell =>
        {
            Ok(Way::ThroughApp(field.clone().into()))
        }
        Some(_) if !input.context.desktop.rules.shares_clipboard() => Err(no_key().with_next_action(
            "Nothing was typed. They can be pasted once the person has run `aipm clipboard on`.",
        )),
        Some(field) if field.traits.terminal => Ok(Way::Paste(Chord::PASTE_IN_TERMINAL)),
        Some(_) => Ok(Way::Paste(Chord::PASTE)),
        None => Err(no_key().with_next_action(LEAVE_OUT)),
    }
}

async fn put_in(input: &RealInput<'_>, way: Way, text: String) -> Result<()> {
    let context = input.context;
    let chord = match way {
        Way::ThroughApp(field) => {
            return context.ask(&field, Action::InsertText(text)).await.map(drop);
        }
        Way::Paste(chord) => chord,
    };
    let window = context.accessible().await?;
    let before = ShownText::of(window).await?;
    let _loan = context.desktop.platform.clipboard.lend(&context.permit, text.clone()).await?;
    window.app.ping().await?;
    input.press(vec![chord]).await?;
    // The clipboard goes back only when the app has had its time. The caller checks the text.
    before.comes_to_gain(window, &text).await.map(drop)
}

fn no_key() -> Error {
    let message = "the person's keyboard layout lacks some of these characters, and this desktop takes no other";
    Error::new(ErrorKind::Unsupported, message)
}
