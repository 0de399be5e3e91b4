//! A locked screen is never still, whoever knows of the lock and however pir captures.

use e2e::{Desktop, Pir, Signal, assert_has, json, until};
use x11rb::{
    connection::Connection as _,
    protocol::screensaver::{ConnectionExt as _, State},
};

use crate::WINDOW;

const PYTHON: &str = "/usr/bin/python3";
/// Like a lock screen, this picture never changes.
const STEADY_COMMAND: (&str, &str) = ("PIR_CAPTURE_CMD", "printf 'P6 2 1 255 abcxyz'");

fn watch(desktop: &Desktop, vars: &[(&str, &str)]) -> Pir {
    let pir = Pir::with(desktop, vars);
    pir.define("r", WINDOW);
    pir
}

fn is_still(pir: &Pir) -> bool {
    let call = json!({ "name": "r", "still_for_ms": 100 });
    pir.begin("wait_for_stillness", call).reply().body["result"]["still"] == true
}

/// Asserts that `lock` ends the waits that have begun, and that new calls are refused for `why`.
/// Returns a server with the native back end and one with a command.
fn assert_locks(desktop: &Desktop, why: &str, lock: impl FnOnce()) -> [Pir; 2] {
    let servers = [watch(desktop, &[]), watch(desktop, &[STEADY_COMMAND])];
    let long = json!({ "name": "r", "still_for_ms": 100_000, "timeout_ms": 500_000 });
    let waits = servers.each_ref().map(|pir| pir.begin("wait_for_stillness", long.clone()));
    assert!(servers.iter().all(is_still) && waits.iter().all(|wait| !wait.is_done()));

    lock();
    for wait in waits {
        assert_has(&wait.error(), json!({ "code": "not_visible" }));
    }
    for pir in &servers {
        for (tool, call) in [
            ("wait_for_stillness", json!({ "name": "r", "still_for_ms": 100 })),
            ("wait_for_change", json!({ "name": "r", "timeout_ms": 100 })),
            ("sample", json!({ "name": "r" })),
        ] {
            assert_has(&pir.fail(tool, call), json!({ "code": "not_visible", "message": why }));
        }
    }
    servers
}

fn assert_unlocked(servers: &[Pir]) {
    until("the screen to be seen again", || servers.iter().all(is_still));
}

fn a_lock_that_only_logind_knows_of(mut desktop: Desktop) {
    desktop.log_in("ssh");
    desktop.log_in("desk");
    let lock = || desktop.set_locked_hint("desk", true);
    let servers = assert_locks(&desktop, "the screen is locked", lock);
    desktop.set_locked_hint("desk", false);
    assert_unlocked(&servers);
}

fn the_desktops_own_lock(desktop: Desktop) {
    let servers = assert_locks(&desktop, "the screen is locked", || desktop.set_locked(true));
    if desktop.is_gnome() {
        desktop.set_locked(false);
        assert_unlocked(&servers);
    }
}

on_all!(a_lock_that_only_logind_knows_of);
on_gnome_and_kde!(the_desktops_own_lock);

#[test]
fn mate_screensaver() {
    let desktop = Desktop::x11();
    let _saver = desktop.spawn(&["mate-screensaver"]);
    desktop.run(&["gdbus", "wait", "--session", "--timeout", "120", "org.mate.ScreenSaver"]);
    let tell = |order| _ = desktop.run(&["mate-screensaver-command", order]);
    let servers = assert_locks(&desktop, "the screen is locked", || tell("--activate"));
    tell("--deactivate");
    assert_unlocked(&servers);
}

#[test]
fn stand_ins_for_the_other_savers_on_the_bus() {
    let desktop = Desktop::sway();
    for (name, path) in [
        ("org.freedesktop.ScreenSaver", "/org/freedesktop/ScreenSaver"),
        ("org.freedesktop.ScreenSaver", "/ScreenSaver"),
        ("org.gnome.ScreenSaver", "/org/gnome/ScreenSaver"),
        ("org.cinnamon.ScreenSaver", "/org/cinnamon/ScreenSaver"),
        ("org.xfce.ScreenSaver", "/org/xfce/ScreenSaver"),
    ] {
        let pir = [watch(&desktop, &[])];
        let saver = desktop.spawn(&[PYTHON, "-m", "dbusmock", "--session", name, path, name]);
        desktop.run(&["gdbus", "wait", "--session", "--timeout", "120", name]);
        assert!(is_still(&pir[0]), "{name} has no `GetActive` yet");
        let get_active = [name, "GetActive", "''", "b", "'ret = True'"];
        desktop.dbus(name, path, "org.freedesktop.DBus.Mock.AddMethod", &get_active);
        let error = pir[0].fail("wait_for_stillness", json!({ "name": "r", "still_for_ms": 100 }));
        assert_has(&error, json!({ "message": "the screen is locked" }));
        drop(saver);
        assert_unlocked(&pir);
    }
}

#[test]
fn xscreensaver_even_if_it_is_killed() {
    let desktop = Desktop::x11();
    desktop.write("home/.xscreensaver", "mode: blank\nfade: False\nunfade: False\n");
    let mut saver = desktop.spawn(&["xscreensaver", "-no-splash"]);
    until("the saver", || desktop.try_run(&["xscreensaver-command", "-version"]).is_ok());
    let activate = || _ = desktop.run(&["xscreensaver-command", "-activate"]);
    let servers = assert_locks(&desktop, "the screen saver is on", activate);
    saver.signal(Signal::KILL);
    saver.wait();
    assert_unlocked(&servers);
}

#[test]
fn the_x_servers_own_saver() {
    let desktop = Desktop::x11();
    let xset = |order| _ = desktop.run(&["xset", "s", order]);
    let servers = assert_locks(&desktop, "the screen saver is on", || xset("activate"));
    xset("reset");
    assert_unlocked(&servers);
}

/// Makes the X server's saver start after a second without input, and waits until it has.
fn idle(desktop: &Desktop) {
    desktop.run(&["xset", "s", "1"]);
    let (x, screen) = x11rb::connect(Some(&desktop.vars()["DISPLAY"])).unwrap();
    let info = || x.screensaver_query_info(x.setup().roots[screen].root).unwrap().reply().unwrap();
    until("the saver to start", || State::from(info().state) == State::ON);
}

#[test]
fn i3lock_that_xss_lock_starts_when_the_person_is_away() {
    let mut desktop = Desktop::x11();
    let without_logind = watch(&desktop, &[]);
    desktop.log_in("desk");
    let mut locker = desktop.command("xss-lock");
    locker.args(["--session=desk", "--", "i3lock", "--nofork"]).env_remove("WAYLAND_DISPLAY");
    let _locker = desktop.start(&mut locker);
    until("xss-lock to be ready", || desktop.has_locker("desk"));
    assert_locks(&desktop, "the screen is locked", || {
        idle(&desktop);
        until("xss-lock to tell logind", || desktop.has_locked_hint("desk"));
        let error = without_logind.fail("sample", json!({ "name": "r" }));
        assert_has(&error, json!({ "message": "the screen saver is on" }));
        // The saver ends, as when the mouse is touched, and the lock stays.
        desktop.run(&["xset", "s", "off", "s", "reset"]);
    });
}

#[test]
fn a_virtual_display_that_nobody_touches_is_not_locked() {
    let desktop = Desktop::x11();
    idle(&desktop);
    crate::waits::assert_wakes(&Pir::start(&desktop), &mut e2e::Canvas::open(&desktop, WINDOW));
}
