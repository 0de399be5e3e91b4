use std::path::PathBuf;
use std::time::Duration;

use super::{Event, Node, Note};
use crate::param::{Kind, Param};
use crate::scalar::Scalar;
use crate::{Cursor, Error, ErrorKind, Hwnd, Pid, Result, Seconds, Seq, Window};

request! {
    /// What to wait for. Of several conditions any one is enough, and the reply says which.
    ///
    /// # Example
    ///
    /// ```
    /// use aipm_client::{Request, Until, Window};
    ///
    /// let until = Until::text_contains(Window::titled("build"), "error").or_process_ended("cargo");
    /// assert_eq!(
    ///     until.path_and_query()?,
    ///     "/wait?process_ended=cargo&title_contains=build&text_contains=error"
    /// );
    /// # Ok::<(), aipm_client::Error>(())
    /// ```
    Until: Get "/wait" -> Waited {}
    optional {
        /// No process has a name that contains this: its executable's, or its script's.
        process_ended or or_process_ended: String,
        /// A process has a name that contains this.
        process_started or or_process_started: String,
        /// This file or folder exists, has not changed for `stable_for`, and is not being written.
        file_stable or or_file_stable: PathBuf,
        /// This file exists.
        file_exists or or_file_exists: PathBuf,
        /// A window has a title that contains this.
        window_titled or or_window_titled: String [named("window_title_contains")],
        /// A note was posted after this one.
        note_after or or_note_after: NoteMark [named("note_after_seq"), accepts("a seq or `now`")],
        /// How long `file_stable` must hold, up to a day.
        stable_for: Duration [
            sent_as("for"),
            range(0, 86_400),
            default(Self::DEFAULT_STABLE_FOR.as_secs() as u32)
        ],
        /// When to give up. One call takes 1 to 50 s, 50 by default; `Client::wait` takes any
        /// length, and by default never gives up.
        timeout: Duration [
            range(1, Self::LONGEST_CALL.as_secs() as u32),
            default(Self::LONGEST_CALL.as_secs() as u32)
        ],
        /// The window that the text, element and closing conditions are about.
        window: Window,
        /// A line of the window contains this, in any letter case. *Extension.*
        text_contains or or_text_contains: String [extension()],
        /// A line of the window matches this regular expression, in any letter case. *Extension.*
        text_matches or or_text_matches: String [extension()],
        /// Only text that is new since this cursor counts. *Extension.*
        since: Cursor [extension()],
        /// The window shows an element whose name contains this. *Extension.*
        element_appears or or_element_appears: String [extension()],
        /// The window shows no element whose name contains this. *Extension.*
        element_gone or or_element_gone: String [extension()],
        /// Only elements with this role count. *Extension.*
        role: String [extension()],
        /// The window shows a web page that has finished loading. *Extension.*
        page_loaded or or_page_loaded: bool [extension()],
        /// The terminal's command has ended, or its shell is back at the prompt. *Extension.*
        command_ended or or_command_ended: bool [extension()],
        /// The terminal has printed nothing for this long, up to 45 s. *Extension.*
        output_idle or or_output_idle: Duration [range(0, 45), extension()],
        /// The window has closed. *Extension.*
        window_closed or or_window_closed: bool [extension()],
        /// This very process has ended. *Extension.*
        pid_ended or or_pid_ended: Pid [extension()],
        /// An event came after this one. *Extension.*
        event_after or or_event_after: Seq [named("event_after_seq"), extension()],
        /// The person allows actions in this app: the detail `app` of a denial. If they decline,
        /// the wait fails with [`ErrorKind::ActionDenied`]. *Extension.*
        allowed or or_allowed: String [extension()],
    }
    impl Request {
        fn time_limit(&self) -> Duration {
            self.timeout.unwrap_or(Self::LONGEST_CALL).saturating_add(Duration::from_secs(10))
        }

        fn check(&self) -> Result<()> {
            let on_text = self.text_contains.is_some() || self.text_matches.is_some();
            let on_element = self.element_appears.is_some() || self.element_gone.is_some();
            let on_state =
                [self.window_closed, self.page_loaded, self.command_ended].contains(&Some(true));
            let on_window = on_text || on_element || on_state || self.output_idle.is_some();
            let on_process = self.process_ended.is_some() || self.process_started.is_some();
            let on_file = self.file_stable.is_some() || self.file_exists.is_some();
            let on_other = self.window_titled.is_some()
                || self.note_after.is_some()
                || self.pid_ended.is_some()
                || self.event_after.is_some()
                || self.allowed.is_some();
            let problem = if !(on_window || on_process || on_file || on_other) {
                "a wait needs a condition, such as `process_ended`, `file_stable`, \
                 `window_title_contains` or `text_contains`"
            } else if on_window && self.window.is_none() {
                "waiting on a window needs its `hwnd` or `title_contains`"
            } else if self.since.is_some() && !on_text {
                "`since` goes with `text_contains` or `text_matches`"
            } else if self.role.is_some() && !on_element {
                "`role` goes with `element_appears` or `element_gone`"
            } else {
                return Ok(());
            };
            Err(Error::new(ErrorKind::InvalidParams, problem))
        }
    }
}

impl Until {
    /// What `stable_for` is when left out.
    pub const DEFAULT_STABLE_FOR: Duration = Duration::from_secs(10);
    /// The longest that one call waits.
    pub const LONGEST_CALL: Duration = Duration::from_secs(50);
}

/// Declares constructors, each as the setters that it calls on an empty [`Until`].
macro_rules! constructors {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $ty:ident),*) => $($setter:ident($value:expr)).+;)*) => {
        impl Until {$(
            $(#[$doc])*
            pub fn $name($($argument: input!($ty)),*) -> Self {
                Self::new()$(.$setter($value))+
            }
        )*}
    };
}

constructors! {
    /// Until no process has a name that contains `name`.
    fn process_ended(name: String) => or_process_ended(name);
    /// Until a process has a name that contains `name`.
    fn process_started(name: String) => or_process_started(name);
    /// Until this very process has ended. *Extension.*
    fn pid_ended(pid: Pid) => or_pid_ended(pid);
    /// Until the file exists and has not changed for `stable_for`.
    fn file_stable(path: PathBuf) => or_file_stable(path);
    /// Until the file exists.
    fn file_exists(path: PathBuf) => or_file_exists(path);
    /// Until a window has a title that contains `text`.
    fn window_titled(text: String) => or_window_titled(text);
    /// Until the window has closed. *Extension.*
    fn window_closed(window: Window) => window(window).or_window_closed(true);
    /// Until the window shows a web page that has finished loading. *Extension.*
    fn page_loaded(window: Window) => window(window).or_page_loaded(true);
    /// Until the terminal's command has ended. *Extension.*
    fn command_ended(window: Window) => window(window).or_command_ended(true);
    /// Until the terminal has printed nothing for `time`. *Extension.*
    fn output_idle(window: Window, time: Duration) => window(window).or_output_idle(time);
    /// Until a line of the window contains `text`. *Extension.*
    fn text_contains(window: Window, text: String) => window(window).or_text_contains(text);
    /// Until a line of the window matches the regular expression. *Extension.*
    fn text_matches(window: Window, pattern: String) => window(window).or_text_matches(pattern);
    /// Until the window shows an element whose name contains `name`. *Extension.*
    fn element_appears(window: Window, name: String) => window(window).or_element_appears(name);
    /// Until the window shows no element whose name contains `name`. *Extension.*
    fn element_gone(window: Window, name: String) => window(window).or_element_gone(name);
    /// Until a note is posted after this one.
    fn note_after(mark: NoteMark) => or_note_after(mark);
    /// Until an event comes after this one. *Extension.*
    fn event_after(seq: Seq) => or_event_after(seq);
    /// Until the person allows actions in this app. *Extension.*
    fn allowed(app: String) => or_allowed(app);
}

/// A place on the noticeboard to wait from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoteMark {
    /// After this note.
    Seq(Seq),
    /// Does not wait, but returns the latest note's place as [`Waited::max_seq`].
    Now,
}

impl From<Seq> for NoteMark {
    fn from(seq: Seq) -> Self {
        Self::Seq(seq)
    }
}

impl Scalar for NoteMark {
    const KIND: Kind = Kind::Text;

    fn format(&self, _: &Param) -> Option<String> {
        Some(match self {
            Self::Seq(seq) => seq.to_string(),
            Self::Now => "now".to_owned(),
        })
    }

    fn parse(text: &str, _: &Param) -> Option<Self> {
        match text.trim() {
            now if now.eq_ignore_ascii_case("now") => Some(Self::Now),
            seq => seq.trim_end_matches(".0").parse().ok().map(Self::Seq),
        }
    }
}

string_enum! {
    /// Which condition of an [`Until`] held.
    Condition {
        /// [`Until::process_ended`].
        ProcessEnded = "process_ended",
        /// [`Until::process_started`].
        ProcessStarted = "process_started",
        /// [`Until::pid_ended`].
        PidEnded = "pid_ended",
        /// [`Until::file_stable`].
        FileStable = "file_stable",
        /// [`Until::file_exists`].
        FileExists = "file_exists",
        /// [`Until::window_titled`].
        WindowTitled = "window_title_contains",
        /// [`Until::window_closed`].
        WindowClosed = "window_closed",
        /// [`Until::text_contains`].
        TextContains = "text_contains",
        /// [`Until::text_matches`].
        TextMatches = "text_matches",
        /// [`Until::element_appears`].
        ElementAppears = "element_appears",
        /// [`Until::element_gone`].
        ElementGone = "element_gone",
        /// [`Until::note_after`].
        NoteAfter = "note_after_seq",
        /// [`Until::event_after`].
        EventAfter = "event_after_seq",
        /// [`Until::page_loaded`].
        PageLoaded = "page_loaded",
        /// [`Until::command_ended`].
        CommandEnded = "command_ended",
        /// [`Until::output_idle`].
        OutputIdle = "output_idle",
        /// [`Until::allowed`].
        Allowed = "allowed",
    }
}

reply! {
    /// The answer to [`Until`].
    Waited {
        /// Whether a condition held. False is a timeout.
        satisfied: bool [always],
        /// Which one.
        condition: Option<Condition>,
        /// For a process that should end: whether it ran at all, so that a mistyped name does not
        /// pass for a finished job. `None` when a change of engine made that unknowable. For a
        /// terminal's command, false means that it had ended before the wait, or that there was none.
        was_running: Option<bool>,
        /// The same for a window that should close or an element that should go.
        was_present: Option<bool>,
        /// The process that started.
        pid: Option<Pid>,
        /// The window that has the title. After a timeout, the one that the wait stayed with.
        hwnd: Option<Hwnd>,
        /// Its whole title.
        title: Option<String>,
        /// The file's size in bytes.
        size: Option<u64>,
        /// The exit status of a terminal's command, if it has ended and that is known.
        exit_code: Option<i32>,
        /// The first line that matched.
        line: Option<String>,
        /// Pass it as `since` to go on after that line, or where a timeout left off.
        cursor: Option<Cursor>,
        /// With `since`: what is new could not be told for certain, so lines that may be old did
        /// not count.
        reset: bool,
        /// The element that appeared.
        element: Option<Node>,
        /// The notes that were posted.
        notes: Vec<Note>,
        /// The events that came.
        events: Vec<Event>,
        /// Whether events were dropped before those.
        gap: bool,
        /// The last note or event given, or else the latest: the place to wait from next.
        max_seq: Option<Seq>,
        /// Whether more notes or events follow `max_seq`.
        truncated: bool,
        /// How long the wait took.
        waited: Option<Seconds> as "waited_s",
        /// What the wait could not see, and why it timed out.
        note: Option<String>,
    }
}
