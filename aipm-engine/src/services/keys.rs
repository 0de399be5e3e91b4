//! Sending keys, and noting where a terminal shows them, so that waits can leave that out.

use std::sync::Arc;

use aipm_client::api::SendKeys;
use aipm_client::{Error, ErrorKind, Result};

use super::state::Call;
use crate::model::Chord;
use crate::platform::Scope;
use crate::terminal::{Fingerprint, NewLines, Source};
use crate::ui::act::{ActionContext, send_keys};
use crate::ui::{AccessibleWindow, read_text};
use crate::util::Keep;

/// Text and a key that are known to be typeable.
pub(super) struct Keys<'a> {
    pub(super) text: Option<(&'a str, Vec<Chord>)>,
    pub(super) key: Option<Chord>,
    pub(super) confirm: bool,
}

impl<'a> Keys<'a> {
    pub(super) fn new(text: Option<&'a str>, key: Option<Chord>, confirm: bool) -> Result<Self> {
        let text = text.map(|text| Ok((text, Chord::typing(text, false)?))).transpose()?;
        Ok(Self { text, key, confirm })
    }

    pub(super) fn of(request: &'a SendKeys) -> Result<Self> {
        let key = request.key.as_deref().map(Chord::parse).transpose()?;
        Self::new(request.text.as_deref(), key, request.confirm != Some(false))
    }

    pub(super) async fn send(self, call: &Call, context: &ActionContext) -> Result<()> {
        let Self { text, key, confirm } = self;
        let typed = text.as_ref().map(|(text, _)| *text);
        let action = send_keys(context, text, key, confirm);
        let Some(text) = typed else { return action.await };
        let read = async {
            let window = context.accessible().await?;
            Ok::<_, Error>(terminal_lines(window).await?.map(|lines| (window, lines)))
        };
        let (window, before) = match read.await {
            Ok(Some(terminal)) => terminal,
            Err(error) if error.kind() == ErrorKind::AppTimeout => return Err(error),
            _ => return action.await,
        };
        // If the text starts a pager, a wait must know this screen when it comes back.
        let (prompt, before) = (before.last(), Fingerprint::of(&before));
        call.text_cursors.keep(window.hwnd(), before.clone());

        let typing = call.echoes.begin_typing(window.hwnd());
        let outcome = action.await;
        if let Ok(Some(lines)) = terminal_lines(window).await {
            let now = Arc::new(Fingerprint::of(&lines));
            let fresh =
                NewLines::since(vec![Arc::new(before)]).advance(&now, &lines, Source::Window);
            let shown_behind = prompt.filter(|_| confirm && outcome.is_ok());
            typing.record(text, &lines, &fresh.lines, shown_behind.map(String::as_str));
        }
        outcome
    }
}

/// `None` for a window that is no terminal.
async fn terminal_lines(window: &AccessibleWindow) -> Result<Option<Vec<String>>> {
    let snapshot = window.snapshot(Scope::Text).await?;
    if !snapshot.tree.ids().any(|id| snapshot.tree[id].traits.terminal) {
        return Ok(None);
    }
    Ok(Some(read_text(window, &snapshot, Keep::End).await?.lines))
}
