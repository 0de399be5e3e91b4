//! A place in a terminal that has a history, and the lines that are new since.
//!
//! The history only grows at its end and shrinks at its start, while the screen can be rewritten.
//! So a place is found by its line number or by the history before it, and the screen is compared.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::cursors::Remembered;
use super::lines::hash;
use crate::platform::{Reach, Transcript};
use crate::util::lock;

const MAX_ANCHOR_LINES: usize = 2048;
/// Fewer lines than these may be the same by chance.
const MIN_OVERLAP: usize = 8;

/// It keeps hashes, and no text.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Place {
    /// The number of the screen's first line, where the source counts lines.
    number: Option<u64>,
    /// Where it does not: how many lines the history had, and its last ones.
    history_lines: usize,
    anchor: Vec<u64>,
    screen: Vec<u64>,
    first_line_bytes: usize,
    cover: Vec<u64>,
}

/// What a cursor stands for: a place in each terminal, by its id.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Places(pub(crate) Vec<(u64, Place)>);

#[derive(Debug, PartialEq)]
pub(crate) struct Difference {
    /// Where the earlier screen begins now.
    pub(crate) start: usize,
    /// Ascending positions for [`line_at`].
    pub(crate) lines: Vec<usize>,
    /// False when lines may have passed unseen.
    pub(crate) is_complete: bool,
    /// Whether the lines are taken for the drawing of a full-screen program.
    is_cover: bool,
}

/// A cover's lines are counted on from the terminal's own.
pub(crate) fn line_at(text: &Transcript, at: usize) -> Option<&String> {
    lines_from(text, at).next()
}

pub(crate) fn lines_from(text: &Transcript, at: usize) -> impl Iterator<Item = &String> {
    text.lines.iter().chain(text.cover.as_deref().unwrap_or_default()).skip(at)
}

impl Place {
    /// How many lines before a place a read asks for, to tell an echo from output.
    pub(crate) const CONTEXT_LINES: usize = 100;

    pub(crate) fn end_of(text: &Transcript) -> Self {
        Self::before(text, usize::MAX)
    }

    /// The line at this position, and all after it, are new from here.
    pub(crate) fn before(text: &Transcript, at: usize) -> Self {
        let (end, cover) = (at.min(text.lines.len()), text.cover.as_deref().unwrap_or_default());
        let (history, screen) = text.lines[..end].split_at(text.screen.min(end));
        let anchor = &history[history.len().saturating_sub(MAX_ANCHOR_LINES)..];
        Self {
            number: text.first.map(|first| first + history.len() as u64),
            history_lines: if text.first.is_some() { 0 } else { history.len() },
            anchor: if text.first.is_some() { Vec::new() } else { hashes(anchor) },
            screen: hashes(screen),
            first_line_bytes: screen.first().map_or(0, String::len),
            cover: hashes(&cover[..cover.len().min(at - end)]),
        }
    }

    /// As [`before`](Self::before), but it outlasts a full-screen program that hides the history.
    pub(crate) fn moved(&self, text: &Transcript, diff: &Difference, at: usize) -> Self {
        match diff.is_cover {
            true => Self { cover: hashes(&text.lines[..at.min(text.lines.len())]), ..self.clone() },
            false => Self::before(text, at),
        }
    }

    pub(crate) fn reach(&self) -> Reach {
        Reach::Line(self.number.map_or(0, |line| line.saturating_sub(Self::CONTEXT_LINES as u64)))
    }

    /// How many lines the screen had, or the program that covered it. `None` if that has changed.
    pub(crate) fn lines_in_view(&self, text: &Transcript) -> Option<usize> {
        match &text.cover {
            Some(_) => Some(self.cover.len()).filter(|&lines| lines > 0),
            None => Some(self.screen.len()).filter(|_| self.cover.is_empty()),
        }
    }

    pub(crate) fn compare(&self, text: &Transcript) -> Difference {
        let found = self.find(text);
        let (start, is_complete) = found.unwrap_or((0, false));
        let is_cover = found.is_none() && text.hides_covers && text.screen == 0;
        let old = match found {
            Some(_) => &self.screen[..],
            None if text.hides_covers => &self.cover,
            None if text.screen == 0 && text.first.is_none() => &self.screen,
            None => &[],
        };
        let cover = text.cover.as_deref().unwrap_or_default();
        let own = differing(old, &text.lines[start..]).map(|at| start + at);
        let lines = own.chain(differing(&self.cover, cover).map(|at| text.lines.len() + at));
        Difference { start, lines: lines.collect(), is_complete, is_cover }
    }

    /// Where the earlier screen begins, and whether that is certain.
    fn find(&self, text: &Transcript) -> Option<(usize, bool)> {
        if let Some((number, first)) = self.number.zip(text.first) {
            return Some(((number.checked_sub(first)? as usize).min(text.lines.len()), true));
        }
        if self.anchor.is_empty() {
            // A prompt may since have been given a command.
            let start = text.lines.first().and_then(|line| line.get(..self.first_line_bytes));
            let is_same = start.map(hash) == self.screen.first().copied();
            let may_be_rewritten =
                !text.has_dropped && !text.hides_covers && self.screen.len() <= 1;
            return match self.screen.is_empty() {
                true => Some((0, !text.has_dropped || text.hides_covers)),
                false => (is_same || may_be_rewritten).then_some((0, true)),
            };
        }
        let now = hashes(&text.lines[..self.history_lines.min(text.lines.len())]);
        // The oldest line may have lost its start.
        let skipped = usize::from(text.has_dropped && self.anchor.len() > 1);
        let ends_at = |&end: &usize| {
            let pairs = now[skipped..end].iter().rev().zip(self.anchor.iter().rev());
            pairs.clone().all(|(a, b)| a == b)
        };
        let mut ends = (MIN_OVERLAP.min(self.anchor.len())..=now.len()).rev().filter(ends_at);
        let end = ends.next()?;
        // Among lines that repeat, a full history could have moved on by any number of them.
        Some((end, !text.has_dropped || ends.next().is_none()))
    }
}

fn hashes(lines: &[String]) -> Vec<u64> {
    lines.iter().map(|line| hash(line)).collect()
}

fn differing(old: &[u64], new: &[String]) -> impl Iterator<Item = usize> {
    (0..new.len()).filter(move |&at| old.get(at).is_none_or(|&old| old != hash(&new[at])))
}

impl Places {
    pub(crate) fn of(&self, terminal: u64) -> Option<&Place> {
        self.0.iter().find(|(id, _)| *id == terminal).map(|(_, place)| place)
    }
}

impl Remembered for Places {
    fn bytes(&self) -> usize {
        let lines = |(_, it): &(u64, Place)| it.anchor.len() + it.screen.len() + it.cover.len();
        self.0.iter().map(lines).sum::<usize>() * size_of::<u64>()
    }
}

/// Where the engine has just typed, so that a wait without a cursor covers that command's output.
#[derive(Debug, Default)]
pub(crate) struct LastTyped(Mutex<VecDeque<(u64, Instant, Place)>>);

impl LastTyped {
    const CAPACITY: usize = 16;
    /// Later, the person may well have given another command.
    const KEPT_FOR: Duration = Duration::from_secs(60);

    pub(crate) fn note(&self, terminal: u64, place: Place) {
        let mut kept = lock(&self.0);
        kept.push_front((terminal, Instant::now(), place));
        kept.truncate(Self::CAPACITY);
    }

    pub(crate) fn place(&self, terminal: u64) -> Option<Place> {
        let kept = lock(&self.0);
        let last = kept.iter().find(|(id, at, _)| *id == terminal && at.elapsed() < Self::KEPT_FOR);
        last.map(|(.., place)| place.clone())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A screen of three lines, above which `kept` lines are kept.
    fn terminal(printed: &[String], kept: usize) -> Transcript {
        let dropped = printed.len().saturating_sub(kept + 3);
        Transcript { has_dropped: dropped > 0, ..Transcript::of(&printed[dropped..].join("\n"), 3) }
    }

    fn fresh(diff: &Difference, text: &Transcript) -> Vec<String> {
        diff.lines.iter().filter_map(|&at| line_at(text, at).cloned()).collect()
    }

    #[test]
    fn a_history_that_comes_back_from_behind_a_pager_is_not_new() {
        let shell = |text| Transcript { hides_covers: true, ..Transcript::of(text, 2) };
        let (place, pager) = (Place::end_of(&shell("old error\nb\nc\n$")), shell("page\n(END)"));
        let diff = place.compare(&pager);
        assert_eq!(fresh(&diff, &pager), ["page", "(END)"]);
        let back = shell("old error\nb\nc\n$ less\n$");
        assert_eq!(
            fresh(&place.moved(&pager, &diff, usize::MAX).compare(&back), &back),
            ["$ less", "$"]
        );
    }

    #[test]
    fn numbered_lines_are_exact_even_when_all_are_the_same() {
        let text = |first, lines| Transcript {
            first: Some(first),
            ..Transcript::of(&"y\n".repeat(lines), 3)
        };
        let place = Place::end_of(&text(0, 10));
        let (near, far) = (place.compare(&text(5, 9)), place.compare(&text(8, 9)));
        assert_eq!((near.lines.len(), near.is_complete, far.is_complete), (4, true, false));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_new_lines_are_exact_or_said_not_to_be(repeats in prop::collection::vec(0..4_u8, 1..120), cut in 0..120_usize) {
            let line = |(at, &repeat): (usize, &u8)| if repeat == 0 && at > 0 { "same".into() } else { format!("line {at}") };
            let printed: Vec<String> = repeats.iter().enumerate().map(line).collect();
            let (before, after) = printed.split_at(cut.min(printed.len()));
            let now = terminal(&printed, 40);
            let diff = Place::end_of(&terminal(before, 40)).compare(&now);
            prop_assert!(diff.is_complete || after.len() > 25);
            prop_assert!(!diff.is_complete || fresh(&diff, &now) == after);
        }
    }
}
