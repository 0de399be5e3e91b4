//! Replies as lines for a terminal: the answer on standard output, and remarks on standard error.

use aipm_client::api::*;
use aipm_client::{Error, Remedy};
use serde::Serialize;
use serde_json::{Value, json};

use crate::cli::output::print;
use crate::cli::table::Table;
use crate::ui::{found_line, outline};

#[derive(Default)]
pub(super) struct Lines {
    answer: Vec<String>,
    remarks: Vec<String>,
}

pub(super) trait Plain {
    fn plain(&self) -> Lines;
}

impl Lines {
    fn of(answer: impl IntoIterator<Item = String>) -> Self {
        Self {
            answer: answer.into_iter().filter(|it| !it.is_empty()).collect(),
            remarks: Vec::new(),
        }
    }

    fn remark(mut self, remark: impl Into<Option<String>>) -> Self {
        self.remarks.extend(remark.into());
        self
    }

    /// Remarks on each field of a reply but those that are told already, or go without saying.
    fn and_the_rest(mut self, reply: &impl Serialize, told: &str) -> Self {
        let Value::Object(fields) = json!(reply) else { return self };
        for (name, value) in
            fields.into_iter().filter(|(name, _)| !told.split(' ').any(|it| it == name))
        {
            self.remarks.push(match value {
                Value::String(text) if ["note", "next_action"].contains(&&*name) => text,
                Value::String(text) => format!("{name}: {text}"),
                value => format!("{name}: {value}"),
            });
        }
        self
    }

    fn add(&mut self, more: Self, before_remarks: &str) {
        self.answer.extend(more.answer);
        self.remarks.extend(more.remarks.iter().map(|it| format!("{before_remarks}{it}")));
    }

    pub(super) fn print(self) {
        // Text from the screen must not steer the terminal.
        let safe =
            |text: &str| text.replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}");
        self.answer.iter().for_each(|it| print(&safe(it)));
        self.remarks.iter().for_each(|it| eprintln!("aipm: {}", safe(it)));
    }
}

impl Plain for WindowList {
    fn plain(&self) -> Lines {
        let mut table = Table::default();
        for WindowInfo { hwnd, process, title, focused, .. } in &self.windows {
            let app = process.as_deref().unwrap_or("?");
            table.row([&hwnd.to_string(), app, title, if *focused { "(focused)" } else { "" }]);
        }
        Lines::of([table.render().trim_end().to_owned()]).and_the_rest(self, "windows")
    }
}

impl Plain for WindowText {
    fn plain(&self) -> Lines {
        let cursor = self.cursor.as_ref().map(|it| format!("cursor {it}"));
        Lines::of([self.text.clone()])
            .remark((self.matches == Some(0)).then(|| "No line matches.".to_owned()))
            .and_the_rest(
                self,
                "text chars matches source cursor scrolled replaced below truncated",
            )
            .remark(cursor)
    }
}

impl Plain for Found {
    fn plain(&self) -> Lines {
        let next = self.offset as usize + self.elements.len();
        let more =
            self.has_more.then(|| format!("{} match: go on with --offset {next}.", self.total));
        Lines::of(self.elements.iter().map(found_line))
            .remark((self.total == 0).then(|| "No element matches.".to_owned()).or(more))
            .and_the_rest(self, "elements total offset limit has_more truncated")
    }
}

impl Plain for Tree {
    fn plain(&self) -> Lines {
        Lines::of(self.outline.clone())
            .remark((self.outline.as_deref() == Some("")).then(|| "No element matches.".to_owned()))
            .and_the_rest(self, "outline nodes truncated")
    }
}

impl Plain for Waited {
    fn plain(&self) -> Lines {
        let seen = self.line.clone().or(self.title.clone()).or(self.element.as_ref().map(outline));
        Lines::of(seen.or(self.condition.map(|it| it.to_string())))
            .remark((!self.satisfied).then(|| "It did not come in time.".to_owned()))
            .and_the_rest(self, "satisfied condition line title element waited_s cursor hwnd")
    }
}

impl Plain for StepsDone {
    fn plain(&self) -> Lines {
        let mut all = Lines::default();
        for StepResult { step, acted, waited, read, tree, launched, .. } in &self.results {
            let read = read.clone().map(|mut read| {
                read.cursor.take_if(|_| read.source.is_none());
                read.plain()
            });
            let acted = acted.as_ref().map(|it| Lines::default().and_the_rest(it, "ok"));
            let launched = launched.as_ref().map(|it| Lines::default().and_the_rest(it, "app"));
            let said = [
                read,
                waited.as_ref().map(Plain::plain),
                tree.as_ref().map(Plain::plain),
                acted,
                launched,
            ];
            said.into_iter().flatten().for_each(|it| all.add(it, &format!("step {step}: ")));
        }
        if let Some(observed) = &self.observed {
            let changes = Lines::of(observed.outline.iter().chain(&observed.text).cloned());
            all.add(changes.and_the_rest(observed, "outline text truncated"), "");
        }
        all.remarks.extend(self.opened.iter().map(|OpenedWindow { hwnd, title, .. }| {
            format!(
                "The window {title:?} has opened, and may be asking something: `aipm read {hwnd}`."
            )
        }));
        all.and_the_rest(self, "done results observed opened")
    }
}

impl Plain for Error {
    fn plain(&self) -> Lines {
        let cause = format!("{}. {}", self.message().trim_end_matches('.'), advice(self));
        let told = "error done results observed waited";
        Lines::default().remark(cause).and_the_rest(self.details(), told)
    }
}

/// An error's next step, with its remedy as a command.
pub(super) fn advice(error: &Error) -> String {
    error.next_action_with(|remedy| match remedy {
        Remedy::ListWindows => "`aipm windows`",
        Remedy::ReadWindow => "`aipm read`",
        Remedy::Find => "`aipm find`",
        Remedy::Wait => "`aipm wait`",
        Remedy::GetTree => "`aipm do WINDOW outline`",
        Remedy::HealthCheck => "`aipm doctor`",
        Remedy::Drag => "`aipm call ui_drag`",
        _ => "`aipm do`",
    })
}
