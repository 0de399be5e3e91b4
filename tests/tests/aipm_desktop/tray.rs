//! `aipm tray` in a real panel and with real notification services, and the window that it opens.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use e2e::{App, Process, Sandbox, Signal, Value, app, binary, children, eventually, json, until};

use crate::scene::{PYTHON, Scene, aimed, middle, reported, reports};

pub(crate) const WINDOW: &str = "aipm: permission";
/// It would be a mnemonic in a menu, and markup in a notification.
const ODD_NAME: &str = "a_b&<i>c";
const ODD_LABEL: &str = "a__b&<i>c";
pub(crate) const NOTIFICATIONS: &str = "org.freedesktop.Notifications";

on_all_desktops!(the_window_stops_all_actions_until_the_person_has_answered);

fn aipm(sandbox: &Sandbox, arguments: &[&str]) -> Process {
    sandbox.start(sandbox.command(binary("aipm")).args(arguments))
}

fn status(sandbox: &Sandbox) -> Value {
    sandbox.run(&[binary("aipm").to_str().unwrap(), "status", "--json"]).parse().unwrap()
}

pub(crate) fn bus_call(scene: &Scene, service: &str, call: &[&str]) -> String {
    scene.run(&[&["dbus-send", "--print-reply", &format!("--dest={service}")], call].concat())
}

/// Waits until it has its name, or the bus would start any service that is installed.
pub(crate) fn notification_service(scene: &Scene, argv: &[&str]) -> Process {
    let (service, name) = (scene.spawn(argv), format!("string:{NOTIFICATIONS}"));
    let ask = ["/", "org.freedesktop.DBus.NameHasOwner", &name];
    until(argv[0], || bus_call(scene, "org.freedesktop.DBus", &ask).contains("true"));
    service
}

/// Once it has said that there is no panel, it is looking at the records.
fn tray_without_a_panel(scene: &Scene) -> Process {
    let tray = aipm(scene, &["tray"]);
    until("the tray", || tray.output().contains("no panel shows tray icons"));
    tray
}

fn odd_app(scene: &Scene, program: &str, options: &[&str]) -> App {
    let copy = scene.path(ODD_NAME);
    // By another process, since a file that this one has open for writing cannot be run.
    scene.run(&["cp", program, copy.to_str().unwrap()]);
    scene.open(&[&[copy.to_str().unwrap(), "-T", "Odd"], options, &["-e", "cat"]].concat(), "Odd")
}

/// The person answers aipm's window, as with a screen reader.
pub(crate) fn answer(scene: &Scene, button: &str) {
    until(button, || scene.try_run(&[PYTHON, &app("person.py"), "aipm", button]).is_ok());
}

fn until_closed(scene: &Scene) {
    let is_free =
        || fs::File::open(scene.path("aipm/asking.lock")).unwrap().try_lock_shared().is_ok();
    until("aipm's window to close", is_free);
}

/// Xfce's panel on X11, and the person's mouse.
struct Panel<'a> {
    scene: &'a Scene,
    _process: Process,
}

impl<'a> Panel<'a> {
    const GREY: &'static str = "#6B7280";
    const RED: &'static str = "#B91C1C";

    fn start(scene: &'a Scene) -> Self {
        let settings = "home/.config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml";
        scene.write(settings, fs::read(app("xfce4-panel.xml")).unwrap());
        Self { scene, _process: scene.spawn(&["xfce4-panel", "--sm-client-disable"]) }
    }

    /// The colours where the panel has its first icon.
    fn icon(&self) -> String {
        self.scene.run(&[
            "import",
            "-window",
            "root",
            "-crop",
            "20x20+7+10",
            "-depth",
            "8",
            "txt:-",
        ])
    }

    /// Keeps doing something until the screen shows the icon in this colour.
    fn until_icon_is(&self, colour: &str, mut meanwhile: impl FnMut()) {
        until(colour, || {
            meanwhile();
            self.icon().contains(colour)
        });
    }

    fn has_menu_open(&self) -> bool {
        let search =
            ["xdotool", "search", "--maxdepth", "1", "--onlyvisible", "--class", "wrapper"];
        self.scene.try_run(&search).is_ok()
    }

    /// Clicks the icon, and goes with the arrow keys to each item whose label has that text: the
    /// panel's menus are not accessible. Gives the last item as the panel was told of it.
    fn choose(&self, path: &[&str]) -> Value {
        until("the icon", || [Self::GREY, Self::RED].iter().any(|it| self.icon().contains(it)));
        let (keys, item) = eventually(&path.join(" > "), || {
            let menu = self.scene.try_run(&[PYTHON, &app("tray_menu.py")]).ok()?;
            let (mut keys, mut item) = (Vec::new(), json!({"items": menu.parse::<Value>().ok()?}));
            for label in path {
                let is_it = |it: &Value| it["label"].as_str().unwrap().contains(label);
                let place = item["items"].as_array()?.iter().position(is_it)?;
                keys.push(if keys.is_empty() { "Down" } else { "Right" });
                keys.extend(vec!["Down"; place]);
                item = item["items"][place].take();
            }
            Some((keys, item))
        });
        self.scene.run(&["xdotool", "mousemove", "17", "20", "click", "1"]);
        until("the menu", || self.has_menu_open());
        self.scene.run(&[&["xdotool", "key", "--delay", "60"], &keys[..], &["Return"]].concat());
        until("the menu to close", || !self.has_menu_open());
        item
    }
}

#[test]
fn the_icon_shows_reading_acting_and_paused() {
    let scene = Scene::x11();
    let (form, mut tray) = (scene.form(), tray_without_a_panel(&scene));
    scene.allow(&[&form]);
    // After the tray, as it may be at login.
    let panel = Panel::start(&scene);
    panel.until_icon_is(Panel::GREY, || {});
    let file = scene.path("done");
    let wait = scene.aipm.begin("wait_for", json!({"file_exists": file}));
    panel.until_icon_is("#2563EB", || assert!(!wait.is_done()));
    fs::write(file, "").unwrap();
    wait.reply().ok();
    panel.until_icon_is(Panel::GREY, || {});
    panel.until_icon_is("#2563EB", || _ = scene.text(&form));
    panel.until_icon_is("#EA580C", || _ = scene.click(&form, "Temporary"));

    panel.choose(&["Pause"]);
    panel.until_icon_is(Panel::RED, || {});
    scene.refused("api_paused", "read_window", &form, json!({}));

    let mut second = aipm(&scene, &["tray"]);
    assert_eq!(second.wait().code(), Some(2));
    assert!(second.output().contains("running already"), "{}", second.output());
    panel.choose(&["Quit"]);
    assert!(tray.wait().success());
    assert_eq!(status(&scene)["paused"], true);
}

#[test]
fn the_menu_narrows_at_once_and_only_the_window_widens() {
    let scene = Scene::x11();
    scene.allow_named([ODD_NAME]);
    scene.write("aipm/hidden.cfg", "hide = bank");
    scene.write("aipm/paused", "");
    let (_tray, panel) = (tray_without_a_panel(&scene), Panel::start(&scene));
    let until_it_is =
        |setting: &str, value: Value| until(setting, || status(&scene)[setting] == value);

    assert_eq!(panel.choose(&["Allowed apps", "a__b"])["label"], ODD_LABEL);
    until_it_is("allowed", json!([]));
    assert_eq!(panel.choose(&["Agent actions"])["checked"], true);
    until_it_is("actions", json!(false));

    for (path, setting, widened) in [
        (&["Pause"][..], "paused", json!(false)),
        (&["Agent actions"], "actions", json!(true)),
        (&["Hidden apps", "bank"], "hidden", json!([])),
    ] {
        let before = status(&scene);
        panel.choose(path);
        scene.window(WINDOW);
        assert_eq!(status(&scene), before);
        answer(&scene, "Yes");
        until_it_is(setting, widened);
        until_closed(&scene);
    }

    scene.write("aipm/hidden.cfg", "unhide = bitwarden");
    assert_eq!(panel.choose(&["Hidden apps", "bitwarden"])["checked"], false);
    until_it_is("unhidden", json!([]));

    panel.choose(&["Hidden apps", "Hide an app"]);
    let window = scene.window("which app").to_string();
    answer(&scene, "Hide");
    let says = |it: &Value| it["name"] == "Not yet: the app's name is missing.";
    until("the complaint", || scene.shown_by("aipm").iter().any(says));
    let field = scene.shown_by("aipm").into_iter().find(|it| it["role"] == "text").unwrap();
    let (x, y) = middle(&field);
    scene.run(&["xdotool", "windowactivate", "--sync", &window]);
    scene.run(&[
        "xdotool",
        "mousemove",
        &x.to_string(),
        &y.to_string(),
        "click",
        "1",
        "type",
        "mail\t ",
    ]);
    until_it_is("hidden", json!(["bitwarden", "mail"]));
}

#[test]
fn a_denial_is_notified_and_listed_and_each_leads_to_the_window() {
    let scene = Scene::x11();
    let dunst = notification_service(&scene, &["dunst", "-print"]);
    let (odd, _tray) = (odd_app(&scene, "/usr/bin/xterm", &[]), tray_without_a_panel(&scene));
    let panel = Panel::start(&scene);

    scene.refused("action_denied", "focus_window", &odd, json!({}));
    until("the notification", || dunst.output().contains(&format!("denied in {ODD_NAME}'")));
    assert!(dunst.output().contains("a_b&amp;&lt;i&gt;c"), "{}", dunst.output());
    scene.run(&["dunstctl", "action", "0"]);
    let says = |text| move |it: &Value| it["name"].as_str().unwrap().contains(text);
    until("the question", || scene.shown_by("aipm").iter().any(says(ODD_NAME)));
    assert!(scene.shown_by("aipm").iter().any(says("“Always allow” turns them on")));
    answer(&scene, "Cancel");
    until_closed(&scene);
    scene.refused("action_denied", "focus_window", &odd, json!({}));

    panel.choose(&["Latest actions", &format!("denied in {ODD_LABEL}: focus")]);
    answer(&scene, "Always allow");
    until_closed(&scene);
    scene.call("focus_window", &odd, json!({}));
    assert_eq!(status(&scene)["allowed"], json!([ODD_NAME]));
    assert_eq!(dunst.output().matches("appname:").count(), 1, "{}", dunst.output());
}

/// Sway does not tell where a notification is, so the click does land on it.
#[test]
fn an_agents_click_on_the_notification_grants_nothing() {
    let scene = Scene::sway();
    let _mako = notification_service(&scene, &["mako"]);
    let (odd, form) = (odd_app(&scene, "/usr/bin/foot", &[]), scene.form());
    scene.allow(&[&form]);
    let (tray, before) = (tray_without_a_panel(&scene), status(&scene));

    scene.refused("action_denied", "focus_window", &odd, json!({}));
    let list = ["/fr/emersion/Mako", "fr.emersion.Mako.ListNotifications"];
    until("the notification", || bus_call(&scene, NOTIFICATIONS, &list).contains(ODD_NAME));
    let steps = json!({"steps": [
        {"intent": "click", "x": 1770, "y": 30},
        {"intent": "wait", "window_title_contains": WINDOW, "timeout": 3},
        {"intent": "click", "name_contains": "Temporary", "hwnd": form.window},
    ]});
    // The first click may come before mako has seen the new pointer.
    eventually("the list to be stopped", || {
        let error = scene.aipm.fail("ui_steps", aimed(&form, steps.clone()));
        error["message"].as_str().unwrap().contains("own window is open").then_some(())
    });

    let window = scene.window(WINDOW);
    let always = json!({"hwnd": window, "name_contains": "Always allow"});
    let (x, y) = middle(&eventually("the button", || {
        scene.aipm.begin("ui_find", always.clone()).reply().body["elements"].get(0).cloned()
    }));
    scene.refused("action_denied", "ui_act", &form, json!({"intent": "click", "x": x, "y": y}));
    scene.refused("action_denied", "ui_send_keys", &form, json!({"key": "enter"}));
    assert_eq!(scene.aipm.fail("ui_invoke", always)["code"], "action_denied");
    assert_eq!(status(&scene), before);
    assert!(reports(&form, "temporary").is_empty());

    // A crash leaves no refusal behind.
    let [asking] = children(tray.pid())[..] else { panic!("the tray has one window") };
    scene.run(&["kill", "-KILL", &asking.to_string()]);
    until_closed(&scene);
    scene.click(&form, "Temporary");
    reported(&form, "temporary");
    scene.refused("action_denied", "focus_window", &odd, json!({}));
}

fn the_window_stops_all_actions_until_the_person_has_answered(scene: &Scene) {
    let form = scene.form();
    let (name, press) = (scene.name_of(&form), json!({"name_contains": "Temporary"}));
    scene.write("aipm/actions.cfg", "actions = off\nallow = xterm");
    let mut window = aipm(scene, &["ask", "allow", &name]);
    answer(scene, "Allow for 10 minutes");
    assert!(window.wait().success());
    scene.call("ui_invoke", &form, press.clone());
    let granted = status(scene);
    assert_eq!(json!([granted["actions"], granted["allowed"]]), json!([false, ["xterm"]]));
    assert!(granted["allowed_until"][&name].is_string());

    let mut window = aipm(scene, &["ask", "allow", "another"]);
    scene.window(WINDOW);
    let refusal = scene.refused("action_denied", "ui_invoke", &form, press.clone());
    assert!(refusal["message"].as_str().unwrap().contains("own window is open"), "{refusal}");
    scene.shows(&form, "Temporary");
    window.signal(Signal::KILL);
    window.wait();
    scene.call("ui_invoke", &form, press.clone());

    assert!(aipm(scene, &["deny", &name]).wait().success());
    scene.refused("action_denied", "ui_invoke", &form, press);
}

#[test]
fn the_login_entry_starts_the_tray_from_any_folder() {
    let sandbox = Sandbox::new();
    let program = sandbox.write("my \"$HOME\" \\ folder/aipm", "");
    let (program, entry) =
        (program.to_str().unwrap(), sandbox.path("home/.config/autostart/aipm-tray.desktop"));
    sandbox.run(&["cp", "--remove-destination", binary("aipm").to_str().unwrap(), program]);
    sandbox.run(&[program, "tray", "--at-login", "on"]);
    let kept = sandbox.write("kept.desktop", fs::read(&entry).unwrap());
    for _ in 0..2 {
        sandbox.run(&[program, "tray", "--at-login", "off"]);
        assert!(!entry.exists());
    }

    fs::write(program, "#!/bin/sh\necho \"$@\" > \"$HOME/started\"\n").unwrap();
    fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
    let launch = "import sys; from gi.repository import Gio; \
                  Gio.DesktopAppInfo.new_from_filename(sys.argv[1]).launch()";
    until("GLib to start it", || {
        sandbox.try_run(&[PYTHON, "-c", launch, kept.to_str().unwrap()]).is_ok()
    });
    let started = || fs::read_to_string(sandbox.path("home/started")).unwrap_or_default();
    until("its arguments", || {
        started() == format!("tray --data-dir {}\n", sandbox.data_dir().display())
    });

    let cached = sandbox.write("home/.npm/_npx/aipm", "").display().to_string();
    sandbox.run(&["cp", "--remove-destination", binary("aipm").to_str().unwrap(), &cached]);
    let refusal = sandbox.try_run(&[&cached, "tray", "--at-login", "on"]).unwrap_err();
    assert!(refusal.contains("may be emptied") && !entry.exists(), "{refusal}");
}
