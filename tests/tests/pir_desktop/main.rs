//! `pir-mcp` on a real X server and real compositors.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

/// Makes a test for X11 and one for Sway of each function that takes a `Desktop`.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            tests!($test: x11 = e2e::Desktop::x11(), sway = e2e::Desktop::sway());
        }
    )*};
}

/// The same for GNOME and KDE, where the person has shared the screen.
macro_rules! on_gnome_and_kde {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            tests!(portals $test);
        }
    )*};
}

/// The same for Sway, once through each of its protocols for capture.
macro_rules! on_sway {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            tests!($test: sway = e2e::Desktop::sway());
            tests!(image_copy $test);
        }
    )*};
}

/// The same for all of these.
macro_rules! on_all {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            tests!($test: x11 = e2e::Desktop::x11(), sway = e2e::Desktop::sway());
            tests!(image_copy $test);
            tests!(portals $test);
        }
    )*};
}

macro_rules! tests {
    (image_copy $test:ident) => {
        tests!($test: #[ignore = "scripts/test --newest runs it"]
            image_copy_in_sid = e2e::Desktop::sway_without_screencopy());
    };
    (portals $test:ident) => {
        tests!($test:
            #[ignore = "scripts/test --all runs it"] gnome = e2e::Desktop::gnome().set_up("pir-mcp"),
            #[ignore = "scripts/test --all runs it"] kde = e2e::Desktop::kde().set_up("pir-mcp"));
    };
    ($test:ident: $($(#[$mark:meta])? $name:ident = $desktop:expr),*) => {$(
        #[test]
        $(#[$mark])?
        fn $name() {
            super::$test($desktop);
        }
    )*};
}

mod capture;
mod consent;
mod displays;
mod frozen_bar;
mod locks;
mod monitors;
mod occlusion;
mod pickers;
mod promises;
mod session;
mod waits;
mod windows;

use e2e::Canvas;
use pir_core::Rect;

const WINDOW: Rect = Rect::new(200, 100, 400, 300);
const WHITE: u32 = 0xff_ff_ff;

/// Paints something that looks different under any rotation, flip or shift.
fn paint_pattern(canvas: &mut Canvas<'_>) {
    let mut random = fastrand::Rng::with_seed(1);
    let Rect { w, h, .. } = canvas.rect();
    let patch = |_| {
        let (x, y) = (random.u32(..w - 40), random.u32(..h - 40));
        let patch = Rect::new(x as i32, y as i32, random.u32(5..40), random.u32(5..40));
        (patch, random.u32(..=WHITE))
    };
    canvas.fill_all(&(0..60).map(patch).collect::<Vec<_>>());
}
