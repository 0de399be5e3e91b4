//! Finding elements.

use std::collections::HashSet;

use aipm_client::api::{Find, FindAt, Found, FoundAt, Node};
use aipm_client::{Error, ErrorKind, Point, Result, Role};

use super::state::Call;
use crate::policy::ActionRequest;
use crate::policy::window_choice::Reading;
use crate::ui::act::ActionContext;
use crate::ui::{CellRange, Filter, empty_menus_note};
use crate::util::text::joined;

pub(crate) async fn by_name(call: Call, request: Find) -> Result<Found> {
    let filter = Filter::new(request.name_contains.as_deref(), request.role.as_deref())?;
    let filter = filter.within(request.within.as_deref()).in_order(request.in_order == Some(true));
    let range = request.range.as_deref().map(CellRange::parse).transpose()?;
    let (offset, limit) =
        (request.offset.unwrap_or(0), request.limit.unwrap_or(Find::DEFAULT_LIMIT));
    let Reading { window, hwnd, note } = call.window_to_read(&request.window).await?;
    let page_of =
        |total: usize| (offset as usize).min(total)..(offset as usize + limit as usize).min(total);
    let (snapshot, found) = match range {
        None => window.find(&filter, |all| &all[page_of(all.len())]).await?,
        Some(range) => {
            let snapshot = window.snapshot_of_range(&range).await?;
            let mut found = filter.find(&snapshot.tree);
            found.retain(|&id| range.holds(&snapshot.tree[id]));
            (snapshot, found)
        }
    };
    let (total, page) = (found.len(), &found[page_of(found.len())]);
    let (mut elements, notes) =
        tokio::try_join!(window.placed_nodes(&snapshot.tree, page), window.notes(&snapshot.tree))?;
    call.desktop.known_dialogs.note_read(window.hwnd(), &snapshot.tree);
    if filter.is_path() || request.name_contains.is_some() && has_namesakes(&elements) {
        window.add_paths(&snapshot, page, &mut elements).await?;
    }
    if let Some(max_chars) = request.value_chars {
        window.lengthen_values(&snapshot.tree, page, &mut elements, max_chars as usize).await?;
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
        if context.window.rect.is_none() {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "this desktop does not say where windows are",
            )
            .with_next_action("Use ui_find."));
        }
        let window = context.accessible().await?;
        let Some((node, rect)) = window.element_at(point).await? else {
            return Ok(make!(FoundAt { element_index: -1 }));
        };
        Ok(make!(FoundAt {
            element_index: node.element_index.0 as i64,
            element_role: node.role,
            element_name: Some(node.name).filter(|name| !name.is_empty()),
            rect,
        }))
    };
    call.gate.perform(ActionRequest::new(&call.agent, &request.window, "find_at"), find).await
}
