//! Steps that are written as lines, and the short reply that they get.

use e2e::{assert_says, json};

use crate::apps::Toolkit;
use crate::scene::{Scene, has_reported};

const SHOP: &str = r#"
<header><a href=#home>Home</a><nav><a href=#offers>Offers</a></nav></header>
<article><header>Kettles</header>
<label>Full name <input id=who></label> <label><input type=checkbox id=gift> Gift wrap</label>
<button onclick="say('order', [who.value, gift.checked]); done.textContent = 'Order 7 is placed'">Send</button>
<p id=done role=status></p></article>
<footer>Careers<div role=dialog aria-label=Cookies>We use cookies</div></footer>"#;

fn a_form_is_filled_in(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, SHOP);
    scene.allow(&[&page]);
    scene.shows(&page, "Careers");
    let run = |lines: &[&str]| scene.call("ui_steps", &page, json!({"do": lines}));

    let looked = run(&["read main=true", "find gift role=CheckBox", "read Nowhere"]);
    let main = "Kettles\nFull name\n[ ] Gift wrap\nSend\nWe use cookies";
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    assert_eq!(words(looked["1"].as_str().unwrap()), words(main), "{looked}");
    assert_says(&looked["2"], "CheckBox 'Gift wrap'");
    assert_eq!(looked["3"], json!({"text": "", "matches": 0}));

    let sent = run(&[
        r#"type 'Full name' "Ada O'Berg \n""#,
        "check 'Gift wrap'",
        "click Send",
        "wait placed",
    ]);
    assert_eq!(sent, json!({"done": 4, "4": "Order 7 is placed"}));
    has_reported(&page, "order", json!([r"Ada O'Berg \n", true]));
}

#[test]
fn in_chromium() {
    a_form_is_filled_in(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    a_form_is_filled_in(Toolkit::Firefox);
}

#[test]
fn the_steps_after_a_launch_go_to_the_new_window() {
    let scene = Scene::x11();
    let form = scene.form();
    let answer = scene.path("answer");
    let command = format!("sh -c \"zenity --entry --text=Who? >{}\"", answer.display());
    let entry = format!("[Desktop Entry]\nType=Application\nName=Ask\nExec={command}\n");
    scene.write("home/.local/share/applications/ask.desktop", entry);
    let steps = json!({"title_contains": "Form", "do": ["read Submit", "launch ask", "type role=Edit Ada", "click OK"]});

    scene.allow(&[&form]);
    let refusal = scene.aipm.fail("ui_steps", steps.clone());
    assert_eq!((&refusal["code"], &refusal["done"]), (&json!("action_denied"), &json!(1)));
    assert_eq!(refusal["1"], "Submit");

    let entry = refusal["next_action"].as_str().unwrap().split('\'').nth(1);
    scene.allow_named(entry.into_iter().chain(["zenity"]));
    assert_eq!(scene.aipm.call("ui_steps", steps)["done"], 4);
    e2e::until("the answer", || std::fs::read_to_string(&answer).is_ok_and(|it| it == "Ada\n"));
}
