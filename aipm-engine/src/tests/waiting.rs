//! A wait on a window ends when its condition holds, and not before.

use std::time::Duration;

use aipm_client::api::{ReadWindow, SendKeys, Waited};
use aipm_client::{Hwnd, Until, Window};

use super::engine::TestEngine;
use crate::platform::Existence;
use crate::platform::memory::World;

const BUILD: &str = "Window Build\n Document Log";

/// Waits for up to 10 s, and changes the world after one.
pub(super) async fn wait_while(
    engine: &TestEngine,
    until: Until,
    change: impl FnOnce(&mut World),
) -> Waited {
    let later = async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        engine.change(change);
    };
    tokio::join!(engine.send(until.timeout(Duration::from_secs(10))), later).0.unwrap()
}

#[tokio::test(start_paused = true)]
async fn only_a_line_after_the_cursor_counts() {
    let engine = TestEngine::with(BUILD);
    engine.world().set_text("Log", "start\nerror: old");
    let cursor = engine.send(ReadWindow::new(engine.window())).await.unwrap().cursor.unwrap();
    let until = || Until::text_contains(engine.window(), "error").since(cursor.clone());
    let print = |text| move |world: &mut World| world.set_text("Log", text);

    assert!(!wait_while(&engine, until(), print("start\nerror: old\nmore")).await.satisfied);
    let waited = wait_while(&engine, until(), print("start\nerror: old\nmore\nerror: new")).await;
    assert_eq!(waited.line.as_deref(), Some("error: new"));
}

#[tokio::test(start_paused = true)]
async fn a_new_title_does_not_pass_for_closing() {
    let engine = TestEngine::with(BUILD);
    let until = Until::window_closed(Window::titled("Build"));
    let waited = wait_while(&engine, until, |world| world.windows[0].title = "Done".into()).await;
    assert_eq!((waited.satisfied, waited.was_present), (false, Some(true)));

    let until = Until::window_closed(Window::titled("Done"));
    assert!(wait_while(&engine, until, |world| world.close(Hwnd(1))).await.satisfied);
}

#[tokio::test(start_paused = true)]
async fn an_element_is_waited_for_in_a_window_that_is_yet_to_open() {
    let engine = TestEngine::with(BUILD);
    let until = Until::element_appears(Window::titled("Question"), "Yes");
    let waited = wait_while(&engine, until, |it| _ = it.open("Window Question\n Button Yes")).await;
    assert_eq!(waited.element.unwrap().name, "Yes");
}

#[tokio::test(start_paused = true)]
async fn after_an_unknown_cursor_only_what_comes_counts() {
    let engine = TestEngine::with(BUILD);
    engine.world().set_text("Log", "error: old");
    let until = Until::text_contains(engine.window(), "error").since("gone".to_owned().into());
    let waited =
        wait_while(&engine, until, |it| it.set_text("Log", "error: old\nerror: new")).await;
    assert_eq!((waited.line.as_deref(), waited.reset), (Some("error: new"), true));
}

#[tokio::test(start_paused = true)]
async fn the_echo_of_a_command_does_not_end_a_wait_that_is_under_way() {
    let engine = TestEngine::with("Window Shell\n Edit Screen");
    engine.change(|world| {
        let screen = world.named("Screen");
        (screen.traits.terminal, screen.states.focused) = (true, true);
        world.set_text("Screen", "me> ");
    });
    let until = Until::text_contains(engine.window(), "finished");
    let waiting =
        wait_while(&engine, until, |it| it.set_text("Screen", "me> echo finished\nfinished"));
    let typing = engine.send(SendKeys::new(engine.window()).text("echo finished"));
    let (waited, typed) = tokio::join!(waiting, typing);
    assert!(typed.unwrap().ok);
    assert_eq!(waited.line.as_deref(), Some("finished"));
}

#[tokio::test(start_paused = true)]
async fn a_busy_app_is_waited_for_and_named_by_a_timeout() {
    let engine = TestEngine::with(BUILD);
    engine.change(|world| {
        world.set_text("Log", "finished");
        world.is_busy = true;
    });
    let until = || Until::text_contains(engine.window(), "finished");
    let waited = wait_while(&engine, until(), |_| {}).await;
    assert!(!waited.satisfied && waited.note.unwrap().contains("does not answer"));
    let waited = wait_while(&engine, until(), |world| world.is_busy = false).await;
    assert_eq!((waited.satisfied, waited.note), (true, None));
}

#[tokio::test(start_paused = true)]
async fn an_unlisted_window_is_closed_only_once_it_stays_off_the_screen() {
    let closes = async |existence, comes_back: bool| {
        let engine = TestEngine::with(BUILD);
        let window = engine.change(|world| {
            world.unlisted.insert(Hwnd(1), existence);
            world.windows.pop()
        });
        let until = Until::window_closed(engine.window()).or_element_gone("Log");
        let back = window.filter(|_| comes_back);
        wait_while(&engine, until, |world| world.windows.extend(back)).await.satisfied
    };
    assert!(!closes(Existence::Withdrawn, true).await);
    assert!(!closes(Existence::Shown, false).await);
    assert!(closes(Existence::Withdrawn, false).await);
    assert!(closes(Existence::Gone, true).await);
}

#[tokio::test(start_paused = true)]
async fn a_wait_stays_with_its_window_and_a_timeout_says_how_to_go_on() {
    let engine = TestEngine::with(BUILD);
    let cursor = engine.send(ReadWindow::new(engine.window())).await.unwrap().cursor.unwrap();
    let until = Until::text_contains(Window::titled("Build"), "error").since(cursor.clone());
    let waited = wait_while(&engine, until, |world| {
        world.windows[0].title = "Linking".into();
        world.set_text("Log", "more");
        world.open("Window Build\n Text error");
    });
    let waited = waited.await;
    assert_eq!((waited.satisfied, waited.hwnd), (false, Some(Hwnd(1))));
    assert_ne!(waited.cursor.unwrap(), cursor);
}

#[tokio::test(start_paused = true)]
async fn a_text_that_is_too_long_to_search_is_declared() {
    let engine = TestEngine::with(BUILD);
    engine.world().set_text("Log", &format!("first\n{}", "x".repeat(2_000_000)));
    let until = Until::text_contains(engine.window(), "first").timeout(Duration::from_secs(1));
    let waited = engine.send(until).await.unwrap();
    assert!(!waited.satisfied && waited.note.unwrap().contains("Not all was searched"));
}

#[tokio::test(start_paused = true)]
async fn a_block_whose_text_is_in_no_name_is_not_taken_for_gone() {
    let engine = TestEngine::with("Window Page\n Group");
    engine.world().named("").traits.has_text = true;
    engine.world().set_text("", "Loading");
    let until = Until::element_gone(engine.window(), "Loading");
    let waited = wait_while(&engine, until, |world| world.set_text("", "Done")).await;
    assert_eq!((waited.satisfied, waited.was_present), (true, Some(true)));
}
