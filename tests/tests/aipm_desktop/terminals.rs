//! Following a command in the terminals that people use.

use std::env;

use e2e::{App, Tmux, Value, assert_has, binary, eventually, json, until};

use crate::scene::{Scene, aimed};

const BASH: [&str; 5] = ["env", "--default-signal", "PS1=$ ", "bash", "--norc"];
const BUILD: &str = "seq 300; echo 'error: it broke'; seq 300; exit 4";

/// Opens a terminal that runs `argv`.
fn open(scene: &Scene, terminal: &str, title: &str, argv: &[&str]) -> App {
    // `E2E_KONSOLE` may name a script that starts another version.
    let konsole = env::var("E2E_KONSOLE").unwrap_or("konsole".into());
    let (tab, socket) =
        (format!("tabtitle={title}"), format!("--listen-on=unix:{}", scene.path(title).display()));
    let start: &[&str] = match terminal {
        "xterm" | "alacritty" => &[terminal, "-T", title, "-e"],
        "foot" | "kitty" => &[terminal, "-T", title],
        "kitty with remote control" => {
            &["kitty", "-T", title, "-o", "allow_remote_control=socket-only", &socket]
        }
        "konsole" => &[&konsole, "--separate", "-p", &tab, "-e"],
        _ => &[terminal, "--disable-server", "-T", title, "-x"],
    };
    // kitty takes an empty variable for a Wayland desktop.
    let is_x11 = scene.vars()["WAYLAND_DISPLAY"].is_empty();
    let env: &[&str] = if is_x11 { &["env", "-u", "WAYLAND_DISPLAY"] } else { &[] };
    scene.open(&[env, start, argv].concat(), title)
}

#[track_caller]
fn wait(scene: &Scene, app: &App, condition: Value) -> Value {
    let waited = scene.call("wait_for", app, condition);
    assert_eq!(waited["satisfied"], true, "{waited}");
    waited
}

/// Waits for the prompt to be read from this source, and returns the cursor.
#[track_caller]
fn prompt(scene: &Scene, app: &App, source: &str) -> Value {
    eventually("the prompt", || {
        let mut read = scene.aipm.begin("read_window", aimed(app, json!({}))).reply().body;
        (read["source"] == source && read["text"].as_str()?.ends_with('$'))
            .then(|| read["cursor"].take())
    })
}

/// Runs the build in a shell, and finds its error in every way that there is.
fn follow_a_build(scene: &Scene, app: &App, source: &str) {
    scene.write("build", BUILD);
    let cursor = prompt(scene, app, source);
    let waiting = scene.begin_wait(aimed(app, json!({"text_contains": "error", "since": cursor})));
    let typed = json!({"text": "sh build # no error", "key": "enter"});
    scene.refused("action_denied", "ui_send_keys", app, typed.clone());
    let listed = scene.aipm.call("list_windows", json!({}));
    let window = listed["windows"].as_array().unwrap().iter().find(|it| it["hwnd"] == app.window);
    scene.allow_named(window.unwrap()["process"].as_str());
    scene.call("ui_send_keys", app, typed);
    assert_has(&waiting.reply().ok(), json!({"line": "error: it broke", "note": null}));

    wait(scene, app, json!({"command_ended": true}));
    wait(scene, app, json!({"output_idle": 0.3}));
    let screen = scene.text(app);
    assert!(screen.ends_with("299\n300\n$") && screen.lines().count() < 100, "{screen}");
    let found = scene.call("read_window", app, json!({"grep": "^error", "context": 1}));
    assert_has(&found, json!({"text": "300\nerror: it broke\n1", "source": source}));
    let new = scene.call("read_window", app, json!({"since": cursor}));
    assert_eq!(new["text"].as_str().unwrap().lines().count(), 603, "{new}");
}

/// Under `aipm run` and in tmux, while another window has the focus.
fn with_run_and_with_tmux(scene: &Scene, terminal: &str) {
    let aipm = binary("aipm").display().to_string();
    let tmux = Tmux::start(&scene.desktop, "work", &BASH);
    let run = open(scene, terminal, "Run", &[&[&aipm, "run"][..], &BASH].concat());
    let attached = open(scene, terminal, "Attached", &tmux.command(&["attach"]));
    let _in_front = open(scene, terminal, "Other", &["cat"]);
    for (app, source) in [(run, "run"), (attached, "tmux")] {
        scene.allow_named(["tmux", "aipm-run"]);
        follow_a_build(scene, &app, source);
    }
}

#[test]
fn in_xterm() {
    with_run_and_with_tmux(&Scene::x11(), "xterm");
}

#[test]
fn in_alacritty() {
    with_run_and_with_tmux(&Scene::x11(), "alacritty");
}

#[test]
fn in_kitty() {
    with_run_and_with_tmux(&Scene::x11(), "kitty");
}

#[test]
fn in_a_vte_terminal() {
    with_run_and_with_tmux(&Scene::x11(), "xfce4-terminal");
}

#[test]
fn in_foot() {
    with_run_and_with_tmux(&Scene::sway(), "foot");
}

fn only_the_screen_is_read_and_that_is_said(scene: &Scene, konsole: &App) {
    scene.write("build", BUILD);
    prompt(scene, konsole, "konsole");
    scene.allow(&[konsole]);
    scene.call("ui_send_keys", konsole, json!({"text": "sh build", "key": "enter"}));
    until("its last lines", || scene.text(konsole).ends_with("299\n300\n$"));
    let found = scene.call("read_window", konsole, json!({"grep": "^error"}));
    assert_has(&found, json!({"note": "Earlier lines may have left the history."}));

    scene.call("ui_send_keys", konsole, json!({"key": "ctrl+shift+9"}));
    until("the split", || {
        let read = scene.aipm.begin("read_window", aimed(konsole, json!({}))).reply().body;
        read.to_string().contains("a window that is not split")
    });
}

fn in_foot_xterm_konsole_and_gnome_console(scene: &Scene) {
    with_run_and_with_tmux(scene, if scene.is_gnome() { "foot" } else { "xterm" });
    scene.allow_named(["tmux"]);
    let konsole = open(scene, "konsole", "Own", &BASH);
    match scene.run(&["konsole", "--version"]).as_str() < "konsole 26" {
        true => follow_a_build(scene, &konsole, "konsole"),
        false => only_the_screen_is_read_and_that_is_said(scene, &konsole),
    }

    let console =
        scene.open(&[&["kgx", "--title", "Console", "--"][..], &BASH].concat(), "Console");
    prompt(scene, &console, "screen");
    scene.allow(&[&console]);
    scene.call("ui_send_keys", &console, json!({"text": "echo 日''本", "key": "enter"}));
    until("the terminal's own last lines", || scene.text(&console).ends_with("\n日本\n$"));
}

on_gnome_and_kde!(in_foot_xterm_konsole_and_gnome_console);

#[test]
#[ignore = "scripts/test --newest runs it"]
fn ptyxis_is_read_or_its_setting_is_named_in_sid() {
    let scene = Scene::on(e2e::Desktop::gnome());
    // Ptyxis would start its command in a scope, which takes a systemd that runs.
    scene.write("bin/systemd-run", "#!/bin/sh\nexit 1");
    scene.run(&["chmod", "+x", "bin/systemd-run"]);
    let path = format!("PATH={}:/usr/bin", scene.path("bin").display());
    for (is_on, said) in [("true", "hello there"), ("false", "org.gnome.Ptyxis enable-a11y true")] {
        scene.run(&["gsettings", "set", "org.gnome.Ptyxis", "enable-a11y", is_on]);
        let command =
            ["env", &path, "ptyxis", "-s", "-T", is_on, "--", "sh", "-c", "echo hello there; cat"];
        let ptyxis = scene.launch(&command, is_on);
        until(said, || scene.call("read_window", &ptyxis, json!({})).to_string().contains(said));
    }
}

#[test]
fn kitty_and_konsole_have_histories_of_their_own() {
    for (terminal, source) in [("kitty with remote control", "kitty"), ("konsole", "konsole")] {
        let scene = Scene::x11();
        let app = open(&scene, terminal, "Own", &BASH);
        follow_a_build(&scene, &app, source);

        let cursor = prompt(&scene, &app, source);
        scene.call("ui_send_keys", &app, json!({"text": "seq 5000 6000 | less", "key": "enter"}));
        let paged = wait(&scene, &app, json!({"text_matches": "^5003$", "since": cursor}));
        scene.call("ui_send_keys", &app, json!({"key": "q"}));
        let back =
            json!({"text_contains": "broke", "since": paged["cursor"], "command_ended": true});
        assert_eq!(wait(&scene, &app, back)["condition"], "command_ended", "{terminal}");
    }
}

#[test]
fn a_terminal_without_a_source_names_the_remedy_and_a_run_in_it_is_kept() {
    let scene = Scene::x11();
    let xterm = open(&scene, "xterm", "Plain", &BASH);
    for (tool, arguments) in
        [("read_window", json!({})), ("wait_for", json!({"text_contains": "$"}))]
    {
        let remedy =
            scene.refused("no_accessibility", tool, &xterm, arguments)["next_action"].to_string();
        assert!(remedy.contains("aipm run") && remedy.contains("tmux"), "{remedy}");
    }
    wait(&scene, &xterm, json!({"command_ended": true}));

    scene.write("build", BUILD);
    scene.raise(&xterm);
    scene.run(&["xdotool", "type", &format!("{} run sh build\n", binary("aipm").display())]);
    let why = eventually("the run to end", || {
        let read =
            scene.aipm.begin("read_window", aimed(&xterm, json!({"grep": "error"}))).reply().body;
        read["exit_code"].is_number().then_some(read)
    });
    assert_has(&why, json!({"text": "error: it broke", "exit_code": 4}));
    // Its lines must not pass for those of the next command.
    scene.run(&["xdotool", "type", "sleep 600\n"]);
    until("the old lines to go", || {
        scene.aipm.begin("read_window", aimed(&xterm, json!({}))).reply().is_error
    });
}

#[test]
fn the_exit_code_of_a_windows_last_run_is_not_given_for_a_later_command() {
    let scene = Scene::x11();
    let xterm = open(&scene, "xterm", "Plain", &BASH);
    let ended = json!({"command_ended": true});
    wait(&scene, &xterm, ended.clone());
    scene.raise(&xterm);
    scene.run(&["mkfifo", "go"]);
    let read = || scene.aipm.begin("read_window", aimed(&xterm, json!({}))).reply();
    let run = |code: i32| {
        let line = format!("{} run sh -c 'exit {code}'\n", binary("aipm").display());
        scene.run(&["xdotool", "type", &line]);
        until("the run to end", || read().body["exit_code"] == code);
    };

    run(4);
    scene.run(&["xdotool", "type", "cat go\n"]);
    until("the next command", || read().is_error);
    let waiting = scene.aipm.begin("wait_for", aimed(&xterm, ended.clone()));
    // By the end of this shorter wait, the first has seen the command too.
    let short = scene.call("wait_for", &xterm, json!({"command_ended": true, "timeout": 1}));
    assert_eq!(short["satisfied"], false, "{short}");
    scene.write("go", "\n");
    assert_has(&waiting.reply().ok(), json!({"satisfied": true, "exit_code": null, "note": null}));

    run(5);
    assert_has(&wait(&scene, &xterm, ended.clone()), json!({"exit_code": 5, "was_running": false}));
    assert_has(&wait(&scene, &xterm, ended), json!({"exit_code": null, "was_running": false}));
}

#[test]
fn a_wait_in_a_vte_terminal_moves_to_a_run_that_starts_there() {
    let scene = Scene::x11();
    scene.write("build", "seq 50000; echo 'error: it broke'; seq 50000; exit 4");
    let terminal = open(&scene, "xfce4-terminal", "Plain", &BASH);
    scene.allow(&[&terminal]);
    let cursor = prompt(&scene, &terminal, "screen");
    let only_screen = scene.call("read_window", &terminal, json!({"grep": "error"}));
    assert!(only_screen["note"].as_str().unwrap().contains("aipm run"), "{only_screen}");

    let waiting =
        scene.begin_wait(aimed(&terminal, json!({"text_contains": "error", "since": cursor})));
    let command = format!("{} run sh build", binary("aipm").display());
    scene.call("ui_send_keys", &terminal, json!({"text": command, "key": "enter"}));
    let found = waiting.reply().ok();
    assert_eq!(found["line"], "error: it broke");
    let rest = json!({"text_contains": "error", "since": found["cursor"], "command_ended": true});
    assert_has(
        &wait(&scene, &terminal, rest),
        json!({"condition": "command_ended", "exit_code": 4}),
    );
    prompt(&scene, &terminal, "screen");
    wait(&scene, &terminal, json!({"output_idle": 0.3}));
}

#[test]
fn every_pane_of_a_split_is_read_and_only_one_is_typed_into() {
    let scene = Scene::x11();
    let tmux = Tmux::start(&scene.desktop, "split", &BASH);
    scene.run(&tmux.command(&[&["split-window", "-h"][..], &BASH].concat()));
    scene.run(&tmux.command(&["set", "-w", "synchronize-panes", "on"]));
    let xterm = open(&scene, "xterm", "Split", &tmux.command(&["attach"]));
    scene.allow(&[&xterm]);
    let cursor = prompt(&scene, &xterm, "tmux");
    let capture = |pane| scene.run(&tmux.command(&["capture-pane", "-p", "-t", pane]));
    until("both prompts", || [capture("%0"), capture("%1")] == ["$", "$"]);

    scene.call("ui_send_keys", &xterm, json!({"text": "echo ri''ght", "key": "enter"}));
    wait(&scene, &xterm, json!({"text_contains": "right", "since": cursor}));
    assert_eq!(capture("%0"), "$");

    let both = scene.text(&xterm);
    let (_, left) = both.rsplit_once("hwnd ").unwrap();
    let left: u64 = left.split(']').next().unwrap().parse().unwrap();
    let listed = scene.aipm.call("list_windows", json!({"include_headless": true}));
    let pane = listed["windows"].as_array().unwrap().iter().find(|it| it["hwnd"] == left).unwrap();
    assert_has(pane, json!({"headless": true, "process": "xterm"}));
    let waiting = scene.begin_wait(aimed(&xterm, json!({"text_contains": "left"})));
    scene.aipm.call("ui_send_keys", json!({"hwnd": left, "text": "echo le''ft", "key": "enter"}));
    assert_eq!(waiting.reply().ok()["line"], "left");
    assert!(!capture("%1").contains("left"));
}

#[test]
fn every_terminal_on_a_session_must_be_allowed_and_none_hidden() {
    let scene = Scene::x11();
    let tmux = Tmux::start(&scene.desktop, "shared", &BASH);
    let xterm = open(&scene, "xterm", "One", &tmux.command(&["attach"]));
    let other = open(&scene, "xfce4-terminal", "Two", &tmux.command(&["attach"]));
    prompt(&scene, &other, "tmux");
    prompt(&scene, &xterm, "tmux");
    scene.raise(&xterm);
    scene.allow(&[&xterm]);
    for keys in [json!({"text": "x"}), json!({"key": "enter"})] {
        let refusal = scene.refused("action_denied", "ui_send_keys", &xterm, keys);
        assert!(refusal["next_action"].as_str().unwrap().contains("xfce4-terminal"), "{refusal}");
    }

    // A key alone still reaches tmux itself.
    scene.allow(&[&xterm, &other]);
    for key in ["ctrl+b", "c"] {
        scene.call("ui_send_keys", &xterm, json!({"key": key}));
    }
    until("a second window", || scene.run(&tmux.command(&["list-windows"])).lines().count() == 2);

    scene.write("aipm/hidden.cfg", "hide = xfce4-terminal");
    scene.refused("app_hidden", "read_window", &xterm, json!({}));
    scene.refused("app_hidden", "ui_send_keys", &xterm, json!({"key": "enter"}));
}

#[test]
fn a_screen_that_scrolls_the_same_line_is_not_idle() {
    let scene = Scene::x11();
    let terminal = open(
        &scene,
        "xfce4-terminal",
        "Busy",
        &["sh", "-c", "while sleep 0.02; do echo same; done"],
    );
    let terminal = scene.answering(terminal, "Busy");
    until("a full screen", || scene.text(&terminal).lines().count() > 20);
    let waited = scene.call("wait_for", &terminal, json!({"output_idle": 3, "timeout": 5}));
    assert_eq!(waited["satisfied"], false, "{waited}");
}

#[test]
fn a_wait_goes_on_in_the_pane_when_its_run_is_suspended() {
    let scene = Scene::x11();
    let tmux = Tmux::start(&scene.desktop, "work", &BASH);
    let xterm = open(&scene, "xterm", "Nested", &tmux.command(&["attach"]));
    scene.allow(&[&xterm]);
    prompt(&scene, &xterm, "tmux");
    let command = format!("{} run sh -c 'echo $; cat'", binary("aipm").display());
    scene.call("ui_send_keys", &xterm, json!({"text": command, "key": "enter"}));
    prompt(&scene, &xterm, "run");
    let waiting = scene.begin_wait(aimed(&xterm, json!({"command_ended": true})));
    scene.call("ui_send_keys", &xterm, json!({"key": "ctrl+z"}));
    assert_has(&waiting.reply().ok(), json!({"condition": "command_ended", "exit_code": null}));
    assert!(scene.text(&xterm).contains("Stopped"));
}

#[test]
fn a_resize_makes_no_line_new_and_loses_none() {
    let scene = Scene::x11();
    let (aipm, tmux) =
        (binary("aipm").display().to_string(), Tmux::start(&scene.desktop, "work", &BASH));
    scene.allow_named(["xterm"]);
    for (source, argv) in
        [("run", [&[&aipm, "run"][..], &BASH].concat()), ("tmux", tmux.command(&["attach"]))]
    {
        let xterm = open(&scene, "xterm", source, &argv);
        prompt(&scene, &xterm, source);
        let enter = |text: &str| {
            scene.call("ui_send_keys", &xterm, json!({"text": text, "key": "enter"}));
            wait(&scene, &xterm, json!({"command_ended": true}));
        };
        enter("seq -f 'old %0100g' 40");
        let (cursor, mut size) = (prompt(&scene, &xterm, source), String::new());
        for (w, h) in [("250", "150"), ("900", "700")] {
            scene.run(&["xdotool", "windowsize", "--sync", &xterm.window.to_string(), w, h]);
            size = eventually("the new size", || {
                enter("stty size >size");
                Some(scene.run(&["cat", "size"]))
                    .filter(|now| *now != size && now.split(' ').nth(1) != Some("80"))
            });
        }
        let old = |since| {
            scene.call("read_window", &xterm, json!({"grep": r"^old \d{100}$", "since": since}))
        };
        assert_eq!(old(Value::Null)["matches"], 40, "{source}");
        assert_has(&old(cursor), json!({"matches": 0, "reset": null}));
    }
}

#[test]
fn text_reaches_a_program_in_a_terminal_whole_or_not_at_all() {
    // It takes an Enter that comes with other bytes for a part of a paste.
    const CHAT: &str = "import os, tty\ntty.setcbreak(0)\nprint('Say', flush=True)\n\
                        while (got := os.read(0, 99)) != b'\\n': os.write(1, got)\nprint('\\nSent')";
    let scene = Scene::x11();
    scene.write("chat.py", CHAT);
    let aipm = binary("aipm").display().to_string();
    let app = open(&scene, "xterm", "Shell", &[&[&aipm, "run", "--"], &BASH[..]].concat());
    prompt(&scene, &app, "run");
    scene.allow(&[&app]);
    let enter = |text: &str| json!({"text": text, "key": "enter"});

    let rule = "test:\n\tcargo test\n";
    scene.call("ui_send_keys", &app, enter(&format!("cat >rules <<'EOF'\n{rule}EOF")));
    until("the file", || std::fs::read_to_string(scene.path("rules")).is_ok_and(|it| it == rule));

    scene.call("ui_send_keys", &app, enter("python3 chat.py; stty sane; echo Reading; cat"));
    wait(&scene, &app, json!({"text_matches": "^Say$"}));
    scene.call("ui_send_keys", &app, enter("good morning"));
    wait(&scene, &app, json!({"text_matches": "^Reading$"}));

    let refusal = scene.refused("limit_reached", "ui_send_keys", &app, enter(&"é".repeat(2100)));
    assert!(refusal["input_sent"].is_null() && !scene.text(&app).contains('é'), "{refusal}");
}
