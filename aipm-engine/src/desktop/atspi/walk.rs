//! Reads a tree of objects.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use aipm_client::Result;
use atspi::{Role, State};
use futures_util::future::try_join_all;

use super::app::{App, IN_FLIGHT, optional};
use super::bulk::{Bulk, Children, Listed};
use super::census::census;
use super::raw::{Object, Raw, Toolkit};
use super::{labels, roles};
use crate::ui::{Element, Presence, Tree};

const MOST_NODES: usize = 50_000;
const DEEPEST: usize = 200;
/// A census costs about as much as asking this many objects one by one, on a small page.
const CENSUS_AFTER: usize = 16;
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
    let mut bulk: Option<Bulk> = None;
    let (mut may_take_census, mut unlisted) = (app.toolkit() == Toolkit::Chromium, 0);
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
        if let Some(bulk) = bulk.as_mut().filter(|_| may_take_census) {
            unlisted += batch.iter().filter(|it| !bulk.has(&it.object)).count();
            if unlisted > CENSUS_AFTER {
                bulk.fill_gaps(census(app, root).await?);
                may_take_census = false;
            }
        }
        let mut asked = Vec::with_capacity(batch.len());
        for Pending { object, .. } in &batch {
            let listed = bulk.as_mut().map(|bulk| bulk.take(object));
            let listed = listed.unwrap_or_default();
            asked.push(async move {
                match listed {
                    Listed { raw: None, children: Children::Unknown } => {
                        Box::pin(discover(app, object, scope)).await
                    }
                    listed => complete(app, object, listed).await,
                }
            });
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

/// An object, its children, and whether those were too many to ask for.
type Found = Option<(Raw, Vec<Object>, bool)>;

/// Asks about an object of which nothing is known. Its role comes first, since that can spare calls.
async fn discover(app: &App, object: &Object, scope: Scope) -> Result<Found> {
    let Some(role) = optional(app.role(object).await)? else { return Ok(None) };
    let children = match Role::try_from(role) {
        Ok(Role::MenuBar | Role::ToolBar | Role::ScrollBar) if scope == Scope::Text => {
            let shown = [State::Showing, State::Visible].into_iter().collect();
            let unread = Raw::new(object.clone(), role, String::new(), shown, &[""; 0]);
            return Ok(Some((unread, Vec::new(), false)));
        }
        // These are there to hold others, and never billions, so they need no counting.
        Ok(Role::Frame | Role::Filler | Role::Panel | Role::PageTabList | Role::PageTab) => {
            Children::Counted(1)
        }
        _ => Children::Unknown,
    };
    let (raw, (children, sampled)) =
        tokio::try_join!(app.read_as(object, async { Ok(role) }), all_of(app, object, children))?;
    Ok(raw.map(|raw| (raw, children, sampled)))
}

/// Asks for what the bulk list did not say of an object.
async fn complete(app: &App, object: &Object, Listed { raw, children }: Listed) -> Result<Found> {
    // The calls are boxed, since they are large and most objects need none.
    let raw = async {
        match raw {
            None => Box::pin(app.read(object)).await,
            known => Ok(known),
        }
    };
    let (raw, (children, sampled)) = tokio::try_join!(raw, all_of(app, object, children))?;
    Ok(raw.filter(|raw| !raw.is(State::Defunct)).map(|raw| (raw, children, sampled)))
}

async fn all_of(app: &App, object: &Object, known: Children) -> Result<(Vec<Object>, bool)> {
    match known {
        Children::All(children) => Ok((children, false)),
        Children::Counted(count) => Box::pin(app.counted_children(object, count)).await,
        Children::Unknown => Box::pin(app.children(object)).await,
    }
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
