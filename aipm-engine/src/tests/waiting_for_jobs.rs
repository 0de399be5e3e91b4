//! Waits for processes, files and slow searches. The clock runs, since their work is done on threads
//! that a paused one would not race with.

use std::fs;
use std::time::{Duration, SystemTime};

use aipm_client::api::Condition;
use aipm_client::{Pid, Until};

use super::engine::TestEngine;
use crate::platform::Process;

const SECOND: Duration = Duration::from_secs(1);

fn process(pid: u32, names: &[&str]) -> Process {
    let names = names.iter().map(|&name| name.to_owned()).collect();
    Process { pid: Pid(pid), names, started: SystemTime::UNIX_EPOCH, stopped: false }
}

fn running(names: &[&str]) -> TestEngine {
    let engine = TestEngine::with("Window Build\n Document Log");
    engine.world().processes.push(process(9, names));
    engine
}

#[tokio::test]
async fn the_last_line_of_a_job_wins_over_its_end() {
    let engine = running(&["make"]);
    engine.before("exit_of", |world| {
        world.processes.clear();
        world.set_text("Log", "error: last");
    });
    let until = Until::text_contains(engine.window(), "error").or_process_ended("make");
    assert_eq!(engine.send(until).await.unwrap().condition, Some(Condition::TextContains));

    let typo = engine.send(Until::process_ended("mkae")).await.unwrap();
    assert_eq!((typo.satisfied, typo.was_running), (true, Some(false)));
}

#[tokio::test]
async fn a_job_has_not_ended_while_it_runs_another_program() {
    let engine = running(&["bash", "backup.sh"]);
    engine.before("exit_of", |world| world.processes = vec![process(9, &["rsync"])]);
    let waited = engine.send(Until::process_ended("backup").timeout(SECOND)).await.unwrap();
    assert!(!waited.satisfied && waited.note.unwrap().contains("rsync"));
}

#[tokio::test]
async fn a_job_that_hands_over_during_the_search_is_not_missed() {
    let engine = running(&["server"]);
    engine.before("among", |world| world.processes = vec![process(10, &["server"])]);
    assert!(!engine.send(Until::process_ended("server").timeout(SECOND)).await.unwrap().satisfied);
}

#[tokio::test]
async fn hiding_covers_every_name() {
    for (hidden, windows) in [("backup.sh", 1), ("notes.py", 0)] {
        let engine = running(&["bash", "backup.sh"]);
        engine.save("hidden.cfg", &format!("hide = {hidden}"));
        let waited = engine.send(Until::process_ended("bash")).await.unwrap();
        assert_eq!(waited.was_running, Some(false));
        let listed = engine.send(aipm_client::api::ListWindows::new()).await.unwrap();
        assert_eq!(listed.windows.len(), windows);
    }
}

#[tokio::test]
async fn a_file_is_not_stable_while_it_is_written_or_downloaded() {
    let (engine, folder) = (running(&["wget"]), tempfile::tempdir().unwrap());
    let (file, twin) = (folder.path().join("a.iso"), folder.path().join("a.iso.part"));
    let why_not = async |path| {
        let until = Until::file_stable(path).stable_for(Duration::ZERO).timeout(SECOND);
        let waited = engine.send(until).await.unwrap();
        assert_eq!(waited.satisfied, waited.note.is_none());
        waited.note.unwrap_or_default()
    };
    fs::write(&file, "").and_then(|()| fs::write(&twin, "")).unwrap();
    assert!(why_not(&*file).await.contains("a.iso.part"));

    fs::remove_file(twin).unwrap();
    engine.world().writers.push((Pid(9), file.clone()));
    let (of_file, of_folder) = tokio::join!(why_not(&*file), why_not(folder.path()));
    assert!(of_file.contains("wget") && of_folder.contains("a.iso"), "{of_file} {of_folder}");

    engine.world().writers.clear();
    assert_eq!(why_not(&*file).await, "");
}

/// Searched on the engine's thread, this would keep the test from ending for minutes.
#[tokio::test]
async fn a_slow_regex_keeps_to_the_timeout() {
    let engine = running(&[]);
    engine.world().set_text("Log", &format!("{}\n", "lorem ipsum ".repeat(7)).repeat(20_000));
    let until = Until::text_matches(engine.window(), r"(\w+\s?){70}Q").timeout(SECOND * 3);
    let waited = engine.send(until).await.unwrap();
    assert!(!waited.satisfied && waited.note.unwrap().contains("in time"));
}
