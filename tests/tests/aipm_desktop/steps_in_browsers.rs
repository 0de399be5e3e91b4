//! Whole jobs in Chromium and Firefox, each checked in the page.

use e2e::{Value, json};

use crate::apps::Toolkit;
use crate::scene::{Scene, reported, reports};

on_all_desktops!(chromium_does_whole_jobs, firefox_does_whole_jobs);

fn chromium_does_whole_jobs(scene: &Scene) {
    [orders, scrolls, confirms].into_iter().for_each(|job| job(scene, Toolkit::Chromium));
}

fn firefox_does_whole_jobs(scene: &Scene) {
    [orders, scrolls, confirms].into_iter().for_each(|job| job(scene, Toolkit::Firefox));
}

const ORDER: &str = r#"
<form onsubmit="say('order', [...new FormData(this).values()].map(it => it.name ?? it)); done.hidden = false; return false">
<p><label>Name <input name=name></label>
<p><label>Street <input name=street></label>
<p><label>City <input name=city></label>
<p><label>Email <input name=email type=email></label>
<p><label>Quantity <input name=quantity type=number value=1></label>
<p><label>Country <select name=country><option>Brazil<option>Japan<option>Norway</select></label>
<p><label><input type=radio name=size value=S checked> Small</label> <label><input type=radio name=size value=L> Large</label>
<p><label><input type=checkbox name=gift> Gift wrap</label> <label><input type=checkbox name=news checked> News</label>
<p><label>Remarks <textarea name=remarks></textarea></label>
<p><label>Day <input name=day type=date></label> <label>Time <input name=time type=time></label>
<p><label>Photo <input name=photo type=file></label>
<p><button>Send</button>
</form>
<p id=done hidden>Thank you. Your number is 4711."#;

fn orders(scene: &Scene, browser: Toolkit) {
    let (page, photo) = (scene.page(browser, ORDER), scene.write("home/my cat.txt", "purr"));
    // Where there is a portal, it shows the file chooser.
    scene.allow_named([&scene.name_of(&page), "xdg-desktop-portal-gtk", "xdg-desktop-portal-kde"]);
    let fill = |name, text| json!({"intent": "type", "name_contains": name, "text": text});
    scene.steps(
        &page,
        json!([
            {"intent": "wait", "page_loaded": true},
            fill("Name", "Zoë Berg"),
            fill("Street", "Storgata 12"),
            fill("City", "Oslo"),
            fill("Email", "zoe@example.org"),
            fill("Quantity", "3"),
            {"intent": "select", "name_contains": "Country", "option": "Norway"},
            {"intent": "check", "name_contains": "Large"},
            {"intent": "check", "name_contains": "Gift wrap"},
            {"intent": "check", "name_contains": "News"},
            fill("Remarks", "Ring twice"),
            fill("Day", "2031-04-05"),
            fill("Time", "21:30"),
            {"intent": "click", "name_contains": "Photo"},
            {"intent": "wait", "window_title_contains": "File"},
        ]),
    );
    let dialog = scene.aipm.begin("read_window", json!({"title_contains": "File"})).reply();
    assert_eq!(
        dialog.is_error,
        browser == Toolkit::Chromium && !scene.has_portals(),
        "{}",
        dialog.text
    );
    assert!(dialog.text.contains("alt+o") == dialog.is_error && !dialog.text.contains("restart"));
    let accept = if scene.has_portals() { "enter" } else { "alt+o" };
    let results = scene.steps(
        &page,
        json!([
            {"intent": "keys", "title_contains": "File", "text": photo, "key": accept, "confirm": false},
            {"intent": "wait", "text_contains": "my cat.txt"},
            {"intent": "click", "name_contains": "Send"},
            {"intent": "wait", "text_contains": "Thank you"},
        ]),
    );
    let sent = "Zoë Berg|Storgata 12|Oslo|zoe@example.org|3|Norway|L|on|on|Ring twice|2031-04-05|21:30|my cat.txt";
    assert_eq!(reported(&page, "order")["value"], Value::from_iter(sent.split('|')));
    assert!(results.to_string().contains("Your number is 4711"), "{results}");
    let shown = scene.text(&page).replace(' ', "");
    assert!(shown.contains("04/05/2031") && shown.contains("09:30"), "{shown}");
}

const FEED: &str = r#"
<style>li { height: 90px }</style>
<ul id=list></ul>
<script>
  let timer;
  function load() {
    for (let n = 0; n < 30 && list.children.length < 90; n++) {
      const row = list.children.length + 1;
      list.insertAdjacentHTML("beforeend", `<li>Story ${row} <button onclick="say('liked', ${row})">Like</button>`);
    }
  }
  onscroll = () => {
    say("scrolled", scrollY / innerHeight);
    clearTimeout(timer);
    if (scrollY + innerHeight > document.body.scrollHeight - 100) timer = setTimeout(load, 100);
  };
  load();
</script>"#;

fn scrolls(scene: &Scene, browser: Toolkit) {
    let page = scene.page(browser, FEED);
    scene.allow(&[&page]);
    let has_more = |direction| {
        let scroll = json!({"intent": "scroll", "direction": direction});
        scene.call("ui_act", &page, scroll)["more"].as_bool()
    };
    assert_eq!(has_more("up"), Some(false));
    assert_eq!(has_more("down"), Some(true));
    let screens = reported(&page, "scrolled")["value"].as_f64().unwrap();
    assert!((0.2..1.0).contains(&screens), "{screens}");
    // A slow machine may not load all of it within one call.
    assert!((0..3).any(|_| has_more("end") == Some(false)));
    scene.element(&page, "Story 90");

    let like = |story| json!({"intent": "click", "name_contains": "Like", "within": story});
    let into_view = json!({"intent": "scroll", "name_contains": "Story 8"});
    scene.steps(&page, json!([like("Story 88"), into_view, like("Story 8")]));
    assert!(scene.element(&page, "Story 8")["states"].is_null());
    assert_eq!(has_more("start"), Some(false));
    assert_eq!(reported(&page, "scrolled")["value"], 0);
    assert_eq!(Vec::from_iter(reports(&page, "liked").iter().map(|it| &it["value"])), [88, 8]);
}

const INVOICES: &str = r#"
<table>
  <tr><td>Invoice 7<td><button onclick="drop(this)">Delete</button>
  <tr><td>Invoice 70<td><button onclick="drop(this)">Delete</button>
  <tr><td>Invoice 8<td>Paid
</table>
<script>
  function drop(button) {
    const row = button.closest("tr");
    if (confirm("Really?")) { say("deleted", row.cells[0].textContent); row.remove(); }
  }
</script>"#;

fn confirms(scene: &Scene, browser: Toolkit) {
    let page = scene.page(browser, INVOICES);
    scene.allow(&[&page]);
    let delete = |row| json!({"intent": "click", "name_contains": "Delete", "within": row});
    let answer = |name| json!({"intent": "click", "name_contains": name});
    scene.refused("elemento_nao_encontrado", "ui_act", &page, delete("Invoice 8"));
    let steps = [delete("Invoice 70"), answer("Cancel"), delete("Invoice 7"), answer("OK")];
    let reply = scene.call("ui_steps", &page, json!({"steps": steps, "observe": true}));
    assert_eq!(
        Vec::from_iter(reports(&page, "deleted").iter().map(|it| &it["value"])),
        ["Invoice 7"]
    );
    let mut changes = reply["observed"]["outline"].as_str().unwrap().lines();
    assert!(changes.any(|line| line.starts_with('-') && line.ends_with("'Invoice 7'")), "{reply}");
}
