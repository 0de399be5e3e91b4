//! Dragging with the real pointer.

use std::time::Duration;

use aipm_client::Result;
use aipm_client::api::DragEnds;

use super::aim::{OUTSIDE_OR_COVERED, covered_by_window, is_uncovered, reach, reach_in_place};
use super::pointer::{note_press, wait_out_double_click};
use super::settle::settle_before_input;
use super::{ActionContext, LiveElement, RealInput};
use crate::util::internal_error;

pub(crate) async fn drag(
    context: &ActionContext,
    ends: DragEnds,
    steps: u32,
    hold: Duration,
) -> Result<()> {
    settle_before_input(context, matches!(ends, DragEnds::Elements(..))).await?;
    let input = RealInput::acquire_in_front(context).await?;
    let (from, to) = match ends {
        DragEnds::Points(from, to) => {
            wait_out_double_click(&input, from).await;
            (from, to)
        }
        DragEnds::Elements(from, to) => {
            let from = LiveElement::at(context, from).await?;
            let to = LiveElement::at(context, to).await?;
            let snapshot = from.window.current_snapshot().await?;
            let (from, to) = (from.locate_in(snapshot.clone())?, to.locate_in(snapshot)?);
            wait_out_double_click(&input, reach(&input, &from).await?).await;
            // Bringing the second into view may have moved the first.
            let end = reach(&input, &to).await?;
            (reach_in_place(&input, &from).await?, end)
        }
        _ => return Err(internal_error()),
    };
    if !is_uncovered(&input, from, true).await? {
        return Err(covered_by_window(OUTSIDE_OR_COVERED));
    }
    let desktop = &context.desktop;
    let windows = desktop.windows().await?;
    match desktop.platform.windows.window_at(to).await?.and_then(|hwnd| windows.get(hwnd)) {
        Some(window) if window.hwnd == context.window.hwnd => {}
        Some(window) => desktop.rules.check_may_act(window)?,
        None if is_uncovered(&input, to, true).await? => {}
        None => {
            let message = "the end of the drag is in no window that may be acted on";
            return Err(covered_by_window(message));
        }
    }
    note_press(&input, from);
    input.drag(from, to, steps, hold).await?;
    input.finish().await;
    Ok(())
}
