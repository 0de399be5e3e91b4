//! The file managers, the editor and the terminal that GNOME and KDE come with.

use std::fs;

use e2e::{Desktop, Value, assert_has, assert_says, json, until};

use crate::scene::{Scene, each};

/// Starts an app from the desktop's menu, and gives its window.
fn launch(scene: &Scene, request: Value) -> Value {
    let mut launched = scene.aipm.call("launch_app", request);
    assert!(launched["window"].is_object(), "{launched}");
    launched["window"].take()
}

#[track_caller]
fn run(scene: &Scene, window: &Value, steps: Value) -> Value {
    scene.aipm.call("ui_steps", json!({"hwnd": window["hwnd"], "steps": steps}))["results"].take()
}

fn files_in(scene: &Scene, folder: &str) -> Vec<String> {
    let files = fs::read_dir(scene.path(folder)).unwrap();
    let mut names: Vec<_> =
        files.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Mutter says that a window of Nautilus is the shell's own.
#[test]
#[ignore = "scripts/test --all runs it"]
fn nautilus_opens_a_folder_renames_a_file_and_can_be_hidden() {
    let scene = Scene::with_consent(Desktop::gnome());
    scene.write("home/papers/taxes/scan.txt", "");
    scene.allow_named(["nautilus"]);
    let files = launch(&scene, json!({"app": "Files", "open": scene.path("home/papers")}));
    assert_eq!(files["process"], "nautilus");
    run(
        &scene,
        &files,
        json!([
            {"intent": "double_click", "name_contains": "taxes"},
            {"intent": "right_click", "name_contains": "scan.txt"},
            {"intent": "click", "name_contains": "Rename"},
            {"intent": "type", "role": "Edit", "text": "lease.txt", "key": "enter"},
            {"intent": "wait", "element_appears": "lease.txt", "role": "DataItem"},
        ]),
    );
    assert_eq!(files_in(&scene, "home/papers/taxes"), ["lease.txt"]);
    for (name, role) in [("lease.txt", "DataItem"), ("Main Menu", "Button")] {
        let search = json!({"hwnd": files["hwnd"], "name_contains": name, "role": role});
        let found = scene.aipm.call("ui_find", search);
        // Nautilus 51 adds the kind of a file to its name.
        let names = each(&found["elements"], "name");
        assert!(names == [name] || names == [&format!("{name}. File")], "{found}");
    }

    scene.write("aipm/hidden.cfg", "hide = nautilus");
    assert_eq!(
        each(&scene.aipm.call("list_windows", json!({}))["windows"], "title"),
        scene.with_panels(&[])
    );
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn steps_follow_an_editor_into_the_file_chooser_that_nautilus_shows_for_it() {
    let scene = Scene::with_consent(Desktop::gnome());
    scene.use_nautilus_as_file_chooser();
    let file = scene.write("home/papers/old.txt", "Olive oil\n");
    scene.allow_named(["gnome-text-editor", "nautilus"]);
    let files = launch(&scene, json!({"app": "Files"}));
    let editor = launch(&scene, json!({"app": "Text Editor", "open": file}));
    let results = run(
        &scene,
        &editor,
        json!([
            {"intent": "wait", "text_contains": "Olive oil"},
            {"intent": "click", "name_contains": "Main Menu"},
            {"intent": "read", "grep": "Save As"},
            {"intent": "click", "name_contains": "Save As"},
            {"intent": "wait", "element_appears": "File Name", "role": "Edit", "timeout": 45},
        ]),
    );
    assert_eq!(results[1]["read"]["text"], "Save As…", "{results}");

    // It blocks the editor, and has nothing to do with the other window of Nautilus.
    let new_tab = json!({"hwnd": editor["hwnd"], "name_contains": "New Tab"});
    assert_eq!(scene.aipm.fail("ui_invoke", new_tab)["code"], "target_covered");
    let results = run(&scene, &files, json!([{"intent": "read"}]));
    assert_says(&results[0]["read"]["text"], "papers");
    assert!(!results.to_string().contains("old.txt") && results[0]["read"]["note"].is_null());

    let save = json!([
        {"intent": "type", "name_contains": "File Name", "text": "new.txt"},
        {"intent": "click", "name_contains": "Save"},
        {"intent": "wait", "window_title_contains": "new.txt"},
    ]);
    // The chooser counts as the editor's, and the file manager does not.
    scene.allow_named(["gnome-text-editor"]);
    let refusal = scene.aipm.fail("focus_window", json!({"hwnd": files["hwnd"]}));
    assert_says(&refusal["next_action"], "aipm allow nautilus");
    run(&scene, &editor, save);
    until("the copy", || {
        fs::read_to_string(scene.path("home/papers/new.txt")).is_ok_and(|it| it == "Olive oil\n")
    });
}

/// libadwaita draws its dialogs inside the window.
#[test]
#[ignore = "scripts/test --all runs it"]
fn an_editors_preferences_and_its_question_block_its_window() {
    let scene = Scene::with_consent(Desktop::gnome());
    let file = scene.write("home/notes.txt", "old\n");
    scene.allow_named(["gnome-text-editor"]);
    let editor = launch(&scene, json!({"app": "Text Editor", "open": file}));
    let is_blocked_by = |dialog: &str| {
        let new_tab = json!({"hwnd": editor["hwnd"], "name_contains": "New Tab"});
        let refusal = scene.aipm.fail("ui_invoke", new_tab);
        assert_has(&refusal, json!({"code": "target_covered"}));
        assert_says(&refusal["message"], dialog);
    };
    let results = run(
        &scene,
        &editor,
        json!([
            {"intent": "wait", "text_contains": "old"},
            {"intent": "type", "role": "Edit", "text": "new"},
            {"intent": "click", "name_contains": "Main Menu"},
            {"intent": "click", "name_contains": "Preferences"},
            {"intent": "check", "name_contains": "Custom Font"},
            {"intent": "select", "name_contains": "Character", "option": "Space"},
            {"intent": "read", "grep": "^Character"},
        ]),
    );
    assert_eq!(results[1]["read"]["text"], "Character Space", "{results}");
    let setting = |key| scene.run(&["gsettings", "get", "org.gnome.TextEditor", key]);
    until("the font", || setting("use-system-font").trim() == "false");
    until("the indent", || setting("indent-style").trim() == "'space'");
    is_blocked_by("Preferences");
    let gone = json!({"intent": "wait", "element_gone": "Custom Font"});
    run(&scene, &editor, json!([{"intent": "click", "name_contains": "Close"}, gone]));

    let closing =
        scene.aipm.call("manage_window", json!({"hwnd": editor["hwnd"], "action": "close"}));
    assert_says(&closing["observed"]["outline"], "Dialog 'Save Changes?' modal");
    is_blocked_by("Save Changes?");
    scene.aipm.call("ui_invoke", json!({"hwnd": editor["hwnd"], "name_contains": "Save"}));
    until("the file", || fs::read_to_string(&file).unwrap() == "new\n");
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn the_window_that_gnome_terminals_server_opens_is_that_of_the_app() {
    let scene = Scene::with_consent(Desktop::gnome());
    // The user `nobody` has no shell.
    let profile = "org.gnome.Terminal.Legacy.Profile:/org/gnome/terminal/legacy/profiles:/:b1dcc9dd-5262-4d8d-a863-c897e6d979b9/";
    scene.run(&["gsettings", "set", profile, "exit-action", "hold"]);
    scene.allow_named(["gnome-terminal"]);
    let terminal = launch(&scene, json!({"app": "org.gnome.Terminal"}));
    assert_eq!(terminal["process"], "gnome-terminal-server");
}

#[test]
#[ignore = "scripts/test --all runs it"]
fn dolphin_opens_a_folder_renames_a_file_and_says_what_its_next_menu_hides() {
    let scene = Scene::with_consent(Desktop::kde());
    scene.write("home/papers/taxes/scan.txt", "");
    scene.allow_named(["dolphin"]);
    let files = launch(&scene, json!({"app": "Dolphin", "open": scene.path("home/papers")}));
    run(
        &scene,
        &files,
        json!([
            {"intent": "double_click", "name_contains": "taxes"},
            {"intent": "right_click", "name_contains": "scan.txt"},
            {"intent": "click", "name_contains": "Rename"},
            {"intent": "keys", "text": "lease", "key": "enter", "confirm": false},
            {"intent": "right_click", "name_contains": "lease.txt"},
            {"intent": "wait", "element_appears": "Move to Trash"},
        ]),
    );
    assert_eq!(files_in(&scene, "home/papers/taxes"), ["lease.txt"]);
    let found =
        scene.aipm.call("ui_find", json!({"hwnd": files["hwnd"], "name_contains": "Rename"}));
    assert_has(&found, json!({"total": 0, "truncated": true}));
}

#[test]
#[ignore = "scripts/test --newest runs it"]
fn a_kate_that_runs_takes_the_next_file_in_sid() {
    let scene = Scene::with_consent(Desktop::kde());
    scene.allow_named(["kate"]);
    let open = |name| launch(&scene, json!({"app": "Kate", "open": scene.write(name, "words")}));
    let (first, second) = (open("home/first.txt"), open("home/second.txt"));
    assert_eq!(first["hwnd"], second["hwnd"]);
    assert_says(&second["title"], "second.txt");
}

/// Qt 6.8 makes a window of a menu that no real input has opened.
#[test]
#[ignore = "scripts/test --all runs it"]
fn ark_extracts_to_a_folder_from_its_path_menu() {
    let scene = Scene::with_consent(Desktop::kde());
    scene.write("home/outer/inner/note.txt", "words");
    scene.run(&["tar", "-C", "home/outer/inner", "-cf", "home/outer/inner/note.tar", "note.txt"]);
    let ark = scene
        .launch(&["ark", scene.path("home/outer/inner/note.tar").to_str().unwrap()], "note.tar");
    scene.allow(&[&ark]);
    scene.steps(
        &ark,
        json!([
            "wait note.txt",
            "press ctrl+shift+e",
            "click 'Go to Location'",
            "click outer role=MenuItem"
        ]),
    );
    let dialog = json!({"title_contains": "Extract", "name_contains": "Name", "role": "ComboBox"});
    let found = scene.aipm.call("ui_find", dialog);
    assert!(found["total"] != 0 && found["elements"][0]["value"] != "Name:", "{found}");
    scene.aipm.call("ui_invoke", json!({"title_contains": "Extract", "name_contains": "Extract"}));
    until("the file", || scene.path("home/outer/note.txt").exists());
}
