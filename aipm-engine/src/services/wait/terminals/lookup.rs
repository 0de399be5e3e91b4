//! Which terminals a wait follows, as runs and tmux clients come and go in its window.

use std::time::Duration;

use aipm_client::api::TextSource;
use aipm_client::{Error, ErrorKind, Hwnd, Pid, Remedy, Result, Window};
use tokio::time::Instant;

use super::earlier_run::{Answers, EarlierRun};
use super::lines::{Followed, Start};
use crate::platform::{Panes, Terminal};
use crate::policy::terminal_choice::{self, Target, check_visible};
use crate::services::wait::progress::{NO_SUCH_TITLE, Subject, Wait};
use crate::services::wait::windows;
use crate::terminal::{Place, Places};
use crate::ui::is_gone;
use crate::util::joined;

/// How long a terminal that cannot be read is given to start `aipm run` or tmux.
const SOURCE_TIMEOUT: Duration = Duration::from_secs(1);

/// Whether it is worth looking again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prospect {
    /// There are terminals, or some may come.
    Follow,
    NoTerminal,
}

pub(super) struct Lookup<'a> {
    wait: &'a Wait,
    wanted: &'a Window,
    wants_text: bool,
    began: Instant,
    /// Of the window, or of the terminal that has none.
    pub(super) hwnd: Option<Hwnd>,
    pub(super) tab: Option<Pid>,
    pub(super) is_gone: bool,
    /// When an earlier run is taken for the one that was meant, if no other has begun by then.
    pub(super) due: Option<Instant>,
    /// The one whose command counts comes first.
    pub(super) followed: Vec<Followed>,
    /// Those that are out of view for now, such as a pane behind a run.
    out_of_view: Vec<Followed>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(wait: &'a Wait, wanted: &'a Window, wants_text: bool) -> Self {
        let (began, (hwnd, tab, is_gone, due, followed, out_of_view)) =
            (Instant::now(), Default::default());
        Self { wait, wanted, wants_text, began, hwnd, tab, is_gone, due, followed, out_of_view }
    }

    /// Finds the terminals that there are now.
    pub(super) async fn update(&mut self) -> Result<Prospect> {
        let wait = self.wait;
        self.due = None;
        if !wait.needs_terminal() && !self.wants_text {
            return Ok(Prospect::NoTerminal);
        }
        let target = match self.target().await {
            Ok(target) => target,
            Err(error) => return self.go_on_after(error),
        };
        if self.awaits_next_run(&target) {
            wait.set_has_history(true);
            return Ok(Prospect::Follow);
        }
        self.note_doubt_about(&target);
        (self.hwnd, self.tab) = (Some(target.hwnd), target.panes.tab);
        if let Some(choice) = target.window.as_ref().filter(|_| target.panes.shown.is_empty()) {
            let is_starting = wait.has_history().is_none() && self.began.elapsed() < SOURCE_TIMEOUT;
            if !wait.call.desktop.platform.terminals.is_terminal_app(&choice.window) {
                return self.give_up(no_terminal());
            } else if self.wants_text && is_starting {
                return Ok(Prospect::Follow);
            } else if wait.until.output_idle.is_some() {
                wait.call.desktop.open(&choice.window, &choice.all).await?;
                return Err(no_terminal());
            }
        }
        let has_history = target.has_history();
        self.adopt(target.hwnd, target.panes).await?;
        let can_tell_end = |it: &Followed| it.terminal.pid.is_some() || it.terminal.has_ended();
        if wait.wants_command_end() && self.tab.is_none() && !self.followed.iter().any(can_tell_end)
        {
            return Err(unknown_tab());
        }
        wait.set_has_history(has_history);
        Ok(Prospect::Follow)
    }

    /// A wait for text alone goes on in the window.
    fn give_up(&self, error: Error) -> Result<Prospect> {
        if self.wait.needs_terminal() { Err(error) } else { Ok(Prospect::NoTerminal) }
    }

    /// Whether the title led to an earlier run, which is passed over for now.
    fn awaits_next_run(&mut self, target: &Target) -> bool {
        let is_by_title = target.window.is_none() && matches!(self.wanted, Window::Titled(_));
        let Some(earlier) = self.earlier_run(target).filter(|_| is_by_title) else { return false };
        match earlier.answers(self.wait) {
            Answers::From(moment) if moment <= Instant::now() => return false,
            Answers::From(moment) => self.due = Some(moment),
            Answers::Never => {}
        }
        self.wait.note(Subject::Window, earlier.reminder());
        true
    }

    /// Has the reply say so if a terminal that is new to this wait may not be the one meant.
    fn note_doubt_about(&self, target: &Target) {
        let first = target.panes.shown.first();
        let is_followed = |id| self.followed.iter().any(|it| it.terminal.id == id);
        let is_named = |it: &Terminal| target.window.is_none() && *self.wanted == it.hwnd.into();
        if first.is_none_or(|it| is_followed(it.id) || is_named(it)) {
            return;
        }
        let has_rivals = target.window.is_none() && target.fitting > 1;
        let rivals = has_rivals.then(|| {
            format!("{} match; this is the latest, hwnd {}.", target.fitting, target.hwnd)
        });
        match joined([rivals, self.earlier_run(target).and_then(|it| it.warning(self.wait))]) {
            Some(doubt) => self.wait.note(Subject::Run, doubt),
            None => self.wait.clear_note(Subject::Run),
        }
    }

    fn earlier_run<'t>(&self, target: &'t Target) -> Option<EarlierRun<'t>> {
        self.earlier(target.panes.shown.first()?)
    }

    pub(super) fn earlier<'t>(&self, run: &'t Terminal) -> Option<EarlierRun<'t>> {
        EarlierRun::of(run, self.began)
    }

    async fn target(&self) -> Result<Target> {
        let Wait { call, window, .. } = self.wait;
        if window.get().is_none() {
            // Once its command has ended, a terminal's title may pass to the next run.
            let running = self.followed.first().filter(|it| !it.has_exited());
            let own = running.map(|it| Window::from(it.terminal.hwnd));
            let is_window_id = own.is_none() && matches!(self.wanted, Window::Hwnd(_));
            match call.target(own.as_ref().unwrap_or(self.wanted)).await {
                Ok(target) if target.window.is_none() => return Ok(target),
                // A window that is not listed may still exist.
                Err(error) if is_gone(&error) && is_window_id => {}
                other => drop(other?),
            }
        }
        let choice = windows::follow(self.wait, self.wanted).await?;
        let with_screens = self.wait.needs_terminal() || self.wait.has_history().is_none();
        terminal_choice::of_window(&call.desktop, &call.settings_files, choice, with_screens).await
    }

    /// As [`update`](Self::update), when the window or the terminal could not be found.
    fn go_on_after(&mut self, error: Error) -> Result<Prospect> {
        let (wait, has_no_desktop) = (self.wait, error.kind() == ErrorKind::NoDesktop);
        let may_come = matches!(self.wanted, Window::Titled(_)) && wait.window.get().is_none();
        let will_pass = error.kind() == ErrorKind::AppTimeout
            || may_come && (is_gone(&error) || has_no_desktop);
        if error.is_denied() {
            return Err(error);
        } else if self.tab.is_some() || !self.followed.is_empty() {
            // Reading a terminal without a window tells whether that is gone.
            self.is_gone |= is_gone(&error) && wait.window.get().is_some();
        } else if !will_pass {
            return self.give_up(error);
        } else {
            // Without a desktop, only a terminal can come.
            wait.set_has_history(has_no_desktop);
            match is_gone(&error) {
                true => wait.note(Subject::Window, NO_SUCH_TITLE),
                false => wait.note_failed_read("window", &error),
            }
        }
        Ok(Prospect::Follow)
    }

    async fn adopt(&mut self, hwnd: Hwnd, Panes { shown, ended, .. }: Panes) -> Result<()> {
        let Wait { call, until, .. } = self.wait;
        let places =
            until.since.as_ref().and_then(|cursor| call.terminal_cursors.recall(hwnd, cursor));
        let place = |it: &Terminal| places.as_ref().and_then(|places| places.of(it.id)).cloned();
        let mut known = std::mem::take(&mut self.followed);
        known.append(&mut self.out_of_view);
        let position = |known: &[Followed], id| known.iter().position(|it| it.terminal.id == id);

        let is_unfinished = |it: &Terminal| {
            self.is_all_new(it) || place(it).is_some() || position(&known, it.id).is_some()
        };
        let has_next_run = shown.iter().any(|it| it.kind == TextSource::Run);
        let ended = ended.filter(is_unfinished).filter(|_| !has_next_run);
        let is_read = |it: &Terminal| it.kind != TextSource::Screen || until.output_idle.is_some();
        for terminal in ended.into_iter().chain(shown.into_iter().filter(is_read)) {
            let followed = match position(&known, terminal.id) {
                Some(at) => {
                    let mut followed = known.swap_remove(at);
                    followed.terminal.viewers = terminal.viewers;
                    followed
                }
                None => {
                    let start = self.start(&terminal, place(&terminal)).await?;
                    Followed::new(terminal, start).await
                }
            };
            self.followed.push(followed);
        }
        let (runs, others): (Vec<_>, _) = known.into_iter().partition(Followed::is_run);
        // A run that is ending is in no foreground any more, and its last lines are yet to be read.
        self.followed.splice(..0, runs.into_iter().filter(|run| run.answers && !run.has_exited()));
        self.out_of_view = others;
        Ok(())
    }

    async fn start(&self, terminal: &Terminal, place: Option<Place>) -> Result<Start> {
        let (Wait { call, until, .. }, pid) = (self.wait, terminal.pid);
        let is_shell = call.off_thread(move |call| {
            Ok(pid.is_none_or(|pid| call.desktop.platform.terminals.is_shell(pid)))
        });
        Ok(match place {
            Some(place) => Start::After(place),
            None if self.is_all_new(terminal) => Start::All,
            None if until.since.is_some() => Start::None,
            None if !terminal.has_ended() && is_shell.await? => {
                Start::Recent(call.last_typed.place(terminal.id))
            }
            None => Start::Uncleared,
        })
    }

    pub(super) fn began_meanwhile(&self, terminal: &Terminal) -> bool {
        terminal.began_after(self.began.into_std())
    }

    fn is_all_new(&self, terminal: &Terminal) -> bool {
        let Wait { call, until, .. } = self.wait;
        self.began_meanwhile(terminal)
            || until.since.as_ref().is_some_and(|it| call.began_after(terminal, it))
    }

    /// Drops a terminal that has closed.
    pub(super) fn forget(&mut self, at: usize) {
        self.followed.remove(at);
        self.is_gone |= self.followed.is_empty() && self.wait.window.get().is_none();
    }

    pub(super) fn check_visible(&self) -> Result<()> {
        let files = &self.wait.call.settings_files;
        self.followed.iter().try_for_each(|followed| check_visible(files, &followed.terminal))
    }

    /// How far each has been searched, with the `hwnd` that stands for them.
    pub(super) fn places(&self) -> Option<(Hwnd, Places)> {
        let place = |it: &Followed| Some((it.terminal.id, it.place.clone()?));
        Some((self.hwnd?, Places(self.followed.iter().filter_map(place).collect())))
    }
}

fn no_terminal() -> Error {
    let message = "`command_ended` and `output_idle` need a terminal, and this is not known as one";
    Error::new(ErrorKind::Unsupported, message)
        .with_next_action("Use `process_ended`, or have the person use `aipm run`.")
}

fn unknown_tab() -> Error {
    let message = "it cannot be told which of this app's terminals the window shows";
    Error::new(ErrorKind::Unsupported, message).with_remedy(
        Remedy::ListWindows,
        "Use `process_ended`, or a run or a tmux pane as listed with `include_headless`.",
    )
}
