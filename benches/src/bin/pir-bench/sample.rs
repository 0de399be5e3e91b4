//! One `pir_sample` of the whole screen, beside the screenshot tools and a bare grab.

use std::{fs::File, os::unix::fs::FileExt, thread::sleep, time::Duration};

use benches::{Row, compare_builds, cpu_time, median, show, thread_time, timed};
use e2e::{Desktop, Pir};
use pir_core::Rect;
use rustix::fs::{MemfdFlags, memfd_create};
use x11rb::{
    connection::Connection,
    protocol::{shm::ConnectionExt, xproto::ImageFormat},
};

use crate::{Blinker, DESKTOPS, LARGE_SCREEN, SCREEN, name_of, spread_pauses, tool_of};

pub(crate) fn run() {
    for (size, screen, runs) in [("1080p", SCREEN, 41), ("10 × 1080p", LARGE_SCREEN, 11)] {
        let Rect { w, h, .. } = screen;
        let x11 = Desktop::x11_with(&["-screen", "0", &format!("{w}x{h}x24")]);
        let mut blinker = Blinker::new(&x11);
        let what = format!("pir: {size} sample, X11");
        let (ours, _) = by_pir(&Pir::start(&x11), &mut blinker, screen, runs);
        Row::compare(
            &what,
            ours,
            ("`import`", by_tool(&x11, &mut blinker, screen, runs / 3).0),
            25.0,
        );
        let bare = by_bare_grab(&x11, &mut blinker, screen, runs);
        Row::compare(&what, ours, ("bare MIT-SHM grab", bare), 0.5);

        if screen == SCREEN {
            let (floor, _) = by_pir(&Pir::start(&x11), &mut blinker, Rect::new(0, 0, 8, 8), runs);
            Row::new("pir: 8×8 sample, X11, which is all overhead", show(floor)).print();
        }

        let sway = Desktop::sway();
        sway.run(&["swaymsg", &format!("output HEADLESS-1 mode {w}x{h}")]);
        let mut blinker = Blinker::new(&sway);
        let ours = by_pir(&Pir::start(&sway), &mut blinker, screen, runs);
        let grim = by_tool(&sway, &mut blinker, screen, runs);
        Row::compare(format!("pir: {size} sample, sway"), ours.0, ("`grim`", grim.0), 1.0);
        let ratio = grim.1.div_duration_f64(ours.1);
        Row::new(format!("pir: CPU of a {size} sample, sway"), show(ours.1))
            .beside(format!("`grim` {}", show(grim.1)), ratio)
            .target("3×", ratio >= 3.0);
    }
}

pub(crate) fn beside_baseline() {
    for desktop in DESKTOPS.map(|start| start()) {
        let mut blinker = Blinker::new(&desktop);
        compare_builds([&format!("pir: 1080p sample, {}", name_of(&desktop))], 5, |build| {
            let pir = Pir(desktop.mcp(&mut desktop.command(build.binary("pir-mcp"))));
            [by_pir(&pir, &mut blinker, SCREEN, 41).0]
        });
    }
}

/// The median time of `capture`, each run after a toggle. It is told whether the blinker is on.
fn measure(
    blinker: &mut Blinker<'_>,
    runs: usize,
    mut capture: impl FnMut(bool) -> Duration,
) -> Duration {
    let mut phase = spread_pauses(Duration::from_millis(16));
    median(runs, || {
        blinker.toggle();
        sleep(Duration::from_millis(5) + phase());
        capture(blinker.is_on)
    })
}

/// The median time and the mean CPU time.
fn by_pir(pir: &Pir, blinker: &mut Blinker<'_>, screen: Rect, runs: usize) -> (Duration, Duration) {
    pir.define("screen", screen);
    pir.sample("screen");
    let before = thread_time(pir.0.pid());
    let time = measure(blinker, runs, |_| {
        let (took, peak) = timed(|| pir.peak("screen"));
        assert_eq!(peak, 1.0);
        took
    });
    (time, (thread_time(pir.0.pid()) - before) / runs as u32)
}

/// The tool alone, without a shell, its output read and not looked at until the time is taken.
fn by_tool(
    desktop: &Desktop,
    blinker: &mut Blinker<'_>,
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
    let time = measure(blinker, runs, |is_on| {
        let mut tool = desktop.command(tool_of(desktop).0);
        let (took, output) = timed(|| tool.args(arguments).output().expect("the tool runs"));
        let body = output.stdout.splitn(4, |&byte| byte == b'\n').last().unwrap_or_default();
        assert!(body.len() >= (3 * screen.w * screen.h) as usize && (body[0] == 255) == is_on);
        took
    });
    (time, children_time().saturating_sub(before) / runs as u32)
}

/// One `ShmGetImage` on an open connection, and nothing done with the pixels.
fn by_bare_grab(
    desktop: &Desktop,
    blinker: &mut Blinker<'_>,
    screen: Rect,
    runs: usize,
) -> Duration {
    let mut grab = || -> Result<_, Box<dyn std::error::Error>> {
        let (x, number) = x11rb::connect(Some(&desktop.vars()["DISPLAY"]))?;
        let (root, segment) = (x.setup().roots[number].root, x.generate_id()?);
        let memory = File::from(memfd_create("grab", MemfdFlags::CLOEXEC)?);
        memory.set_len((4 * screen.w * screen.h).into())?;
        x.shm_attach_fd(segment, memory.try_clone()?, false)?.check()?;
        let (w, h, format) = (screen.w as u16, screen.h as u16, ImageFormat::Z_PIXMAP.into());
        Ok(measure(blinker, runs, |is_on| {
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
