//! Reads a tree of objects.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use aipm_client::Result;
use atspi::State;
use futures_util::future::try_join_all;

use super::app::{App, IN_FLIGHT};
use super::bulk::{Bulk, Children, Listed};
use super::raw::{Object, Raw, Toolkit};
use super::{labels, roles};
use crate::ui::{Element, Presence, Tree};

const MOST_NODES: usize = 50_000;
const DEEPEST: usize = 200;
/// What fits in the client's 15 s, after a bulk read that took long.
const LONGEST: Duration = Duration::from_secs(10);

/// A window, or a part of one, as it was read.
#[derive(Debug, Default)]
pub(crate) struct Snapshot {
    pub(crate) tree: Tree,
    /// Why some of it is missing, if any is.
    pub(crate) incomplete: Option<&'static str>,
    /// Parallel to the tree's elements.
    pub(super) raws: Vec<Raw>,
}

/// How much of a tree is wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scope {
    Window,
    Subtree,
    /// Without menus, tool bars and what is closed, which are most of a terminal's objects.
    Text,
}

impl Scope {
    /// After how many objects it pays to fetch all the app's in bulk.
    fn bulk_after(self) -> usize {
        match self {
            Self::Window => 0,
            Self::Text => 40,
            Self::Subtree => 200,
        }
    }

    fn enters(self, element: &Element) -> bool {
        self != Self::Text || element.presence != Presence::Closed && !element.role.is_trim()
    }
}

struct Pending {
    object: Object,
    parent: Option<usize>,
    depth: usize,
}

/// Reads `root` and all below it, or gives `None` when it is gone. The walk is depth first, so a
/// cut loses the end of a document and not the leaves of all of it.
pub(super) async fn walk(
    app: &App,
    root: &Object,
    scope: Scope,
    started: Instant,
) -> Result<Option<Snapshot>> {
    let mut snapshot = Snapshot::default();
    let mut bulk = None;
    let mut seen = HashSet::from([root.clone()]);
    let mut pending = vec![Pending { object: root.clone(), parent: None, depth: 0 }];
    while !pending.is_empty() {
        if snapshot.raws.len() >= MOST_NODES || started.elapsed() > LONGEST {
            snapshot.incomplete = Some("the window has more elements than one read takes");
            break;
        }
        if bulk.is_none() && snapshot.raws.len() + pending.len() > scope.bulk_after() {
            bulk = Some(Bulk::of(app).await?);
        }
        let size = IN_FLIGHT.min(MOST_NODES - snapshot.raws.len());
        let batch: Vec<_> = pending.drain(pending.len().saturating_sub(size)..).rev().collect();
        let mut asked = Vec::with_capacity(batch.len());
        for it in &batch {
            asked.push(complete(
                app,
                &it.object,
                bulk.as_mut().and_then(|bulk| bulk.take(&it.object)),
            ));
        }
        let read = try_join_all(asked).await?;

        let mut next = Vec::new();
        for (Pending { parent, depth, .. }, read) in batch.into_iter().zip(read) {
            let Some((raw, children, sampled)) = read else { continue };
            let Some(id) = snapshot.add(raw, parent, app.toolkit()) else { continue };
            if !scope.enters(&snapshot.tree[id]) {
                continue;
            }
            if sampled || depth == DEEPEST && !children.is_empty() {
                snapshot.incomplete = Some("part of the window is too large or too deep to read");
            }
            let unseen =
                children.into_iter().filter(|child| depth < DEEPEST && seen.insert(child.clone()));
            next.extend(unseen.map(|object| Pending {
                object,
                parent: Some(id),
                depth: depth + 1,
            }));
        }
        pending.extend(next.into_iter().rev());
        // With a full bulk list nothing above ever waits, and other requests share this thread.
        tokio::task::yield_now().await;
    }
    if scope != Scope::Text {
        labels::name_controls(app, &mut snapshot).await?;
    }
    Ok((!snapshot.raws.is_empty()).then_some(snapshot))
}

/// Asks for what the bulk list did not say of an object.
async fn complete(
    app: &App,
    object: &Object,
    listed: Option<Listed>,
) -> Result<Option<(Raw, Vec<Object>, bool)>> {
    let (raw, (children, sampled)) = match listed {
        Some(Listed { raw, children: Children::All(children) }) => (Some(raw), (children, false)),
        Some(Listed { raw, children: Children::Counted(count) }) => {
            (Some(raw), Box::pin(app.counted_children(object, count)).await?)
        }
        Some(Listed { raw, children: Children::Unknown }) => {
            (Some(raw), Box::pin(app.children(object)).await?)
        }
        None => {
            Box::pin(async { tokio::try_join!(app.read(object), app.children(object)) }).await?
        }
    };
    Ok(raw.filter(|raw| !raw.is(State::Defunct)).map(|raw| (raw, children, sampled)))
}

impl Snapshot {
    /// One object without its children.
    pub(super) async fn of_one(app: &App, raw: Raw) -> Result<Self> {
        let mut snapshot = Self::default();
        snapshot.add(raw, None, app.toolkit());
        labels::name_controls(app, &mut snapshot).await?;
        Ok(snapshot)
    }

    fn add(&mut self, raw: Raw, parent: Option<usize>, toolkit: Toolkit) -> Option<usize> {
        let presence = match parent {
            Some(at) => roles::presence(&raw, (&self.raws[at], self.tree[at].presence), toolkit)?,
            None => Presence::Shown,
        };
        let element = Element { parent, ..roles::element(&raw, presence, toolkit) };
        self.raws.push(raw);
        Some(self.tree.push(element))
    }
}
