//! Asks the window manager, or a window's app, to change a window.

use x11rb::protocol::xproto::{Atom, ClientMessageEvent, ConnectionExt as _, EventMask, Gravity};

use super::query::{ICONIC, Screen, unless_closed};
use crate::{Error, ErrorKind, Rect, Result, WindowChange};

/// Window managers obey a pager, where they would suspect an app of stealing the focus.
const FROM_PAGER: u32 = 2;
const REMOVE_STATE: u32 = 0;
const ADD_STATE: u32 = 1;
const SETS_PLACE_AND_SIZE: u32 = 0b1111;

pub(super) fn activate(screen: &Screen, window: u32) -> Result<()> {
    // Some window managers would only mark the window, and others would move it here.
    if let Some(workspace) = unless_closed(screen.other_workspace_of(window))?.flatten() {
        let data = [workspace, x11rb::CURRENT_TIME, 0, 0, 0];
        tell_manager(screen, screen.server.root, screen.atoms._NET_CURRENT_DESKTOP, data)?;
    }
    let data = [FROM_PAGER, x11rb::CURRENT_TIME, 0, 0, 0];
    tell_manager(screen, window, screen.atoms._NET_ACTIVE_WINDOW, data)
}

pub(super) fn change(screen: &Screen, window: u32, change: WindowChange) -> Result<()> {
    let atoms = &screen.atoms;
    let state = screen.request_state(window)?()?;
    let set_states = |how, [one, other]: [Atom; 2]| {
        tell_manager(screen, window, atoms._NET_WM_STATE, [how, one, other, FROM_PAGER, 0])
    };
    let maximized = [atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT];
    if state.hidden && matches!(change, WindowChange::Maximize | WindowChange::Restore) {
        activate(screen, window)?;
    }
    match change {
        WindowChange::Close => close(screen, window),
        WindowChange::Minimize => {
            tell_manager(screen, window, atoms.WM_CHANGE_STATE, [ICONIC, 0, 0, 0, 0])
        }
        WindowChange::Maximize => set_states(ADD_STATE, maximized),
        WindowChange::Restore => {
            set_states(REMOVE_STATE, [atoms._NET_WM_STATE_FULLSCREEN, atoms._NET_WM_STATE_SHADED])?;
            set_states(REMOVE_STATE, maximized)
        }
        WindowChange::Move(to) => {
            let Rect { x, y, w, h } = to.grown(state.content.margins_in(state.outer));
            // With static gravity the place is the window's own, and not its frame's.
            let flags = u32::from(Gravity::STATIC) | SETS_PLACE_AND_SIZE << 8 | FROM_PAGER << 12;
            let data = [flags, x.cast_unsigned(), y.cast_unsigned(), w, h];
            tell_manager(screen, window, atoms._NET_MOVERESIZE_WINDOW, data)
        }
    }
}

/// Goes straight to the app, because a window manager kills one that does not take the request.
fn close(Screen { server, atoms }: &Screen, window: u32) -> Result<()> {
    let protocols = server.property(window, atoms.WM_PROTOCOLS)?.unwrap_or_default();
    if !protocols.contains(&atoms.WM_DELETE_WINDOW) {
        let message = "this window takes no request to close: only ending its app would close it";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let data = [atoms.WM_DELETE_WINDOW, x11rb::CURRENT_TIME, 0, 0, 0];
    let request = ClientMessageEvent::new(32, window, atoms.WM_PROTOCOLS, data);
    Ok(server.connection.send_event(false, window, EventMask::NO_EVENT, request)?.check()?)
}

fn tell_manager(screen: &Screen, window: u32, kind: Atom, data: [u32; 5]) -> Result<()> {
    let (server, request) = (&screen.server, ClientMessageEvent::new(32, window, kind, data));
    let to_manager = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
    Ok(server.connection.send_event(false, server.root, to_manager, request)?.check()?)
}
