//! A list of steps enters the dialogs that it has reason to expect, and stops at any other.

use std::time::Duration;

use aipm_client::api::{Find, Invoke, Step, Steps, StepsDone};
use aipm_client::{Element, ErrorKind, Result, Until, Window};
use tokio::time::sleep;

use super::engine::TestEngine;
use crate::model::Presence;
use crate::platform::memory::World;

const FORM: &str = "Window Form\n Edit Amount\n Button Apply\n Button OK\n Text Busy";
const UPDATE: &str = "Dialog Update\n Text Restart now?\n Button OK:\n Button Later";

/// A form, and a way to make its app ask about an update.
type Form = (TestEngine, fn(&mut World));

/// One asks in a window, and the other inside the form's own.
fn forms() -> [Form; 2] {
    let page = TestEngine::with(&format!("{FORM}\n {}", UPDATE.replace('\n', "\n ")));
    (5..9).for_each(|id| page.world().frames[0][id].presence = Presence::Closed);
    // A page's closed dialog has no buttons to find.
    page.world().frames[0][8].label.clear();
    let show = |world: &mut World| {
        (5..9).for_each(|id| world.frames[0][id].presence = Presence::Shown);
        world.frames[0][8].label = "Later".into();
    };
    [(TestEngine::with(FORM), |world| _ = world.open(UPDATE)), (page, show)]
}

fn click(name: &str) -> Step {
    Step::click(Element::named(name))
}

fn until_ready() -> Step {
    Step::wait(Until::new().or_text_contains("Ready"))
}

/// The app asks after this many milliseconds, and is ready after five seconds.
async fn run(
    (engine, ask): &Form,
    asks_after: u64,
    steps: impl Into<Vec<Step>>,
) -> Result<StepsDone> {
    let app = async {
        sleep(Duration::from_millis(asks_after)).await;
        engine.change(*ask);
        sleep(Duration::from_millis(5000 - asks_after)).await;
        engine.change(|world| world.named("Busy").label = "Ready".into());
    };
    tokio::join!(engine.send(Steps::new(Window::titled("Form"), steps).observe(true)), app).0
}

#[tokio::test(start_paused = true)]
async fn a_dialog_that_opens_during_a_wait_stops_the_list_and_is_shown() {
    let enter = Step::press("enter");
    for (first, last) in [
        (Step::type_into(Element::named("Amount"), "5"), click("OK")),
        (click("Apply"), click("OK")),
        (click("Apply"), click("Later")),
        (click("Apply"), enter),
    ] {
        for form in forms() {
            let error =
                run(&form, 2000, [first.clone(), until_ready(), last.clone()]).await.unwrap_err();
            assert_eq!(
                (error.kind(), error.steps_done().unwrap().done),
                (ErrorKind::TargetCovered, 2)
            );
            let dialog = error.dialog().unwrap();
            assert!(dialog.title == "Update" && dialog.outline.unwrap().contains("Restart now?"));

            let again = form.0.send(Steps::new(Window::titled("Form"), [last.clone()])).await;
            assert!(again.unwrap_err().dialog().is_some());
            assert_eq!(form.0.actions().len(), 1);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_dialog_that_opens_while_the_steps_own_button_is_disabled_is_a_surprise() {
    for form in forms() {
        form.0.world().named("OK").states.disabled = true;
        assert!(
            run(&form, 2000, [click("Apply"), click("OK")]).await.unwrap_err().dialog().is_some()
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_dialog_is_entered_when_it_was_opened_awaited_or_named() {
    let asks = || Step::wait(Until::new().or_text_contains("Restart"));
    for (asks_after, steps) in [
        (500, vec![click("Apply"), until_ready(), click("OK")]),
        (2000, vec![asks(), click("OK")]),
        (2000, vec![until_ready(), click("OK").within("Restart now")]),
    ] {
        for form in forms() {
            run(&form, asks_after, steps.clone()).await.unwrap();
            assert_eq!(form.0.actions().last().unwrap(), "click OK:");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_dialog_that_comes_late_with_what_a_step_lacks_is_entered_and_told_of() {
    for form in forms() {
        let reply = run(&form, 2000, [click("Apply"), click("Later")]).await.unwrap();
        let note = reply.results[0].acted.as_ref().and_then(|done| done.note.as_deref());
        assert!(note.unwrap().contains("\"Update\""), "{reply:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_dialog_that_is_open_at_the_start_is_entered_once_it_was_read() {
    for (engine, ask) in forms() {
        engine.change(ask);
        let answer = || engine.send(Steps::new(Window::titled("Form"), [click("OK")]));
        let dialog = answer().await.unwrap_err().dialog().unwrap();
        engine.send(Find::new(dialog.hwnd)).await.unwrap();
        answer().await.unwrap();
        assert_eq!(engine.actions(), ["click OK:"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_document_that_opens_meanwhile_is_neither_entered_nor_in_the_way() {
    let open: fn(&mut World) = |world| _ = world.open("Window Letter\n Button OK:");
    let form = (TestEngine::with(FORM), open);
    run(&form, 2000, [until_ready(), click("OK")]).await.unwrap();
    assert_eq!(form.0.actions(), ["click OK"]);
}

#[tokio::test(start_paused = true)]
async fn a_dialog_that_opens_between_a_steps_look_and_its_click_is_not_answered() {
    let mut stopped = 0;
    for looks_before in 0..5 {
        let [_, (engine, ask)] = forms();
        (0..looks_before).for_each(|_| engine.before("snapshot", |_| {}));
        engine.before("snapshot", ask);
        match engine.send(Steps::new(Window::titled("Form"), [click("OK")])).await {
            Ok(_) => assert_eq!(engine.actions(), ["click OK"], "after {looks_before}"),
            Err(error) => stopped += u32::from(error.dialog().is_some()),
        }
    }
    assert!(stopped >= 2, "{stopped}");
}

#[tokio::test(start_paused = true)]
async fn a_button_that_is_enabled_only_behind_a_new_dialog_is_not_clicked() {
    for (engine, ask) in forms() {
        engine.world().named("Apply").states.disabled = true;
        let app = async {
            sleep(Duration::from_millis(300)).await;
            engine.change(|world| world.named("Apply").states.disabled = false);
            engine.change(ask);
        };
        let click = Invoke::new(engine.window(), Element::named("Apply"));
        let (outcome, ()) = tokio::join!(engine.send(click), app);
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::TargetCovered);
        assert!(engine.actions().is_empty());
    }
}
