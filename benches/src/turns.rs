//! Taking turns with a person who pauses now and then, where there is one keyboard.

use e2e::{Desktop, Pace, Typist, app, json};

use crate::{Row, show, timed};

const RUNS: u64 = 100;

/// Has aipm type into a form a hundred times while the person writes in another window.
pub fn take_turns(name: &str, desktop: &Desktop) {
    let python = std::fs::canonicalize("/usr/bin/python3").expect("Python is installed");
    let python = python.file_name().expect("it is a file").display();
    desktop.write("aipm/actions.cfg", format!("actions = on\nallow = {python}"));
    let (aipm, form) =
        (desktop.aipm(), desktop.open(&["/usr/bin/python3", &app("form.py"), "Form"], "Form"));
    let mut person = Typist::sit_down(desktop);
    let (mut done, mut undisturbed, mut times) = (0, 0, Vec::new());
    for run in 0..RUNS {
        let text = format!("Run {run}");
        let steps = json!([
            {"intent": "keys", "key": "ctrl+a"},
            {"intent": "keys", "text": text, "key": "enter"},
        ]);
        let call = || aipm.begin("ui_steps", json!({"hwnd": form.window, "steps": steps})).reply();
        let ((time, reply), faults) = person.types_during(Pace::Pausing(run), || timed(call));
        let is_done =
            !reply.is_error && form.process.output().contains(&format!(r#""name": "{text}""#));
        if !is_done || !faults.is_empty() {
            eprintln!("run {run}: {faults:?} {}", reply.text);
        }
        done += u64::from(is_done);
        undisturbed += u64::from(faults.is_empty());
        times.push(time);
    }
    times.sort();
    Row::new(format!("runs that leave the person undisturbed, {name}"), undisturbed)
        .target(RUNS, undisturbed == RUNS);
    Row::new(format!("runs in which the text arrives, {name}"), done).print();
    Row::new(format!("a run with its wait for a pause, {name}"), show(times[times.len() / 2]))
        .print();
}
