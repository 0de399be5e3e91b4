//! Window handles and element locators, in apps that report what happens to them.

use std::time::Duration;

use aipm_client::api::{GetAudit, Invoke};
use aipm_client::blocking::WindowHandle;
use aipm_client::{Element, ElementIndex, ErrorKind, Hwnd, Role, State, Window};
use e2e::{App, assert_has, example, json, until};

use super::client;
use crate::scene::{PYTHON, Scene, reported, reports};

/// Long enough to look more than once.
const BRIEFLY: Duration = Duration::from_millis(300);

fn allowed(scene: &Scene, app: &App) -> WindowHandle {
    scene.allow(&[app]);
    client(scene).window(Hwnd(app.window)).unwrap()
}

#[test]
fn a_form_is_filled_on_x11() {
    a_form_is_filled_and_read_back(&Scene::x11());
}

#[test]
fn a_form_is_filled_on_sway() {
    a_form_is_filled_and_read_back(&Scene::sway());
}

fn a_form_is_filled_and_read_back(scene: &Scene) {
    let app = scene.form();
    let form = client(scene).window(Window::titled("form")).unwrap();
    let (name, agree) = (form.element(Role::Edit, "name"), form.element(Role::CheckBox, "Agree"));
    assert!(name.fill("Zoë").unwrap_err().is_denied());
    assert_eq!((name.value().unwrap(), agree.is_checked().unwrap()), (String::new(), false));

    scene.allow(&[&app]);
    name.fill("Zoë").unwrap();
    form.by_name("City").fill("Oslo").unwrap();
    form.by_role(Role::ComboBox).select("Japan").unwrap();
    form.by_role(Role::Spinner).fill("31").unwrap();
    agree.check().unwrap();
    form.element(Role::Button, "Submit").click().unwrap();
    let filled =
        json!({"name": "Zoë", "city": "Oslo", "country": "Japan", "agree": true, "age": 31});
    assert_has(&reported(&app, "submit"), filled);
    assert_eq!(form.wait_for_text("submitted").unwrap(), "Submitted");
    assert_eq!((&*name.value().unwrap(), agree.is_checked().unwrap()), ("Zoë", true));
    form.by_role(Role::ComboBox).wait_for_value("Japan").unwrap();
    assert!(form.element(Role::Edit, "Serial").is(State::ReadOnly).unwrap());

    let (body, long) = (form.element(Role::Edit, "Body"), "All of it. ".repeat(100));
    body.fill(&long).unwrap();
    assert_eq!(body.value().unwrap(), long);
    let secret = form.element(Role::Edit, "Password").value().unwrap_err();
    assert!(secret.kind() == ErrorKind::Unsupported && !secret.to_string().contains("hunter2"));
}

#[test]
fn a_locator_waits_for_its_element_to_come_and_to_go() {
    let scene = Scene::x11();
    let app = scene.form();
    let form = allowed(&scene, &app);
    let (result, temporary) = (form.by_name("Open result"), form.by_name("Temporary"));
    form.element(Role::Button, "Export").click().unwrap();
    result.click().unwrap();
    reported(&app, "open");

    let early = temporary.with_timeout(BRIEFLY).wait_gone().unwrap_err();
    assert_eq!(early.kind(), ErrorKind::WaitTimedOut, "{early}");
    form.by_name("Swap").click().unwrap();
    temporary.wait_gone().unwrap();
    assert!(form.text().unwrap().contains("Replacement"));

    form.by_name("Confirm").click().unwrap();
    let question = client(&scene).window(Window::titled("Sure?")).unwrap();
    question.by_name("Yes").click().unwrap();
    form.by_name("Add left").click().unwrap();
    reported(&app, "left");
    question.by_name("Yes").wait_gone().unwrap();
    until("the new title", || form.info().unwrap().title == "Form, sent");
}

#[test]
fn a_locator_never_guesses() {
    let scene = Scene::x11();
    let app = scene.form();
    let form = allowed(&scene, &app);
    let add = form.by_role(Role::Button).containing("add");
    let refusal = add.click().unwrap_err();
    assert_eq!((refusal.kind(), refusal.candidates().len()), (ErrorKind::Ambiguous, 2));

    let part = form.element(Role::Button, "Sub").with_timeout(BRIEFLY).click().unwrap_err();
    assert_eq!(part.message(), r#"there is no Button "Sub", only Button "Submit"."#);
    let locked = form.by_name("Locked").with_timeout(BRIEFLY).click().unwrap_err();
    assert_eq!(locked.kind(), ErrorKind::ElementDisabled);
    assert_eq!(
        form.element(Role::Button, " ").click().unwrap_err().kind(),
        ErrorKind::InvalidParams
    );
    assert!(add.nth(2).with_timeout(BRIEFLY).click().unwrap_err().is_not_found());
    let audit = client(&scene).send(GetAudit::new().limit(1000)).unwrap();
    assert!(audit.entries.iter().all(|it| !it.request.starts_with("POST")), "{audit:?}");

    add.nth(1).click().unwrap();
    reported(&app, "right");
    assert!(reports(&app, "left").is_empty());

    let _twins = scene.script("form.py", "Twin", &["twin"]);
    until("both twins", || scene.windows().iter().filter(|it| it.1 == "Twin").count() == 2);
    let refusal = client(&scene).window(Window::titled("Twin")).unwrap_err();
    assert_eq!((refusal.kind(), refusal.candidates().len()), (ErrorKind::Ambiguous, 2));
}

#[test]
fn nth_counts_in_reading_order_and_within_picks_a_row() {
    let scene = Scene::x11();
    let row = |n| {
        let button = format!("<button onclick='document.title=`Took {n}`'>Take</button>");
        format!("<tr style='height:400px'><td>Item {n}<td>{button}")
    };
    let rows: String = (0..9).map(row).collect();
    let page = scene.write("page.html", format!("<title>Rows</title><table>{rows}</table>"));
    let app = scene.answering(scene.open_chromium(page.to_str().unwrap(), "Rows", &[]), "Rows");
    let page = allowed(&scene, &app);
    let take = page.element(Role::Button, "Take");

    take.within("Item 7").scroll_into_view().unwrap();
    take.within("Item 0").wait_for(State::Offscreen).unwrap();
    take.nth(0).click().unwrap();
    scene.window("Took 0");
    take.within("Item 4").click().unwrap();
    scene.window("Took 4");
    assert_eq!(take.all().unwrap().len(), 9);
}

#[test]
fn a_list_that_is_drawn_again_after_each_click_loses_the_right_items() {
    let scene = Scene::x11();
    let app = scene.launch(&[PYTHON, &e2e::app("shifting_list.py"), "3.0"], "List");
    let list = allowed(&scene, &app);
    for number in [3, 4, 5, 0] {
        list.element(Role::Button, format!("Delete file-{number}.txt")).click().unwrap();
    }
    until("four clicks", || reports(&app, "deleted").len() == 4);
    let deleted = reports(&app, "deleted").into_iter().map(|mut it| it["value"].take());
    assert_eq!(Vec::from_iter(deleted), [3, 4, 5, 0]);
}

#[test]
fn real_input_and_steps_go_through_a_handle() {
    let scene = Scene::x11();
    let app = scene.form();
    let form = allowed(&scene, &app);
    form.element(Role::Edit, "Name").focus().unwrap();
    form.type_text("Ada").unwrap();
    form.element(Role::Edit, "Name").press("enter").unwrap();
    assert_eq!(reported(&app, "submit")["name"], "Ada");
    form.by_name("Card").drag_to(&form.by_name("Bin")).unwrap();
    reported(&app, "drop");

    let steps = form.steps().select(Role::ComboBox, "Country", "Japan").read();
    let stopped = steps.click(Role::Button, "Locked").run().unwrap_err();
    assert_eq!(stopped.steps_done().unwrap().done, 2);
    assert_eq!(form.steps().within("a row").run().unwrap_err().kind(), ErrorKind::InvalidParams);

    form.minimize().unwrap();
    assert!(form.info().unwrap().minimized);
    form.restore().unwrap();
    assert_eq!(form.close().unwrap().closed, Some(true));
    form.wait_closed().unwrap();
    assert_eq!(form.by_name("Submit").click().unwrap_err().kind(), ErrorKind::WindowNotFound);
}

#[test]
fn a_handle_does_not_pass_to_the_next_app_that_gets_its_id() {
    let scene = Scene::x11();
    let mut app = scene.form();
    // X11 gives out the lowest free ids, which another client may take first.
    let (old, new) = e2e::eventually("an id to be used again", || {
        let old = allowed(&scene, &app);
        app.process.signal(e2e::Signal::KILL);
        until("it to close", || scene.windows().is_empty());
        let process = scene.spawn(&[PYTHON, &e2e::app("form.py"), "Form"]);
        let new = client(&scene).window(Window::titled("Form")).unwrap();
        app = App { window: new.hwnd().0, process };
        (new.hwnd() == old.hwnd()).then_some((old, new))
    });
    new.by_name("Submit").wait().unwrap();
    assert_eq!(old.by_name("Submit").click().unwrap_err().kind(), ErrorKind::WindowNotFound);
    assert_eq!(old.close().unwrap_err().kind(), ErrorKind::WindowNotFound);
    old.wait_closed().unwrap();
    assert!(reports(&app, "submit").is_empty());
}

#[test]
fn the_library_names_rust_calls_where_the_server_names_tools() {
    let scene = Scene::x11();
    let app = scene.form();
    scene.allow(&[&app]);
    let stale = Invoke::new(Hwnd(app.window), Element::Index(ElementIndex(1 << 40)));
    let error = client(&scene).send(stale).unwrap_err();
    assert_eq!(error.next_action(), "Use a current element_index (call `Client::find`).");
    let told =
        scene.refused(error.code(), "ui_invoke", &app, json!({"element_index": 1_u64 << 40}));
    assert_eq!(told["next_action"], "Use a current element_index (call ui_find).");
}

#[test]
fn the_agent_loop_example_reaches_its_goal_and_survives_a_bad_answer() {
    let (program, scene) = (example("agent_loop"), Scene::x11());
    let (form, model) = (scene.form(), e2e::app("scripted_model.py"));
    let argv = [program.to_str().unwrap(), "Form", "Sign up", "--", PYTHON, &model];
    assert!(scene.try_run(&argv).unwrap_err().contains("aipm allow"));

    scene.allow(&[&form]);
    let said = scene.run(&argv);
    assert!(said.contains("`intent` must be one of") && said.ends_with("signed up"), "{said}");
    assert_eq!(reported(&form, "submit")["name"], "Zoë");
}
