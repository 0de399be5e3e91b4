//! Searching each line of one terminal once.

use std::sync::Arc;

use aipm_client::Result;
use aipm_client::api::{Condition, TextSource};

use super::last_line::LastLine;
use crate::platform::{Job, Reach, Terminal, Transcript};
use crate::services::terminal_text::OUTLIVED;
use crate::services::wait::progress::{Subject, Wait};
use crate::services::wait::text::{CURSOR_LOST, LINES_MISSED, Match, TextConditions};
use crate::terminal::{Echo, Place, echoed_bytes, line_at, lines_from};
use crate::util::{blocking, clip};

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
    pub(super) found: Option<Match>,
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
        let Terminal { hwnd, source, .. } = &self.terminal;
        let text =
            wait.call.echoes.read_between_typing(*hwnd, || source.read(reach), |_| true).await;
        self.answers = text.is_ok();
        let text = text?;
        self.job = text.job;
        self.last_line = LastLine::of(text.shown());
        if text.is_outlived && wanted.is_some() {
            wait.note(Subject::Missed, OUTLIVED);
        }
        let last = self.place.clone();
        let start = self.start.clone();
        let echoes = wait.call.echoes.of(*hwnd);
        let search = move || match wanted {
            Some(wanted) => Ok(Search { text, wanted, echoes }.run(last, start)),
            None => {
                let place = Place::end_of(&text);
                let has_changed = last.is_some_and(|last| last != place);
                Ok((Outcome { has_changed, ..Outcome::default() }, place))
            }
        };
        let (outcome, place) = blocking(search).await?;
        self.place = Some(place);
        outcome.notes.iter().for_each(|(subject, note)| wait.note(*subject, note));
        wait.report(|waited| waited.reset |= outcome.is_reset);
        Ok(outcome)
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
        outcome.found = found.and_then(|(at, condition)| {
            Some(Match { line: line_at(text, at)?.clone(), condition })
        });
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
        // Looking for echoes costs more, so only a line that matches as a whole gets that.
        self.wanted.met_by(line, None)?;
        let above = at.min(Place::CONTEXT_LINES);
        let lines: Vec<_> = lines_from(&self.text, at - above).take(above + 1).cloned().collect();
        self.wanted.met_by(line, echoed_bytes(&self.echoes, &lines).get(&above).copied())
    }
}
