//! The person's keyboard and pointer on every desktop, and what they have in front of them.

use std::{io::Write, os::fd::AsFd};

use serde_json::Value;
use wayland_client::{EventQueue, delegate_noop, protocol::wl_seat::WlSeat};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::{
    zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1,
    zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1,
};
use x11rb::{
    connection::Connection as _,
    protocol::{
        xproto::{
            AtomEnum, ConnectionExt as _, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, MOTION_NOTIFY_EVENT,
        },
        xtest::ConnectionExt as _,
    },
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

use super::{Desktop, Kind};
use crate::canvas::{Events, Pointer, connect};

const KEYMAP: &str = r#"xkb_keymap {
    xkb_keycodes { include "evdev" }; xkb_types { include "complete" };
    xkb_compat { include "complete" }; xkb_symbols { include "pc+us" };
};"#;

delegate_noop!(Events: ignore WlSeat);
delegate_noop!(Events: ZwpVirtualKeyboardManagerV1);
delegate_noop!(Events: ZwpVirtualKeyboardV1);

pub(super) struct Seat<'a> {
    desktop: &'a Desktop,
    devices: Devices,
}

enum Devices {
    X11(Box<RustConnection>),
    Sway(Pointer, EventQueue<Events>, ZwpVirtualKeyboardV1),
    /// GNOME's and KDE's are plugged in from the start.
    Desktops,
}

/// What the display server says, where it does.
#[derive(Debug)]
pub(super) struct Front {
    pub(super) focus: Option<u64>,
    pub(super) top: Option<u64>,
}

impl<'a> Seat<'a> {
    pub(super) fn take(desktop: &'a Desktop) -> Self {
        let devices = match desktop.kind {
            Kind::X11 { .. } => {
                Devices::X11(x11rb::connect(Some(&desktop.vars()["DISPLAY"])).unwrap().0.into())
            }
            Kind::Sway { .. } => {
                let (globals, mut queue) = connect(desktop);
                let handle = queue.handle();
                let seat: WlSeat = globals.bind(&handle, 1..=1, ()).unwrap();
                let manager: ZwpVirtualKeyboardManagerV1 =
                    globals.bind(&handle, 1..=1, ()).unwrap();
                let keyboard = manager.create_virtual_keyboard(&seat, &handle, ());
                let mut keymap = tempfile::tempfile().unwrap();
                write!(keymap, "{KEYMAP}\0").unwrap();
                keyboard.keymap(1, keymap.as_fd(), KEYMAP.len() as u32 + 1);
                queue.roundtrip(&mut Events).unwrap();
                Devices::Sway(Pointer::plug_in(desktop), queue, keyboard)
            }
            _ => Devices::Desktops,
        };
        Self { desktop, devices }
    }

    /// Presses and releases the key with this evdev code, in one go so that it cannot repeat.
    pub(super) fn tap(&mut self, code: u8) {
        match &mut self.devices {
            Devices::X11(x) => {
                for event in [KEY_PRESS_EVENT, KEY_RELEASE_EVENT] {
                    x.xtest_fake_input(event, code + 8, 0, 0, 0, 0, 0).unwrap();
                }
                x.sync().unwrap();
            }
            Devices::Sway(_, queue, keyboard) => {
                [1, 0].into_iter().for_each(|state| keyboard.key(0, code.into(), state));
                queue.roundtrip(&mut Events).unwrap();
            }
            Devices::Desktops => self.desktop.tap(code.into()),
        }
    }

    pub(super) fn move_to(&mut self, (x, y): (i32, i32)) {
        match &mut self.devices {
            Devices::X11(server) => {
                let (x, y) = (x.try_into().unwrap(), y.try_into().unwrap());
                server.xtest_fake_input(MOTION_NOTIFY_EVENT, 0, 0, 0, x, y, 0).unwrap();
                server.sync().unwrap();
            }
            Devices::Sway(pointer, ..) => pointer.move_to((x, y)),
            Devices::Desktops => self.desktop.move_mouse(x, y),
        }
    }

    /// Sway does not tell.
    pub(super) fn pointer(&self) -> Option<(i32, i32)> {
        let ask = |expression| serde_json::from_value(self.desktop.eval(expression)).unwrap();
        match &self.devices {
            Devices::X11(x) => {
                let at = x.query_pointer(x.setup().roots[0].root).unwrap().reply().unwrap();
                Some((at.root_x.into(), at.root_y.into()))
            }
            Devices::Sway(..) => None,
            _ if self.desktop.is_gnome() => ask("global.get_pointer().slice(0, 2)"),
            _ => ask("[workspace.cursorPos.x, workspace.cursorPos.y]"),
        }
    }

    pub(super) fn front(&self) -> Front {
        let ask = |window| self.desktop.eval(&format!("(it => it ? idOf(it) : null)({window})"));
        match &self.devices {
            Devices::X11(x) => {
                let last = |name: &[u8]| {
                    let name = x.intern_atom(false, name).unwrap().reply().unwrap().atom;
                    let root = x.setup().roots[0].root;
                    let value = x.get_property(false, root, name, AtomEnum::ANY, 0, 1024).unwrap();
                    value.reply().unwrap().value32()?.filter(|&it| it != 0).last().map(u64::from)
                };
                Front {
                    focus: last(b"_NET_ACTIVE_WINDOW"),
                    top: last(b"_NET_CLIENT_LIST_STACKING"),
                }
            }
            // Tiled windows have no order.
            Devices::Sway(..) => {
                let focus =
                    self.on_sway(&|node| node["focused"] == true).map(|it| it["id"].clone());
                let focus = focus.and_then(|id| id.as_u64());
                Front { focus, top: focus }
            }
            _ if self.desktop.is_gnome() => Front {
                focus: ask("global.display.focus_window").as_u64(),
                top: ask("global.display.sort_windows_by_stacking(windows()).pop()").as_u64(),
            },
            _ => Front {
                focus: ask("workspace.activeWindow").as_u64(),
                top: ask("windows().sort((a, b) => a.stackingOrder - b.stackingOrder).pop()")
                    .as_u64(),
            },
        }
    }

    /// Puts a window in front, and gives a point well inside it.
    pub(super) fn enter(&self, window: u64) -> (i32, i32) {
        match self.devices {
            Devices::X11(_) => {
                self.desktop.run(&["xdotool", "windowactivate", "--sync", &window.to_string()]);
            }
            Devices::Sway(..) => {
                self.desktop.run(&["swaymsg", &format!("[con_id={window}] focus")]);
                let rect = self.on_sway(&|node| node["id"] == window).unwrap()["rect"].take();
                let side = |name| rect[name].as_i64().unwrap() as i32;
                return (side("x") + side("width") - 200, side("y") + 100);
            }
            Devices::Desktops => {
                self.desktop.move_window(window, 200, 200);
                self.desktop.activate(window);
            }
        }
        (400, 400)
    }

    fn on_sway(&self, is_it: &dyn Fn(&Value) -> bool) -> Option<Value> {
        let tree = self.desktop.run(&["swaymsg", "-t", "get_tree"]);
        let mut open: Vec<Value> = vec![serde_json::from_str(&tree).unwrap()];
        while let Some(node) = open.pop() {
            if is_it(&node) {
                return Some(node);
            }
            let children = ["nodes", "floating_nodes"].map(|key| node[key].as_array().cloned());
            open.extend(children.into_iter().flatten().flatten());
        }
        None
    }
}
