//! What a command prints.

use std::io::{self, Write};

use aipm_client::{Error, ErrorKind};
use serde_json::Value;

/// What a command has to say, in both forms.
pub(super) struct Report {
    pub(super) text: String,
    pub(super) json: Value,
    /// False exits with 1.
    pub(super) passed: bool,
}

pub(super) fn system_refused(error: io::Error) -> Error {
    Error::new(ErrorKind::Other, error.to_string())
        .with_next_action("Check the limits in `ulimit -a`.")
}

/// An error's next step, which is worded for an agent, as said to the person.
pub(super) fn remedy(error: &Error) -> String {
    match error.kind() {
        ErrorKind::NoDesktop => "Run this in a terminal on your desktop.".into(),
        _ => error.advice().replace("Ask the person to", "You need to"),
    }
}

impl Report {
    pub(super) fn print(&self, as_json: bool) {
        match &self.json {
            Value::Null => {}
            json if as_json => print(&json.to_string()),
            _ => print(self.text.trim_end()),
        }
    }
}

/// Unlike `println!`, survives `aipm audit | head -1`.
pub(super) fn print(line: &str) {
    let _ = writeln!(io::stdout(), "{line}");
}
