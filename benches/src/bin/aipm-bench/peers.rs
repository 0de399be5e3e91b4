//! The servers that race, each with its best settings for each question.

use std::fmt;
use std::time::Duration;

use benches::{Row, median, thread_time, timed};
use e2e::{App, Desktop, Mcp, Value, json};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Racer {
    Ours,
    Xa11y,
    Cua,
}

/// A tool's name and arguments.
pub(crate) type Question = (&'static str, Value);

impl Racer {
    pub(crate) const PEERS: [Self; 2] = [Self::Xa11y, Self::Cua];

    pub(crate) fn command(self, desktop: &Desktop) -> std::process::Command {
        let peers = e2e::workspace().join("target/peers");
        let program = match self {
            Self::Ours => return desktop.command(e2e::binary("aipm-mcp")),
            Self::Xa11y => peers.join("bin/xa11y"),
            // The program itself, without the Python launcher.
            Self::Cua => {
                let python = peers.join("lib").read_dir().ok().and_then(|mut lib| lib.next()?.ok());
                let python = python.expect("scripts/bench has installed the peers").path();
                python.join("site-packages/cua_driver/bin/cua-driver")
            }
        };
        let mut command = desktop.command(program);
        command.arg("mcp").envs([
            ("CUA_DRIVER_RS_TELEMETRY_ENABLED", "false"),
            ("CUA_DRIVER_RS_UPDATE_CHECK", "false"),
            ("CUA_DRIVER_RS_DISABLE_A11Y_ADVERTISE", "1"),
        ]);
        command
    }

    /// A server that has listed the windows, as an agent's has before it looks into one.
    pub(crate) fn start(self, desktop: &Desktop) -> Mcp {
        let server = desktop.mcp(&mut self.command(desktop));
        ask(&server, self.windows(), "");
        server
    }

    pub(crate) fn windows(self) -> Question {
        (if self == Self::Xa11y { "windows" } else { "list_windows" }, json!({}))
    }

    pub(crate) fn tree(self, app: &App) -> Question {
        match self {
            Self::Ours => {
                let whole = json!({ "hwnd": app.window, "depth": 30, "max_nodes": 1000, "format": "outline" });
                ("get_ui_tree", whole)
            }
            Self::Xa11y => ("tree", json!({ "pid": app.pid(), "max_depth": 30 })),
            Self::Cua => ("get_window_state", cua_state(app)),
        }
    }

    pub(crate) fn find_button(self, app: &App, name: &str) -> Question {
        match self {
            Self::Ours => {
                ("ui_find", json!({ "hwnd": app.window, "name_contains": name, "role": "Button" }))
            }
            Self::Xa11y => {
                let selector = format!("button[name*=\"{name}\"]");
                ("find", json!({ "pid": app.pid(), "selector": selector, "limit": 1 }))
            }
            Self::Cua => {
                let mut arguments = cua_state(app);
                arguments["query"] = name.into();
                ("get_window_state", arguments)
            }
        }
    }

    /// Every racer may look first; only the click is timed.
    pub(crate) fn click(self, server: &Mcp, app: &App, name: &str) -> Question {
        match self {
            Self::Ours => ("ui_invoke", json!({ "hwnd": app.window, "name_contains": name })),
            Self::Xa11y => {
                let selector = format!("button[name=\"{name}\"]");
                ("action", json!({ "pid": app.pid(), "selector": selector, "action": "press" }))
            }
            Self::Cua => {
                let state = server.call("get_window_state", cua_state(app));
                let snapshot = state["snapshot_id"].as_str().unwrap_or_default();
                ("click", json!({ "element_token": format!("{snapshot}:0") }))
            }
        }
    }
}

fn cua_state(app: &App) -> Value {
    json!({
        "pid": app.pid(), "window_id": app.window,
        "include_screenshot": false, "max_elements": 5000, "timeout_ms": 60_000,
    })
}

impl fmt::Display for Racer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ours => "aipm",
            Self::Xa11y => "xa11y",
            Self::Cua => "cua-driver",
        })
    }
}

/// Times one call, whose answer must hold `expected`. Returns the text that a model would read.
#[track_caller]
pub(crate) fn ask(server: &Mcp, (tool, arguments): Question, expected: &str) -> (Duration, String) {
    let (time, reply) = timed(|| server.begin(tool, arguments).reply());
    assert!(
        !reply.is_error && reply.text.contains(expected),
        "{tool} lacks {expected:?}: {}",
        reply.text
    );
    (time, reply.text)
}

/// Like [`ask`], with the CPU time that the app itself spent on answering.
#[track_caller]
pub(crate) fn ask_of(
    app: &App,
    server: &Mcp,
    question: Question,
    expected: &str,
) -> (Duration, Duration) {
    let before = thread_time(app.pid());
    let (time, _) = ask(server, question, expected);
    (time, thread_time(app.pid()).saturating_sub(before))
}

/// The peer with the lowest figure.
pub(crate) fn best<T: PartialOrd>(measure: impl Fn(Racer) -> T) -> (String, T) {
    let [first, second] = Racer::PEERS.map(|peer| (peer.to_string(), measure(peer)));
    if second.1 < first.1 { second } else { first }
}

/// Prints our median beside that of the best of `peers`. They take turns, so that a slow spell of
/// the machine falls on all.
pub(crate) fn race(
    what: &str,
    (times, peers): (f64, &[Racer]),
    turns: usize,
    mut measure: impl FnMut(Racer) -> Duration,
) {
    let mut results: Vec<_> =
        [&[Racer::Ours], peers].concat().into_iter().map(|racer| (racer, Vec::new())).collect();
    for _ in 0..turns {
        results.iter_mut().for_each(|(racer, results)| results.push(measure(*racer)));
    }
    let mut medians =
        results.into_iter().map(|(racer, mut results)| (median(turns, || results.pop()), racer));
    let (Some((Some(ours), _)), Some((Some(theirs), peer))) =
        (medians.next(), medians.min_by_key(|(time, _)| *time))
    else {
        panic!("a race needs a peer and a turn");
    };
    Row::race(what, ours, (&peer.to_string(), theirs), times);
}
