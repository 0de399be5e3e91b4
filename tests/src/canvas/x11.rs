use pir_core::Rect;
use x11rb::{
    connection::Connection,
    properties::{WmSizeHints, WmSizeHintsSpecification::UserSpecified},
    protocol::xproto::{
        AtomEnum, ChangeGCAux, ConfigureWindowAux, ConnectionExt, CreateWindowAux, PropMode,
        Rectangle, WindowClass,
    },
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

use super::{BACKDROP, Window};
use crate::Desktop;

/// The picture is the window's background, so the server itself repaints what gets uncovered.
pub(super) struct Toplevel {
    x: RustConnection,
    window: u32,
    picture: u32,
    brush: u32,
}

impl Toplevel {
    pub(super) fn open(desktop: &Desktop, title: &str, rect: Rect) -> Self {
        let (x, screen) = x11rb::connect(Some(&desktop.vars()["DISPLAY"])).unwrap();
        let screen = x.setup().roots[screen].clone();
        let [window, picture, brush] = [(); 3].map(|()| x.generate_id().unwrap());
        let (width, height) = (screen.width_in_pixels, screen.height_in_pixels);
        x.create_pixmap(screen.root_depth, picture, screen.root, width, height).unwrap();
        x.create_gc(brush, picture, &Default::default()).unwrap();

        let Rectangle { x: left, y: top, width, height } = rectangle(rect);
        let (class, aux) =
            (WindowClass::INPUT_OUTPUT, CreateWindowAux::new().background_pixmap(picture));
        x.create_window(0, window, screen.root, left, top, width, height, 0, class, 0, &aux)
            .unwrap();
        let (name, text) = (AtomEnum::WM_NAME, AtomEnum::STRING);
        x.change_property8(PropMode::REPLACE, window, name, text, title.as_bytes()).unwrap();
        let motif = x.intern_atom(false, b"_MOTIF_WM_HINTS").unwrap().reply().unwrap().atom;
        let undecorated = [2, 0, 0, 0, 0];
        x.change_property32(PropMode::REPLACE, window, motif, motif, &undecorated).unwrap();
        let position = Some((UserSpecified, rect.x, rect.y));
        WmSizeHints { position, ..Default::default() }.set_normal_hints(&x, window).unwrap();
        x.map_window(window).unwrap();
        x.sync().unwrap();
        Self { x, window, picture, brush }
    }
}

impl Window for Toplevel {
    fn fill(&mut self, parts: &[(Rect, u32)]) {
        let Self { x, window, picture, brush } = self;
        x.grab_server().unwrap();
        for &(part, colour) in parts {
            x.change_gc(*brush, &ChangeGCAux::new().foreground(colour)).unwrap();
            for drawable in [*picture, *window] {
                x.poly_fill_rectangle(drawable, *brush, &[rectangle(part)]).unwrap();
            }
        }
        x.ungrab_server().unwrap();
        x.sync().unwrap();
    }

    fn resize(&mut self, w: u32, h: u32) {
        self.x
            .configure_window(self.window, &ConfigureWindowAux::new().width(w).height(h))
            .unwrap();
        self.fill(&[(Rect::new(0, 0, w, h), BACKDROP)]);
    }
}

fn rectangle(Rect { x, y, w, h }: Rect) -> Rectangle {
    Rectangle { x: x as i16, y: y as i16, width: w as u16, height: h as u16 }
}
