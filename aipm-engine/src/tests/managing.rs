//! A window is closed, moved or resized only if that is allowed, and is read back.

use aipm_client::api::{ManageWindow, WindowAction};
use aipm_client::{ErrorKind, Rect};

use super::engine::TestEngine;
use super::gate::ledger;

const EDITOR: &str = "Window Notes\n Button Open";

fn request(engine: &TestEngine, action: WindowAction) -> ManageWindow {
    ManageWindow::new(engine.window(), action)
}

#[tokio::test(start_paused = true)]
async fn a_close_needs_the_app_allowed_and_is_on_record() {
    let engine = TestEngine::with(EDITOR);
    engine.save("actions.cfg", "actions = on\nallow = other");
    let close = request(&engine, WindowAction::Close);
    assert_eq!(engine.send(close.clone()).await.unwrap_err().kind(), ErrorKind::ActionDenied);
    assert!(engine.actions().is_empty());

    engine.save("actions.cfg", "actions = on\nallow = editor");
    assert_eq!(engine.send(close).await.unwrap().closed, Some(true));
    assert_eq!(ledger(&engine), ["denied", "started", "succeeded"]);
}

#[tokio::test(start_paused = true)]
async fn a_question_is_reported_and_left_unanswered() {
    let engine = TestEngine::with(EDITOR);
    engine.world().ignores_actions = true;
    engine.before("change", |world| _ = world.open("Dialog Save changes?\n Button Discard"));
    let reply = engine.send(request(&engine, WindowAction::Close)).await.unwrap();
    assert_eq!(reply.closed, Some(false));
    let dialog = reply.observed.unwrap().windows_opened.remove(0);
    assert!(dialog.outline.unwrap().contains("Button 'Discard'"));
    assert_eq!(engine.actions(), ["Close"]);
}

#[tokio::test(start_paused = true)]
async fn what_is_ignored_is_an_error() {
    use WindowAction::*;
    let engine = TestEngine::with(EDITOR);
    engine.world().ignores_actions = true;
    let others = [Close, Minimize, Maximize].map(|action| request(&engine, action));
    for request in others.into_iter().chain([request(&engine, Move).x(5)]) {
        let error = engine.send(request).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WindowChangeNotApplied);
    }
}

#[tokio::test(start_paused = true)]
async fn a_move_keeps_the_sides_left_out_and_needs_a_restored_window() {
    let engine = TestEngine::with(EDITOR);
    let shift = request(&engine, WindowAction::Move).x(-30).h(200);
    engine.send(request(&engine, WindowAction::Maximize)).await.unwrap();
    assert_eq!(engine.send(shift.clone()).await.unwrap_err().next_action(), "Restore it first.");

    engine.send(request(&engine, WindowAction::Restore)).await.unwrap();
    let window = engine.send(shift).await.unwrap().window.unwrap();
    assert_eq!(window.rect, Some(Rect { x: -30, y: 0, w: 400, h: 200 }));
}

#[tokio::test(start_paused = true)]
async fn sides_go_with_a_move_and_have_bounds() {
    let engine = TestEngine::with(EDITOR);
    for query in ["action=move", "action=close&x=1", "action=move&w=0", "action=move&y=-40000"] {
        let error = engine.answer::<ManageWindow>(&format!("hwnd=1&{query}")).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidParams, "{query}");
    }
}
