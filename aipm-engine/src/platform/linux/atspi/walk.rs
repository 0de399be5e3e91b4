//! Reads a tree of objects.

use std::collections::HashSet;
use std::iter::repeat;
use std::time::{Duration, Instant};

use aipm_client::Result;
use atspi::{Role as At, State};
use futures_util::future::try_join_all;

use super::bulk::{Bulk, Children, Listed};
use super::kept::KeptObjects;
use super::objects::MAX_CHILDREN;
use super::peer::{Peer, optional};
use super::protocol::{ACCESSIBLE, Accessible, TABLE, sheet_place};
use super::quirks::BulkList;
use super::shell::{self, Part};
use super::toolkit::{Child, Toolkit};
use super::{collection_scan, grid, labels, page_facts, popups, roles};
use crate::model::{CellPlace, DrawnRows, Element, NodeId, Presence, Role};
use crate::platform::accessibility::{MAX_DEPTH, MAX_NODES, Scope, Snapshot, TOO_LARGE};
use crate::util::{IN_FLIGHT, pipelined};

/// A collection scan costs about as much as asking this many objects one by one, on a small page.
const SCAN_AFTER: usize = 16;
/// What fits in the client's 15 s, after a bulk read that took long.
const WALK_TIMEOUT: Duration = Duration::from_secs(10);

const LOST_ITEMS: &str =
    "the open menu hides some of its items: close it, and use the menu bar or their shortcuts";
const ONLY_IN_VIEW: &str = "of a sheet or a huge list, only the rows in view are read";

#[derive(Debug, Default)]
pub(super) struct Walked {
    pub(super) snapshot: Snapshot,
    /// Parallel to the tree's elements.
    pub(super) objects: Vec<Accessible>,
}

struct Pending {
    object: NodeId,
    parent: Option<usize>,
    depth: usize,
    cell: Option<CellPlace>,
}

struct Found {
    accessible: Accessible,
    family: Family,
}

/// An object's children.
#[derive(Default)]
struct Family {
    children: Vec<(NodeId, Option<CellPlace>)>,
    /// Why those are not all of them, if they are not.
    cut: Option<&'static str>,
    drawn_rows: Option<DrawnRows>,
}

impl From<Vec<NodeId>> for Family {
    fn from(all: Vec<NodeId>) -> Self {
        Self { children: all.into_iter().map(|child| (child, None)).collect(), ..Self::default() }
    }
}

/// Where a walk learns of objects without asking for each.
#[derive(Clone, Copy)]
pub(super) struct Shortcuts<'a> {
    /// A large page. What this lacks of that page is left out.
    pub(super) kept: Option<&'a KeptObjects>,
    pub(super) may_use_bulk: bool,
}

impl Shortcuts<'_> {
    pub(super) const USUAL: Self = Self { kept: None, may_use_bulk: true };
}

/// Reads `root` and all below it, or gives `None` when it is gone. The walk is depth first, so a
/// cut loses the end of a document and not the leaves of all of it. With `unlisted_popups`, the
/// app's open popups are added below the root.
pub(super) async fn walk(
    peer: &Peer,
    toolkit: &dyn Toolkit,
    root: &NodeId,
    scope: Scope,
    unlisted_popups: Option<&[NodeId]>,
    Shortcuts { kept, may_use_bulk }: Shortcuts<'_>,
) -> Result<Option<Walked>> {
    let may_scan = peer.quirks().bulk_list == BulkList::LacksLaterPages && kept.is_none();
    let (unlisted, bulk) = (may_scan.then_some(0), (!may_use_bulk).then(Bulk::default));
    let (started, walked, seen) = (Instant::now(), Walked::default(), HashSet::new());
    let mut walk = Walk { peer, toolkit, scope, started, walked, seen, kept, bulk, unlisted };
    let popups = async {
        match unlisted_popups {
            Some(unlisted) => popups::open_popups(peer, root, unlisted).await,
            None => Ok(Vec::new()),
        }
    };
    let ((), popups) = tokio::try_join!(walk.read(root.clone(), None), popups)?;
    let in_window = walk.walked.objects.len();
    if in_window == 0 {
        return Ok(None);
    }
    for popup in popups {
        if popups::has_lost_items(peer, &popup).await? {
            walk.walked.snapshot.incomplete = Some(LOST_ITEMS);
        }
        walk.read(popup, Some(0)).await?;
    }
    let tree = &mut walk.walked.snapshot.tree;
    for id in tree.ids().skip(in_window) {
        tree[id].traits.in_popup = true;
        if tree[id].role == Role::MenuBar {
            tree[id].role = Role::Menu;
        }
    }
    if scope != Scope::Subtree && tree[0].role != Role::Menu {
        // A window's own role is the same whether or not it is a dialog.
        tree[0].role = Role::Window;
    }
    toolkit.correct_tree(peer, tree).await?;
    if peer.quirks().is_browser {
        labels::mark_clickable(peer, tree).await?;
    } else {
        labels::name_controls(peer, toolkit, tree, scope).await?;
    }
    toolkit.correct_labelled_tree(peer, tree).await?;
    page_facts::add(peer, tree).await?;
    Ok(Some(walk.walked))
}

struct Walk<'a> {
    peer: &'a Peer,
    toolkit: &'a dyn Toolkit,
    scope: Scope,
    started: Instant,
    walked: Walked,
    seen: HashSet<NodeId>,
    kept: Option<&'a KeptObjects>,
    bulk: Option<Bulk>,
    /// How many objects the bulk list has lacked; `None` when a scan would not help.
    unlisted: Option<usize>,
}

impl Walk<'_> {
    async fn read(&mut self, root: NodeId, parent: Option<usize>) -> Result<()> {
        let first = Pending { object: root.clone(), parent, depth: 0, cell: None };
        let mut pending = Vec::from_iter(self.seen.insert(root.clone()).then_some(first));
        while !pending.is_empty() {
            let count = self.walked.objects.len();
            if count >= MAX_NODES || self.started.elapsed() > WALK_TIMEOUT {
                self.walked.snapshot.incomplete =
                    Some("the window has more elements than one read takes");
                break;
            }
            let expected = count + pending.len();
            let size = IN_FLIGHT.min(MAX_NODES - count);
            let batch: Vec<_> = pending.drain(pending.len().saturating_sub(size)..).rev().collect();
            self.fetch_in_bulk(&root, &batch, expected).await?;
            let mut asked = Vec::with_capacity(batch.len());
            for item in &batch {
                let listed = match self.kept.filter(|kept| kept.page() == &item.object) {
                    Some(_) => Some(Listed { raw: None, children: Children::All(Vec::new()) }),
                    None => self.bulk.as_mut().map(|bulk| bulk.take(&item.object)),
                };
                asked.push(ask(self.peer, item, listed.unwrap_or_default(), self.scope));
            }
            let (found, parts) = tokio::try_join!(try_join_all(asked), self.parts(&root, &batch))?;
            let read = batch.iter().zip(found).zip(parts.into_iter().chain(repeat(Part::Ordinary)));
            let next: Vec<_> =
                read.flat_map(|((it, found), part)| self.add(it, found, part)).collect();
            pending.extend(next.into_iter().rev());
            // With a full bulk list nothing above ever waits, and other requests share this thread.
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    /// What each object is, if the app is the desktop's shell.
    async fn parts(&self, root: &NodeId, batch: &[Pending]) -> Result<Vec<Part>> {
        let Some(shell) = self.peer.shell() else { return Ok(Vec::new()) };
        let part = async |item: &Pending| {
            let id = self.peer.property::<String>(&item.object, ACCESSIBLE, "AccessibleId").await?;
            let depth = (*root == self.peer.root).then_some(item.depth);
            Ok(shell.part_by_id(&id.unwrap_or_default(), depth))
        };
        pipelined(batch, part).await
    }

    /// Fetches the app's objects all at once, as soon as that pays.
    async fn fetch_in_bulk(
        &mut self,
        root: &NodeId,
        batch: &[Pending],
        expected: usize,
    ) -> Result<()> {
        let pays_after = match self.scope {
            Scope::Window => 0,
            Scope::Text => 40,
            Scope::Subtree => 200,
        };
        if self.bulk.is_none() && expected > pays_after {
            self.bulk = Some(Bulk::of(self.peer).await?);
        }
        if let (Some(bulk), Some(unlisted)) = (&mut self.bulk, &mut self.unlisted) {
            *unlisted += batch.iter().filter(|it| !bulk.has(&it.object)).count();
            if *unlisted > SCAN_AFTER {
                bulk.fill_gaps(collection_scan::scan(self.peer, root).await?);
                self.unlisted = None;
            }
        }
        Ok(())
    }

    /// Adds an object to the tree, and gives those of its children that are to be read.
    fn add(&mut self, item: &Pending, found: Option<Found>, part: Part) -> Vec<Pending> {
        let Some(Found { accessible, family }) = found else { return Vec::new() };
        let Family { children, cut, drawn_rows } = family;
        let Some(presence) = self.presence(&accessible, item) else { return Vec::new() };
        let mut element = roles::element(&accessible, presence, self.toolkit, &self.peer.root);
        match part {
            Part::Ordinary => {}
            Part::Menu => {
                (element.role, element.states.modal) = (Role::Dialog, true);
                element.label = "Menu".into();
            }
            Part::Window => (element.role, element.traits.shows_window) = (Role::Button, true),
            Part::Private | Part::Foreign => {
                if part == Part::Private && element.is_shown() {
                    self.walked.snapshot.incomplete = Some(shell::WITHHELD);
                }
                return Vec::new();
            }
        }
        let is_unread = self.scope == Scope::Text
            && (presence == Presence::Closed
                || element.role.is_chrome() && element.role != Role::MenuBar);
        let Walked { snapshot, objects } = &mut self.walked;
        let (parent, cell, drawn_rows) = (item.parent, item.cell, drawn_rows.map(Box::new));
        let parent = Some(snapshot.tree.push(Element { parent, cell, drawn_rows, ..element }));
        objects.push(accessible);
        let is_too_deep = item.depth == MAX_DEPTH && !children.is_empty();
        if !is_unread {
            snapshot.incomplete = cut.or(is_too_deep.then_some(TOO_LARGE)).or(snapshot.incomplete);
        }
        if is_unread || is_too_deep {
            return Vec::new();
        }
        let depth = item.depth + 1;
        if let Some(kept) = self.kept.filter(|kept| kept.page() == &item.object) {
            self.add_kept(kept, &item.object, parent, depth);
            return Vec::new();
        }
        let unseen = children.into_iter().filter(|(child, _)| self.seen.insert(child.clone()));
        unseen.map(|(object, cell)| Pending { object, parent, depth, cell }).collect()
    }

    /// Adds what is kept below an object, which takes no call.
    fn add_kept(
        &mut self,
        kept: &KeptObjects,
        object: &NodeId,
        parent: Option<usize>,
        depth: usize,
    ) {
        for accessible in kept.children(object) {
            if depth > MAX_DEPTH || self.walked.objects.len() >= MAX_NODES {
                return self.walked.snapshot.incomplete = Some(TOO_LARGE);
            }
            let item = Pending { object: accessible.object.clone(), parent, depth, cell: None };
            let id = self.walked.objects.len();
            let found = Found { accessible: accessible.clone(), family: Family::default() };
            self.add(&item, Some(found), Part::Ordinary);
            if self.walked.objects.len() > id {
                self.add_kept(kept, &item.object, Some(id), depth + 1);
            }
        }
    }

    /// `None` for what is left out of the tree.
    fn presence(&self, object: &Accessible, item: &Pending) -> Option<Presence> {
        let Some(parent) = item.parent else { return Some(Presence::Shown) };
        let Walked { snapshot: Snapshot { tree, .. }, objects } = &self.walked;
        let above = (&objects[parent], tree[parent].presence);
        let presence = roles::presence(object, above, &self.peer.quirks())?;
        self.toolkit.presence(&Child { object, presence, parent, tree, objects })
    }
}

/// Asks for what the bulk list did not say of an object. The calls are boxed, since they are large
/// and most objects need none.
async fn ask(peer: &Peer, item: &Pending, listed: Listed, scope: Scope) -> Result<Option<Found>> {
    let object = &item.object;
    if let Some((_, place)) = item.cell.and_then(|_| sheet_place(object)) {
        let accessible = grid::assumed_sheet_cell(object, place);
        return Ok(Some(Found { accessible, family: Family::default() }));
    }
    let is_grid = |it: &Accessible| it.has(TABLE) && !peer.quirks().is_browser;
    let found = match listed {
        Listed { raw: Some(accessible), children: Children::All(children) }
            if !is_grid(&accessible)
                && accessible.role != At::MenuBar
                && !accessible.is_joint() =>
        {
            Some(Found { accessible, family: children.into() })
        }
        listed => Box::pin(ask_app(peer, item, listed, scope)).await?,
    };
    Ok(found.filter(|it| !it.accessible.is(State::Defunct)))
}

async fn ask_app(
    peer: &Peer,
    item: &Pending,
    listed: Listed,
    scope: Scope,
) -> Result<Option<Found>> {
    let (object, Listed { raw: known, children }) = (&item.object, listed);
    // The role comes first, since it can spare calls.
    let role = match &known {
        Some(known) => Some(known.role as u32),
        None => optional(peer.role(object).await)?,
    };
    let Some(role) = role else { return Ok(None) };
    let kind = At::try_from(role).unwrap_or(At::Unknown);
    let is_unwanted = scope == Scope::Text
        && match kind {
            At::MenuBar => !popups::may_have_open_menu(peer, object).await?,
            _ => matches!(kind, At::ToolBar | At::ScrollBar),
        };
    if is_unwanted {
        let shown = [State::Showing, State::Visible].into_iter().collect();
        let accessible = Accessible::new(object.clone(), role, String::new(), shown, &[""; 0]);
        return Ok(Some(Found { accessible, family: Family::default() }));
    }
    let accessible = async {
        match known {
            None => peer.read_as(object, async { Ok(role) }).await,
            known => Ok(known),
        }
    };
    let (accessible, mut family) =
        tokio::try_join!(accessible, children_of(peer, object, kind, children))?;
    let Some(mut accessible) = accessible else { return Ok(None) };
    // The outer half lists no children.
    if accessible.is_joint() && family.children.is_empty() {
        family.children.extend(peer.child(object, 0).await?.map(|inner| (inner, None)));
    }
    if peer.quirks().hides_cells_out_of_view
        && item.cell.is_some()
        && !accessible.is(State::Visible)
        && peer.extents(object).await?.is_some()
    {
        accessible.states = accessible.states.with(State::Visible);
    }
    Ok(Some(Found { accessible, family }))
}

async fn children_of(peer: &Peer, object: &NodeId, role: At, known: Children) -> Result<Family> {
    let count = match (role, known) {
        (At::Table | At::TreeTable | At::Tree, _) if !peer.quirks().has_table_rows => {
            let grid::Cells { cells, is_whole, drawn_rows } = grid::cells(peer, object).await?;
            let children = cells.into_iter().map(|(cell, place)| (cell, Some(place))).collect();
            return Ok(Family { children, cut: (!is_whole).then_some(ONLY_IN_VIEW), drawn_rows });
        }
        (_, Children::All(children)) => return Ok(children.into()),
        (_, Children::Counted(count)) => count,
        // These are there to hold others, and never billions, so they need no counting.
        (At::Frame | At::Filler | At::Panel | At::PageTabList | At::PageTab, _) => 1,
        _ => peer.child_count(object).await?,
    };
    let children = peer.counted_children(object, count).await?;
    Ok(Family { cut: (count > MAX_CHILDREN).then_some(TOO_LARGE), ..children.into() })
}
