//! Finding elements.

use std::collections::HashSet;

use aipm_client::api::{Find, FindAt, Found, FoundAt, Node, Tree};
use aipm_client::{Point, Remedy, Result, Role};

use super::state::Call;
use crate::policy::window_choice::Reading;
use crate::store::Action;
use crate::ui::act::ActionContext;
use crate::ui::{
    CellRange, Filter, add_details, add_paths, element_at, empty_menus_note, find_elements,
    found_line, hand_over, lengthen_values, placed_nodes, snapshot_of_range,
};
use crate::util::joined;

pub(crate) async fn by_name(call: Call, request: Find) -> Result<Found> {
    let filter = filter_of(&request)?;
    let range = request.range.as_deref().map(CellRange::parse).transpose()?;
    let (offset, limit) =
        (request.offset.unwrap_or(0), request.limit.unwrap_or(Find::DEFAULT_LIMIT));
    let Reading { window, hwnd, note } = call.window_to_read(&request.window).await?;
    let page_of =
        |total: usize| (offset as usize).min(total)..(offset as usize + limit as usize).min(total);
    let (snapshot, found) = match range {
        None => {
            let is_quick = request.whole != Some(true) && offset == 0 && filter.name().is_some();
            find_elements(&window, &filter, |all| &all[page_of(all.len())], is_quick).await?
        }
        Some(range) => {
            let snapshot = snapshot_of_range(&window, &range).await?;
            let mut found = filter.find(&snapshot.tree);
            found.retain(|&id| range.holds(&snapshot.tree[id]));
            (snapshot, found)
        }
    };
    let (total, page) = (found.len(), &found[page_of(found.len())]);
    let (mut elements, notes) = tokio::try_join!(
        placed_nodes(&window, &snapshot.tree, page),
        hand_over(&call.desktop, &window, &snapshot.tree)
    )?;
    add_details(&window, &snapshot.tree, page, &mut elements).await?;
    if filter.is_path() || request.name_contains.is_some() && has_namesakes(&elements) {
        add_paths(&window, &snapshot, page, &mut elements).await?;
    }
    if let Some(max_chars) = request.value_chars {
        lengthen_values(&window, &snapshot.tree, page, &mut elements, max_chars as usize).await?;
    }
    Ok(make!(Found {
        has_more: offset as usize + page.len() < total,
        elements,
        total: total as u64,
        offset,
        limit,
        hwnd,
        note: joined([
            note,
            notes,
            (total == 0).then(|| empty_menus_note(&snapshot.tree)).flatten()
        ]),
        truncated: snapshot.incomplete.is_some(),
        next_action: snapshot.incomplete.map(|why| format!("More may match: {why}.")),
    }))
}

pub(super) fn filter_of(request: &Find) -> Result<Filter> {
    let filter = Filter::new(request.name_contains.as_deref(), request.role.as_deref())?;
    Ok(filter.within(request.within.as_deref()).in_order(request.in_order == Some(true)))
}

/// A line for each match.
pub(super) async fn as_outline(call: Call, request: Find) -> Result<Tree> {
    let Found { elements, total, offset, has_more, hwnd, note, next_action, .. } =
        by_name(call, request).await?;
    let next = offset as usize + elements.len();
    let more = has_more.then(|| format!("{total} match: go on with `offset` {next}."));
    let next_action = joined([more, next_action]);
    let outline = Vec::from_iter(elements.iter().map(found_line)).join("\n");
    Ok(make!(Tree {
        outline,
        nodes: total,
        hwnd,
        note,
        truncated: next_action.is_some(),
        next_action
    }))
}

/// Whether two controls have one role and one name, but for a trailing `…`.
fn has_namesakes(found: &[Node]) -> bool {
    let mut seen = HashSet::new();
    let mut named =
        found.iter().filter(|node| !node.name.is_empty() && node.role() != Some(Role::Text));
    named.any(|node| !seen.insert((&node.role, node.name.trim_end_matches(['…', '.']))))
}

pub(crate) async fn at_point(call: Call, request: FindAt) -> Result<FoundAt> {
    let point = Point { x: request.x, y: request.y };
    let find = async move |context: ActionContext| {
        context.area().map_err(|error| error.with_remedy(Remedy::Find, "Search by name."))?;
        let window = context.accessible().await?;
        let Some((node, rect)) = element_at(window, point).await? else {
            return Ok(make!(FoundAt { element_index: -1 }));
        };
        Ok(make!(FoundAt {
            element_index: node.element_index.0 as i64,
            element_role: node.role,
            element_name: Some(node.name).filter(|name| !name.is_empty()),
            rect,
        }))
    };
    call.gate.perform(&call.turn, Action::new(&call.agent, "find_at"), &request.window, find).await
}
