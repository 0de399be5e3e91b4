//! The options of each command, and the request that they make.

use std::path::{self, Path, PathBuf};
use std::time::Duration;

use aipm_client::api::{self, ReadWindow, RunJob, Step, Steps};
use aipm_client::{Cursor, Error, Job, Until, Window};
use clap::{ArgGroup, Args};

use super::failure::{Failure, wrong};
use super::input::{self, STANDARD_INPUT, named_values, standard_input};
use crate::cli::output::system_refused;
use crate::store::{folder, read_job_file};

const WINDOW: &str = "A part of its title, or its number from `aipm windows`";

pub(super) const STEPS_HELP: &str = "\
Steps:
  click NAME     also double_click, right_click, hover, check, uncheck, expand, collapse, focus, scroll
  type NAME TEXT, select NAME OPTION, keys TEXT, press KEY
  wait TEXT, read [REGEX], find NAME, outline, launch APP [FILE]
Quote a value that has spaces. Add other arguments as name=value: role=Edit within=Socks key=enter

Examples:
  aipm do Order \"type City 'New York'\" 'click Send' 'wait Thanks'
  aipm do Order 'type City {{city}}' 'click Send' --set city=Oslo --save-as order
  aipm do Bank 'type Password secret=bank key=enter' read";

#[derive(Args)]
pub(in crate::cli) struct Read {
    #[arg(help = WINDOW, value_parser = input::window)]
    window: Window,
    /// Only the lines that match this
    regex: Option<String>,
    /// With REGEX: this many lines around each match
    #[arg(long, short = 'C', value_name = "N")]
    context: Option<u32>,
    /// Only the last lines
    #[arg(long, value_name = "N")]
    tail: Option<u32>,
    /// Only what is new since the read that gave this cursor
    #[arg(long, value_name = "CURSOR")]
    since: Option<String>,
    /// Only these cells of a sheet, such as A1:C20
    #[arg(long)]
    range: Option<String>,
    /// Leave out a page's header, navigation and footer
    #[arg(long)]
    main: bool,
    /// The most characters to print [default: 20000]
    #[arg(long, value_name = "N")]
    max_chars: Option<u32>,
}

impl Read {
    pub(super) fn request(self) -> ReadWindow {
        let mut read = ReadWindow::new(self.window).main(self.main);
        (read.grep, read.context, read.tail) = (self.regex, self.context, self.tail);
        (read.since, read.range, read.max_chars) =
            (self.since.map(Cursor::from), self.range, self.max_chars);
        read
    }
}

#[derive(Args)]
pub(in crate::cli) struct Find {
    #[arg(help = WINDOW, value_parser = input::window)]
    window: Window,
    /// A part of the element's name [default: any control]
    name: Option<String>,
    /// Such as Button, Edit, CheckBox or MenuItem
    #[arg(long)]
    role: Option<String>,
    /// Text in its row, group or dialog
    #[arg(long, value_name = "TEXT")]
    within: Option<String>,
    /// How many matches to skip
    #[arg(long, value_name = "N")]
    offset: Option<u32>,
}

impl Find {
    pub(super) fn request(self) -> api::Find {
        let mut find = api::Find::new(self.window);
        (find.name_contains, find.role) = (self.name, self.role);
        (find.within, find.offset) = (self.within, self.offset);
        find
    }
}

#[derive(Args)]
#[command(group = ArgGroup::new("condition").required(true).multiple(true).args([
    "text", "matches", "element", "gone", "ended", "closed", "title", "process_ended", "file",
]))]
pub(in crate::cli) struct Wait {
    #[arg(help = WINDOW, value_parser = input::window)]
    window: Option<Window>,
    /// Until a line of the window has this
    text: Option<String>,
    /// Until a line matches this
    #[arg(long, value_name = "REGEX")]
    matches: Option<String>,
    /// Only text counts that is new since this cursor
    #[arg(long, value_name = "CURSOR")]
    since: Option<String>,
    /// Until the window has an element of this name
    #[arg(long, value_name = "NAME")]
    element: Option<String>,
    /// Until it has none of this name
    #[arg(long, value_name = "NAME")]
    gone: Option<String>,
    /// Until the terminal's command has ended
    #[arg(long)]
    ended: bool,
    /// Until the window has closed
    #[arg(long)]
    closed: bool,
    /// Until any window has this in its title
    #[arg(long)]
    title: Option<String>,
    /// Until no process has this in its name
    #[arg(long, value_name = "NAME")]
    process_ended: Option<String>,
    /// Until this file exists
    #[arg(long)]
    file: Option<PathBuf>,
    /// When to give up
    #[arg(long, value_name = "SECONDS", default_value_t = 50)]
    timeout: u32,
}

impl Wait {
    pub(super) fn request(self) -> Result<Until, Failure> {
        let mut until = Until::new().timeout(Duration::from_secs(self.timeout.into()));
        (until.window, until.text_contains, until.text_matches) =
            (self.window, self.text, self.matches);
        (until.element_appears, until.element_gone) = (self.element, self.gone);
        (until.command_ended, until.window_closed) =
            (self.ended.then_some(true), self.closed.then_some(true));
        (until.window_titled, until.process_ended) = (self.title, self.process_ended);
        until.since = self.since.map(Cursor::from);
        until.file_exists = self.file.map(path::absolute).transpose().map_err(system_refused)?;
        Ok(until)
    }
}

#[derive(Args)]
struct Parameters {
    /// The value of {{NAME}}. The value - is standard input
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Also print what the steps changed
    #[arg(long)]
    observe: bool,
}

#[derive(Args)]
pub(in crate::cli) struct Do {
    #[arg(help = WINDOW, value_parser = input::window)]
    window: Window,
    /// Each step as one argument, or - for a step on each line of standard input
    #[arg(required = true, value_name = "STEP")]
    steps: Vec<String>,
    /// If all steps happen, keep them as a job for `aipm replay`
    #[arg(long, value_name = "NAME")]
    save_as: Option<String>,
    #[command(flatten)]
    parameters: Parameters,
}

impl Do {
    pub(super) fn request(self) -> Result<Steps, Failure> {
        let lines = match &self.steps[..] {
            [only] if only == STANDARD_INPUT => standard_input()?
                .lines()
                .filter(|it| !it.trim().is_empty())
                .map(str::to_owned)
                .collect(),
            _ => self.steps,
        };
        let parse = |(number, line): (u32, &String)| {
            let problem =
                |it: Error| wrong(format!("step {number} of {}: {}", lines.len(), it.message()));
            line.parse().map_err(problem)
        };
        let steps: Vec<Step> = (1..).zip(&lines).map(parse).collect::<Result<_, _>>()?;
        let mut list = Steps::new(self.window, steps).observe(self.parameters.observe);
        list.with = Some(named_values(&self.parameters.set)?).filter(|it| !it.is_empty());
        list.save_as = self.save_as;
        Ok(list)
    }
}

#[derive(Args)]
pub(in crate::cli) struct Replay {
    /// A saved job's name, or the path of a job's file, which has a dot or a slash
    #[arg(value_name = "NAME|FILE")]
    job: String,
    /// Another window than the job's own
    #[arg(long, value_parser = input::window)]
    window: Option<Window>,
    #[command(flatten)]
    parameters: Parameters,
}

impl Replay {
    pub(super) fn request(self) -> Result<RunJob, Failure> {
        let is_file = self.job.contains(|c| c == '.' || path::is_separator(c));
        let mut run = match is_file {
            true => RunJob::new("file").file(text_of(Path::new(&self.job))?),
            false => RunJob::new(self.job),
        };
        run.window = self.window;
        Ok(run.with(named_values(&self.parameters.set)?).observe(self.parameters.observe))
    }
}

/// Line for line as in the file, so that the engine's errors name the right one.
fn text_of(path: &Path) -> Result<String, Error> {
    let bytes = read_job_file(path)
        .map_err(|error| folder::failure(path, &error).with_next_action("Check the path."))?;
    Job::parse(&bytes).map(|_| encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
