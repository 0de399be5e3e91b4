//! `ok` means that it happened.

use aipm_client::api::{Act, Focus, Intent, Mechanism, SelectOption, SendKeys, SetValue};
use aipm_client::{Element, ErrorKind};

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
