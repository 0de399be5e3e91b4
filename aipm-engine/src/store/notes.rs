//! The noticeboard. The file keeps every note; the latest are served from memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io;
use std::path::Path;

use aipm_client::Seq;
use aipm_client::api::{Note, NoteKind, NoteList, PostNote, Posted, ReadNotes};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::flush::Written;
use super::journal::Journal;
use super::part::{Part, for_reply, now};
use super::record::{key, short};
use crate::util::fold;

const NOTES_SERVED: usize = 20_000;
const BYTES_LOADED: u64 = 16 << 20;
const SUBJECTS_LISTED: usize = 30;

#[derive(Debug)]
pub(super) struct Notes {
    journal: Journal,
    latest: VecDeque<Indexed>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Stored {
    seq: Seq,
    at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<NoteKind>,
    text: String,
}

/// A note with the folded forms that filters compare.
#[derive(Debug)]
struct Indexed {
    agent: Option<String>,
    subject: Option<String>,
    /// The text from its first `@` on.
    mentions: String,
    note: Stored,
}

impl From<Stored> for Indexed {
    fn from(note: Stored) -> Self {
        Self {
            agent: note.agent.as_deref().map(key),
            subject: note.subject.as_deref().map(key),
            mentions: note.text.find('@').map(|at| fold(&note.text[at..])).unwrap_or_default(),
            note,
        }
    }
}

impl Part for Notes {
    const PATH: &str = "notes.jsonl";

    fn open(path: &Path) -> io::Result<Self> {
        let (journal, lines) = Journal::open(path.into(), "notes", BYTES_LOADED)?;
        let mut latest = VecDeque::new();
        for note in lines.records::<Stored>().rev().take(NOTES_SERVED) {
            latest.push_front(note.into());
        }
        Ok(Self { journal, latest })
    }

    fn is_untouched(&self) -> bool {
        self.journal.is_untouched()
    }
}

impl Notes {
    pub(super) fn last_seq(&self) -> Seq {
        self.latest.back().map_or(Seq(0), |last| last.note.seq)
    }

    pub(super) fn post(&mut self, post: PostNote, seq: Seq) -> io::Result<(Posted, Written)> {
        let [agent, subject] = [post.agent, post.subject].map(|name| Some(short(name?.trim())));
        let note = Stored { seq, at: now(), agent, subject, kind: post.kind, text: post.text };
        let written = self.journal.append(&note)?;

        let new = Indexed::from(note);
        let new_subject =
            new.subject.is_some() && self.latest.iter().rev().all(|old| old.subject != new.subject);
        if self.latest.len() == NOTES_SERVED {
            self.latest.pop_front();
        }
        self.latest.push_back(new);
        Ok((make!(Posted { ok: true, seq, new_subject }), written))
    }

    pub(super) fn read(&self, request: &ReadNotes) -> NoteList {
        let (agent, subject) =
            (request.agent.as_deref().map(key), request.subject.as_deref().map(key));
        let mentioned =
            request.mentioning.as_deref().map(|name| key(name.trim().trim_start_matches('@')));
        let oldest = request.since.and_then(|age| Timestamp::now().checked_sub(age).ok());
        let is_recent = |note: &Stored| Some(note.at) >= oldest && Some(note.seq) > request.after;

        let mut matching: Vec<_> = (self.latest.iter())
            .filter(|it| is_recent(&it.note))
            .filter(|it| agent.is_none() || it.agent == agent)
            .filter(|it| subject.is_none() || it.subject == subject)
            .filter(|it| mentioned.as_ref().is_none_or(|name| mentions(&it.mentions, name)))
            .map(|it| &it.note)
            .collect();
        let matched = matching.len();
        let limit = request.limit.unwrap_or(ReadNotes::DEFAULT_LIMIT) as usize;
        // Whoever follows the board wants what comes next; anyone else, what is latest.
        match request.after {
            Some(_) => matching.truncate(limit),
            None => _ = matching.drain(..matched.saturating_sub(limit)),
        }

        let mut advice = Vec::new();
        if let Some(last) = matching.last().filter(|_| matched > limit) {
            advice.push(match request.after {
                Some(_) => format!("Call again with after_seq={} for the rest.", last.seq),
                None => "Raise `limit`, filter, or page from after_seq=0 for earlier notes.".into(),
            });
        }
        if let Some(Indexed { note: first, .. }) = self.latest.front()
            && first.seq.0 > request.after.unwrap_or_default().0.saturating_add(1)
            && is_recent(first)
        {
            advice.push(format!(
                "Notes before seq {} were not searched: see notes.jsonl.",
                first.seq
            ));
        }
        let truncated = !advice.is_empty();
        let (subjects, all_subjects) = self.subjects();
        if subjects.len() < all_subjects {
            advice.push(format!("`subjects` has the latest {SUBJECTS_LISTED} of {all_subjects}."));
        }
        make!(NoteList {
            notes: matching.into_iter().map(Stored::to_reply).collect::<Vec<_>>(),
            subjects,
            matched: matched as u64,
            max_seq: self.last_seq(),
            truncated,
            limit_max: ReadNotes::MAX_LIMIT,
            next_action: (!advice.is_empty()).then(|| advice.join(" ")),
        })
    }

    /// The latest subjects with their counts, and how many subjects there are.
    fn subjects(&self) -> (BTreeMap<String, u64>, usize) {
        let mut all = HashMap::new();
        for Indexed { subject, note, .. } in self.latest.iter().rev() {
            if let Some((key, spelling)) = subject.as_ref().zip(note.subject.as_ref()) {
                all.entry(key).or_insert((Reverse(note.seq), spelling, 0)).2 += 1;
            }
        }
        let mut all: Vec<_> = all.into_values().collect();
        all.sort_unstable();
        let listed =
            all.iter().take(SUBJECTS_LISTED).map(|&(_, name, count)| (name.clone(), count));
        (listed.collect(), all.len())
    }
}

impl Stored {
    fn to_reply(&self) -> Note {
        make!(Note {
            seq: self.seq,
            at: for_reply(self.at),
            agent: self.agent.clone(),
            subject: self.subject.clone(),
            kind: self.kind,
            text: self.text.clone(),
        })
    }
}

/// Whether `text` has `@name`, and not merely a longer name that starts with it.
fn mentions(text: &str, name: &str) -> bool {
    let mut rests = text.split('@').skip(1).filter_map(|after| after.strip_prefix(name));
    rests.any(|rest| !rest.trim_start_matches(['.', '-', '_']).starts_with(char::is_alphanumeric))
}
