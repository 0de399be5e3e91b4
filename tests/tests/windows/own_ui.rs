//! `aipm selftest`, `aipm tray` and aipm's own window. The test stands in for the taskbar: it
//! sends the tray what the shell sends after a click.

#![allow(unsafe_code, reason = "the test is the person at the window")]

use std::{env, fs};

use e2e::{Desktop, Value, binary, eventually, json, until};
use windows::Win32::Foundation::{HWND, LPARAM, WPARAM};
use windows::Win32::UI::HiDpi::*;
use windows::Win32::UI::WindowsAndMessaging::{
    FindWindowExW, GetDlgCtrlID, IsWindowVisible, PostMessageW, WM_APP, WM_COMMAND, WM_CONTEXTMENU,
    WM_KEYDOWN,
};
use windows::core::{PCWSTR, w};

use crate::launching::Shortcut;
use crate::scene::{Scene, each, powershell};

const BALLOON_CLICKED: u32 = 0x405;
const MENU: PCWSTR = w!("#32768");
const DIALOG: PCWSTR = w!("aipm-dialog");
const ENTER: usize = 0x0d;
const UP: usize = 0x26;
const DOWN: usize = 0x28;

fn find(parent: Option<HWND>, class: PCWSTR, text: PCWSTR) -> Option<HWND> {
    // SAFETY: both texts are static or null.
    unsafe { FindWindowExW(parent, None, class, text) }.ok()
}

fn shown(class: PCWSTR) -> Option<HWND> {
    // SAFETY: it takes any handle.
    find(None, class, PCWSTR::null()).filter(|&it| unsafe { IsWindowVisible(it) }.as_bool())
}

fn post(window: HWND, message: u32, w: usize, l: u32) {
    // SAFETY: none of these messages holds a pointer.
    unsafe { PostMessageW(Some(window), message, WPARAM(w), LPARAM(l as isize)) }.unwrap();
}

fn choose(tray: HWND, keys: &[usize]) {
    post(tray, WM_APP, 1, WM_CONTEXTMENU);
    eventually("the menu", || shown(MENU));
    keys.iter().chain([&ENTER]).for_each(|&key| post(tray, WM_KEYDOWN, key, 0));
}

fn answer(button: PCWSTR) {
    let window = eventually("aipm's window", || shown(DIALOG));
    // SAFETY: it takes any handle.
    let id = unsafe { GetDlgCtrlID(find(Some(window), w!("BUTTON"), button).unwrap()) };
    post(window, WM_COMMAND, id as usize, 0);
    until("the window to close", || shown(DIALOG).is_none());
}

fn run(desktop: &Desktop, command: &str) -> Value {
    let output = desktop.command(binary("aipm")).args([command, "--json"]).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_selftest_passes() {
    let desktop = Desktop::windows();
    let report = run(&desktop, "selftest");
    assert_eq!(report["ok"], true, "{report:#}");
    assert!(!desktop.data_dir().join("ledger.jsonl").exists());
}

/// Wine has a Notepad, and runs WPF and WinForms. The other jobs are tested on Linux.
#[test]
fn the_selftest_does_a_job_in_each_app_that_is_there_and_tells_nothing_of_the_screen() {
    let scene = Scene::new();
    let _notepad = Shortcut::new("Notepad", "notepad.exe", "");
    let persons = scene.notepad("PRIVATE.txt", "");
    // It is started from the Start menu, and only looked for here.
    let notepad = scene.write("bin/notepad.exe", "");
    let path = env::join_paths([&notepad, &powershell()].map(|it| it.parent().unwrap())).unwrap();
    let mut command = scene.command(binary("aipm"));
    let output = command.args(["selftest", "--apps"]).env("PATH", path).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    for app in ["Notepad", "WPF", "WinForms"] {
        let is_ok = |line: &str| line.split_whitespace().take(2).eq(["ok", app]);
        assert!(report.lines().any(is_ok), "{report}");
    }
    assert!(!report.contains("PRIVATE") && !report.contains(['\\', '/']), "{report}");
    assert_eq!(each(&scene.listed().into(), "title"), ["PRIVATE.txt - Notepad"]);
    assert_eq!(scene.text(&persons), "");
    assert_eq!(fs::read_dir(scene.path("tmp")).unwrap().count(), 0);
}

#[test]
fn the_tray_narrows_at_once_and_only_the_window_widens() {
    let desktop = Desktop::windows();
    let mut process = desktop.start(desktop.command(binary("aipm")).arg("tray"));
    let tray = eventually("the tray", || find(None, w!("aipm-tray"), PCWSTR::null()));
    // SAFETY: any handle may be asked about.
    let scaling =
        unsafe { GetAwarenessFromDpiAwarenessContext(GetWindowDpiAwarenessContext(tray)) };
    assert_eq!(scaling, DPI_AWARENESS_PER_MONITOR_AWARE, "the process is scaled");
    let until_it_is = |setting, value| until(setting, || run(&desktop, "status")[setting] == value);

    let aipm = desktop.aipm();
    let denial = || aipm.fail("clipboard", json!({"text": "x"}))["message"].to_string();
    denial();
    until("the notification to open the window", || {
        let is_open = shown(DIALOG).is_some();
        if !is_open {
            post(tray, WM_APP, 1, BALLOON_CLICKED);
        }
        is_open
    });
    assert!(denial().contains("own window is open"));
    assert_eq!(run(&desktop, "status")["actions"], false);
    answer(w!("Yes"));
    until_it_is("actions", true);
    until("actions to be judged again", || !denial().contains("own window is open"));

    choose(tray, &[DOWN; 4]);
    until_it_is("paused", true);
    choose(tray, &[UP]);
    assert!(process.wait().success());
    assert!(!process.output().contains("aipm:"), "{}", process.output());
}

#[test]
fn the_window_allows_an_app_for_ten_minutes() {
    let desktop = Desktop::windows();
    let mut window = desktop.start(desktop.command(binary("aipm")).args(["ask", "allow", "a&b"]));
    answer(w!("Allow for 10 minutes"));
    assert!(window.wait().success());
    let status = run(&desktop, "status");
    assert!(status["allowed"] == json!([]) && status["allowed_until"]["a&b"].is_string());
}
