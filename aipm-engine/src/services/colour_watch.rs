//! A terminal's window gives its text without colours, so a key that only moves a highlight would
//! seem to have changed nothing.

use aipm_client::Window;
use aipm_client::api::{Observed, TextSource};

use super::state::Call;
use crate::platform::{Reach, Terminal};

const UNSEEN: &str = "The text is the same. A highlight shows only under `aipm run` or in tmux.";

/// A terminal before a key. Its source, if it has one, marks what is highlighted.
pub(super) struct ColourWatch(Option<(Terminal, Vec<String>)>);

impl ColourWatch {
    /// `None` for a window that is no terminal.
    pub(super) async fn begin(call: &Call, window: &Window) -> Option<Self> {
        let target = call.target(window).await.ok()?;
        let window = &target.window.as_ref()?.window;
        call.platform().terminals.is_terminal_app(window).then_some(())?;
        let terminal = target.panes.shown.into_iter().next().filter(marks_highlights);
        let Some(terminal) = terminal else { return Some(Self(None)) };
        Some(Self(screen(&terminal).await.map(|before| (terminal, before))))
    }

    /// Gives the source's new lines where the window's text has not changed, or lacks a highlight.
    pub(super) async fn add_to(self, call: &Call, window: &Window, observed: &mut Observed) {
        let Some((pane, before)) = self.0 else { return doubt_sameness(observed) };
        let Some(Self(Some((in_front, now)))) = Self::begin(call, window).await else {
            return doubt_sameness(observed);
        };
        let new = Vec::from_iter(now.iter().filter(|line| !before.contains(line)).cloned());
        let has_highlight = new.iter().any(|line| line.contains('«'));
        if in_front.id == pane.id && (observed.changed == Some(false) || has_highlight) {
            observed.changed = Some(now != before);
            observed.text = Some(new.join("\n")).filter(|text| !text.is_empty());
        } else {
            doubt_sameness(observed);
        }
    }
}

pub(super) fn marks_highlights(terminal: &Terminal) -> bool {
    matches!(terminal.kind, TextSource::Run | TextSource::Tmux)
}

/// For what was observed without colours.
pub(super) fn doubt_sameness(observed: &mut Observed) {
    if observed.changed == Some(false) {
        (observed.changed, observed.next_action) = (None, Some(UNSEEN.to_owned()));
    }
}

async fn screen(terminal: &Terminal) -> Option<Vec<String>> {
    Some(terminal.source.read(Reach::Screen).await.ok()?.shown().to_vec())
}
