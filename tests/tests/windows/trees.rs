//! The trees of Chromium and WinUI, from a stand-in that gives what their sources say they give.

use e2e::{Value, assert_has, assert_says, json};

use crate::provider::StandIn;
use crate::scene::Scene;

const BROWSER: &str = "Chrome_WidgetWin_1";
const PAGE: &str = "Chrome
 -Group
  Button|Close
 Document|Files|document|required=false
  Text|Cleaning up|heading
   -Text|Cleaning up|description
  ListItem|Do not delete this file today.|listitem
   -Text|Do not delete |description
   Hyperlink|this file|link|current=page
    -Text|this file|description
   -Text| |description
   -Text||strong
    -Text|today|description
   -Text|.|description
  -Group||group
   Text|First.|description
  -Group||group|hidden=true
   -Text|Unseen|description|hidden=true
  Table||grid
   DataItem||row
    DataItem|Name|columnheader|sort=ascending
     -Text|Name|description
    DataItem|Size|columnheader|sort=none
     -Text|Size|description
   DataItem||row
    DataItem|a.txt|gridcell
     -Text|a.txt|description
    DataItem|3 kB|gridcell
     -Text|3 kB|description";

fn call(scene: &Scene, tool: &str, app: &StandIn, mut arguments: Value) -> Value {
    arguments["hwnd"] = app.0.into();
    scene.aipm.call(tool, arguments)
}

#[test]
fn a_page_is_read_whole_in_sentences_and_rows() {
    let scene = Scene::new();
    let browser = StandIn::open(BROWSER, PAGE);
    let read = call(&scene, "read_window", &browser, json!({}));
    let text = "Cleaning up\nDo not delete this file today.\nFirst.\nName\tSize\na.txt\t3 kB";
    assert_eq!((&read["text"], &read["truncated"]), (&json!(text), &Value::Null));
    let states = |role| {
        call(&scene, "ui_find", &browser, json!({"role": role}))["elements"][0]["states"].take()
    };
    assert_eq!(["Hyperlink", "HeaderItem"].map(states), [json!(["current"]), json!(["ascending"])]);
}

#[test]
fn a_page_that_is_kept_back_or_still_loading_is_not_taken_for_all() {
    let scene = Scene::new();
    let browser = StandIn::open(BROWSER, "Chrome\n Button|Minimize\n Button|Close");
    let holds = |mut wait: Value| {
        wait["timeout"] = 1.into();
        call(&scene, "wait_for", &browser, wait)["satisfied"] == true
    };
    let read = call(&scene, "read_window", &browser, json!({}));
    assert_has(&read, json!({"truncated": true}));
    assert_says(&read["next_action"], "bring the window to the front");
    assert!(!holds(json!({"element_gone": "this file"})));

    StandIn::show(&PAGE.replace("required=false", "busy=true"));
    assert!(!holds(json!({"page_loaded": true})));
    StandIn::show(PAGE);
    assert_has(
        &call(&scene, "wait_for", &browser, json!({"page_loaded": true})),
        json!({"satisfied": true}),
    );
}

#[test]
fn only_an_apps_own_title_bar_is_read() {
    let scene = Scene::new();
    let app = StandIn::open("WinUIDesktopWin32WindowClass", "");
    for (toolkit, count) in [("XAML", 1), ("Win32", 0)] {
        StandIn::show(&format!("{toolkit}\n TitleBar\n  Button|Back\n Text|Body"));
        assert_eq!(call(&scene, "ui_find", &app, json!({"name_contains": "Back"}))["total"], count);
    }
}
