use std::collections::BTreeMap;
use std::time::Duration;

use crate::param::Unit;
use crate::{Seq, Timestamp};

string_enum! {
    /// What a note is for.
    NoteKind {
        /// Something found out.
        Finding = "finding",
        /// Something decided.
        Decision = "decision",
        /// Something in the way.
        Blocker = "blocker",
        /// Something finished.
        Done = "done",
    }
}

request! {
    /// Reads the noticeboard that the agents of this machine share.
    ReadNotes: Get "/notes" -> NoteList {}
    optional {
        /// Only notes on this subject.
        subject: String,
        /// Only notes that mention `@` and this name.
        mentioning: String [named("para")],
        /// Only notes by this agent.
        agent: String,
        /// Only notes younger than this.
        since: Duration [unit(Unit::Span), accepts("a length of time such as 30m, 2h or 1d")],
        /// The most notes, from 1 to 500.
        limit: u32 [range(1, Self::MAX_LIMIT), clamps(), default(Self::DEFAULT_LIMIT)],
        /// Only notes after this one.
        after: Seq [named("after_seq")],
    }
}

impl ReadNotes {
    /// What `limit` is when left out.
    pub const DEFAULT_LIMIT: u32 = 20;
    /// The greatest `limit`.
    pub const MAX_LIMIT: u32 = 500;
}

request! {
    /// Leaves a note for the other agents of this machine.
    PostNote: Post "/notes" -> Posted {
        /// Up to 500 characters. `@name` addresses an agent.
        text: String [range(1, 500)],
    }
    optional {
        /// What it is about.
        subject: String,
        /// What it is for.
        kind: NoteKind,
        /// Who writes; by default the client's name.
        agent: String [not_for_tools()],
    }
}

reply! {
    /// The answer to [`ReadNotes`].
    NoteList {
        /// Oldest first.
        notes: Vec<Note> [required],
        /// How many notes each subject has.
        subjects: BTreeMap<String, u64>,
        /// How many notes match, listed or not.
        matched: u64 [always],
        /// The latest note's place.
        max_seq: Option<Seq>,
        /// Whether matching notes were left out.
        truncated: bool [always],
        /// The greatest `limit`.
        limit_max: Option<u32>,
        /// How to see the rest.
        next_action: Option<String>,
    }

    /// A note on the noticeboard.
    Note {
        /// Its place.
        seq: Seq,
        /// When it was posted.
        at: Option<Timestamp>,
        /// Who posted it, by their own account.
        agent: Option<String>,
        /// What it is about.
        subject: Option<String>,
        /// What it is for.
        kind: Option<NoteKind>,
        /// What it says.
        text: String,
    }

    /// The answer to [`PostNote`].
    Posted {
        /// True: the note is stored.
        ok: bool [always],
        /// The note's place.
        seq: Option<Seq>,
        /// Whether no note had this subject before, which may mean a misspelling.
        new_subject: bool as "assunto_novo",
    }
}
