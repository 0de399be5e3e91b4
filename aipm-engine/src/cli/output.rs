//! What a command prints.

use std::io::{self, Write};

use aipm_client::{Error, ErrorKind};
use serde_json::{Value, json};

use super::table::Table;
use crate::platform::DesktopName;
use crate::ui::Check;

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
    let is_named = !matches!(DesktopName::from_env(), Ok(None));
    match error.kind() {
        ErrorKind::NoDesktop if !is_named => "Run this in a terminal on your desktop.".into(),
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

pub(super) fn print_failure(error: &Error, as_json: bool) {
    let (code, message, next_action) = (error.code(), error.message(), remedy(error));
    if as_json {
        let failure =
            json!({ "ok": false, "code": code, "message": message, "next_action": next_action });
        print(&failure.to_string());
    }
    eprintln!("aipm: {}. {next_action}", message.trim_end_matches('.'));
}

/// The checks as a table, and as JSON.
pub(super) fn tabulate(checks: &[Check]) -> (Table, Vec<Value>) {
    let mut table = Table::default();
    let listed = checks.iter().map(|Check { what, outcome }| match outcome {
        Ok(found) => {
            table.row(["ok", what, found]);
            json!({ "what": what, "ok": true, "message": found })
        }
        Err(error) => {
            table.row(["FAULT", what, error.message()]).row(["", "", &remedy(error)]);
            json!({ "what": what, "ok": false, "message": error.message(), "next_action": remedy(error) })
        }
    });
    let listed = listed.collect();
    (table, listed)
}

/// Unlike `println!`, survives `aipm audit | head -1`.
pub(super) fn print(line: &str) {
    let _ = writeln!(io::stdout(), "{line}");
}
