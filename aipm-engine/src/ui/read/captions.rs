//! The words beside a field that has no name, which only their places tie to it.

use aipm_client::{Rect, Result};

use super::screen_rects;
use crate::model::{Role, Tree};
use crate::ui::window::AccessibleWindow;

/// The places of at most this many elements are asked for.
const MAX_NEIGHBOURS: usize = 24;

/// What comes before a field on its line, or else stands just above it. For a mark, what follows it.
pub(super) async fn caption_of(
    window: &AccessibleWindow,
    tree: &Tree,
    field: usize,
) -> Result<Option<String>> {
    let is_words = |id: usize| tree[id].role == Role::Text && !tree[id].caption().is_empty();
    // Some browsers give no place for the words before a field, only for the block of both.
    if let Some(block) =
        tree[field].parent.filter(|&it| is_words(it) && tree[it].children == [field])
    {
        return Ok(Some(tree[block].caption().to_owned()));
    }
    let is_seen = |&id: &usize| {
        !tree[id].is_closed()
            && (is_words(id) || tree[id].role.is_control())
            && !tree.is_within(id, &[field])
            && !tree.is_within(field, &[id])
    };
    let near = tree.neighbours(field).into_iter().filter(|&id| !tree.is_within(field, &[id]));
    let near = near.flat_map(|id| tree.subtree(id).take(4)).filter(is_seen).take(MAX_NEIGHBOURS);
    let ids = Vec::from_iter([field].into_iter().chain(near));
    if !ids.iter().any(|&id| is_words(id)) {
        return Ok(None);
    }
    let places = screen_rects(window, tree, &ids).await?;
    let Some(own) = places[0] else { return Ok(None) };
    let placed = || ids.iter().zip(&places).skip(1).filter_map(|(&id, &place)| Some((id, place?)));
    let ahead = |id: usize, place: Rect| {
        let sense = if reads_from_the_right(tree[id].caption()) { -1 } else { 1 };
        sense * (i64::from(place.center().x) - i64::from(own.center().x))
    };
    let nearest = |is_after: bool| {
        let side =
            placed().filter(|&(id, it)| is_on_line(it, own) && (ahead(id, it) > 0) == is_after);
        side.min_by_key(|&(id, place)| ahead(id, place).abs()).map(|(id, _)| id)
    };
    let above =
        || placed().find(|&(id, it)| is_words(id) && is_just_below(it, own)).map(|(id, _)| id);
    let words = |id: Option<usize>| id.filter(|&id| is_words(id));
    let caption = match (tree[field].traits.checkable, words(nearest(false)), words(nearest(true)))
    {
        // Between two, either may be another mark's.
        (true, before, after) => before.xor(after),
        (false, before, _) => before.or_else(above),
    };
    Ok(caption.map(|id| tree[id].caption().to_owned()))
}

/// They begin at one edge, with no room for another line between them.
pub(crate) fn is_just_below(text: Rect, field: Rect) -> bool {
    let gap = i64::from(field.y) - i64::from(text.y) - i64::from(text.h);
    (0..i64::from(text.h)).contains(&gap) && text.x.abs_diff(field.x) < text.h
}

pub(crate) fn is_on_line(text: Rect, control: Rect) -> bool {
    (control.y..control.y.saturating_add_unsigned(control.h)).contains(&text.center().y)
}

pub(crate) fn reads_from_the_right(text: &str) -> bool {
    const HEBREW_TO_ARABIC: std::ops::RangeInclusive<char> = '\u{590}'..='\u{8ff}';
    text.chars().find(|c| c.is_alphabetic()).is_some_and(|c| HEBREW_TO_ARABIC.contains(&c))
}
