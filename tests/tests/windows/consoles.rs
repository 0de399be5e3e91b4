//! `cmd` in a console's window.

#![allow(unsafe_code, reason = "the test is the person at the keyboard")]

use e2e::{Value, assert_has, binary, json, until};
use windows::Win32::UI::Input::KeyboardAndMouse::{
    KEYBD_EVENT_FLAGS, KEYEVENTF_KEYUP, keybd_event,
};

use crate::scene::{App, Scene, python};
use crate::window_guards::contents;

/// At its prompt, after these lines.
fn console(scene: &Scene, lines: &str) -> App {
    scene.write("begin.bat", format!("@echo off\r\ntitle Build\r\n{lines}\r\necho on\r\n"));
    // Only `start` gives a program a console's streams in place of ours.
    let process = scene.spawn(&["cmd", "/c", "start", "/wait", "cmd", "/k", "begin.bat"]);
    let app = App { window: scene.window("Build"), process };
    until("the prompt", || scene.text(&app).ends_with('>'));
    app
}

fn allow(scene: &Scene, app: &App) {
    scene.allow_named([scene.listing_of(app).unwrap()["process"].as_str().unwrap()]);
}

fn finish(scene: &Scene, app: &App, command: &str) -> Value {
    scene.call("ui_send_keys", app, json!({"text": command, "key": "enter"}));
    let waited = scene.call("wait_for", app, json!({"command_ended": true}));
    assert_eq!(waited["satisfied"], true, "{waited}");
    waited
}

#[test]
fn lines_that_scrolled_past_are_read_and_searched() {
    let scene = Scene::new();
    let long = "word-".repeat(30);
    let app = console(
        &scene,
        &format!("echo error one\r\nfor /l %%n in (1,1,60) do echo line %%n\r\necho {long}"),
    );
    let screen = scene.call("read_window", &app, json!({}));
    assert_eq!(screen["source"], "console");
    let text = screen["text"].as_str().unwrap();
    assert!(text.contains(&format!("line 60\n{long}\n")) && !text.contains("error"), "{text}");
    let found = scene.call("read_window", &app, json!({"grep": "error"}));
    assert!(found["text"].as_str().unwrap().contains("error one"), "{found}");
    // The server's own streams have carried all of this, and still end it.
    assert!(scene.aipm.close().success());
}

#[test]
fn typing_passes_the_gate_and_only_new_lines_are_told() {
    let mut desktop = e2e::Desktop::windows();
    desktop.set("RUST_LOG", "trace");
    let scene = Scene::on(desktop);
    let app = console(&scene, "echo CANARY old");
    scene.refused(
        "action_denied",
        "ui_send_keys",
        &app,
        json!({"text": "echo no", "key": "enter"}),
    );
    allow(&scene, &app);
    let cursor = scene.call("read_window", &app, json!({}))["cursor"].take();
    let wait = scene.begin_wait(json!({"hwnd": app.window, "text_matches": "^CANARY größer$"}));
    finish(&scene, &app, "echo CANARY größer");
    assert_eq!(wait.reply().ok()["line"], "CANARY größer");
    let new = scene.call("read_window", &app, json!({"since": cursor}))["text"].to_string();
    assert!(new.contains("größer") && !new.contains("old"), "{new}");

    let name = scene.listing_of(&app).unwrap()["process"].take();
    scene.write("aipm/hidden.cfg", format!("hide = {}", name.as_str().unwrap()));
    scene.refused("app_hidden", "read_window", &app, json!({}));
    scene.aipm.close();
    assert!(!(scene.aipm.stderr() + &contents(&scene.data_dir())).contains("CANARY"));
}

#[test]
fn a_run_in_a_console_shows_there_and_gives_its_exit_code() {
    let scene = Scene::new();
    let app = console(&scene, "");
    allow(&scene, &app);
    scene.write(
        "job.bat",
        "@echo off\r\necho error one\r\nfor /l %%n in (1,1,400) do echo line %%n\r\nexit 3\r\n",
    );
    let aipm = std::path::absolute(binary("aipm")).unwrap();
    let ended = finish(&scene, &app, &format!("\"{}\" run job.bat", aipm.display()));
    assert_has(&ended, json!({"exit_code": 3}));
    scene.shows(&app, "line 400");
    let found =
        scene.aipm.call("read_window", json!({"title_contains": "job.bat", "grep": "error"}));
    assert!(found["text"].as_str().unwrap().contains("error one"), "{found}");

    // The console is as it was: it echoes, and reads whole lines.
    scene.call("ui_send_keys", &app, json!({"text": "mkdir back", "key": "enter"}));
    until("the next command", || scene.path("back").exists());
    scene.shows(&app, "mkdir back");
}

#[test]
fn the_persons_keys_reach_a_run() {
    let scene = Scene::new();
    scene.write("ask.bat", "@echo off\r\nset /p name=Name?\r\nmkdir %name%\r\n");
    let aipm = std::path::absolute(binary("aipm")).unwrap();
    scene.write("begin.bat", format!("@title Build\r\n@\"{}\" run ask.bat\r\n", aipm.display()));
    let process = scene.spawn(&["cmd", "/c", "start", "/wait", "cmd", "/c", "begin.bat"]);
    let mut app = App { window: scene.window("Build"), process };
    scene.shows(&app, "Name?");
    allow(&scene, &app);
    scene.focus(&app);
    for (key, flags) in
        b"ADA\r".iter().flat_map(|&key| [(key, KEYBD_EVENT_FLAGS(0)), (key, KEYEVENTF_KEYUP)])
    {
        // SAFETY: plain values.
        unsafe { keybd_event(key, 0, flags, 0) };
    }
    app.process.wait();
    assert!(scene.path("ada").is_dir());
}

#[test]
fn a_quiet_console_is_idle() {
    let scene = Scene::new();
    let app = console(&scene, "echo done");
    assert_has(
        &scene.call("wait_for", &app, json!({"output_idle": 1})),
        json!({"satisfied": true}),
    );
}

/// Wine's `cmd` ends at Ctrl+C, and Escape clears no line there. So this checks what arrives.
#[test]
fn ctrl_c_comes_with_the_key_that_drops_a_half_typed_line() {
    let scene = Scene::new();
    let (python, script) = (python().display().to_string(), e2e::app("console_keys.py"));
    let process = scene.spawn(&["cmd", "/c", "start", "Ask me", "/wait", &python, &script]);
    let app = App { window: scene.window("Ask me"), process };
    scene.shows(&app, "ready");
    allow(&scene, &app);
    // A console in front gets the real key.
    let front = scene.notepad("front.txt", "");
    until("the editor to be in front", || front.is_in_front());
    scene.call("ui_send_keys", &app, json!({"key": "ctrl+c"}));
    scene.shows(&app, "signal");
    scene.shows(&app, "key 27");
}
