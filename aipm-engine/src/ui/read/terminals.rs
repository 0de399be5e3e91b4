//! The terminals behind a window, with those that only accessibility knows.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use aipm_client::api::TextSource;
use aipm_client::{Error, ErrorKind, Result};
use async_trait::async_trait;
use tokio::sync::{Mutex, watch};

use super::values::{Content, read_content};
use crate::model::{Chord, Element};
use crate::platform::{Panes, Permit, Reach, Scope, Terminal, TerminalSource, Transcript, Window};
use crate::ui::window::{AccessibleWindow, Desktop, Windows, window_closed};
use crate::util::Keep;

const MAX_SCREEN_CHARS: usize = 200_000;

/// The best source for each pane of a terminal's window. A terminal that gives only its screen
/// is among them if `with_screens` is set.
pub(crate) async fn terminal_panes(
    desktop: &Desktop,
    window: &Window,
    all: &Windows,
    with_screens: bool,
) -> Result<Panes> {
    let terminals = &desktop.platform.terminals;
    if !terminals.is_terminal_app(window) {
        return Ok(Panes::default());
    }
    let is_alone = all.open.iter().filter(|it| it.pid() == window.pid()).count() == 1;
    let mut panes = terminals.behind(window, is_alone).await?;
    let has_history = matches!(window.app(), Some("konsole" | "yakuake" | "org.kde.konsole"));
    let kind = if has_history { TextSource::Konsole } else { TextSource::Screen };
    if panes.shown.is_empty() && (has_history || with_screens || panes.ended.is_some()) {
        panes.shown = match desktop.open(window, all).await {
            Ok(window) => accessible_panes(&window, kind).await?,
            Err(error) if error.kind() == ErrorKind::NoAccessibility => Vec::new(),
            Err(error) => return Err(error),
        };
        panes.shown.iter_mut().for_each(|pane| pane.pid = panes.tab);
    }
    // In a window that cannot be read, the last run is all that there is.
    if panes.shown.is_empty() {
        panes.shown.extend(panes.ended.take());
    }
    Ok(panes)
}

async fn accessible_panes(window: &AccessibleWindow, kind: TextSource) -> Result<Vec<Terminal>> {
    let tree = &window.snapshot(Scope::Text).await?.tree;
    let is_pane = |it: &&Element| it.traits.terminal && it.is_shown();
    let mut elements: Vec<_> = tree.elements().filter(is_pane).collect();
    elements.sort_by_key(|it| !it.states.focused);
    let pane = |element: &Element| {
        let (window, element) = (window.clone(), element.clone());
        let id = BuildHasherDefault::<DefaultHasher>::new().hash_one(&element.node);
        let (hwnd, title) = (window.hwnd(), element.name().to_owned());
        let source = AccessiblePane { window, element, changes: Mutex::default() };
        Terminal { id, title, ..Terminal::new(hwnd, kind, source) }
    };
    Ok(elements.into_iter().map(pane).collect())
}

#[derive(Debug)]
struct AccessiblePane {
    window: AccessibleWindow,
    element: Element,
    changes: Mutex<Option<watch::Receiver<u64>>>,
}

#[async_trait]
impl TerminalSource for AccessiblePane {
    async fn read(&self, _: Reach) -> Result<Transcript> {
        if let Some(history) = self.window.app.history(&self.element).await? {
            return Ok(history);
        }
        let content =
            read_content(&self.window, &self.element, MAX_SCREEN_CHARS, Keep::End).await?;
        let text = content.and_then(Content::into_text).ok_or_else(window_closed)?;
        Ok(Transcript::of(&text, usize::MAX))
    }

    async fn listen(&self) {
        *self.changes.lock().await = self.window.changes().await.ok();
    }

    async fn changed(&self) {
        if let Some(changes) = &mut *self.changes.lock().await
            && changes.changed().await.is_ok()
        {
            return;
        }
        std::future::pending().await
    }

    async fn press(&self, _: &Permit, _: &[Chord]) -> Result<()> {
        Err(Error::new(ErrorKind::Unsupported, "this terminal takes only real input"))
    }
}
