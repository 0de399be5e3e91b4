//! The element of an action.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use aipm_client::{ElementIndex, Result};

use super::{ActionContext, Means, Plan};
use crate::model::{Element, Tree};
use crate::platform::{Action, Answer, Snapshot};
use crate::ui::select::target_at;
use crate::ui::window::{AccessibleWindow, Target, element_gone};
use crate::util::Deadline;

/// An element that can be asked to act, and read as it is now.
#[derive(Clone)]
pub(super) struct LiveElement<'a> {
    pub(super) context: &'a ActionContext,
    pub(super) window: &'a AccessibleWindow,
    /// The element as it was when it was chosen.
    pub(super) target: Target,
    pub(super) means: Means,
    /// The window as it was then, if that is at hand.
    pub(super) seen: Option<Arc<Snapshot>>,
}

/// An element, in its window's tree.
pub(super) struct Located<'a> {
    pub(super) live: &'a LiveElement<'a>,
    pub(super) snapshot: Arc<Snapshot>,
    pub(super) id: usize,
}

impl Deref for LiveElement<'_> {
    type Target = Target;

    fn deref(&self) -> &Target {
        &self.target
    }
}

impl<'a> LiveElement<'a> {
    pub(super) async fn at(context: &'a ActionContext, index: ElementIndex) -> Result<Self> {
        let window = context.accessible().await?;
        let target = target_at(window, index).await?;
        Ok(Self { context, window, target, means: Means::Any, seen: None })
    }

    /// Another element of the same window.
    pub(super) fn other(&self, element: &Element) -> Self {
        Self { target: self.window.target(element), seen: None, ..*self }
    }

    /// Like [`other`](Self::other), for one that was seen together with it.
    pub(super) fn beside(&self, element: &Element) -> Self {
        Self { seen: self.seen.clone(), ..self.other(element) }
    }

    /// The tree that it was chosen in, and its place there.
    pub(super) fn as_seen(&self) -> Option<(&Tree, usize)> {
        let tree = &self.seen.as_ref()?.tree;
        Some((tree, tree.position(&self.element.node)?))
    }

    pub(super) fn plan<'p>(&self) -> Plan<'p> {
        Plan::new(self.means)
    }

    /// Whether real input serves it better than accessibility, and can be had now.
    pub(super) async fn prefers_real_input(&self) -> bool {
        let Element { traits, states, .. } = &self.element;
        traits.prefers_real_input && !states.disabled && self.context.has_input_at_hand().await
    }

    pub(super) fn is_in_page(&self) -> bool {
        self.as_seen().is_some_and(|(tree, id)| tree.page_of(id).is_some())
    }

    pub(super) async fn ask(&self, action: Action) -> Result<Answer> {
        self.context.ask(&self.element, action).await
    }

    /// Whether it passes the test as it is now. `None` when it is gone.
    pub(super) async fn is_now(&self, test: impl Fn(&Element) -> bool) -> Result<Option<bool>> {
        Ok(self.window.app.element(&self.element.node).await?.as_ref().map(test))
    }

    /// Like [`is_now`](Self::is_now), but gives it time to pass the test.
    pub(super) async fn comes_to(
        &self,
        limit: Duration,
        test: impl Fn(&Element) -> bool,
    ) -> Result<Option<bool>> {
        Deadline::after(limit).poll(|| self.is_now(&test), |passes| *passes != Some(false)).await
    }

    /// The element that a page has put in its place.
    pub(super) async fn successor(&self) -> Result<Option<Self>> {
        let Some((then, id)) = self.as_seen() else { return Ok(None) };
        let now = &self.window.current_snapshot().await?.tree;
        let is_namesake = |&it: &usize| now[it].name() == self.element.name();
        Ok(now.successor(then, id).filter(is_namesake).map(|id| self.other(&now[id])))
    }

    /// Finds it in the window as that was when it was chosen.
    pub(super) async fn locate(&self) -> Result<Located<'_>> {
        match &self.seen {
            Some(snapshot) => self.locate_in(snapshot.clone()),
            None => self.locate_now().await,
        }
    }

    pub(super) async fn locate_now(&self) -> Result<Located<'_>> {
        self.locate_in(self.window.current_snapshot().await?)
    }

    pub(super) fn locate_in(&self, snapshot: Arc<Snapshot>) -> Result<Located<'_>> {
        let id = snapshot.tree.position(&self.element.node);
        Ok(Located { live: self, id: id.ok_or_else(|| element_gone(self.index))?, snapshot })
    }
}

impl Located<'_> {
    pub(super) fn tree(&self) -> &Tree {
        &self.snapshot.tree
    }
}
