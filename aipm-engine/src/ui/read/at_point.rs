//! The element that a person sees at a point of the screen.

use aipm_client::api::Node;
use aipm_client::{Point, Rect, Result};

use super::finding::with_texts;
use super::places::{Hit, hit_test, screen_rects, visible_part};
use super::view::{Limits, View, node};
use crate::platform::Scope;
use crate::ui::window::AccessibleWindow;

pub(crate) async fn element_at(
    window: &AccessibleWindow,
    point: Point,
) -> Result<Option<(Node, Rect)>> {
    const MAX_HIT_TESTS: usize = 8;
    let tree = &with_texts(window, window.snapshot(Scope::Window).await?).await?.tree;
    let is_in_window = window.window.rect.is_some_and(|area| area.contains(point));
    let mut ids = View::of(tree, Limits::NONE, false).ids();
    ids.retain(|&id| {
        let is_in_reach = is_in_window || tree.popup_of(id).is_some();
        id != 0 && tree[id].is_shown() && is_in_reach
    });
    let placed = ids.iter().copied().zip(screen_rects(window, tree, &ids).await?);
    let mut around: Vec<_> =
        placed.filter_map(|(id, rect)| Some((id, rect.filter(|it| it.contains(point))?))).collect();
    // Popups lie on top. Of equally small ones the last lies inside the others.
    around.reverse();
    around
        .sort_by_key(|&(id, it)| (tree.popup_of(id).is_none(), u64::from(it.w) * u64::from(it.h)));

    for &(id, rect) in around.iter().take(MAX_HIT_TESTS) {
        let is_alone = around.iter().all(|&(other, _)| tree.is_within(id, &[other]));
        let is_visible = visible_part(window, tree, id).await?.is_some_and(|it| it.contains(point));
        if is_visible && (is_alone || hit_test(window, tree, id, point).await? == Hit::Element) {
            return Ok(Some((node(&tree[id], window.indexes(tree, &[id])[0], None), rect)));
        }
    }
    Ok(None)
}
