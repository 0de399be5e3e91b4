//! A long document, many windows, and many lists of steps at once.

use std::thread::sleep;
use std::time::Duration;

use benches::{Row, show, thread_time, timed};
use e2e::json;

use crate::apps;

pub(crate) fn long_document() {
    let desktop = apps::desktop();
    let clause =
        |n| format!("Clause {n}. {}\n", "The parties agree to the terms that follow. ".repeat(11));
    let text = (0..2660).map(clause).collect::<String>() + "The penalty is 9000 euros.\n";
    let file = desktop.write("Contract.txt", text).display().to_string();
    let profile = format!("-env:UserInstallation=file://{}", desktop.path("office").display());
    let argv = [
        "env",
        "SAL_USE_VCLPLUGIN=gtk3",
        "soffice",
        "--norestore",
        "--nologo",
        &profile,
        "--writer",
        &file,
    ];
    let (writer, server) = (desktop.open(&argv, "Contract"), desktop.aipm());
    sleep(Duration::from_secs(10));
    let search = json!({ "hwnd": writer.window, "grep": "penalty|Page 1 of" });
    let (time, reply) = timed(|| server.call("read_window", search));
    let text = reply["text"].as_str().unwrap_or_default();
    assert!(text.contains("9000 euros") && reply["truncated"] != true, "{reply}");
    let pages = text.rsplit_once("Page 1 of ").expect("the view has not moved").1;
    Row::new(format!("search all {pages} pages of a Writer document"), show(time))
        .target("under 5 s", time < Duration::from_secs(5));
}

pub(crate) fn many_windows() {
    let desktop = apps::desktop();
    let _app = apps::workbench(&desktop, &["windows", "100"], "window 99.");
    sleep(Duration::from_secs(3));
    let server = desktop.aipm();
    let steps = json!({ "title_contains": "window 0.", "steps": [{ "intent": "read" }] });
    let (time, reply) = timed(|| server.call("ui_steps", steps));
    assert_eq!(reply["done"], 1, "{reply}");
    Row::new("the first list of steps in an app with 100 windows", show(time))
        .target("under 0.5 s", time < Duration::from_millis(500));
}

pub(crate) fn waiting_lists() {
    const PERIOD: Duration = Duration::from_secs(5);
    let desktop = apps::desktop();
    let (app, server) = (apps::workbench(&desktop, &["buttons", "20"], "buttons"), desktop.aipm());
    for (what, step) in [
        ("a text", json!({ "intent": "wait", "text_contains": "never there", "timeout": 15 })),
        (
            "an element",
            json!({ "intent": "wait", "element_appears": "never there", "timeout": 15 }),
        ),
    ] {
        let steps = json!({ "hwnd": app.window, "steps": [step] });
        let lists = Vec::from_iter((0..50).map(|_| server.begin("ui_steps", steps.clone())));
        sleep(PERIOD);
        let before = thread_time(server.pid());
        sleep(PERIOD);
        let share =
            100.0 * thread_time(server.pid()).saturating_sub(before).div_duration_f64(PERIOD);
        let threads =
            std::fs::read_dir(format!("/proc/{}/task", server.pid())).expect("it runs").count();
        assert!(lists.iter().all(|list| !list.is_done()), "all are still waiting");
        Row::new(
            format!("fifty lists that wait for {what}"),
            format!("{share:.1}% of a core, {threads} threads"),
        )
        .target("under 5% and 30", share < 5.0 && threads < 30);
        lists.into_iter().for_each(|list| assert_eq!(list.reply().err()["code"], "wait_timed_out"));
    }
}
