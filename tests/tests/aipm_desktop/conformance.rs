//! The same controls in every toolkit, at every scale, on each desktop. Each outcome is checked in
//! the app, and each place against where another program's click lands.

#[path = "../shared/form_checks.rs"]
mod checks;

use e2e::{App, Desktop, Pointer, Value};

use crate::apps::Toolkit;
use crate::scene::{Scene, reports};

/// One line for each test: its toolkit, its desktop and its scale.
macro_rules! suite {
    ($($module:ident: $toolkit:ident $(, also $fractional:ident)?;)*) => {$(
        mod $module {
            use super::*;
            suite!(@test x11_at_100, $toolkit, x11, 1.0);
            $(suite!(@test $fractional, $toolkit, x11, 1.5);)?
            suite!(@test x11_at_200, $toolkit, x11, 2.0);
            suite!(@test sway_at_100, $toolkit, sway, 1.0);
            suite!(@test sway_at_150, $toolkit, sway, 1.5);
            suite!(@test sway_at_200, $toolkit, sway, 2.0);
        }
    )*};
    (@test $name:ident, $toolkit:ident, $desktop:ident, $scale:literal) => {
        #[test]
        fn $name() {
            Form::$desktop(Toolkit::$toolkit, $scale).conforms();
        }
    };
}

// GTK has no fractional scale on X11.
suite! {
    gtk3: Gtk3;
    gtk4_8: OldGtk4;
    newest_gtk4: Gtk4;
    qt5: Qt5, also x11_at_150;
    newest_qt6: Qt6, also x11_at_150;
    chromium: Chromium, also x11_at_150;
    firefox: Firefox, also x11_at_150;
}

/// Each toolkit on GNOME and on KDE, at one scale on each.
macro_rules! with_portals {
    ($($name:ident: $toolkit:ident, $desktop:ident, $scale:literal;)*) => {$(
        #[test]
        #[ignore = "scripts/test --all runs it"]
        fn $name() {
            Form::with_portals(Desktop::$desktop(2), Toolkit::$toolkit, $scale).conforms();
        }
    )*};
}

with_portals! {
    gtk3_on_gnome_at_200: Gtk3, gnome_with, 2.0;
    gtk3_on_kde_at_150: Gtk3, kde_with, 1.5;
    gtk4_on_gnome_at_150: Gtk4, gnome_with, 1.5;
    gtk4_on_kde_at_100: Gtk4, kde_with, 1.0;
    qt6_on_gnome_at_100: Qt6, gnome_with, 1.0;
    qt6_on_kde_at_200: Qt6, kde_with, 2.0;
    chromium_on_gnome_at_100: Chromium, gnome_with, 1.0;
    chromium_on_kde_at_150: Chromium, kde_with, 1.5;
    firefox_on_gnome_at_150: Firefox, gnome_with, 1.5;
    firefox_on_kde_at_100: Firefox, kde_with, 1.0;
}

struct Form {
    app: App,
    /// Sway has no pointer of its own.
    pointer: Option<Pointer>,
    scene: Scene,
    toolkit: Toolkit,
}

impl Form {
    fn x11(toolkit: Toolkit, scale: f64) -> Self {
        let scene = Scene::x11();
        Self { app: scene.controls(toolkit, scale), pointer: None, scene, toolkit }
    }

    /// The window floats on the left output, so that its corner is far from 0,0.
    fn sway(toolkit: Toolkit, scale: f64) -> Self {
        let scene = Scene::on(Desktop::sway());
        let mode = format!("{}x{}", 1280.0 * scale, 720.0 * scale);
        scene.run(&["swaymsg", &format!("output HEADLESS-2 mode {mode} scale {scale}")]);
        scene.run(&["swaymsg", "focus output HEADLESS-2; for_window [title=.] floating enable"]);
        let pointer = Some(Pointer::plug_in(&scene));
        Self { app: scene.controls(toolkit, 1.0), pointer, scene, toolkit }
    }

    /// The window is on the second monitor.
    fn with_portals(desktop: Desktop, toolkit: Toolkit, scale: f64) -> Self {
        let scene = Scene::with_consent(desktop);
        scene.set_scale(1, scale);
        let app = scene.controls(toolkit, 1.0);
        scene.move_window(app.window, 2000, 10);
        Self { app, pointer: None, scene, toolkit }
    }

    fn conforms(mut self) {
        self.scene.allow(&[&self.app]);
        self.scene.shows(&self.app, "Plum");
        self.places_are_where_clicks_land(&["Order", "21 kg"]);
        self.scene.click(&self.app, "Begin");
        self.says("Begin", Value::Null);

        // On Wayland, Chromium takes no emoji from a keyboard.
        let takes_emoji = !(self.toolkit == Toolkit::Chromium && self.scene.is_sway());
        self.fields_take_text(if takes_emoji { "Zoë 🙂 b" } else { "Zoë 日 b" });
        self.an_option_is_selected();
        self.marks_change();
        self.a_slider_moves();
        self.a_row_is_selected_and_stays_so();
        if self.scene.has_portals() {
            // From another monitor.
            self.scene.move_mouse(1000, 500);
        }
        self.quick_real_clicks_stay_single();
        self.a_menu_item_runs(matches!(self.toolkit, Toolkit::Gtk3 | Toolkit::Qt5 | Toolkit::Qt6));
        self.a_modal_dialog_is_answered(matches!(
            self.toolkit,
            Toolkit::Chromium | Toolkit::Firefox
        ));
        assert_eq!(reports(&self.app, "double"), [Value::Null; 0]);
    }

    fn click_at(&mut self, x: i64, y: i64) {
        match &mut self.pointer {
            Some(pointer) => pointer.drag((x as i32, y as i32), (x as i32, y as i32)),
            None if self.scene.has_portals() => {
                self.scene.drag((x as i32, y as i32), (x as i32, y as i32))
            }
            None => {
                let (x, y) = (x.to_string(), y.to_string());
                self.scene.run(&["xdotool", "mousemove", &x, &y, "click", "--delay", "0", "1"]);
            }
        }
    }
}
