//! Windows and the person's own keyboard on GNOME and KDE.

use e2e::{App, app, assert_has, assert_says, binary, eventually, json, until};

use crate::apps::Toolkit;
use crate::real_input::assert_card_drops;
use crate::scene::{PYTHON, Scene, aimed, each, middle, reported, reports};

const CAPS_LOCK: u32 = 58;
const LEFT_CTRL: u32 = 29;

on_gnome_and_kde!(
    windows_have_owner_place_order_focus_and_events,
    chromium_under_xwayland_takes_clicks_and_text,
    typing_follows_the_layout_and_sets_caps_lock_aside,
    what_has_no_key_is_pasted_and_the_clipboard_put_back,
    drags_drop_and_typing_stops_when_the_focus_leaves,
);

fn x11_form(scene: &Scene, title: &str) -> App {
    scene.launch(&["env", "GDK_BACKEND=x11", PYTHON, &app("form.py"), title], title)
}

fn windows_have_owner_place_order_focus_and_events(scene: &Scene) {
    let start = scene.aipm.call("get_recent_events", json!({}))["max_seq"].take();
    let (form, old) = (scene.form(), x11_form(scene, "Old"));

    scene.move_window(form.window, 100, 200);
    let listed = || scene.aipm.call("list_windows", json!({}));
    let expected = scene.with_panels(&["Old", "Form"]);
    until("two windows", || each(&listed()["windows"], "title") == expected);
    assert_has(&listed(), json!({"partial": null}));
    assert_has(
        &listed()["windows"][0],
        json!({"hwnd": old.window, "pid": old.pid(), "focused": true}),
    );
    assert_has(
        &listed()["windows"][1],
        json!({"hwnd": form.window, "pid": form.pid(), "focused": null}),
    );

    scene.allow(&[&form]);
    for app in [&form, &old] {
        scene.call("focus_window", app, json!({}));
        assert_has(&listed()["windows"][0], json!({"hwnd": app.window, "focused": true}));
        assert_eq!(scene.click(app, "Pad")["mecanismo"], "fisico");
        reported(app, "pad");
        scene.call("ui_send_keys", app, json!({"text": "Zoë <&>", "key": "enter"}));
        assert_eq!(reported(app, "submit")["name"], "Zoë <&>");
    }

    // A host may pass on Xwayland's display alone, and pir knows a window by the same id.
    let stripped = |program| {
        let mut command = scene.command(binary(program));
        scene.mcp(
            command
                .env_remove("WAYLAND_DISPLAY")
                .env_remove("XDG_CURRENT_DESKTOP")
                .env("AIPM_DATA_DIR", scene.path("other")),
        )
    };
    assert_eq!(
        stripped("aipm-mcp").call("list_windows", json!({}))["windows"],
        listed()["windows"]
    );
    let region = e2e::Pir(stripped("pir-mcp"))
        .call("define_window", json!({"name": "w", "window": form.window}));
    assert_has(&region, listed()["windows"][1]["rect"].take());

    drop(old);
    let events =
        |kind| scene.aipm.call("get_recent_events", json!({"after_seq": start, "type": kind}));
    until("the closing", || each(&events("window_closed")["events"], "title").contains(&"Old"));
    assert!(each(&events("window_focused")["events"], "title").contains(&"Form"));
}

/// As many Electron apps run.
fn chromium_under_xwayland_takes_clicks_and_text(scene: &Scene) {
    let flags = ["--ozone-platform=x11", "--window-size=700,480"];
    let page = scene
        .answering(scene.open_chromium(&app("controls/page.html"), "Controls", &flags), "Controls");
    scene.allow(&[&page]);
    scene.shows(&page, "Plum");
    let (x, y) = middle(&scene.element(&page, "Pad"));
    scene.click(&page, "Begin");
    reported(&page, "Begin");
    scene.call("ui_act", &page, json!({"intent": "click", "x": x, "y": y}));
    reported(&page, "Pad");
    scene.fill(&page, "Name", "Zoë 日本");
    until("the text", || reported(&page, "Name")["value"] == "Zoë 日本");
}

/// Gives the keyboard these layouts, and switches to the last.
fn use_layouts(scene: &Scene, layouts: &[&str]) {
    let last = layouts.len() - 1;
    if scene.is_gnome() {
        let sources: Vec<_> = layouts.iter().map(|name| format!("('xkb', '{name}')")).collect();
        scene.run(&[
            "gsettings",
            "set",
            "org.gnome.desktop.input-sources",
            "sources",
            &format!("[{}]", sources.join(", ")),
        ]);
        let source = format!("inputSources()[{last}]");
        until("the layouts", || scene.eval(&format!("{source}?.id")) == layouts[last]);
        scene.eval(&format!("{source}.activate(true)"));
        return until("the switch", || scene.eval("currentLayout()") == layouts[last]);
    }
    // KWin 6.7 hears the notice of the change, and 6.3 the signal.
    for (key, value) in [("Use", "true"), ("LayoutList", &layouts.join(","))] {
        let file = ["--file", "kxkbrc", "--group", "Layout"];
        scene.run(&[&["kwriteconfig6", "--notify"][..], &file, &["--key", key, value]].concat());
    }
    scene.run(&["dbus-send", "--type=signal", "/Layouts", "org.kde.keyboard.reloadConfig"]);
    let switch = format!(
        "dbus-send --print-reply --dest=org.kde.KWin /Layouts org.kde.KeyboardLayouts.setLayout uint32:{last}"
    );
    until("the switch", || {
        scene.try_run(&switch.split(' ').collect::<Vec<_>>()).is_ok_and(|it| it.contains("true"))
    });
}

fn typing_follows_the_layout_and_sets_caps_lock_aside(scene: &Scene) {
    let form = scene.form();
    scene.allow(&[&form]);
    let tap = |code| [true, false].into_iter().for_each(|down| scene.key(code, down));
    let name = || reports(&form, "name").pop().map(|mut it| it["text"].take());
    let retype = |text: &str| {
        scene.call("ui_send_keys", &form, json!({"key": "ctrl+a"}));
        let before = reports(&form, "name").len();
        scene.call("ui_send_keys", &form, json!({"text": text}));
        until(text, || name() == Some(text.into()));
        reports(&form, "name").len() - before
    };
    use_layouts(scene, &["us", "de"]);
    tap(CAPS_LOCK);
    let text = "Grüße, yz @{}";
    assert!(retype(text) >= text.chars().count(), "it was typed key by key");
    tap(30);
    until("Caps Lock to be back", || name() == Some(format!("{text}A").into()));
    tap(CAPS_LOCK);

    use_layouts(scene, &["us", "de", "ru"]);
    retype("Привет");
    retype("Zoë 日本 😀");

    scene.key(LEFT_CTRL, true);
    let held = scene.refused(
        "janela_nao_esta_em_primeiro_plano",
        "ui_send_keys",
        &form,
        json!({"key": "enter"}),
    );
    assert_says(&held["message"], "holding a modifier");
}

fn what_has_no_key_is_pasted_and_the_clipboard_put_back(scene: &Scene) {
    let page = scene.page(
        Toolkit::Chromium,
        "<label>Note <textarea oninput='say(`note`, value)'></textarea></label>",
    );
    scene.allow(&[&page]);
    let fill = json!({"intent": "type", "name_contains": "Note", "text": "plain\n日本 😀\nZoë"});
    scene.write("aipm/sharing.cfg", "clipboard = on");
    scene.fill(&page, "Note", "the person's own");
    for key in ["ctrl+a", "ctrl+c"] {
        scene.call("ui_send_keys", &page, json!({"key": key}));
    }
    let copied =
        || scene.aipm.begin("clipboard", json!({})).reply().body["text"] == "the person's own";
    until("the copy", copied);
    scene.write("aipm/sharing.cfg", "clipboard = off");
    scene.call("ui_act", &page, fill.clone());
    until("the text", || reported(&page, "note")["value"] == fill["text"]);
    scene.write("aipm/sharing.cfg", "clipboard = on");
    assert!(copied());
}

fn drags_drop_and_typing_stops_when_the_focus_leaves(scene: &Scene) {
    let (other, form) = (scene.script("form.py", "Innocent", &[]), scene.form());
    scene.allow(&[&form]);
    scene.call("focus_window", &form, json!({}));
    assert_card_drops(scene, &form);

    scene.call("ui_act", &form, json!({"intent": "focus", "name_contains": "Name"}));
    let typing = scene
        .aipm
        .begin("ui_send_keys", aimed(&form, json!({"text": "a".repeat(4000), "key": "enter"})));
    reported(&form, "name");
    scene.raise(&other);
    assert_says(&typing.reply().err()["message"], "of 4000 keys");
    [true, false].into_iter().for_each(|down| scene.key(44, down));
    // The focus may move between the look and the key.
    let strays = eventually("a later key", || {
        reported(&other, "name")["text"].as_str()?.strip_suffix('z').map(str::len)
    });
    assert!(strays <= 1 && reports(&form, "submit").is_empty());
}
