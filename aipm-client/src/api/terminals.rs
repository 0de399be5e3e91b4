use super::TextSource;
use crate::Hwnd;

request! {
    /// Lists the terminals that have a history, in a window or not. *Extension.*
    ListTerminals: Get "/terminals" -> TerminalList, 15 s {}
    impl Request {
        const IS_EXTENSION: bool = true;
    }
}

reply! {
    /// The answer to [`ListTerminals`].
    TerminalList {
        /// The commands under `aipm run`, the latest first and the ended ones last, and then the
        /// panes.
        terminals: Vec<TerminalInfo> [required],
        /// What could not be asked.
        note: Option<String>,
    }

    /// A command under `aipm run`, or a pane of tmux, kitty or Konsole.
    TerminalInfo {
        /// Its own id if it can exist without a window, and otherwise its window's.
        hwnd: Hwnd,
        /// Its title, which need not be its window's.
        title: String,
        /// What it is.
        source: Option<TextSource>,
        /// Whether its command has ended. Its lines are kept for ten minutes.
        ended: bool,
        /// The windows that show it.
        windows: Vec<Hwnd>,
    }
}
