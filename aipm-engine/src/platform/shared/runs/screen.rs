//! Turns a command's bytes into the lines that a person sees, with Alacritty's emulation.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::{Dimensions, Row};
use alacritty_terminal::index::{Line, Point};
use alacritty_terminal::term::cell::{Cell, Flags, LineLength};
use alacritty_terminal::term::{Config, Osc52, Term, TermMode};
use alacritty_terminal::vte::ansi::{ClearMode, Handler, Processor, Timeout};
use alacritty_terminal::vte::{Params, Parser, Perform};

use super::history::History;
use super::marks::{Marks, highlights, suggestion};
use crate::platform::Job;

/// Fed at once. The emulator's own history, which costs 24 bytes a cell, is emptied after each.
pub(super) const PIECE_BYTES: usize = 512;
/// A longer line is kept as several, each of which repeats the end of the last, so that no phrase
/// is cut in two.
const MAX_LINE_BYTES: usize = 64 << 10;
const OVERLAP_BYTES: usize = 256;
/// An escape sequence that has not ended by then is cancelled, since the parser keeps all of it.
const MAX_SEQUENCE_BYTES: usize = 1 << 20;
const CANCEL: [u8; 1] = [0x18];

pub(super) struct Screen {
    term: Term<Answers>,
    parser: Processor<Unbuffered>,
    answers: Receiver<String>,
    /// Goes through the bytes first, and stops at those that need something done.
    scanner: (Parser, SequenceScanner),
    pub(super) history: History,
    /// The number of the first line that has not been cleared from the history.
    pub(super) cleared: u64,
    /// The start of a line whose rest is still on the screen.
    wrapped: String,
    /// The screen that a full-screen program covers.
    covered: Vec<String>,
    /// What a shell's marks say, if there have been any.
    pub(super) job: Option<Job>,
}

impl Screen {
    pub(super) fn new(size: Size) -> Self {
        let (sender, answers) = channel();
        let config =
            Config { scrolling_history: 1000, osc52: Osc52::Disabled, ..Config::default() };
        let term = Term::new(config, &size, Answers(sender));
        let (parser, scanner, history, cleared, wrapped, covered, job) = Default::default();
        Self { term, parser, answers, scanner, history, cleared, wrapped, covered, job }
    }

    /// Takes at most [`PIECE_BYTES`].
    pub(super) fn feed(&mut self, piece: &[u8]) {
        // The parser can lose the character after one that was split, unless that ends on its own.
        let (tail, rest) =
            piece.split_at(piece.iter().take_while(|&&byte| byte & 0xc0 == 0x80).count());
        self.scan(tail);
        self.scan(rest);
        self.scanner.1.unprinted += piece.len();
        if self.scanner.1.unprinted > MAX_SEQUENCE_BYTES {
            self.scan(&CANCEL);
        }
    }

    fn scan(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (parser, scanner) = &mut self.scanner;
            let (scanned, rest) = bytes.split_at(parser.advance_until_terminated(scanner, bytes));
            let sequence = scanner.found.take();
            let (before, last) =
                scanned.split_at(scanned.len().saturating_sub(sequence.iter().len()));
            self.draw(before);
            if let Some(sequence) = sequence {
                self.prepare_for(sequence);
                self.draw(last);
            }
            bytes = rest;
        }
    }

    fn draw(&mut self, bytes: &[u8]) {
        self.parser.advance(&mut self.term, bytes);
        self.collect();
    }

    fn prepare_for(&mut self, sequence: Sequence) {
        match sequence {
            Sequence::Mark(Job::AtPrompt(None)) if matches!(self.job, Some(Job::AtPrompt(_))) => {}
            Sequence::Mark(job) => self.job = Some(job),
            _ if self.is_covered() => {}
            Sequence::Cover => self.covered = self.lines_in_view(&self.wrapped),
            Sequence::EraseBelow if self.term.grid().cursor.point != Point::default() => {}
            Sequence::EraseBelow => self.keep_screen(),
            Sequence::EraseHistory => self.cleared = self.history.end(),
            Sequence::Reset => {
                self.keep_screen();
                self.cleared = self.history.end();
            }
        }
    }

    /// A line that is printed and cleared between two reads must not be lost.
    fn keep_screen(&mut self) {
        self.term.clear_screen(ClearMode::All);
        self.collect();
    }

    /// Moves the rows that have left the screen into our own history.
    fn collect(&mut self) {
        let grid = self.term.grid_mut();
        for row in grid.topmost_line().0..0 {
            if !append(&grid[Line(row)], &Marks::new(), &mut self.wrapped) {
                self.history.push(self.wrapped.trim_end());
                self.wrapped.clear();
            } else if self.wrapped.len() > MAX_LINE_BYTES {
                self.history.push(&self.wrapped);
                self.wrapped
                    .drain(..self.wrapped.floor_char_boundary(self.wrapped.len() - OVERLAP_BYTES));
            }
        }
        grid.clear_history();
    }

    pub(super) fn resize(&mut self, size: Size) {
        self.term.resize(size);
        self.collect();
    }

    /// The screen's own lines, and those of a full-screen program that covers them.
    pub(super) fn lines(&self) -> (Vec<String>, Option<Vec<String>>) {
        match self.is_covered() {
            true => (self.covered.clone(), Some(self.lines_in_view(""))),
            false => (self.lines_in_view(&self.wrapped), None),
        }
    }

    fn lines_in_view(&self, start: &str) -> Vec<String> {
        let (mut lines, mut line, grid) = (Vec::new(), start.to_owned(), self.term.grid());
        for row in 0..=grid.bottommost_line().0 {
            let marks = match self.is_covered() {
                true => highlights(grid, Line(row)),
                false => suggestion(grid, Line(row)),
            };
            if !append(&grid[Line(row)], &marks, &mut line) || row == grid.bottommost_line().0 {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
            }
        }
        while lines.pop_if(|line| line.is_empty()).is_some() {}
        lines
    }

    fn is_covered(&self) -> bool {
        self.term.mode().contains(TermMode::ALT_SCREEN)
    }

    pub(super) fn has_application_keys(&self) -> bool {
        self.term.mode().contains(TermMode::APP_CURSOR)
    }

    pub(super) fn has_bracketed_paste(&self) -> bool {
        self.term.mode().contains(TermMode::BRACKETED_PASTE)
    }

    /// What a terminal would have answered to the command's questions so far.
    pub(super) fn answers(&self) -> String {
        self.answers.try_iter().collect()
    }

    /// The sequences that switch off what the command has switched on.
    pub(super) fn undoing_modes(&self) -> String {
        let changed = *self.term.mode() ^ TermMode::default();
        let undoing = [
            (TermMode::ALT_SCREEN, "\x1b[?1049l"),
            (TermMode::SHOW_CURSOR, "\x1b[?25h"),
            (TermMode::APP_CURSOR | TermMode::APP_KEYPAD, "\x1b[?1l\x1b>"),
            (TermMode::BRACKETED_PASTE, "\x1b[?2004l"),
            (TermMode::FOCUS_IN_OUT, "\x1b[?1004l"),
            (TermMode::MOUSE_MODE, "\x1b[?1000;1002;1003;1006l"),
        ];
        let needed = undoing.into_iter().filter(|(mode, _)| changed.intersects(*mode));
        needed.map(|(_, bytes)| bytes).collect()
    }
}

/// The lines of another terminal's screen, with their marks. `drawing` has that screen's colours as
/// escape sequences, and `cursor` is its row and its column.
#[cfg(target_os = "linux")]
pub(in crate::platform) fn redraw(
    drawing: &str,
    size: Size,
    cursor: (usize, usize),
    is_cover: bool,
) -> Vec<String> {
    let mut screen = Screen::new(size);
    let start = if is_cover { "\x1b[?1049h" } else { "" };
    let rows = drawing.trim_end_matches('\n').replace('\n', "\r\n");
    let bytes = format!("{start}{rows}\x1b[{};{}H", cursor.0 + 1, cursor.1 + 1);
    bytes.as_bytes().chunks(PIECE_BYTES).for_each(|piece| screen.feed(piece));
    screen.lines_in_view("")
}

/// Adds a row's text to a line, and says whether the line goes on in the next row.
fn append(row: &Row<Cell>, marks: &Marks, line: &mut String) -> bool {
    for (column, cell) in row[..row.line_length()].iter().enumerate() {
        line.extend(marks.get(&column).copied());
        if !cell.flags.intersects(Flags::WIDE_CHAR_SPACER | Flags::LEADING_WIDE_CHAR_SPACER) {
            line.push(if cell.c == '\t' { ' ' } else { cell.c });
            line.extend(cell.zerowidth().into_iter().flatten());
        }
    }
    line.extend(marks.range(row.line_length().0..).map(|(_, mark)| *mark));
    row.last().is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE))
}

/// An escape sequence that matters beyond what it draws.
#[derive(Clone, Copy)]
enum Sequence {
    /// OSC 133, by which a shell marks its prompts and commands.
    Mark(Job),
    Cover,
    EraseBelow,
    EraseHistory,
    Reset,
}

#[derive(Default)]
struct SequenceScanner {
    found: Option<Sequence>,
    /// About how many bytes have come since one did anything.
    unprinted: usize,
}

impl Perform for SequenceScanner {
    fn print(&mut self, _: char) {
        self.unprinted = 0;
    }

    fn execute(&mut self, _: u8) {
        self.unprinted = 0;
    }

    fn osc_dispatch(&mut self, parts: &[&[u8]], _: bool) {
        let code = || str::from_utf8(parts.get(2)?).ok()?.parse().ok();
        self.found = match parts {
            [b"133", b"A", ..] => Some(Sequence::Mark(Job::AtPrompt(None))),
            [b"133", b"C", ..] => Some(Sequence::Mark(Job::Running)),
            [b"133", b"D", ..] => Some(Sequence::Mark(Job::AtPrompt(code()))),
            _ => None,
        };
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], _: bool, action: char) {
        let has = |number: u16| params.iter().any(|param| param == [number]);
        self.found = match (intermediates, action) {
            ([], 'J') if has(0) => Some(Sequence::EraseBelow),
            ([], 'J') if has(3) => Some(Sequence::EraseHistory),
            (b"?", 'h') if has(1049) => Some(Sequence::Cover),
            _ => None,
        };
        self.unprinted = 0;
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, action: u8) {
        self.found = (intermediates.is_empty() && action == b'c').then_some(Sequence::Reset);
    }

    fn terminated(&self) -> bool {
        self.found.is_some()
    }
}

struct Answers(Sender<String>);

impl EventListener for Answers {
    fn send_event(&self, event: Event) {
        if let Event::PtyWrite(answer) = event {
            let _ = self.0.send(answer);
        }
    }
}

/// A program may ask that its drawing be shown all at once. Here nothing is ever held back.
#[derive(Default)]
struct Unbuffered;

impl Timeout for Unbuffered {
    fn set_timeout(&mut self, _: Duration) {}

    fn clear_timeout(&mut self) {}

    fn pending_timeout(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::platform) struct Size {
    pub(in crate::platform) rows: u16,
    pub(in crate::platform) columns: u16,
}

/// Within bounds, which keep the emulator's memory small.
impl Dimensions for Size {
    fn total_lines(&self) -> usize {
        self.screen_lines()
    }

    fn screen_lines(&self) -> usize {
        self.rows.clamp(1, 300).into()
    }

    fn columns(&self) -> usize {
        self.columns.clamp(2, 600).into()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn fed(bytes: &[u8], at_once: usize) -> Screen {
        let mut screen = Screen::new(Size { rows: 4, columns: 10 });
        bytes.chunks(at_once).for_each(|piece| screen.feed(piece));
        screen
    }

    fn all_lines(screen: &Screen) -> Vec<String> {
        screen
            .history
            .from(0)
            .1
            .concat()
            .lines()
            .map(str::to_owned)
            .chain(screen.lines().0)
            .collect()
    }

    #[test]
    fn lines_are_what_the_person_saw() {
        for (bytes, expected) in [
            (
                &b"a line of more than ten\r\nb\r\nc\r\nd"[..],
                &["a line of more than ten", "b", "c", "d"][..],
            ),
            (b"10%\r50%\r\x1b[K\x1b[1;32mdone\x1b[m\r\n", &["done"]),
            ("123456789漢字 e\u{301}".as_bytes(), &["123456789漢字 e\u{301}"]),
            (b"caf\xe9 \xff!", &["caf\u{fffd} \u{fffd}!"]),
            (b"a\r\n\x1b[?1049h1\r\n2\r\n3\r\n4\r\n5\r\n\x1b[?1049lb", &["a", "b"]),
            (b"error\r\n\x1b[H\x1b[2J\x1b[3Jnext", &["error", "next"]),
            (b"error\r\n\x1b[H\x1b[Jnext", &["error", "next"]),
            (b"error\r\n\x1bcnext", &["error", "next"]),
            (b"\x1b[?2026hshown", &["shown"]),
        ] {
            for at_once in [1, PIECE_BYTES] {
                assert_eq!(all_lines(&fed(bytes, at_once)), expected);
            }
        }
    }

    #[test]
    fn what_only_colour_tells_is_marked() {
        let cover =
            |bytes: &str| fed(format!("\x1b[?1049h{bytes}").as_bytes(), 3).lines().1.unwrap();
        assert_eq!(cover("a\r\n \x1b[7m b c \x1b[m\r\nd"), ["a", "  «b c»", "d"]);
        assert_eq!(
            cover("\x1b[44mbox   \r\nNo \x1b[41mYes\x1b[44m\r\nbox   "),
            ["box", "No «Yes»", "box"]
        );
        let line = |bytes: &str| fed(bytes.as_bytes(), 3).lines().0;
        assert_eq!(line("$ l\x1b[90ms -l\x1b[m\x1b[4D"), ["$ l[suggested: s -l]"]);
        assert_eq!(line("\x1b[90mgrey\r"), ["grey"]);
        assert_eq!(line("\x1b[7mFAIL\x1b[m"), ["FAIL"]);
    }

    #[test]
    fn a_shells_marks_give_the_exit_code() {
        let job = |bytes: &str| fed(bytes.as_bytes(), 3).job;
        assert_eq!(job("$ "), None);
        assert_eq!(job("\x1b]133;A\x07$ \x1b]133;C\x07"), Some(Job::Running));
        assert_eq!(job("\x1b]133;D;2\x1b\\\x1b]133;A\x07$ "), Some(Job::AtPrompt(Some(2))));
    }

    #[test]
    fn a_phrase_is_whole_wherever_a_long_line_is_split() {
        let line: String = (0..20_000).map(|n| format!("<{n}>")).collect();
        let lines = all_lines(&fed(line.as_bytes(), PIECE_BYTES));
        let cut =
            lines[0].rsplit('<').nth(1).unwrap().trim_end_matches('>').parse::<u32>().unwrap();
        assert!(lines[1].contains(&format!("<{cut}><{}><{}>", cut + 1, cut + 2)));
    }

    #[test]
    fn a_sequence_without_end_does_not_swallow_everything() {
        let bytes = [b"\x1b]0;", &vec![b'x'; MAX_SEQUENCE_BYTES + 1000][..], b"\r\nback"].concat();
        assert_eq!(all_lines(&fed(&bytes, PIECE_BYTES)).last().unwrap(), "back");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_text_is_lost_however_it_is_cut(lines in prop::collection::vec("[aé漢🙂 ]{0,25}x", 1..20), at_once in 1..9_usize) {
            prop_assert_eq!(all_lines(&fed(lines.join("\r\n").as_bytes(), at_once)), lines);
        }
    }
}
