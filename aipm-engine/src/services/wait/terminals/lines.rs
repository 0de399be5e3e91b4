//! Searching each line of one terminal once.

use std::sync::Arc;

use aipm_client::Result;
use aipm_client::api::{Condition, TextSource};

use super::last_line::LastLine;
use crate::platform::{Job, Reach, Terminal, Transcript};
use crate::services::terminal_text::OUTLIVED;
use crate::services::wait::progress::{Subject, Wait};
use crate::services::wait::text::{CURSOR_LOST, LINES_MISSED, TextConditions};
use crate::terminal::{Echo, Place, echoed_bytes, line_at};
use crate::util::sync::blocking;
use crate::util::text::clip;

pub(super) struct Followed {
    pub(super) terminal: Terminal,
    /// How far it has been searched. `None` before the first read.
    pub(super) place: Option<Place>,
    /// What the source itself says of the command.
    pub(super) job: Option<Job>,
    pub(super) last_line: LastLine,
    /// False while it is stopped, as after Ctrl-Z.
    pub(super) answers: bool,
    start: Start,
}

/// Which of the lines that are there at the first read count.
#[derive(Clone, Debug)]
pub(super) enum Start {
    After(Place),
    /// It began after the wait or the cursor.
    All,
    /// They are all of one command.
    Uncleared,
    /// In a shell, those in view and those since the engine typed. Older ones are of other commands.
    Recent(Option<Place>),
    /// The cursor is unknown, so any may be old.
    None,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) found: Option<(String, Condition)>,
    pub(super) has_changed: bool,
    notes: Vec<(Subject, String)>,
    is_reset: bool,
}

impl Followed {
    pub(super) async fn new(terminal: Terminal, start: Start) -> Self {
        terminal.source.listen().await;
        Self { terminal, place: None, job: None, last_line: LastLine::Other, answers: true, start }
    }

    pub(super) fn is_run(&self) -> bool {
        self.terminal.kind == TextSource::Run
    }

    pub(super) fn has_exited(&self) -> bool {
        matches!(self.job, Some(Job::Exited(_)))
    }

    pub(super) async fn read(
        &mut self,
        wait: &Wait,
        wanted: Option<&Arc<TextConditions>>,
    ) -> Result<Outcome> {
        // A window that shows only its screen is searched as any other window is.
        let wanted = wanted.filter(|_| self.terminal.kind != TextSource::Screen).cloned();
        let reach = match (&self.place, &self.start) {
            _ if wanted.is_none() => Reach::Screen,
            (Some(place), _) | (_, Start::After(place)) => place.reach(),
            _ => Reach::ALL,
        };
        let text = self.between_typing(wait, reach).await;
        self.answers = text.is_ok();
        let text = text?;
        self.job = text.job;
        self.last_line = LastLine::of(text.shown());
        if text.is_outlived && wanted.is_some() {
            wait.note(Subject::Missed, OUTLIVED);
        }
        let (last, start) = (self.place.clone(), self.start.clone());
        let echoes = wait.call.echoes.of(self.terminal.hwnd);
        let (outcome, place) = blocking(move || {
            Ok(match wanted {
                Some(wanted) => Search { text, wanted, echoes }.run(last, start),
                None => {
                    let place = Place::end_of(&text);
                    (
                        Outcome {
                            has_changed: last.is_some_and(|it| it != place),
                            ..Outcome::default()
                        },
                        place,
                    )
                }
            })
        })
        .await?;
        self.place = Some(place);
        outcome.notes.iter().for_each(|(subject, note)| wait.note(*subject, note));
        wait.report(|waited| waited.reset |= outcome.is_reset);
        Ok(outcome)
    }

    /// Reads at a moment when the engine is not typing there, so that each echo is known.
    async fn between_typing(&self, wait: &Wait, reach: Reach) -> Result<Transcript> {
        let mut typing = wait.call.echoes.typing();
        loop {
            // It cannot fail, since the engine holds the sender.
            let _ = typing.wait_for(|windows| !windows.contains(&self.terminal.hwnd)).await;
            let text = self.terminal.source.read(reach).await?;
            if !typing.has_changed().unwrap_or(false) {
                return Ok(text);
            }
        }
    }
}

struct Search {
    text: Transcript,
    wanted: Arc<TextConditions>,
    echoes: Vec<Arc<Echo>>,
}

impl Search {
    fn run(&self, last: Option<Place>, start: Start) -> (Outcome, Place) {
        let (text, is_first, mut outcome) = (&self.text, last.is_none(), Outcome::default());
        let earlier = match last.map_or(start, Start::After) {
            Start::After(place) => place,
            whole @ (Start::All | Start::Uncleared) => {
                let note = "Not all was searched: earlier lines may have left the history.";
                outcome.notes.extend(text.has_dropped.then(|| (Subject::Unread, note.to_owned())));
                Place::before(text, if matches!(whole, Start::All) { 0 } else { text.cleared })
            }
            Start::Recent(typed) => {
                let from =
                    typed.map_or(text.screen, |typed| typed.compare(text).start.min(text.screen));
                outcome.notes.extend(self.earlier_match(from).map(|note| (Subject::Earlier, note)));
                Place::before(text, from)
            }
            Start::None => {
                outcome.notes.push((Subject::Missed, CURSOR_LOST.to_owned()));
                outcome.is_reset = true;
                Place::end_of(text)
            }
        };
        let diff = earlier.compare(text);
        if !diff.is_complete && outcome.notes.is_empty() {
            outcome.is_reset = is_first;
            let note = if is_first { CURSOR_LOST } else { LINES_MISSED };
            outcome.notes.push((Subject::Missed, note.to_owned()));
        }
        let found = diff.lines.iter().find_map(|&at| Some((at, self.condition_met_at(at)?)));
        let place = earlier.moved(text, &diff, found.map_or(usize::MAX, |(at, _)| at + 1));
        outcome.found = found.and_then(|(at, met)| Some((line_at(text, at)?.clone(), met)));
        outcome.has_changed = !is_first && place != earlier;
        (outcome, place)
    }

    fn earlier_match(&self, before: usize) -> Option<String> {
        let at = (self.text.cleared..before).rfind(|&at| self.condition_met_at(at).is_some())?;
        let line = clip(&self.text.lines[at], 200);
        Some(format!(
            "This had scrolled away before the wait, and may be of an earlier command: {line:?}."
        ))
    }

    fn condition_met_at(&self, at: usize) -> Option<Condition> {
        let line = line_at(&self.text, at)?;
        let met = self.wanted.condition_met_by(line)?;
        let from = at.saturating_sub(Place::CONTEXT_LINES);
        let lines: Vec<_> = (from..=at).filter_map(|at| line_at(&self.text, at).cloned()).collect();
        match echoed_bytes(&self.echoes, &lines).get(&(at - from)) {
            Some(&bytes) => {
                self.wanted.condition_met_by(Some(&line[bytes..]).filter(|it| !it.is_empty())?)
            }
            None => Some(met),
        }
    }
}
