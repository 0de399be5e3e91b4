//! Presses of the engine's own pointer, which reach a covered window and leave it where it is.

use aipm_client::{Error, ErrorKind, Result};
use desktop_session::x11::Server;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xinput::{ConnectionExt as _, EventMode, GrabOwner, XIEventMask};
use x11rb::protocol::xproto::{ClipOrdering, ConnectionExt as _, GrabMode, Rectangle, Window};
use x11rb::wrapper::GrabServer;
use x11rb::{CURRENT_TIME, NONE};

use super::screen::unless_closed;
use crate::platform::linux::errors::desktop_error;
use crate::platform::linux::input::x11_devices::Devices;

const MAX_COVERS: usize = 64;
const EVERYWHERE: Rectangle = Rectangle { x: 0, y: 0, width: 0x7fff, height: 0x7fff };

#[derive(Debug)]
pub(crate) struct OwnPointer {
    pub(crate) devices: Devices,
    /// The window that it works in.
    pub(crate) window: Window,
    holes: Vec<Hole>,
}

/// One pixel of a frame that takes no input, so that the pointer is in the window below.
#[derive(Debug)]
struct Hole {
    frame: Window,
    /// On the screen.
    at: (i16, i16),
    pixel: Rectangle,
    /// Whether the frame took input in all of its rectangle, whatever its size.
    was_plain: bool,
}

/// What the pointer is in.
#[derive(Clone, Copy, PartialEq)]
enum Under {
    Window,
    OwnPopup,
    Other,
}

impl OwnPointer {
    pub(crate) fn new(devices: Devices) -> Self {
        Self { devices, window: NONE, holes: Vec::new() }
    }

    /// Makes `send` move the pointer into its window at this point. The holes stay until the next
    /// move, so that no other window lights up under the pointer.
    pub(crate) fn arrive(
        &mut self,
        server: &Server,
        at: (i16, i16),
        send: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.pierce(server, at).map_err(desktop_error)?;
        send()?;
        self.mend(server, Some(at)).map_err(desktop_error)
    }

    /// Makes the press that `send` sends go to the window, unseen by the window manager, which
    /// would raise it. A press that is replayed skips all who wait for presses further up.
    pub(crate) fn press(
        &mut self,
        server: &Server,
        at: (i16, i16),
        send: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let (connection, pointer) = (&server.connection, self.devices.pointer);
        // Under the grab no window can come in between.
        let _grab = GrabServer::grab(connection).map_err(desktop_error)?;
        match self.pierce(server, at).map_err(desktop_error)? {
            Under::Window => {}
            Under::OwnPopup => return send(),
            Under::Other => {
                let message = "another app's menu or notification has come over the point";
                return Err(Error::new(ErrorKind::TargetCovered, message));
            }
        }
        let allow = |mode| {
            let allowed = connection.xinput_xi_allow_events(CURRENT_TIME, pointer, mode, 0, NONE);
            allowed.map(drop).map_err(desktop_error)
        };
        let (presses, ours) = ([XIEventMask::BUTTON_PRESS.into()], GrabOwner::NO_OWNER);
        let (frozen, free) = (GrabMode::SYNC, GrabMode::ASYNC);
        // It fails if a menu has the pointer, and then the window manager sees nothing either.
        let grab = connection.xinput_xi_grab_device(
            self.window,
            CURRENT_TIME,
            NONE,
            pointer,
            frozen,
            free,
            ours,
            &presses,
        );
        drop(grab.map_err(desktop_error)?);
        allow(EventMode::SYNC_DEVICE)?;
        send()?;
        allow(EventMode::REPLAY_DEVICE)?;
        connection.xinput_xi_ungrab_device(CURRENT_TIME, pointer).map(drop).map_err(desktop_error)
    }

    /// Closes the holes, but for those at one point.
    pub(crate) fn mend(
        &mut self,
        server: &Server,
        except: Option<(i16, i16)>,
    ) -> desktop_session::Result<()> {
        let closed: Vec<_> = self.holes.extract_if(.., |hole| Some(hole.at) != except).collect();
        for Hole { frame, pixel, was_plain, .. } in closed {
            if was_plain && self.holes.iter().all(|hole| hole.frame != frame) {
                server.connection.shape_mask(SO::SET, SK::INPUT, frame, 0, 0, NONE)?;
            } else {
                reshape(server, frame, SO::UNION, pixel)?;
            }
        }
        Ok(())
    }

    /// Makes a hole in each managed window that lies over ours at this point.
    fn pierce(&mut self, server: &Server, at: (i16, i16)) -> desktop_session::Result<Under> {
        let Server { connection, root, .. } = server;
        let own_frame = unless_closed(server.ancestors(self.window))?.and_then(|mut it| it.pop());
        for _ in 0..MAX_COVERS {
            let frame = connection.translate_coordinates(*root, *root, at.0, at.1)?.reply()?.child;
            if Some(frame) == own_frame {
                return Ok(Under::Window);
            } else if frame == NONE {
                break;
            }
            let owner = server.request_owner(frame)();
            if owner == server.request_owner(self.window)() {
                return Ok(Under::OwnPopup);
            } else if own_frame.is_none_or(|own| server.request_owner(own)() != owner) {
                // Not one of the window manager's frames, so it may be a screen locker.
                break;
            }
            if let Some(hole) = unless_closed(self.open_hole(server, frame, at))? {
                self.holes.push(hole);
            }
        }
        Ok(Under::Other)
    }

    fn open_hole(
        &self,
        server: &Server,
        frame: Window,
        at: (i16, i16),
    ) -> desktop_session::Result<Hole> {
        let Server { connection, root, .. } = server;
        let inside = connection.translate_coordinates(*root, frame, at.0, at.1)?.reply()?;
        let size = connection.get_geometry(frame)?.reply()?;
        let shape = connection.shape_get_rectangles(frame, SK::INPUT)?.reply()?.rectangles;
        let is_plain =
            matches!(shape[..], [all] if all.width >= size.width && all.height >= size.height);
        if is_plain {
            // The shape would otherwise keep the size that the frame has now.
            reshape(server, frame, SO::SET, EVERYWHERE)?;
        }
        let pixel = Rectangle { x: inside.dst_x, y: inside.dst_y, width: 1, height: 1 };
        reshape(server, frame, SO::SUBTRACT, pixel)?;
        let was_plain = is_plain || self.holes.iter().any(|it| it.frame == frame && it.was_plain);
        Ok(Hole { frame, at, pixel, was_plain })
    }
}

fn reshape(
    server: &Server,
    frame: Window,
    how: SO,
    area: Rectangle,
) -> desktop_session::Result<()> {
    server.connection.shape_rectangles(
        how,
        SK::INPUT,
        ClipOrdering::UNSORTED,
        frame,
        0,
        0,
        &[area],
    )?;
    Ok(())
}
