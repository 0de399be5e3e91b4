//! Reads a tree of objects.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use aipm_client::Result;
use atspi::{Role, State};
use futures_util::future::try_join_all;

use super::bulk::{Bulk, Children, Listed};
use super::peer::{Peer, optional};
use super::protocol::{Accessible, Toolkit};
use super::{collection_scan, labels, roles};
use crate::platform::accessibility::{Scope, Snapshot};
use crate::platform::element::{Element, NodeId, Presence};
use crate::util::sync::IN_FLIGHT;

const MAX_NODES: usize = 50_000;
const MAX_DEPTH: usize = 200;
/// A collection scan costs about as much as asking this many objects one by one, on a small page.
const SCAN_AFTER: usize = 16;
/// What fits in the client's 15 s, after a bulk read that took long.
const WALK_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, Default)]
pub(super) struct Walked {
    pub(super) snapshot: Snapshot,
    /// Parallel to the tree's elements.
    pub(super) objects: Vec<Accessible>,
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
        self != Self::Text || element.presence != Presence::Closed && !element.role.is_chrome()
    }
}

struct Pending {
    object: NodeId,
    parent: Option<usize>,
    depth: usize,
}

/// Reads `root` and all below it, or gives `None` when it is gone. The walk is depth first, so a
/// cut loses the end of a document and not the leaves of all of it.
pub(super) async fn walk(
    peer: &Peer,
    root: &NodeId,
    scope: Scope,
    started: Instant,
) -> Result<Option<Walked>> {
    let mut walked = Walked::default();
    let mut bulk: Option<Bulk> = None;
    let (mut may_scan, mut unlisted) = (peer.toolkit() == Toolkit::Chromium, 0);
    let mut seen = HashSet::from([root.clone()]);
    let mut pending = vec![Pending { object: root.clone(), parent: None, depth: 0 }];
    while !pending.is_empty() {
        if walked.objects.len() >= MAX_NODES || started.elapsed() > WALK_TIMEOUT {
            walked.snapshot.incomplete = Some("the window has more elements than one read takes");
            break;
        }
        if bulk.is_none() && walked.objects.len() + pending.len() > scope.bulk_after() {
            bulk = Some(Bulk::of(peer).await?);
        }
        let size = IN_FLIGHT.min(MAX_NODES - walked.objects.len());
        let batch: Vec<_> = pending.drain(pending.len().saturating_sub(size)..).rev().collect();
        if let Some(bulk) = bulk.as_mut().filter(|_| may_scan) {
            unlisted += batch.iter().filter(|it| !bulk.has(&it.object)).count();
            if unlisted > SCAN_AFTER {
                bulk.fill_gaps(collection_scan::scan(peer, root).await?);
                may_scan = false;
            }
        }
        let mut asked = Vec::with_capacity(batch.len());
        for Pending { object, .. } in &batch {
            let listed = bulk.as_mut().map(|bulk| bulk.take(object));
            let listed = listed.unwrap_or_default();
            asked.push(async move {
                match listed {
                    Listed { raw: None, children: Children::Unknown } => {
                        Box::pin(discover(peer, object, scope)).await
                    }
                    listed => complete(peer, object, listed).await,
                }
            });
        }
        let read = try_join_all(asked).await?;

        let mut next = Vec::new();
        for (Pending { parent, depth, .. }, read) in batch.into_iter().zip(read) {
            let Some((raw, children, sampled)) = read else { continue };
            let Some(id) = walked.add(raw, parent, peer.toolkit()) else { continue };
            if !scope.enters(&walked.snapshot.tree[id]) {
                continue;
            }
            if sampled || depth == MAX_DEPTH && !children.is_empty() {
                walked.snapshot.incomplete =
                    Some("part of the window is too large or too deep to read");
            }
            let unseen = children
                .into_iter()
                .filter(|child| depth < MAX_DEPTH && seen.insert(child.clone()));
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
        labels::name_controls(peer, &mut walked.snapshot.tree).await?;
    }
    Ok((!walked.objects.is_empty()).then_some(walked))
}

/// An object, its children, and whether those were too many to ask for.
type Found = Option<(Accessible, Vec<NodeId>, bool)>;

/// Asks about an object of which nothing is known. Its role comes first, since that can spare calls.
async fn discover(peer: &Peer, object: &NodeId, scope: Scope) -> Result<Found> {
    let Some(role) = optional(peer.role(object).await)? else { return Ok(None) };
    let children = match Role::try_from(role) {
        Ok(Role::MenuBar | Role::ToolBar | Role::ScrollBar) if scope == Scope::Text => {
            let shown = [State::Showing, State::Visible].into_iter().collect();
            let unread = Accessible::new(object.clone(), role, String::new(), shown, &[""; 0]);
            return Ok(Some((unread, Vec::new(), false)));
        }
        // These are there to hold others, and never billions, so they need no counting.
        Ok(Role::Frame | Role::Filler | Role::Panel | Role::PageTabList | Role::PageTab) => {
            Children::Counted(1)
        }
        _ => Children::Unknown,
    };
    let (raw, (children, sampled)) =
        tokio::try_join!(peer.read_as(object, async { Ok(role) }), all_of(peer, object, children))?;
    Ok(raw.map(|raw| (raw, children, sampled)))
}

/// Asks for what the bulk list did not say of an object.
async fn complete(peer: &Peer, object: &NodeId, Listed { raw, children }: Listed) -> Result<Found> {
    // The calls are boxed, since they are large and most objects need none.
    let raw = async {
        match raw {
            None => Box::pin(peer.read(object)).await,
            known => Ok(known),
        }
    };
    let (raw, (children, sampled)) = tokio::try_join!(raw, all_of(peer, object, children))?;
    Ok(raw.filter(|raw| !raw.is(State::Defunct)).map(|raw| (raw, children, sampled)))
}

async fn all_of(peer: &Peer, object: &NodeId, known: Children) -> Result<(Vec<NodeId>, bool)> {
    match known {
        Children::All(children) => Ok((children, false)),
        Children::Counted(count) => Box::pin(peer.counted_children(object, count)).await,
        Children::Unknown => Box::pin(peer.children(object)).await,
    }
}

impl Walked {
    fn add(&mut self, raw: Accessible, parent: Option<usize>, toolkit: Toolkit) -> Option<usize> {
        let presence = match parent {
            Some(at) => roles::presence(
                &raw,
                (&self.objects[at], self.snapshot.tree[at].presence),
                toolkit,
            )?,
            None => Presence::Shown,
        };
        let element = Element { parent, ..roles::element(&raw, presence, toolkit) };
        self.objects.push(raw);
        Some(self.snapshot.tree.push(element))
    }
}
