//! Which dialogs of other programs count as an allowed app's.

use aipm_client::api::{Invoke, Step, Steps};
use aipm_client::{Element, ErrorKind, Hwnd, Pid, Result};

use super::engine::TestEngine;
use crate::platform::memory::World;

const EDITOR: Pid = Pid(7);
const HELPER: Pid = Pid(8);
const DIALOG: &str = "Dialog Export\n Edit Quality\n Button OK";

/// The editor's child process `app` shows a modal dialog for the editor's window.
fn with_dialog_of(app: &str) -> (TestEngine, Hwnd) {
    let engine = TestEngine::with("Window Image\n Button Save");
    let dialog = engine.open_of(app, HELPER.0, DIALOG);
    engine.change(|world| {
        world.parents.insert(HELPER, EDITOR);
        (world.windows[0].parent, world.windows[0].modal_for) = (Some(Hwnd(1)), Some(Hwnd(1)));
    });
    (engine, dialog)
}

async fn press(engine: &TestEngine, window: Hwnd) -> Result<()> {
    engine.send(Invoke::new(window, Element::named("OK"))).await.map(drop)
}

#[tokio::test(start_paused = true)]
async fn steps_follow_an_app_into_its_plug_ins_dialog_that_is_not_modal() {
    let engine = TestEngine::with("Window Image\n Button Save");
    let plug_in = |world: &mut World| {
        world.open_of("file-jpeg", HELPER, DIALOG);
        world.parents.insert(HELPER, EDITOR);
        world.windows[0].parent = Some(Hwnd(1));
    };
    engine.before("click", plug_in);
    let steps = ["Save", "OK"].map(|name| Step::click(Element::named(name)));
    engine.send(Steps::new(engine.window(), steps)).await.unwrap();
    assert_eq!(engine.actions(), ["click Save", "click OK"]);
}

#[tokio::test(start_paused = true)]
async fn the_file_managers_chooser_counts_and_its_own_windows_do_not() {
    let (engine, chooser) = with_dialog_of("nautilus");
    engine.world().parents.clear();
    press(&engine, chooser).await.unwrap();
    let question = engine.open_of("nautilus", HELPER.0, "Dialog Replace\n Button OK");
    engine.world().windows[0].parent = Some(chooser);
    press(&engine, question).await.unwrap();

    let files = engine.open_of("nautilus", HELPER.0, "Window Home\n Button OK");
    assert_eq!(press(&engine, files).await.unwrap_err().details()["app"], "nautilus");
    engine.save("actions.cfg", "actions = on");
    assert_eq!(press(&engine, chooser).await.unwrap_err().details()["app"], "editor");
    assert_eq!(engine.actions().len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_dialog_that_lacks_one_condition_is_refused() {
    type Change = fn(&mut World);
    let changes: [(&str, Change); 8] = [
        ("file-jpeg", |world| world.parents.clear()),
        ("file-jpeg", |world| world.windows[0].parent = None),
        ("file-jpeg", |world| world.windows[0].owner.as_mut().unwrap().verified = false),
        ("file-jpeg", |world| world.named("Quality").states.password = true),
        ("pinentry-gtk", |_| {}),
        ("bitwarden", |_| {}),
        ("aipm", |_| {}),
        // It is no file chooser, so it may be asking for consent.
        ("xdg-desktop-portal-gtk", |_| {}),
    ];
    for (number, (app, change)) in changes.into_iter().enumerate() {
        let (engine, dialog) = with_dialog_of(app);
        engine.save("hidden.cfg", "unhide = bitwarden");
        engine.change(change);
        let refusal = press(&engine, dialog).await.unwrap_err();
        assert_eq!(
            (refusal.kind(), engine.actions().len()),
            (ErrorKind::ActionDenied, 0),
            "{number}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_persons_settings_for_either_program_hold() {
    for (file, text) in [
        ("hidden.cfg", "hide = editor"),
        ("hidden.cfg", "hide = file-jpeg"),
        ("actions.cfg", "actions = on\nallow = editor\ndeny = file-jpeg"),
        ("actions.cfg", "actions = off\nallow = editor"),
    ] {
        let (engine, dialog) = with_dialog_of("file-jpeg");
        press(&engine, dialog).await.unwrap();
        engine.save(file, text);
        assert!(press(&engine, dialog).await.unwrap_err().is_denied(), "{text}");
        assert_eq!(engine.actions().len(), 1);
    }
}
