//! What is read of a web page and which control is meant, in both browsers.

use e2e::{Value, json};

use crate::apps::Toolkit;
use crate::scene::{Scene, each, reported, reports};

const PAGE: &str = r##"
<p>Read the <b>whole</b> of <a href="#">our terms</a> and <span id=s>then</span> sign.</p>
<div>Plain words</div>
<div><label><input type=checkbox checked> Gift wrap</label></div>
<table><tr><th>Item<th>Note<th style="display:none">Hidden<th>Price<tr><td>Tea<td><td style="display:none">x<td>3</table>
<button id=trash-can onclick="say('pressed', 'trash')"><svg width=9 height=9></svg></button>
<div class=dismiss-icon style="width:20px;height:20px" onclick="say('pressed', 'dismiss')"></div>
<button onclick="say('pressed', 'cookbook')">Cookbook of the day</button>
<div><label>Attachment <input type=file onclick="say('pressed', 'file'); return false"></label></div>
<input id=pin type=password aria-label=PIN value=canary>
<button onclick="pin.type = 'text'; this.textContent = 'Shown'">Show</button>
<ul id=rows></ul><button onclick="show(50)">Next</button>
<button onclick="ask.hidden = false; yes.focus()">Ask</button>
<button onclick="say('pressed', 'page')">Delete</button>
<div id=ask hidden role=dialog aria-modal=true aria-label=Confirm style="position:fixed;inset:20px;background:#fff">
  Sure? <button id=yes onclick="say('pressed', 'dialog')">Delete</button></div>
<script>
rows.innerHTML = `<li><span>-</span> <button onclick="say('removed', this.previousElementSibling.innerText)">Remove</button>`.repeat(3);
const show = from => rows.querySelectorAll('span').forEach((it, i) => it.firstChild.data = `Invoice ${from + i}`);
show(0);
</script>"##;

fn is_read_and_worked_as_a_person_would(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, PAGE);
    scene.allow(&[&page]);
    let text = scene.shows(&page, "Invoice 2")["text"].take();
    let lines: Vec<_> = text.as_str().unwrap().lines().collect();
    for line in [
        "Read the whole of our terms and then sign.",
        "[x] Gift wrap",
        "Item\tNote\tPrice",
        "Tea\t\t3",
    ] {
        assert!(lines.contains(&line), "no {line:?} in {lines:#?}");
    }
    for words in ["Plain words", "whole of our terms and then"] {
        assert!(scene.element(&page, words)["name"].as_str().unwrap().contains(words));
    }

    let presses = |count: usize| -> Vec<Value> {
        e2e::eventually("the press", || {
            Some(reports(&page, "pressed")).filter(|it| it.len() == count)
        })
    };
    let click = |name: &str| json!({"intent": "click", "name_contains": name});
    scene.refused("elemento_nao_encontrado", "ui_act", &page, click("OK"));
    scene.refused("invalid_params", "ui_invoke", &page, json!({"name_contains": " "}));
    assert_eq!(scene.element(&page, "trash")["hint"], "trash-can");
    assert_eq!(scene.click(&page, "dismiss")["element_name"], "dismiss-icon");
    assert_eq!(scene.click(&page, "Cookbook")["element_name"], "Cookbook of the day");
    scene.click(&page, "Attachment");
    assert_eq!(each(&presses(3).into(), "value"), ["dismiss", "cookbook", "file"]);

    scene.click(&page, "Show");
    scene.shows(&page, "Shown");
    for tool in ["read_window", "ui_find"] {
        assert!(!scene.call(tool, &page, json!({})).to_string().contains("canary"), "{tool}");
    }
    assert_eq!(scene.call("ui_find", &page, json!({"name_contains": "canary"}))["total"], 0);

    let second_remove = || {
        let mut found =
            scene.call("ui_find", &page, json!({"name_contains": "Remove", "role": "Button"}));
        json!({"element_index": found["elements"][1]["element_index"].take()})
    };
    let of_invoice_1 = second_remove();
    scene.click(&page, "Next");
    scene.refused("elemento_nao_encontrado", "ui_invoke", &page, of_invoice_1);
    scene.call("ui_invoke", &page, second_remove());
    assert_eq!(reported(&page, "removed")["value"], "Invoice 51");

    let behind = json!({"element_index": scene.element(&page, "Next")["element_index"]});
    scene.click(&page, "Ask");
    scene.click(&page, "Delete");
    assert_eq!(presses(4)[3]["value"], "dialog");
    assert!(scene.shows(&page, "Sure?")["note"].as_str().unwrap().contains("\"Confirm\""));
    assert_eq!(scene.element(&page, "Confirm")["role"], "Dialog");
    let refusal = scene.aipm.fail("ui_invoke", crate::scene::aimed(&page, behind));
    assert_eq!(refusal["code"], "target_covered", "{refusal}");
    assert!(refusal["message"].as_str().unwrap().contains("\"Confirm\""));
}

#[test]
fn in_chromium() {
    is_read_and_worked_as_a_person_would(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    is_read_and_worked_as_a_person_would(Toolkit::Firefox);
}

#[test]
fn only_the_tab_in_front_is_read_and_the_first_read_waits_for_it() {
    let scene = Scene::x11();
    let [front, back] =
        [("Front", "In view"), ("Back", "Behind the scenes")].map(|(title, text)| {
            scene
                .write(&format!("{title}.html"), format!("<title>{title}</title><p>{text}"))
                .display()
                .to_string()
        });
    let firefox = scene.open_firefox(&[&front, &back], "Front", 1.0);
    let first = e2e::eventually("an answer", || {
        Some(scene.aipm.begin("read_window", json!({"hwnd": firefox.window})).reply())
            .filter(|it| !it.is_error)
    });
    assert!(first.text.contains("In view") || first.body["truncated"] == true, "{}", first.text);
    assert!(!scene.shows(&firefox, "In view").to_string().contains("Behind"));
    assert_eq!(scene.call("ui_find", &firefox, json!({"name_contains": "Behind"}))["total"], 0);
}

fn its_own_menu_and_question_are_read(browser: Toolkit) {
    let scene = Scene::x11();
    let html = r#"<input autofocus value=draft><button onclick="say('answer', confirm('Really?'))">Erase</button>"#;
    let page = scene.page(browser, html);
    scene.allow(&[&page]);
    scene.shows(&page, "Erase");
    scene.call("ui_send_keys", &page, json!({"key": "shift+f10"}));
    scene.shows(&page, "Paste");
    scene.call("ui_send_keys", &page, json!({"key": "escape"}));
    e2e::until("the menu to close", || !scene.text(&page).contains("Paste"));

    scene.click(&page, "Erase");
    let question = scene.shows(&page, "Really?");
    assert!(question["truncated"].is_null(), "{question}");
    scene.click(&page, "Cancel");
    assert_eq!(reported(&page, "answer")["value"], false);
}

#[test]
fn chromiums_own_menu_and_question_are_read() {
    its_own_menu_and_question_are_read(Toolkit::Chromium);
}

#[test]
fn firefoxs_own_menu_and_question_are_read() {
    its_own_menu_and_question_are_read(Toolkit::Firefox);
}
