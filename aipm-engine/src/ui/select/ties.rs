//! Elements that tie by their names, and that a person who sees them would not take for equals.

use aipm_client::{Rect, Result};

use super::meaning::Purpose;
use crate::model::{Role, Tree};
use crate::ui::read::{is_behind_backdrop, screen_rects};
use crate::ui::window::AccessibleWindow;

/// Each costs calls to the app.
const MAX_COMPARED: usize = 12;

/// Those of the elements that are still meant.
pub(super) async fn settle_tie(
    window: &AccessibleWindow,
    tree: &Tree,
    tied: Vec<usize>,
    purpose: Purpose,
) -> Result<Vec<usize>> {
    if !(2..=MAX_COMPARED).contains(&tied.len()) || !tree.has_web_page() {
        return Ok(tied);
    }
    let are_fields = tied.iter().all(|&id| tree[id].role == Role::Edit);
    if purpose == Purpose::Type
        && are_fields
        && are_boxes_of_a_code(&screen_rects(window, tree, &tied).await?)
    {
        return Ok(vec![tied[0]]);
    }
    let mut free = Vec::new();
    for &id in &tied {
        if !is_behind_backdrop(window, tree, id).await? {
            free.push(id);
        }
        if free.len() > 1 {
            break;
        }
    }
    Ok(if free.len() == 1 { free } else { tied })
}

/// Whether they stand close together on one line, each with room for one character.
fn are_boxes_of_a_code(places: &[Option<Rect>]) -> bool {
    const MIN_BOXES: usize = 4;
    let follows = |pair: &[Option<Rect>]| {
        let [Some(left), Some(right)] = pair else { return false };
        let step = u32::try_from(right.x.saturating_sub(left.x)).unwrap_or(0);
        left.y == right.y
            && left.w <= left.h + left.h / 4
            && (left.w..=left.w.saturating_mul(2)).contains(&step)
    };
    places.len() >= MIN_BOXES && places.windows(2).all(follows)
}
