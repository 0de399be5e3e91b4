use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::{GetKnowledge, PostNote, ReadNotes, ReportAction};
use aipm_client::{Error, ErrorKind, Seq};
use tempfile::{TempDir, tempdir};

use super::*;

fn click(name: &str) -> Action {
    Action::new("a", "invoke").in_app(Some("Mousepad")).on_element(Some("Button"), Some(name))
}

fn succeed(store: &Arc<Store>, name: &str) {
    store.begin(click(name)).unwrap().finish(Ok(()), Duration::ZERO);
}

/// A folder whose ledger has six entries, on lines 2 to 7.
fn with_ledger() -> TempDir {
    let dir = tempdir().unwrap();
    let store = Store::open(dir.path());
    succeed(&store, "Save");
    store.deny(click("Quit"), &Error::new(ErrorKind::ActionDenied, "no"));
    drop(store.begin(click("Open")));
    store.report_action(ReportAction::new("mousepad", "invoke").reason("ui_timeout")).unwrap();
    dir
}

fn edit(path: PathBuf, change: impl FnOnce(&mut Vec<String>)) {
    let text = fs::read_to_string(&path).unwrap();
    let mut lines = text.split_inclusive('\n').map(str::to_owned).collect();
    change(&mut lines);
    fs::write(path, lines.concat()).unwrap();
}

#[test]
fn the_ledger_records_how_each_action_ended() {
    let dir = with_ledger();
    let text = fs::read_to_string(dir.path().join("ledger.jsonl")).unwrap();
    let entries = text.lines().skip(1).map(|line| line.parse::<serde_json::Value>().unwrap());
    let events: Vec<_> = entries.map(|entry| entry["event"].clone()).collect();
    assert_eq!(events, ["started", "succeeded", "denied", "started", "cancelled", "reported"]);
    let check = verify(dir.path()).unwrap();
    assert_eq!((check.intact, check.entries), (true, Some(6)));
}

#[test]
fn tampering_is_found_and_later_entries_do_not_cover_it() {
    type Tamper = fn(&mut Vec<String>);
    let tamperings: [(Tamper, u64); 7] = [
        (|lines| lines[3] = lines[3].replace("Quit", "Quiz"), 4),
        (|lines| _ = lines.remove(2), 3),
        (|lines| lines.swap(4, 5), 5),
        (|lines| lines[0] = "{}\n".into(), 1),
        (|lines| lines.truncate(5), 6),
        (|lines| lines[6].truncate(30), 7),
        (Vec::clear, 2),
    ];
    for (tamper, line) in tamperings {
        let dir = with_ledger();
        edit(dir.path().join("ledger.jsonl"), tamper);
        assert_eq!(verify(dir.path()).unwrap().first_altered_line, Some(line));
        succeed(&Store::open(dir.path()), "Save");
        assert_eq!(verify(dir.path()).unwrap().first_altered_line, Some(line));
    }
}

#[test]
fn a_missing_head_is_reported_for_good() {
    let dir = with_ledger();
    fs::remove_file(dir.path().join("ledger.head")).unwrap();
    assert!(!verify(dir.path()).unwrap().intact);
    succeed(&Store::open(dir.path()), "Save");
    assert!(!verify(dir.path()).unwrap().intact);
}

#[test]
fn a_torn_last_line_is_set_aside_and_the_rest_opens() {
    let dir = with_ledger();
    Store::open(dir.path()).post_note(PostNote::new("first")).unwrap();
    for file in ["ledger.jsonl", "notes.jsonl", "db/actions.jsonl"] {
        edit(dir.path().join(file), |lines| lines.push(r#"{"seq":9,"a"#.into()));
    }
    assert!(verify(dir.path()).unwrap().intact);

    let store = Store::open(dir.path());
    succeed(&store, "Save");
    store.post_note(PostNote::new("second")).unwrap();
    assert_eq!(store.verify_ledger().unwrap().entries, Some(8));
    assert_eq!(store.knowledge(GetKnowledge::new("mousepad")).unwrap().recipes[0].successes, 2);
    assert_eq!(Store::open(dir.path()).read_notes(ReadNotes::new()).unwrap().matched, 2);
    assert_eq!(fs::read(dir.path().join("notes.jsonl.torn")).unwrap(), b"{\"seq\":9,\"a\n");
}

#[test]
fn a_file_of_a_later_release_is_refused_and_left_whole() {
    let dir = tempdir().unwrap();
    let later = "{\"format\":\"aipm-notes\",\"version\":2}\nwho knows";
    fs::write(dir.path().join("notes.jsonl"), later).unwrap();
    let store = Store::open(dir.path());
    assert!(store.post_note(PostNote::new("x")).unwrap_err().message().contains("version 2"));
    assert_eq!(fs::read_to_string(dir.path().join("notes.jsonl")).unwrap(), later);
    succeed(&store, "the other parts still work");
}

#[test]
fn folding_keeps_the_counts_and_bounds_the_size() {
    let dir = tempdir().unwrap();
    let store = Store::open(dir.path());
    succeed(&store, "habit");
    succeed(&store, "habit");
    for round in 0..300 {
        succeed(&store, &format!("one-off {round}"));
        (0..30).for_each(|_| store.log_query("a", "/windows", &"x".repeat(500), 200));
    }
    drop(store);

    let store = Store::open(dir.path());
    let economy = store.economy().unwrap();
    assert_eq!(economy.measured.unwrap().queries, 9000);
    assert!(economy.store.unwrap().bytes < Some(5 << 19), "over 5 MB were logged");
    let recipes = store.knowledge(GetKnowledge::new("MOUSEPAD")).unwrap().recipes;
    assert_eq!((recipes.len(), recipes[0].element_name.as_deref()), (200, Some("habit")));
    assert_eq!(store.action_stats().unwrap().actions[0].successes, 302);

    fs::remove_dir_all(dir.path().join("db")).unwrap();
    assert!(!store.knowledge(GetKnowledge::new("mousepad")).unwrap().known);
}

#[test]
fn notes_beyond_the_served_ones_are_declared() {
    let dir = tempdir().unwrap();
    let store = Store::open(dir.path());
    store.post_note(PostNote::new("first").subject("old")).unwrap();
    let more =
        |seq| format!("{{\"seq\":{seq},\"at\":\"2026-01-01T00:00:00Z\",\"text\":\"more\"}}\n");
    edit(dir.path().join("notes.jsonl"), |lines| lines.extend((2..=20_000).map(more)));
    store.post_note(PostNote::new("last")).unwrap();
    for store in [store, Store::open(dir.path())] {
        let list = store.read_notes(ReadNotes::new().subject("old")).unwrap();
        assert!(list.notes.is_empty() && list.truncated);
        assert!(
            !store.read_notes(ReadNotes::new().subject("old").after(Seq(1))).unwrap().truncated
        );
        assert_eq!(*store.latest_note().borrow(), Seq(20_001));
    }
}
