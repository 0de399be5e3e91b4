//! Actions on a window as a whole.

use aipm_client::api::{ManageWindow, Managed, WindowAction};
use aipm_client::{Error, ErrorKind, Rect, Result};

use super::state::Call;
use super::windows::info;
use crate::platform::{Window, WindowChange};
use crate::store::Action;
use crate::ui::act::{ActionContext, Closing, change_window, close_window};

pub(crate) async fn window(call: Call, request: ManageWindow) -> Result<Managed> {
    let action = Action::new(&call.agent, request.action.as_str());
    call.gate
        .perform(&call.turn, action, &request.window, |context| manage(context, &request))
        .await
}

async fn manage(context: ActionContext, request: &ManageWindow) -> Result<Managed> {
    let change = match request.action {
        WindowAction::Close => return close(&context).await,
        WindowAction::Minimize => WindowChange::Minimize,
        WindowAction::Maximize => WindowChange::Maximize,
        WindowAction::Restore => WindowChange::Restore,
        _ => WindowChange::Move(destination(&context.window, request)?),
    };
    let (window, is_applied) = change_window(&context, change).await?;
    if is_applied {
        return Ok(make!(Managed { window: info(window) }));
    }
    let message = "the window is not as asked: the desktop or the app limits its place or size";
    Err(Error::new(ErrorKind::WindowChangeNotApplied, message)
        .with_next_action("See `window` for how it is now, and go on if that will do.")
        .with_detail("window", info(window)))
}

async fn close(context: &ActionContext) -> Result<Managed> {
    const ANSWER: &str = "The window is still open. If `observed` shows a question, answer it.";
    Ok(match close_window(context).await? {
        Closing::Closed => make!(Managed { closed: true }),
        Closing::StillOpen(observed) => {
            make!(Managed { closed: false, observed: *observed, next_action: ANSWER.to_owned() })
        }
    })
}

fn destination(window: &Window, request: &ManageWindow) -> Result<Rect> {
    if window.maximized || window.minimized {
        let message = "a maximized or minimized window cannot be moved";
        return Err(Error::new(ErrorKind::WindowChangeNotApplied, message)
            .with_next_action("Restore it first.")
            .with_detail("window", info(window.clone())));
    }
    let now = window.rect.unwrap_or_default();
    Ok(Rect {
        x: request.x.unwrap_or(now.x),
        y: request.y.unwrap_or(now.y),
        w: request.w.unwrap_or(now.w),
        h: request.h.unwrap_or(now.h),
    })
}
