//! By which means an action is done. An intent lists the ways that it has, and a [`Plan`] tries them.

use aipm_client::api::Mechanism;
use aipm_client::{Error, Result};
use futures_util::future::BoxFuture;

use crate::platform::Answer;
use crate::util::internal_error;

/// The means that a request allows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Means {
    #[default]
    Any,
    /// The element tools promise never to move the focus or the pointer.
    AppOnly,
}

/// How one way ended. An `Err` beside it ends the action, since the app may have been touched.
pub(super) enum Attempt {
    Done(Outcome),
    /// It did not work, and the app is as it was.
    Declined(Error),
    /// It has nothing to offer for this element.
    NotApplicable,
}

/// What came of an action.
#[derive(Default)]
pub(super) struct Outcome {
    /// `None` when there was nothing to do.
    pub(super) mechanism: Option<Mechanism>,
    /// What the element now holds, if that is not just what was asked for.
    pub(super) value: Option<String>,
    /// Whether a view can be scrolled further, if that is known.
    pub(super) more: Option<bool>,
    pub(super) tooltip: Option<String>,
    pub(super) note: Option<String>,
}

/// The ways to do one action, best first. None begins before those ahead of it have declined.
#[derive(Default)]
pub(super) struct Plan<'a> {
    means: Means,
    ways: Vec<(Mechanism, BoxFuture<'a, Result<Attempt>>)>,
}

impl Attempt {
    pub(super) fn done() -> Self {
        Self::with_value(None)
    }

    pub(super) fn with_value(value: Option<String>) -> Self {
        Self::Done(Outcome { value, ..Outcome::default() })
    }
}

impl From<Answer> for Attempt {
    fn from(answer: Answer) -> Self {
        if answer.is_accepted() { Self::done() } else { Self::NotApplicable }
    }
}

impl<'a> Plan<'a> {
    pub(super) fn new(means: Means) -> Self {
        Self { means, ways: Vec::new() }
    }

    /// Adds a way through accessibility, which needs neither the focus nor the pointer.
    pub(super) fn app(mut self, way: impl Future<Output = Result<Attempt>> + Send + 'a) -> Self {
        self.ways.push((Mechanism::Accessibility, Box::pin(way)));
        self
    }

    /// Adds a way with the keyboard or the pointer, if those are allowed.
    pub(super) fn real_input(
        mut self,
        way: impl Future<Output = Result<Attempt>> + Send + 'a,
    ) -> Self {
        if self.means == Means::Any {
            self.ways.push((Mechanism::RealInput, Box::pin(way)));
        }
        self
    }

    /// If all decline, the error is that of the last.
    pub(super) async fn run(self) -> Result<Outcome> {
        let mut refusal = None;
        for (mechanism, way) in self.ways {
            match way.await? {
                Attempt::Done(outcome) => {
                    return Ok(Outcome { mechanism: Some(mechanism), ..outcome });
                }
                Attempt::Declined(error) => refusal = Some(error),
                Attempt::NotApplicable => {}
            }
        }
        Err(refusal.unwrap_or_else(internal_error))
    }
}
