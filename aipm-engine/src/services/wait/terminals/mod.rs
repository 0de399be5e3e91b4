//! Waiting on terminals: for a line, for their command to end, or for silence.

mod command;
mod earlier_run;
mod last_line;
mod lines;
mod lookup;

use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::Waited;
use aipm_client::{Result, Window};
use futures_util::FutureExt;
use futures_util::future::select_all;
use tokio::time::{Instant, sleep, sleep_until};

use self::command::CommandWatch;
use self::lines::Followed;
use self::lookup::{Lookup, Prospect};
use super::progress::{DRAW_DELAY, NOT_READ, POLL_INTERVAL, Subject, Wait};
use super::text::{Match, TextConditions};
use crate::platform::Job;
use crate::ui::is_gone;
use crate::util::lock;

/// A terminal's app takes a moment to draw what was written, so a read is soon repeated.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
/// For what nothing signals: a source that is about to start, and the end of an unread command.
const SHORT_POLL: Duration = Duration::from_millis(100);

const CLOSED: &str = "A terminal closed, so its last lines may have gone unseen.";

struct Follower<'a> {
    wait: &'a Wait,
    text: Option<Arc<TextConditions>>,
    lookup: Lookup<'a>,
    command: CommandWatch,
}

/// It is unsatisfied only after [`Wait::ending`] is set.
pub(super) async fn follow(
    wait: &Wait,
    wanted: &Window,
    text: Option<Arc<TextConditions>>,
) -> Result<Waited> {
    let platform = &wait.call.desktop.platform;
    let (mut runs, mut windows) = (platform.terminals.changes(), platform.windows.changes());
    let mut ending = wait.ending.subscribe();
    let lookup = Lookup::new(wait, wanted, text.is_some());
    let mut follower = Follower { wait, text, lookup, command: CommandWatch::new() };
    let (mut next_lookup, mut pause) = (Instant::now(), FIRST_PAUSE);
    wait.note(Subject::Window, NOT_READ);
    loop {
        let is_last = *ending.borrow_and_update();
        if is_last && !follower.lookup.followed.is_empty() {
            sleep(DRAW_DELAY).await;
        }
        if is_last || Instant::now() >= next_lookup {
            if follower.lookup.update().await? == Prospect::NoTerminal {
                wait.set_has_history(false);
                let _ = ending.wait_for(|&is_last| is_last).await;
                return Ok(Waited::default());
            }
            next_lookup = Instant::now() + wait.has_history().map_or(SHORT_POLL, |_| POLL_INTERVAL);
            next_lookup = follower.lookup.due.map_or(next_lookup, |due| due.min(next_lookup));
        }
        let read_at = Instant::now();
        if let Some(waited) = follower.check().await? {
            return Ok(waited);
        } else if is_last {
            wait.set_has_history(wait.has_history() == Some(true));
            return Ok(Waited::default());
        }
        let rested = Instant::now() + follower.rest_after(read_at.elapsed());
        pause = if follower.command.last_output >= read_at { FIRST_PAUSE } else { pause };
        pause = follower.longest_pause().min(pause * 2);
        let due =
            follower.command.deadlines(wait, &follower.lookup).chain([Instant::now() + pause]);
        let next_check = due.fold(next_lookup, Instant::min).max(rested);
        let sources = follower.lookup.followed.iter().map(|it| it.terminal.source.changed());
        let printed = select_all(sources.chain([std::future::pending().boxed()]));
        tokio::select! {
            _ = printed => {
                (follower.command.last_output, pause) = (Instant::now(), FIRST_PAUSE);
                sleep_until(rested).await;
            }
            _ = runs.changed() => next_lookup = Instant::now(),
            Ok(()) = windows.changed(), if follower.lookup.hwnd.is_none() => next_lookup = Instant::now(),
            _ = ending.changed() => {}
            () = sleep_until(next_check) => {}
        }
    }
}

impl Follower<'_> {
    async fn check(&mut self) -> Result<Option<Waited>> {
        let wait = self.wait;
        // Before the lines, so that those printed just before the end are searched.
        let by_processes = command::job_by_processes(wait, &self.lookup).await?;
        let mut is_all_read = true;
        let mut at = 0;
        while let Some(followed) = self.lookup.followed.get_mut(at) {
            match followed.read(wait, self.text.as_ref()).await {
                Ok(outcome) => {
                    wait.clear_note(Subject::Window);
                    if outcome.has_changed {
                        self.command.last_output = Instant::now();
                    }
                    if let Some(found) = outcome.found {
                        let job = followed.job.filter(|_| followed.has_exited());
                        return self.reply(found, job.and_then(Job::exit_code)).map(Some);
                    }
                }
                Err(error) if is_gone(&error) => {
                    if self.text.is_some() && !followed.has_exited() {
                        wait.note(Subject::Missed, CLOSED);
                    }
                    self.lookup.forget(at);
                    continue;
                }
                Err(error) => {
                    wait.note_failed_read("terminal", &error);
                    is_all_read = false;
                    self.command.last_output = Instant::now();
                }
            }
            at += 1;
        }
        self.lookup.check_visible()?;
        let is_searched = self.text.is_some() && wait.has_history() == Some(true);
        lock(&wait.progress).places = self.lookup.places().filter(|_| is_searched);
        if self.text.is_none() && self.lookup.followed.is_empty() && self.lookup.tab.is_some() {
            wait.clear_note(Subject::Window);
        }
        if is_all_read { self.command.check(wait, &self.lookup, by_processes) } else { Ok(None) }
    }

    fn reply(&self, found: Match, exit_code: Option<i32>) -> Result<Waited> {
        self.lookup.check_visible()?;
        self.wait.clear_note(Subject::Unread);
        self.wait.clear_note(Subject::Earlier);
        let keep = |(hwnd, places)| self.wait.call.terminal_cursors.keep(hwnd, places);
        Ok(found.into_reply(self.lookup.places().map(keep), exit_code))
    }

    fn longest_pause(&self) -> Duration {
        let is_unread = self.wait.wants_command_end() && self.lookup.followed.is_empty();
        if is_unread { SHORT_POLL } else { POLL_INTERVAL }
    }

    /// A source that must be read whole is read for at most half of the time.
    fn rest_after(&self, read: Duration) -> Duration {
        let is_incremental =
            self.text.is_some() && self.lookup.followed.iter().all(Followed::is_run);
        if is_incremental { Duration::ZERO } else { read.clamp(FIRST_PAUSE, POLL_INTERVAL) }
    }
}
