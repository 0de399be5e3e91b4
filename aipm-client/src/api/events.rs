use std::path::PathBuf;

use crate::{Hwnd, Pid, Seconds, Seq, Timestamp};

const EXTENSIONS: &str = "/events/history?after_seq";
const NOTIFICATIONS: &str = "/events/history?type=notification";

request! {
    /// Lists what happened in the last 24 hours.
    RecentEvents: Get "/events/history" -> EventList {}
    optional {
        /// Only events of this kind.
        kind: EventKind [named("type")],
        /// The most events, from 1 to 1,000.
        limit: u32 [range(1, 1000), clamps(), default(Self::DEFAULT_LIMIT)],
        /// The first events after this one, in place of the latest. *Extension.*
        after: Seq [named("after_seq"), extension()],
    }
    impl Request {
        fn needs_capability(&self) -> Option<&'static str> {
            use EventKind::*;
            match self.kind? {
                Notification => Some(NOTIFICATIONS),
                WindowOpened | WindowClosed | WindowRetitled | NotePosted => Some(EXTENSIONS),
                _ => None,
            }
        }

        fn capabilities() -> Vec<String> {
            vec![EXTENSIONS.to_owned(), NOTIFICATIONS.to_owned()]
        }
    }
}

impl RecentEvents {
    /// What `limit` is when left out.
    pub const DEFAULT_LIMIT: u32 = 50;
}

string_enum! {
    /// What an [`Event`] tells.
    EventKind {
        /// A process started.
        ProcessStarted = "process_started",
        /// A process ended.
        ProcessEnded = "process_ended",
        /// A window took the keyboard.
        WindowFocused = "window_focused",
        /// A path that was once checked or waited for changed.
        FileChanged = "file_changed",
        /// A window opened. *Extension.*
        WindowOpened = "window_opened",
        /// A window closed. *Extension.*
        WindowClosed = "window_closed",
        /// A window's title changed. *Extension.*
        WindowRetitled = "window_retitled",
        /// An agent posted a note. *Extension.*
        NotePosted = "note_posted",
        /// An app sent a desktop notification, and the person has run `aipm notifications on`.
        /// *Extension.*
        Notification = "notification",
    }
}

reply! {
    /// The answer to [`RecentEvents`].
    EventList {
        /// Oldest first.
        events: Vec<Event> [required],
        /// Pass it as `after` to go on from here.
        max_seq: Option<Seq>,
        /// With `after`: events since then were dropped, or happened while no engine watched.
        gap: bool,
        /// When the engine began to watch, if that is within the 24 hours.
        watching_since: Option<Timestamp>,
        /// Whether matching events were left out.
        truncated: bool,
        /// How to see them.
        next_action: Option<String>,
    }

    /// Something that happened.
    Event {
        /// Its place among events.
        seq: Option<Seq>,
        /// What happened.
        kind: Option<EventKind> as "type",
        /// When.
        at: Option<Timestamp>,
        /// The process, or the app that owns the window.
        process: Option<String>,
        /// The process's id.
        pid: Option<Pid>,
        /// How long the process had run.
        duration: Option<Seconds> as "duration_s",
        /// The window.
        hwnd: Option<Hwnd>,
        /// The window's title.
        title: Option<String>,
        /// The path that changed.
        path: Option<PathBuf>,
        /// The note's place on the noticeboard.
        note_seq: Option<Seq>,
        /// The name that a notification's sender gives itself. `process` is who really sent it.
        app: Option<String>,
        /// A notification's heading.
        summary: Option<String>,
        /// A notification's text, which may hold simple markup.
        body: Option<String>,
    }
}
