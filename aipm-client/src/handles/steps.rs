//! A builder for a list of steps.

use std::pin::Pin;

use super::window::WindowHandle;
use crate::api::{Intent, Step, Steps, StepsDone};
use crate::{Element, Result, Role, Until};

/// A whole job that the engine does in one call. Add its steps, then `await` it. *Extension.*
///
/// The list is checked before its first step runs. Each step waits a few seconds for its element,
/// and the steps follow the app into a dialog and back. The first failure ends the list, and
/// [`Error::steps_done`](crate::Error::steps_done) then says how far it got.
///
/// Names are matched as in [`Act`](crate::api::Act). Unlike a locator's, one may be a part of the
/// element's name if nothing has it as its whole name.
///
/// # Example
///
/// ```no_run
/// # async fn run(order: aipm_client::WindowHandle) -> aipm_client::Result<()> {
/// use aipm_client::Role;
///
/// order
///     .steps()
///     .fill(Role::Edit, "City", "Oslo")
///     .check(Role::CheckBox, "Gift wrap")
///     .click(Role::Button, "Remove").within("Socks")
///     .click(Role::Button, "Send")
///     .click(Role::Button, "Yes") // in the dialog that opened
///     .wait_for_text("Thank you")
///     .await?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is done until the steps are run"]
pub struct StepsBuilder<W = WindowHandle> {
    pub(crate) window: W,
    pub(crate) steps: Steps,
}

impl WindowHandle {
    /// Begins a list of steps in this window.
    pub fn steps(&self) -> StepsBuilder {
        StepsBuilder { window: self.clone(), steps: Steps::new(self, []) }
    }
}

impl<W> StepsBuilder<W> {
    /// Any step.
    pub fn step(mut self, step: Step) -> Self {
        self.steps.steps.push(step);
        self
    }

    /// Clicks an element.
    pub fn click(self, role: Role, name: impl Into<String>) -> Self {
        self.step(Step::click(Element::named(name)).role(role))
    }

    /// Replaces an element's text.
    pub fn fill(self, role: Role, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.step(Step::type_into(Element::named(name), text).role(role))
    }

    /// Picks one of an element's options.
    pub fn select(self, role: Role, name: impl Into<String>, option: impl Into<String>) -> Self {
        self.step(Step::select(Element::named(name), option).role(role))
    }

    /// Puts an element's mark on, unless it is on.
    pub fn check(self, role: Role, name: impl Into<String>) -> Self {
        self.step(Step::act(Intent::Check).element(Element::named(name)).role(role))
    }

    /// Takes an element's mark off, unless it is off.
    pub fn uncheck(self, role: Role, name: impl Into<String>) -> Self {
        self.step(Step::act(Intent::Uncheck).element(Element::named(name)).role(role))
    }

    /// Keeps the step before it to the row, group or dialog that has this text. After anything but
    /// an action on an element, it makes the list invalid.
    pub fn within(mut self, text: impl Into<String>) -> Self {
        let last = self.steps.steps.pop().unwrap_or_else(Step::read);
        self.step(last.within(text))
    }

    /// Types into whatever has the keyboard.
    pub fn type_text(self, text: impl Into<String>) -> Self {
        self.step(Step::type_text(text))
    }

    /// Presses a key, such as `enter` or `ctrl+s`.
    pub fn press(self, key: impl Into<String>) -> Self {
        self.step(Step::press(key))
    }

    /// Waits until a line contains this, in the window or in a dialog that it opened. For a time
    /// limit of your own, give [`step`](Self::step) a [`Step::wait`].
    pub fn wait_for_text(self, text: impl Into<String>) -> Self {
        self.step(Step::wait(Until::new().or_text_contains(text)))
    }

    /// Reads the window's text, into [`StepResult::read`](crate::api::StepResult::read).
    pub fn read(self) -> Self {
        self.step(Step::read())
    }

    /// Also reports what the steps changed, as [`StepsDone::observed`].
    pub fn observe(mut self) -> Self {
        self.steps.observe = Some(true);
        self
    }
}

impl IntoFuture for StepsBuilder {
    type Output = Result<StepsDone>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { self.window.send(self.steps).await })
    }
}
