//! Pages that are kept between reads, held to the page's own account after each kind of change.

use e2e::{App, Value, json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, has_reported, reports};

/// Each press of Next makes one change far out of view, and reports the rows around it.
const PAGE: &str = r#"
<button style="position: fixed; top: 0; right: 0" onclick="next()">Next</button>
<table id=table></table>
<script>
table.innerHTML = Array.from({length: 600}, (_, n) =>
  `<tr><td>Item ${n}.<td>Crate ${n}<td><button onclick="say('pressed', ${n})">Delete</button>`).join('')
const rows = table.rows, changes = [
  () => rows[400].cells[1].firstChild.data = 'Edited',
  () => rows[401].cells[1].textContent = 'Replaced',
  () => rows[402].remove(),
  () => rows[403].before(Object.assign(document.createElement('tr'), {innerHTML: '<td>Item 4x.<td>New'})),
  () => rows[404].before(rows[405]),
  () => rows[406].hidden = true,
  () => { rows[406].cells[1].firstChild.data = 'Back'; rows[406].hidden = false },
  () => rows[407].cells[0].append(' ', rows[408].querySelector('button')),
  () => { rows[10].remove(); rows[590].remove() },
  () => rows[0].parentNode.append(...[...rows].reverse()),
  () => scrollTo(0, rows[300].offsetTop),
]
let step = 0
function next() {
  changes[step++]()
  const lines = [...rows].filter(row => !row.hidden).map(row => row.innerText.trim().replace(/\s+/g, ' '))
  say('lines', lines.filter(line => /^Item 4/.test(line)))
  say('step', step)
}
</script>"#;
const CHANGES: u32 = 11;

fn lines(scene: &Scene, page: &App) -> Value {
    let reply = scene.call("read_window", page, json!({"grep": "^Item 4"}));
    let plain = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    reply["text"].as_str().unwrap().lines().map(plain).collect()
}

fn a_kept_page_follows_every_change(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, PAGE);
    scene.allow(&[&page]);
    scene.shows(&page, "Item 599.");
    for step in 1..=CHANGES {
        scene.click(&page, "Next");
        has_reported(&page, "step", step);
        let truth = reports(&page, "lines").pop().unwrap()["value"].take();
        until(&format!("change {step}"), || lines(&scene, &page) == truth);
    }
    let is_out_of_view =
        |name| scene.element(&page, name)["states"].to_string().contains("offscreen");
    until("the view to follow", || !is_out_of_view("Item 295.") && is_out_of_view("Item 599."));
    scene.call(
        "ui_act",
        &page,
        json!({"intent": "click", "name_contains": "Delete", "within": "Item 77."}),
    );
    has_reported(&page, "pressed", 77);
}

#[test]
fn in_chromium() {
    a_kept_page_follows_every_change(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    a_kept_page_follows_every_change(Toolkit::Firefox);
}
