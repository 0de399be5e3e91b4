//! One window, as accessibility shows it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use aipm_client::{ElementIndex, Error, ErrorKind, Result};
use atspi::State;

use super::app::App;
use super::events::{Activity, Registration};
use super::indexes::Identity;
use super::raw::{Object, Raw, Toolkit};
use super::walk::{Scope, Snapshot, walk};
use crate::desktop::Window;
use crate::sync::lock;
use crate::ui::{Element, Presence};

#[derive(Debug)]
pub(crate) struct Surface {
    pub(super) app: Arc<App>,
    pub(super) frame: Object,
    pub(super) window: Window,
    pub(super) on_x11: bool,
    pub(super) registration: Arc<Registration>,
    /// Whether the window has a twin from which only the order of opening told it.
    pub(crate) guessed: bool,
}

/// An element to act on.
#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub(crate) element: Element,
    pub(crate) index: ElementIndex,
    pub(super) raw: Raw,
}

impl Target {
    pub(crate) fn is_multiline(&self) -> bool {
        self.raw.is(State::MultiLine)
    }
}

impl Surface {
    /// Subscribe before reading, so that no change falls between the two.
    pub(crate) async fn activity(&self) -> Result<Activity> {
        self.app.listen(&self.registration).await
    }

    /// For how long the toolkit may hold a change back from accessibility.
    pub(crate) fn reporting_delay(&self) -> Duration {
        Duration::from_millis(if self.app.toolkit() == Toolkit::Chromium { 350 } else { 0 })
    }

    /// How many windows the app has, which it knows before the window system does.
    pub(crate) async fn app_windows(&self) -> Result<usize> {
        Ok(self.app.frames().await?.len())
    }

    /// Returns once the app's main loop has come round.
    pub(crate) async fn ping(&self) -> Result<()> {
        self.app.ping().await
    }

    /// Reads the whole window.
    pub(crate) async fn snapshot(&self) -> Result<Arc<Snapshot>> {
        match self.app.toolkit() {
            Toolkit::Chromium => self.chromium_snapshot().await,
            _ => self.read(Scope::Window, Instant::now()).await.map(Arc::new),
        }
    }

    /// Reads as much of the window as [`text`](Self::text) needs.
    pub(crate) async fn text_snapshot(&self) -> Result<Arc<Snapshot>> {
        match self.app.toolkit() {
            Toolkit::Chromium => self.chromium_snapshot().await,
            _ => self.read(Scope::Text, Instant::now()).await.map(Arc::new),
        }
    }

    /// Whether these elements of a snapshot are still as it has them.
    pub(crate) async fn confirm(&self, snapshot: &Snapshot, ids: &[usize]) -> Result<bool> {
        let now =
            super::app::pipelined(ids, |&id| self.app.read(&snapshot.raws[id].object)).await?;
        Ok(ids.iter().zip(now).all(|(&id, now)| now.as_ref() == Some(&snapshot.raws[id])))
    }

    pub(super) async fn read(&self, scope: Scope, started: Instant) -> Result<Snapshot> {
        let snapshot = walk(&self.app, &self.frame, scope, started).await?;
        snapshot.ok_or_else(|| {
            Error::new(ErrorKind::WindowNotFound, "the window closed during the call")
        })
    }

    /// Reads an element and all below it, with closed menus and lists.
    pub(crate) async fn subtree(&self, target: &Target) -> Result<Snapshot> {
        let snapshot = walk(&self.app, &target.raw.object, Scope::Subtree, Instant::now()).await?;
        snapshot.ok_or_else(|| gone(target.index))
    }

    pub(crate) fn index(&self, snapshot: &Snapshot, id: usize) -> ElementIndex {
        let identity = Identity::new(&self.frame, &snapshot.raws[id].object, &snapshot.tree[id]);
        lock(&self.app.indexes).index(identity)
    }

    pub(crate) fn target(&self, snapshot: &Snapshot, id: usize) -> Target {
        let (element, raw) = (snapshot.tree[id].clone(), snapshot.raws[id].clone());
        Target { element, raw, index: self.index(snapshot, id) }
    }

    /// The element that an index was given to, if it is still that and still in this window.
    pub(crate) async fn target_at(&self, index: ElementIndex) -> Result<Target> {
        let identity = lock(&self.app.indexes).identity(index);
        let identity = identity.filter(|it| it.frame == self.frame).ok_or_else(|| gone(index))?;
        let raw = self.app.read(&identity.object).await?.ok_or_else(|| gone(index))?;
        // Only the whole window tells a closed menu's item from one that was taken out.
        let snapshot = match raw.is(State::Showing) {
            true => Arc::new(Snapshot::of_one(&self.app, raw).await?),
            false => self.snapshot().await?,
        };
        let is_it = |&id: &usize| {
            Identity::new(&self.frame, &snapshot.raws[id].object, &snapshot.tree[id]) == identity
        };
        let id = snapshot
            .tree
            .ids()
            .filter(|&id| snapshot.raws[id].object == identity.object)
            .find(is_it);
        id.map(|id| self.target(&snapshot, id)).ok_or_else(|| gone(index))
    }

    /// A target as it is now, or `None` when it is gone.
    pub(crate) async fn refresh(&self, target: &Target) -> Result<Option<Element>> {
        let element = |raw: Raw| super::roles::element(&raw, Presence::Shown, self.app.toolkit());
        Ok(self.app.read(&target.raw.object).await?.map(element))
    }
}

fn gone(index: ElementIndex) -> Error {
    let message = format!("element {index} is not in this window, or has become something else");
    Error::new(ErrorKind::ElementNotFound, message)
}
