//! Waiting for text and elements inside a window.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{Error, ErrorKind, Result, Until, Window};
use regex::{Regex, RegexBuilder};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use unicode_normalization::UnicodeNormalization;

use super::progress::{Wait, met, next_signal};
use super::windows;
use crate::platform::{Presence, Scope, Snapshot};
use crate::terminal::Fingerprint;
use crate::ui::{AccessibleWindow, Filter, is_gone};
use crate::util::matching::SearchText;
use crate::util::text::{Keep, cut};

/// For the changes that a toolkit sends no event for.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// From a program's last write to its terminal showing it.
const DRAW_DELAY: Duration = Duration::from_millis(100);
const MAX_LINE_CHARS: usize = 1000;

const LINES_MISSED: &str =
    "The text changed faster than it could be read, so lines may have passed unseen.";

/// The conditions on a window's contents, and what has been seen of them.
pub(super) struct Conditions {
    contains: Option<SearchText>,
    matches: Option<Regex>,
    appears: Option<Filter>,
    gone: Option<Filter>,
    was_present: bool,
    /// The text at the last read.
    seen: Option<Fingerprint>,
    reset: bool,
}

pub(super) async fn shown(wait: &Wait, window: &Window, mut wanted: Conditions) -> Result<Waited> {
    let mut windows = wait.call.desktop.platform.windows.changes();
    let mut window = window.clone();
    let say = |note: &str| wait.report(|waited| waited.note = Some(note.to_owned()));
    say("The window could not be read in time.");
    let mut ending = wait.ending.subscribe();
    loop {
        let is_last = *ending.borrow_and_update();
        if is_last {
            sleep(DRAW_DELAY).await;
        }
        let checked = async {
            let accessible = wait.call.window_to_read(&window).await?.window;
            window = accessible.hwnd().into();
            let app_changes = accessible.changes().await?;
            let began = Instant::now();
            let outcome = wanted.check(wait, &accessible).await?;
            Ok::<_, Error>((outcome, app_changes, began.elapsed()))
        };
        match checked.await {
            Ok((Some(waited), ..)) => return Ok(waited),
            Ok((None, ..)) if is_last => return Ok(Waited::default()),
            Ok((None, mut app_changes, cost)) => {
                // An app that never rests is read for at most a third of the time.
                let rested = Instant::now() + cost * 2;
                let next_change = async {
                    let _ = timeout(POLL_INTERVAL.max(cost * 10), app_changes.changed()).await;
                    sleep_until(rested).await;
                };
                tokio::select! { () = next_change => {} _ = ending.changed() => {} }
            }
            Err(error) if !is_gone(&error) => {
                return Err(error);
            }
            Err(_) if wanted.gone.is_some() => {
                return met(
                    Condition::ElementGone,
                    make!(Waited { was_present: wanted.was_present }),
                );
            }
            // The dialog that is waited in may be yet to open.
            Err(_) if matches!(window, Window::Titled(_)) && !is_last => {
                say("No window had that title.");
                next_signal(&mut windows, windows::POLL_INTERVAL).await;
            }
            Err(error) => {
                say("The window closed, so its last contents went unseen.");
                return Err(error);
            }
        }
    }
}

impl Conditions {
    pub(super) fn of(until: &Until) -> Result<Option<Self>> {
        let filter = |name: &String| Filter::new(Some(name), until.role.as_deref());
        let wanted = Self {
            contains: until.text_contains.as_deref().map(SearchText::new),
            matches: until.text_matches.as_deref().map(pattern).transpose()?,
            appears: until.element_appears.as_ref().map(filter).transpose()?,
            gone: until.element_gone.as_ref().map(filter).transpose()?,
            was_present: false,
            seen: None,
            reset: false,
        };
        Ok((wanted.reads_text() || wanted.appears.is_some() || wanted.gone.is_some())
            .then_some(wanted))
    }

    fn reads_text(&self) -> bool {
        self.contains.is_some() || self.matches.is_some()
    }

    async fn check(&mut self, wait: &Wait, window: &AccessibleWindow) -> Result<Option<Waited>> {
        let on_elements = self.appears.is_some() || self.gone.is_some();
        let snapshot =
            window.snapshot(if on_elements { Scope::Window } else { Scope::Text }).await?;
        wait.report(|waited| {
            waited.note.take_if(|note| note != LINES_MISSED);
            waited.note = waited
                .note
                .take()
                .or(snapshot.incomplete.map(|why| format!("Not all was seen: {why}.")));
        });
        if self.reads_text()
            && let Some(waited) = self.check_text(wait, window, &snapshot).await?
        {
            return Ok(Some(waited));
        }
        let first = |filter: &Filter| {
            filter
                .find(&snapshot.tree)
                .into_iter()
                .find(|&id| snapshot.tree[id].presence != Presence::Closed)
        };
        if let Some(id) = self.appears.as_ref().and_then(first) {
            let element = window.placed_nodes(&snapshot.tree, &[id]).await?.pop();
            return met(Condition::ElementAppears, make!(Waited { element })).map(Some);
        }
        match self.gone.as_ref().map(first) {
            Some(None) if snapshot.incomplete.is_none() => {
                return met(
                    Condition::ElementGone,
                    make!(Waited { was_present: self.was_present }),
                )
                .map(Some);
            }
            Some(Some(_)) => {
                self.was_present = true;
                wait.report(|waited| waited.was_present = Some(true));
            }
            _ => {}
        }
        Ok(None)
    }

    async fn check_text(
        &mut self,
        wait: &Wait,
        window: &AccessibleWindow,
        snapshot: &Snapshot,
    ) -> Result<Option<Waited>> {
        let text = window.text(snapshot, Keep::End).await?;
        let now = Fingerprint::of(&text.lines);
        let is_first = self.seen.is_none();
        let since = wait.until.since.as_ref();
        let cursors = &wait.call.text_cursors;
        let earlier = self.seen.replace(now.clone()).map(Arc::new);
        let earlier = earlier.or_else(|| cursors.recall(window.hwnd(), since?));
        let change = earlier.and_then(|earlier| earlier.change_to(&now));
        self.reset |= change.is_none() && is_first && since.is_some();
        let missed_lines = change.is_none() && !is_first && text.is_terminal;
        wait.report(|waited| {
            waited.reset = self.reset;
            waited.note = missed_lines.then(|| LINES_MISSED.to_owned()).or(waited.note.take());
        });

        let fresh = change.map_or(0..text.lines.len(), |change| change.fresh);
        let Some((at, condition)) =
            fresh.clone().find_map(|at| Some((at, self.condition_met_by(&text.lines[at])?)))
        else {
            return Ok(None);
        };
        let mut line = text.lines[at].clone();
        let truncated = cut(&mut line, MAX_LINE_CHARS, Keep::Start).is_some();
        let cursor = cursors.keep(window.hwnd(), now.without(at + 1..fresh.end));
        let note = wait.so_far().note;
        met(condition, make!(Waited { line, truncated, cursor, reset: self.reset, note })).map(Some)
    }

    fn condition_met_by(&self, line: &str) -> Option<Condition> {
        if self.contains.as_ref().is_some_and(|text| text.is_in(line)) {
            return Some(Condition::TextContains);
        }
        let matches = self.matches.as_ref()?.is_match(&line.nfc().collect::<String>());
        matches.then_some(Condition::TextMatches)
    }
}

fn pattern(text: &str) -> Result<Regex> {
    RegexBuilder::new(&text.nfc().collect::<String>())
        .case_insensitive(true)
        .size_limit(4 << 20)
        .build()
        .map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::new(
                ErrorKind::InvalidParams,
                format!("`text_matches` is not a valid regular expression: {cause}"),
            )
            .with_next_action(
                "Correct it (there is no look-around or backreference), or use `text_contains`.",
            )
        })
}
