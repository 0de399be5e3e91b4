//! What earlier replies showed, kept in memory under short names.
//!
//! A cursor never changes and reading does not use it up, so callers cannot disturb each other.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use aipm_client::api::Node;
use aipm_client::{Cursor, Hwnd};

use crate::ids::Counter;
use crate::sync::lock;
use crate::ui::{Fingerprint, Limits};

const MOST: usize = 1024;
const MOST_BYTES: usize = 8 << 20;

#[derive(Debug, PartialEq)]
pub(crate) enum Seen {
    Text(Fingerprint),
    Tree(Box<Node>, Limits),
}

#[derive(Debug)]
pub(crate) struct Cursors {
    ids: Counter,
    /// Least lately used first.
    kept: Mutex<VecDeque<Kept>>,
}

#[derive(Debug)]
struct Kept {
    cursor: Cursor,
    window: Hwnd,
    seen: Arc<Seen>,
    bytes: usize,
}

impl Cursors {
    pub(crate) fn new(ids: Counter) -> Self {
        Self { ids, kept: Mutex::default() }
    }

    pub(crate) fn keep(&self, window: Hwnd, seen: Seen) -> Cursor {
        let mut kept = lock(&self.kept);
        let same = kept.iter().rposition(|it| it.window == window && *it.seen == seen);
        let entry = same.and_then(|at| kept.remove(at)).unwrap_or_else(|| Kept {
            cursor: format!("c{:x}", self.ids.next()).into(),
            window,
            bytes: match &seen {
                Seen::Text(text) => text.bytes(),
                Seen::Tree(root, _) => weight(root),
            },
            seen: Arc::new(seen),
        });
        let mut bytes = kept.iter().map(|it| it.bytes).sum::<usize>() + entry.bytes;
        while (kept.len() >= MOST || bytes > MOST_BYTES)
            && let Some(oldest) = kept.pop_front()
        {
            bytes -= oldest.bytes;
        }
        let cursor = entry.cursor.clone();
        kept.push_back(entry);
        cursor
    }

    /// `None` for a cursor that is too old, another engine's or another window's.
    pub(crate) fn recall(&self, window: Hwnd, cursor: &Cursor) -> Option<Arc<Seen>> {
        let mut kept = lock(&self.kept);
        let at = kept.iter().rposition(|it| it.cursor == *cursor && it.window == window)?;
        let entry = kept.remove(at)?;
        let seen = entry.seen.clone();
        kept.push_back(entry);
        Some(seen)
    }

    pub(crate) fn recall_text(&self, window: Hwnd, cursor: &Cursor) -> Option<Fingerprint> {
        match &*self.recall(window, cursor)? {
            Seen::Text(text) => Some(text.clone()),
            Seen::Tree(..) => None,
        }
    }
}

fn weight(node: &Node) -> usize {
    let text = node.name.len() + node.value.as_ref().map_or(0, String::len);
    size_of::<Node>() + text + node.children.iter().map(weight).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_is_for_one_window_and_the_unused_ones_are_forgotten() {
        let cursors = Cursors::new(Counter::in_memory());
        let keep = |number: usize| {
            cursors.keep(Hwnd(1), Seen::Text(Fingerprint::of(&[number.to_string()])))
        };
        let (used, unused) = (keep(0), keep(1));
        assert_eq!(keep(0), used);
        assert!(cursors.recall(Hwnd(2), &used).is_none());
        for number in 2..=MOST {
            keep(number);
        }
        assert!(cursors.recall(Hwnd(1), &used).is_some());
        assert!(cursors.recall(Hwnd(1), &unused).is_none());
    }
}
