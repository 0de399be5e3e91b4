use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::step::StepRequest;
use super::{Done, Observed, OpenedWindow, Step, Waited, WindowText};
use crate::param::{Args, Field, Kind, Param, Source};
use crate::placeholders::{self, Values};
use crate::request::text_pairs;
use crate::{Error, ErrorKind, Request, Result, Window};

type StepList = Vec<Step>;

request! {
    /// Does a whole job in one call: actions, waits and reads, in order. *Extension.*
    ///
    /// The list is checked before its first step runs. A step waits a few seconds for its element,
    /// and the steps follow the app into a dialog and back. The first failure ends the list, and
    /// [`Error::steps_done`] then says how far it got.
    ///
    /// The list has the apps that it acts in to itself, and first waits for any other that has
    /// them. If its engine stops, it goes on with the engine that takes over.
    ///
    /// # Example
    ///
    /// ```no_run
    /// # #[cfg(feature = "http")]
    /// # async fn run(aipm: aipm_client::Client) -> aipm_client::Result<()> {
    /// use aipm_client::api::{Intent, Step};
    /// use aipm_client::{Element, Until, Window};
    ///
    /// let order = [
    ///     Step::type_into(Element::named("City"), "Oslo"),
    ///     Step::act(Intent::Check).element(Element::named("Gift wrap")),
    ///     Step::click(Element::named("Remove")).within("Socks"),
    ///     Step::click(Element::named("Send")),
    ///     Step::wait(Until::new().or_text_contains("Thank you")),
    /// ];
    /// aipm.steps(Window::titled("Order"), order).await?;
    /// # Ok(()) }
    /// ```
    Steps: Post "/ui/steps" -> StepsDone {
        /// The window of the steps that name none.
        window: Window,
        /// Up to 50 steps, in at most [`MAX_BODY_BYTES`](crate::MAX_BODY_BYTES).
        steps: StepList [range(1, Self::MAX_STEPS)],
    }
    optional {
        /// Also reports what the steps changed, as [`Observed::outline`].
        observe: bool,
        /// The values of the `{{parameters}}` in the steps and in the window's title. Without this
        /// and `save_as`, such braces are plain text.
        with: Values [extension()],
        /// If all steps happen, keeps them as a [`Job`](crate::Job) of this name, for [`RunJob`].
        save_as: String [extension()],
        /// Ends the list after this long, with [`ErrorKind::LimitReached`]. By default it takes as
        /// long as its steps do.
        timeout: Duration [range(1, 86_400), not_for_tools()],
        /// Where an earlier engine left this list: [`StepsProgress::bookmark`].
        #[doc(hidden)]
        resume: String [extension(), not_for_tools()],
    }
    impl Request {
        const IS_EXTENSION: bool = true;

        fn time_limit(&self) -> Duration {
            let each = self.requests().unwrap_or_default().into_iter().map(|request| match request {
                StepRequest::Act(act, timeout) => {
                    act.time_limit() + timeout.unwrap_or(Self::LOAD_TIMEOUT)
                }
                StepRequest::Keys(keys) => keys.time_limit(),
                StepRequest::Wait(until) => until.time_limit(),
                StepRequest::Read(read) => read.time_limit(),
                StepRequest::Outline(outline) => outline.time_limit(),
                StepRequest::Find(find) => find.time_limit(),
                StepRequest::Launch(launch) => launch.time_limit(),
            });
            let all: Duration = each.map(|limit| limit + Self::ELEMENT_TIMEOUT).sum();
            all + Self::DEFAULT_WAIT + Self::TURN_TIMEOUT
        }

        fn check(&self) -> Result<()> {
            self.requests().map(drop)
        }
    }
}

impl Steps {
    /// The most steps in one call.
    pub const MAX_STEPS: u32 = 50;
    /// The tool argument that takes the steps as [lines](Step#method.from_str), in place of `steps`.
    pub const LINES: &str = "do";
    /// How long a step waits for its element to be there and enabled.
    pub const ELEMENT_TIMEOUT: Duration = Duration::from_secs(5);
    /// The same while a page is loading.
    pub const LOAD_TIMEOUT: Duration = Duration::from_secs(30);
    /// What a wait's `timeout` is when left out.
    pub const DEFAULT_WAIT: Duration = Duration::from_secs(15);
    /// How long a list waits for an app that another agent has.
    pub const TURN_TIMEOUT: Duration = Duration::from_secs(40);

    /// What each step stands for.
    #[doc(hidden)]
    pub fn requests(&self) -> Result<Vec<StepRequest>> {
        let (window, values) = (self.filled_window()?, self.values());
        let request = |step: &Step| match &values {
            Some(values) => step.clone().filled(values)?.request(&window),
            None => step.request(&window),
        };
        let request = |(at, step)| request(step).map_err(|error| self.in_step(at, &error));
        let requests = self.steps.iter().enumerate().map(request).collect::<Result<_>>()?;
        self.check_values_are_used().map(|()| requests)
    }

    /// Its window, with the values in its title.
    #[doc(hidden)]
    pub fn filled_window(&self) -> Result<Window> {
        match (&self.window, self.values()) {
            (Window::Titled(title), Some(values)) => {
                placeholders::fill("title_contains", title, &values).map(Window::Titled)
            }
            (window, _) => Ok(window.clone()),
        }
    }

    /// `None` for a list in which braces are plain text.
    fn values(&self) -> Option<Values> {
        self.with.clone().or_else(|| self.save_as.as_ref().map(|_| Values::new()))
    }

    /// A value that no step takes is a slip, and the job would not do what was meant.
    fn check_values_are_used(&self) -> Result<()> {
        let title = if let Window::Titled(title) = &self.window { title } else { "" };
        let texts = self.steps.iter().flat_map(Step::arguments).map(|(_, text)| text);
        let used = BTreeSet::from_iter(texts.chain([title]).flat_map(placeholders::names_in));
        let Some((unused, _)) =
            self.with.iter().flatten().find(|(name, _)| !used.contains(&***name))
        else {
            return Ok(());
        };
        let used = Vec::from_iter(used).join(", ");
        let message = format!("no step has the parameter {unused:?}: they have [{used}]");
        Err(Error::new(ErrorKind::InvalidParams, message))
    }

    /// The error of the step at this index, as an error of the list.
    #[doc(hidden)]
    pub fn in_step(&self, at: usize, error: &Error) -> Error {
        let line = self.steps.get(at).and_then(|step| step.line);
        let line = line.map(|line| format!(", on line {line}")).unwrap_or_default();
        let message = format!("step {} of {}{line}: {}", at + 1, self.steps.len(), error.message());
        error.clone().with_message(message)
    }
}

request! {
    /// Runs a [`Job`](crate::Job) that was saved, as the list of steps that it is. *Extension.*
    ///
    /// # Example
    ///
    /// ```no_run
    /// # #[cfg(feature = "http")]
    /// # async fn run(aipm: aipm_client::Client) -> aipm_client::Result<()> {
    /// aipm.run_job("order").with([("city".into(), "Oslo".into())]).await?;
    /// # Ok(()) }
    /// ```
    RunJob: Post "/ui/steps" -> StepsDone, 86_400 s {
        /// The name that it was saved as.
        job: String [range(1, 255), extension()],
    }
    optional {
        /// The values of its `{{parameters}}`.
        with: Values,
        /// Another window than the job's own.
        window: Window,
        /// As for [`Steps`].
        observe: bool,
        /// As for [`Steps`].
        timeout: Duration [range(1, 86_400), not_for_tools()],
        /// A job's file, to run in place of a saved one. `job` then only names it in errors.
        file: String [in_body(), not_for_tools()],
        /// As for [`Steps`].
        #[doc(hidden)]
        resume: String [not_for_tools()],
    }
    impl Request {
        const IS_EXTENSION: bool = true;
    }
}

/// A request that runs steps, and that another engine can go on with.
#[doc(hidden)]
pub trait Resumable: Request<Reply = StepsDone> {
    /// Its `timeout` and its `resume`.
    fn place(&mut self) -> (&mut Option<Duration>, &mut Option<String>);

    fn name_step(&self, at: usize, error: &Error) -> Error;
}

impl Resumable for Steps {
    fn place(&mut self) -> (&mut Option<Duration>, &mut Option<String>) {
        (&mut self.timeout, &mut self.resume)
    }

    fn name_step(&self, at: usize, error: &Error) -> Error {
        self.in_step(at, error)
    }
}

impl Resumable for RunJob {
    fn place(&mut self) -> (&mut Option<Duration>, &mut Option<String>) {
        (&mut self.timeout, &mut self.resume)
    }

    fn name_step(&self, at: usize, error: &Error) -> Error {
        error.clone().with_message(format!("step {}: {}", at + 1, error.message()))
    }
}

impl Field for StepList {
    fn write(&self, param: Param, args: &mut Args) -> Result<()> {
        let mut objects = Vec::new();
        for (at, step) in self.iter().enumerate() {
            objects.push(step.to_json().map_err(|problem| bad_step(at, self.len(), problem))?);
        }
        args.0.push((Self::params(param)[0], Value::Array(objects).to_string()));
        Ok(())
    }

    fn read(param: Param, source: &Source<'_>) -> Result<Option<Self>> {
        let mut given =
            Self::params(param).into_iter().filter_map(|it| Some((it, source.text(it.name)?)));
        let Some((param @ Param { name, .. }, json)) = given.next() else { return Ok(None) };
        if given.next().is_some() {
            return Err(Error::new(ErrorKind::InvalidParams, "give `steps` or `do`, not both"));
        }
        let list: Vec<Value> = serde_json::from_str(json).map_err(|_| param.refuse(name))?;
        let count = list.len();
        if !(1..=Steps::MAX_STEPS as usize).contains(&count) {
            let message =
                format!("`{name}` has {count} steps, and takes 1 to {}", Steps::MAX_STEPS);
            return Err(Error::new(ErrorKind::InvalidParams, message));
        }
        let step = |(at, json)| match json {
            Value::Object(object) => Ok(Step::of(text_pairs(object))),
            Value::String(line) => {
                line.parse().map_err(|it: Error| bad_step(at, count, it.message()))
            }
            _ => Err(bad_step(at, count, "it is not an object or a line")),
        };
        list.into_iter().enumerate().map(step).collect::<Result<_>>().map(Some)
    }

    fn params(param: Param) -> Vec<Param> {
        let objects = Param { kind: Kind::List(Step::params), required: false, ..param.in_body() };
        vec![objects, Param { kind: Kind::Lines, ..Param::new(Steps::LINES).not_sent() }]
    }

    fn missing(_: Param, _: &Source<'_>) -> Error {
        Error::new(ErrorKind::InvalidParams, "`steps` or `do` is required")
    }
}

fn bad_step(at: usize, count: usize, problem: &str) -> Error {
    Error::new(ErrorKind::InvalidParams, format!("step {} of {count}: {problem}", at + 1))
}

reply! {
    /// The answer to [`Steps`].
    StepsDone {
        /// How many steps happened.
        done: u32 [always],
        /// What the waits and reads gave, and what the actions had to say.
        results: Vec<StepResult>,
        /// The windows and dialogs that the steps have left open. With `observe`, see `observed`.
        opened: Vec<OpenedWindow>,
        /// What the app's pages have announced since the action before the list, such as a toast.
        announced: Vec<String>,
        /// With `observe`: what changed from before the first step.
        observed: Option<Observed>,
        /// With `save_as`: the job's name, once it is kept.
        saved: Option<String>,
        /// Why it was not kept.
        note: Option<String>,
    }

    /// What one step gave.
    StepResult {
        /// Its number, from 1.
        step: u32 [always],
        /// An action's reply, when it says more than that it happened.
        acted: Option<Done>,
        /// A wait's reply.
        waited: Option<Waited>,
        /// A read's reply.
        read: Option<WindowText>,
        /// An outline's reply, or what a search found, as the lines of an outline.
        tree: Option<super::Tree>,
        /// A launch's reply.
        launched: Option<super::Launched>,
    }
}

/// What an engine says while it runs a list, so that the list can outlive the engine.
#[doc(hidden)]
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StepsProgress {
    pub done: u32,
    /// What the last of those steps gave. It is said once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<StepResult>,
    /// Whether the next step's action has begun, and so must not be sent again.
    pub acting: bool,
    /// What another engine needs to go on from here.
    pub bookmark: String,
}

impl StepsProgress {
    /// What a client accepts to get a line of JSON for each, and then a [`StepsLine::Reply`].
    pub const MEDIA_TYPE: &str = "application/x-ndjson";
}

/// A line of an answer that has progress.
#[doc(hidden)]
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepsLine {
    Progress(Box<StepsProgress>),
    /// The last line: the answer as it would be without progress.
    Reply {
        status: u16,
        body: Value,
    },
}

/// Is given each [`StepsProgress`] of a list.
#[doc(hidden)]
#[derive(Clone)]
pub struct OnProgress(pub Arc<dyn Fn(StepsProgress) + Send + Sync>);

impl fmt::Debug for OnProgress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OnProgress")
    }
}

impl Error {
    /// How far a list of [`Steps`] got. `None` when it was refused whole, before any step.
    pub fn steps_done(&self) -> Option<StepsDone> {
        let mut details = self.details().clone();
        details.retain(|name, _| ["done", "results", "observed"].contains(&name.as_str()));
        details.contains_key("done").then(|| serde_json::from_value(details.into()).ok())?
    }
}
