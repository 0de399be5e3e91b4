//! The routes of a release still exist, and accept what they accepted.

use e2e::{Sandbox, Value};

use crate::Served;

fn recorded(file: &str) -> String {
    let path = e2e::workspace().join("tests/data/released-api").join(file);
    std::fs::read_to_string(path).expect("the recording is in the checkout")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[test]
fn the_engine_lists_every_route_parameter_and_capability_of_the_release() {
    let sandbox = Sandbox::new();
    let index = Served::start(&sandbox).ask("GET /");
    let released: Value = recorded("routes.json").parse().unwrap();
    for (name, parameters) in released["routes"].as_object().unwrap() {
        let route = items(&index["routes"]).find(|route| route["route"] == *name);
        let route = route.unwrap_or_else(|| panic!("{name} is gone"));
        for parameter in items(parameters) {
            assert!(items(&route["params"]).any(|it| it == parameter), "{name} lost {parameter}");
        }
    }
    for capability in released["capabilities"].as_array().unwrap() {
        assert!(items(&index["capabilities"]).any(|it| it == capability), "{capability} is gone");
    }
}

/// The list of routes says nothing of ranges or of what is required, so requests are replayed.
#[test]
fn the_engine_accepts_the_smallest_and_the_largest_requests_of_the_release() {
    let sandbox = Sandbox::new();
    let engine = Served::start(&sandbox);
    for request in recorded("requests.txt").lines() {
        let reply = engine.ask(request);
        // These come after the request was understood: there is no desktop, and actions are off.
        let is_accepted =
            matches!(reply["error"].as_str(), None | Some("no_desktop" | "action_denied"));
        assert!(is_accepted && reply["clamped"].is_null(), "{request}: {reply}");
    }
}
