//! The terminals behind a window, with those that only accessibility knows.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, OnceLock};

use aipm_client::api::TextSource;
use aipm_client::{Error, ErrorKind, Pid, Result};
use async_trait::async_trait;
use tokio::sync::{Mutex, watch};

use super::values::{Content, read_content};
use crate::model::{Chord, Element};
use crate::platform::{
    Panes, Permit, Reach, Scope, Terminal, TerminalSource, Terminals, Transcript, Window,
};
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
            Ok(window) => accessible_panes(terminals, &window, kind).await?,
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

async fn accessible_panes(
    terminals: &Arc<dyn Terminals>,
    window: &AccessibleWindow,
    kind: TextSource,
) -> Result<Vec<Terminal>> {
    let tree = &window.snapshot(Scope::Text).await?.tree;
    let is_pane = |it: &&Element| it.traits.terminal && it.is_shown();
    let mut elements: Vec<_> = tree.elements().filter(is_pane).collect();
    elements.sort_by_key(|it| !it.states.focused);
    let is_split = elements.len() > 1;
    let pane = |element: &Element| {
        let (window, element) = (window.clone(), element.clone());
        let id = BuildHasherDefault::<DefaultHasher>::new().hash_one(&element.node);
        let (hwnd, title) = (window.hwnd(), element.name().to_owned());
        let own_screen = (kind == TextSource::Konsole).then(|| OwnScreen {
            terminals: terminals.clone(),
            app: window.window.pid().filter(|_| !is_split),
            pane: OnceLock::new(),
        });
        let source = AccessiblePane { window, element, own_screen, changes: Mutex::default() };
        Terminal { id, title, ..Terminal::new(hwnd, kind, source) }
    };
    Ok(elements.into_iter().map(pane).collect())
}

#[derive(Debug)]
struct AccessiblePane {
    window: AccessibleWindow,
    element: Element,
    own_screen: Option<OwnScreen>,
    changes: Mutex<Option<watch::Receiver<u64>>>,
}

/// Where accessibility withholds Konsole's history, the text that it does give is the oldest
/// screenful of it. So the app itself is asked for the screen.
#[derive(Debug)]
struct OwnScreen {
    terminals: Arc<dyn Terminals>,
    /// `None` in a split tab, whose panes cannot be matched to those that the app names.
    app: Option<Pid>,
    /// Kept, so that a wait stays with its pane when another tab comes to the front.
    pane: OnceLock<i32>,
}

impl OwnScreen {
    async fn read(&self) -> Option<Transcript> {
        let (pane, text) = self.terminals.screen(self.app?, self.pane.get().copied()).await?;
        self.pane.get_or_init(|| pane);
        Some(Transcript { has_dropped: true, ..Transcript::of(&text, usize::MAX) })
    }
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
        let Some(own_screen) = &self.own_screen else {
            return Ok(Transcript::of(&text, usize::MAX));
        };
        own_screen.read().await.ok_or_else(|| {
            Error::new(ErrorKind::NoAccessibility, "this pane of Konsole does not give its screen")
                .with_next_action(
                    "Ask the person to use `aipm run` or tmux, or a window that is not split.",
                )
        })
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
