//! Several agents on one engine, of which one may quit at any moment.

use e2e::{App, Mcp, Pending, Signal, Value, json, until};

use crate::scene::{Scene, aimed, each, reports};

fn fill(text: &str) -> Value {
    json!({"intent": "type", "name_contains": "Name", "text": text})
}

fn click(name: &str) -> Value {
    json!({"intent": "click", "name_contains": name})
}

fn wait_for_file(scene: &Scene) -> Value {
    json!({"intent": "wait", "file_exists": scene.path("go"), "timeout": 40})
}

fn begin<'a>(agent: &'a Mcp, app: &App, steps: Value) -> Pending<'a> {
    agent.begin("ui_steps", aimed(app, json!({"steps": steps})))
}

/// One that uses the engine of the scene's own agent.
fn guest(scene: &Scene) -> Mcp {
    let agent = scene.desktop.aipm();
    agent.call("list_windows", json!({}));
    agent
}

/// The names that the form was submitted with, once there are this many.
fn submitted(form: &App, count: usize) -> String {
    until("the submissions", || reports(form, "submit").len() >= count);
    each(&reports(form, "submit").into(), "name").join(" ")
}

fn until_a_list_waits(scene: &Scene) {
    until("the list's wait", || {
        let lock = std::fs::File::open(scene.path("aipm/waiting.lock"));
        lock.is_ok_and(|lock| lock.try_lock_shared().is_err())
    });
}

/// Fills in and submits `who1`, `who2` and so on.
fn job(who: &str, count: usize) -> Value {
    (1..=count).flat_map(|number| [fill(&format!("{who}{number}")), click("Submit")]).collect()
}

fn two_agents_each_finish_their_job(scene: &Scene) {
    let (form, other_form) = (scene.form(), scene.script("form.py", "Second", &[]));
    scene.allow(&[&form]);
    let guest = guest(scene);
    let both = |windows: [&App; 2]| {
        let lists =
            [begin(&scene.aipm, windows[0], job("a", 2)), begin(&guest, windows[1], job("b", 2))];
        assert_eq!(lists.map(|list| list.reply().ok()["done"].take()), [4, 4]);
    };
    both([&form, &form]);
    let in_one = submitted(&form, 4);
    assert!(["a1 a2 b1 b2", "b1 b2 a1 a2"].contains(&&*in_one), "{in_one}");
    both([&form, &other_form]);
    assert_eq!(
        [submitted(&form, 6), submitted(&other_form, 2)],
        [in_one + " a1 a2", "b1 b2".into()]
    );
}

on_all_desktops!(two_agents_each_finish_their_job);

#[test]
fn a_list_goes_on_in_its_dialog_and_keeps_its_turn_when_the_host_quits_or_is_killed() {
    for quit in [Mcp::close, |host: &Mcp| host.stop(Signal::KILL)] {
        let scene = Scene::x11();
        let form = scene.form();
        scene.allow(&[&form]);
        let (worker, rival) = (guest(&scene), guest(&scene));
        let read = json!({"intent": "read", "grep": "Ready"});
        let steps = json!([
            fill("a1"),
            read,
            click("Confirm"),
            wait_for_file(&scene),
            click("Yes"),
            click("Submit")
        ]);
        let list = begin(&worker, &form, steps);
        until_a_list_waits(&scene);
        let rivals_list = begin(&rival, &form, job("b", 1));
        quit(&scene.aipm);
        scene.write("go", "");

        let reply = list.reply().ok();
        assert_eq!(
            json!([reply["done"], reply["results"][0]["read"]["text"]]),
            json!([6, "Ready"])
        );
        rivals_list.reply().ok();
        assert_eq!(submitted(&form, 2), "a1 b1");
    }
}

#[test]
fn no_step_is_lost_or_repeated_when_the_host_quits_among_actions() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let worker = guest(&scene);
    let list = begin(&worker, &form, job("", 12));
    submitted(&form, 1);
    assert!(scene.aipm.stop(Signal::TERM).success());
    assert_eq!(list.reply().ok()["done"], 24);
    assert_eq!(submitted(&form, 12), "1 2 3 4 5 6 7 8 9 10 11 12");
}

#[test]
fn a_list_that_cannot_go_on_says_how_far_it_got() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let steps = json!([fill("a1"), click("Submit"), wait_for_file(&scene), click("Submit")]);

    let quitter = guest(&scene);
    let list = begin(&quitter, &form, steps.clone());
    until_a_list_waits(&scene);
    quitter.close();
    let error = list.reply().err();
    assert_eq!(json!([error["code"], error["done"]]), json!(["server_stopped", 2]));

    // No engine takes over, and the action under way may have happened.
    let lone = scene.mcp(scene.command(e2e::binary("aipm-mcp")).env("AIPM_ENGINE", "off"));
    let long_text = json!({"intent": "keys", "text": "x".repeat(4000)});
    let focus = json!({"intent": "focus", "name_contains": "Name"});
    let list = begin(&lone, &form, json!([fill(""), focus, long_text, click("Submit")]));
    until("the first keys", || form.process.output().contains("xxx"));
    scene.aipm.stop(Signal::KILL);
    let error = list.reply().err();
    assert_eq!(json!([error["code"], error["done"]]), json!(["connection_lost", 2]));
    assert_eq!(error["next_action"], "Step 3 may have happened: look before you send it again.");
    assert_eq!(submitted(&form, 1), "a1");
}

fn what_an_agent_copied_outlives_the_host(scene: &Scene) {
    let editor = scene.launch(&["mousepad", "--disable-server"], "Mousepad");
    scene.allow(&[&editor]);
    scene.write("aipm/sharing.cfg", "clipboard = on");
    let guest = guest(scene);
    guest.call("clipboard", json!({"text": "Zoë copied"}));
    assert!(scene.aipm.close().success());

    let steps = json!([
        {"intent": "keys", "key": "end"},
        {"intent": "keys", "key": "ctrl+v"},
        {"intent": "wait", "text_contains": "Zoë copied"},
    ]);
    begin(&guest, &editor, steps).reply().ok();
    assert!(scene.try_run(&["grep", "-r", "copied", "aipm"]).is_err());
}

on_all_desktops!(what_an_agent_copied_outlives_the_host);
