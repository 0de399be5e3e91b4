//! Sending keys, and noting where a terminal shows them, so that waits can leave that out.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::SendKeys;
use aipm_client::{Error, ErrorKind, Pid, Result};

use super::state::Call;
use crate::model::{Chord, Keystrokes};
use crate::platform::{Job, Scope};
use crate::terminal::{Fingerprint, NewLines, Source};
use crate::ui::act::{ActionContext, send_keys};
use crate::ui::{AccessibleWindow, read_text};
use crate::util::{Keep, blocking};

/// Some programs take an Enter right behind a burst of characters for a part of a paste.
const GAP_BEFORE_ENTER: Duration = Duration::from_millis(200);

/// Text and a key that are known to be typeable.
pub(super) struct Keys<'a> {
    pub(super) text: Option<(&'a str, Vec<Chord>)>,
    pub(super) key: Option<Keystrokes>,
    pub(super) confirm: bool,
}

impl<'a> Keys<'a> {
    pub(super) fn new(
        text: Option<&'a str>,
        key: Option<Keystrokes>,
        confirm: bool,
    ) -> Result<Self> {
        let text = text.map(|text| Ok((text, Chord::typing(text, false)?))).transpose()?;
        Ok(Self { text, key, confirm })
    }

    pub(super) fn of(request: &'a SendKeys) -> Result<Self> {
        let key = request.key.as_deref().map(Keystrokes::parse).transpose()?;
        Self::new(request.text.as_deref(), key, request.confirm != Some(false))
    }

    pub(super) async fn send(self, call: &Call, context: &ActionContext) -> Result<()> {
        let Self { text, key, confirm } = self;
        let typed = text.as_ref().map(|(text, _)| *text);
        let action = |gap| send_keys(context, text, key, confirm, gap);
        let Some(text) = typed else { return action(Duration::ZERO).await };
        let read = async {
            let window = context.accessible().await?;
            Ok::<_, Error>(terminal_lines(window).await?.map(|lines| (window, lines)))
        };
        let (window, before) = match read.await {
            Ok(Some(terminal)) => terminal,
            Err(error) if error.kind() == ErrorKind::AppTimeout => return Err(error),
            _ => return action(Duration::ZERO).await,
        };
        let tab = call.target(&window.hwnd().into()).await.ok().and_then(|it| it.panes.tab);
        check_lines_fit(call, tab, text).await?;
        check_tabs_are_keys(text, confirm)?;
        let gap = gap_before_enter(call, tab).await?;
        // If the text starts a pager, a wait must know this screen when it comes back.
        let (prompt, before) = (before.last(), Fingerprint::of(&before));
        call.text_cursors.keep(window.hwnd(), before.clone());

        let typing = call.echoes.begin_typing(window.hwnd());
        let outcome = action(gap).await;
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

/// A shell needs none. `first` is the first process on the terminal.
pub(super) async fn gap_before_enter(call: &Call, first: Option<Pid>) -> Result<Duration> {
    let terminals = call.desktop.platform.terminals.clone();
    Ok(match blocking(move || Ok(first.map(|first| terminals.job(first)))).await? {
        Some(Job::AtPrompt(_) | Job::MaybeAtPrompt) => Duration::ZERO,
        _ => GAP_BEFORE_ENTER,
    })
}

/// A terminal echoes all of a line that it cuts, so reading it back would not tell.
pub(super) async fn check_lines_fit(call: &Call, first: Option<Pid>, text: &str) -> Result<()> {
    const FITS_EVERYWHERE: usize = 255;
    let longest = text.lines().map(str::len).max().unwrap_or(0);
    let Some(first) = first.filter(|_| longest > FITS_EVERYWHERE) else { return Ok(()) };
    let terminals = call.desktop.platform.terminals.clone();
    match blocking(move || Ok(terminals.line_limit(first))).await? {
        Some(limit) if longest > limit => {
            let message = format!("this program's terminal would cut a line after {limit} bytes");
            Err(Error::new(ErrorKind::LimitReached, message)
                .with_next_action("Nothing was typed. Send shorter lines, or use a file."))
        }
        _ => Ok(()),
    }
}

/// Real keys cannot mark a text as pasted, and a shell takes a tab in it as a call to complete.
fn check_tabs_are_keys(text: &str, confirm: bool) -> Result<()> {
    if !(confirm && text.contains('\t') && text.trim_end_matches('\n').contains('\n')) {
        return Ok(());
    }
    let message = "this terminal takes only keys, so a tab in these lines may complete a word";
    Err(Error::new(ErrorKind::Unsupported, message).with_next_action(
        "Nothing was typed. Write the tab as an escape, as printf takes it, or use a shell under \
         `aipm run` or tmux. To press it anyway, pass `confirm: false`.",
    ))
}

/// `None` for a window that is no terminal.
async fn terminal_lines(window: &AccessibleWindow) -> Result<Option<Vec<String>>> {
    let snapshot = window.snapshot(Scope::Text).await?;
    if !snapshot.tree.ids().any(|id| snapshot.tree[id].traits.terminal) {
        return Ok(None);
    }
    Ok(Some(read_text(window, &snapshot, Keep::End).await?.lines))
}
