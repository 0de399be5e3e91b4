//! The clipboard is off until it is switched on, and gives away no secret and no hidden app.

use std::time::SystemTime;

use aipm_client::ErrorKind::{self, ActionDenied, AppHidden, WriteNotVerified};
use aipm_client::Pid;
use aipm_client::api::Clipboard;

use super::engine::TestEngine;
use super::gate::ledger;
use crate::platform::{ClipboardOffer, Owner, Process};

async fn read(engine: &TestEngine) -> Result<Option<String>, ErrorKind> {
    engine.send(Clipboard::new()).await.map(|it| it.text).map_err(|it| it.kind())
}

async fn write(engine: &TestEngine, text: &str) -> Result<bool, ErrorKind> {
    engine.send(Clipboard::new().text(text)).await.map(|it| it.ok).map_err(|it| it.kind())
}

#[tokio::test(start_paused = true)]
async fn it_needs_its_switch_and_writing_needs_actions_too() {
    let engine = TestEngine::with("Window Notes");
    for doubtful in
        ["", "clipboard = off\nclipboard = on", "version = 2\nclipboard = on", "clipboard = x"]
    {
        engine.save("sharing.cfg", doubtful);
        assert_eq!(read(&engine).await, Err(ActionDenied), "{doubtful}");
        assert_eq!(write(&engine, "a").await, Err(ActionDenied));
    }
    engine.save("sharing.cfg", "clipboard = on");
    assert_eq!(read(&engine).await, Ok(None));
    assert_eq!(write(&engine, "a").await, Ok(true));
    engine.save("actions.cfg", "actions = off");
    assert_eq!(write(&engine, "b").await, Err(ActionDenied));
    assert_eq!(read(&engine).await, Ok(Some("a".into())));
    assert_eq!(
        ledger(&engine)[7..13],
        ["denied", "started", "succeeded", "started", "succeeded", "denied"]
    );
}

#[tokio::test(start_paused = true)]
async fn a_secret_and_what_may_be_a_hidden_apps_are_withheld() {
    let engine = TestEngine::with("Window Notes");
    engine.save("sharing.cfg", "clipboard = on");
    let known = engine.world().windows[0].owner.clone();
    let manager = known.clone().map(|it| Owner { app: "xfce4-clipman".into(), ..it });
    for (owner, is_secret, hidden, expected) in [
        (&known, false, "hide = other", Ok(())),
        (&None, false, "", Ok(())),
        (&known, true, "", Err(ActionDenied)),
        (&known, false, "hide = editor", Err(AppHidden)),
        (&None, false, "hide = other", Err(AppHidden)),
        (&manager, false, "", Ok(())),
        (&manager, false, "hide = other", Err(AppHidden)),
    ] {
        let offer = ClipboardOffer { owner: owner.clone(), is_secret, is_ours: false };
        engine.world().clipboard = Some((offer, "copied".into()));
        engine.save("hidden.cfg", hidden);
        assert_eq!(read(&engine).await, expected.map(|()| Some("copied".into())), "{hidden}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_copy_from_nobody_known_is_withheld_only_while_a_hidden_password_manager_runs() {
    let engine = TestEngine::with("Window Notes");
    engine.save("sharing.cfg", "clipboard = on");
    engine.world().clipboard = Some((ClipboardOffer::default(), "copied".into()));
    let names = vec!["bitwarden".into()];
    let vault = Process { pid: Pid(7), names, started: SystemTime::UNIX_EPOCH, stopped: false };
    engine.world().processes = vec![vault.clone()];
    assert_eq!(read(&engine).await, Err(AppHidden));
    engine.world().processes.clear();
    assert_eq!(read(&engine).await, Ok(Some("copied".into())));
    engine.world().processes = vec![vault];
    engine.save("hidden.cfg", "unhide = bitwarden");
    assert_eq!(read(&engine).await, Ok(Some("copied".into())));
}

#[tokio::test(start_paused = true)]
async fn a_write_is_read_back() {
    let engine = TestEngine::with("Window Notes");
    engine.save("sharing.cfg", "clipboard = on");
    engine.world().ignores_actions = true;
    assert_eq!(write(&engine, "a").await, Err(WriteNotVerified));
}
