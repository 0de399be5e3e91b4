//! Every way to act takes a name to mean the same control, or refuses it.

use aipm_client::api::{Act, Find, Intent, Invoke, SelectOption, SetValue, Step, Steps};
use aipm_client::{Element, Error, ErrorKind, Rect};

use super::choosing::click;
use super::engine::TestEngine;

fn paths(error: &Error) -> Vec<String> {
    error.candidates().into_iter().filter_map(|candidate| candidate.path).collect()
}

/// The errors of a click by intent, by element and in a list of steps.
async fn refusals(engine: &TestEngine, name: &str) -> [Error; 3] {
    let (window, named) = (|| engine.window(), || Element::named(name));
    let refusals = [
        engine.send(click(window(), name)).await.unwrap_err(),
        engine.send(Invoke::new(window(), named())).await.unwrap_err(),
        engine.send(Steps::new(window(), [Step::click(named())])).await.unwrap_err(),
    ];
    assert!(engine.actions().is_empty(), "{name}");
    refusals
}

#[tokio::test(start_paused = true)]
async fn a_near_miss_is_refused_and_listed() {
    for (name, near) in [
        ("Save", "Don't Save"),
        ("Subscribe", "Unsubscribe"),
        ("Book", "Bookmark"),
        ("Delete row 1", "Delete row 12"),
    ] {
        let engine = TestEngine::with(&format!("Window App\n Button {near}"));
        for refusal in refusals(&engine, name).await {
            assert_eq!(refusal.kind(), ErrorKind::ElementNotFound);
            assert_eq!(refusal.candidates()[0].name.as_deref(), Some(near));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_inexact_name_is_told_and_a_blank_one_refused() {
    let engine = TestEngine::with("Window App\n Button Save as\n Button Open…");
    refusals(&engine, " ").await;
    let named = async |name| engine.send(click(engine.window(), name)).await.unwrap().element_name;
    assert_eq!((named("Save").await.as_deref(), named("Open").await), (Some("Save as"), None));
}

#[tokio::test(start_paused = true)]
async fn a_tie_is_refused_with_paths_that_serve_as_names() {
    let engine = TestEngine::with(
        "Window App\n MenuItem Edit\n  MenuItem Same~\n   MenuItem Fill~\n MenuItem Object\n  MenuItem Fill…~",
    );
    for refusal in refusals(&engine, "Fill").await {
        assert_eq!(refusal.kind(), ErrorKind::Ambiguous);
        assert_eq!(paths(&refusal), ["Edit > Same > Fill", "Object > Fill…"]);
    }
    refusals(&engine, "Edit > Fill").await;
    for name in ["Edit > Same > Fill", "Object > Fill", "Fill…"] {
        engine.send(click(engine.window(), name)).await.unwrap();
    }
    assert_eq!(engine.actions(), ["click Fill", "click Fill…", "click Fill…"]);
}

#[tokio::test(start_paused = true)]
async fn fields_and_options_tie_too() {
    let engine = TestEngine::with(
        "Window App\n Edit First name\n Edit Last name\n List Country\n  ListItem North Korea\n  ListItem South Korea",
    );
    let select = |option| SelectOption::new(engine.window(), Element::named("Country"), option);
    for refusal in [
        engine
            .send(SetValue::new(engine.window(), Element::named("name"), "Ada"))
            .await
            .unwrap_err(),
        engine.send(select("Korea")).await.unwrap_err(),
    ] {
        assert_eq!((refusal.kind(), refusal.candidates().len()), (ErrorKind::Ambiguous, 2));
    }
    assert_eq!(engine.send(select("Sou")).await.unwrap_err().kind(), ErrorKind::OptionNotFound);
    assert!(engine.actions().is_empty());
    assert_eq!(engine.send(select("South")).await.unwrap().value.as_deref(), Some("South Korea"));
}

#[tokio::test(start_paused = true)]
async fn a_hint_stands_in_for_a_name() {
    let engine = TestEngine::with("Window App\n Button\n Button Save as\n Button Save");
    let unnamed = engine.world().named("").node.clone();
    engine.world().hints.insert(unnamed, "Save".into());
    engine.send(click(engine.window(), "save")).await.unwrap();
    engine.world().named("Save").label = "Open".into();
    engine.send(click(engine.window(), "save")).await.unwrap();
    assert_eq!(engine.actions(), ["click Save", "click "]);
}

#[tokio::test(start_paused = true)]
async fn an_exact_name_that_cannot_be_pressed_yields_to_no_other() {
    let engine = TestEngine::with("Window App\n Button Reset\n Button Reset all");
    engine.world().named("Reset").states.disabled = true;
    for refusal in refusals(&engine, "Reset").await {
        assert_eq!(refusal.kind(), ErrorKind::ElementDisabled);
    }

    let engine = TestEngine::with("Window App\n Button Reset");
    let dialog = engine.change(|world| world.open("Dialog Options\n Button Reset all"));
    engine.send(Find::new(dialog)).await.unwrap();
    for refusal in refusals(&engine, "Reset").await {
        assert_eq!(refusal.kind(), ErrorKind::TargetCovered);
    }
}

#[tokio::test(start_paused = true)]
async fn paths_and_within_follow_a_tree_whose_rows_are_only_indented() {
    let rows = [("Work", 0), ("Notes", 1), ("Old", 1), ("Notes", 2), ("Home", 0), ("Notes", 1)];
    let sketch: String = rows.iter().map(|(name, _)| format!("\n  ListItem {name}")).collect();
    let engine = TestEngine::with(&format!("Window App\n Tree{sketch}"));
    let list = engine.world().frames[0][1].node.clone();
    engine.world().places.insert(list, Rect { x: 0, y: 20, w: 400, h: 200 });
    for (id, (name, depth)) in (2..).zip(rows) {
        let mut world = engine.world();
        world.frames[0][id].states.expanded = name != "Notes";
        let node = world.frames[0][id].node.clone();
        world.places.insert(node, Rect { x: 20 * depth, y: 20 * id as i32, w: 99, h: 20 });
    }
    let notes = || Act::new(engine.window(), Intent::Click).element(Element::named("Notes"));
    let in_work = engine.send(notes().within("Work")).await.unwrap_err();
    assert_eq!(paths(&in_work), ["Work > Notes", "Work > Old > Notes"]);
    for (act, id) in [
        (click(engine.window(), "Work > Notes"), 3),
        (notes().within("Work > Old"), 5),
        (notes().within("Home"), 7),
    ] {
        engine.send(act).await.unwrap();
        assert!(engine.world().frames[0][id].states.selected, "{id}");
    }
}
