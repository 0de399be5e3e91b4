//! A list of steps as a file, which a person may read, edit and share.

use std::collections::BTreeSet;
use std::fmt;

use crate::api::{Step, Steps, one_value, quoted};
use crate::placeholders::{self, Values};
use crate::{Error, ErrorKind, Result, Window};

const VERSION: &str = "1";
/// These mean something else, or nothing, the next time.
const SHORT_LIVED: &str =
    "element_index root x y hwnd since pid_ended note_after_seq event_after_seq";
/// A shorter value may well be a part of a control's name.
const MIN_TELLING_CHARS: usize = 4;

/// A list of steps that can be run again, with other values for its `{{parameters}}`.
///
/// [`Steps::save_as`](Steps#structfield.save_as) has an engine keep one, and
/// [`RunJob`](crate::api::RunJob) runs it. It prints as its file.
///
/// # Example
///
/// ```
/// use aipm_client::Job;
///
/// let file = "version = 1\napp = chromium\nwindow = Order\n\ntype City {{city}}\nclick Send\n";
/// let job = Job::parse(file.as_bytes())?;
/// assert_eq!(Vec::from_iter(job.parameters()), ["city"]);
/// assert_eq!(job.to_string(), file);
/// # Ok::<(), aipm_client::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Job {
    /// The program that it works in, as a window's `process` names it.
    pub app: Option<String>,
    /// A part of its window's title. Without it, the app must have one window.
    pub window: Option<String>,
    /// An action among them takes only a control that has the whole name, unless it has
    /// `exact=false`.
    pub steps: Vec<Step>,
}

impl Job {
    /// The most bytes in a job's file.
    pub const MAX_BYTES: usize = 64 << 10;

    /// The job that does what this list does, in no app yet.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidParams`] names a step that holds typed text, a value, an index or a point.
    pub fn of(list: &Steps) -> Result<Self> {
        let values = list.with.clone().unwrap_or_default();
        for (at, step) in list.steps.iter().enumerate() {
            check_can_be_saved(step, &values).map_err(|error| list.in_step(at, &error))?;
        }
        let window = match &list.window {
            Window::Titled(title) => Some(title.clone()),
            _ => None,
        };
        window
            .iter()
            .try_for_each(|title| check_holds_no_value("title_contains", title, &values))?;
        Ok(Self { app: None, window, steps: list.steps.clone() })
    }

    /// Reads a job's file: UTF-8, or UTF-16 with a byte order mark, and with any line ends.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidParams`] names the line that is wrong, and [`ErrorKind::LimitReached`] is
    /// for a file that is too large or has too many steps.
    pub fn parse(file: &[u8]) -> Result<Self> {
        if file.len() > Self::MAX_BYTES {
            return Err(too_large(format!("is over {} KiB", Self::MAX_BYTES >> 10)));
        }
        let text = encoding_rs::UTF_8.decode(file).0.replace("\r\n", "\n");
        let lines = text.split(['\n', '\r']).map(|line| line.trim_start_matches('\u{feff}').trim());
        let lines = (1..).zip(lines).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));

        let (mut job, mut version) = (Self { app: None, window: None, steps: Vec::new() }, None);
        for (number, line) in lines {
            job.take_line(number, line, &mut version).map_err(|error| {
                Error::new(error.kind(), format!("line {number}: {}", error.message()))
                    .with_next_action("Correct that line of the job. Nothing was done.")
            })?;
        }
        if job.steps.len() > Steps::MAX_STEPS as usize {
            return Err(too_large(format!("has over {} steps", Steps::MAX_STEPS)));
        } else if job.steps.is_empty() {
            return Err(invalid("the job has no steps").with_next_action("Write one on each line."));
        }
        Ok(job)
    }

    fn take_line(&mut self, number: u32, line: &str, version: &mut Option<String>) -> Result<()> {
        if line.contains([char::REPLACEMENT_CHARACTER, '\0']) {
            return Err(invalid("it is not saved as UTF-8"));
        }
        let (name, value) = line.split_once('=').unwrap_or_default();
        let setting = match &*name.trim().to_lowercase() {
            "version" if value.trim() != VERSION => {
                return Err(invalid("this aipm reads only jobs of version 1"));
            }
            "version" => version,
            _ if version.is_none() => return Err(invalid("a job begins with `version = 1`")),
            "app" => &mut self.app,
            "window" => &mut self.window,
            _ if self.app.is_none() && self.window.is_none() => {
                return Err(invalid("`app = NAME` or `window = TITLE` comes before the steps"));
            }
            _ => return line.parse().map(|step: Step| self.steps.push(step.on_line(number))),
        };
        match setting.replace(one_value(value)?) {
            Some(_) => Err(invalid("an earlier line has set that")),
            None => Ok(()),
        }
    }

    /// The names that it needs a value for.
    pub fn parameters(&self) -> BTreeSet<&str> {
        let of_steps = self.steps.iter().flat_map(Step::arguments).map(|(_, text)| text);
        of_steps.chain(self.window.as_deref()).flat_map(placeholders::names_in).collect()
    }

    /// The list that does the job, in any window that has its title.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidParams`] names a value that is missing or unknown, or a step that is wrong.
    pub fn steps_with(&self, values: Values) -> Result<Steps> {
        let title = self.window.as_ref().or(self.app.as_ref()).cloned().unwrap_or_default();
        let steps = Vec::from_iter(self.steps.iter().cloned().map(Step::exact_by_default));
        let list = Steps::new(Window::titled(title), steps).with(values);
        list.requests().map(|_| list)
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "version = {VERSION}")?;
        for (name, value) in [("app", &self.app), ("window", &self.window)] {
            value.iter().try_for_each(|value| writeln!(f, "{name} = {}", quoted(value)))?;
        }
        writeln!(f)?;
        self.steps.iter().try_for_each(|step| writeln!(f, "{step}"))
    }
}

fn check_can_be_saved(step: &Step, values: &Values) -> Result<()> {
    for (name, text) in step.arguments().filter(|(_, text)| !text.is_empty()) {
        if SHORT_LIVED.split(' ').any(|it| it == name) {
            return Err(invalid(format!("a job cannot keep `{name}`, which holds only this time"))
                .with_next_action("Name the element or the window. Nothing was done."));
        } else if name == "text" && placeholders::literals_in(text).any(|it| !it.trim().is_empty())
        {
            return Err(invalid("a job cannot keep typed text").with_next_action(
                "Write a parameter such as {{city}}, and give its value in `with`. Nothing was done.",
            ));
        } else if name != "intent" {
            check_holds_no_value(name, text, values)?;
        }
    }
    Ok(())
}

fn check_holds_no_value(argument: &str, text: &str, values: &Values) -> Result<()> {
    if text.contains(['\n', '\r']) {
        return Err(invalid(format!("a job cannot keep a line break, as in `{argument}`")));
    }
    let is_held = |value: &str| {
        value.chars().count() >= MIN_TELLING_CHARS
            && placeholders::literals_in(text).any(|literal| literal.contains(value))
    };
    match values.iter().find(|(_, value)| is_held(value)) {
        Some((name, _)) => Err(invalid(format!("`{argument}` spells out the value of `{name}`"))
            .with_next_action(format!("A job keeps no values: write {{{{{name}}}}} there."))),
        None => Ok(()),
    }
}

fn invalid(problem: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidParams, problem)
}

fn too_large(how: String) -> Error {
    Error::new(ErrorKind::LimitReached, format!("the job {how}"))
        .with_next_action("Split it into several.")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::api::StepRequest;

    const FILE: &str = "# Orders\nversion = 1\napp = chromium\nwindow = 'My shop'\n\n\
                        type Città {{city}}\nread {{city}}$\n";

    fn list(arguments: Value) -> Steps {
        serde_json::from_value(arguments).unwrap()
    }

    fn values(city: &str) -> Values {
        [("city".to_owned(), city.to_owned())].into()
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let utf16 = format!("\u{feff}{}", FILE.replace('\n', "\r\n"));
        for saved in [
            format!("\u{feff}{FILE}").into_bytes(),
            FILE.replace('\n', " \t\r\n  ").into_bytes(),
            FILE.replace('\n', "\r").into_bytes(),
            FILE.trim_end().replace("window = 'My shop'", "Window=My shop").into_bytes(),
            utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ] {
            assert_eq!(Job::parse(&saved).unwrap(), Job::parse(FILE.as_bytes()).unwrap());
        }
    }

    #[test]
    fn a_broken_file_names_its_line() {
        for (good, bad, line) in [
            ("version = 1", "version = 2", "line 2"),
            ("version = 1", "", "line 3"),
            ("app = chromium", "window = a", "line 4"),
            ("type Città", "type 'Città", "line 6"),
            ("type Città", "tpye", "line 6"),
            ("read", "read colour=red", "line 7"),
            ("read {{city}}", "read {{town}}", "line 7"),
        ] {
            let job = Job::parse(FILE.replace(good, bad).as_bytes());
            let error = job.and_then(|job| job.steps_with(values("Oslo"))).unwrap_err();
            assert!(error.message().contains(line), "{bad}: {error}");
        }
        let latin1 = Vec::from_iter(FILE.chars().map(|c| c as u8));
        assert!(Job::parse(&latin1).unwrap_err().message().starts_with("line 6"));
    }

    #[test]
    fn a_value_stays_text() {
        let city = "St. John's\" key=enter {{city}}";
        let steps = Job::parse(FILE.as_bytes()).unwrap().steps_with(values(city)).unwrap();
        let [StepRequest::Act(act, _), StepRequest::Read(read)] = &steps.requests().unwrap()[..]
        else {
            panic!("{steps:?}")
        };
        assert_eq!((act.text.as_deref(), &act.key, act.exact), (Some(city), &None, Some(true)));
        assert_eq!(read.grep.as_deref(), Some(r#"St\. John's" key=enter \{\{city\}\}$"#));
    }

    #[test]
    fn what_holds_only_once_or_is_private_is_not_saved() {
        for step in [
            "type City Oslo",
            "keys 'cd {{city}}'",
            "click element_index=3",
            "click x=1 y=2",
            "read since=c1",
            "click OK hwnd=7",
            "wait 'Sent to Oslo'",
        ] {
            let steps = ["type City {{city}}", step];
            let list = list(json!({"hwnd": 1, "do": steps, "with": {"city": "Oslo"}}));
            let error = Job::of(&list).unwrap_err();
            assert!(error.message().starts_with("step 2 of 2"), "{step}: {error}");
        }
    }

    #[test]
    fn braces_are_text_in_a_list_without_values() {
        let steps = list(json!({"hwnd": 1, "do": ["keys {{city}}"]})).requests().unwrap();
        assert!(
            matches!(&steps[0], StepRequest::Keys(it) if it.text.as_deref() == Some("{{city}}"))
        );
    }
}
