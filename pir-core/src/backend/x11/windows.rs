use x11rb::protocol::xproto::{
    AtomEnum, ConnectionExt as _, GetGeometryReply, MapState, Window, WindowClass,
};

use super::{Fault, Server};
use crate::{
    Error, ErrorKind, Rect, Result, WindowId,
    window::{Exposure, Placement, Stacked, gone},
};

impl Server {
    /// The window manager's clients, from the bottom up.
    fn clients(&self) -> Result<Vec<Window>, Fault> {
        let list = self.connection.intern_atom(false, b"_NET_CLIENT_LIST_STACKING")?.reply()?.atom;
        let list =
            self.connection.get_property(false, self.root, list, AtomEnum::WINDOW, 0, 1 << 16);
        Ok(list?.reply()?.value32().into_iter().flatten().collect())
    }

    pub(super) fn stack(&self) -> Result<Vec<Stacked>, Fault> {
        let mut stack = Vec::new();
        for window in self.clients()?.into_iter().rev() {
            if let Some((rect, shown)) = unless_closed(self.client_area(window))? {
                let footprint = shown.then_some(rect);
                stack.push(Stacked { id: u64::from(window).into(), rect, footprint });
            }
        }
        Ok(stack)
    }

    pub(super) fn locate(&self, id: &WindowId) -> Result<Placement> {
        let window = window_of(id)?;
        let placement = self.client_area(window).and_then(|(rect, shown)| {
            let exposure =
                if shown { Exposure::Below(self.above(window)?) } else { Exposure::Hidden };
            Ok(Placement { rect, exposure })
        });
        unless_closed(placement)?.ok_or_else(|| gone(id))
    }

    pub(super) fn inside(&self, picked: &WindowId) -> Result<WindowId> {
        let frame = window_of(picked)?;
        if frame == self.root {
            return Err(Error::new(ErrorKind::WindowGone, "the click was on no window")
                .with_next_action("Ask the person to click inside a window."));
        }
        for client in self.clients()? {
            if unless_closed(self.frame_of(client))? == Some(frame) {
                return Ok(u64::from(client).into());
            }
        }
        Ok(picked.clone())
    }

    /// The child of the root window that holds `window`.
    fn frame_of(&self, mut window: Window) -> Result<Window, Fault> {
        loop {
            match self.connection.query_tree(window)?.reply()?.parent {
                parent if parent == self.root || parent == x11rb::NONE => return Ok(window),
                parent => window = parent,
            }
        }
    }

    /// A window's inside on the screen, and whether it is shown.
    fn client_area(&self, window: Window) -> Result<(Rect, bool), Fault> {
        let attributes = self.connection.get_window_attributes(window)?;
        let size = self.connection.get_geometry(window)?;
        let corner = self.connection.translate_coordinates(window, self.root, 0, 0)?;
        let (size, corner) = (size.reply()?, corner.reply()?);
        let rect = Rect::new(
            corner.dst_x.into(),
            corner.dst_y.into(),
            size.width.into(),
            size.height.into(),
        );
        Ok((
            rect,
            attributes.reply()?.map_state == MapState::VIEWABLE && !self.is_minimised(window)?,
        ))
    }

    /// Compositing window managers keep a minimised window mapped, for its thumbnail.
    fn is_minimised(&self, window: Window) -> Result<bool, Fault> {
        let state = self.connection.intern_atom(false, b"_NET_WM_STATE")?;
        let hidden = self.connection.intern_atom(false, b"_NET_WM_STATE_HIDDEN")?;
        let (state, hidden) = (state.reply()?.atom, hidden.reply()?.atom);
        let states = self.connection.get_property(false, window, state, AtomEnum::ATOM, 0, 64)?;
        Ok(states.reply()?.value32().into_iter().flatten().any(|state| state == hidden))
    }

    /// What is drawn over a window. The server's own tree is asked and not the window manager's
    /// list, which lacks frames, menus and tooltips.
    fn above(&self, window: Window) -> Result<Vec<Rect>, Fault> {
        let frame = self.frame_of(window)?;
        let siblings = self.connection.query_tree(self.root)?.reply()?.children;
        let mut asked = Vec::new();
        for &sibling in siblings.iter().skip_while(|&&sibling| sibling != frame).skip(1) {
            let attributes = self.connection.get_window_attributes(sibling)?;
            asked.push((attributes, self.connection.get_geometry(sibling)?));
        }
        let mut covers = Vec::new();
        for (attributes, geometry) in asked {
            let replies =
                attributes.reply().and_then(|attributes| Ok((attributes, geometry.reply()?)));
            if let Some((attributes, geometry)) = unless_closed(replies.map_err(Fault::from))?
                && attributes.map_state == MapState::VIEWABLE
                && attributes.class == WindowClass::INPUT_OUTPUT
            {
                covers.push(with_border(geometry));
            }
        }
        Ok(covers)
    }
}

fn window_of(id: &WindowId) -> Result<Window> {
    id.number().and_then(|number| number.try_into().ok()).ok_or_else(|| gone(id))
}

fn with_border(geometry: GetGeometryReply) -> Rect {
    let outer = |side: u16| u32::from(side) + 2 * u32::from(geometry.border_width);
    Rect::new(geometry.x.into(), geometry.y.into(), outer(geometry.width), outer(geometry.height))
}

fn unless_closed<T>(result: Result<T, Fault>) -> Result<Option<T>, Fault> {
    match result {
        Err(fault) if fault.is_refusal() => Ok(None),
        result => result.map(Some),
    }
}
