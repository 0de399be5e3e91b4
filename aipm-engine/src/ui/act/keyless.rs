//! Typing text that has characters for which the keyboard has no key. They go in through the app,
//! or else by pasting.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};

use super::context::ActionContext;
use super::typed::ShownText;
use crate::model::{Chord, Element};
use crate::platform::{Action, InputDevice, Scope};
use crate::util::deadline::Deadline;

const PASTE_TIMEOUT: Duration = Duration::from_secs(3);

enum Way {
    ThroughApp(Box<Element>),
    Paste(Chord),
}

impl ActionContext {
    /// Presses the keys. What cannot be delivered is refused before anything is typed.
    pub(super) async fn type_keys(&self, device: &dyn InputDevice, keys: Vec<Chord>) -> Result<()> {
        let lacking = device.lacking(keys.clone()).await?;
        let Some(last) = keys.iter().rposition(|key| lacking.contains(key)) else {
            return device.press(keys).await;
        };
        if lacking.iter().any(|key| key.character().is_none()) {
            return Err(no_key("Use the app's menu through ui_act."));
        } else if keys[..last].contains(&Chord::TAB) {
            return Err(no_key("Send what follows a tab in a call of its own."));
        }
        let mut checked = Some(self.way_in().await?);
        for run in keys.chunk_by(|a, b| a.character().is_some() == b.character().is_some()) {
            if !run.iter().any(|key| lacking.contains(key)) {
                device.press(run.into()).await?;
                // The keys may move the focus, and must have arrived before the text that follows.
                let app = &self.accessible().await?.app;
                app.ping().await.and(app.ping().await)?;
                checked = None;
                continue;
            }
            let way = match checked.take() {
                Some(way) => way,
                None => self.way_in().await.map_err(|it| {
                    it.with_next_action("Part of the text was typed: read the window.")
                })?,
            };
            self.put_in(device, way, run.iter().filter_map(|key| key.character()).collect())
                .await?;
        }
        Ok(())
    }

    async fn way_in(&self) -> Result<Way> {
        const LEAVE_OUT: &str =
            "Nothing was typed. Leave those characters out, or ask the person to type them.";
        let window = self.accessible_if_any().await?.ok_or_else(|| no_key(LEAVE_OUT))?;
        let tree = &window.snapshot(Scope::Window).await?.tree;
        let elements = || tree.ids().map(|id| &tree[id]);
        let takes_keys =
            |it: &&Element| it.traits.editable || it.traits.terminal || it.traits.sheet_cell;
        let focused = elements().filter(|it| it.states.focused).rfind(takes_keys);
        // GTK 4's terminal does not say that it has the focus.
        match focused.or_else(|| elements().find(|it| it.traits.terminal)) {
            Some(field)
                if field.traits.takes_text
                    && !field.traits.prefers_real_input
                    && !field.traits.terminal
                    && !field.traits.sheet_cell =>
            {
                Ok(Way::ThroughApp(field.clone().into()))
            }
            Some(_) if !self.desktop.rules.shares_clipboard() => Err(no_key(
                "Nothing was typed. They can be pasted once the person has run `aipm clipboard on`.",
            )),
            Some(field) if field.traits.terminal => Ok(Way::Paste(Chord::PASTE_IN_TERMINAL)),
            Some(_) => Ok(Way::Paste(Chord::PASTE)),
            None => Err(no_key(LEAVE_OUT)),
        }
    }

    async fn put_in(&self, device: &dyn InputDevice, way: Way, text: String) -> Result<()> {
        let window = self.accessible().await?;
        let chord = match way {
            Way::ThroughApp(field) => {
                return window
                    .app
                    .perform(&self.permit, &field, Action::InsertText(text))
                    .await
                    .map(drop);
            }
            Way::Paste(chord) => chord,
        };
        let before = ShownText::of(window).await?;
        let _loan = self.desktop.platform.clipboard.lend(&self.permit, text.clone()).await?;
        window.app.ping().await?;
        device.press(vec![chord]).await?;
        // The clipboard goes back only when the app has had its time. The caller checks the text.
        let has_arrived = || async { Ok(ShownText::of(window).await?.gained(&text, &before)) };
        Deadline::after(PASTE_TIMEOUT).until(has_arrived).await.map(drop)
    }
}

fn no_key(remedy: &str) -> Error {
    let message = "the person's keyboard layout lacks some of these characters, and this desktop takes no other";
    Error::new(ErrorKind::Unsupported, message).with_next_action(remedy)
}
