//! Notifications are heard only while they are shared, and never give away a hidden app.

use std::time::Duration;

use aipm_client::api::{EventKind, RecentEvents};
use aipm_client::{ErrorKind, Result};

use super::engine::TestEngine;
use crate::platform::{Notification, Owner};

/// With a paused clock, this returns when nothing else can go on.
async fn idle() {
    tokio::time::sleep(Duration::from_secs(1)).await;
}

async fn summaries(engine: &TestEngine, request: RecentEvents) -> Result<Vec<String>> {
    idle().await;
    Ok(engine.send(request).await?.events.into_iter().filter_map(|it| it.summary).collect())
}

async fn listed(engine: &TestEngine) -> Vec<String> {
    summaries(engine, RecentEvents::new()).await.unwrap()
}

fn notify(engine: &TestEngine, sender: Option<Owner>, app: &str, summary: &str) {
    let notification =
        Notification { sender, app: app.into(), summary: summary.into(), body: "".into() };
    engine.world().listener.as_ref().unwrap().send(notification).unwrap();
}

#[tokio::test(start_paused = true)]
async fn nothing_listens_unless_they_are_shared_and_the_engine_runs() {
    for (file, text) in [("sharing.cfg", "notifications = off"), ("paused", "")] {
        let engine = TestEngine::with("Window Notes");
        engine.follow_notifications();
        let refusal = summaries(&engine, RecentEvents::new().kind(EventKind::Notification)).await;
        assert_eq!(refusal.unwrap_err().kind(), ErrorKind::ActionDenied);
        assert!(engine.world().listener.is_none());

        engine.save("sharing.cfg", "notifications = on");
        idle().await;
        notify(&engine, None, "Mail", "Lunch?");
        assert_eq!(listed(&engine).await, ["Lunch?"]);

        engine.save(file, text);
        assert!(listed(&engine).await.is_empty());
        assert!(engine.world().listener.as_ref().unwrap().is_closed());
    }
}

#[tokio::test(start_paused = true)]
async fn what_may_be_a_hidden_apps_is_left_out_and_not_kept() {
    let engine = TestEngine::with("Window Notes");
    engine.follow_notifications();
    engine.save("sharing.cfg", "notifications = on");
    idle().await;
    let editor = engine.world().windows[0].owner.clone();
    notify(&engine, editor.clone(), "Notes", "known");
    notify(&engine, editor.clone(), "Vault", "named");
    notify(&engine, None, "Notes", "relayed");
    assert_eq!(listed(&engine).await, ["known", "named", "relayed"]);

    engine.save("hidden.cfg", "hide = vault");
    assert_eq!(listed(&engine).await, ["known"]);
    engine.save("hidden.cfg", "hide = editor");
    notify(&engine, editor, "Notes", "while hidden");
    assert!(listed(&engine).await.is_empty());
    engine.save("hidden.cfg", "");
    assert_eq!(listed(&engine).await, ["known", "named", "relayed"]);
}
