//! A layer that a page puts over all of itself, without saying that it has a modal dialog.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Point, Rect, Remedy, Result};

use super::places::{MIN_PIXELS, node_at, screen_rects, visible_part};
use crate::model::{Element, Tree};
use crate::ui::window::AccessibleWindow;

/// Every action pays for the first look, so only a suspicion gets a second one that is sure.
const GLANCE: Duration = Duration::from_millis(12);

/// Whether a person's click on an element would go to a backdrop, wherever they scrolled it to.
pub(crate) async fn is_behind_backdrop(
    window: &AccessibleWindow,
    tree: &Tree,
    id: usize,
) -> Result<bool> {
    let element @ Element { role, states, .. } = &tree[id];
    // The keys reach what has the focus, and a list's own backdrop does not keep anyone from its rows.
    let is_free = states.focused || states.expanded || element.is_list_item();
    let can_be = element.is_shown() && role.is_control() && !is_free;
    let Some(page) = tree.page_of(id).filter(|_| can_be) else { return Ok(false) };
    let part = visible_part(window, tree, id).await?;
    let Some(part) = part.filter(|it| it.w.min(it.h) >= MIN_PIXELS) else { return Ok(false) };
    // Its middle may be clipped, or lie between two lines of a link.
    let glances = [part.center()].into_iter().chain(corners(part)).map(|point| (point, GLANCE));
    for (point, patience) in glances.chain([(part.center(), Duration::MAX)]) {
        let hit = node_at(window, tree, id, point, patience).await?;
        let Some(hit) = hit.and_then(|node| tree.position(&node)) else { return Ok(false) };
        let is_backdrop = match tree.is_within(id, &[hit]) {
            // In the place of one that is hidden from accessibility, a browser names the page's body.
            true => is_body(tree, hit, page) && has_other_layer(tree, id, hit),
            false => !tree.is_within(hit, &[id]) && fills(window, tree, hit, page).await?,
        };
        if !is_backdrop {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(crate) fn behind_backdrop() -> Error {
    Error::new(ErrorKind::TargetCovered, "the element is behind a layer that covers the whole page")
        .with_remedy(Remedy::GetTree, "See what is on that layer, and answer or close it first.")
}

fn corners(rect: Rect) -> [Point; 4] {
    const INSET: u32 = MIN_PIXELS / 2;
    let (right, bottom) = (rect.w - INSET, rect.h - INSET);
    [(INSET, INSET), (right, INSET), (INSET, bottom), (right, bottom)].map(|(x, y)| Point {
        x: rect.x.saturating_add_unsigned(x),
        y: rect.y.saturating_add_unsigned(y),
    })
}

fn is_body(tree: &Tree, id: usize, page: usize) -> bool {
    id == page || tree[page].children == [id]
}

/// Whether the body has something after the part that holds an element, which a backdrop could be for.
fn has_other_layer(tree: &Tree, id: usize, body: usize) -> bool {
    let layers = tree[body].children.iter();
    layers.skip_while(|&&layer| !tree.is_within(id, &[layer])).nth(1).is_some()
}

async fn fills(window: &AccessibleWindow, tree: &Tree, cover: usize, page: usize) -> Result<bool> {
    let [Some(cover), Some(page)] = screen_rects(window, tree, &[cover, page]).await?[..] else {
        return Ok(false);
    };
    // A scroll bar may lie beside it.
    Ok(cover.w >= page.w - page.w / 10 && cover.h >= page.h - page.h / 10)
}
