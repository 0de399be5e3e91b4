//! The rows for GNOME and KDE, which run under `scripts/debian13`. `benches/README.md` has the method.

mod capture;
mod windows;

use e2e::Desktop;

fn main() {
    benches::run(&[
        ("gnome-pir", || capture::run("GNOME", &Desktop::gnome().set_up("pir-mcp"))),
        ("kde-pir", || capture::run("KDE", &Desktop::kde().set_up("pir-mcp"))),
        ("gnome-windows", || windows::run("GNOME", &Desktop::gnome())),
        ("plain-gnome-windows", || {
            windows::run("GNOME without the extension", &Desktop::plain_gnome())
        }),
        ("kde-windows", || windows::run("KDE", &Desktop::kde())),
        ("gnome-turns", || benches::take_turns("GNOME", &Desktop::gnome().set_up("aipm"))),
        ("kde-turns", || benches::take_turns("KDE", &Desktop::kde().set_up("aipm"))),
    ]);
}
