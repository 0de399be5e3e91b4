//! A read holds all that the person sees, or says what it lacks.

use e2e::{App, Tmux, assert_says, binary, json, until};

use crate::apps::Toolkit;
use crate::desktop_jobs::document;
use crate::scene::{PYTHON, Scene};

const PAGE: &str = r#"
<p>Kettle $19<sup>99</sup>, was <del>$25</del>
<p>Pan $7<span style="vertical-align: super">50</span>, was <span style="text-decoration: line-through">$9</span>
<p>Pot $3<span style="position: relative; top: -.5em; font-size: 60%">25</span> on the 2<sup>nd</sup>
<p><button>Pay $5<sup>10</sup></button>
<p>One <b>whole</b> sentence
<nav><a href=#a>Apples</a> <a href=#b aria-current=page>Pears</a></nav>
<div role=grid aria-label=Stock aria-rowcount=481>
<div role=row aria-rowindex=1><span role=columnheader aria-sort=descending>Weight</span> <span role=columnheader>Crate</span></div>
<div role=row aria-rowindex=2><span role=gridcell>nine</span> <span role=gridcell><button>Ship</button></span></div></div>
<div role=list aria-label=Orders><div role=listitem aria-setsize=500 aria-posinset=31>Order 31</div></div>
<input aria-label=Mail required aria-invalid=true> <input type=range aria-label=Volume min=2 max=12 value=5>
<div><span>Nickname</span> <input class="css-1x9z3k"></div>
<div onclick="say('open')">Open the drawer</div><div role=group aria-roledescription=draggable>Card one</div>
<div contenteditable role=textbox aria-label=Message><p>Meet at noon</p><p>Bring the keys</p></div>
<canvas aria-label=Chart width=200 height=130 style="position: fixed; top: 0; right: 0"></canvas>
<style>p { margin: 0 }</style>"#;

fn outline(scene: &Scene, app: &App) -> String {
    let results = scene.steps(app, json!([{"intent": "outline"}]));
    results[0]["tree"]["outline"].as_str().unwrap().to_owned()
}

fn a_page_is_read_as_it_is_seen(browser: Toolkit) {
    let scene = Scene::x11();
    let page = scene.page(browser, PAGE);
    // Firefox gathers each kind of fact once it is first asked for.
    let read = scene.shows(&page, "Pan $7^50, was ~~$9~~");
    for line in ["Kettle $19^99, was ~~$25~~", "Pot $3^25 on the 2nd", "Pay $5^10"] {
        assert_says(&read["text"], line);
    }
    for gap in [
        r#""Stock" has 481 rows"#,
        r#""Orders" has 500 rows, and shows only 1, up to row 31"#,
        "Chart",
    ] {
        assert_says(&read["note"], gap);
    }
    let outline = outline(&scene, &page);
    for part in [
        "'Kettle $19^99, was ~~$25~~'",
        "'Pan $7^50, was ~~$9~~'",
        "'Pay $5^10'",
        "'One whole sentence'",
        "'Pears' current",
        "'Weight' descending",
        "'Mail' invalid required",
        "'Volume'='5' of 2..12",
        "Edit hint:'Nickname'",
        "'Open the drawer' clickable",
        "'Card one' draggable",
        r"'Message'='Meet at noon\nBring the keys'",
    ] {
        assert!(outline.contains(part), "no {part} in {outline}");
    }
    assert_eq!(["nine", "Ship"].map(|word| outline.matches(word).count()), [1, 1], "{outline}");
}

#[test]
fn in_chromium() {
    a_page_is_read_as_it_is_seen(Toolkit::Chromium);
}

#[test]
fn in_firefox() {
    a_page_is_read_as_it_is_seen(Toolkit::Firefox);
}

#[test]
fn a_page_of_bare_text_loads_and_changes_behind_another_window() {
    const BARE_TEXT: &str = "<title>Probe two</title>Bare words\
        <script>setTimeout(() => document.body.append(', and more'), 3000)</script>";
    for browser in [Toolkit::Chromium, Toolkit::Firefox] {
        let scene = Scene::x11();
        let next = scene.write("next.html", BARE_TEXT);
        let page = scene.page(browser, &format!("<a href='file://{}'>Next</a>", next.display()));
        scene.allow(&[&page]);
        let _cover = scene.open(&["xterm", "-T", "Cover", "-geometry", "400x200+0+0"], "Cover");
        scene.click(&page, "Next");
        scene.shows(&page, "Bare words");
        let waited = scene.call("wait_for", &page, json!({"page_loaded": true}));
        assert_eq!(waited["satisfied"], true, "{waited}");
        scene.shows(&page, "and more");
    }
}

#[test]
fn a_list_that_is_drawn_again_is_counted_and_its_news_comes_first() {
    const LIST: &str = r#"<div id=list></div><input aria-label=Total id=total>
        <button onclick="draw('Saved'); total.value = 12">Save</button><script>
        const draw = last => list.innerHTML = [...'abcdefghij', last].map(it => `<button>Row ${it}</button>`).join('')
        draw('Unsaved')</script>"#;
    let scene = Scene::x11();
    let page = scene.page(Toolkit::Chromium, LIST);
    scene.allow(&[&page]);
    let steps = json!({"steps": [{"intent": "click", "name_contains": "Save"}], "observe": true});
    let observed = &scene.call("ui_steps", &page, steps)["observed"];
    let outline = observed["outline"].as_str().unwrap();
    assert_eq!(observed["redrawn"], 10, "{observed}");
    assert!(outline.lines().next().unwrap().contains("'Total'='12'"), "{outline}");
    assert!(outline.contains("'Row Saved'") && !outline.contains("'Row a'"), "{outline}");
}

#[test]
fn a_document_is_read_to_its_last_page_and_the_view_stays() {
    let scene = Scene::x11();
    let clauses: String = (0..150).map(|n| format!("<text:p>Clause {n}.</text:p>")).collect();
    let table = "<table:table><table:table-column/><table:table-row><table:table-cell>\
                 <text:p>In a cell</text:p></table:table-cell></table:table-row></table:table>";
    let body = format!("{clauses}{table}<text:p>The penalty is 9000 euros.</text:p>");
    let file = scene.write("contract.fodt", document("text", &body));
    let writer = scene.office(file.to_str().unwrap(), "contract");
    let text =
        scene.shows(&writer, "Clause 149.\nIn a cell\nThe penalty is 9000 euros.")["text"].take();
    assert_eq!(text.as_str().unwrap().matches("Clause ").count(), 150, "{text}");
    assert_says(&scene.element(&writer, "penalty")["value"], "9000 euros");
    assert_says(&text, "Page 1 of");
    assert_eq!(scene.element(&writer, "Clause 0.")["role"], "Edit");
}

const MENU: &str = "
import curses
def main(screen):
    at = 0
    while True:
        for n, row in enumerate(['Keep', 'Archive', 'Erase']):
            screen.addstr(n, 2, row, curses.A_REVERSE if n == at else curses.A_NORMAL)
        screen.addstr(4, 2, 'This cannot be undone' if at == 2 else '')
        at += screen.getch() == curses.KEY_DOWN
curses.wrapper(main)";

#[test]
fn a_terminals_highlight_is_read_under_aipm_run_and_in_tmux() {
    let scene = Scene::x11();
    let aipm = binary("aipm");
    let terminal =
        ["xfce4-terminal", "--disable-server", "-T", "Menu", "-x", aipm.to_str().unwrap()];
    let menu = scene.open(&[&terminal[..], &["run", "--", PYTHON, "-c", MENU]].concat(), "Menu");
    scene.allow(&[&menu]);
    scene.shows(&menu, "«Keep»\n  Archive");
    let pressed = scene.call("ui_send_keys", &menu, json!({"key": "down", "observe": true}));
    assert_says(&pressed["observed"]["text"], "«Archive»");
    let pressed = scene.call("ui_send_keys", &menu, json!({"key": "down", "observe": true}));
    assert_says(&pressed["observed"]["text"], "«Erase»\n\n  This cannot be undone");

    let _tmux = Tmux::start(&scene, "chooser", &[PYTHON, "-c", MENU]);
    until("the pane's highlight", || {
        let reply = scene.aipm.begin("read_window", json!({"title_contains": "chooser"})).reply();
        reply.text.contains("«Keep»")
    });
}

#[test]
fn an_app_that_is_started_can_come_with_its_outline() {
    let scene = Scene::x11();
    let entry =
        "[Desktop Entry]\nType=Application\nName=Hello\nExec=zenity --question --text=Ready?\n";
    scene.write("home/.local/share/applications/hello.desktop", entry);
    let launch = json!({"app": "hello", "observe": true});
    scene.allow_named(["zenity"]);
    let refusal = scene.aipm.fail("launch_app", launch.clone());
    scene.allow_named(
        refusal["next_action"].as_str().unwrap().split('\'').nth(1).into_iter().chain(["zenity"]),
    );
    let launched = scene.aipm.call("launch_app", launch);
    assert_says(&launched["outline"], "Button 'Yes'");
}
