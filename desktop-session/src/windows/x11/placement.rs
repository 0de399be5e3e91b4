//! Works out what is drawn over a window.

use x11rb::protocol::xproto::{ConnectionExt as _, MapState, WindowClass};

use super::query::{Screen, State, margins, read_all, unless_closed};
use crate::{Placement, Rect, Result};

pub(super) fn placement(screen: &Screen, window: u32) -> Result<Placement> {
    let State { content: rect, hidden, put_away, .. } = screen.request_state(window)?()?;
    Ok(Placement {
        rect,
        minimized: hidden,
        maybe_opening: hidden && !put_away && screen.other_workspace_of(window)?.is_none(),
        above: if hidden { Vec::new() } else { covers(screen, window, rect)? },
    })
}

/// This reads the server's own tree, because the window manager's list lacks menus and tooltips.
fn covers(screen: &Screen, window: u32, rect: Rect) -> Result<Vec<Rect>> {
    let server = &screen.server;
    let own_frame = server.ancestors(window)?.pop();
    let stack = server.connection.query_tree(server.root)?.reply()?.children;
    let higher = stack.into_iter().skip_while(|&it| Some(it) != own_frame).skip(1);
    let frames = read_all(higher.map(|id| request_frame(screen, id)).collect::<Result<_>>()?)?;

    let mut covers = Vec::new();
    for (frame, bounds) in frames {
        if bounds.intersect(rect).is_some() {
            covers.extend(unless_closed(opaque_part(screen, frame, bounds))?.flatten());
        }
    }
    Ok(covers)
}

/// A child of the root window with its bounds, or `None` if it draws nothing.
fn request_frame(screen: &Screen, id: u32) -> Result<impl FnOnce() -> Result<Option<(u32, Rect)>>> {
    let attributes = screen.server.connection.get_window_attributes(id)?;
    let geometry = screen.server.connection.get_geometry(id)?;

    Ok(move || {
        let (attributes, at) = (attributes.reply()?, geometry.reply()?);
        let with_border = |side: u16| i32::from(side) + 2 * i32::from(at.border_width);
        let bounds =
            Rect::new(at.x.into(), at.y.into(), with_border(at.width), with_border(at.height));
        let is_drawn = attributes.map_state == MapState::VIEWABLE
            && attributes.class == WindowClass::INPUT_OUTPUT;
        Ok(is_drawn.then_some((id, bounds)))
    })
}

/// What a child of the root window hides: its bounds without shadows and invisible resize borders.
fn opaque_part(screen: &Screen, frame: u32, bounds: Rect) -> Result<Option<Rect>> {
    let client = client_in(screen, frame)?;
    let state = screen.request_state(client)?()?;
    let decorations = screen.server.property(client, screen.atoms._NET_FRAME_EXTENTS)?;
    let visible = match decorations.as_deref().map(margins) {
        // A window that is rolled up still shows its title bar.
        _ if state.hidden && !state.shaded => return Ok(None),
        Some(sides) if sides != [0; 4] => state.outer.grown(sides),
        _ if state.content != state.outer => state.content,
        _ => bounds,
    };
    Ok(visible.intersect(bounds))
}

/// The managed window in `frame`, or else `frame` itself. Some window managers nest it two deep.
fn client_in(screen: &Screen, frame: u32) -> Result<u32> {
    let clients = screen.clients()?.unwrap_or_default();
    let mut level = vec![frame];
    for _ in 0..3 {
        if let Some(&client) = level.iter().find(|it| clients.contains(it)) {
            return Ok(client);
        }
        let trees: Vec<_> =
            level.iter().map(|&it| screen.server.connection.query_tree(it)).collect();
        level = trees
            .into_iter()
            .filter_map(|it| it.ok()?.reply().ok())
            .flat_map(|it| it.children)
            .collect();
    }
    Ok(frame)
}
