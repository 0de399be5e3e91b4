//! The end of a request's turn at the keyboard and the pointer.

use std::time::Duration;

use aipm_client::Result;

use super::settle::settle_after;
use crate::model::{Role, Tree};
use crate::platform::{Scope, Window};
use crate::ui::turns::InputTurn;
use crate::ui::window::Desktop;
use crate::util::{Deadline, lock};

/// A hover this recent was the request's last action.
const JUST_HOVERED: Duration = Duration::from_millis(300);
/// Plasma loads a popup at its first click.
const SHELL_OPENS: Duration = Duration::from_millis(1500);

/// Gives the person their focus back, unless that would close what the request has just opened.
/// An error says that they came back while the request had it.
pub(crate) async fn end_turn(desktop: &Desktop, turn: &InputTurn) -> Result<()> {
    let has_hovered = lock(&desktop.last_hover).is_some_and(|at| at.elapsed() < JUST_HOVERED);
    let linger = match desktop.turns.borrowed_for(turn).await {
        None => false,
        Some(_) if has_hovered => true,
        Some(shell) if shell.is_shell => has_opened(desktop, &shell).await.unwrap_or(false),
        Some(_) => shows_popup(desktop).await.unwrap_or(false),
    };
    desktop.turns.end(turn, linger).await
}

/// Whatever the panels open takes the keyboard.
async fn has_opened(desktop: &Desktop, shell: &Window) -> Result<bool> {
    Deadline::after(SHELL_OPENS).until(|| desktop.platform.windows.has_keyboard(shell.hwnd)).await
}

async fn shows_popup(desktop: &Desktop) -> Result<bool> {
    let windows = desktop.windows().await?;
    let Some(focused) = windows.open.iter().find(|it| it.focused) else { return Ok(false) };
    let window = desktop.open(focused, &windows).await?;
    window.app.ping().await?;
    let settled = match &*window.app.last_action.lock().await {
        Some(last) => settle_after(&window, last).await?,
        None => None,
    };
    Ok(has_popup(
        &match settled {
            Some(snapshot) => snapshot,
            None => window.snapshot(Scope::Window).await?,
        }
        .tree,
    ))
}

/// Whether a menu, a list of options or a field's suggestions are open.
fn has_popup(tree: &Tree) -> bool {
    tree.ids().any(|id| {
        let element = &tree[id];
        let drops_down = element.role == Role::ComboBox || element.role.holds_text();
        element.is_shown() && element.role.is_option() && tree.popup_of(id).is_some()
            || drops_down && element.states.expanded
    })
}
