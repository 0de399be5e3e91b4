//! Which lines are newer than a cursor, through a series of reads. A line that may be old is not.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::lines::{Fingerprint, TextChange};

const MAX_SCREENS: usize = 64;
/// A screen that comes back lacks at most its prompt.
const MAX_PROMPT_LINES: usize = 2;
/// Fewer lines than this may be in both of two screens by chance.
const MIN_OVERLAP: usize = 3;

/// Where a text comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Source {
    /// A form or a document, in which any line may change.
    Window,
    Terminal,
    /// A terminal that is known to have scrolled past all that it showed at the cursor.
    ScrolledTerminal,
}

#[derive(Debug)]
pub(crate) struct NewLines {
    /// The text at the last read. `None` when it is unknown what is old.
    last: Option<Arc<Fingerprint>>,
    /// The screens that gave way to another since the cursor, oldest first.
    left: Vec<Arc<Fingerprint>>,
    /// The screens that were read before the cursor.
    before: Vec<Arc<Fingerprint>>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Fresh {
    /// Positions in the text, in order.
    pub(crate) lines: Vec<usize>,
    /// Whether no other line can have been printed since the last read.
    pub(crate) is_complete: bool,
}

impl NewLines {
    /// All of the first text is new.
    pub(crate) fn without_cursor() -> Self {
        Self::since(vec![Arc::default()])
    }

    /// Takes a cursor's [history](super::Cursors::history). Without any, none of the first text is new.
    pub(crate) fn since(mut history: Vec<Arc<Fingerprint>>) -> Self {
        let last = history.pop();
        history.drain(..history.len().saturating_sub(MAX_SCREENS));
        Self { last, left: Vec::new(), before: history }
    }

    /// Takes the next read, of which `now` is the fingerprint.
    pub(crate) fn advance(
        &mut self,
        now: &Arc<Fingerprint>,
        lines: &[String],
        source: Source,
    ) -> Fresh {
        let Some(last) = self.last.replace(now.clone()) else { return Fresh::default() };
        let change = last.change_to(now);
        let continues = change.as_ref().is_some_and(|it| now.lines_kept(it) >= it.replaced.max(1));
        let keeps_top = continues && change.as_ref().is_some_and(|it| it.fresh.start > 0);
        if source != Source::Window
            && !keeps_top
            && let Some(back) = now.change_to(&last)
            && (back.scrolled > 0 || back.fresh.end == 0)
            && last.lines_kept(&back) >= MIN_OVERLAP
        {
            // The person scrolled up, or made the window taller. What that uncovers is history.
            let end = now.lines.len() - back.below;
            let printed = if back.scrolled > 0 { end - back.replaced..end } else { 0..0 };
            self.last = Some(last);
            return Fresh { lines: printed.collect(), is_complete: false };
        }
        if source == Source::Window || continues || last.is_prompt_of(lines) {
            return Fresh { is_complete: change.is_some(), lines: added(&last, now, change) };
        }

        // The screen was cleared, scrolled away, or swapped for another, as by less or vim.
        if self.left.len() == MAX_SCREENS {
            self.left.remove(MAX_SCREENS / 2);
        }
        self.left.push(last.clone());
        if let Some((earlier, change)) = self.restored_by(now) {
            return Fresh { lines: added(earlier, now, Some(change)), is_complete: false };
        }
        // What a pager uncovers was there before it, though it was never read.
        if last.is_pager && !now.is_pager {
            return Fresh::default();
        }
        let old: HashSet<_> = self.left.iter().flat_map(|screen| &screen.lines).collect();
        let is_new =
            |&at: &usize| source == Source::ScrolledTerminal || !old.contains(&now.lines[at]);
        let lines = (0..now.lines.len()).filter(is_new).collect();
        Fresh { lines, is_complete: last.lines.is_empty() }
    }

    /// The earlier screen that is back, if one is.
    fn restored_by(&self, now: &Fingerprint) -> Option<(&Fingerprint, TextChange)> {
        let screens = self.before.iter().chain(&self.left);
        let changes = screens.filter_map(|screen| Some((&**screen, screen.change_to(now)?)));
        changes
            .filter(|(_, it)| it.fresh.start > 0 && it.replaced <= MAX_PROMPT_LINES)
            .filter(|(_, it)| now.lines_kept(it) > 0)
            .max_by_key(|(_, it)| now.lines_kept(it))
    }
}

/// The changed part of a text, less the lines that it had before, such as one between two clocks.
fn added(old: &Fingerprint, now: &Fingerprint, change: Option<TextChange>) -> Vec<usize> {
    let (replaced, fresh) = change.map_or((0..old.lines.len(), 0..now.lines.len()), |change| {
        let end = old.lines.len() - change.below;
        (end - change.replaced..end, change.fresh)
    });
    let mut unmatched = HashMap::<u64, usize>::new();
    old.lines[replaced].iter().for_each(|&line| *unmatched.entry(line).or_default() += 1);
    let is_new = |&at: &usize| match unmatched.get_mut(&now.lines[at]) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    fresh.filter(is_new).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines that count as new, when the cursor is at the last of `read` and `then` follows.
    fn new_lines(read: &[&str], then: &[&str], source: Source) -> String {
        let lines = |screen: &str| screen.split_whitespace().map(String::from).collect::<Vec<_>>();
        let print = |screen: &&str| Arc::new(Fingerprint::of(&lines(screen)));
        let mut new = NewLines::since(read.iter().map(print).collect());
        let fresh = then.iter().flat_map(|screen| {
            let fresh = new.advance(&print(screen), &lines(screen), source);
            fresh.lines.into_iter().map(|at| lines(screen).swap_remove(at))
        });
        fresh.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn old_lines_of_a_terminal_never_count() {
        for (what, read, then, new) in [
            ("unknown cursor", &[][..], &["a b", "a b c"][..], "c"),
            ("swapped and restored", &["a b $"], &["x y", "a b $less a $"], "x y $less a"),
            ("through an empty screen", &["a b"], &["", "a b c"], "c"),
            ("a cursor on the other screen", &["a b $", "x y"], &["a b $vim c"], "$vim c"),
            ("a screen that was never read", &["x y (END)"], &["a b", "a b c"], "c"),
            ("among equal lines", &["a b x x x x"], &["x x x x y z"], "y z"),
            ("more than a screenful", &["a b c"], &["x y z"], "x y z"),
            ("scrolled up and down", &["c d e f"], &["a b c d e", "c d e f g"], "g"),
            ("made taller", &["c d e"], &["a b c d e", "b c d e f"], "f"),
            ("the same job again", &["$make a $", "$"], &["$make a"], "$make a"),
        ] {
            assert_eq!(new_lines(read, then, Source::Terminal), new, "{what}");
        }
    }

    #[test]
    fn a_line_that_was_there_is_new_once_all_old_ones_are_known_to_be_gone() {
        let rebuilt = |source| new_lines(&["a b c done $"], &["x y z done $"], source);
        assert_eq!(rebuilt(Source::Terminal), "x y z");
        assert_eq!(rebuilt(Source::ScrolledTerminal), "x y z done $");
    }

    #[test]
    fn in_a_form_a_line_is_new_each_time_that_it_comes() {
        assert_eq!(new_lines(&["Done"], &["Busy", "Done"], Source::Window), "Busy Done");
        assert_eq!(new_lines(&["a 1 old 2 b"], &["a 3 old 4 b"], Source::Window), "3 4");
    }
}
