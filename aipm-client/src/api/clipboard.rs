request! {
    /// Reads the text on the clipboard, or replaces it. The person must have run
    /// `aipm clipboard on`. *Extension.*
    Clipboard: Post "/clipboard" -> ClipboardText {}
    optional {
        /// Puts this text on the clipboard, where it stays while the engine runs.
        text: String [may_be_empty()],
    }
    impl Request {
        const IS_EXTENSION: bool = true;
    }
}

reply! {
    /// The answer to [`Clipboard`].
    ClipboardText {
        /// True: a write that did not happen, or text that is withheld, is an error.
        ok: bool [always],
        /// After a read: the first 20,000 characters, or `None` when the clipboard holds no text.
        text: Option<String>,
        /// Whether the text is longer.
        truncated: bool,
        /// How to see the rest.
        next_action: Option<String>,
    }
}
