//! A wait ends when its condition holds, and not before.

use std::time::{Duration, SystemTime};

use aipm_client::api::{Condition, ReadWindow, Waited};
use aipm_client::{Hwnd, Pid, Until, Window};

use super::engine::TestEngine;
use crate::platform::Process;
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

/// The clock runs, since processes are read on a thread that a paused one would not wait for.
#[tokio::test]
async fn the_last_line_of_a_job_wins_over_its_end() {
    let engine = TestEngine::with(BUILD);
    let job =
        Process { pid: Pid(9), name: "make".into(), started: SystemTime::now(), stopped: false };
    engine.world().processes.push(job);
    engine.before("exit_of", |world| {
        world.processes.clear();
        world.set_text("Log", "error: last");
    });
    let until = Until::text_contains(engine.window(), "error").or_process_ended("make");
    assert_eq!(engine.send(until).await.unwrap().condition, Some(Condition::TextContains));

    let typo = engine.send(Until::process_ended("mkae")).await.unwrap();
    assert_eq!((typo.satisfied, typo.was_running), (true, Some(false)));
}
