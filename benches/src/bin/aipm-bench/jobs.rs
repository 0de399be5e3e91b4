//! Ten jobs, each done with the plain tools and with our extensions.
//!
//! The plain scripts are those of a careful agent: they ask for the least text that will do, name
//! elements instead of looking them up, and poll only where no plain wait exists.

use std::ops::Add;
use std::time::Duration;
use std::{fmt, thread};

use benches::{Row, timed};
use e2e::{App, Desktop, Value, json};

use crate::agent::Agent;
use crate::apps::{self, terminal, workbench};
use crate::peers::Contender;

/// An assumption: a 1080p screenshot.
const SCREENSHOT_TOKENS: usize = 2765;

struct Job {
    name: &'static str,
    open: fn(&Desktop) -> App,
    /// Does the job in the given window, with or without the extensions.
    script: fn(&mut Agent, u64, bool),
    /// What the last reply must hold.
    outcome: &'static str,
}

const JOBS: [Job; 10] = [
    Job {
        name: "follow a 2,000-line build to its first error",
        open: |desktop| terminal(desktop, BUILD),
        script: first_error,
        outcome: "error[E0308]",
    },
    Job {
        name: "read the last five lines of a finished job",
        open: |desktop| terminal(desktop, "seq -f '   Compiling part-%g v1.4.2' 2000"),
        script: last_lines,
        outcome: "part-1996",
    },
    Job {
        name: "read a growing log four times, missing nothing",
        open: |desktop| terminal(desktop, LOG),
        script: growing_log,
        outcome: "request 28 ",
    },
    Job {
        name: "start an export and wait for it",
        open: |desktop| workbench(desktop, &["export"], "export"),
        script: export,
        outcome: "Export finished",
    },
    Job {
        name: "wait for a progress window to close",
        open: |desktop| workbench(desktop, &["upload"], "upload"),
        script: window_closing,
        outcome: "",
    },
    Job {
        name: "fill and confirm a form",
        open: |desktop| workbench(desktop, &["form"], "form"),
        script: form,
        outcome: "Registered Zoë <zoe@example.org>",
    },
    Job {
        name: "save through a dialog",
        open: |desktop| workbench(desktop, &["editor"], "editor"),
        script: save,
        outcome: "editor: draft.txt",
    },
    Job {
        name: "find a row in a table of 500",
        open: |desktop| workbench(desktop, &["table", "500"], "table"),
        script: |agent, hwnd, _| {
            _ = agent.look("ui_find", json!({ "hwnd": hwnd, "name_contains": "0417" }))
        },
        outcome: "Invoice 0417",
    },
    Job {
        name: "survey an unknown window",
        open: apps::widget_factory,
        script: survey,
        outcome: "togglebutton",
    },
    Job {
        name: "press a button and learn what it revealed",
        open: |desktop| workbench(desktop, &["options"], "options"),
        script: reveal,
        outcome: "Use a proxy",
    },
];

/// Ten lines a second, with an error halfway, after which it goes on as `make -k` does.
const BUILD: &str = "for n in $(seq 2000); do
    if ((n == 1000)); then echo 'error[E0308]: mismatched types'; else echo \"   Compiling part-$n v1.4.2\"; fi
    sleep 0.1; done";
const LOG: &str = "log() { seq -f 'INFO request %g served from the cache in 3 ms' $1 $2; }
    log 1 22; for n in 23 25 27; do sleep 2; log $n $((n+1)); done";

fn first_error(agent: &mut Agent, hwnd: u64, extended: bool) {
    if extended {
        let error = json!({ "hwnd": hwnd, "text_contains": "error" });
        // One call waits for 50 s at most.
        assert!((0..5).any(|_| agent.look("wait_for", error.clone())["satisfied"] == true));
    } else {
        // The screen holds 24 lines and turns over between two looks, so all of it is news.
        agent.poll("read_window", json!({ "hwnd": hwnd }), |text| text.contains("error"));
    }
}

fn last_lines(agent: &mut Agent, hwnd: u64, extended: bool) {
    let (limit, value) = if extended { ("tail_lines", 5) } else { ("max_chars", 200) };
    agent.look("read_window", json!({ "hwnd": hwnd, limit: value }));
}

fn growing_log(agent: &mut Agent, hwnd: u64, extended: bool) {
    let mut read = agent.look("read_window", json!({ "hwnd": hwnd }));
    for _ in 0..3 {
        thread::sleep(Duration::from_secs(2));
        // Without a cursor, it cannot know how much is new.
        let since = json!({ "hwnd": hwnd, "since": read["cursor"] });
        read = agent.look("read_window", if extended { since } else { json!({ "hwnd": hwnd }) });
    }
}

fn press(agent: &mut Agent, hwnd: u64, name: &str, observe: bool) -> Value {
    let mut arguments = json!({ "hwnd": hwnd, "name_contains": name });
    if observe {
        arguments["observe"] = true.into();
    }
    agent.act("ui_invoke", arguments)
}

fn fill(agent: &mut Agent, hwnd: u64, name: &str, value: &str) {
    agent.act("ui_set_value", json!({ "hwnd": hwnd, "name_contains": name, "value": value }));
}

fn export(agent: &mut Agent, hwnd: u64, extended: bool) {
    press(agent, hwnd, "Start", false);
    if extended {
        agent.look("wait_for", json!({ "hwnd": hwnd, "text_contains": "finished" }));
    } else {
        agent.poll("read_window", json!({ "hwnd": hwnd }), |text| text.contains("finished"));
    }
}

fn window_closing(agent: &mut Agent, hwnd: u64, extended: bool) {
    if extended {
        let waited = agent.look("wait_for", json!({ "hwnd": hwnd, "window_closed": true }));
        assert_eq!([&waited["satisfied"], &waited["was_present"]], [true, true]);
    } else {
        agent.poll("get_taskbar", json!({}), |titles| !titles.contains("upload"));
    }
}

fn form(agent: &mut Agent, hwnd: u64, extended: bool) {
    fill(agent, hwnd, "Name", "Zoë");
    fill(agent, hwnd, "Email", "zoe@example.org");
    press(agent, hwnd, "Submit", extended);
    if !extended {
        agent.look("read_window", json!({ "hwnd": hwnd }));
    }
}

fn save(agent: &mut Agent, hwnd: u64, extended: bool) {
    let pressed = press(agent, hwnd, "Save", extended);
    let dialog = if extended {
        pressed["observed"]["windows_opened"][0]["hwnd"].clone()
    } else {
        let opened = agent.look("wait_for", json!({ "window_title_contains": "Save" }));
        agent.look("get_ui_tree", json!({ "hwnd": opened["hwnd"] }));
        opened["hwnd"].clone()
    };
    assert!(agent.last_exchange().contains("File name"), "{}", agent.last_exchange());
    let dialog = dialog.as_u64().expect("a dialog opened");
    fill(agent, dialog, "File name", "draft.txt");
    press(agent, dialog, "Confirm", extended);
    if !extended {
        agent.look("wait_for", json!({ "window_title_contains": "draft.txt" }));
    }
}

fn survey(agent: &mut Agent, hwnd: u64, extended: bool) {
    let mut arguments = json!({ "hwnd": hwnd, "depth": 30, "max_nodes": 1000 });
    if extended {
        arguments["format"] = "outline".into();
    }
    agent.look("get_ui_tree", arguments);
}

fn reveal(agent: &mut Agent, hwnd: u64, extended: bool) {
    if !extended {
        // To know what is new, it must know what was there.
        agent.look("read_window", json!({ "hwnd": hwnd }));
    }
    press(agent, hwnd, "Advanced", extended);
    if !extended {
        agent.look("read_window", json!({ "hwnd": hwnd }));
    }
}

#[derive(Clone, Copy, Default)]
struct Cost {
    calls: usize,
    looks: usize,
    tokens: usize,
    time: Duration,
}

impl Job {
    fn cost(&self, extended: bool) -> Cost {
        let desktop = apps::desktop();
        let mut agent = Agent::new(Contender::Ours.start(&desktop));
        let app = (self.open)(&desktop);
        let (time, ()) = timed(|| (self.script)(&mut agent, app.window, extended));
        assert!(
            agent.last_exchange().contains(self.outcome),
            "{}: {}",
            self.name,
            agent.last_exchange()
        );
        Cost { calls: agent.calls(), looks: agent.looks, tokens: agent.tokens(), time }
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            looks: self.looks + other.looks,
            tokens: self.tokens + other.tokens,
            time: self.time + other.time,
        }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.calls == 1 { "" } else { "s" };
        write!(
            f,
            "{} call{plural}, {} tokens, {:.2} s",
            self.calls,
            self.tokens,
            self.time.as_secs_f64()
        )
    }
}

fn row(name: &str, ours: Cost, plain: Cost) -> Row {
    let screenshots = plain.looks * SCREENSHOT_TOKENS;
    let reference = format!("plain {plain}; screenshots {screenshots} tokens (assumed)");
    Row::new(name, ours).beside(reference, plain.tokens as f64 / ours.tokens as f64)
}

pub(crate) fn all() {
    let costs = JOBS.each_ref().map(|job| {
        let (ours, plain) = (job.cost(true), job.cost(false));
        row(&format!("job: {}", job.name), ours, plain).print();
        (ours, plain)
    });
    let total = |costs: &[(Cost, Cost)]| {
        costs
            .iter()
            .fold((Cost::default(), Cost::default()), |all, job| (all.0 + job.0, all.1 + job.1))
    };
    let (ours, plain) = total(&costs);
    row("all ten jobs: tokens", ours, plain).target("5×", plain.tokens >= 5 * ours.tokens);
    Row::new("all ten jobs: calls", ours.calls)
        .beside(format!("plain {}", plain.calls), plain.calls as f64 / ours.calls as f64)
        .target("2×", plain.calls >= 2 * ours.calls);
    // The one long job outweighs the others together.
    let (ours, plain) = total(&costs[1..]);
    row("the nine short jobs: tokens", ours, plain).print();
}
