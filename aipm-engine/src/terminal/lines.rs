//! What is new in a text that grows, scrolls, and rewrites its last lines.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use super::cursors::Remembered;

/// A text as a hash of each line, which is all that a cursor keeps of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint {
    pub(super) lines: Vec<u64>,
    /// Whether it looks like less, man or vim, which cover a terminal's own screen.
    pub(super) is_pager: bool,
    first_line_bytes: usize,
}

/// The new text is the old one less its first `scrolled` lines, with the `fresh` lines in place of
/// the `replaced` ones that come before the last `below`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TextChange {
    /// Positions in the new text.
    pub(crate) fresh: Range<usize>,
    pub(crate) scrolled: usize,
    pub(crate) replaced: usize,
    pub(crate) below: usize,
}

impl Remembered for Fingerprint {
    fn bytes(&self) -> usize {
        size_of_val(&self.lines[..])
    }
}

impl Fingerprint {
    pub(crate) fn of(lines: &[String]) -> Self {
        let status = lines.last().map_or("", String::as_str);
        let is_pager = status == ":"
            || ["(END)", "or q to quit)"].iter().any(|end| status.ends_with(end))
            || lines.iter().rev().take(3).filter(|line| *line == "~").count() > 1;
        let first_line_bytes = lines.first().map_or(0, String::len);
        Self { lines: lines.iter().map(|line| hash(line)).collect(), is_pager, first_line_bytes }
    }

    /// This text without the lines at these ascending positions, which will then count as new.
    pub(crate) fn without(&self, unread: &[usize]) -> Self {
        let read =
            self.lines.iter().enumerate().filter(|(at, _)| unread.binary_search(at).is_err());
        Self { lines: read.map(|(_, &line)| line).collect(), ..*self }
    }

    /// Whether this is a lone prompt, behind which the first of `lines` has a command.
    pub(super) fn is_prompt_of(&self, lines: &[String]) -> bool {
        let start = lines.first().and_then(|line| line.get(..self.first_line_bytes));
        start.is_some_and(|start| self.lines == [hash(start)])
    }

    /// How many of this text's lines, blank ones aside, a change to it left as they were.
    pub(super) fn lines_kept(&self, change: &TextChange) -> usize {
        let (above, below) = (&self.lines[..change.fresh.start], &self.lines[change.fresh.end..]);
        let blank = hash("");
        above.iter().chain(below).filter(|&&line| line != blank).count()
    }

    /// `None` when the two cannot be lined up with confidence: after a clear, after more than a
    /// screenful, or among lines that repeat.
    pub(crate) fn change_to(&self, new: &Self) -> Option<TextChange> {
        let (old, new) = (&self.lines[..], &new.lines[..]);
        let overlaps = overlaps(old, new);
        let aligned = |scrolled: usize| {
            let kept = overlaps.get(scrolled).copied().unwrap_or(0);
            let (old_rest, new_rest) = (&old[scrolled + kept..], &new[kept..]);
            let below = old_rest
                .iter()
                .rev()
                .zip(new_rest.iter().rev())
                .take_while(|(a, b)| a == b)
                .count();
            TextChange {
                fresh: kept..new.len() - below,
                scrolled,
                replaced: old_rest.len() - below,
                below,
            }
        };
        let shared = |change: &TextChange| change.fresh.start + change.below;

        let in_place = aligned(0);
        let longest = (0..old.len()).rev().max_by_key(|&at| overlaps[at]).unwrap_or(0);
        let moved = aligned(longest);
        if shared(&in_place) >= shared(&moved) {
            return (old.is_empty() || shared(&in_place) > 0).then_some(in_place);
        }
        let kept = moved.fresh.start;
        // Scrolling leaves the old text's end in view, but for a progress line or a few.
        let is_scroll = kept >= moved.replaced && new[..kept].iter().any(|&line| line != hash(""));
        let rival = (longest + 1..old.len())
            .any(|at| overlaps[at] * 2 >= kept && at + overlaps[at] >= longest + kept);
        (is_scroll && !rival).then_some(moved)
    }
}

/// For each start in `old`, how many lines from there are the first lines of `new`.
/// This is the Z algorithm, which stays linear where every line is the same.
fn overlaps(old: &[u64], new: &[u64]) -> Vec<usize> {
    let both = [new, old].concat();
    let mut lengths = vec![0; both.len()];
    let mut window = 0..0;
    for at in 1..both.len() {
        let mut length =
            if at < window.end { lengths[at - window.start].min(window.end - at) } else { 0 };
        while both.get(at + length) == Some(&both[length]) {
            length += 1;
        }
        lengths[at] = length;
        if at + length > window.end {
            window = at..at + length;
        }
    }
    lengths.drain(new.len()..).map(|length| length.min(new.len())).collect()
}

pub(super) fn hash(line: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(line)
}

/// Joins lines so that `str::lines` gives them back, a last empty one included.
pub(crate) fn join_lines(lines: &[String]) -> String {
    lines.join("\n") + if lines.last().is_some_and(String::is_empty) { "\n" } else { "" }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn change(old: &[String], new: &[String]) -> Option<TextChange> {
        Fingerprint::of(old).change_to(&Fingerprint::of(new))
    }

    /// The fresh lines, of texts that have a letter a line.
    fn fresh(old: &str, new: &str) -> Option<String> {
        let lines = |text: &str| text.chars().map(String::from).collect::<Vec<_>>();
        change(&lines(old), &lines(new)).map(|change| new[change.fresh].to_owned())
    }

    #[test]
    fn follows_a_terminal() {
        assert_eq!(fresh("", "ab").unwrap(), "ab", "from empty");
        assert_eq!(fresh("abc", "abc").unwrap(), "", "unchanged");
        assert_eq!(fresh("abc", "abccc").unwrap(), "cc", "repeated lines are new too");
        assert_eq!(fresh("abcd", "cdef").unwrap(), "ef", "scrolled");
        assert_eq!(fresh("abc1", "abc2").unwrap(), "2", "a progress line");
        assert_eq!(fresh("abc1", "bcd2").unwrap(), "d2", "both");
        assert_eq!(fresh("a1bc", "a2bc").unwrap(), "2", "a label in a form");
    }

    #[test]
    fn says_when_it_cannot_tell() {
        assert_eq!(fresh("abcd", "wxyz"), None, "more than a screenful");
        assert_eq!(fresh("abcdef", "bx"), None, "cleared, then a line that was there before");
        assert_eq!(fresh("abxxxx", "xxxxyz"), None, "scrolled by an unknown number of equal lines");
    }

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn applying_the_change_rebuilds_the_text(
            old in prop::collection::vec("[a-c]?", 0..9),
            new in prop::collection::vec("[a-c]?", 0..9),
        ) {
            if let Some(TextChange { fresh, scrolled, replaced, below }) = change(&old, &new) {
                let sent = join_lines(&new[fresh]);
                let mut text = old[scrolled..].to_vec();
                let end = text.len() - below;
                text.splice(end - replaced..end, sent.lines().map(str::to_owned));
                prop_assert_eq!(text, new);
            }
        }

        #[test]
        fn a_scrolling_screen_yields_each_line_once(bursts in prop::collection::vec(0..9usize, 1..20)) {
            let (mut printed, mut seen, mut screen) = (Vec::new(), Vec::new(), Vec::new());
            for burst in bursts {
                printed.extend((printed.len()..printed.len() + burst).map(|number| number.to_string()));
                let now = printed[printed.len().saturating_sub(10)..].to_vec();
                seen.extend_from_slice(&now[change(&screen, &now).unwrap().fresh]);
                screen = now;
            }
            prop_assert_eq!(seen, printed);
        }
    }
}
