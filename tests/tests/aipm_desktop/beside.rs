//! An agent at work while a scripted person types in another window.

use e2e::{App, Desktop, Mcp, Pace, Signal, Typist, Value, assert_says, json, until};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, GrabMode};

use crate::apps::Toolkit;
use crate::scene::{Scene, aimed, reported, reports};

const NAME: &str = "Zoë Berg @1";
const PAGE: &str = r#"
<p><input aria-label=Name onkeydown="event.key == 'Enter' && say('submit', value)">
<p><select aria-label=Country onchange="say('country', value)"><option>Brazil<option>Japan</select>
<p onmousedown="say('pad', event.isTrusted)">Pad"#;

#[track_caller]
fn unnoticed(person: &mut Typist<'_>, pace: Pace, work: impl FnOnce()) {
    assert_eq!(person.types_during(pace, work).1, [""; 0]);
}

/// With real keys, whatever else the field would take.
fn send_name(scene: &Scene, app: &App) {
    let keys = json!({"intent": "keys", "text": NAME, "confirm": false});
    scene.steps(app, json!([{"intent": "focus", "name_contains": "Name"}, keys]));
}

fn works_gtk3(scene: &Scene, form: &App) {
    send_name(scene, form);
    assert_eq!(scene.click(form, "Pad")["mecanismo"], "fisico");
    reported(form, "pad");
    let click = |name| json!({"intent": "click", "name_contains": name});
    scene.steps(form, json!([click("Confirm"), click("Yes"), click("Submit")]));
    assert_eq!(reported(form, "confirm")["answer"], 1);
    assert_eq!(reported(form, "submit")["name"], NAME);
}

fn works_qt(scene: &Scene, form: &App) {
    send_name(scene, form);
    let click = |name| json!({"intent": "click", "name_contains": name});
    scene.steps(form, json!([click("Order > Confirm"), click("Yes"), click("Submit")]));
    assert_eq!(reported(form, "confirm")["answer"], 1);
    assert_eq!(reported(form, "submit")["name"], NAME);
}

fn works_page(scene: &Scene, page: &App) {
    scene.steps(
        page,
        json!([
            {"intent": "type", "name_contains": "Name", "text": NAME, "key": "enter"},
            {"intent": "select", "name_contains": "Country", "option": "Japan"},
            {"intent": "double_click", "name_contains": "Pad"},
        ]),
    );
    assert_eq!(reported(page, "submit")["value"], NAME);
    assert_eq!(reported(page, "country")["value"], "Japan");
    assert_eq!(reported(page, "pad")["value"], true);
}

/// Each app lies under the person's window.
fn every_toolkit_is_worked_unnoticed(manager: &str) {
    let scene = Scene::on(Desktop::x11_under(&[manager]));
    let (gtk3, qt) = (scene.form(), scene.script("qt_form.py", "Qt", &[]));
    let (gtk4, page) =
        (scene.script("gtk4_form.py", "Four", &[]), scene.page(Toolkit::Chromium, PAGE));
    scene.allow(&[&gtk3, &page]);
    for app in [&gtk3, &qt, &gtk4, &page] {
        scene.run(&["xdotool", "windowmove", &app.window.to_string(), "220", "230"]);
    }
    let mut person = Typist::sit_down(&scene);
    unnoticed(&mut person, Pace::Ceaseless, || works_gtk3(&scene, &gtk3));
    unnoticed(&mut person, Pace::Ceaseless, || works_qt(&scene, &qt));
    unnoticed(&mut person, Pace::Ceaseless, || works_page(&scene, &page));
    unnoticed(&mut person, Pace::Ceaseless, || {
        scene.call("ui_send_keys", &gtk4, json!({"text": NAME, "confirm": false}));
        scene.click(&gtk4, "Submit");
        assert_eq!(reported(&gtk4, "submit")["name"], NAME);
    });
}

#[test]
fn under_openbox() {
    every_toolkit_is_worked_unnoticed("openbox");
}

#[test]
fn under_xfwm4() {
    every_toolkit_is_worked_unnoticed("xfwm4");
}

#[test]
fn another_window_manager_means_taking_turns() {
    let scene = Scene::on(Desktop::x11_under(&["icewm"]));
    a_pause_is_used_and_the_focus_comes_back(&scene);
    assert!(!has_own_devices(&scene));
}

#[test]
fn firefox_is_worked_unnoticed() {
    let scene = Scene::x11();
    let page = scene.page(Toolkit::Firefox, PAGE);
    scene.allow(&[&page]);
    unnoticed(&mut Typist::sit_down(&scene), Pace::Ceaseless, || works_page(&scene, &page));
}

fn has_own_devices(desktop: &Desktop) -> bool {
    desktop.run(&["xinput", "list", "--name-only"]).contains("aipm")
}

#[test]
fn the_person_can_click_into_the_agents_app_and_type_there() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let _front = scene.bystander();
    send_name(&scene, &form);
    assert!(has_own_devices(&scene));

    let (x, y) = crate::scene::middle(&scene.element(&form, "Idle"));
    scene.run(&["xdotool", "mousemove", &x.to_string(), &y.to_string(), "click", "1"]);
    until("the devices to go", || !has_own_devices(&scene));
    let (x, y) = crate::scene::middle(&scene.element(&form, "Name"));
    scene.run(&["xdotool", "mousemove", &x.to_string(), &y.to_string(), "click", "1"]);
    scene.run(&["xdotool", "key", "End", "z", "Return"]);
    assert_eq!(reported(&form, "submit")["name"], format!("{NAME}z"));
}

#[test]
fn the_devices_go_with_the_engine() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let _front = scene.bystander();
    send_name(&scene, &form);
    scene.aipm.stop(Signal::TERM);
    // An app that is slow to answer leaves that to the next engine.
    let _next = has_own_devices(&scene).then(|| next_engine(&scene));
    until("the devices to go", || !has_own_devices(&scene));
    assert_eq!(submitted_by_the_person(&scene, &form), NAME);
}

#[test]
fn a_killed_engine_leaves_the_person_their_keyboard_and_the_next_removes_its_devices() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    unnoticed(&mut Typist::sit_down(&scene), Pace::Ceaseless, || {
        send_name(&scene, &form);
        scene.aipm.stop(Signal::KILL);
    });
    assert_eq!(submitted_by_the_person(&scene, &form), NAME);
    assert!(has_own_devices(&scene));

    let _next = next_engine(&scene);
    until("the devices to go", || !has_own_devices(&scene));
    scene.run(&["xdotool", "key", "End", "z"]);
    until("the app to have lived", || reported(&form, "name")["text"] == format!("{NAME}z"));
}

fn next_engine(scene: &Scene) -> Mcp {
    let next = scene.desktop.aipm();
    next.call("list_windows", json!({}));
    next
}

fn submitted_by_the_person(scene: &Scene, form: &App) -> Value {
    until("the person's keyboard to be in the form", || {
        scene.raise(form);
        scene.run(&["xdotool", "getwindowfocus"]) == form.window.to_string()
    });
    scene.run(&["xdotool", "key", "Return"]);
    reported(form, "submit")["name"].take()
}

fn a_pause_is_used_and_the_focus_comes_back(scene: &Scene) {
    let form = scene.form();
    scene.allow(&[&form]);
    unnoticed(&mut Typist::sit_down(scene), Pace::Resting, || works_gtk3(scene, &form));
}

#[test]
fn a_person_who_never_pauses_keeps_the_one_keyboard() {
    let scene = Scene::sway();
    let form = scene.form();
    scene.allow(&[&form]);
    unnoticed(&mut Typist::sit_down(&scene), Pace::Ceaseless, || {
        let code = "janela_nao_esta_em_primeiro_plano";
        let error = scene.refused(code, "ui_send_keys", &form, json!({"text": NAME}));
        assert_says(&error["message"], "no input was sent");
    });
    assert_eq!(reports(&form, "name").len(), 0);
}

/// As a screen locker does, which would take the text for a password.
#[test]
fn nothing_is_typed_while_another_program_has_grabbed_the_keyboard() {
    let scene = Scene::on(Desktop::x11_under(&["icewm"]));
    let form = scene.form();
    scene.allow(&[&form]);
    let _front = scene.bystander();
    let (x, screen) = x11rb::connect(Some(&scene.vars()["DISPLAY"])).unwrap();
    let (root, free) = (x.setup().roots[screen].root, GrabMode::ASYNC);
    x.grab_keyboard(false, root, x11rb::CURRENT_TIME, free, free).unwrap().reply().unwrap();

    let code = "janela_nao_esta_em_primeiro_plano";
    let error = scene.refused(code, "ui_send_keys", &form, json!({"text": NAME}));
    assert_says(&error["message"], "has the keyboard");
}

fn two_agents_share_the_keyboard(scene: &Scene) {
    let forms = [scene.form(), scene.script("form.py", "Second", &[])];
    scene.allow(&[&forms[0]]);
    scene.aipm.call("list_windows", json!({}));
    let guest = scene.desktop.aipm();
    let job = |who: &str| {
        let part = |nth| json!({"intent": "keys", "text": format!("{who}{nth}"), "confirm": false});
        json!({"steps": [part(1), part(2), part(3), {"intent": "keys", "key": "enter"}]})
    };
    let lists = [
        scene.aipm.begin("ui_steps", aimed(&forms[0], job("a"))),
        guest.begin("ui_steps", aimed(&forms[1], job("b"))),
    ];
    assert_eq!(lists.map(|list| list.reply().ok()["done"].take()), [4, 4]);
    assert_eq!(
        forms.each_ref().map(|it| reported(it, "submit")["name"].take()),
        ["a1a2a3", "b1b2b3"]
    );
}

on_all_desktops!(a_pause_is_used_and_the_focus_comes_back, two_agents_share_the_keyboard);
