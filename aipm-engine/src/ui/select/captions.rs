//! The control that a caption stands beside, where the app ties the two by nothing but their places.

use aipm_client::{Rect, Result};

use super::meaning::Purpose;
use crate::model::{Element, Role, Tree};
use crate::ui::read::{is_just_below, is_on_line, reads_from_the_right, screen_rects};
use crate::ui::window::AccessibleWindow;

/// The places of at most this many elements on each side of a caption are asked for.
const MAX_NEIGHBOURS: usize = 40;

/// The control that comes next on a caption's line, or else the field just below it, if that suits
/// the purpose and has no other caption.
pub(super) async fn captioned_control(
    window: &AccessibleWindow,
    tree: &Tree,
    caption: usize,
    purpose: Purpose,
) -> Result<Option<usize>> {
    if tree[caption].role != Role::Text || purpose == Purpose::Reach {
        return Ok(None);
    }
    let suits = |&id: &usize| {
        let suits = match purpose {
            Purpose::Click => tree[id].traits.checkable || tree[id].drops_down(),
            _ => purpose.suits(tree, id),
        };
        suits && (tree[id].is_field() || is_bare_mark(tree, id))
    };
    let ids = [vec![caption], neighbours(tree, caption)].concat();
    if !ids.iter().any(suits) {
        return Ok(None);
    }
    let places = screen_rects(window, tree, &ids).await?;
    let Some(own) = places[0] else { return Ok(None) };
    let sense = if reads_from_the_right(tree[caption].caption()) { -1 } else { 1 };
    let ahead = |place: Rect| sense * (i64::from(place.center().x) - i64::from(own.center().x));
    let line =
        ids.iter().zip(&places).skip(1).filter_map(|(&id, &place)| {
            Some((id, ahead(place.filter(|&it| is_on_line(own, it))?)))
        });
    let (after, before): (Vec<_>, Vec<_>) = line.partition(|&(_, ahead)| ahead > 0);
    let nearest = |side: Vec<(usize, i64)>| {
        side.into_iter().min_by_key(|&(_, ahead)| ahead.abs()).map(|it| it.0)
    };

    // A mark may also come before its caption, and the next one is then another's.
    let is_doubtful = nearest(before).is_some_and(|id| is_bare_mark(tree, id));
    let is_below = |&(&id, place): &(&usize, &Option<Rect>)| {
        tree[id].is_field() && place.is_some_and(|it| is_just_below(own, it))
    };
    let below = || ids.iter().zip(&places).find(is_below).map(|it| *it.0);
    match nearest(after).or_else(below).filter(|id| suits(id) && !is_doubtful) {
        Some(control) if !has_own_caption(window, tree, control).await? => Ok(Some(control)),
        _ => Ok(None),
    }
}

/// The texts and controls around it in the tree, without their parts.
fn neighbours(tree: &Tree, caption: usize) -> Vec<usize> {
    const MAX_LEVELS: usize = 2;
    let holder = tree.above(caption).take(MAX_LEVELS).last().unwrap_or(caption);
    let is_seen = |it: &Element| {
        !it.is_closed()
            && (it.role.is_control() || it.role == Role::Text && !it.caption().is_empty())
    };
    let is_whole = |id: usize| {
        tree[id].parent.is_none_or(|it| {
            tree[it].role == Role::TabItem || !is_seen(&tree[it]) || tree.is_within(caption, &[it])
        })
    };
    let all = Vec::from_iter(tree.below(holder).filter(|&id| {
        id == caption || is_seen(&tree[id]) && is_whole(id) && !tree.is_within(caption, &[id])
    }));
    let at = all.iter().position(|&id| id == caption).unwrap_or(0);
    let near = all.into_iter().skip(at.saturating_sub(MAX_NEIGHBOURS)).take(2 * MAX_NEIGHBOURS);
    near.filter(|&id| id != caption).collect()
}

fn is_bare_mark(tree: &Tree, id: usize) -> bool {
    tree[id].traits.checkable && tree[id].name().is_empty()
}

/// A field's name may be only its choice or its tool tip, unless it stands on its line or above it.
async fn has_own_caption(window: &AccessibleWindow, tree: &Tree, field: usize) -> Result<bool> {
    let is_namesake = |&it: &usize| {
        tree[it].role == Role::Text
            && !tree[it].is_closed()
            && !tree[it].caption().is_empty()
            && tree[it].caption() == tree[field].name()
            && !tree.is_within(it, &[field])
    };
    let ids = Vec::from_iter([field].into_iter().chain(tree.ids().filter(is_namesake)));
    let places = screen_rects(window, tree, &ids).await?;
    let Some(own) = places[0] else { return Ok(true) };
    let is_in_column = |text: &Rect| {
        text.x < own.x.saturating_add_unsigned(own.w)
            && own.x < text.x.saturating_add_unsigned(text.w)
    };
    let is_beside = |text: Rect| is_on_line(text, own) || text.y < own.y && is_in_column(&text);
    Ok(places[1..].iter().any(|place| place.is_none_or(is_beside)))
}
