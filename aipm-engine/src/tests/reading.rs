//! What a read gives, and what it never does.

use aipm_client::Element;
use aipm_client::api::{Find, GetTree, ReadWindow, SetValue};
use serde_json::json;

use super::engine::TestEngine;

#[tokio::test(start_paused = true)]
async fn a_password_is_never_asked_for() {
    let engine = TestEngine::with("Window Login\n Edit User\n Edit Password");
    engine.world().named("Password").states.password = true;
    engine.world().set_text("User", "zoe");
    engine
        .send(SetValue::new(engine.window(), Element::named("Password"), "canary"))
        .await
        .unwrap();
    let replies = [
        json!(engine.send(ReadWindow::new(engine.window())).await.unwrap()),
        json!(engine.send(GetTree::new(engine.window())).await.unwrap()),
        json!(engine.send(Find::new(engine.window())).await.unwrap()),
    ];
    for reply in replies.map(|reply| reply.to_string()) {
        assert!(reply.contains("zoe") && !reply.contains("canary"), "{reply}");
    }
    assert!(!engine.world().log.contains(&"read Password".to_owned()));
}

#[tokio::test(start_paused = true)]
async fn a_size_out_of_range_is_clamped_and_declared() {
    let engine = TestEngine::with("Window App\n Button OK");
    let reply = engine.answer::<GetTree>("hwnd=1&depth=99&max_nodes=0").await.unwrap();
    assert_eq!(reply["clamped"], json!({"depth": 30, "max_nodes": 1}));
    assert_eq!((&reply["depth"], &reply["nodes"]), (&json!(30), &json!(1)));
    assert!(engine.answer::<GetTree>("hwnd=1&depth=30").await.unwrap()["clamped"].is_null());
}
