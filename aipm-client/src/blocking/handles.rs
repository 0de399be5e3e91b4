//! Handles whose methods block.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Runtime;

use super::subscription::Subscription;
use crate::api::{Act, Direction, Done, Intent, Managed, Node, StepsDone, WindowInfo};
use crate::{Hwnd, Rect, Result, Role, State, StepsBuilder, Window};

/// A [`WindowHandle`](crate::WindowHandle) whose methods block.
#[derive(Clone, Debug)]
pub struct WindowHandle {
    pub(super) inner: crate::WindowHandle,
    pub(super) runtime: Arc<Runtime>,
}

/// An [`ElementLocator`](crate::ElementLocator) whose methods block.
#[derive(Clone, Debug)]
#[must_use = "a locator does nothing until it is used"]
pub struct ElementLocator {
    inner: crate::ElementLocator,
    runtime: Arc<Runtime>,
}

mirror! {
    WindowHandle
    makes {
        fn with_timeout(timeout: Duration) -> Self;
        fn element(role: Role, name: impl Into<String>) -> ElementLocator;
        fn by_role(role: Role) -> ElementLocator;
        fn by_name(name: impl Into<String>) -> ElementLocator;
    }
    blocks {
        fn info() -> WindowInfo;
        fn text() -> String;
        fn wait_for_text(text: impl Into<String>) -> String;
        fn wait_closed() -> ();
        fn focus() -> ();
        fn type_text(text: impl Into<String>) -> ();
        fn press(key: impl Into<String>) -> ();
        fn close() -> Managed;
        fn minimize() -> ();
        fn maximize() -> ();
        fn restore() -> ();
        fn set_rect(rect: Rect) -> ();
    }
    subscribes {
        fn follow_from_now() -> String;
    }
}

mirror! {
    ElementLocator
    makes {
        fn containing(text: impl Into<String>) -> Self;
        fn within(text: impl Into<String>) -> Self;
        fn nth(position: usize) -> Self;
        fn with_timeout(timeout: Duration) -> Self;
    }
    blocks {
        fn wait() -> Node;
        fn wait_for(state: State) -> Node;
        fn wait_for_value(value: impl Into<String>) -> ();
        fn wait_gone() -> ();
        fn value() -> String;
        fn is_checked() -> bool;
        fn is(state: State) -> bool;
        fn all() -> Vec<Node>;
        fn click() -> Done;
        fn double_click() -> Done;
        fn right_click() -> Done;
        fn hover() -> Done;
        fn fill(text: impl Into<String>) -> Done;
        fn fill_secret(name: impl Into<String>) -> Done;
        fn select(option: impl Into<String>) -> Done;
        fn check() -> Done;
        fn uncheck() -> Done;
        fn expand() -> Done;
        fn collapse() -> Done;
        fn focus() -> Done;
        fn press(key: impl Into<String>) -> Done;
        fn scroll(direction: Direction) -> Done;
        fn scroll_into_view() -> Done;
        fn act(intent: Intent, options: impl FnOnce(Act) -> Act) -> Done;
    }
    subscribes {}
}

impl WindowHandle {
    /// Its id.
    pub fn hwnd(&self) -> Hwnd {
        self.inner.hwnd()
    }

    /// Begins a list of steps, which [`run`](StepsBuilder::run) ends.
    pub fn steps(&self) -> StepsBuilder<Self> {
        StepsBuilder { window: self.clone(), steps: self.inner.steps().steps }
    }

    /// See the async [`follow`](crate::WindowHandle::follow).
    pub fn follow(&self) -> Subscription<String> {
        Subscription::new(self.inner.follow(), &self.runtime)
    }
}

impl ElementLocator {
    /// See the async [`drag_to`](crate::ElementLocator::drag_to).
    ///
    /// # Errors
    ///
    /// As there.
    pub fn drag_to(&self, target: &Self) -> Result<Done> {
        self.runtime.block_on(self.inner.drag_to(&target.inner))
    }
}

impl StepsBuilder<WindowHandle> {
    /// Does the steps of a blocking handle.
    ///
    /// # Errors
    ///
    /// That of the first step to fail.
    pub fn run(self) -> Result<StepsDone> {
        let Self { window: WindowHandle { inner, runtime }, steps } = self;
        runtime.block_on(StepsBuilder { window: inner, steps }.into_future())
    }
}

impl From<&WindowHandle> for Window {
    fn from(handle: &WindowHandle) -> Self {
        handle.hwnd().into()
    }
}

impl fmt::Display for ElementLocator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}
