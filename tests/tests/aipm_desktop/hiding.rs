//! An app that the person hid.

use std::fs;

use e2e::{App, Process, Value, binary, json, until};

use crate::scene::{Scene, aimed, each, private_sockets};

const TITLE: &str = "Vault of Zebulon";

fn hide(scene: &Scene, app: &App) {
    scene.run(&[binary("aipm").to_str().unwrap(), "hide", &scene.name_of(app)]);
}

/// Every call to the app on the accessibility bus, from the moment that it has joined it.
fn monitor(scene: &Scene, app: &App) -> Process {
    let ask =
        "dbus-send --print-reply=literal --dest=org.a11y.Bus /org/a11y/bus org.a11y.Bus.GetAddress";
    let address = scene.run(&ask.split(' ').collect::<Vec<_>>());
    let call = |service: &str, rest: &[&str]| {
        let start = [
            "dbus-send",
            &format!("--bus={address}"),
            "--print-reply",
            &format!("--dest={service}"),
        ];
        scene.try_run(&[&start, rest].concat()).unwrap_or_default()
    };
    let is_the_app = |name: &&str| {
        let ask =
            ["/", "org.freedesktop.DBus.GetConnectionUnixProcessID", &format!("string:{name}")];
        call("org.freedesktop.DBus", &ask).ends_with(&format!(" {}", app.pid()))
    };
    let name = e2e::eventually("the app to join", || {
        let ask = ["/org/a11y/atspi/accessible/root", "org.a11y.atspi.Accessible.GetChildren"];
        let apps = call("org.a11y.atspi.Registry", &ask);
        apps.split('"').filter(|it| it.starts_with(':')).find(is_the_app).map(str::to_owned)
    });
    let rule = format!("type=method_call,destination={name}");
    let monitor = scene.spawn(&["dbus-monitor", "--address", &address, &rule]);
    until("the monitor", || monitor.output().contains("NameLost"));
    monitor
}

fn calls_to_apps(monitor: &Process) -> usize {
    let output = monitor.output();
    output
        .lines()
        .filter(|line| line.starts_with("method call") && line.contains("destination=:"))
        .count()
}

fn has_direct_connection(app: &App) -> bool {
    private_sockets(app).len() > 1
}

fn everything(scene: &Scene, app: &App) -> Vec<Value> {
    let by_title = json!({"title_contains": "Vault"});
    let calls = [
        ("health_check", json!({})),
        ("list_windows", json!({})),
        ("get_taskbar", json!({})),
        ("list_processes", json!({"top": 200, "full_command_line": true})),
        ("check_process", json!({"name_contains": "python", "full_command_line": true})),
        ("check_process", by_title.clone()),
        ("get_recent_events", json!({"limit": 1000})),
        ("wait_for", json!({"window_title_contains": "Vault", "timeout": 1})),
        ("wait_for", json!({"title_contains": "Vault", "text_contains": "Ready", "timeout": 1})),
        ("read_window", by_title),
        ("read_window", aimed(app, json!({}))),
        ("get_ui_tree", aimed(app, json!({}))),
        ("ui_find", aimed(app, json!({}))),
        ("ui_invoke", aimed(app, json!({"name_contains": "Submit"}))),
        ("get_audit_log", json!({"limit": 1000})),
    ];
    calls
        .into_iter()
        .map(|(tool, arguments)| scene.aipm.begin(tool, arguments).reply().body)
        .collect()
}

#[test]
fn a_hidden_app_is_in_no_answer_on_x11() {
    is_in_no_answer_and_neither_is_its_past(&Scene::x11());
}

on_gnome_and_kde!(is_in_no_answer_and_neither_is_its_past);

fn is_in_no_answer_and_neither_is_its_past(scene: &Scene) {
    let (_other, vault) = (scene.bystander(), scene.script("form.py", TITLE, &[]));
    scene.allow(&[&vault]);
    let shows_it = |reply: &Value| reply.to_string().contains("Zebulon") && mentions(reply, &vault);
    assert!(everything(scene, &vault).iter().filter(|reply| shows_it(reply)).count() >= 4);

    hide(scene, &vault);
    let replies = everything(scene, &vault);
    assert_eq!(replies.iter().find(|reply| reply.to_string().contains("Zebulon")), None);
    assert_eq!(each(&replies[1]["windows"], "title"), scene.with_panels(&["Other"]));
    assert_eq!((&replies[5]["running"], &replies[7]["satisfied"]), (&json!(false), &json!(false)));
    assert!(
        replies[10..14]
            .iter()
            .all(|reply| reply["code"] == "app_hidden" && reply["http_status"] == 403)
    );
}

fn mentions(reply: &Value, app: &App) -> bool {
    let text = reply.to_string();
    text.contains(&app.pid().to_string()) || text.contains(&app.window.to_string())
}

#[test]
fn a_hidden_app_gets_no_accessibility_call() {
    [Scene::x11(), Scene::closed_compositor()].iter().for_each(gets_no_call);
}

mod gets_no_call {
    with_portals!(gets_no_call: on_plain_gnome = plain_gnome, on_kde = kde);
}

fn gets_no_call(scene: &Scene) {
    let script = e2e::app("form.py");
    let vault = scene.open(&[crate::scene::PYTHON, &script, "Vault"], "Vault");
    hide(scene, &vault);
    let monitor = monitor(scene, &vault);
    everything(scene, &vault);
    assert_eq!(calls_to_apps(&monitor), 0, "{}", monitor.output());
    assert!(!has_direct_connection(&vault));

    // The same instruments do see the calls to an app that is not hidden.
    fs::remove_file(scene.path("aipm/hidden.cfg")).unwrap();
    until("a read", || {
        !scene.aipm.begin("read_window", json!({"title_contains": "Vault"})).reply().is_error
    });
    until("the calls", || calls_to_apps(&monitor) > 0);
    assert!(has_direct_connection(&vault));
}

#[test]
fn hiding_an_app_ends_the_waits_on_it() {
    let scene = Scene::x11();
    let form = scene.form();
    let wait = scene.begin_wait(aimed(&form, json!({"text_contains": "never"})));
    hide(&scene, &form);
    assert_eq!(wait.reply().err()["code"], "app_hidden");
}
