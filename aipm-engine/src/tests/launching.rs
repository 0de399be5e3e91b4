//! Starting an app is no way into one that is not allowed.

use aipm_client::api::LaunchApp;
use aipm_client::{Error, ErrorKind};

use super::engine::TestEngine;
use super::gate::ledger;
use crate::platform::memory::APP;
use crate::platform::{Argument, InstalledApp};

/// An engine with one installed app, `org.example.Notes`, which runs the allowed program.
fn with_app(change: impl FnOnce(&mut InstalledApp)) -> TestEngine {
    let engine = TestEngine::with("Window Old");
    let mut app = InstalledApp {
        id: "org.example.Notes".into(),
        name: "My Notes".into(),
        executable: "/bin/notes".into(),
        arguments: vec![Argument::PathOrUrl],
        program: Some(APP.into()),
        ..InstalledApp::default()
    };
    change(&mut app);
    engine.world().installed.push(app);
    engine
}

async fn refusal(engine: &TestEngine, request: LaunchApp) -> Error {
    let started = engine.actions();
    let error = engine.send(request).await.unwrap_err();
    assert_eq!(engine.actions(), started);
    error
}

fn notes() -> LaunchApp {
    LaunchApp::new("notes")
}

#[tokio::test(start_paused = true)]
async fn an_app_is_started_by_any_whole_name_and_gives_its_new_window() {
    let engine = with_app(|_| {});
    for name in ["org.example.Notes", "org.example.notes.desktop", "notes", "MY NOTES", APP] {
        engine.before("start", |world| _ = world.open("Window New"));
        let launched = engine.send(LaunchApp::new(name)).await.unwrap();
        assert_eq!(launched.window.unwrap().hwnd, engine.world().windows[0].hwnd, "{name}");
        assert_eq!(launched.note, None);
        let hwnd = engine.world().windows[0].hwnd;
        engine.change(|world| world.close(hwnd));
    }
    assert_eq!(ledger(&engine)[..2], ["started", "succeeded"]);

    assert_eq!(
        refusal(&engine, LaunchApp::new("notes --new")).await.kind(),
        ErrorKind::AppNotFound
    );
    let similar = refusal(&engine, LaunchApp::new("note")).await;
    assert_eq!(similar.details()["apps"][0], "org.example.Notes");
}

#[tokio::test(start_paused = true)]
async fn the_program_must_be_allowed_and_the_entrys_names_never_count() {
    let engine = with_app(|app| app.program = Some("terminal".into()));
    let names = "org.example.Notes, notes, \"My Notes\", \"launch:org.example.Notes\"";
    engine.save("actions.cfg", &format!("actions = on\nallow = {names}"));
    assert!(refusal(&engine, notes()).await.next_action().contains("`aipm allow terminal`"));
    engine.save("hidden.cfg", "hide = terminal");
    assert_eq!(refusal(&engine, notes()).await.kind(), ErrorKind::AppHidden);
    assert_eq!(
        refusal(&engine, LaunchApp::new("note")).await.details()["apps"],
        serde_json::json!([])
    );
    assert_eq!(ledger(&engine), ["denied"; 3]);
}

#[tokio::test(start_paused = true)]
async fn a_script_needs_its_entry_allowed_and_an_editable_entry_its_very_command() {
    let engine = with_app(|app| app.program = None);
    let allow = |name: &str| engine.save("actions.cfg", &format!("actions = on\nallow = {name}"));
    allow("notes");
    let quoted = |error: &Error| error.next_action().split(['\'', '"']).nth(1).unwrap().to_owned();
    assert_eq!(quoted(&refusal(&engine, notes()).await), "launch:org.example.Notes");
    allow("launch:org.example.Notes");
    engine.send(notes()).await.unwrap();

    // The user's own entry takes the place of the system's.
    engine.world().installed[0].is_editable = true;
    let name = quoted(&refusal(&engine, notes()).await);
    assert_eq!(name, "launch:org.example.Notes@92bbd2a94268850d");
    allow(&name);
    engine.send(notes()).await.unwrap();
    engine.world().installed[0].arguments.push(Argument::Literal("--licence=canary".into()));
    let edited = refusal(&engine, notes()).await;
    assert_eq!(edited.kind(), ErrorKind::ActionDenied);
    assert_eq!(edited.details()["command"].as_array().unwrap().last().unwrap(), "--licence=***");
}

#[tokio::test(start_paused = true)]
async fn ten_minutes_for_one_app_let_no_other_entry_start() {
    let engine = with_app(|app| app.program = None);
    let end = jiff::Timestamp::now() + jiff::SignedDuration::from_mins(9);
    engine.save("actions.cfg", "actions = off\nallow = launch:org.example.Notes");
    engine.save("temporary.cfg", &format!("until = {end}, other"));
    assert_eq!(refusal(&engine, notes()).await.kind(), ErrorKind::ActionDenied);
    engine.world().installed[0].program = Some("other".into());
    engine.send(notes()).await.unwrap();
}

#[cfg(unix)]
#[tokio::test(start_paused = true)]
async fn only_a_web_address_or_a_plain_file_outside_our_folder_is_opened() {
    use ErrorKind::{ActionDenied, InvalidParams};
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (engine, folder) = (with_app(|_| {}), tempfile::tempdir().unwrap());
    let path = |name: &str| folder.path().join(name);
    for (name, text) in [
        ("plain", ""),
        ("run", ""),
        ("a.Desktop", ""),
        ("entry", "[Desktop Entry]"),
        ("dotfile", ""),
    ] {
        fs::write(path(name), text).unwrap();
    }
    fs::set_permissions(path("run"), fs::Permissions::from_mode(0o700)).unwrap();
    symlink(engine.folder.path(), path("ours")).unwrap();
    symlink(path("dotfile"), engine.folder.path().join("hidden.cfg")).unwrap();
    let open = |name: &str| notes().open(path(name).to_str().unwrap());

    for name in ["run", "a.Desktop", "entry", "ours", "ours/actions.cfg", "dotfile", "/dev/null"] {
        assert_eq!(refusal(&engine, open(name)).await.kind(), ActionDenied, "{name}");
    }
    for text in
        ["--help", "plain", "file:///etc/passwd", "javascript:1", "https://a --b", "/no/such"]
    {
        assert_eq!(refusal(&engine, notes().open(text)).await.kind(), InvalidParams, "{text}");
    }
    engine.send(open("plain")).await.unwrap();
    engine.send(notes().open("https://example.org/?a=b")).await.unwrap();
    assert!(engine.actions()[0].contains("plain") && engine.actions()[1].contains("example.org"));

    engine.world().installed[0].arguments = vec![Argument::Path];
    assert_eq!(refusal(&engine, notes().open("https://example.org")).await.kind(), InvalidParams);
}

#[tokio::test(start_paused = true)]
async fn an_app_that_opens_no_window_is_never_given_an_old_one_unchanged() {
    let engine = with_app(|_| {});
    engine.world().launch_succeeds = Some(true);
    assert_eq!(engine.send(notes()).await.unwrap().window, None);

    engine.before("start", |world| world.windows[0].title = "Other file".into());
    assert_eq!(engine.send(notes()).await.unwrap().window.unwrap().title, "Other file");

    engine.world().launch_succeeds = Some(false);
    assert_eq!(engine.send(notes()).await.unwrap_err().kind(), ErrorKind::LaunchFailed);
}

#[tokio::test(start_paused = true)]
async fn a_splash_screen_is_not_the_apps_window() {
    let engine = with_app(|_| {});
    engine.before("start", |world| {
        world.open("Window Loading");
        world.windows[0].splash = true;
    });
    let finish_loading = async {
        tokio::time::sleep(std::time::Duration::from_secs(20)).await;
        engine.change(|world| world.open("Window Ready"))
    };
    let (launched, hwnd) = tokio::join!(engine.send(notes()), finish_loading);
    assert_eq!(launched.unwrap().window.unwrap().hwnd, hwnd);
}

#[tokio::test(start_paused = true)]
async fn nor_is_a_window_that_only_shows_progress() {
    let engine = with_app(|_| {});
    engine.before("start", |world| _ = world.open("Window Startup\n Image\n ProgressBar"));
    let finish_loading = async {
        // The app takes its frame away a moment before the window goes.
        tokio::time::sleep(std::time::Duration::from_secs(18)).await;
        engine.change(|world| world.frames.pop());
        tokio::time::sleep(std::time::Duration::from_secs(3)).await;
        engine.change(|world| world.open("Window Ready\n ProgressBar\n Button Stop"))
    };
    let (launched, hwnd) = tokio::join!(engine.send(notes()), finish_loading);
    assert_eq!(launched.unwrap().window.unwrap().hwnd, hwnd);
}

#[tokio::test(start_paused = true)]
async fn the_program_that_takes_over_gives_the_window_and_a_stranger_does_not() {
    for (program, title, is_its) in [
        ("editor-server", "Home", true),
        ("office", "Untitled 2 — My Notes", true),
        ("editorial", "Home", false),
        ("browser", "Not My Notes", false),
    ] {
        let engine = with_app(|_| {});
        engine.world().launch_succeeds = Some(true);
        engine.before("start", move |world| {
            world.open(&format!("Window {title}"));
            world.windows[0].owner.as_mut().unwrap().app = program.into();
        });
        assert_eq!(engine.send(notes()).await.unwrap().window.is_some(), is_its, "{program}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_entry_in_the_menu_wins_over_its_namesakes_for_kinds_of_file() {
    let engine = with_app(|_| {});
    let listed = engine.world().installed[0].clone();
    let for_pdf = InstalledApp { id: "notes_pdf".into(), is_unlisted: true, ..listed };
    engine.world().installed.insert(0, for_pdf);
    for (name, id) in [("My Notes", "org.example.Notes"), ("notes_pdf", "notes_pdf")] {
        assert_eq!(engine.send(LaunchApp::new(name)).await.unwrap().app, id);
    }
}
