use crate::{Cursor, Error, ErrorKind, Hwnd, Result, Window};

string_enum! {
    /// Where a terminal's text comes from. All but [`Screen`](Self::Screen) have its history.
    TextSource {
        /// The command was started through `aipm run`, which sees every line.
        Run = "run",
        /// A tmux pane.
        Tmux = "tmux",
        /// kitty's remote control.
        Kitty = "kitty",
        /// Konsole's accessibility.
        Konsole = "konsole",
        /// The buffer of a console on Windows.
        Console = "console",
        /// Only what is on the screen, as in a VTE terminal.
        Screen = "screen",
    }
}

request! {
    /// Reads the text inside a window.
    ReadWindow: Get "/window/text" -> WindowText, 15 s {
        /// The window.
        window: Window,
    }
    optional {
        /// The most characters to return, from 200 to 200,000.
        max_chars: u32 [range(200, 200_000), clamps(), default(Self::DEFAULT_MAX_CHARS)],
        /// Only this many lines from the end. *Extension.*
        tail: u32 [named("tail_lines"), range(1, 100_000), extension()],
        /// Only what is new since the reply that gave this cursor. *Extension.*
        since: Cursor [extension()],
        /// Only these cells of a sheet, such as `A1:C20`: a line a row, with tabs between the
        /// cells. *Extension.*
        range: String [extension()],
        /// Only the lines that match this regular expression, in any letter case. A terminal's
        /// history is searched too. *Extension.*
        grep: String [extension()],
        /// With `grep`: this many lines before and after each match. *Extension.*
        context: u32 [range(0, 100), extension()],
        /// Leaves out what a page marks as its site's header, navigation and footer. *Extension.*
        main: bool [extension()],
    }
    impl Request {
        fn check(&self) -> Result<()> {
            match self.context.is_some() && self.grep.is_none() {
                true => Err(Error::new(ErrorKind::InvalidParams, "`context` goes with `grep`")),
                false => Ok(()),
            }
        }
    }
}

impl ReadWindow {
    /// What `max_chars` is when left out.
    pub const DEFAULT_MAX_CHARS: u32 = 20_000;
}

reply! {
    /// The answer to [`ReadWindow`].
    ///
    /// With `since`, and unless `reset`, the window's lines are now the earlier ones less the first
    /// `scrolled`, with `text` in place of the `replaced` lines that come before the last `below`.
    WindowText {
        /// The text, in reading order.
        text: String [always],
        /// How many characters `text` has.
        chars: u64 [always],
        /// For a terminal: where the text comes from.
        source: Option<TextSource>,
        /// With `grep`: how many lines matched.
        matches: Option<u64>,
        /// For a terminal whose command has ended: its exit status, where that is known.
        exit_code: Option<i32>,
        /// Pass it as `since` to read only what comes after.
        cursor: Option<Cursor>,
        /// With `since`: what is new could not be told apart, so `text` is the whole.
        reset: bool,
        /// With `since`: how many lines have left at the top.
        scrolled: u64,
        /// With `since`: how many lines were rewritten or erased.
        replaced: u64,
        /// With `since`: how many unchanged lines follow `text`.
        below: u64,
        /// The window that was read, when several matched.
        hwnd: Option<Hwnd>,
        /// What else to know: several windows matched, a modal dialog is open, or a view cannot be read.
        note: Option<String>,
        /// Whether the text was cut. The vendor's engine cuts at `max_chars` without saying so.
        truncated: bool,
        /// How to read the rest.
        next_action: Option<String>,
    }
}
