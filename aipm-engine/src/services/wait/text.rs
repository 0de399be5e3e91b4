//! Waiting for a line of text.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use aipm_client::Result;
use aipm_client::api::{Condition, Waited};
use regex::Regex;
use tokio::time::timeout;

use super::progress::{Subject, Wait, met};
use crate::platform::Snapshot;
use crate::services::grep::pattern;
use crate::terminal::{Echo, Fingerprint, NewLines, Source, echoed_bytes, has_scrolled_past};
use crate::ui::{AccessibleWindow, WindowText};
use crate::util::matching::{SearchText, composed};
use crate::util::sync::{blocking, lock};
use crate::util::text::{Keep, cut};

pub(super) const MAX_LINE_CHARS: usize = 1000;
/// A search that takes longer than this is named as the reason for a timeout.
const SLOW_SEARCH: Duration = Duration::from_millis(100);

pub(super) const LINES_MISSED: &str =
    "The text changed faster than it could be read, so lines may have passed unseen.";
pub(super) const CURSOR_LOST: &str =
    "The text does not line up with `since`: lines may have passed unseen, or been taken for old.";

/// The conditions on a window's text. A regex can take minutes, so all is done off the engine's thread.
pub(super) struct TextConditions {
    contains: Option<SearchText>,
    matches: Option<Regex>,
    /// When the cursor was given out.
    since: Option<Instant>,
    /// `None` before the first read.
    new_lines: Mutex<Option<NewLines>>,
}

/// The outcome of searching one read.
struct Search {
    found: Option<(String, Condition)>,
    /// The text without the new lines after the one that was found.
    searched: Arc<Fingerprint>,
    is_complete: bool,
}

impl TextConditions {
    pub(super) async fn of(wait: &Wait) -> Result<Option<Arc<Self>>> {
        let contains = wait.until.text_contains.as_deref().map(SearchText::new);
        let matches = match &wait.until.text_matches {
            Some(text) => Some(pattern("text_matches", text).await?),
            None => None,
        };
        let since = wait.until.since.as_ref().and_then(|it| wait.call.text_cursors.given_at(it));
        let is_wanted = contains.is_some() || matches.is_some();
        Ok(is_wanted
            .then(|| Arc::new(Self { contains, matches, since, new_lines: Mutex::default() })))
    }

    pub(super) async fn check(
        self: &Arc<Self>,
        wait: &Wait,
        window: &AccessibleWindow,
        snapshot: &Snapshot,
    ) -> Result<Option<Waited>> {
        let (call, hwnd, since) = (&wait.call, window.hwnd(), wait.until.since.as_ref());
        let text = text_between_typing(wait, window, snapshot).await?;
        let (incomplete, is_terminal) = (text.incomplete, text.is_terminal);
        let is_first = lock(&self.new_lines).is_none();
        lock(&self.new_lines).get_or_insert_with(|| match since {
            Some(cursor) => NewLines::since(call.text_cursors.history(hwnd, cursor)),
            None => NewLines::without_cursor(),
        });

        let (conditions, echoes) = (self.clone(), call.echoes.of(hwnd));
        let waiting = Arc::new(());
        let caller = Arc::downgrade(&waiting);
        let search =
            move || Ok(conditions.search(text, &echoes, is_first, || caller.strong_count() > 0));
        let mut search = Box::pin(blocking(search));
        let Search { found, searched, is_complete } = match timeout(SLOW_SEARCH, &mut search).await
        {
            Ok(search) => search?,
            Err(_) => {
                wait.note(Subject::Window, "Not all of the text could be searched in time.");
                search.await?
            }
        };

        wait.clear_note(Subject::Window);
        wait.note_unread(incomplete);
        if !is_complete && is_first {
            wait.report(|waited| waited.reset = true);
            wait.note(Subject::Missed, CURSOR_LOST);
        } else if !is_complete && is_terminal {
            wait.note(Subject::Missed, LINES_MISSED);
        }
        let Some((mut line, condition)) = found else {
            *lock(&wait.searched) = Some(searched);
            return Ok(None);
        };
        let truncated = cut(&mut line, MAX_LINE_CHARS, Keep::Start).is_some();
        let cursor = call.text_cursors.keep(hwnd, Arc::unwrap_or_clone(searched));
        met(condition, make!(Waited { line, truncated, cursor })).map(Some)
    }

    /// Finds the first new line that meets a condition, and gives up when nobody waits any more.
    fn search(
        &self,
        mut text: WindowText,
        echoes: &[Arc<Echo>],
        is_first: bool,
        is_awaited: impl Fn() -> bool,
    ) -> Search {
        let now = Arc::new(Fingerprint::of(&text.lines));
        let source = match self.since {
            _ if !text.is_terminal => Source::Window,
            Some(at) if has_scrolled_past(echoes, at, &text.lines) => Source::ScrolledTerminal,
            _ => Source::Terminal,
        };
        let advance = |new: &mut NewLines| new.advance(&now, &text.lines, source);
        let fresh = lock(&self.new_lines).as_mut().map(advance).unwrap_or_default();
        let echoed = echoed_bytes(echoes, &text.lines);
        let output = |at: usize| match echoed.get(&at) {
            Some(&bytes) => Some(&text.lines[at][bytes..]).filter(|rest| !rest.is_empty()),
            None => Some(&*text.lines[at]),
        };
        let mut lines = fresh.lines.iter().enumerate().take_while(|_| is_awaited());
        let found = lines.find_map(|(nth, &at)| Some((nth, self.condition_met_by(output(at)?)?)));
        Search {
            searched: match found {
                Some((nth, _)) => Arc::new(now.without(&fresh.lines[nth + 1..])),
                None => now,
            },
            found: found.map(|(nth, met)| (text.lines.swap_remove(fresh.lines[nth]), met)),
            // Output can leave a screen looking as if only a line or two were added.
            is_complete: fresh.is_complete && !(is_first && source == Source::ScrolledTerminal),
        }
    }

    pub(super) fn condition_met_by(&self, line: &str) -> Option<Condition> {
        if self.contains.as_ref().is_some_and(|text| text.is_in(line)) {
            return Some(Condition::TextContains);
        }
        let matches = self.matches.as_ref()?.is_match(&composed(line));
        matches.then_some(Condition::TextMatches)
    }
}

/// The window's text at a moment when the engine is not typing there, so that each echo is known.
async fn text_between_typing(
    wait: &Wait,
    window: &AccessibleWindow,
    snapshot: &Snapshot,
) -> Result<WindowText> {
    let mut typing = wait.call.echoes.typing();
    loop {
        // It cannot fail, since the engine holds the sender.
        let _ = typing.wait_for(|windows| !windows.contains(&window.hwnd())).await;
        let text = window.text(snapshot, Keep::End).await?;
        if !text.is_terminal || !typing.has_changed().unwrap_or(false) {
            return Ok(text);
        }
    }
}
