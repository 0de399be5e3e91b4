//! Finding elements.

use aipm_client::api::{Find, FindAt, Found, FoundAt};
use aipm_client::{Error, ErrorKind, Point, Result};

use super::state::Call;
use crate::platform::Snapshot;
use crate::policy::ActionRequest;
use crate::policy::window_choice::Reading;
use crate::ui::act::ActionContext;
use crate::ui::{self, Filter};

pub(super) async fn by_name(call: Call, request: Find) -> Result<Found> {
    let filter = Filter::new(request.name_contains.as_deref(), request.role.as_deref())?;
    let (offset, limit) =
        (request.offset.unwrap_or(0), request.limit.unwrap_or(Find::DEFAULT_LIMIT));
    let Reading { window, hwnd, note } = call.window_to_read(&request.window).await?;
    let search = |snapshot: &Snapshot| {
        let all = filter.find(&snapshot.tree);
        (all.len(), all.into_iter().skip(offset as usize).take(limit as usize).collect::<Vec<_>>())
    };
    let snapshot = window.snapshot_for(|snapshot| search(snapshot).1).await?;
    let (total, page) = search(&snapshot);
    Ok(make!(Found {
        has_more: offset as usize + page.len() < total,
        elements: window.placed_nodes(&snapshot.tree, &page).await?,
        total: total as u64,
        offset,
        limit,
        hwnd,
        note,
        truncated: snapshot.incomplete.is_some(),
        next_action: snapshot.incomplete.map(|why| format!("More may match: {why}.")),
    }))
}

pub(super) async fn at_point(call: Call, request: FindAt) -> Result<FoundAt> {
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
        let Some((element, rect)) = window.element_at(point).await? else {
            return Ok(make!(FoundAt { element_index: -1 }));
        };
        let node = ui::node(&element, window.index(&element), None);
        Ok(make!(FoundAt {
            element_index: node.element_index.0 as i64,
            element_role: node.role,
            element_name: Some(node.name).filter(|name| !name.is_empty()),
            rect,
        }))
    };
    call.gate.perform(ActionRequest::new(&call.agent, &request.window, "find_at"), find).await
}
