//! Terminals whose text comes from somewhere better than their window.

use std::ffi::OsString;
use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use aipm_client::api::TextSource;
use aipm_client::{Hwnd, Pid, Result};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::{Owner, Permit, Window};
use crate::model::Chord;

/// A run of `aipm run`, a tmux pane, or a pane of kitty or Konsole. Each call gets its own.
#[derive(Clone, Debug)]
pub(crate) struct Terminal {
    /// Tells it from the other panes of its window.
    pub(crate) id: u64,
    /// Its own if it can exist without a window, and otherwise its window's.
    pub(crate) hwnd: Hwnd,
    pub(crate) title: String,
    pub(crate) kind: TextSource,
    /// The first process on it.
    pub(crate) pid: Option<Pid>,
    /// When its first line was printed, where that is known.
    pub(crate) started: Option<SystemTime>,
    /// When it ended, of a run whose lines are kept.
    pub(crate) ended: Option<Instant>,
    /// Whether a key in its window would reach other panes too.
    pub(crate) shares_keys: bool,
    /// One for each place where it can be seen.
    pub(crate) viewers: Vec<Viewer>,
    pub(crate) source: Arc<dyn TerminalSource>,
}

/// The processes through which a terminal is shown, from the innermost outwards.
#[derive(Clone, Debug, Default)]
pub(crate) struct Viewer {
    pub(crate) through: Vec<Owner>,
    /// The terminal app at their end, if there is one.
    pub(crate) app: Option<Owner>,
}

/// What lies behind a terminal app's window.
#[derive(Clone, Debug, Default)]
pub(crate) struct Panes {
    /// The one that has the keyboard comes first.
    pub(crate) shown: Vec<Terminal>,
    /// The run that ended there last, unless another command has started since.
    pub(crate) ended: Option<Terminal>,
    /// The first process of the tab in front. `None` when it cannot be told which that is.
    pub(crate) tab: Option<Pid>,
}

/// A terminal's lines, as the person saw them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Transcript {
    /// The history and then the screen, without blank lines at the end.
    pub(crate) lines: Vec<String>,
    /// Where in them the screen begins.
    pub(crate) screen: usize,
    /// Where the lines begin that the person has not cleared from the history.
    pub(crate) cleared: usize,
    /// The drawing of a full-screen program that covers the screen.
    pub(crate) cover: Option<Vec<String>>,
    /// Set by a source that gives such a drawing as if it were all the lines.
    pub(crate) hides_covers: bool,
    /// The number of the first line, where the source counts them.
    pub(crate) first: Option<u64>,
    /// Whether earlier lines may have left the history.
    pub(crate) has_dropped: bool,
    /// `None` where only the terminal's processes can tell.
    pub(crate) job: Option<Job>,
    /// Whether the command left a program running, whose later output is not among the lines.
    pub(crate) is_outlived: bool,
}

/// What a terminal's command is doing, with the exit status where that is known.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Job {
    Running,
    AtPrompt(Option<i32>),
    /// A shell sleeps, and only its last line can tell whether at its prompt or in its own `read`.
    MaybeAtPrompt,
    Exited(Option<i32>),
}

/// How far back a read must reach. A source may give more.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Reach {
    Screen,
    /// To the line with this number.
    Line(u64),
}

/// What `aipm run` is asked to do.
#[derive(Debug)]
pub(crate) struct RunOptions<'a> {
    pub(crate) data_dir: &'a Path,
    pub(crate) title: String,
    /// The program and its arguments.
    pub(crate) command: Vec<OsString>,
    #[cfg_attr(windows, expect(dead_code, reason = "it matters only for signals"))]
    pub(crate) is_shell: bool,
    /// Whether the command should wait for an agent's keys where it would otherwise have no input.
    pub(crate) awaits_keys: bool,
}

#[async_trait]
pub(crate) trait TerminalSource: Debug + Send + Sync {
    /// A source that can keeps all that follows until the next read, or until it is dropped.
    async fn read(&self, reach: Reach) -> Result<Transcript>;

    /// Starts listening for what [`changed`](Self::changed) reports.
    async fn listen(&self) {}

    /// Returns when something may have been printed since the last read. It may miss some of that.
    async fn changed(&self);

    /// Sends keys to this terminal and to no other, whichever window has the focus.
    async fn press(&self, permit: &Permit, keys: &[Chord]) -> Result<()>;

    /// The same for keys that are only text, marked as a paste if the program has asked for that.
    async fn paste(&self, permit: &Permit, keys: &[Chord]) -> Result<()> {
        self.press(permit, keys).await
    }
}

#[async_trait]
pub(crate) trait Terminals: Debug + Send + Sync {
    fn is_terminal_app(&self, window: &Window) -> bool;

    /// `is_alone` says that the window's app has no other.
    async fn behind(&self, window: &Window, is_alone: bool) -> Result<Panes>;

    /// The number and the screen of a pane, where its app tells them. Without a number, it is the
    /// pane in front of the app's only window.
    async fn screen(&self, _app: Pid, _pane: Option<i32>) -> Option<(i32, String)> {
        None
    }

    /// The commands under `aipm run`, the latest first and the ended ones last, and how many did
    /// not answer.
    async fn runs(&self) -> (Vec<Terminal>, usize);

    /// Every tmux pane, and how many servers did not answer.
    async fn tmux_panes(&self) -> (Vec<Terminal>, usize);

    /// What the processes on this one's terminal are doing. It blocks.
    fn job(&self, first: Pid) -> Job;

    /// Whether a person gives this process's terminal one command after another. It blocks.
    fn is_shell(&self, first: Pid) -> bool;

    /// How many bytes of a line this process's terminal now keeps, if it drops the rest. It blocks.
    fn line_limit(&self, _first: Pid) -> Option<usize> {
        None
    }

    /// Signals when a run starts or ends.
    fn changes(&self) -> watch::Receiver<()>;

    /// Takes over the lines of the runs that end, for as long as the engine runs.
    async fn collect_ended(&self);

    /// For `aipm doctor`: which sources there are, and how to get more. It blocks.
    fn advice(&self) -> String;
}

impl Terminal {
    /// One that has nothing to say of itself yet.
    pub(crate) fn new(hwnd: Hwnd, kind: TextSource, source: impl TerminalSource + 'static) -> Self {
        let (title, pid, started, ended, shares_keys, viewers) = Default::default();
        let (id, source) = (hwnd.0, Arc::new(source));
        Self { id, hwnd, title, kind, pid, started, ended, shares_keys, viewers, source }
    }

    pub(crate) fn has_ended(&self) -> bool {
        self.ended.is_some()
    }

    pub(crate) fn began_after(&self, moment: Instant) -> bool {
        self.started.is_some_and(|at| at.elapsed().unwrap_or_default() < moment.elapsed())
    }

    /// Where lines have no numbers, a place is found again by the history before it.
    pub(crate) fn reach_for_a_place(&self) -> Reach {
        if self.kind == TextSource::Run { Reach::Screen } else { Reach::ALL }
    }

    /// The name by which the person allows it when it has no window, and hides it.
    pub(crate) fn app(&self) -> Option<&'static str> {
        match self.kind {
            TextSource::Run => Some(Self::RUN_APP),
            TextSource::Tmux => Some("tmux"),
            _ => None,
        }
    }

    pub(crate) const RUN_APP: &str = "aipm-run";

    pub(crate) fn is_own_hwnd(hwnd: Hwnd) -> bool {
        matches!(hwnd.0 >> 32, 1 | 2)
    }

    /// The `hwnd` of a run or a tmux pane, which is above those of X11 and Sway.
    pub(super) fn own_hwnd(kind: TextSource, pid: Pid) -> Hwnd {
        Hwnd(u64::from(pid.0) | if kind == TextSource::Run { 1 << 32 } else { 2 << 32 })
    }
}

impl Reach {
    pub(crate) const ALL: Self = Self::Line(0);
}

impl Job {
    pub(crate) fn exit_code(self) -> Option<i32> {
        match self {
            Self::Running | Self::MaybeAtPrompt => None,
            Self::AtPrompt(code) | Self::Exited(code) => code,
        }
    }
}

impl Transcript {
    /// From a text whose last `screen_lines` lines are the screen.
    pub(crate) fn of(text: &str, screen_lines: usize) -> Self {
        let lines: Vec<_> = text.lines().map(|line| line.trim_end().to_owned()).collect();
        let screen = lines.len().saturating_sub(screen_lines);
        let mut transcript = Self { lines, screen, ..Self::default() };
        while transcript.lines.len() > screen
            && transcript.lines.pop_if(|it| it.is_empty()).is_some()
        {}
        transcript
    }

    /// What is in view.
    pub(crate) fn shown(&self) -> &[String] {
        self.cover.as_deref().unwrap_or(&self.lines[self.screen..])
    }
}
