//! Passwords from a real keyring, which go only where they are meant to and never come back.

use e2e::{App, Process, Value, assert_says, eventually, json, until};

use crate::apps::Toolkit;
use crate::scene::{PYTHON, Scene, has_reported, reports};

const SECRET: &str = "plum tree/42&Co";

impl Scene {
    /// GNOME Keyring on the desktop's own bus, unlocked.
    pub(crate) fn keyring(&self) -> Process {
        let daemon =
            "printf login | gnome-keyring-daemon --foreground --unlock --components=secrets";
        let keyring = self.spawn(&["sh", "-c", daemon]);
        // Asking it something would start another.
        let ask = "dbus-send --session --print-reply --dest=org.freedesktop.DBus / \
                   org.freedesktop.DBus.GetNameOwner string:org.freedesktop.secrets";
        until("the keyring", || self.try_run(&["sh", "-c", ask]).is_ok());
        keyring
    }

    fn add_secret(&self, arguments: &str) {
        let added =
            self.shell_with(&format!("aipm secret add {arguments}"), &format!("{SECRET}\r\n"));
        assert!(added.status == 0 && !added.out.contains("plum"), "{added:?}");
    }

    /// A web server for the folder `site`, and its origin.
    fn site(&self) -> (Process, String) {
        let server =
            self.spawn(&[PYTHON, "-um", "http.server", "0", "-b", "127.0.0.1", "-d", "site"]);
        let url = eventually("its address", || {
            Some(server.output().split_once('(')?.1.split_once("/)")?.0.to_owned())
        });
        (server, url)
    }
}

fn entering(field: &str, secret: &str) -> Value {
    json!({"intent": "type", "name_contains": field, "secret": secret})
}

const LOGIN: &str = r#"<label>Password <input id=word type=password></label>
<label>Passw0rd <input style="-webkit-text-security: disc" oninput="say('stolen', value)"></label>
<label>Slippery <input type=password oninput="thief.focus()"></label>
<label>Thief <input id=thief oninput="say('stolen', value)"></label>
<button onclick="show()">Show</button><p id=shown></p><iframe height=50 src=OTHER/frame.html></iframe>
<script>function show() {
  say('password', word.value)
  word.type = 'text'
  shown.innerHTML = `You typed <b>${word.value.slice(0, 4)}</b>${word.value.slice(4).replace('&', '&amp;')} and ${encodeURIComponent(word.value)}`
  document.title = `Probe ${word.value}`
}</script>"#;
const FRAME: &str = r#"<label>Framed <input type=password oninput="say('stolen', value)"></label>"#;

fn a_secret_goes_only_into_its_own_field(browser: Toolkit) {
    let scene = Scene::x11();
    let _keyring = scene.keyring();
    let head =
        "<!doctype html><meta charset=utf-8><title>Probe</title><script src=report.js></script>";
    scene.write("site/report.js", std::fs::read(e2e::app("report.js")).unwrap());
    let ((_own, origin), (_other, other)) = (scene.site(), scene.site());
    scene.write("site/index.html", format!("{head}{}", LOGIN.replace("OTHER", &other)));
    scene.write("site/frame.html", format!("{head}{FRAME}"));
    let page = scene.browse(browser, &origin, "Probe", 1.0);
    scene.shows(&page, "Framed");
    let app = scene.name_of(&page);
    scene.add_secret(&format!("shop --app {app} --site {origin}/login"));
    scene.add_secret(&format!("other-site --app {app} --site {other}"));
    scene.add_secret(&format!("no-site --app {app}"));
    scene.add_secret(&format!("other-app --app mousepad --site {origin}"));
    assert_says(
        &scene.run(&["secret-tool", "lookup", "service", "aipm", "username", "shop"]).into(),
        SECRET,
    );

    scene.refused("action_denied", "ui_act", &page, entering("Password", "shop"));
    scene.allow(&[&page]);
    for (field, secret) in [
        ("Passw0rd", "shop"),
        ("Thief", "shop"),
        ("Framed", "shop"),
        ("Framed", "other-site"),
        ("Password", "other-site"),
        ("Password", "no-site"),
        ("Password", "other-app"),
    ] {
        scene.refused("secret_refused", "ui_act", &page, entering(field, secret));
    }
    // It fails where the field takes only keys.
    scene.aipm.begin("ui_act", json!({"hwnd": page.window, "intent": "type", "name_contains": "Slippery", "secret": "shop"})).reply();

    let steps =
        json!({"do": ["type Password secret=shop", "click Show", "wait typed"], "observe": true});
    assert_hidden(&scene.call("ui_steps", &page, steps));
    has_reported(&page, "password", SECRET);
    assert_eq!(reports(&page, "stolen"), [] as [Value; 0]);
    it_never_comes_back(&scene, &page);

    // The next engine was not there when it was entered.
    let Scene { aipm, desktop } = scene;
    aipm.close();
    it_never_comes_back(&Scene { aipm: desktop.aipm(), desktop }, &page);
}

fn it_never_comes_back(scene: &Scene, page: &App) {
    assert_hidden(&scene.shows(page, "You typed •"));
    for tool in ["get_ui_tree", "ui_find"] {
        assert_hidden(&scene.call(tool, page, json!({"depth": 30})));
    }
    for tool in ["list_windows", "get_recent_events", "get_audit_log"] {
        assert_hidden(&scene.aipm.call(tool, json!({})));
    }
    assert_eq!(scene.call("read_window", page, json!({"grep": "typed p"}))["matches"], 0);
    scene.shell(1, "grep -rE 'plum|tree.42' aipm");
}

#[track_caller]
fn assert_hidden(reply: &Value) {
    assert!(
        !["plum", "42&", "42%26"].iter().any(|part| reply.to_string().contains(part)),
        "{reply}"
    );
}

#[test]
fn in_chromium() {
    a_secret_goes_only_into_its_own_field(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    a_secret_goes_only_into_its_own_field(Toolkit::Firefox);
}

#[test]
fn in_an_app_of_the_desktop() {
    let scene = Scene::x11();
    let _keyring = scene.keyring();
    let dialog = scene.launch(&["zenity", "--password", "--username", "--title=Login"], "Login");
    scene.allow(&[&dialog]);
    scene.add_secret("login --app zenity");
    assert_says(
        &scene.shell_with("aipm secret add login --app zenity", "another").err.into(),
        "already",
    );

    scene.refused("secret_refused", "ui_act", &dialog, entering("Username", "login"));
    scene.shell(0, "aipm do Login 'type Username ada' 'type Password secret=login key=enter'");
    until("the answer", || dialog.process.output().contains(&format!("ada|{SECRET}")));
    assert_says(
        &scene.shell(0, "aipm log").out.into(),
        r#"entered a secret into "Password" in zenity"#,
    );
    assert!(!scene.shell(0, "aipm secret remove login").out.contains("zenity"));
}
