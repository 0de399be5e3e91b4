//! Asking for permission in the middle of a job, with no tray and no terminal.

use e2e::{App, Process, Value, assert_says, children, eventually, json, until};

use crate::scene::{PYTHON, Scene, reported};
use crate::tray::{NOTIFICATIONS, WINDOW, answer, bus_call, notification_service};

/// mako on Sway, as the person uses it.
struct Notifications<'a> {
    scene: &'a Scene,
    _service: Process,
}

impl<'a> Notifications<'a> {
    fn start(scene: &'a Scene) -> Self {
        Self { scene, _service: notification_service(scene, &["mako"]) }
    }

    /// The strings and numbers of those on the screen.
    fn shown(&self) -> Vec<String> {
        let list = ["/fr/emersion/Mako", "fr.emersion.Mako.ListNotifications"];
        let printed = bus_call(self.scene, NOTIFICATIONS, &list);
        let value = |line: &str| {
            let (_, value) = line.split_once("string ").or_else(|| line.split_once("uint32 "))?;
            Some(value.trim_matches('"').to_owned())
        };
        printed.lines().filter_map(value).collect()
    }

    fn until_about(&self, app: &str) -> Vec<String> {
        let summary = format!("Agent action denied in {app}");
        eventually(&summary, || Some(self.shown()).filter(|shown| shown.contains(&summary)))
    }

    fn press(&self, app: &str, button: &str) {
        let shown = self.until_about(app);
        let place = |text: &str| shown.iter().position(|value| value == text).unwrap();
        let id = format!("uint32:{}", shown[place("id") + 1]);
        let key = format!("string:{}", shown[place(button) - 1]);
        let invoke = ["/fr/emersion/Mako", "fr.emersion.Mako.InvokeAction", &id, &key];
        bus_call(self.scene, NOTIFICATIONS, &invoke);
    }
}

fn denied(scene: &Scene, app: &App) -> String {
    let refusal = scene.refused("action_denied", "focus_window", app, json!({}));
    refusal["app"].as_str().unwrap().to_owned()
}

fn terminal(scene: &Scene) -> App {
    scene.open(&["foot", "-T", "Shell", "cat"], "Shell")
}

#[test]
fn the_person_answers_a_notification_while_the_agent_waits() {
    let scene = Scene::sway();
    let (notifications, form, shell) =
        (Notifications::start(&scene), scene.form(), terminal(&scene));

    let app = denied(&scene, &form);
    let wait = scene.begin_wait(json!({"allowed": app}));
    notifications.press(&app, "Allow for 10 minutes");
    assert_eq!(wait.reply().ok()["condition"], "allowed");
    scene.click(&form, "Temporary");
    reported(&form, "temporary");

    let app = denied(&scene, &shell);
    let wait = scene.begin_wait(json!({"allowed": app}));
    notifications.press(&app, "Not now");
    assert_says(&wait.reply().err()["message"], "declined");
    denied(&scene, &shell);
}

#[test]
fn a_press_that_an_agent_may_have_made_only_opens_the_window() {
    let scene = Scene::sway();
    let (notifications, form, shell) =
        (Notifications::start(&scene), scene.form(), terminal(&scene));
    scene.allow(&[&form]);

    let app = denied(&scene, &shell);
    notifications.until_about(&app);
    scene.click(&form, "Temporary");
    let wait = scene.begin_wait(json!({"allowed": app}));
    notifications.press(&app, "Allow for 10 minutes");
    let always = json!({"hwnd": scene.window(WINDOW), "name_contains": "Always allow"});
    assert_eq!(scene.aipm.fail("ui_invoke", always)["code"], "action_denied");
    assert!(!wait.is_done() && !scene.path("aipm/temporary.cfg").exists());

    answer(&scene, "Always allow");
    wait.reply().ok();
    scene.call("focus_window", &shell, json!({}));
}

#[test]
fn the_question_ends_with_its_engine() {
    let scene = Scene::sway();
    let (notifications, shell) = (Notifications::start(&scene), terminal(&scene));
    notifications.until_about(&denied(&scene, &shell));
    let [asker] = children(scene.aipm.pid())[..] else { panic!("one process asks") };
    scene.aipm.stop(e2e::Signal::KILL);
    until("its end", || !e2e::is_running(asker) && notifications.shown().is_empty());
}

/// A script shows zenity's dialogs for its window, as an app shows a plug-in's.
#[test]
fn a_child_processs_dialog_counts_as_the_apps_unless_it_asks_for_a_password() {
    let script = "import gi, subprocess; gi.require_version('Gtk', '3.0')
from gi.repository import Gtk, GdkX11
window, row = Gtk.Window(title='Host'), Gtk.Box()
for kind in 'entry', 'password':
    button = Gtk.Button(label=kind + '…')
    button.connect('clicked', lambda _, kind=kind: subprocess.Popen(
        ['zenity', '--' + kind, '--title=Asks ' + kind, f'--attach={window.get_window().get_xid()}']))
    row.add(button)
window.add(row); window.show_all(); Gtk.main()";
    let scene = Scene::x11();
    let host = scene.launch(&[PYTHON, "-c", script], "Host");
    scene.allow(&[&host]);
    let open = |kind: &str| -> Vec<Value> {
        vec![
            json!({"intent": "click", "name_contains": kind}),
            json!({"intent": "wait", "element_appears": "OK", "timeout": 40}),
        ]
    };
    let fill_in = vec![
        json!({"intent": "type", "role": "Edit", "text": "quality 90"}),
        json!({"intent": "click", "name_contains": "OK"}),
    ];
    scene.steps(&host, [open("entry"), fill_in].concat().into());
    until("the answer", || host.process.output().contains("quality 90"));

    let cancel = json!({"name_contains": "Cancel"});
    scene.steps(&host, open("password").into());
    let prompt = json!({"title_contains": "Asks password", "name_contains": "Cancel"});
    assert_eq!(scene.aipm.fail("ui_invoke", prompt)["app"], "zenity");

    let attach = format!("--attach={}", host.window);
    let stranger = scene.launch(&["zenity", "--entry", "--title=Stranger", &attach], "Stranger");
    assert_eq!(scene.refused("action_denied", "ui_invoke", &stranger, cancel)["app"], "zenity");
}

fn the_portals_file_chooser_counts_as_the_apps(scene: &Scene) {
    let script = "import gi; gi.require_version('Gtk', '3.0'); from gi.repository import Gtk
window, button = Gtk.Window(title='Host'), Gtk.Button(label='Open…')
chooser = Gtk.FileChooserNative(title='Pick one', transient_for=window, modal=True)
chooser.connect('response', lambda *_: print('answered', flush=True))
button.connect('clicked', lambda _: chooser.show())
window.add(button); window.show_all(); Gtk.main()";
    let host = scene.launch(&["env", "GTK_USE_PORTAL=1", PYTHON, "-c", script], "Host");
    scene.allow(&[&host]);
    let steps = json!([
        {"intent": "click", "name_contains": "Open"},
        {"intent": "wait", "element_appears": "Cancel", "timeout": 40},
    ]);
    scene.steps(&host, steps);
    let windows = scene.aipm.call("list_windows", json!({}));
    assert_says(&windows["windows"][0]["process"], "xdg-desktop-portal");
    scene.steps(&host, json!([{"intent": "click", "name_contains": "Cancel"}]));
    until("the answer", || host.process.output().contains("answered"));
}

on_gnome_and_kde!(the_portals_file_chooser_counts_as_the_apps);
