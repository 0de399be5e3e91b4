//! Clicks, as fast as they are answered, in a list that is drawn again in the same buttons.
//!
//! `CLICKS=1000 scripts/test --downloads fast_clicks -- --nocapture` is the long form.

use e2e::{App, json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, aimed, reports};

const PAGE: &str = "<div id=list></div><script>
const files = [...Array(12).keys()]; let following = 12;
const draw = () => files.forEach((n, i) => list.children[i].textContent = `Delete file-${n}.txt`);
for (const i of files) list.appendChild(document.createElement('button')).onclick = () => {
  say('deleted', files.splice(i, 1)[0]); files.push(following++); draw();
};
draw();
if (PERIOD) setInterval(() => { files.push(files.shift()); draw() }, PERIOD);
</script>";

struct Tally {
    asked: usize,
    landed: usize,
    wrong: usize,
}

/// With a `period` in milliseconds, the list also shifts by itself.
fn click_away(toolkit: Toolkit, period: Option<u32>, short_form: usize) -> Tally {
    let scene = Scene::x11();
    let list: App = match toolkit {
        Toolkit::Chromium | Toolkit::Firefox => {
            scene.page(toolkit, &PAGE.replace("PERIOD", &period.unwrap_or(0).to_string()))
        }
        _ => {
            let (python, script) = (toolkit.python(), e2e::app("shifting_list.py"));
            let version = if toolkit == Toolkit::Gtk3 { "3.0" } else { "4.0" };
            let period = period.map(|it| it.to_string());
            let argv = [&*python, &script, version].into_iter().chain(period.as_deref());
            scene.launch(&Vec::from_iter(argv), "List")
        }
    };
    scene.allow(&[&list]);
    scene.shows(&list, "file-11");

    let asked = std::env::var("CLICKS").map_or(short_form, |count| count.parse().unwrap());
    let (mut random, mut files) = (fastrand::Rng::with_seed(9147), Vec::from_iter(0..12));
    let mut answered_ok = Vec::new();
    let deleted =
        || Vec::from_iter(reports(&list, "deleted").iter().map(|it| it["value"].as_u64().unwrap()));
    for _ in 0..asked {
        let file = files[random.usize(..files.len())];
        let click = json!({"intent": "click", "name_contains": format!("Delete file-{file}.txt")});
        if scene.aipm.begin("ui_act", aimed(&list, click)).reply().is_error {
            continue;
        }
        answered_ok.push(file);
        // Only a list that shifts by itself is watched: otherwise the next click must not wait.
        let gone = match period {
            Some(_) => {
                e2e::eventually("the click", || deleted().get(answered_ok.len() - 1).copied())
            }
            None => file,
        };
        files.retain(|&it| it != gone);
        files.push(11 + answered_ok.len() as u64);
    }
    until("every click", || deleted().len() >= answered_ok.len());
    let deleted = deleted();
    assert_eq!(deleted.len(), answered_ok.len(), "a click that was refused happened");
    let wrong = deleted.iter().zip(&answered_ok).filter(|(got, wanted)| got != wanted).count();
    println!("{toolkit:?}, {period:?}: {asked} clicks, {} landed, {wrong} wrong", deleted.len());
    Tally { asked, landed: deleted.len(), wrong }
}

fn none_is_wrong(toolkit: Toolkit, short_form: usize) {
    let Tally { asked, landed, wrong } = click_away(toolkit, None, short_form);
    assert_eq!(wrong, 0, "of {asked}");
    assert!(landed * 100 >= asked * 95, "{landed} of {asked} landed");
}

#[test]
fn in_chromium() {
    none_is_wrong(Toolkit::Chromium, 60);
}

#[test]
fn in_firefox() {
    none_is_wrong(Toolkit::Firefox, 30);
}

#[test]
fn in_gtk3() {
    none_is_wrong(Toolkit::Gtk3, 300);
}

#[test]
fn in_the_newest_gtk4() {
    none_is_wrong(Toolkit::Gtk4, 20);
}

/// How many are refused depends on the machine.
fn none_is_wrong_in_a_list_that_shifts_every_second(toolkit: Toolkit) {
    let Tally { asked, landed, wrong } = click_away(toolkit, Some(1000), 15);
    assert_eq!(wrong, 0, "of {asked}");
    assert!(landed > 0, "all {asked} were refused");
}

#[test]
fn in_a_gtk3_list_that_shifts_by_itself() {
    none_is_wrong_in_a_list_that_shifts_every_second(Toolkit::Gtk3);
}

#[test]
fn in_a_page_that_shifts_by_itself() {
    none_is_wrong_in_a_list_that_shifts_every_second(Toolkit::Chromium);
}
