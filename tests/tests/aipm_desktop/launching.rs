//! `launch_app`, with the system's own desktop entries and with the user's.

use std::fs;

use e2e::{Value, app, assert_says, binary, eventually, json, until};

use crate::desktop_jobs::ran_as_an_ordinary_user;
use crate::scene::{PYTHON, Scene};

/// Starts an editor on a file, changes it, closes it, and answers its question.
fn edit_a_file(scene: &Scene) {
    let file = scene.write("home/my notes; $(draft).txt", "old");
    let launch = json!({"app": "Mousepad", "open": file});
    scene.allow_named(["xterm"]);
    assert_eq!(scene.aipm.fail("launch_app", launch.clone())["code"], "action_denied");
    scene.allow_named(["mousepad"]);
    let launched = scene.aipm.call("launch_app", launch);
    let hwnd = &launched["window"]["hwnd"];
    assert_eq!(*hwnd, scene.window("my notes; $(draft).txt"), "{launched}");

    scene
        .aipm
        .call("ui_act", json!({"hwnd": hwnd, "intent": "type", "role": "Edit", "text": "new"}));
    let closing = scene.aipm.call("manage_window", json!({"hwnd": hwnd, "action": "close"}));
    assert_eq!(closing["closed"], false, "{closing}");
    let question = &closing["observed"]["windows_opened"][0];
    assert!(question["outline"].as_str().unwrap().contains("Button 'Save'"), "{closing}");
    scene.aipm.call("ui_invoke", json!({"hwnd": question["hwnd"], "name_contains": "Save"}));
    until("the editor to close", || scene.windows().is_empty());
    assert_eq!(fs::read_to_string(file).unwrap().trim_end(), "new");
}

// Root can edit every entry, so only another user meets one that needs no permission of its own.
#[test]
fn an_editor_is_started_on_a_file_and_closed_with_a_question_on_x11() {
    if !ran_as_an_ordinary_user() {
        edit_a_file(&Scene::x11());
    }
}

#[test]
fn an_editor_is_started_on_a_file_and_closed_with_a_question_on_sway() {
    if !ran_as_an_ordinary_user() {
        edit_a_file(&Scene::sway());
    }
}

#[test]
fn the_users_own_entry_needs_its_own_permission_and_its_app_outlives_the_server() {
    let scene = Scene::x11();
    let install = |exec| {
        let entry = format!("[Desktop Entry]\nType=Application\nName=Hello\nExec={exec}\n");
        scene.write("home/.local/share/applications/zenity.desktop", entry);
    };
    let launch = || json!({"app": "zenity"});
    install(r#"sh -c "zenity --info --title=Greeting; true""#);
    scene.allow_named(["zenity", "sh", "dash", "bash", "launch:zenity"]);
    let refusal = scene.aipm.fail("launch_app", launch());
    assert_eq!(refusal["code"], "action_denied");
    scene.allow_named(refusal["next_action"].as_str().unwrap().split('\'').nth(1));

    let window: Value = scene.aipm.call("launch_app", launch())["window"].take();
    assert_eq!((&window["title"], &window["process"]), (&json!("Greeting"), &json!("zenity")));
    install("sh -c xterm");
    assert_eq!(scene.aipm.fail("launch_app", launch())["code"], "action_denied");

    assert!(scene.aipm.close().success());
    assert_eq!(scene.window("Greeting"), window["hwnd"]);
}

#[test]
fn an_entry_is_found_in_a_subfolder_and_by_a_translated_name() {
    let scene = Scene::x11();
    let entry = "[Desktop Entry]\nType=Application\nName=Notes\nName[de]=Merkzettel\nExec=zenity\n";
    scene.write("home/.local/share/applications/wine/Programs/Notes.desktop", entry);
    scene.allow_named(["zenity"]);
    for name in ["Notes", "merkzettel", "wine-Programs-Notes"] {
        let refusal = scene.aipm.fail("launch_app", json!({"app": name}));
        assert_says(&refusal["next_action"], "launch:wine-Programs-Notes@");
    }
}

#[test]
fn a_scripts_window_is_found_behind_its_splash_screen() {
    if ran_as_an_ordinary_user() {
        return;
    }
    let scene = Scene::x11();
    scene.allow_named(["launch:libreoffice-writer"]);
    let launched = scene.aipm.call("launch_app", json!({"app": "LibreOffice Writer"}));
    assert_eq!(launched["window"]["process"], "soffice.bin", "{launched}");
}

/// The variables of an app that is started by a server with an MCP client's.
fn variables_given(scene: &Scene, entry_folder: &str) -> Vec<String> {
    let (file, draft) = (scene.path("given"), scene.path("draft"));
    let save = format!("env > {0}; mv {0} {1}; exit 1", draft.display(), file.display());
    let entry = format!("[Desktop Entry]\nType=Application\nName=Probe\nExec=sh -c \"{save}\"\n");
    scene.write(&format!("{entry_folder}/applications/probe.desktop"), entry);
    let mut command = scene.command(binary("aipm-mcp"));
    command.env_remove("LANG").env("CLIENT_API_KEY", "canary").env("ELECTRON_RUN_AS_NODE", "1");
    let (server, launch) = (scene.mcp(&mut command), json!({"app": "probe"}));
    scene.allow_named(["sh"]);
    let refusal = server.fail("launch_app", launch.clone());
    assert_eq!(refusal["code"], "action_denied", "{refusal}");
    scene.allow_named(refusal["next_action"].as_str().unwrap().split('\'').nth(1));
    assert_eq!(server.fail("launch_app", launch)["code"], "launch_failed");
    let given = eventually("its variables", || fs::read_to_string(&file).ok());
    assert!(!given.contains("canary") && !given.contains("ELECTRON_RUN_AS_NODE"), "{given}");
    given.lines().map(str::to_owned).collect()
}

fn an_app_gets_the_desktops_variables_and_not_the_clients(scene: &Scene) {
    // Sway runs with a home of its own.
    let folder = scene.path("share");
    let data_dirs = format!("XDG_DATA_DIRS={}", folder.display());
    let manager =
        scene.spawn(&[PYTHON, &app("user_manager.py"), &data_dirs, "INVOCATION_ID=1", "A=b=c"]);
    until("the manager", || manager.output().contains("ready"));
    let given = variables_given(scene, "share");
    for wanted in ["LANG=C.UTF-8", "A=b=c", "GNOME_ACCESSIBILITY=1"] {
        assert!(given.iter().any(|it| it == wanted), "{wanted}: {given:?}");
    }
    assert!(!given.iter().any(|it| it.starts_with("INVOCATION_ID")), "{given:?}");
}

#[test]
fn the_window_manager_and_systemd_give_an_app_its_variables() {
    [Scene::x11(), Scene::sway()]
        .iter()
        .for_each(an_app_gets_the_desktops_variables_and_not_the_clients);
}

fn the_desktop_alone_gives_the_locale(scene: &Scene) {
    // Without `XDG_DATA_DIRS`, a Flatpak's entry is found all the same.
    let given = variables_given(scene, "home/.local/share/flatpak/exports/share");
    assert!(given.iter().any(|it| it == "LANG=C.UTF-8"), "{given:?}");
}

#[test]
fn without_systemd_an_app_still_gets_the_locale() {
    the_desktop_alone_gives_the_locale(&Scene::x11());
}

on_gnome_and_kde!(edit_a_file, the_desktop_alone_gives_the_locale);
