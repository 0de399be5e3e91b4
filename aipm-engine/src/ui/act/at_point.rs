//! Actions at a point of the screen, for a canvas that has no elements.

use aipm_client::{Point, Result};

use super::aim::{OUTSIDE_OR_COVERED, covered_by_window, is_uncovered};
use super::pointer::{hover_at, press_at, wait_out_double_click};
use super::scroll::turn_wheel;
use super::settle::settle_before_input;
use super::{ActionContext, ElementAction, RealInput};
use crate::platform::Press;
use crate::ui::window::check_not_blocked;

/// For typing, this is only the click that comes before the keys.
pub(crate) async fn act_at(
    context: &ActionContext,
    point: Point,
    action: ElementAction<'_>,
) -> Result<()> {
    let area =
        context.area().map_err(|error| error.with_next_action("Name an element instead."))?;
    settle_before_input(context, false).await?;
    if let Some(window) = context.accessible_if_any().await? {
        check_not_blocked(window).await?;
    }
    let input = RealInput::acquire(context).await?;
    wait_out_double_click(&input, point).await;
    // A title bar counts as the window's, but a click there is the desktop's to act on.
    let is_on_frame =
        !area.contains(point) && context.desktop.platform.windows.window_at(point).await?.is_some();
    if is_on_frame || !is_uncovered(&input, point, true).await? {
        return Err(covered_by_window(OUTSIDE_OR_COVERED));
    }
    match action {
        ElementAction::Hover => hover_at(&input, point).await?,
        ElementAction::Scroll(Some(to)) => turn_wheel(&input, point, area, to).await?,
        ElementAction::Press(press) => press_at(&input, point, press).await?,
        _ => press_at(&input, point, Press::default()).await?,
    }
    input.finish().await;
    Ok(())
}
