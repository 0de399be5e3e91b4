//! One `pir_sample` of the whole screen, beside the screenshot tools and a bare grab.

use std::{fs::File, os::unix::fs::FileExt, thread::sleep, time::Duration};

use benches::{Row, cpu_time, median, show, thread_time, timed};
use e2e::{Desktop, Pir};
use pir_core::Rect;
use rustix::fs::{MemfdFlags, memfd_create};
use x11rb::{
    connection::Connection,
    protocol::{shm::ConnectionExt, xproto::ImageFormat},
};

use crate::{LARGE_SCREEN, Lamp, SCREEN, phases, tool_of};

pub(crate) fn run() {
    for (size, screen, runs) in [("1080p", SCREEN, 41), ("10 × 1080p", LARGE_SCREEN, 11)] {
        let Rect { w, h, .. } = screen;
        let x11 = Desktop::x11_with(&["-screen", "0", &format!("{w}x{h}x24")]);
        let mut lamp = Lamp::new(&x11);
        let what = format!("pir: {size} sample, X11");
        let (ours, _) = by_pir(&x11, &mut lamp, screen, runs);
        Row::race(&what, ours, ("`import`", by_tool(&x11, &mut lamp, screen, runs / 3).0), 25.0);
        let bare = by_bare_grab(&x11, &mut lamp, screen, runs);
        Row::race(&what, ours, ("bare MIT-SHM grab", bare), 0.5);

        if screen == SCREEN {
            let (floor, _) = by_pir(&x11, &mut lamp, Rect::new(0, 0, 8, 8), runs);
            Row::new("pir: 8×8 sample, X11, which is all overhead", show(floor)).print();
        }

        let sway = Desktop::sway();
        sway.run(&["swaymsg", &format!("output HEADLESS-1 mode {w}x{h}")]);
        let mut lamp = Lamp::new(&sway);
        let ours = by_pir(&sway, &mut lamp, screen, runs);
        let grim = by_tool(&sway, &mut lamp, screen, runs);
        Row::race(format!("pir: {size} sample, sway"), ours.0, ("`grim`", grim.0), 1.0);
        let ratio = grim.1.div_duration_f64(ours.1);
        Row::new(format!("pir: CPU of a {size} sample, sway"), show(ours.1))
            .beside(format!("`grim` {}", show(grim.1)), ratio)
            .target("3×", ratio >= 3.0);
    }
}

/// The median time of `capture`, each run after a turn of the lamp, which it is told of.
fn measure(
    lamp: &mut Lamp<'_>,
    runs: usize,
    mut capture: impl FnMut(bool) -> Duration,
) -> Duration {
    let mut phase = phases(Duration::from_millis(16));
    median(runs, || {
        lamp.turn();
        sleep(Duration::from_millis(5) + phase());
        capture(lamp.is_on)
    })
}

/// The median time and the mean CPU time.
fn by_pir(
    desktop: &Desktop,
    lamp: &mut Lamp<'_>,
    screen: Rect,
    runs: usize,
) -> (Duration, Duration) {
    let pir = Pir::start(desktop);
    pir.define("screen", screen);
    pir.sample("screen");
    let before = thread_time(pir.0.pid());
    let time = measure(lamp, runs, |_| {
        let (took, peak) = timed(|| pir.peak("screen"));
        assert_eq!(peak, 1.0);
        took
    });
    (time, (thread_time(pir.0.pid()) - before) / runs as u32)
}

/// The tool alone, without a shell, its output read and not looked at until the time is taken.
fn by_tool(
    desktop: &Desktop,
    lamp: &mut Lamp<'_>,
    screen: Rect,
    runs: usize,
) -> (Duration, Duration) {
    let geometry = screen.to_string();
    let arguments: &[_] = match desktop.is_sway() {
        true => &["-g", &geometry, "-t", "ppm", "-"],
        false => &["-window", "root", "ppm:-"],
    };
    let children_time =
        || cpu_time(std::process::id()).saturating_sub(thread_time(std::process::id()));
    let before = children_time();
    let time = measure(lamp, runs, |is_on| {
        let mut tool = desktop.command(tool_of(desktop).0);
        let (took, output) = timed(|| tool.args(arguments).output().expect("the tool runs"));
        let body = output.stdout.splitn(4, |&byte| byte == b'\n').last().unwrap_or_default();
        assert!(body.len() >= (3 * screen.w * screen.h) as usize && (body[0] == 255) == is_on);
        took
    });
    (time, children_time().saturating_sub(before) / runs as u32)
}

/// One `ShmGetImage` on an open connection, and nothing done with the pixels.
fn by_bare_grab(desktop: &Desktop, lamp: &mut Lamp<'_>, screen: Rect, runs: usize) -> Duration {
    let mut grab = || -> Result<_, Box<dyn std::error::Error>> {
        let (x, number) = x11rb::connect(Some(&desktop.vars()["DISPLAY"]))?;
        let (root, segment) = (x.setup().roots[number].root, x.generate_id()?);
        let memory = File::from(memfd_create("grab", MemfdFlags::CLOEXEC)?);
        memory.set_len((4 * screen.w * screen.h).into())?;
        x.shm_attach_fd(segment, memory.try_clone()?, false)?.check()?;
        let (w, h, format) = (screen.w as u16, screen.h as u16, ImageFormat::Z_PIXMAP.into());
        Ok(measure(lamp, runs, |is_on| {
            let (took, reply) =
                timed(|| x.shm_get_image(root, 0, 0, w, h, !0, format, segment, 0)?.reply());
            let mut first = [0];
            memory.read_exact_at(&mut first, 0).expect("a frame");
            assert!(reply.is_ok() && (first == [255]) == is_on);
            took
        }))
    };
    grab().expect("a connection with MIT-SHM")
}
