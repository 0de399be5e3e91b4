//! Reading only what is new.

use e2e::{App, Value, assert_has, json};

use crate::scene::{Scene, each};

#[test]
fn since_follows_a_terminal_that_scrolls_rewrites_and_clears() {
    let scene = Scene::x11();
    let terminal = scene.terminal();
    let numbered =
        |lines: std::ops::Range<u32>| lines.map(|n| format!("line {n}\n")).collect::<String>();
    let mut cursor = scene.call("read_window", &terminal.app, json!({}))["cursor"].take();
    let mut news = |output: &str, last: &str| {
        terminal.print(output);
        scene.shows(&terminal.app, last);
        let reply = scene.call("read_window", &terminal.app, json!({"since": cursor}));
        cursor = reply["cursor"].clone();
        reply
    };

    assert_has(
        &news(&numbered(0..20), "line 19"),
        json!({"text": numbered(0..20).trim_end(), "reset": null}),
    );
    assert_has(&news("", "line 19"), json!({"text": "", "chars": 0}));
    assert_has(
        &news(&numbered(20..30), "line 29"),
        json!({"text": numbered(20..30).trim_end(), "scrolled": 7}),
    );
    assert_has(&news("10%", "10%"), json!({"text": "10%", "replaced": null}));
    assert_has(&news("\r90%", "90%"), json!({"text": "90%", "replaced": 1}));
    assert_has(&news("\x1b[H\x1b[2Jfresh\n", "fresh"), json!({"text": "fresh", "reset": true}));
    assert_has(&news(&numbered(100..200), "line 199"), json!({"reset": true}));
}

#[test]
fn a_cursor_is_its_callers_own_and_an_unknown_one_gives_the_whole() {
    let mut scene = Scene::x11();
    let (terminal, form) = (scene.terminal(), scene.form());
    terminal.print("first\n");
    let cursor = scene.shows(&terminal.app, "first")["cursor"].take();
    assert!(cursor.as_str().unwrap().len() <= 4);
    terminal.print("second\n");
    scene.shows(&terminal.app, "second");
    let since = json!({"since": cursor});
    for _ in 0..2 {
        assert_eq!(scene.call("read_window", &terminal.app, since.clone())["text"], "second");
    }
    assert_eq!(scene.call("read_window", &form, since.clone())["reset"], true);
    assert_has(
        &scene.call("get_ui_tree", &terminal.app, since.clone()),
        json!({"reset": true, "tree": {"role": "Window"}}),
    );

    scene.aipm.close();
    scene.aipm = scene.desktop.aipm();
    scene.text(&terminal.app);
    assert_has(
        &scene.call("read_window", &terminal.app, since),
        json!({"text": "first\nsecond", "reset": true}),
    );
}

fn tells_what_changed(scene: &Scene, app: &App) {
    scene.allow(&[app]);
    let cursor = |tool| json!({"since": scene.call(tool, app, json!({}))["cursor"]});
    let tree = cursor("get_ui_tree");
    assert_has(
        &scene.call("get_ui_tree", app, tree.clone()),
        json!({"changes": {}, "tree": Value::Null}),
    );
    let temporary = scene.element(app, "Temporary")["element_index"].take();

    scene.click(app, "Agree");
    let text = json!({"since": scene.shows(app, "[x] Agree")["cursor"]});
    scene.click(app, "Swap");
    scene.shows(app, "Replacement");
    let changes = scene.call("get_ui_tree", app, tree)["changes"].take();
    assert_eq!(changes["removed"], json!([temporary]));
    assert_eq!(each(&changes["added"], "name"), ["Replacement"]);
    let agree =
        changes["changed"].as_array().unwrap().iter().find(|it| it["name"] == "Agree").unwrap();
    assert_eq!(agree["states"][0], "checked");
    assert_has(
        &scene.call("read_window", app, text),
        json!({"text": "Replacement", "replaced": 1}),
    );

    let outline = scene.call("get_ui_tree", app, json!({"format": "outline"}));
    assert_eq!(outline["nodes"], outline["outline"].as_str().unwrap().lines().count());
    let root = scene.element(app, "Country")["element_index"].take();
    let list = scene.call("get_ui_tree", app, json!({"root": root}));
    assert_eq!(each(&list["tree"]["children"], "name"), ["Brazil", "Japan", "Portugal"]);
}

#[test]
fn since_tells_what_changed_in_a_gtk_app() {
    let scene = Scene::x11();
    tells_what_changed(&scene, &scene.form());
}

#[test]
fn since_tells_what_changed_in_a_page() {
    let scene = Scene::x11();
    tells_what_changed(&scene, &scene.chromium(0));
}
