//! Notifications on a real session bus.

use e2e::{app, eventually, json};

use crate::scene::{PYTHON, Scene};

#[test]
fn a_notification_is_an_event_once_they_are_shared() {
    for start in [Scene::x11, Scene::sway] {
        let scene = start();
        let wanted = || json!({"type": "notification"});
        let events = || scene.aipm.call("get_recent_events", wanted())["events"].take();
        assert_eq!(scene.aipm.fail("get_recent_events", wanted())["code"], "action_denied");
        scene.write("aipm/sharing.cfg", "notifications = on");
        assert_eq!(events(), json!([]));

        let _notifier = scene.spawn(&[PYTHON, &app("notifier.py"), "Export done", "3 files"]);
        let event = eventually("the event", || events().get(0).cloned());
        let said = ["app", "summary", "body"].map(|field| &event[field]);
        assert_eq!(said, ["Notifier", "Export done", "3 files"]);
        scene.write("aipm/hidden.cfg", format!("hide = {}", event["process"].as_str().unwrap()));
        assert_eq!(events(), json!([]));
    }
}

fn a_gtk_apps_notification_is_one_event(scene: &Scene) {
    scene.write("aipm/sharing.cfg", "notifications = on");
    let wanted = || json!({"type": "notification"});
    let events = || scene.aipm.call("get_recent_events", wanted())["events"].take();
    events();

    let _notifier = scene.spawn(&[PYTHON, &app("gtk_notifier.py"), "Export done", "3 files"]);
    let sent = eventually("the event", || {
        let mut sent = events().as_array()?.clone();
        sent.retain(|event| event["summary"] == "Export done");
        (!sent.is_empty()).then_some(sent)
    });
    assert_eq!(sent.len(), 1, "{sent:?}");
    assert_eq!([&sent[0]["app"], &sent[0]["body"]], ["org.example.Notifier", "3 files"]);
}

on_all_desktops!(a_gtk_apps_notification_is_one_event);
