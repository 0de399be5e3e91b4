//! What earlier replies showed, kept in memory under short names.
//!
//! A cursor never changes and reading does not use it up, so callers cannot disturb each other.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use aipm_client::{Cursor, Hwnd};

use crate::store::Counter;
use crate::util::lock;

const CAPACITY: usize = 1024;
const MAX_BYTES: usize = 8 << 20;

/// What a cursor can stand for.
pub(crate) trait Remembered: PartialEq {
    /// About how much memory it takes.
    fn bytes(&self) -> usize;
}

#[derive(Debug)]
pub(crate) struct Cursors<T> {
    ids: Arc<Counter>,
    /// Least lately used first.
    kept: Mutex<VecDeque<Kept<T>>>,
}

#[derive(Debug)]
struct Kept<T> {
    cursor: Cursor,
    /// Higher for a later one.
    id: u64,
    /// When it was last given out.
    at: Instant,
    window: Hwnd,
    seen: Arc<T>,
    bytes: usize,
}

impl<T: Remembered> Cursors<T> {
    pub(crate) fn new(ids: Arc<Counter>) -> Self {
        Self { ids, kept: Mutex::default() }
    }

    pub(crate) fn keep(&self, window: Hwnd, seen: T) -> Cursor {
        let mut kept = lock(&self.kept);
        let same = kept.iter().rposition(|it| it.window == window && *it.seen == seen);
        let at = Instant::now();
        let entry = same.and_then(|at| kept.remove(at)).unwrap_or_else(|| {
            let (id, bytes) = (self.ids.next(), seen.bytes());
            Kept { cursor: format!("c{id:x}").into(), id, at, window, bytes, seen: Arc::new(seen) }
        });
        let mut bytes = kept.iter().map(|it| it.bytes).sum::<usize>() + entry.bytes;
        while (kept.len() >= CAPACITY || bytes > MAX_BYTES)
            && let Some(oldest) = kept.pop_front()
        {
            bytes -= oldest.bytes;
        }
        let cursor = entry.cursor.clone();
        kept.push_back(Kept { at, ..entry });
        cursor
    }

    /// `None` for a cursor that is too old, another engine's or another window's.
    pub(crate) fn recall(&self, window: Hwnd, cursor: &Cursor) -> Option<Arc<T>> {
        let mut kept = lock(&self.kept);
        let at = kept.iter().rposition(|it| it.cursor == *cursor && it.window == window)?;
        let entry = kept.remove(at)?;
        let seen = entry.seen.clone();
        kept.push_back(entry);
        Some(seen)
    }

    /// When a cursor was last given out.
    pub(crate) fn given_at(&self, cursor: &Cursor) -> Option<Instant> {
        lock(&self.kept).iter().rfind(|it| it.cursor == *cursor).map(|it| it.at)
    }

    /// What the window's earlier cursors stand for, oldest first, and last what this one does.
    /// It is empty when [`recall`](Self::recall) gives nothing.
    pub(crate) fn history(&self, window: Hwnd, cursor: &Cursor) -> Vec<Arc<T>> {
        let Some(_) = self.recall(window, cursor) else { return Vec::new() };
        let kept = lock(&self.kept);
        let mut history: Vec<_> = kept.iter().filter(|it| it.window == window).collect();
        history.sort_by_key(|it| it.id);
        let length = history.iter().position(|it| it.cursor == *cursor).map_or(0, |at| at + 1);
        history[..length].iter().map(|it| it.seen.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Remembered for usize {
        fn bytes(&self) -> usize {
            8
        }
    }

    #[test]
    fn a_cursor_is_for_one_window_and_the_unused_ones_are_forgotten() {
        let cursors = Cursors::new(Arc::new(Counter::in_memory()));
        let keep = |number: usize| cursors.keep(Hwnd(1), number);
        let (used, unused) = (keep(0), keep(1));
        assert_eq!(keep(0), used);
        assert!(cursors.recall(Hwnd(2), &used).is_none());
        for number in 2..=CAPACITY {
            keep(number);
        }
        assert!(cursors.recall(Hwnd(1), &used).is_some());
        assert!(cursors.recall(Hwnd(1), &unused).is_none());
    }
}
