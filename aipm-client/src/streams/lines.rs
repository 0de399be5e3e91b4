//! Following a terminal: read what is new, and wait when nothing is.

use std::time::Duration;

use tokio::time::sleep;

use super::known_lines::KnownLines;
use super::subscription::{Received, Source, next_despite_outages, wait_once};
use crate::api::{Candidate, Condition, ReadWindow, WindowInfo};
use crate::{Client, Cursor, Error, ErrorKind, Hwnd, Result, Until};

/// The most that one read gives.
pub(crate) const MAX_CHARS: u32 = 200_000;
const MAX_LINES: u32 = 100_000;
/// A last line that has not changed for this long is taken to be finished.
const QUIET: Duration = Duration::from_millis(100);
/// Between two reads, so that a flood comes in batches.
const REST: Duration = Duration::from_millis(5);

pub(crate) struct Follower {
    client: Client,
    window: WindowInfo,
    /// The window, or the terminal in it, whose lines outlast it.
    followed: Hwnd,
    /// `None` when all must be read, and lined up with what is known.
    cursor: Option<Cursor>,
    known: KnownLines,
    has_begun: bool,
    next: Next,
}

#[derive(Clone, Copy, PartialEq)]
enum Next {
    Read,
    /// To see whether the last line is finished.
    ReadWhenQuiet,
    Wait,
    ReadLast,
    End,
}

impl Follower {
    pub(crate) fn new(client: Client, window: WindowInfo) -> Self {
        let (followed, known) = (window.hwnd, KnownLines::default());
        Self { client, window, followed, cursor: None, known, has_begun: false, next: Next::Read }
    }

    pub(crate) async fn skip_what_is_there(mut self) -> Result<Self> {
        let patience = self.client.timeout;
        next_despite_outages(&mut self, patience).await?;
        self.known.give(false);
        Ok(self)
    }

    /// Takes in what is new. `None` when nothing is.
    async fn read(&mut self) -> Result<Option<Vec<Received<String>>>> {
        let request = ReadWindow::new(self.followed).max_chars(MAX_CHARS);
        if let Some(cursor) = self.cursor.clone() {
            let read = self.client.send(request.since(cursor)).await?;
            if !(read.reset || read.truncated) {
                let new: Vec<_> = read.text.lines().collect();
                self.known.replace(read.replaced as usize, read.below as usize, &new);
                self.cursor = read.cursor;
                return Ok((!new.is_empty() || read.replaced > 0).then(Vec::new));
            }
            self.cursor = None;
        }
        self.look_behind_the_window().await?;
        let request = ReadWindow::new(self.followed).max_chars(MAX_CHARS).tail(MAX_LINES);
        let read = self.client.send(request).await?;
        // A text that was cut begins inside a line.
        let is_cut = read.truncated && read.chars == u64::from(MAX_CHARS);
        let all: Vec<_> = read.text.lines().skip(usize::from(is_cut)).collect();
        let held_back = self.known.give(false);
        let is_complete = self.known.line_up(&all, is_cut);
        (self.cursor, self.has_begun) = (read.cursor, true);
        let gap = (!is_complete).then_some(Received::Gap);
        Ok(Some(held_back.into_iter().map(Received::Item).chain(gap).collect()))
    }

    async fn look_behind_the_window(&mut self) -> Result<()> {
        if self.followed != self.window.hwnd {
            return Ok(());
        }
        self.client.check_owner_of(&self.window).await?;
        let mut shown = self.client.terminals().await?;
        shown.retain(|it| it.windows.contains(&self.window.hwnd));
        if shown.len() <= 1 {
            self.followed = shown.first().map_or(self.followed, |it| it.hwnd);
            return Ok(());
        }
        let candidates = shown.iter().map(|it| Candidate {
            hwnd: Some(it.hwnd),
            title: Some(it.title.clone()),
            ..Candidate::default()
        });
        Err(Error::new(ErrorKind::Ambiguous, format!("the window shows {} panes", shown.len()))
            .with_next_action("Follow a tmux pane by its `hwnd`, from `Error::candidates`.")
            .with_detail("candidates", candidates.collect::<Vec<_>>()))
    }

    async fn wait(&self) -> Result<Next> {
        let mut until = Until::text_matches(self.followed, "^").or_window_closed(true);
        until.since.clone_from(&self.cursor);
        Ok(match wait_once(&self.client, until).await {
            Ok(Some(waited)) if waited.condition == Some(Condition::WindowClosed) => Next::ReadLast,
            Err(error) if error.is_window_gone() => Next::ReadLast,
            other => other.map(|_| Next::Read)?,
        })
    }
}

impl Source for Follower {
    type Item = String;

    async fn next(&mut self) -> Result<Option<Vec<Received<String>>>> {
        match self.next {
            Next::End => return Ok(None),
            Next::Wait => self.next = self.wait().await?,
            Next::ReadWhenQuiet => sleep(QUIET).await,
            Next::Read if self.has_begun => sleep(REST).await,
            Next::Read | Next::ReadLast => {}
        }
        let (news, is_gone) = match self.read().await {
            Err(error) if error.is_window_gone() => (None, true),
            news => (news?, false),
        };
        let is_last = is_gone || self.next == Next::ReadLast;
        let is_finished = is_last || news.is_none() && self.next == Next::ReadWhenQuiet;
        self.next = match &news {
            _ if is_last => Next::End,
            Some(_) => Next::Read,
            None if self.known.holds_one_back() && !is_finished => Next::ReadWhenQuiet,
            None => Next::Wait,
        };
        let mut batch = news.unwrap_or_default();
        batch.extend(self.known.give(!is_finished).into_iter().map(Received::Item));
        // Its last lines went with it.
        batch.extend(is_gone.then_some(Received::Gap));
        Ok(Some(batch))
    }
}
