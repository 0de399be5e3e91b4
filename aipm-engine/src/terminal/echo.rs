//! What the engine typed into terminals, so that its echo does not pass for output.
//!
//! Only text that a terminal showed is kept, so a password at a silent prompt never is.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use aipm_client::{Hwnd, Result};
use tokio::sync::watch;

use crate::util::lock;

const CAPACITY: usize = 256;
/// How most shells' prompts end. Text that is typed ahead is shown again behind the next prompt.
const PROMPT_ENDS: [&str; 3] = ["$ ", "# ", "❯ "];

#[derive(Default)]
pub(crate) struct Echoes {
    /// Oldest first.
    kept: Mutex<VecDeque<(Hwnd, Arc<Echo>)>>,
    /// The terminals that are being typed into.
    typing: watch::Sender<Vec<Hwnd>>,
}

/// One typed line, and where it was shown.
pub(crate) struct Echo {
    /// Without white space, since a terminal wraps lines.
    text: String,
    /// What stood before it on its line.
    prompt: String,
    /// Without a prompt: how many lines were just this text, up to the echo. Later ones are output.
    bare_lines: usize,
    typed_at: Instant,
}

/// While this lives, the terminal may show an echo that is not yet known.
pub(crate) struct Typing<'a> {
    echoes: &'a Echoes,
    window: Hwnd,
    began: Instant,
}

impl Echoes {
    pub(crate) fn begin_typing(&self, window: Hwnd) -> Typing<'_> {
        self.typing.send_modify(|windows| windows.push(window));
        Typing { echoes: self, window, began: Instant::now() }
    }

    /// Reads at a moment when the engine is not typing in the window, so that each echo is known.
    pub(crate) async fn read_between_typing<T, F>(
        &self,
        window: Hwnd,
        read: impl Fn() -> F,
        is_terminal: impl Fn(&T) -> bool,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let mut typing = self.typing.subscribe();
        loop {
            // It cannot fail, since this holds the sender.
            let _ = typing.wait_for(|windows| !windows.contains(&window)).await;
            let text = read().await?;
            if !is_terminal(&text) || !typing.has_changed().unwrap_or(false) {
                return Ok(text);
            }
        }
    }

    pub(crate) fn of(&self, window: Hwnd) -> Vec<Arc<Echo>> {
        let kept = lock(&self.kept);
        kept.iter().filter(|(hwnd, _)| *hwnd == window).map(|(_, echo)| echo.clone()).collect()
    }
}

impl Typing<'_> {
    /// Finds each line of what was typed among the `fresh` ones of the screen. A pager may have
    /// covered it by now: then it is kept only if it is known to have been `shown_behind` a prompt.
    pub(crate) fn record(
        &self,
        typed: &str,
        lines: &[String],
        fresh: &[usize],
        shown_behind: Option<&str>,
    ) {
        let (screen, mut after) = (Screen::of(lines), (0, 0));
        for text in typed.split(['\n', '\t']).map(without_spaces).filter(|it| !it.is_empty()) {
            let all: Vec<_> = screen.find(&text).collect();
            let is_candidate = |it: &&Found<'_>| {
                it.end > after && it.is_whole_words() && fresh.binary_search(&it.end.0).is_ok()
            };
            // The first line that has it, and there the last place, since the prompt may have it too.
            let first = all.iter().filter(is_candidate).rev().min_by_key(|it| it.end.0);
            let (prompt, bare_lines) = match (first, shown_behind) {
                (Some(found), _) => {
                    after = found.end;
                    let bare = all.iter().filter(|it| it.is_bare() && it.end <= after);
                    (found.prompt, if found.is_bare() { bare.count() } else { 0 })
                }
                (None, Some(prompt)) => (prompt, 0),
                (None, None) => continue,
            };
            let echo = Echo {
                prompt: prompt.trim_end().to_owned(),
                text,
                bare_lines,
                typed_at: self.began,
            };
            let mut kept = lock(&self.echoes.kept);
            if kept.len() == CAPACITY {
                kept.pop_front();
            }
            kept.push_back((self.window, Arc::new(echo)));
        }
    }
}

impl Drop for Typing<'_> {
    fn drop(&mut self) {
        self.echoes.typing.send_modify(|windows| {
            windows.iter().position(|&it| it == self.window).map(|at| windows.remove(at));
        });
    }
}

/// For each line that holds an echo, how many of its first bytes are prompt and echo.
pub(crate) fn echoed_bytes(echoes: &[Arc<Echo>], lines: &[String]) -> HashMap<usize, usize> {
    let mut echoed = HashMap::new();
    let Some(screen) = echoes.first().map(|_| Screen::of(lines)) else { return echoed };
    for echo in echoes {
        let mut bare_lines = 0;
        for found in screen.find(&echo.text) {
            bare_lines += usize::from(found.is_bare());
            let is_echo = match found.prompt {
                "" => found.is_bare() && bare_lines <= echo.bare_lines,
                prompt if prompt.trim_end() == echo.prompt => true,
                prompt => {
                    found.rest.is_empty() && PROMPT_ENDS.iter().any(|it| prompt.ends_with(it))
                }
            };
            let wrapped = (found.first_line..found.end.0).map(|at| (at, lines[at].len()));
            for (at, bytes) in wrapped.chain([found.end]).filter(|_| is_echo) {
                let known = echoed.entry(at).or_default();
                *known = bytes.max(*known);
            }
        }
    }
    echoed
}

/// Whether a shell was given a command after `since` whose echo has left the screen, and with it all
/// that was above.
pub(crate) fn has_scrolled_past(echoes: &[Arc<Echo>], since: Instant, lines: &[String]) -> bool {
    let is_command = |it: &&Arc<Echo>| it.prompt.ends_with(['$', '#', '%', '>', '❯']);
    let first = echoes.iter().filter(is_command).find(|it| it.typed_at >= since);
    first.is_some_and(|echo| !Screen::of(lines).find(&echo.text).any(|it| it.rest.is_empty()))
}

/// Lines as one text without white space.
struct Screen<'a> {
    lines: &'a [String],
    text: String,
    /// Where in `text` each line ends.
    ends: Vec<usize>,
}

/// A place where a screen shows a text.
struct Found<'a> {
    first_line: usize,
    /// The line and the byte in it.
    end: (usize, usize),
    /// What is before it on its first line, and after it on its last.
    prompt: &'a str,
    rest: &'a str,
}

impl<'a> Screen<'a> {
    fn of(lines: &'a [String]) -> Self {
        let (mut text, mut ends) = (String::new(), Vec::with_capacity(lines.len()));
        for line in lines {
            text.extend(line.split_whitespace());
            ends.push(text.len());
        }
        Self { lines, text, ends }
    }

    /// Places may overlap, as when a prompt ends with the typed letters.
    fn find(&self, wanted: &str) -> impl Iterator<Item = Found<'a>> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let start = from + self.text.get(from..)?.find(wanted)?;
            from = self.text.ceil_char_boundary(start + 1);
            let (first_line, first) = self.place(start)?;
            let (last_line, last) = self.place(start + wanted.len() - 1)?;
            let (prompt, rest) = (&self.lines[first_line], &self.lines[last_line]);
            let (prompt, rest) = (&prompt[..first.start], &rest[last.end..]);
            Some(Found { first_line, end: (last_line, last.end), prompt, rest })
        })
    }

    /// The line, and the bytes in it, of the character that has this byte of `text`.
    fn place(&self, byte: usize) -> Option<(usize, std::ops::Range<usize>)> {
        let line = self.ends.partition_point(|&end| end <= byte);
        let mut passed = line.checked_sub(1).map_or(0, |above| self.ends[above]);
        let mut shown = self.lines.get(line)?.char_indices().filter(|(_, c)| !c.is_whitespace());
        shown.find_map(|(at, c)| {
            passed += c.len_utf8();
            (passed > byte).then(|| (line, at..at + c.len_utf8()))
        })
    }
}

impl Found<'_> {
    fn is_bare(&self) -> bool {
        self.prompt.is_empty() && self.rest.is_empty()
    }

    fn is_whole_words(&self) -> bool {
        !self.prompt.ends_with(char::is_alphanumeric)
            && !self.rest.starts_with(char::is_alphanumeric)
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Typed text never reaches a log.
impl std::fmt::Debug for Echoes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Echoes").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is left of `later`, after `typed` was shown as `shown`.
    fn output(typed: &str, shown: &str, later: &str) -> String {
        let lines = |text: &str| text.split('|').map(String::from).collect::<Vec<_>>();
        let (echoes, shown, later) = (Echoes::default(), lines(shown), lines(later));
        echoes.begin_typing(Hwnd(1)).record(
            typed,
            &shown,
            &Vec::from_iter(0..shown.len()),
            Some(">"),
        );
        let echoed = echoed_bytes(&echoes.of(Hwnd(1)), &later);
        let rest = later.iter().enumerate().map(|(at, it)| &it[*echoed.get(&at).unwrap_or(&0)..]);
        rest.collect::<Vec<_>>().join("|")
    }

    #[test]
    fn the_echo_is_left_out_and_output_that_repeats_it_is_not() {
        for (what, typed, shown, later, left) in [
            ("a command", "echo ok", "> echo ok", "> echo ok|ok|>", "|ok|>"),
            ("wrapped", "echo é done", "> echo é d|one", "> echo é d|one|é done", "||é done"),
            ("wrapped anew", "echo done", "> echo done", "> echo|done|done", "||done"),
            ("in the prompt too", "make", "~/make> make", "~/make> make|make: no", "|make: no"),
            ("an answer", "Bob", "Name: Bob|Hi Bob", "Name: Bob|Hi Bob", "|Hi Bob"),
            ("no prompt", "hi", "hi", "hi|hi", "|hi"),
            ("typed ahead", "echo ok", "echo ok", "echo ok|me$ echo ok|ok", "||ok"),
            ("two lines", "a 1\nb 2", "> a 1|1|> b 2", "> a 1|1|> b 2|2", "|1||2"),
            ("under a pager", "less a", "page", "> less a|>", "|>"),
            ("not shown", "y", "Ready", "Ready", "Ready"),
        ] {
            assert_eq!(output(typed, shown, later), left, "{what}");
        }
    }
}
