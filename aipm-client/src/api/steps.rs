use std::time::Duration;

use super::step::StepRequest;
use super::{Done, Observed, Step, Waited, WindowText};
use crate::param::{Args, Field, Kind, Param, Source};
use crate::request::text_pairs;
use crate::{Error, ErrorKind, Result, Window};

type StepList = Vec<Step>;

request! {
    /// Does a whole job in one call: actions, waits and reads, in order. *Extension.*
    ///
    /// The list is checked before its first step runs. A step waits a few seconds for its element,
    /// and the steps follow the app into a dialog and back. The first failure ends the list, and
    /// [`Error::steps_done`] then says how far it got.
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
    }
    impl Request {
        const IS_EXTENSION: bool = true;

        fn time_limit(&self) -> Duration {
            let each = self.requests().unwrap_or_default().into_iter().map(|request| match request {
                StepRequest::Act(act) => act.time_limit(),
                StepRequest::Keys(keys) => keys.time_limit(),
                StepRequest::Wait(until) => until.time_limit(),
                StepRequest::Read(read) => read.time_limit(),
            });
            each.map(|limit| limit + Self::ELEMENT_TIMEOUT).sum::<Duration>() + Self::DEFAULT_WAIT
        }

        fn check(&self) -> Result<()> {
            self.requests().map(drop)
        }
    }
}

impl Steps {
    /// The most steps in one call.
    pub const MAX_STEPS: u32 = 50;
    /// How long a step waits for its element to be there and enabled.
    pub const ELEMENT_TIMEOUT: Duration = Duration::from_secs(5);
    /// What a wait's `timeout` is when left out.
    pub const DEFAULT_WAIT: Duration = Duration::from_secs(15);

    /// What each step stands for.
    #[doc(hidden)]
    pub fn requests(&self) -> Result<Vec<StepRequest>> {
        let request = |(at, step): (usize, &Step)| {
            step.request(&self.window).map_err(|error| self.in_step(at, &error))
        };
        self.steps.iter().enumerate().map(request).collect()
    }

    /// The error of the step at this index, as an error of the list.
    #[doc(hidden)]
    pub fn in_step(&self, at: usize, error: &Error) -> Error {
        let message = format!("step {} of {}: {}", at + 1, self.steps.len(), error.message());
        error.clone().with_message(message)
    }
}

impl Field for StepList {
    fn write(&self, param: Param, args: &mut Args) -> Result<()> {
        let mut objects = Vec::new();
        for (at, step) in self.iter().enumerate() {
            objects.push(step.to_json().map_err(|problem| bad_step(at, self.len(), problem))?);
        }
        args.0.push((Self::params(param)[0], serde_json::Value::Array(objects).to_string()));
        Ok(())
    }

    fn read(param: Param, source: &Source<'_>) -> Result<Option<Self>> {
        let Some(json) = source.text(param.name) else { return Ok(None) };
        let list: Vec<serde_json::Value> =
            serde_json::from_str(json).map_err(|_| Self::params(param)[0].refuse(param.name))?;
        let count = list.len();
        if !(1..=Steps::MAX_STEPS as usize).contains(&count) {
            let message = format!("`steps` has {count} steps, and takes 1 to {}", Steps::MAX_STEPS);
            return Err(Error::new(ErrorKind::InvalidParams, message));
        }
        let step = |(at, json)| match json {
            serde_json::Value::Object(object) => Ok(Step::of(text_pairs(object))),
            _ => Err(bad_step(at, count, "it is not an object")),
        };
        list.into_iter().enumerate().map(step).collect::<Result<_>>().map(Some)
    }

    fn params(param: Param) -> Vec<Param> {
        vec![Param { kind: Kind::List(Step::params), ..param }]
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
        /// With `observe`: what changed from before the first step.
        observed: Option<Observed>,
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
    }
}

impl Error {
    /// How far a list of [`Steps`] got. `None` when it was refused whole, or no reply came.
    pub fn steps_done(&self) -> Option<StepsDone> {
        let mut details = self.details().clone();
        details.retain(|name, _| ["done", "results", "observed"].contains(&name.as_str()));
        details.contains_key("done").then(|| serde_json::from_value(details.into()).ok())?
    }
}
