//! Waiting for a line of text.

use std::mem::take;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use aipm_client::api::{Condition, Waited};
use aipm_client::{Cursor, Result};
use regex::Regex;
use tokio::time::timeout;

use super::progress::{Subject, Wait, met};
use crate::platform::Snapshot;
use crate::services::grep::pattern;
use crate::terminal::{Echo, Fingerprint, NewLines, Source, echoed_bytes, has_scrolled_past};
use crate::ui::{AccessibleWindow, WindowText, read_all_pages};
use crate::util::{Keep, SearchText, blocking, composed, cut, lock};

const MAX_LINE_CHARS: usize = 1000;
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

/// A line that meets a condition.
pub(super) struct Match {
    pub(super) line: String,
    pub(super) condition: Condition,
}

impl Match {
    pub(super) fn into_reply(mut self, cursor: Option<Cursor>, exit_code: Option<i32>) -> Waited {
        let truncated = cut(&mut self.line, MAX_LINE_CHARS, Keep::Start).is_some();
        met(self.condition, make!(Waited { line: self.line, truncated, cursor, exit_code }))
    }
}

/// The outcome of searching one read.
struct Search {
    found: Option<Match>,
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
        let Wait { call, until, .. } = wait;
        let hwnd = window.hwnd();
        let read = || read_all_pages(window, snapshot, Keep::End);
        let text = call.echoes.read_between_typing(hwnd, read, |text| text.is_terminal).await?;
        let (incomplete, is_terminal) = (text.incomplete, text.is_terminal);
        let is_first = lock(&self.new_lines).is_none();
        lock(&self.new_lines).get_or_insert_with(|| match &until.since {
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
        let Some(found) = found else {
            lock(&wait.progress).searched = Some(searched);
            return Ok(None);
        };
        let cursor = call.text_cursors.keep(hwnd, Arc::unwrap_or_clone(searched));
        Ok(Some(found.into_reply(Some(cursor), None)))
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
        let mut lines = fresh.lines.iter().enumerate().take_while(|_| is_awaited());
        let found = lines.find_map(|(nth, &at)| {
            let condition = self.met_by(&text.lines[at], echoed.get(&at).copied())?;
            Some((nth, Match { line: take(&mut text.lines[at]), condition }))
        });
        Search {
            searched: match found {
                Some((nth, _)) => Arc::new(now.without(&fresh.lines[nth + 1..])),
                None => now,
            },
            found: found.map(|(_, found)| found),
            // Output can leave a screen looking as if only a line or two were added.
            is_complete: fresh.is_complete && !(is_first && source == Source::ScrolledTerminal),
        }
    }

    /// The first `echoed` bytes are a prompt and what the engine typed there, and do not count.
    pub(super) fn met_by(&self, line: &str, echoed: Option<usize>) -> Option<Condition> {
        let line = match echoed {
            Some(bytes) => Some(&line[bytes..]).filter(|output| !output.is_empty())?,
            None => line,
        };
        if self.contains.as_ref().is_some_and(|text| text.is_in(line)) {
            return Some(Condition::TextContains);
        }
        let matches = self.matches.as_ref()?.is_match(&composed(line));
        matches.then_some(Condition::TextMatches)
    }
}
