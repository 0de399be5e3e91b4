//! Several agents in one app, and lists that run out of time.

use std::time::Duration;

use aipm_client::api::{Invoke, Step, Steps, StepsDone};
use aipm_client::{Element, ErrorKind, Result, Until, Window};
use serde_json::json;
use tokio::time::sleep;

use super::engine::TestEngine;

const FORM: &str = "Window Form\n Button One\n Button Two\n Button Three\n Button Four";

fn click(name: &str) -> Step {
    Step::click(Element::named(name))
}

fn wait_for_window(title: &str) -> Step {
    Step::wait(Until::window_titled(title).timeout(Until::LONGEST_CALL))
}

async fn after<T>(seconds: u64, work: impl Future<Output = T>) -> T {
    sleep(Duration::from_secs(seconds)).await;
    work.await
}

async fn run(engine: &TestEngine, steps: impl Into<Vec<Step>>) -> Result<StepsDone> {
    engine.send(Steps::new(engine.window(), steps)).await
}

async fn open(engine: &TestEngine, title: &str) {
    engine.open_of("clock", 99, &format!("Window {title}"));
}

#[tokio::test(start_paused = true)]
async fn lists_and_actions_wait_for_a_list_in_the_order_in_which_they_came() {
    let engine = TestEngine::with(FORM);
    let (first, second, action, third, ()) = tokio::join!(
        run(&engine, [click("One"), wait_for_window("Go"), click("One")]),
        after(1, run(&engine, [click("Two"), click("Two")])),
        after(2, engine.send(Invoke::new(engine.window(), Element::named("Three")))),
        after(3, run(&engine, [click("Four")])),
        after(4, open(&engine, "Go")),
    );
    assert_eq!([first, second, third].map(|reply| reply.unwrap().done), [3, 2, 1]);
    assert!(action.unwrap().ok);
    let order = ["One", "One", "Two", "Two", "Three", "Four"];
    assert_eq!(engine.actions(), order.map(|name| format!("click {name}")));
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_does_not_come_is_refused_and_reading_takes_none() {
    let engine = TestEngine::with(FORM);
    let (holder, list, action, read, ()) = tokio::join!(
        run(&engine, [click("One"), wait_for_window("Go")]),
        after(1, run(&engine, [click("Two")])),
        after(1, engine.send(Invoke::new(engine.window(), Element::named("Three")))),
        after(1, run(&engine, [Step::read()])),
        after(45, open(&engine, "Go")),
    );
    assert_eq!([holder, read].map(|reply| reply.unwrap().done), [2, 1]);
    let (list, action) = (list.unwrap_err(), action.unwrap_err());
    assert_eq!((list.kind(), list.steps_done().unwrap().done), (ErrorKind::AppBusy, 0));
    assert_eq!((action.kind(), &action.details()["agent"]), (ErrorKind::AppBusy, &json!("test")));
    assert_eq!(engine.actions(), ["click One"]);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_list_gives_up_its_app_and_its_place() {
    let engine = TestEngine::with(FORM);
    let cancelled =
        |seconds, steps| tokio::time::timeout(Duration::from_secs(seconds), run(&engine, steps));
    let (_, _, last) = tokio::join!(
        cancelled(4, vec![click("One"), wait_for_window("Never")]),
        after(1, async { cancelled(1, vec![click("Two")]).await }),
        after(3, run(&engine, [click("Three")])),
    );
    assert_eq!(last.unwrap().done, 1);
    assert_eq!(engine.actions(), ["click One", "click Three"]);
}

/// Both lists need the editor and the mailer, in opposite order.
#[tokio::test(start_paused = true)]
async fn lists_across_the_same_two_apps_both_finish() {
    let engine = TestEngine::with(FORM);
    engine.save("actions.cfg", "actions = on\nallow = editor, mailer");
    let mail = engine.open_of("mailer", 8, "Window Mail\n Button Send");
    let send = || click("Send").window(mail);
    let (one, other, ()) = tokio::join!(
        run(&engine, [click("One"), wait_for_window("Go"), send()]),
        after(1, run(&engine, [send(), click("Two")])),
        after(2, open(&engine, "Go")),
    );
    assert_eq!([one, other].map(|reply| reply.unwrap().done), [3, 2]);
    assert_eq!(engine.actions(), ["click One", "click Send", "click Send", "click Two"]);
}

/// Each needs a window of the other's app, which is not open when it begins.
#[tokio::test(start_paused = true)]
async fn of_two_lists_that_come_to_wait_for_each_other_one_finishes() {
    let engine = TestEngine::with(FORM);
    engine.save("actions.cfg", "actions = on\nallow = editor, mailer");
    let mail = engine.open_of("mailer", 8, "Window Mail\n Button Send");
    let later = |first, title| {
        [click(first), wait_for_window(title), click("Close").window(Window::titled(title))]
    };
    let (one, other, _, _) = tokio::join!(
        run(&engine, later("One", "Draft")),
        engine.send(Steps::new(mail, later("Send", "Letter"))),
        after(2, async { engine.open_of("mailer", 8, "Window Draft\n Button Close") }),
        after(5, async { engine.change(|world| world.open("Window Letter\n Button Close")) }),
    );
    let refusal = other.unwrap_err();
    assert_eq!((refusal.kind(), refusal.steps_done().unwrap().done), (ErrorKind::AppBusy, 2));
    assert_eq!(one.unwrap().done, 3);
}

#[tokio::test(start_paused = true)]
async fn a_list_that_runs_out_of_time_says_where_to_go_on() {
    let engine = TestEngine::with(FORM);
    let steps = [click("One"), wait_for_window("Go"), wait_for_window("Never"), click("Two")];
    let list = Steps::new(Window::titled("Form"), steps).timeout(Until::LONGEST_CALL);
    let error = tokio::join!(engine.send(list), after(30, open(&engine, "Go"))).0.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitReached);
    assert_eq!(error.advice(), "Send the steps from number 3 on in a new call.");
    let progress = error.steps_done().unwrap();
    assert_eq!(
        (progress.done, progress.results.len(), &error.details()["hwnd"]),
        (2, 1, &json!(1))
    );
    assert_eq!(engine.actions(), ["click One"]);
}

#[tokio::test(start_paused = true)]
async fn done_counts_every_action_that_happens_whenever_the_time_runs_out() {
    for seconds in 1..=8 {
        let engine = TestEngine::with(FORM);
        engine.world().snapshot_time = Duration::from_millis(700);
        let list = Steps::new(engine.window(), vec![click("One"); 20]);
        let error = engine.send(list.timeout(Duration::from_secs(seconds))).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LimitReached);
        sleep(Duration::from_secs(30)).await;
        assert_eq!(error.steps_done().unwrap().done as usize, engine.actions().len(), "{seconds}");
    }
}
