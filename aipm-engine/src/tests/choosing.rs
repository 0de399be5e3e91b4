//! An action reaches the window and the element that were named, or none.

use std::time::Duration;

use aipm_client::api::{Act, Find, Intent, Invoke, ListWindows, ReadWindow};
use aipm_client::{Element, ErrorKind, Hwnd, Pid, Window};

use super::engine::TestEngine;
use crate::platform::memory::APP;

pub(super) fn click(window: Window, name: &str) -> Act {
    Act::new(window, Intent::Click).element(Element::named(name))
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
async fn a_window_titled_after_its_program_is_matched_without_a_wait() {
    for (title, waits) in [(APP, false), ("Form", true)] {
        let engine = TestEngine::with("Window Form\n Button Save");
        engine.world().frames[0][0].label.clear();
        engine.world().windows[0].title = title.into();
        let started = tokio::time::Instant::now();
        engine.send(click(engine.window(), "Save")).await.unwrap();
        assert_eq!(!started.elapsed().is_zero(), waits, "{title}");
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
        tokio::time::sleep(Duration::from_millis(100)).await;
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

#[tokio::test(start_paused = true)]
async fn an_hwnd_that_the_system_gave_to_another_app_is_refused_until_it_is_listed() {
    let engine = TestEngine::with("Window First\n Button OK");
    engine.send(ListWindows::new()).await.unwrap();
    let owner = engine.world().windows[0].owner.clone();
    engine.world().windows[0].owner.as_mut().unwrap().pid = Pid(8);
    engine.send(ListWindows::new()).await.unwrap();
    engine.world().windows[0].owner = owner;
    let refusal = engine.send(click(engine.window(), "OK")).await.unwrap_err();
    assert_eq!((refusal.kind(), engine.actions().len()), (ErrorKind::WindowNotFound, 0));

    engine.send(ListWindows::new()).await.unwrap();
    engine.send(click(engine.window(), "OK")).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_dialogs_controls_win_and_what_it_blocks_is_refused() {
    let engine = TestEngine::with(
        "Window App\n Button Delete\n Button Pay\n Dialog Sure\n  CheckBox Delete",
    );
    engine.send(click(engine.window(), "Delete")).await.unwrap();
    assert!(engine.world().frames[0][4].states.checked);
    let refusal = engine.send(click(engine.window(), "Pay")).await.unwrap_err();
    assert_eq!(refusal.message(), "the element is behind the modal dialog \"Sure\"");
    assert!(
        engine.send(ReadWindow::new(engine.window())).await.unwrap().note.unwrap().contains("Sure")
    );
    assert_eq!(engine.actions().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_modal_window_blocks_its_parent_but_not_itself() {
    let engine = TestEngine::with("Window App\n Button Pay");
    let dialog = engine.change(|world| world.open("Dialog Sure\n Button Yes"));
    let refusal = engine.send(click(engine.window(), "Pay")).await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::TargetCovered);
    engine.send(click(dialog.into(), "Yes")).await.unwrap();
    assert_eq!(engine.actions(), ["click Yes"]);
}

#[tokio::test(start_paused = true)]
async fn a_second_click_waits_until_the_first_is_reported() {
    click_twice_in_a_list(Duration::from_millis(350), Duration::from_secs(1)).await;
}

#[tokio::test(start_paused = true)]
async fn a_second_click_waits_for_a_list_that_is_drawn_when_its_app_is_idle() {
    click_twice_in_a_list(Duration::ZERO, Duration::from_millis(100)).await;
}

async fn click_twice_in_a_list(reporting_delay: Duration, changes_after: Duration) {
    let engine =
        TestEngine::with("Window List\n Button Delete a\n Button Delete b\n Button Delete c");
    engine.world().reporting_delay = reporting_delay;
    engine.send(click(engine.window(), "Delete a")).await.unwrap();
    let report_late = async {
        tokio::time::sleep(changes_after).await;
        assert_eq!(engine.actions().len(), 1);
        engine.change(|world| {
            (1..)
                .zip(["b", "c", "d"])
                .for_each(|(id, row)| world.frames[0][id].label = format!("Delete {row}"));
        });
    };
    tokio::join!(engine.send(click(engine.window(), "Delete b")), report_late).0.unwrap();
    assert_eq!(engine.actions(), ["click Delete a", "click Delete b"]);
}

#[tokio::test(start_paused = true)]
async fn a_name_is_looked_up_again_when_its_element_changes_before_the_click() {
    let engine = TestEngine::with("Window List\n Button Delete a\n Button Delete b");
    engine.before("element", |world| {
        world.frames[0][1].label = "Delete b".into();
        world.frames[0][2].label = "Delete c".into();
    });
    engine.send(click(engine.window(), "Delete b")).await.unwrap();
    assert_eq!(engine.actions(), ["click Delete b"]);
}

#[tokio::test(start_paused = true)]
async fn the_index_of_a_twin_dies_when_its_row_shows_something_else() {
    let row = |name| format!("\n ListItem\n  Text {name}\n  Button Remove");
    let engine = TestEngine::with(&format!("Window List{}{}", row("Invoice 1"), row("Invoice 2")));
    let found =
        engine.send(Find::new(engine.window()).name_contains("Remove")).await.unwrap().elements;
    engine.world().named("Invoice 1").label = "Invoice 51".into();
    let remove =
        async |at: usize| engine.send(Invoke::new(engine.window(), found[at].element_index)).await;
    assert_eq!(remove(0).await.unwrap_err().kind(), ErrorKind::ElementNotFound);
    remove(1).await.unwrap();
}
