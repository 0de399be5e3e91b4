//! Where elements are on the screen, and which of them a click at a point would reach.

use std::time::Duration;

use aipm_client::{Point, Rect, Result};

use crate::model::{NodeId, Role, Tree};
use crate::ui::window::AccessibleWindow;

/// A page hides a smaller control on purpose, and takes its clicks on something else.
pub(crate) const MIN_PIXELS: u32 = 8;

/// What a click at a point inside an element's rectangle would reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hit {
    /// The element, or a part of it.
    Element,
    /// Something else, by its id if it has one.
    Other(Option<usize>),
}

/// `None` for an element that has no place, or none that can be trusted.
pub(crate) async fn screen_rects(
    window: &AccessibleWindow,
    tree: &Tree,
    ids: &[usize],
) -> Result<Vec<Option<Rect>>> {
    let is_open = |id: usize| !tree[id].is_closed();
    let open: Vec<_> = ids.iter().copied().filter(|&id| is_open(id)).collect();
    let mut rects = match window.window.rect {
        Some(area) if !open.is_empty() => window.app.rects(area, tree, &open).await?,
        _ => Vec::new(),
    }
    .into_iter();
    Ok(ids.iter().map(|&id| if is_open(id) { rects.next()? } else { None }).collect())
}

/// Asks the app. Where it cannot say, what comes later in the tree lies on top.
pub(crate) async fn hit_test(
    window: &AccessibleWindow,
    tree: &Tree,
    id: usize,
    point: Point,
) -> Result<Hit> {
    if window.window.rect.is_none() {
        return Ok(Hit::Other(None));
    }
    if let Some(node) = node_at(window, tree, id, point, Duration::MAX).await? {
        let hit = tree.position(&node);
        let is_reached = hit.is_some_and(|hit| tree.is_within(hit, &[id]))
            || tree[id].role == Role::Text
                && hit.is_some()
                && hit == tree.above(id).take(2).find(|&it| tree[it].role.is_clicked())
            || hit == tree[id].parent && is_reached_through_holder(window, tree, id, point).await?;
        return match is_reached {
            true => first_over(window, tree, &open_lists_after(tree, id), point).await,
            false => Ok(Hit::Other(hit)),
        };
    }
    let later: Vec<_> = layers(tree, id).flat_map(|it| later_siblings(tree, it)).collect();
    first_over(window, tree, &later, point).await
}

/// What the app says is at a point, in the layer of an element. It gets at most `patience` to find out.
pub(super) async fn node_at(
    window: &AccessibleWindow,
    tree: &Tree,
    id: usize,
    point: Point,
    patience: Duration,
) -> Result<Option<NodeId>> {
    let Some(area) = window.window.rect else { return Ok(None) };
    let root = tree.popup_of(id).or_else(|| tree.page_of(id)).unwrap_or(0);
    let delay = window.app.hit_test_delay().min(patience);
    if !delay.is_zero() {
        window.app.node_at(area, tree, root, point).await?;
        tokio::time::sleep(delay).await;
    }
    window.app.node_at(area, tree, root, point).await
}

async fn first_over(
    window: &AccessibleWindow,
    tree: &Tree,
    covers: &[usize],
    point: Point,
) -> Result<Hit> {
    let rects = screen_rects(window, tree, covers).await?;
    let cover = covers.iter().zip(rects).find(|(_, it)| it.is_some_and(|it| it.contains(point)));
    Ok(cover.map_or(Hit::Element, |(&cover, _)| Hit::Other(Some(cover))))
}

/// Over the words of an item of a page's open menu or list, a browser may name what lies beneath.
fn open_lists_after(tree: &Tree, id: usize) -> Vec<usize> {
    let is_item = |it: usize| tree[it].is_list_item();
    let Some(page) = tree.page_of(id).filter(|_| !tree.path(id).any(is_item)) else {
        return Vec::new();
    };
    let has_opener = tree.has_open_list();
    let is_open = |&it: &usize| {
        let mut items = tree.below(it).filter(|&it| is_item(it));
        matches!(tree[it].role, Role::Menu | Role::List)
            && tree[it].is_shown()
            && !tree.is_within(it, &[id])
            && items
                .any(|item| has_opener || tree[it].role == Role::Menu && tree[item].states.focused)
    };
    tree.below(page).skip_while(|&it| it != id).filter(is_open).collect()
}

/// Whether a click reaches an element at a point of it where the app names only its holder.
async fn is_reached_through_holder(
    window: &AccessibleWindow,
    tree: &Tree,
    id: usize,
    point: Point,
) -> Result<bool> {
    const MAX_HEADER_HEIGHT: i32 = 32;
    let Some(holder) = tree[id].parent else { return Ok(false) };
    Ok(match (tree[holder].role, tree[id].role) {
        // Words have no box of their own in some apps.
        (_, Role::Text) => true,
        // Over a picture that is made of a character, a browser may repeat its last answer.
        (Role::TreeItem, Role::Image) => true,
        // Dolphin never says which file is at a point. Its rows scroll under a header that is in no tree.
        (Role::List, Role::ListItem) if tree.page_of(id).is_none() => {
            let [Some(list), Some(item)] = screen_rects(window, tree, &[holder, id]).await?[..]
            else {
                return Ok(false);
            };
            item.w < list.w || point.y.saturating_sub(list.y) > MAX_HEADER_HEIGHT
        }
        _ => false,
    })
}

/// The part of an element that is not scrolled out of what holds it.
pub(crate) async fn visible_part(
    window: &AccessibleWindow,
    tree: &Tree,
    id: usize,
) -> Result<Option<Rect>> {
    // A page's elements may overflow their holders, and its hit test knows when they do.
    let page = tree.page_of(id);
    let clips = |&it: &usize| match page {
        Some(page) => it == page,
        None => matches!(tree[it].role, Role::Pane | Role::Table | Role::Tree | Role::List),
    };
    let ids: Vec<_> = [id].into_iter().chain(layers(tree, id).skip(1).filter(clips)).collect();
    let rects = screen_rects(window, tree, &ids).await?;
    // A menu bar may be in the window's frame.
    let is_in_bar = page.is_none() && tree.path(id).any(|it| tree[it].role == Role::MenuBar);
    let area = window.window.rect.filter(|_| tree.popup_of(id).is_none() && !is_in_bar);
    let mut holders = rects[1..].iter().flatten().copied().chain(area);
    Ok(rects[0].and_then(|own| holders.try_fold(own, intersection)))
}

/// An element and what holds it, up to its popup or its window.
fn layers(tree: &Tree, id: usize) -> impl Iterator<Item = usize> {
    let top = tree.popup_of(id).unwrap_or(0);
    tree.path(id).take_while(move |&it| it != top)
}

fn later_siblings(tree: &Tree, id: usize) -> impl Iterator<Item = usize> {
    // Rows and cells are many, and never overlap.
    let is_layered = |&it: &usize| !matches!(tree[it].role, Role::Table | Role::Tree | Role::List);
    let siblings = tree[id].parent.filter(is_layered).map_or(&[][..], |it| &tree[it].children);
    let later = siblings.iter().copied().skip_while(move |&it| it != id).skip(1);
    later.filter(|&it| !tree[it].traits.in_popup || tree.popup_of(it) != Some(it))
}

fn intersection(a: Rect, b: Rect) -> Option<Rect> {
    let overlap = |a: i32, a_length: u32, b: i32, b_length: u32| {
        let end = a.saturating_add_unsigned(a_length).min(b.saturating_add_unsigned(b_length));
        (end > a.max(b)).then(|| (a.max(b), end.abs_diff(a.max(b))))
    };
    let ((x, w), (y, h)) = (overlap(a.x, a.w, b.x, b.w)?, overlap(a.y, a.h, b.y, b.h)?);
    Some(Rect { x, y, w, h })
}
