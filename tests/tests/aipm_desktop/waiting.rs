//! Waiting for windows and for what is in them.

use e2e::{App, Value, assert_has, assert_says, json, until};

use crate::scene::{Scene, aimed};

#[test]
fn a_wait_returns_each_matching_line_of_a_terminal_once() {
    let scene = Scene::x11();
    let terminal = scene.terminal();
    terminal.print("error: from an earlier run\n");
    let cursor = scene.shows(&terminal.app, "earlier")["cursor"].take();
    let errors = |cursor| {
        aimed(&terminal.app, json!({"text_matches": r"^error(\[E\d+\])?:", "since": cursor}))
    };

    let wait = scene.begin_wait(errors(cursor));
    terminal.print("no error: here\nerror[E0308]: mismatched\nERROR: second\n");
    let first = wait.reply().ok();
    assert_has(
        &first,
        json!({"satisfied": true, "condition": "text_matches", "line": "error[E0308]: mismatched"}),
    );
    let second = scene.aipm.call("wait_for", errors(first["cursor"].clone()));
    assert_eq!(second["line"], "ERROR: second");

    let mut no_more = errors(second["cursor"].clone());
    no_more["timeout"] = 1.into();
    assert_eq!(scene.aipm.call("wait_for", no_more)["satisfied"], false);
    let old = scene.call("wait_for", &terminal.app, json!({"text_contains": "EARLIER"}));
    assert_eq!(old["line"], "error: from an earlier run");
    let error =
        scene.refused("invalid_params", "wait_for", &terminal.app, json!({"text_matches": "("}));
    assert_says(&error["message"], "unclosed group");
}

#[test]
fn a_line_that_comes_with_the_end_of_its_process_is_not_lost() {
    let scene = Scene::x11();
    let terminal = scene.terminal();
    terminal.print("error: the last words\n");
    scene.shows(&terminal.app, "last words");
    let either = |text| json!({"text_contains": text, "process_ended": "no-such-build"});
    assert_eq!(
        scene.call("wait_for", &terminal.app, either("error"))["line"],
        "error: the last words"
    );
    assert_eq!(
        scene.call("wait_for", &terminal.app, either("warning"))["condition"],
        "process_ended"
    );
}

#[test]
fn a_wait_says_when_output_may_have_passed_unseen() {
    let scene = Scene::x11();
    let terminal = scene.terminal();
    terminal.print("start\n");
    let cursor = scene.shows(&terminal.app, "start")["cursor"].take();
    terminal.print(&(0..500).map(|n| format!("line {n}\n")).collect::<String>());
    scene.shows(&terminal.app, "line 499");
    let reply = scene.call(
        "wait_for",
        &terminal.app,
        json!({"text_contains": "line 7", "since": cursor, "timeout": 2}),
    );
    assert_has(&reply, json!({"satisfied": false, "reset": true}));
}

fn follows_an_export(scene: &Scene, app: &App) {
    scene.allow(&[app]);
    let appears =
        scene.begin_wait(aimed(app, json!({"element_appears": "open result", "role": "Button"})));
    let text = scene.aipm.begin("wait_for", aimed(app, json!({"text_contains": "finished"})));
    scene.click(app, "Export");
    assert_eq!(text.reply().ok()["line"], "Export finished");
    let button = appears.reply().ok()["element"].take();
    assert_has(&button, json!({"name": "Open result", "can_invoke": true}));

    let still_there =
        scene.call("wait_for", app, json!({"element_gone": "Temporary", "timeout": 3}));
    assert_has(&still_there, json!({"satisfied": false, "was_present": true}));
    let gone = scene.begin_wait(aimed(app, json!({"element_gone": "Temporary"})));
    scene.click(app, "Swap");
    assert_has(&gone.reply().ok(), json!({"satisfied": true, "condition": "element_gone"}));
    assert_eq!(
        scene.call("wait_for", app, json!({"element_gone": "Misspelt"}))["was_present"],
        false
    );
}

#[test]
fn waits_follow_a_gtk_app() {
    let scene = Scene::x11();
    follows_an_export(&scene, &scene.form());
}

#[test]
fn waits_follow_a_page() {
    let scene = Scene::x11();
    follows_an_export(&scene, &scene.chromium(0));
}

#[test]
fn waits_follow_a_window_from_its_opening_to_its_closing() {
    for scene in [Scene::x11(), Scene::sway(), Scene::closed_compositor()] {
        let titled = scene.begin_wait(json!({"window_title_contains": "FORM"}));
        let form = scene.form();
        let opened = titled.reply().ok();
        assert_has(&opened, json!({"satisfied": true, "title": "Form"}));

        let closing = json!({"hwnd": opened["hwnd"], "window_closed": true});
        let mut briefly = closing.clone();
        briefly["timeout"] = 1.into();
        assert_has(
            &scene.aipm.call("wait_for", briefly),
            json!({"satisfied": false, "was_present": true}),
        );
        let (closed, ended) = (
            scene.begin_wait(closing),
            scene.aipm.begin("wait_for", json!({"pid_ended": form.pid()})),
        );
        drop(form);
        assert_eq!(closed.reply().ok()["condition"], "window_closed");
        assert_eq!(ended.reply().ok()["condition"], "pid_ended");
    }
}

#[test]
fn neither_an_echo_nor_a_restored_screen_is_new_output() {
    for scene in [Scene::x11(), Scene::sway()] {
        let argv = ["xfce4-terminal", "--disable-server", "-T", "Shell", "-x", "env", "PS1=me> "];
        let shell = scene.launch(&[&argv[..], &["bash", "--norc"]].concat(), "Shell");
        scene.allow(&[&shell]);
        let run = |command: &str| {
            scene.call("ui_send_keys", &shell, json!({"text": command, "key": "enter"}));
        };
        let finished = |cursor: &Value| {
            scene.begin_wait(aimed(&shell, json!({"text_contains": "finished", "since": cursor})))
        };
        let wait = finished(&scene.shows(&shell, "me>")["cursor"]);
        run(&format!(": {}; echo finished once", "wrap ".repeat(60)));
        let first = wait.reply().ok();
        assert_eq!(first["line"], "finished once");

        run(r"printf '\e[?1049h\e[HPAG%s' ER; read -s; printf '\e[?1049l'; echo finished twice");
        let wait = finished(&scene.shows(&shell, "PAGER")["cursor"]);
        scene.call("ui_send_keys", &shell, json!({"key": "enter"}));
        assert_eq!(wait.reply().ok()["line"], "finished twice");
    }
}

#[test]
fn a_window_outlives_its_window_manager() {
    let scene = Scene::x11();
    let form = scene.form();
    let closed = scene.begin_wait(json!({"title_contains": "Form", "window_closed": true}));
    let manager = || scene.run(&["xprop", "-root", "_NET_SUPPORTING_WM_CHECK"]);
    let before = manager();
    let _next = scene.spawn(&["openbox", "--replace"]);
    until("another window manager", || manager() != before);
    scene.window("Form");
    scene.shows(&form, "Ready");
    assert!(!closed.is_done());
    drop(form);
    assert_has(&closed.reply().ok(), json!({"satisfied": true, "was_present": true}));
}
