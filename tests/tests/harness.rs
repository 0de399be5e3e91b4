//! The private desktops do what the other tests rely on.

use e2e::{Desktop, Sandbox, eventually, is_running, until};

#[test]
fn each_desktop_shows_an_app_and_comes_back_after_a_restart() {
    for mut desktop in [Desktop::x11(), Desktop::sway()] {
        for _ in 0..2 {
            let app = desktop.open(&["zenity", "--info", "--title", "Zoë  waits"], "Zoë");
            assert_eq!(desktop.windows(), [(app.window, "Zoë  waits".to_owned())]);
            desktop.restart_display();
        }
        let display = desktop.display_pid();
        drop(desktop);
        assert!(!is_running(display));
    }
}

#[test]
fn x11_takes_another_size() {
    let desktop = Desktop::x11_with(&["-screen", "0", "800x600x24"]);
    assert_eq!(desktop.run(&["xdotool", "getdisplaygeometry"]), "800 600");
}

#[test]
fn x11_takes_another_window_manager() {
    let mut desktop = Desktop::x11_under(&["icewm"]);
    desktop.restart_display();
    assert!(desktop.run(&["wmctrl", "-m"]).contains("IceWM"));
    let _app = desktop.open(&["xterm", "-T", "managed"], "managed");
}

#[test]
fn a_sandbox_ends_even_the_orphans_in_it() {
    let sandbox = Sandbox::new();
    let parent = sandbox.spawn(&["sh", "-c", "sleep 1000 & echo $!"]);
    let orphan = eventually("the orphan's pid", || parent.output().trim().parse().ok());
    assert!(is_running(orphan));
    drop(sandbox);
    until("the orphan to end", || !is_running(orphan));
}
