//! A list of steps that is kept, and run again without a model.

use std::fs;

use e2e::{assert_says, json};

use crate::apps::Toolkit;
use crate::scene::{Scene, has_reported, reports};

const ORDER: &str = r#"<label>City of delivery <input id=city></label>
<button onclick="say('size', 'S')">Small</button> <button onclick="say('size', 'L')">Large</button>
<button id=send onclick="say('city', city.value)">Send</button>
<button onclick="send.textContent = 'Send to all'; say('changed', true)">Redesign</button>"#;

#[test]
fn a_job_runs_again_with_other_values_until_the_app_changes() {
    let scene = Scene::x11();
    let page = scene.page(Toolkit::Chromium, ORDER);
    scene.allow(&[&page]);
    let steps = ["type City {{city}}", "click {{size}}", "click Send"];
    let saving = |steps: &[&str]| json!({"do": steps, "save_as": "Order", "with": {"city": "Tromsø", "size": "Large"}});

    let literal = scene.refused(
        "invalid_params",
        "ui_steps",
        &page,
        saving(&[&steps[..], &["keys Oslo"]].concat()),
    );
    assert_says(&literal["message"], "step 4 of 4");
    assert!(reports(&page, "size").is_empty());
    assert_eq!(scene.call("ui_steps", &page, saving(&steps))["saved"], "order");
    let file = scene.data_dir().join("jobs/order.job");
    let saved = "version = 1\napp = chromium\n\ntype City {{city}} exact=false\nclick {{size}}\nclick Send\n";
    assert_eq!(fs::read_to_string(&file).unwrap(), saved);
    let known = scene.aipm.call("get_app_knowledge", json!({"name": "chromium"}));
    assert_eq!(known["jobs"], json!([{"job": "order", "with": ["city", "size"]}]));

    let replay = json!({"job": "order", "with": {"city": "Bergen", "size": "Small"}});
    assert_eq!(scene.aipm.call("ui_steps", replay.clone())["done"], 3);
    has_reported(&page, "city", "Bergen");
    has_reported(&page, "size", "S");
    scene.shell(1, "grep -rE 'Tromsø|Large|Bergen|Small|delivery' aipm");

    let edited = format!("\u{feff}# Ours\n{saved}").replace('\n', "\r\n");
    scene.write("shared.job", &edited);
    scene.shell(0, "aipm replay shared.job --set city=Bodø --set size=Large");
    has_reported(&page, "city", "Bodø");
    scene.write("broken.job", edited.replace("click Send", "klick Send"));
    assert_says(
        &scene.shell(1, "aipm replay broken.job --set city=Alta --set size=Small").err.into(),
        "line 7",
    );
    assert_eq!(scene.element(&page, "City")["value"], "Bodø");

    scene.click(&page, "Redesign");
    has_reported(&page, "changed", true);
    let stopped = scene.aipm.fail("ui_steps", replay);
    assert_says(&stopped["message"], "line 6");
    assert_says(&stopped["message"], "Send to all");
    assert_eq!((&stopped["done"], reports(&page, "city").len()), (&json!(2), 3));

    scene.call("ui_steps", &page, json!({"do": ["click Small"], "save_as": "order"}));
    assert_eq!(fs::read_to_string(file.with_extension("job.1")).unwrap(), saved);
}
