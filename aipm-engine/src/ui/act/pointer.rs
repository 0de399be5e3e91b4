//! Pressing and moving the real pointer, so that no two clicks join by accident.

use std::time::Duration;

use aipm_client::{Point, Result};
use tokio::time::{Instant, sleep_until};

use super::aim::reach;
use super::{Located, RealInput};
use crate::platform::Press;
use crate::ui::select::target_at;
use crate::util::lock;

/// Two presses this close make a double click, by the widest defaults of any toolkit and scale.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(550);
const DOUBLE_CLICK_DISTANCE: u32 = 16;

pub(super) async fn press_on(
    input: &RealInput<'_>,
    element: &Located<'_>,
    press: Press,
) -> Result<()> {
    let mut point = reach(input, element).await?;
    if wait_out_double_click(input, point).await {
        target_at(element.live.window, element.live.index).await?;
        point = reach(input, element).await?;
    }
    press_at(input, point, press).await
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
