//! The place is proved before the pointer goes there.

use std::time::Duration;

use aipm_client::api::{Act, Drag, DragEnds, Find, FindAt, Intent};
use aipm_client::{Element, ElementIndex, ErrorKind, Rect};
use tokio::time::Instant;

use super::choosing::click;
use super::engine::TestEngine;

/// `Pad` has no click of its own.
const PAGE: &str = "Window Page\n Image Pad\n Edit Name\n Button Sign out";

async fn index(engine: &TestEngine, name: &str) -> ElementIndex {
    let found = engine.send(Find::new(engine.window()).name_contains(name)).await.unwrap();
    found.elements[0].element_index
}

fn presses(engine: &TestEngine) -> Vec<String> {
    engine.actions().into_iter().filter(|it| !it.starts_with("scroll")).collect()
}

#[tokio::test(start_paused = true)]
async fn what_lies_over_an_element_is_named_and_not_pressed() {
    for lacks_hit_test in [false, true] {
        let engine = TestEngine::with(PAGE);
        engine.world().lacks_hit_test = lacks_hit_test;
        engine.world().lay_over("Sign out", "Pad");
        let refusal = engine.send(click(engine.window(), "Pad")).await.unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::TargetCovered);
        assert!(refusal.message().contains("Sign out"), "{refusal}");
        assert!(presses(&engine).is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn a_covered_element_is_scrolled_free() {
    let engine = TestEngine::with(PAGE);
    engine.world().lay_over("Sign out", "Pad");
    engine.before("scroll_into_view", |world| world.places.clear());
    engine.send(click(engine.window(), "Pad")).await.unwrap();
    assert_eq!(engine.actions(), ["scroll to Pad", "press Pad"]);
}

#[tokio::test(start_paused = true)]
async fn an_element_that_became_another_in_the_scroll_is_not_pressed() {
    let engine = TestEngine::with("Window Page\n DataItem Anna\n Button Sign out");
    engine.world().lay_over("Sign out", "Anna");
    engine.before("scroll_into_view", |world| {
        world.places.clear();
        world.named("Anna").label = "Boris".into();
    });
    let refusal = engine.send(click(engine.window(), "Anna")).await.unwrap_err();
    assert_eq!((refusal.kind(), presses(&engine).len()), (ErrorKind::ElementNotFound, 0));
}

#[tokio::test(start_paused = true)]
async fn a_covered_field_is_focused_and_not_pressed() {
    let engine = TestEngine::with(PAGE);
    engine.world().gives_focus = true;
    engine.world().named("Name").traits.takes_text = false;
    engine.world().lay_over("Sign out", "Name");
    let fill = Act::new(engine.window(), Intent::Type).element(Element::named("Name")).text("k");
    engine.send(fill).await.unwrap();
    assert_eq!(engine.actions(), ["focus Name", "type in Name"]);
}

#[tokio::test(start_paused = true)]
async fn a_row_is_pressed_beside_its_button() {
    let engine = TestEngine::with("Window List\n DataItem Anna\n  Button Delete");
    let button = engine.world().named("Delete").node.clone();
    engine.world().places.insert(button, Rect { x: 150, y: 20, w: 100, h: 20 });
    engine.send(click(engine.window(), "Anna")).await.unwrap();
    assert_eq!(engine.actions(), ["press Anna"]);
}

#[tokio::test(start_paused = true)]
async fn both_ends_of_a_drag_are_proved() {
    for covered in ["Pad", "Name"] {
        let engine = TestEngine::with(PAGE);
        engine.world().lay_over("Sign out", covered);
        let ends = DragEnds::Elements(index(&engine, "Pad").await, index(&engine, "Name").await);
        let refusal = engine.send(Drag::new(engine.window(), ends)).await.unwrap_err();
        assert_eq!((refusal.kind(), presses(&engine).len()), (ErrorKind::TargetCovered, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_click_that_would_only_close_a_menu_is_refused_but_its_items_are_pressed() {
    let engine = TestEngine::with("Window Page\n Image Pad\n Menu\n  MenuItem Copy");
    let refusal = engine.send(click(engine.window(), "Pad")).await.unwrap_err();
    assert!(refusal.next_action().contains("escape"), "{refusal}");

    engine.world().named("Copy").traits.has_action = false;
    engine.send(click(engine.window(), "Copy")).await.unwrap();
    assert_eq!(engine.actions(), ["press Copy"]);
}

#[tokio::test(start_paused = true)]
async fn two_clicks_are_too_far_apart_for_a_double_click() {
    let engine = TestEngine::with(PAGE);
    engine.send(click(engine.window(), "Pad")).await.unwrap();
    let first = Instant::now();
    engine.send(click(engine.window(), "Pad")).await.unwrap();
    assert!(first.elapsed() > Duration::from_millis(500));
    assert_eq!(engine.actions(), ["press Pad", "press Pad"]);
}

#[tokio::test(start_paused = true)]
async fn the_element_at_a_point_is_the_one_on_top() {
    let engine = TestEngine::with(PAGE);
    let (pad, header) = {
        let mut world = engine.world();
        (world.named("Pad").node.clone(), world.named("Sign out").node.clone())
    };
    engine.world().places.insert(pad, Rect { x: 0, y: 20, w: 50, h: 20 });
    engine.world().places.insert(header, Rect { x: 0, y: 0, w: 400, h: 40 });
    let found = engine.send(FindAt::new(engine.window(), 10, 30)).await.unwrap();
    assert_eq!(found.element_name.as_deref(), Some("Sign out"));
}

#[tokio::test(start_paused = true)]
async fn a_list_that_names_none_of_its_rows_is_not_pressed_where_a_header_may_be() {
    let engine = TestEngine::with("Window Files\n List Folder\n  ListItem Top\n  ListItem Lower");
    engine.world().hit_test_skips_items = true;
    for (name, y, h) in [("Folder", 100, 400), ("Top", 105, 20), ("Lower", 140, 20)] {
        let node = engine.world().named(name).node.clone();
        engine.world().places.insert(node, Rect { x: 0, y, w: 400, h });
    }
    let open = |name| Act::new(engine.window(), Intent::DoubleClick).element(Element::named(name));
    assert_eq!(engine.send(open("Top")).await.unwrap_err().kind(), ErrorKind::TargetCovered);
    assert!(presses(&engine).is_empty());
    engine.send(open("Lower")).await.unwrap();
    assert!(presses(&engine).concat().ends_with(" Lower"), "{:?}", presses(&engine));
}

#[tokio::test(start_paused = true)]
async fn a_menu_bar_in_the_windows_frame_is_in_reach() {
    let engine = TestEngine::with("Window Page\n MenuBar\n  MenuItem File");
    engine.world().windows[0].rect = Some(Rect { x: 0, y: 100, w: 400, h: 900 });
    let hover = Act::new(engine.window(), Intent::Hover).element(Element::named("File"));
    engine.send(hover).await.unwrap();
    assert_eq!(presses(&engine), ["hover at 50"]);
}

#[tokio::test(start_paused = true)]
async fn an_element_that_is_not_yet_found_at_its_place_is_given_time() {
    let engine = TestEngine::with("Window Page\n Image Pad\n Group");
    engine.world().lay_over("", "Pad");
    let lay_out = async {
        // Later than the tries to scroll it free.
        tokio::time::sleep(Duration::from_millis(2500)).await;
        engine.change(|world| world.places.clear());
    };
    tokio::join!(engine.send(click(engine.window(), "Pad")), lay_out).0.unwrap();
    assert_eq!(presses(&engine), ["press Pad"]);
}
