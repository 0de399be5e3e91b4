use std::{
    fs::File,
    os::{
        fd::AsFd,
        unix::{fs::FileExt, net::UnixStream},
    },
};

use pir_core::Rect;
use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::{
    Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop,
    globals::{GlobalList, GlobalListContents, registry_queue_init},
    protocol::{
        wl_buffer::WlBuffer,
        wl_callback::WlCallback,
        wl_compositor::WlCompositor,
        wl_pointer::ButtonState,
        wl_registry::{self, WlRegistry},
        wl_shm::{Format, WlShm},
        wl_shm_pool::WlShmPool,
        wl_surface::WlSurface,
    },
};
use wayland_protocols::xdg::shell::client::{
    xdg_surface::{self, XdgSurface},
    xdg_toplevel::XdgToplevel,
    xdg_wm_base::XdgWmBase,
};
use wayland_protocols_wlr::virtual_pointer::v1::client::{
    zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1,
    zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1,
};

use super::{BACKDROP, Window};
use crate::Desktop;

#[derive(Debug)]
pub(crate) struct Events;

pub(crate) fn connect(desktop: &Desktop) -> (GlobalList, EventQueue<Events>) {
    let socket = UnixStream::connect(desktop.path("run/wayland-1")).unwrap();
    registry_queue_init(&Connection::from_socket(socket).unwrap()).unwrap()
}

pub(super) struct Toplevel {
    queue: EventQueue<Events>,
    shm: WlShm,
    surface: WlSurface,
    toplevel: XdgToplevel,
    picture: Option<Picture>,
}

struct Picture {
    file: File,
    buffer: WlBuffer,
    width: u32,
}

impl Toplevel {
    pub(super) fn open(desktop: &Desktop, title: &str, rect: Rect) -> Self {
        let (globals, mut queue) = connect(desktop);
        let handle = queue.handle();
        let compositor: WlCompositor = globals.bind(&handle, 4..=4, ()).unwrap();
        let shell: XdgWmBase = globals.bind(&handle, 1..=1, ()).unwrap();
        let surface = compositor.create_surface(&handle, ());
        let toplevel = shell.get_xdg_surface(&surface, &handle, ()).get_toplevel(&handle, ());
        toplevel.set_title(title.into());
        surface.commit();
        queue.blocking_dispatch(&mut Events).unwrap();
        queue.roundtrip(&mut Events).unwrap();

        let shm = globals.bind(&handle, 1..=1, ()).unwrap();
        let mut window = Self { queue, shm, surface, toplevel, picture: None };
        window.resize(rect.w, rect.h);
        window
    }
}

impl Window for Toplevel {
    fn fill(&mut self, parts: &[(Rect, u32)]) {
        let Picture { file, buffer, width } = self.picture.as_ref().unwrap();
        for &(Rect { x, y, w, h }, colour) in parts {
            let row = colour.to_le_bytes().repeat(w as usize);
            for y in y as u64..y as u64 + u64::from(h) {
                file.write_all_at(&row, 4 * (y * u64::from(*width) + x as u64)).unwrap();
            }
            self.surface.damage_buffer(x, y, w.cast_signed(), h.cast_signed());
        }
        self.surface.attach(Some(buffer), 0, 0);
        self.surface.commit();
        self.queue.roundtrip(&mut Events).unwrap();
    }

    fn wait_until_drawn(&mut self) {
        let drawn = self.surface.frame(&self.queue.handle(), ());
        self.surface.commit();
        while drawn.is_alive() {
            self.queue.blocking_dispatch(&mut Events).unwrap();
        }
    }

    fn resize(&mut self, w: u32, h: u32) {
        let (handle, [width, height]) = (self.queue.handle(), [w, h].map(u32::cast_signed));
        let file = File::from(memfd_create("canvas", MemfdFlags::CLOEXEC).unwrap());
        file.set_len(4 * u64::from(w * h)).unwrap();
        let pool = self.shm.create_pool(file.as_fd(), 4 * width * height, &handle, ());
        let buffer = pool.create_buffer(0, width, height, 4 * width, Format::Xrgb8888, &handle, ());
        self.picture = Some(Picture { file, buffer, width: w });
        // Sway floats a window of a fixed size.
        self.toplevel.set_min_size(width, height);
        self.toplevel.set_max_size(width, height);
        self.fill(&[(Rect::new(0, 0, w, h), BACKDROP)]);
    }
}

/// A mouse for Sway, whose headless seat has none.
#[derive(Debug)]
pub struct Pointer {
    queue: EventQueue<Events>,
    device: ZwlrVirtualPointerV1,
    layout: Rect,
}

impl Pointer {
    /// Plugs it into [`Desktop::sway`], until it is dropped.
    pub fn plug_in(desktop: &Desktop) -> Self {
        Self::plug_into(desktop, Rect::new(-1280, 0, 3200, 1080))
    }

    /// The same for a desktop whose monitors fill `layout`.
    pub fn plug_into(desktop: &Desktop, layout: Rect) -> Self {
        let (globals, mut queue) = connect(desktop);
        let manager: ZwlrVirtualPointerManagerV1 =
            globals.bind(&queue.handle(), 1..=1, ()).unwrap();
        let device = manager.create_virtual_pointer(None, &queue.handle(), ());
        queue.roundtrip(&mut Events).unwrap();
        Self { queue, device, layout }
    }

    /// Presses the left button at one point of the layout and lets go at another.
    pub fn drag(&mut self, from: (i32, i32), to: (i32, i32)) {
        const LEFT_BUTTON: u32 = 0x110;

        for (point, state) in [(from, ButtonState::Pressed), (to, ButtonState::Released)] {
            self.move_to(point);
            self.device.button(0, LEFT_BUTTON, state);
            self.device.frame();
        }
        self.queue.roundtrip(&mut Events).unwrap();
    }

    pub(crate) fn move_to(&mut self, (x, y): (i32, i32)) {
        // The middle of the unit, in halves, so that rounding cannot leave it.
        let [x, y] = [x - self.layout.x, y - self.layout.y].map(|at| 2 * at.cast_unsigned() + 1);
        self.device.motion_absolute(0, x, y, 2 * self.layout.w, 2 * self.layout.h);
        self.device.frame();
        self.queue.roundtrip(&mut Events).unwrap();
    }
}

impl Dispatch<XdgSurface, ()> for Events {
    fn event(
        _: &mut Self,
        surface: &XdgSurface,
        event: xdg_surface::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let xdg_surface::Event::Configure { serial } = event {
            surface.ack_configure(serial);
        }
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for Events {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(Events: WlCompositor);
delegate_noop!(Events: WlShmPool);
delegate_noop!(Events: ZwlrVirtualPointerManagerV1);
delegate_noop!(Events: ZwlrVirtualPointerV1);
delegate_noop!(Events: ignore WlBuffer);
delegate_noop!(Events: ignore WlShm);
delegate_noop!(Events: ignore WlSurface);
delegate_noop!(Events: ignore XdgToplevel);
delegate_noop!(Events: ignore XdgWmBase);
delegate_noop!(Events: ignore WlCallback);
