//! An action reaches the window and the element that were named, or none.

use aipm_client::api::{Act, Find, Intent, Invoke};
use aipm_client::{Element, ErrorKind, Hwnd, Window};

use super::engine::TestEngine;

pub(super) fn click(window: Window, name: &str) -> Act {
    Act::new(window, Intent::Click).element(Element::named(name))
}

#[tokio::test(start_paused = true)]
async fn an_ambiguous_name_is_refused_by_intent_and_counted_by_invoke() {
    let engine = TestEngine::with("Window App\n Button Save as\n Button Save all");
    let refusal = engine.send(click(engine.window(), "Save")).await.unwrap_err();
    assert_eq!((refusal.kind(), refusal.candidates().len()), (ErrorKind::Ambiguous, 2));
    assert!(engine.actions().is_empty());

    let done = engine.send(Invoke::new(engine.window(), Element::named("Save"))).await.unwrap();
    assert_eq!((done.matches, engine.actions()), (Some(2), vec!["click Save as".to_owned()]));
}

#[tokio::test(start_paused = true)]
async fn an_index_dies_when_its_element_becomes_another() {
    let engine = TestEngine::with("Window App\n Button Keep");
    let index = engine.send(Find::new(engine.window())).await.unwrap().elements[0].element_index;
    engine.world().named("Keep").label = "Erase".into();
    let refusal = engine.send(Invoke::new(engine.window(), index)).await.unwrap_err();
    assert_eq!((refusal.kind(), engine.actions().len()), (ErrorKind::ElementNotFound, 0));
}

#[tokio::test(start_paused = true)]
async fn an_index_works_only_in_its_own_window() {
    let engine = TestEngine::with("Window One\n Button OK");
    let other = engine.change(|world| world.open("Window Two\n Button OK"));
    let index = engine.send(Find::new(engine.window())).await.unwrap().elements[0].element_index;
    let refusal = engine.send(Invoke::new(other, index)).await.unwrap_err();
    assert_eq!((refusal.kind(), engine.actions().len()), (ErrorKind::ElementNotFound, 0));
}

#[tokio::test(start_paused = true)]
async fn a_button_that_is_enabled_a_moment_later_is_waited_for() {
    let engine = TestEngine::with("Window App\n Button Send");
    engine.world().named("Send").states.disabled = true;
    let refusal = engine.send(click(engine.window(), "Send")).await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::ElementDisabled);

    engine.before("element", |world| world.named("Send").states.disabled = false);
    engine.send(click(engine.window(), "Send")).await.unwrap();
    assert_eq!(engine.actions(), ["click Send"]);
}

/// The app closes its window and opens the next, after the engine has listed the first.
#[tokio::test(start_paused = true)]
async fn an_hwnd_never_reaches_the_window_that_replaced_it() {
    for next in ["Window Second\n Button OK", "Window First\n Button OK"] {
        let engine = TestEngine::with("Window First\n Button OK");
        engine.before("frames", move |world| {
            world.close(Hwnd(1));
            world.open(next);
        });
        let refusal = engine.send(click(engine.window(), "OK")).await.unwrap_err();
        assert_eq!((refusal.kind(), engine.actions().len()), (ErrorKind::WindowNotFound, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn an_hwnd_never_reaches_a_new_frame_while_the_window_list_lags() {
    let engine = TestEngine::with("Window First\n Button OK");
    let stale = engine.world().windows.clone();
    engine.change(|world| {
        world.close(Hwnd(1));
        world.open("Window Second\n Button OK");
    });
    let current = std::mem::replace(&mut engine.world().windows, stale);
    let catch_up = async {
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        engine.world().windows = current;
    };
    let (outcome, ()) = tokio::join!(engine.send(click(engine.window(), "OK")), catch_up);
    assert_eq!(
        (outcome.unwrap_err().kind(), engine.actions().len()),
        (ErrorKind::WindowNotFound, 0)
    );
}

#[tokio::test(start_paused = true)]
async fn a_frame_with_another_title_is_used_when_it_is_the_only_one() {
    let engine = TestEngine::with("Window Calculator\n Button OK");
    engine.world().frames[0][0].label.clear();
    engine.send(click(engine.window(), "OK")).await.unwrap();
    assert_eq!(engine.actions(), ["click OK"]);
}
