use aipm_client::api::{Find, FindAt, Found, FoundAt, Node};
use aipm_client::{Error, ErrorKind, Point, Result};

use super::tree::nodes;
use crate::desktop::{Snapshot, Surface};
use crate::gate::{self, Wish};
use crate::state::Call;
use crate::ui::{Filter, Limits, Presence, View};
use crate::window_choice::{Reading, to_read};

pub(super) async fn by_name(call: Call, request: Find) -> Result<Found> {
    let filter = Filter::new(request.name_contains.as_deref(), request.role.as_deref())?;
    let (offset, limit) =
        (request.offset.unwrap_or(0), request.limit.unwrap_or(Find::DEFAULT_LIMIT));
    let Reading { surface, doubtful, note, .. } = to_read(&call, &request.window).await?;
    let search = |snapshot: &Snapshot| {
        let all = filter.find(&snapshot.tree);
        (all.len(), all.into_iter().skip(offset as usize).take(limit as usize).collect::<Vec<_>>())
    };

    // A kept snapshot answers only with matches that the app confirms, and never with "none".
    let mut kept = surface.unchanged_snapshot().await?;
    if let Some(snapshot) = &kept
        && let (_, page) = search(snapshot)
        && (page.is_empty() || !surface.confirm(snapshot, &page).await?)
    {
        kept = None;
    }
    let snapshot = match kept {
        Some(snapshot) => snapshot,
        None => surface.snapshot().await?,
    };
    let (total, page) = search(&snapshot);
    Ok(make!(Found {
        has_more: offset as usize + page.len() < total,
        elements: placed(&surface, &snapshot, &page).await?,
        total: total as u64,
        offset,
        limit,
        hwnd: doubtful,
        note,
        truncated: snapshot.incomplete.is_some(),
        next_action: snapshot.incomplete.map(|why| format!("More may match: {why}.")),
    }))
}

/// Elements as a search gives them: also with their places and what can be done to them.
pub(super) async fn placed(
    surface: &Surface,
    snapshot: &Snapshot,
    ids: &[usize],
) -> Result<Vec<Node>> {
    let (mut nodes, rects) =
        tokio::try_join!(nodes(surface, snapshot, ids), surface.rects(snapshot, ids))?;
    for ((node, rect), &id) in nodes.iter_mut().zip(rects).zip(ids) {
        let element = &snapshot.tree[id];
        (node.rect, node.can_invoke, node.can_set_value) =
            (rect, element.can_invoke, element.can_set_value);
    }
    Ok(nodes)
}

/// By the elements' own places, since toolkits disagree on how to answer "what is at this point".
pub(super) async fn at_point(call: Call, request: FindAt) -> Result<FoundAt> {
    let point = Point { x: request.x, y: request.y };
    let wish = Wish { window: &request.window, action: "find_at", role: None, name: None };
    let call = &call;
    gate::perform(call, wish, async move |permit| {
        let window = permit.window().rect.ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, "this desktop does not say where windows are")
                .with_next_action("Use ui_find.")
        })?;
        let surface = call.desktop.surface(permit.window(), permit.windows()).await?;
        let snapshot = surface.snapshot().await?;
        let mut ids =
            View::of(&snapshot.tree, Limits { depth: u32::MAX, nodes: u32::MAX }, false).ids();
        ids.retain(|&id| {
            id != 0 && snapshot.tree[id].presence == Presence::Shown && window.contains(point)
        });
        let rects = surface.rects(&snapshot, &ids).await?;
        let hits = ids
            .into_iter()
            .zip(rects)
            .filter_map(|(id, rect)| Some((id, rect.filter(|it| it.contains(point))?)));
        // Of equally small ones the last, which lies inside or on top of the others.
        Ok(match hits.rev().min_by_key(|(_, rect)| u64::from(rect.w) * u64::from(rect.h)) {
            Some((id, rect)) => {
                let node = crate::ui::node(&snapshot.tree[id], surface.index(&snapshot, id), None);
                let element_name = Some(node.name).filter(|name| !name.is_empty());
                make!(FoundAt {
                    element_index: node.element_index.0 as i64,
                    element_role: node.role,
                    element_name,
                    rect
                })
            }
            None => make!(FoundAt { element_index: -1 }),
        })
    })
    .await
}
