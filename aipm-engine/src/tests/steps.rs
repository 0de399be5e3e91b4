//! A list of steps does what its single calls would, in the window that a person would be in.

use std::time::Duration;

use aipm_client::api::{Intent, Step, Steps, StepsDone};
use aipm_client::{Element, ErrorKind, Pid, Result, Until, Window};
use serde_json::json;
use tokio::time::sleep;

use super::engine::TestEngine;
use super::gate::ledger;

const EDITOR: &str = "Window Notes\n Edit Body\n Button Save\n Button Export…\n CheckBox Wrap";
const DIALOG: &str = "Dialog Export\n Edit File name\n Button Save";

fn click(name: &str) -> Step {
    Step::click(Element::named(name))
}

async fn run(engine: &TestEngine, steps: impl Into<Vec<Step>>) -> Result<StepsDone> {
    engine.send(Steps::new(engine.window(), steps)).await
}

async fn after(millis: u64) {
    sleep(Duration::from_millis(millis)).await;
}

#[tokio::test(start_paused = true)]
async fn steps_follow_a_slow_dialog_and_come_back() {
    let engine = TestEngine::with(EDITOR);
    let app = async {
        after(2000).await;
        let dialog = engine.change(|world| world.open(DIALOG));
        engine.world().frames[1][2].label = "Save:".into();
        while engine.actions().len() < 2 {
            after(10).await;
        }
        after(400).await;
        engine.change(|world| world.close(dialog));
    };
    let wrap = Step::act(Intent::Check).element(Element::named("Wrap"));
    let (reply, ()) = tokio::join!(run(&engine, [click("Export…"), click("Save"), wrap]), app);
    assert_eq!(serde_json::to_value(reply.unwrap()).unwrap(), json!({"done": 3}));
    assert_eq!(engine.actions(), ["click Export…", "click Save:", "click Wrap"]);
}

#[tokio::test(start_paused = true)]
async fn a_read_is_not_of_the_dialog_that_was_just_answered() {
    let engine = TestEngine::with(EDITOR);
    let app = async {
        after(100).await;
        let dialog = engine.change(|world| world.open(DIALOG));
        while engine.actions().len() < 2 {
            after(10).await;
        }
        after(600).await;
        engine.change(|world| world.close(dialog));
    };
    let (reply, ()) =
        tokio::join!(run(&engine, [click("Export…"), click("Save"), Step::read()]), app);
    let read = reply.unwrap().results.pop().and_then(|result| result.read).unwrap();
    assert!(read.text.contains("Wrap"), "{read:?}");
}

#[tokio::test(start_paused = true)]
async fn a_step_waits_for_its_element_to_be_enabled() {
    let engine = TestEngine::with(EDITOR);
    engine.world().named("Save").states.disabled = true;
    let app = async {
        after(3000).await;
        engine.change(|world| world.named("Save").states.disabled = false);
    };
    assert_eq!(tokio::join!(run(&engine, [click("Save")]), app).0.unwrap().done, 1);
}

#[tokio::test(start_paused = true)]
async fn another_document_of_the_app_is_never_followed() {
    let engine = TestEngine::with(EDITOR);
    let first = engine.world().windows[0].hwnd;
    let second = engine.change(|world| world.open("Window Letter\n Button Send\n Button Save"));
    let refusal = run(&engine, [click("Send")]).await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::ElementNotFound);

    engine.before("click", move |world| world.close(second));
    let refusal =
        engine.send(Steps::new(second, [click("Send"), click("Save")])).await.unwrap_err();
    assert_eq!((refusal.kind(), engine.actions().len()), (ErrorKind::WindowNotFound, 0));
    run(&engine, [click("Save").window(first)]).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn steps_that_begin_in_a_dialog_go_on_in_its_parent() {
    let engine = TestEngine::with(EDITOR);
    let dialog = engine.change(|world| world.open(DIALOG));
    engine.before("click", move |world| world.close(dialog));
    let steps = Steps::new(Window::titled("Export"), [click("Save"), click("Wrap")]);
    engine.send(steps).await.unwrap();
    assert_eq!(engine.actions(), ["click Wrap"]);
}

#[tokio::test(start_paused = true)]
async fn a_failure_ends_the_list_and_keeps_what_came_before() {
    let engine = TestEngine::with(EDITOR);
    let fill = Step::type_into(Element::named("Body"), "Hello");
    let never = Step::wait(Until::new().or_text_contains("Goodbye"));
    let error = run(&engine, [fill, Step::read(), never, click("Save")]).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WaitTimedOut);
    assert!(error.message().starts_with("step 3 of 4: "), "{error}");
    let progress = error.steps_done().unwrap();
    assert_eq!((progress.done, progress.results[0].step), (2, 2));
    assert!(progress.results[0].read.as_ref().unwrap().text.contains("Hello"));
    assert_eq!(engine.actions(), ["set Body"]);
}

#[tokio::test(start_paused = true)]
async fn a_bad_list_is_refused_whole_and_the_step_is_named() {
    let engine = TestEngine::with(EDITOR);
    for bad in [
        json!({"intent": "fly"}),
        json!({"intent": "click"}),
        json!({"intent": "click", "role": "Buton"}),
        json!({"intent": "click", "name_contains": "Save", "colour": "hunter2"}),
        json!({"intent": "type", "name_contains": "Body"}),
        json!({"intent": "type", "name_contains": "Body", "text": "hunter2", "key": "hunter2"}),
        json!({"intent": "keys", "text": "hunter2\u{1b}"}),
        json!({"intent": "wait"}),
        json!({"intent": "wait", "text_matches": "hunter2("}),
        json!({"intent": "read", "range": "hunter2"}),
        json!("hunter2"),
    ] {
        let body = json!({"steps": [{"intent": "click", "name_contains": "Save"}, bad]});
        let error = engine.answer_with::<Steps>("hwnd=1", &body.to_string()).await.unwrap_err();
        assert!(error.message().starts_with("step 2 of 2: "), "{bad}: {error}");
        assert!(error.steps_done().is_none() && !error.to_string().contains("hunter2"), "{error}");
    }
    assert!(run(&engine, vec![click("Save"); 51]).await.is_err());
    assert!(engine.actions().is_empty());
}

#[tokio::test(start_paused = true)]
async fn each_step_passes_the_gate_as_the_owner_of_its_window() {
    let engine = TestEngine::with(EDITOR);
    let bank = engine.change(|world| world.open("Window Bank\n Button Pay"));
    let owner = engine.world().windows[0].owner.as_mut().map(|owner| {
        (owner.app, owner.names) = ("bank".into(), vec!["bank".into()]);
    });
    assert!(owner.is_some());
    let error = run(&engine, [click("Save"), click("Pay").window(bank)]).await.unwrap_err();
    assert_eq!((error.kind(), error.steps_done().unwrap().done), (ErrorKind::ActionDenied, 1));
    assert_eq!(engine.actions(), ["click Save"]);
}

#[tokio::test(start_paused = true)]
async fn a_pause_stops_the_list_and_says_how_far_it_got() {
    let engine = TestEngine::with(EDITOR);
    let person = async {
        after(1000).await;
        engine.save("paused", "");
    };
    let steps = [click("Save"), Step::wait(Until::new().or_text_contains("Done")), click("Wrap")];
    let error = tokio::join!(run(&engine, steps), person).0.unwrap_err();
    assert_eq!((error.kind(), error.steps_done().unwrap().done), (ErrorKind::Paused, 1));
}

#[tokio::test(start_paused = true)]
async fn a_wait_sees_a_dialog_that_opens_during_it() {
    let engine = TestEngine::with(EDITOR);
    let app = async {
        after(1000).await;
        engine.change(|world| world.open(DIALOG));
    };
    let wait = Step::wait(Until::new().or_element_appears("File name"));
    assert_eq!(tokio::join!(run(&engine, [wait]), app).0.unwrap().done, 1);
}

#[tokio::test(start_paused = true)]
async fn a_cancel_lets_the_running_step_finish_and_begins_no_other() {
    let engine = TestEngine::with(EDITOR);
    let (begun, has_begun) = tokio::sync::oneshot::channel();
    engine.before("set_text", move |_| _ = begun.send(()));
    engine.world().reporting_delay = Duration::from_millis(300);
    let steps = [Step::type_into(Element::named("Body"), "whole"), click("Save")];
    tokio::select! {
        biased;
        _ = has_begun => {}
        reply = run(&engine, steps) => panic!("it ended first: {reply:?}"),
    }
    after(10_000).await;
    assert_eq!(
        (ledger(&engine), engine.actions().len()),
        (vec![json!("started"), json!("succeeded")], 1)
    );
}

#[tokio::test(start_paused = true)]
async fn a_look_that_outlasts_the_deadline_is_not_the_last() {
    let engine = TestEngine::with(EDITOR);
    let app = async {
        while engine.actions().is_empty() {
            after(10).await;
        }
        engine.world().snapshot_time = Steps::ELEMENT_TIMEOUT * 2;
        engine.before("snapshot", |world| {
            world.snapshot_time = Duration::ZERO;
            world.open("Dialog Format\n Button Keep");
        });
    };
    tokio::join!(run(&engine, [click("Save"), click("Keep")]), app).0.unwrap();
    assert_eq!(engine.actions(), ["click Save", "click Keep"]);
}

#[tokio::test(start_paused = true)]
async fn steps_never_go_on_in_another_process_that_got_the_hwnd() {
    let engine = TestEngine::with(EDITOR);
    engine.before("click", |world| world.windows[0].owner.as_mut().unwrap().pid = Pid(8));
    let refusal = run(&engine, [click("Save"), click("Wrap")]).await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::WindowNotFound, "{refusal}");
    assert_eq!(engine.actions(), ["click Save"]);
}
