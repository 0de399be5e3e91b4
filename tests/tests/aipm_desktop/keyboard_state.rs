//! Real input takes nothing over from the person's keyboard, and leaves it as it was.

use e2e::{Signal, Value, assert_says, binary, json, until};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::wrapper::ConnectionExt;

use crate::scene::{Scene, aimed, reported, reports};

fn chinese(count: usize) -> String {
    ('一'..).take(count).collect()
}

/// The locks, and every key with its symbols and actions.
fn keyboard(scene: &Scene) -> String {
    scene.run(&["sh", "-c", "xset q | grep 'Caps Lock'; xkbcomp -xkb $DISPLAY - 2>/dev/null"])
}

#[test]
fn a_click_on_x11_carries_no_lock_and_refuses_a_held_modifier() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let index = |name| scene.element(&form, name)["element_index"].take();
    let drag = json!({"from_index": index("Card"), "to_index": index("Bin")});
    let click = json!({"intent": "click", "name_contains": "Pad"});
    scene.run(&["xdotool", "keydown", "Control_L"]);
    for (tool, arguments) in [("ui_drag", drag), ("ui_act", click)] {
        let error = scene.refused("janela_nao_esta_em_primeiro_plano", tool, &form, arguments);
        assert_says(&error["message"], "modifier");
    }
    scene.run(&["xdotool", "keyup", "Control_L", "key", "Caps_Lock", "Num_Lock"]);
    let before = keyboard(&scene);
    scene.click(&form, "Pad");
    assert_eq!(reported(&form, "pad")["modifiers"], 0);
    assert_eq!(keyboard(&scene), before);
}

#[test]
fn a_click_on_sway_carries_no_held_modifier() {
    let scene = Scene::sway();
    let form = scene.form();
    scene.allow(&[&form]);
    // The engine's own devices come first, so that the person's keyboard is the last one used.
    scene.call("ui_send_keys", &form, json!({"text": "a"}));
    let _person = scene.spawn(&["wtype", "-s", "500", "-M", "shift", "b", "-s", "600000"]);
    until("the person's key", || reports(&form, "name").len() == 2);
    scene.click(&form, "Pad");
    assert_eq!(reported(&form, "pad")["modifiers"], 0);
}

#[test]
fn the_key_map_changes_once_for_many_characters() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    scene.call("ui_send_keys", &form, json!({"key": "end"}));
    let (client, _) = x11rb::connect(Some(&scene.vars()["DISPLAY"])).unwrap();
    scene.call("ui_send_keys", &form, json!({"text": chinese(100), "key": "enter"}));
    assert_eq!(reported(&form, "submit")["name"], chinese(100));
    client.sync().unwrap();
    let events = std::iter::from_fn(|| client.poll_for_event().unwrap());
    let changes = events.filter(|event| matches!(event, Event::MappingNotify(_))).count();
    assert!((2..=6).contains(&changes), "{changes} changes");
}

#[test]
fn the_next_engine_undoes_what_a_killed_one_left() {
    let mut scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    scene.run(&["xdotool", "key", "Caps_Lock"]);
    let before = keyboard(&scene);
    drop(scene.aipm.begin("ui_send_keys", aimed(&form, json!({"text": chinese(20).repeat(200)}))));
    reported(&form, "name");
    scene.aipm.stop(Signal::KILL);
    assert_ne!(keyboard(&scene), before);

    scene.aipm = scene.desktop.aipm();
    scene.aipm.call("health_check", json!({}));
    until("the keyboard to be as it was", || keyboard(&scene) == before);
}

#[test]
fn typing_stops_when_the_person_switches_actions_off() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let typing = scene.aipm.begin("ui_send_keys", aimed(&form, json!({"text": "a".repeat(4000)})));
    reported(&form, "name");
    scene.run(&[binary("aipm").to_str().unwrap(), "actions", "off"]);
    assert_eq!(typing.reply().err()["code"], "action_denied");

    // Two keys of the person's in a row show that nothing else is typing.
    scene.run(&["xdotool", "type", "--delay", "200", "yz"]);
    let text = |report: &Value| report["text"].as_str().unwrap().to_owned();
    until("the last key", || text(&reported(&form, "name")).contains('z'));
    let typed = text(&reported(&form, "name"));
    assert!(typed.ends_with("yz") && typed.len() < 4000, "{} keys arrived", typed.len());
}
