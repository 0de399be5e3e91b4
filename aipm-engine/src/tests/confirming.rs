//! `ok` means that it happened.

use std::ops::Range;

use aipm_client::api::{Act, Done, Focus, Intent, Mechanism, SelectOption, SendKeys, SetValue};
use aipm_client::{Element, ErrorKind, Remedy, Result};

use super::choosing::click;
use super::engine::TestEngine;

const FORM: &str = "Window Form\n Edit Name\n CheckBox Gift\n List Size\n  ListItem Small";

fn fill(engine: &TestEngine, text: &str) -> Act {
    Act::new(engine.window(), Intent::Type).element(Element::named("Name")).text(text)
}

#[tokio::test(start_paused = true)]
async fn what_the_app_accepts_but_does_not_do_is_no_success() {
    for is_ignored in [false, true] {
        let engine = TestEngine::with(FORM);
        engine.world().ignores_actions = is_ignored;
        let outcomes = [
            engine.send(click(engine.window(), "Gift")).await,
            engine.send(SetValue::new(engine.window(), Element::named("Name"), "Zoë")).await,
            engine.send(SelectOption::new(engine.window(), Element::named("Size"), "Small")).await,
        ];
        assert_eq!(outcomes.map(|it| it.is_err()), [is_ignored; 3]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_that_was_read_in_part_takes_only_an_exact_option() {
    let engine = TestEngine::with(FORM);
    engine.world().incomplete = Some("the list is too long");
    let select =
        |text| engine.send(SelectOption::new(engine.window(), Element::named("Size"), text));
    for text in ["Sma", "Large"] {
        let refusal = select(text).await.unwrap_err();
        assert!(refusal.to_string().contains("but the list is too long"), "{refusal}");
    }
    assert!(engine.actions().is_empty());
    select("Small").await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn the_focus_is_confirmed() {
    let engine = TestEngine::with(FORM);
    engine.change(|world| world.open("Window Other"));
    engine.world().ignores_actions = true;
    let refusal = engine.send(Focus::new(engine.window())).await.unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::FocusNotApplied);
}

#[tokio::test(start_paused = true)]
async fn only_an_intent_falls_back_to_real_input() {
    let engine = TestEngine::with(FORM);
    engine.world().named("Name").traits.takes_text = false;
    let by_element = SetValue::new(engine.window(), Element::named("Name"), "Zoë");
    assert_eq!(engine.send(by_element).await.unwrap_err().kind(), ErrorKind::CannotSetValue);
    assert!(engine.actions().is_empty());

    let done = engine.send(fill(&engine, "Zoë")).await.unwrap();
    assert_eq!(done.mechanism, Some(Mechanism::RealInput));
    assert_eq!(engine.actions(), ["press Name", "type in Name"]);
}

#[tokio::test(start_paused = true)]
async fn real_input_stops_when_another_window_comes_over_the_point() {
    let engine = TestEngine::with(FORM);
    engine.world().named("Name").traits.takes_text = false;
    engine.before("window_at", |world| _ = world.open("Window Popup\n Button Erase"));
    let refusal = engine.send(fill(&engine, "Zoë")).await.unwrap_err();
    assert_eq!((refusal.kind(), engine.actions().len()), (ErrorKind::TargetCovered, 0));
}

#[tokio::test(start_paused = true)]
async fn the_key_is_held_back_when_the_text_does_not_show() {
    let engine = TestEngine::with(FORM);
    engine.world().named("Name").states.focused = true;
    engine.world().ignores_actions = true;
    let refusal = engine.send(SendKeys::new(engine.window()).text("rm").key("enter")).await;
    assert_eq!(refusal.unwrap_err().kind(), ErrorKind::WriteNotVerified);
    assert_eq!(engine.actions(), ["type in Name"]);
}

#[tokio::test(start_paused = true)]
async fn a_toggle_or_a_row_that_did_not_change_is_no_success() {
    for (name, clicks) in [("Bold", 2), ("Row", 1), ("Gift", 1)] {
        let engine = TestEngine::with(&format!("{FORM}\n Button Bold\n ListItem Row"));
        engine.world().named("Bold").traits.toggles = true;
        engine.world().named("Gift").traits.has_action = false;
        engine.world().ignores_actions = true;
        assert!(engine.send(click(engine.window(), name)).await.is_err(), "{name}");
        assert_eq!(engine.actions().len(), clicks, "{:?}", engine.actions());
    }
}

/// The app takes no text through accessibility, and turns what is typed into `held`.
async fn type_into(
    held: &'static str,
    typed: &str,
    selected: Option<Range<usize>>,
) -> Result<Done> {
    let engine = TestEngine::with(FORM);
    engine.world().named("Name").traits.takes_text = false;
    engine.world().selected_text = selected;
    engine.before("press", move |world| {
        world.ignores_actions = true;
        world.set_text("Name", held);
    });
    engine.send(fill(&engine, typed)).await
}

#[tokio::test(start_paused = true)]
async fn text_that_landed_is_no_failure() {
    assert_eq!(type_into("a🙂\u{feff}b", "a🙂b", None).await.unwrap().value, None);
    for (held, typed, selected) in
        [("(555) 123", "555123", None), ("example.org", "exa", Some(3..11))]
    {
        assert_eq!(type_into(held, typed, selected).await.unwrap().value.as_deref(), Some(held));
    }
}

#[tokio::test(start_paused = true)]
async fn text_that_did_not_land_gives_what_the_field_holds() {
    for (held, typed) in [("abc", "abcdef"), ("example.org", "exa")] {
        let refusal = type_into(held, typed, None).await.unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::WriteNotVerified);
        assert_eq!(refusal.details()["value"], held);
    }
}

#[tokio::test(start_paused = true)]
async fn an_item_that_is_disabled_only_until_its_menu_opens_is_clicked() {
    for is_enabled_on_opening in [true, false] {
        let engine = TestEngine::with("Window Sheet\n MenuBar\n  MenuItem Edit\n   MenuItem Find~");
        engine.world().named("Find").states.disabled = true;
        engine.before("click", move |world| {
            world.named("Find").states.disabled = !is_enabled_on_opening
        });
        let clicked = engine.send(click(engine.window(), "Find")).await.map_err(|it| it.kind());
        if is_enabled_on_opening {
            assert_eq!(engine.actions(), ["click Edit", "click Find", "close Edit"]);
        } else {
            assert_eq!(engine.actions(), ["click Edit", "close Edit"]);
        }
        assert_eq!(clicked.err(), (!is_enabled_on_opening).then_some(ErrorKind::ElementDisabled));
    }
}

#[tokio::test(start_paused = true)]
async fn the_remedy_is_never_the_call_that_failed() {
    let engine = TestEngine::with(FORM);
    let on_box = |intent| Act::new(engine.window(), intent).element(Element::named("Gift"));
    for request in [on_box(Intent::Type).text("x"), on_box(Intent::Select).option("x")] {
        let refusal = engine.send(request).await.unwrap_err();
        assert_eq!(refusal.remedy(), Some(Remedy::Find), "{refusal}");
    }
    assert!(engine.actions().is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_password_that_tells_no_length_is_set_once_and_not_called_lost() {
    let engine = TestEngine::with(FORM);
    engine.world().named("Name").states.password = true;
    engine.world().hides_lengths = true;
    let error = engine.send(fill(&engine, "hunter2")).await.unwrap_err();
    assert_eq!((error.kind(), error.input_sent()), (ErrorKind::WriteNotVerified, true));
    assert_eq!(engine.actions(), ["set Name"]);
}
