//! Pressing and moving the real pointer, so that no two clicks join by accident.

use std::time::Duration;

use aipm_client::{Point, Result};
use tokio::time::{Instant, sleep, sleep_until};

use super::aim::reach;
use super::timeouts::APPLY_TIMEOUT;
use super::{Located, RealInput};
use crate::platform::Press;
use crate::ui::read::screen_rects;
use crate::ui::select::target_at;
use crate::util::{Deadline, lock};

/// Two presses this close make a double click, by the widest defaults of any toolkit and scale.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(550);
const DOUBLE_CLICK_DISTANCE: u32 = 16;
const REST: Duration = Duration::from_millis(160);

pub(super) async fn press_on(
    input: &RealInput<'_>,
    element: &Located<'_>,
    press: Press,
) -> Result<()> {
    let (tree, id) = (element.tree(), element.id);
    let may_be_opening =
        tree.page_of(id).is_some() && (tree[id].is_list_item() || tree.has_open_list());
    let mut point = match may_be_opening {
        true => rest_on(input, element).await?,
        false => reach(input, element).await?,
    };
    if wait_out_double_click(input, point).await {
        target_at(element.live.window, element.live.index).await?;
        point = reach(input, element).await?;
    }
    press_at(input, point, press).await
}

/// A page's list may still slide or grow, and a press would then land on another row. Its scripts
/// also expect the pointer to arrive a moment before the press.
async fn rest_on(input: &RealInput<'_>, row: &Located<'_>) -> Result<Point> {
    let ids = [row.id];
    let place = || screen_rects(row.live.window, row.tree(), &ids);
    let (deadline, mut before) = (Deadline::after(APPLY_TIMEOUT), place().await?);
    loop {
        let point = reach(input, row).await;
        if let Ok(point) = point {
            input.hover(point).await?;
        }
        sleep(REST).await;
        let now = place().await?;
        if now == before {
            return point;
        } else if deadline.left().is_zero() {
            return reach(input, row).await;
        }
        before = now;
    }
}

pub(super) async fn press_at(input: &RealInput<'_>, point: Point, press: Press) -> Result<()> {
    let clicked = input.click(point, press).await;
    note_press(input, point);
    clicked
}

pub(super) fn note_press(input: &RealInput<'_>, point: Point) {
    *lock(&input.context.desktop.last_press) = Some((point, Instant::now()));
}

pub(super) async fn hover_at(input: &RealInput<'_>, point: Point) -> Result<()> {
    *lock(&input.context.desktop.last_hover) = Some(Instant::now());
    input.hover(point).await
}

/// Waits until a press here would not join the last one, and says whether it had to.
pub(super) async fn wait_out_double_click(input: &RealInput<'_>, point: Point) -> bool {
    let Some((last, at)) = *lock(&input.context.desktop.last_press) else { return false };
    let distance = last.x.abs_diff(point.x).max(last.y.abs_diff(point.y));
    let would_join = distance <= DOUBLE_CLICK_DISTANCE && at.elapsed() < DOUBLE_CLICK_TIME;
    if would_join {
        sleep_until(at + DOUBLE_CLICK_TIME).await;
    }
    would_join
}
