//! Where elements are on the screen. Each toolkit counts in other units, from another corner.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use aipm_client::{Point, Rect, Result};
use atspi::State;
use tokio::sync::OnceCell;

use super::grid;
use super::peer::{Peer, Reference, optional};
use super::placement::{Placement, padding};
use super::protocol::{ACCESSIBLE, APPLICATION, COMPONENT, Toolkit, object_at};
use crate::model::{NodeId, Presence, Role, Tree, union};
use crate::util::deadline::Deadline;
use crate::util::sync::pipelined;

/// Firefox finds nothing at any point of a page until some time after it was first asked.
const FIREFOX_FETCH_TIMEOUT: Duration = Duration::from_secs(1);
/// Chromium guesses what is at a point, and gives the page's own answer when asked again.
const CHROMIUM_HIT_TEST_DELAY: Duration = Duration::from_millis(150);
const MAX_DEPTH: usize = 64;

#[derive(Debug)]
pub(super) struct Geometry {
    pub(super) on_x11: bool,
    is_libreoffice: OnceCell<bool>,
    is_new_gtk4: OnceCell<bool>,
}

/// What the toolkit calls an object's place. GTK 4 knows it only within the window.
pub(super) async fn extents(peer: &Peer, object: &NodeId) -> Result<Option<Rect>> {
    const MAX_COORDINATE: u32 = 1 << 24;
    let extents: Option<(i32, i32, i32, i32)> =
        optional(peer.call(object, COMPONENT, "GetExtents", &coordinate_type(peer)).await)?;
    let rect = extents
        .and_then(|(x, y, w, h)| Some(Rect { x, y, w: w.try_into().ok()?, h: h.try_into().ok()? }));
    let is_real = |it: &Rect| {
        let numbers = [it.x.unsigned_abs(), it.y.unsigned_abs(), it.w, it.h];
        it.w > 0 && it.h > 0 && numbers.iter().all(|&n| n < MAX_COORDINATE)
    };
    Ok(rect.filter(is_real))
}

fn coordinate_type(peer: &Peer) -> u32 {
    const SCREEN: u32 = 0;
    const WINDOW: u32 = 1;
    if peer.toolkit() == Toolkit::Gtk4 { WINDOW } else { SCREEN }
}

impl Geometry {
    pub(super) fn new(on_x11: bool) -> Self {
        Self { on_x11, is_libreoffice: OnceCell::new(), is_new_gtk4: OnceCell::new() }
    }

    pub(super) async fn rects(
        &self,
        peer: &Peer,
        window: Rect,
        tree: &Tree,
        ids: &[usize],
    ) -> Result<Vec<Option<Rect>>> {
        let (placements, extents) = tokio::try_join!(
            self.placements(peer, window, tree, ids),
            pipelined(ids, |&id| extents(peer, &tree[id].node))
        )?;
        Ok(placements.into_iter().zip(extents).map(|(to, rect)| Some(to?.apply(rect?))).collect())
    }

    /// The deepest object below `root` at a point. GTK is not asked: 3 misses overlays and notebooks'
    /// pages, 4.8 names parts that are not in its tree, and later ones only compare rectangles.
    pub(super) async fn node_at(
        &self,
        peer: &Peer,
        window: Rect,
        tree: &Tree,
        root: usize,
        point: Point,
    ) -> Result<Option<NodeId>> {
        if matches!(peer.toolkit(), Toolkit::Gtk3 | Toolkit::Gtk4) {
            return Ok(None);
        }
        let placement = match peer.toolkit() {
            // It gives places in GTK's scaled units, but takes points in the screen's pixels.
            Toolkit::Firefox if self.on_x11 => Some(Placement::IDENTITY),
            _ => self.placements(peer, window, tree, &[root]).await?.pop().flatten(),
        };
        let Some(point) = placement.map(|it| it.invert(point)) else { return Ok(None) };
        let point = match peer.toolkit() {
            Toolkit::Firefox if !self.on_x11 => {
                in_firefoxs_pixels(peer, &tree[0].node, point).await?
            }
            _ => point,
        };
        let root = &tree[root].node;
        let ask = || deepest_at(peer, root, point);
        match peer.toolkit() {
            Toolkit::Chromium => {
                ask().await?;
                tokio::time::sleep(CHROMIUM_HIT_TEST_DELAY).await;
            }
            Toolkit::Firefox => {
                Deadline::after(FIREFOX_FETCH_TIMEOUT)
                    .until(|| async { Ok(ask().await? != *root) })
                    .await?;
            }
            _ => {}
        }
        // It may be a part that the tree leaves out.
        let mut node = ask().await?;
        for _ in 0..MAX_DEPTH {
            if tree.position(&node).is_some() {
                break;
            }
            let Some(parent) = peer.parent(&node).await? else { break };
            node = grid::same_cell(peer, tree, &parent, &node).await?.unwrap_or(parent);
        }
        Ok(Some(node))
    }

    /// How each element's place becomes the screen's. `None` where that cannot be known.
    async fn placements(
        &self,
        peer: &Peer,
        window: Rect,
        tree: &Tree,
        ids: &[usize],
    ) -> Result<Vec<Option<Placement>>> {
        let Some(frame) = self.frame_placement(peer, window, &tree[0].node).await? else {
            return Ok(vec![None; ids.len()]);
        };
        let placements = match peer.toolkit() {
            // A page is in the pixels that it is drawn with, which on X11 are the screen's.
            Toolkit::Chromium if self.on_x11 => {
                let of = |&id| tree.page_of(id).map_or(frame, |_| Placement::IDENTITY);
                ids.iter().map(|id| Some(of(id))).collect()
            }
            Toolkit::Chromium => {
                let pages: Vec<_> = ids.iter().map(|&id| tree.page_of(id)).collect();
                embedded(peer, frame, tree, &pages).await?
            }
            Toolkit::Gtk3 if self.is_libreoffice(peer).await? => {
                embedded(peer, frame, tree, &libreoffice_roots(peer, tree, ids).await?).await?
            }
            Toolkit::Gtk4 if self.is_new_gtk4(peer).await? => {
                padded(peer, frame, tree, ids).await?
            }
            _ => vec![Some(frame); ids.len()],
        };
        // Only on X11 does an app know where its popups went, and GTK 4 does not say even there.
        let knows_popups = self.on_x11 && peer.toolkit() != Toolkit::Gtk4;
        let is_known = |id| knows_popups || tree.popup_of(id).is_none();
        Ok(ids.iter().zip(placements).map(|(&id, it)| it.filter(|_| is_known(id))).collect())
    }

    async fn frame_placement(
        &self,
        peer: &Peer,
        window: Rect,
        frame: &NodeId,
    ) -> Result<Option<Placement>> {
        let Some(own) = extents(peer, frame).await? else { return Ok(None) };
        let whole_scale = if self.on_x11 { Placement::whole_scale(own, window) } else { 1.0 };
        Ok(match (peer.toolkit(), self.on_x11) {
            // The frame's own place is its border, which its children's places then lack twice.
            (Toolkit::Gtk4, _) => {
                let own = Rect { x: 2 * own.x, y: 2 * own.y, ..own };
                Some(Placement::centred(own, window, whole_scale))
            }
            (Toolkit::Gtk3, true) => Some(Placement::scaled(whole_scale)),
            (Toolkit::Gtk3, false) if (own.w, own.h) != (window.w, window.h) => {
                Some(Placement::by_contents(
                    own,
                    without_shadow(peer, frame).await?.unwrap_or(own),
                    window,
                ))
            }
            (Toolkit::Qt, true) => Placement::onto(own, window),
            // On GNOME it draws a title bar and a border itself, which are not part of its frame.
            (Toolkit::Qt, false) => Placement::onto(own, window).or_else(|| {
                let below =
                    window.h.checked_sub(own.h)?.checked_sub(window.w.checked_sub(own.w)? / 2)?;
                Some(Placement::centred(
                    own,
                    Rect { y: window.y.saturating_add_unsigned(below), h: own.h, ..window },
                    1.0,
                ))
            }),
            (_, true) => Placement::from_screen_corner(own, window),
            // Its own shadow, which it draws on GNOME.
            (Toolkit::Chromium, false) if (own.w, own.h) == (window.w + 32, window.h + 42) => {
                Placement::onto(Rect { x: own.x + 16, y: own.y + 10, ..window }, window)
            }
            (_, false) => {
                Placement::onto(own, window).or(Some(Placement::centred(own, window, 1.0)))
            }
        })
    }

    /// From 4.10 on, GTK adds places up from each widget's place in its parent.
    async fn is_new_gtk4(&self, peer: &Peer) -> Result<bool> {
        let ask = async || {
            let version =
                optional(peer.property::<String>(&peer.root, APPLICATION, "Version").await)?;
            let minor = version.and_then(|it| it.split('.').nth(1)?.parse::<u32>().ok());
            Ok(minor.is_none_or(|minor| minor >= 10))
        };
        self.is_new_gtk4.get_or_try_init(ask).await.copied()
    }

    async fn is_libreoffice(&self, peer: &Peer) -> Result<bool> {
        let ask = async || {
            let name = optional(peer.property::<String>(&peer.root, ACCESSIBLE, "Name").await)?;
            Ok(name.is_some_and(|name| name == "soffice"))
        };
        self.is_libreoffice.get_or_try_init(ask).await.copied()
    }
}

/// On GNOME and KDE, Firefox gives places in scaled units but takes points in pixels. The scale shows
/// in how far to the right its frame still finds something.
async fn in_firefoxs_pixels(peer: &Peer, frame: &NodeId, point: Point) -> Result<Point> {
    const MAX_SCALE: i32 = 4;
    let Some(own) = extents(peer, frame).await? else { return Ok(point) };
    let (right, y) = (own.x.saturating_add_unsigned(own.w), MAX_SCALE * own.y + 8);
    let is_inside = async |x: i32| {
        let found: Option<Reference> = optional(
            peer.call(frame, COMPONENT, "GetAccessibleAtPoint", &(x, y, coordinate_type(peer)))
                .await,
        )?;
        Ok::<_, aipm_client::Error>(
            found.is_some_and(|(bus, path)| object_at(&bus, &path).is_some()),
        )
    };
    let (mut inside, mut outside) = (right + right / 16, MAX_SCALE * right);
    if !is_inside(inside).await? {
        return Ok(point);
    }
    while outside - inside > 1 {
        let middle = inside.midpoint(outside);
        *if is_inside(middle).await? { &mut inside } else { &mut outside } = middle;
    }
    Ok(Placement::scaled(f64::from(right) / f64::from(outside)).invert(point))
}

async fn deepest_at(peer: &Peer, root: &NodeId, point: Point) -> Result<NodeId> {
    let (mut deepest, question) = (root.clone(), (point.x, point.y, coordinate_type(peer)));
    for _ in 0..MAX_DEPTH {
        let child: Option<Reference> =
            optional(peer.call(&deepest, COMPONENT, "GetAccessibleAtPoint", &question).await)?;
        match child.and_then(|(bus, path)| object_at(&bus, &path)) {
            Some(child) if child != deepest => deepest = child,
            _ => break,
        }
    }
    Ok(deepest)
}

/// A GTK 3 frame includes its shadow, which is deeper below than above, and under Xwayland its title
/// bar. Its children fill the rest.
async fn without_shadow(peer: &Peer, frame: &NodeId) -> Result<Option<Rect>> {
    let (children, _) = peer.children(frame).await?;
    let shown = pipelined(&children, async |child| {
        let (read, rect) = tokio::try_join!(peer.read(child), extents(peer, child))?;
        Ok(rect.filter(|_| read.is_some_and(|it| it.is(State::Showing) && !it.is(State::Modal))))
    });
    Ok(shown.await?.into_iter().flatten().reduce(union))
}

async fn extents_by_id(
    peer: &Peer,
    tree: &Tree,
    ids: impl IntoIterator<Item = usize>,
) -> Result<HashMap<usize, Rect>> {
    let ids = Vec::from_iter(BTreeSet::from_iter(ids));
    let rects = pipelined(&ids, |&id| extents(peer, &tree[id].node)).await?;
    Ok(ids.into_iter().zip(rects).filter_map(|(id, rect)| Some((id, rect?))).collect())
}

/// For elements below a root that has coordinates of its own, and fills its parent.
async fn embedded(
    peer: &Peer,
    frame: Placement,
    tree: &Tree,
    roots: &[Option<usize>],
) -> Result<Vec<Option<Placement>>> {
    let pairs = roots.iter().flatten().flat_map(|&root| tree.path(root).take(2));
    let rects = extents_by_id(peer, tree, pairs.collect::<Vec<_>>()).await?;
    let below = |root: usize| {
        Placement::onto(*rects.get(&root)?, frame.apply(*rects.get(&tree[root].parent?)?))
    };
    Ok(roots.iter().map(|root| root.map_or(Some(frame), below)).collect())
}

/// LibreOffice's own widgets leave out the menu bar above them. For each of those, the outermost.
/// It also has GTK's widgets, around its own and among them, and their places are right.
async fn libreoffice_roots(peer: &Peer, tree: &Tree, ids: &[usize]) -> Result<Vec<Option<usize>>> {
    const MAX_ROOT_DEPTH: usize = 6;
    let top_of = |id| Vec::from_iter(tree.path(id)).into_iter().rev().take(MAX_ROOT_DEPTH);
    let asked = BTreeSet::from_iter(ids.iter().flat_map(|&id| top_of(id).chain([id])));
    let asked = Vec::from_iter(asked);
    let are_own = pipelined(&asked, async |&id| {
        Ok(!peer.attributes(&tree[id].node).await?.contains_key("toolkit"))
    });
    let is_own: HashMap<_, _> = asked.iter().copied().zip(are_own.await?).collect();
    let root_of = |&id: &usize| top_of(id).find(|it| is_own[it]).filter(|_| is_own[&id]);
    Ok(ids.iter().map(root_of).collect())
}

/// Today's GTK 4 leaves every ancestor's padding out of a place, so that is added back.
async fn padded(
    peer: &Peer,
    frame: Placement,
    tree: &Tree,
    ids: &[usize],
) -> Result<Vec<Option<Placement>>> {
    // What a table's columns leave free is no padding.
    let may_be_padded = |&id: &usize| id != 0 && !matches!(tree[id].role, Role::Table | Role::Tree);
    let holders_of = |id| tree.above(id).filter(may_be_padded);
    let ends_of = |holder: usize| {
        let children = tree[holder].children.iter().copied();
        let mut shown = children.filter(|&it| tree[it].presence != Presence::Closed);
        // A grid's last child need not be in its last column.
        let first: Vec<_> = shown.by_ref().take(8).collect();
        first.into_iter().chain(shown.next_back())
    };
    let holders = BTreeSet::from_iter(ids.iter().flat_map(|&id| holders_of(id)));
    let wanted: Vec<_> = holders.iter().flat_map(|&it| ends_of(it).chain([it])).collect();
    let rects = extents_by_id(peer, tree, wanted).await?;
    let padding_of = |holder| {
        let contents = ends_of(holder).filter_map(|it| rects.get(&it).copied()).reduce(union)?;
        Some(padding(*rects.get(&holder)?, contents))
    };
    let placement =
        |&id: &usize| holders_of(id).filter_map(padding_of).fold(frame, Placement::moved);
    Ok(ids.iter().map(placement).map(Some).collect())
}
