//! GNOME's and Plasma's own panels, and what they must keep from agents.

use e2e::{App, Desktop, Process, Value, assert_has, assert_says, eventually, json, until};

use crate::scene::{Scene, each, middle};

/// The one window that stands for the panels.
const PANELS: u64 = 1;

impl Scene {
    /// The titles that are listed with these windows open. KDE's tests run without Plasma.
    pub(crate) fn with_panels(&self, titles: &[&'static str]) -> Vec<&'static str> {
        titles.iter().copied().chain(self.is_gnome().then_some("Top bar and overview")).collect()
    }

    fn in_panels(&self, steps: &[&str]) {
        let reply = self.aipm.call("ui_steps", json!({"hwnd": PANELS, "steps": steps}));
        assert_eq!(reply["done"], steps.len(), "{reply}");
    }

    fn panels_refuse(&self, tool: &str, mut arguments: Value) -> Value {
        arguments["hwnd"] = PANELS.into();
        self.aipm.fail(tool, arguments)
    }

    /// All that the reading tools give of them.
    fn panels_show(&self) -> String {
        let reads = [
            ("read_window", json!({"hwnd": PANELS})),
            ("ui_find", json!({"hwnd": PANELS, "limit": 200})),
            ("get_ui_tree", json!({"hwnd": PANELS, "depth": 20, "max_nodes": 1000})),
        ];
        reads.map(|(tool, arguments)| self.aipm.call(tool, arguments).to_string()).concat()
    }

    fn send_private_message(&self) {
        let (name, path) = ("org.freedesktop.Notifications", "/org/freedesktop/Notifications");
        // Plasma keeps only an app's, and GNOME drops an app's when its sender leaves.
        let hints = if self.is_kde() { "{'desktop-entry': <'org.kde.dolphin'>}" } else { "{}" };
        let message = ["bank", "0", "", "PRIVATE code", "PRIVATE 4711", "[]", hints, "1000"];
        self.dbus(name, path, &format!("{name}.Notify"), &message);
    }

    /// A window of the person's, and one of an app that they hid.
    fn open_and_hidden_apps(&self) -> [App; 2] {
        self.write("aipm/hidden.cfg", "hide = zenity");
        [self.open(&["zenity", "--info", "--title", "PRIVATE plan"], "PRIVATE plan"), self.form()]
    }
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn gnomes_top_bar_and_overview_are_worked_and_its_prompts_are_not() {
    let scene = Scene::with_consent(Desktop::gnome());
    let [_hidden, form] = scene.open_and_hidden_apps();
    scene.send_private_message();
    let listed = scene.aipm.call("list_windows", json!({}))["windows"].take();
    assert_eq!(each(&listed, "title"), ["Form", "Top bar and overview"]);
    assert!(scene.panels_show().contains("Activities"));

    scene.allow(&[&form]);
    let click = |name| json!({"intent": "click", "name_contains": name});
    let denial = scene.panels_refuse("ui_act", click("System"));
    assert_says(&denial["next_action"], "aipm allow gnome-shell");

    scene.allow_named(["gnome-shell"]);
    assert_says(&scene.panels_refuse("ui_send_keys", json!({"text": "x"}))["message"], "no key");
    scene.in_panels(&["click System", "check 'Dark Style'", "press escape"]);
    let scheme = ["gsettings", "get", "org.gnome.desktop.interface", "color-scheme"];
    until("the setting", || scene.run(&scheme).contains("prefer-dark"));
    until("the focus to be back", || scene.eval("global.display.focus_window?.title") == "Form");

    let clock = scene.eval("Main.panel.statusArea.dateMenu.label_actor.text");
    let day = clock.as_str().unwrap().split_whitespace().next().unwrap();
    scene.in_panels(&[&format!("click {day}"), "wait 'Next month'"]);
    until("the message", || {
        json!(scene.shown_by("gnome-shell")).to_string().contains("PRIVATE code")
    });
    assert!(!scene.panels_show().contains("PRIVATE"));

    scene.in_panels(&["press escape", "click Activities", "wait Form"]);
    let overview = scene.panels_show();
    assert!(!overview.contains("PRIVATE") && !overview.contains("zenity"), "{overview}");
    scene.in_panels(&["type 'Type to search' mousepad", "click Mousepad"]);
    scene.window("Mousepad");

    // A prompt for a disk's password, over the overview.
    scene.in_panels(&["click Activities", "wait 'Show Apps'"]);
    let ask = "gdbus call -e -t 120 -d org.gtk.MountOperationHandler -o /org/gtk/MountOperationHandler \
        -m org.Gtk.MountOperationHandler.AskPassword disk PRIVATE '' '' '' 1";
    let _asker = scene.spawn(&["sh", "-c", ask]);
    let shown = || scene.shown_by("gnome-shell");
    let cancel = eventually("the prompt", || shown().into_iter().find(|it| it["name"] == "Cancel"));
    let (x, y) = middle(&cancel);
    assert!(!scene.panels_show().contains("PRIVATE"));
    assert_has(
        &scene.panels_refuse("ui_act", click("Cancel")),
        json!({"code": "elemento_nao_encontrado"}),
    );
    let on_dialog = json!({"intent": "click", "x": x, "y": y});
    assert_has(&scene.panels_refuse("ui_act", on_dialog), json!({"code": "target_covered"}));
    scene.panels_refuse("ui_send_keys", json!({"key": "escape"}));
    assert!(shown().contains(&cancel));

    scene.set_locked(true);
    assert_has(
        &scene.panels_refuse("read_window", json!({})),
        json!({"code": "janela_nao_encontrada"}),
    );
}

fn start_plasma(scene: &Scene) -> [Process; 2] {
    let activities = scene.spawn(&["sh", "-c", "exec /usr/lib/*/libexec/kactivitymanagerd"]);
    let plasma = scene.spawn(&["plasmashell"]);
    until("the panel", || {
        let reply = scene.aipm.begin("read_window", json!({"hwnd": PANELS})).reply();
        reply.text.contains("Show hidden icons")
    });
    [plasma, activities]
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn plasmas_panel_and_popups_are_worked_without_the_clipboard_or_notifications() {
    let scene = Scene::with_consent(Desktop::kde());
    let _plasma = start_plasma(&scene);
    let [_hidden, form] = scene.open_and_hidden_apps();
    scene.send_private_message();
    let copy = "org.kde.klipper.klipper.setClipboardContents";
    scene.dbus("org.kde.klipper", "/klipper", copy, &["PRIVATE copy"]);
    let shows_private = || {
        let all = scene.shown_by("plasmashell");
        let names = all.iter().filter_map(|it| it["name"].as_str());
        Vec::from_iter(names.filter(|name| name.starts_with("PRIVATE")).map(str::to_owned))
    };
    until("the task bar", || shows_private().contains(&"PRIVATE plan".into()));
    until("the form's button", || scene.panels_show().contains("Form"));
    assert!(!scene.panels_show().contains("PRIVATE"));

    scene.allow(&[&form]);
    let launcher = json!({"intent": "click", "name_contains": "Application Launcher"});
    assert_says(&scene.panels_refuse("ui_act", launcher)["next_action"], "aipm allow plasmashell");

    scene.allow_named(["plasmashell"]);
    for applet in ["Clipboard", "Notifications"] {
        let is_in_tray = |it: &Value| it["name"] == applet && it["rect"]["y"].as_i64() > Some(1024);
        until(applet, || scene.shown_by("plasmashell").iter().any(is_in_tray));
    }
    let hover = json!({"hwnd": PANELS, "intent": "hover", "name_contains": "Clipboard"});
    assert!(!scene.aipm.call("ui_act", hover).to_string().contains("PRIVATE"));
    for (applet, private) in [("Clipboard", "PRIVATE copy"), ("Notifications", "PRIVATE code")] {
        scene.in_panels(&[&format!("click {applet}")]);
        until(private, || shows_private().contains(&private.into()));
        let shown = scene.panels_show();
        assert!(!shown.contains("PRIVATE") && shown.contains("are not read"), "{shown}");
    }
    // This switch only opens a menu.
    let switch = json!({"intent": "click", "name_contains": "Do not disturb"});
    assert_says(&scene.panels_refuse("ui_act", switch)["message"], "its mark did not change");
    scene.in_panels(&["click 'For 1 hour'"]);
    let settings = scene.path("home/.config/plasmanotifyrc");
    until("the setting", || {
        std::fs::read_to_string(&settings).is_ok_and(|it| it.contains("Until="))
    });

    let search = ["click 'Application Launcher'", "type Search mousepad", "wait Mousepad"];
    scene.in_panels(&[&search[..], &["click Mousepad"]].concat());
    scene.window("Mousepad");
}
