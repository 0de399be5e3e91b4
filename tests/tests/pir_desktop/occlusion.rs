//! The ways in which an X11 window manager hides a window, and what does not cover one.

use e2e::{Canvas, Desktop, Pir, assert_has, eventually, json, until};
use pir_core::Rect;
use x11rb::{
    protocol::xproto::{ConnectionExt as _, PropMode},
    wrapper::ConnectionExt as _,
};

use crate::WINDOW;

/// Overlaps the bottom right corner of [`WINDOW`] by 40 units each way.
const NEIGHBOUR: Rect = Rect::new(560, 360, 300, 300);

fn watch(desktop: &Desktop, id: &str) -> Pir {
    let pir = Pir::start(desktop);
    pir.call("define_window", json!({ "name": "w", "window": id }));
    pir
}

fn state(pir: &Pir) -> String {
    pir.sample("w")["occlusion"]["state"].as_str().unwrap().to_owned()
}

/// Marks a window as Mutter does when it is on another workspace: iconic, and still mapped.
fn mark_iconic(desktop: &Desktop, canvas: &Canvas<'_>) {
    let (x, _) = x11rb::connect(Some(&desktop.vars()["DISPLAY"])).unwrap();
    let name = x.intern_atom(false, b"WM_STATE").unwrap().reply().unwrap().atom;
    let window = canvas.id().parse().unwrap();
    x.change_property32(PropMode::REPLACE, window, name, name, &[3, 0]).unwrap().check().unwrap();
}

#[test]
fn a_rolled_up_window_is_hidden_and_covers_only_with_its_title_bar() {
    let desktop = Desktop::x11();
    let canvas = Canvas::open(&desktop, WINDOW);
    let app = desktop.open(&["xterm", "-T", "shade", "-geometry", "+200+200"], "shade");
    let (id, under) = (app.window.to_string(), watch(&desktop, &canvas.id()));
    let covered = || under.sample("w")["occlusion"]["covered_fraction"].as_f64().unwrap();
    until("the terminal to cover the canvas", || covered() > 0.5);

    let pir = watch(&desktop, &id);
    let wait = pir.begin("wait_for_stillness", json!({ "name": "w", "still_for_ms": 500_000 }));
    desktop.run(&["wmctrl", "-i", "-r", &id, "-b", "add,shaded"]);
    let hidden = json!({ "still": false, "occluded": true, "occlusion": { "state": "hidden" } });
    assert_has(&wait.result(), hidden);
    until("only the title bar to cover it", || (0.01..0.15).contains(&covered()));
}

#[test]
fn a_mapped_window_that_is_iconic_is_hidden_and_covers_nothing() {
    let desktop = Desktop::x11();
    let [canvas, neighbour] = [WINDOW, NEIGHBOUR].map(|rect| Canvas::open(&desktop, rect));
    let pir = watch(&desktop, &canvas.id());
    assert_eq!(state(&pir), "covered");
    mark_iconic(&desktop, &neighbour);
    assert_eq!(state(&pir), "visible");
    mark_iconic(&desktop, &canvas);
    assert_eq!(state(&pir), "hidden");
}

#[test]
fn a_neighbours_shadow_covers_nothing() {
    let desktop = Desktop::x11();
    let [canvas, neighbour] = [WINDOW, NEIGHBOUR].map(|rect| Canvas::open(&desktop, rect));
    let (pir, id, name) = (watch(&desktop, &canvas.id()), neighbour.id(), "_GTK_FRAME_EXTENTS");
    for (shadow, covered) in [("10,10,10,10", 0.0075), ("40,40,40,40", 0.0)] {
        desktop.run(&["xprop", "-id", &id, "-f", name, "32c", "-set", name, shadow]);
        assert_has(&pir.sample("w"), json!({ "occlusion": { "covered_fraction": covered } }));
    }
}

#[test]
fn a_window_that_is_about_to_be_shown_is_not_hidden() {
    let desktop = Desktop::x11();
    let canvas = Canvas::open(&desktop, WINDOW);
    let (pir, id) = (watch(&desktop, &canvas.id()), canvas.id());
    // A busy machine may take longer to map the window than pir waits, so this is tried again.
    eventually("a sample that waits for the window", || {
        desktop.run(&["xdotool", "windowunmap", "--sync", &id]);
        let define = pir.begin("define_window", json!({ "name": "w", "window": id }));
        pir.call("list_regions", json!({}));
        desktop.run(&["xwininfo", "-id", &id]);
        let waited = !define.is_done();
        desktop.run(&["xdotool", "windowmap", &id]);
        define.result();
        (waited && state(&pir) == "visible").then_some(())
    });
}
