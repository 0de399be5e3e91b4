//! The rules that hold above every platform: the right control, turns with the person, and no
//! private desktop that is none.

#![allow(unsafe_code, reason = "the test is the person at the keyboard")]

use std::thread::sleep;
use std::time::Duration;

use e2e::{Sandbox, Value, assert_says, binary, json, until};
use windows::Win32::Foundation::{LPARAM, POINT, WPARAM};
use windows::Win32::UI::Input::KeyboardAndMouse::{
    KEYBD_EVENT_FLAGS, KEYEVENTF_KEYUP, keybd_event,
};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::w;

use crate::scene::{Scene, aimed, reported, reports};

#[test]
fn an_agent_waits_for_the_persons_pause_and_gives_everything_back() {
    const KEYS: usize = 20;
    let scene = Scene::new();
    let (app, theirs) = (scene.classic(), scene.notepad("theirs.txt", ""));
    until("the editor to be in front", || theirs.is_in_front());
    let (place, mut pointer) = (POINT { x: 1500, y: 900 }, POINT::default());
    // SAFETY: plain values.
    let press = || unsafe {
        [KEYBD_EVENT_FLAGS(0), KEYEVENTF_KEYUP]
            .into_iter()
            .for_each(|it| keybd_event(b'A', 0, it, 0));
    };
    // SAFETY: plain values.
    unsafe { SetCursorPos(place.x, place.y) }.unwrap();
    press();
    let click = json!({"intent": "right_click", "name_contains": "Agree"});
    let pending = scene.aipm.begin("ui_act", aimed(&app, click));
    for _ in 1..KEYS {
        press();
        // The pace of a person's typing.
        sleep(Duration::from_millis(50));
    }
    pending.reply().ok();
    assert_eq!(reported(&app, "right")["value"], "Agree");
    until("their window to be in front", || theirs.is_in_front());
    // SAFETY: it writes only to `pointer`.
    until("their pointer", || unsafe { GetCursorPos(&mut pointer) }.is_ok() && pointer == place);
    assert_eq!(scene.text(&theirs), "a".repeat(KEYS));
}

#[test]
fn a_near_miss_is_not_pressed_and_steps_stop_at_a_surprise() {
    let scene = Scene::new();
    let app = scene.classic();
    scene.refused("elemento_nao_encontrado", "ui_invoke", &app, json!({"name_contains": "firm"}));
    // SAFETY: plain values.
    unsafe {
        let button = FindWindowExW(Some(app.handle()), None, None, w!("Confirm")).ok();
        PostMessageW(button, BM_CLICK, WPARAM(0), LPARAM(0)).unwrap();
    }
    scene.window("Sure?");
    let steps = json!({"steps": [{"intent": "click", "name_contains": "Yes"}]});
    assert_says(&scene.aipm.fail("ui_steps", aimed(&app, steps))["message"], "Sure?");
    assert_eq!(reports(&app, "Answer"), [Value::Null; 0]);
}

#[test]
fn a_private_desktop_is_refused_and_nothing_runs_on_the_persons() {
    let mut sandbox = Sandbox::new();
    let mut command = sandbox.command(binary("aipm"));
    let output = command.args(["desktop", "--", "cmd", "/c", "mkdir", "ran"]).output().unwrap();
    let refusal = String::from_utf8(output.stderr).unwrap();
    assert!(refusal.contains("needs Linux") && !output.status.success(), "{refusal}");
    assert!(!sandbox.path("ran").exists());

    sandbox.set("AIPM_DESKTOP", "jobs");
    assert_says(&sandbox.aipm().fail("list_windows", json!({}))["message"], "needs Linux");
    let define = json!({"name": "a", "window": "1"});
    assert_says(&sandbox.pir().fail("pir_define_window", define).to_string().into(), "needs Linux");
}
