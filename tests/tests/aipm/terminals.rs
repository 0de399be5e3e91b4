//! Terminals without a window. Each test holds for `aipm run` and for a detached tmux pane.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

use std::process::Stdio;

use e2e::{Mcp, Process, Sandbox, Tmux, Value, assert_has, binary, eventually, json, until};

use crate::{aipm, aipm_command};

macro_rules! for_both_sources {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn under_run() {
                super::$test(&super::Shell::start("run"));
            }

            #[test]
            fn in_tmux() {
                super::$test(&super::Shell::start("tmux"));
            }
        }
    )*};
}

for_both_sources!(
    lines_that_scrolled_past_are_read_searched_and_awaited,
    lines_are_what_the_person_saw,
    a_full_screen_program_stays_out_of_the_history,
    typing_passes_the_gate_and_a_silent_prompt_needs_no_echo,
    output_without_end_is_never_missed_in_silence,
    pause_and_hide_cover_it,
    a_shell_in_a_command_of_its_own_has_not_ended,
);

/// bash, without a window.
struct Shell {
    server: Mcp,
    hwnd: u64,
    source: &'static str,
    _program: (Option<Process>, Option<Tmux>),
    sandbox: Sandbox,
}

impl Shell {
    fn start(source: &'static str) -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.set("TERM", "xterm").set("RUST_LOG", "trace");
        sandbox.write("aipm/actions.cfg", "actions = on\nallow = aipm-run, tmux");
        // The person's own tmux, and other tests', are listed too.
        let title = format!("job{}", fastrand::u64(..));
        let bash = ["env", "--default-signal", "PS1=$ ", "bash", "--norc"];
        let program = if source == "run" {
            let mut run =
                aipm_command(&sandbox, &[&["run", "--title", &title][..], &bash].concat());
            (Some(sandbox.start_silent(&mut run)), None)
        } else {
            (None, Some(Tmux::start(&sandbox, &title, &bash)))
        };
        let server = sandbox.aipm();
        let listed = eventually("the terminal to be listed", || {
            let all =
                server.call("list_windows", json!({ "include_headless": true }))["windows"].take();
            all.as_array()?
                .iter()
                .find(|it| it["title"].as_str().is_some_and(|it| it.contains(&title)))
                .cloned()
        });
        assert_has(
            &listed,
            json!({ "headless": true, "process": if source == "run" { "aipm-run" } else { source } }),
        );
        assert_eq!(
            server.call("wait_for", json!({ "title_contains": title, "text_contains": "$" }))["line"],
            "$"
        );
        Self {
            server,
            hwnd: listed["hwnd"].as_u64().expect("an hwnd"),
            source,
            _program: program,
            sandbox,
        }
    }

    #[track_caller]
    fn call(&self, tool: &str, mut arguments: Value) -> Value {
        arguments["hwnd"] = self.hwnd.into();
        self.server.call(tool, arguments)
    }

    #[track_caller]
    fn refusal(&self, tool: &str, mut arguments: Value) -> Value {
        arguments["hwnd"] = self.hwnd.into();
        self.server.fail(tool, arguments)["code"].take()
    }

    #[track_caller]
    fn enter(&self, command: &str) {
        self.call("ui_send_keys", json!({ "text": command, "key": "enter" }));
    }

    #[track_caller]
    fn wait(&self, condition: Value) -> Value {
        let waited = self.call("wait_for", condition);
        assert_eq!(waited["satisfied"], true, "{waited}");
        waited
    }

    #[track_caller]
    fn finish(&self, command: &str) {
        self.enter(command);
        self.wait(json!({ "command_ended": true }));
    }

    fn read(&self, arguments: Value) -> Value {
        self.call("read_window", arguments)
    }
}

fn lines_that_scrolled_past_are_read_searched_and_awaited(shell: &Shell) {
    let start = shell.read(json!({}));
    assert_has(&start, json!({ "text": "$", "source": shell.source }));
    shell.finish("seq 500; echo error one; seq 501 900; echo error two; seq 901 1200");

    let screen = shell.read(json!({}))["text"].take();
    assert!(
        screen.as_str().unwrap().ends_with("1200\n$")
            && screen.as_str().unwrap().lines().count() < 40
    );
    assert!(
        shell.read(json!({ "tail_lines": 302 }))["text"]
            .as_str()
            .unwrap()
            .starts_with("error two\n901")
    );
    let found = shell.read(json!({ "grep": "^ERROR", "context": 1 }));
    assert_has(
        &found,
        json!({ "text": "500\nerror one\n501\n--\n900\nerror two\n901", "matches": 2, "note": null }),
    );
    let new = shell.read(json!({ "since": start["cursor"] }));
    assert_eq!(
        (new["text"].as_str().unwrap().lines().count(), &new["reset"]),
        (1204, &Value::Null)
    );

    // Neither is the echo of the command, and each is found once.
    let first = shell.wait(json!({ "text_contains": "error" }));
    let second = shell.wait(json!({ "text_contains": "error", "since": first["cursor"] }));
    assert_eq!([&first["line"], &second["line"]], ["error one", "error two"]);
    let none = shell
        .wait(json!({ "text_contains": "error", "since": second["cursor"], "output_idle": 0.2 }));
    assert_has(&none, json!({ "condition": "output_idle", "note": null }));

    // After another command they are old, but are still not passed over in silence.
    shell.finish("true");
    let old = shell.wait(json!({ "text_contains": "error", "command_ended": true }));
    assert!(old["line"].is_null() && old["note"].as_str().unwrap().contains("error two"), "{old}");
}

fn lines_are_what_the_person_saw(shell: &Shell) {
    shell.sandbox.write("crate/Cargo.toml", "[package]\nname = 'a'\nedition = '2024'\n[workspace]");
    shell.sandbox.write("crate/src/lib.rs", "pub fn f() -> u8 { missing }");
    let rustc = std::path::Path::new(env!("CARGO")).with_file_name("rustc");
    shell.sandbox.write(
        "build",
        format!("cd crate; RUSTC={} {} check --offline", rustc.display(), env!("CARGO")),
    );
    shell.finish("CARGO_TERM_PROGRESS_WHEN=always CARGO_TERM_PROGRESS_WIDTH=70 sh build");
    let all = shell.read(json!({ "tail_lines": 1000 }))["text"].to_string();
    assert!(
        all.contains("\\nerror[E0425]: cannot find value")
            && !all.contains("Building")
            && !all.contains("u001b"),
        "{all}"
    );

    let long = "word ".repeat(100) + "end";
    shell.sandbox.write(
        "text",
        [long.as_bytes(), b"\n10%\r99%\rdone\ncaf\xe9 \xff na\xc3\xafve\n"].concat(),
    );
    shell.finish("cat text");
    let tail = shell.read(json!({ "tail_lines": 4 }))["text"].take();
    let lines: Vec<_> = tail.as_str().unwrap().lines().collect();
    assert!(
        lines[..2] == [&long, "done"] && lines[2].starts_with("caf") && lines[2].ends_with("naïve"),
        "{lines:?}"
    );

    shell.sandbox.write("text", "x".repeat(10 << 20) + " the end of it\n");
    shell.finish("cat text");
    let found = shell.read(json!({ "grep": "x the end" }));
    let text = found["text"].as_str().unwrap();
    assert!(
        text.ends_with("x the end of it") && text.len() < 1100 && found["note"].is_string(),
        "{found}"
    );
}

fn a_full_screen_program_stays_out_of_the_history(shell: &Shell) {
    shell.sandbox.write("page", (1..200).map(|n| format!("page line {n}\n")).collect::<String>());
    shell.finish("echo old er''ror");
    for (program, next, quit) in
        [("less page", "pagedown", "q"), ("vim.tiny -u NONE page", "pagedown", ":q\n")]
    {
        shell.enter(program);
        shell.wait(json!({ "text_matches": "^page line 1$" }));
        shell.call("ui_send_keys", json!({ "key": next }));
        shell.wait(json!({ "text_matches": "^page line 40$" }));
        let covered = shell.read(json!({}));
        assert!(covered["text"].as_str().unwrap().starts_with("page line"), "{covered}");
        shell.call("ui_send_keys", json!({ "text": quit, "confirm": false }));
        let back = shell.wait(
            json!({ "text_contains": "error", "since": covered["cursor"], "command_ended": true }),
        );
        assert_eq!(back["condition"], "command_ended", "{back}");
        assert_eq!(shell.read(json!({ "grep": "page line|error" }))["text"], "old error");
    }
}

fn typing_passes_the_gate_and_a_silent_prompt_needs_no_echo(shell: &Shell) {
    let steps = json!([
        { "intent": "keys", "text": "echo 'CANARY; $(x)' \"Zoë\"", "key": "enter" },
        { "intent": "wait", "command_ended": true },
        { "intent": "read", "tail_lines": 2 },
    ]);
    let results = shell.call("ui_steps", json!({ "steps": steps }))["results"].take();
    assert_eq!(results[1]["read"]["text"], "CANARY; $(x) Zoë\n$");

    shell.enter("bash -c 'read -sp Secret: a; echo ${#a} letters'");
    shell.wait(json!({ "text_matches": "^Secret:" }));
    assert_eq!(
        shell.refusal("ui_send_keys", json!({ "text": "CAN", "key": "enter" })),
        "escrita_nao_verificavel"
    );
    assert_eq!(
        shell.call("ui_send_keys", json!({ "text": "ARY", "key": "enter", "confirm": false }))["verified"],
        false
    );
    shell.wait(json!({ "text_contains": "6 letters" }));

    for (key, sign) in [("ctrl+c", "130"), ("ctrl+z", "148")] {
        shell.enter("sh -c 'echo as$0; exec sleep 600' leep");
        until("the command", || shell.read(json!({ "tail_lines": 1 }))["text"] == "asleep");
        let running = shell.call("wait_for", json!({ "command_ended": true, "timeout": 1 }));
        assert_eq!(running["satisfied"], false, "{running}");
        shell.call("ui_send_keys", json!({ "key": key }));
        shell.wait(json!({ "command_ended": true }));
        let status = shell
            .call("ui_send_keys", json!({ "text": "echo $?", "key": "enter", "observe": true }));
        assert!(status["observed"]["text"].as_str().unwrap().contains(sign), "{status}");
    }

    shell.sandbox.write("aipm/actions.cfg", "actions = on\nallow = bash");
    assert_eq!(shell.refusal("ui_send_keys", json!({ "text": "x" })), "action_denied");
    shell.read(json!({ "grep": "CANARY" }));
    let ledger = shell.sandbox.run(&["cat", "aipm/ledger.jsonl"]);
    assert!(ledger.contains("send_keys") && ledger.contains("denied"), "{ledger}");
    assert!(shell.sandbox.try_run(&["grep", "-r", "CANARY", "aipm"]).is_err());
    assert!(!shell.server.stderr().contains("CANARY"));
}

fn output_without_end_is_never_missed_in_silence(shell: &Shell) {
    let cursor = shell.read(json!({}))["cursor"].take();
    shell.enter("echo nee''dle; seq inf");
    until("the first lines to be dropped", || {
        shell.read(json!({ "grep": "needle" }))["note"].is_string()
    });
    let waited = shell.call(
        "wait_for",
        json!({ "text_contains": "needle", "since": cursor, "output_idle": 2, "timeout": 3 }),
    );
    assert!(
        waited["satisfied"] == false && waited["note"].as_str().unwrap().contains("unseen"),
        "{waited}"
    );
    assert_eq!(shell.read(json!({ "since": cursor }))["reset"], true);
    shell.call("ui_send_keys", json!({ "key": "ctrl+c" }));
    shell.wait(json!({ "command_ended": true }));
}

fn a_shell_in_a_command_of_its_own_has_not_ended(shell: &Shell) {
    let waits_until = |command: &str, key: &str| {
        shell.enter(command);
        let waited = shell.call("wait_for", json!({ "command_ended": true, "timeout": 1 }));
        assert_eq!(waited["satisfied"], false, "{command}: {waited}");
        assert!(waited["note"].to_string().contains("still running"), "{command}: {waited}");
        shell.call("ui_send_keys", json!({ "key": key }));
        assert_has(&shell.wait(json!({ "command_ended": true })), json!({ "note": null }));
    };
    waits_until("read -p '> ' name", "enter");
    waits_until("read -s -n 1", "enter");
    waits_until("sleep 600 & wait", "ctrl+c");
    waits_until("select it in a b; do break; done", "ctrl+d");
    waits_until("read -e -p 'Town: ' town", "enter");
    waits_until("read -e -p 'Go on? [Y/n] ' answer", "enter");

    // These have no line editor, by whose mode a prompt is known.
    for plain in ["dash", "bash --norc --noediting"] {
        shell.finish(plain);
        waits_until("printf 'Name? '; read name", "enter");
        shell.finish("exit");
    }

    // A prompt may end as a question does.
    shell.enter("PS1='rea''dy: '; echo 'rea''dy'");
    shell.wait(json!({ "text_matches": "^ready:" }));
    shell.enter("true");
    let doubt = shell.wait(json!({ "command_ended": true }))["note"].to_string();
    assert!(doubt.contains("its own `read`"), "{doubt}");
}

fn pause_and_hide_cover_it(shell: &Shell) {
    let waiting =
        shell.server.begin("wait_for", json!({ "hwnd": shell.hwnd, "text_contains": "never" }));
    assert!(
        aipm(&shell.sandbox, &["hide", if shell.source == "run" { "aipm-run" } else { "tmux" }])
            .status
            .success()
    );
    assert_eq!(waiting.reply().err()["code"], "app_hidden");
    assert_eq!(shell.refusal("read_window", json!({})), "app_hidden");
    assert_eq!(shell.refusal("ui_send_keys", json!({ "key": "enter" })), "app_hidden");
    let listed = shell.server.call("list_windows", json!({ "include_headless": true }));
    assert!(!listed.to_string().contains(&shell.hwnd.to_string()), "{listed}");
    assert!(aipm(&shell.sandbox, &["pause"]).status.success());
    assert_eq!(shell.refusal("read_window", json!({})), "api_paused");
}

#[test]
fn a_wait_begun_beforehand_finds_one_line_among_many_histories_of_them() {
    let sandbox = Sandbox::new();
    let server = sandbox.aipm();
    let waiting = server
        .begin("wait_for", json!({ "title_contains": "flood of lines", "text_contains": "error" }));
    until("the wait", || server.call("get_audit_log", json!({})).to_string().contains("/wait"));
    let script = "seq 150000; echo error: here; seq 150000; exit 2";
    let mut run = aipm_command(&sandbox, &["run", "--title", "flood of lines", "sh", "-c", script]);
    assert_eq!(run.stdout(Stdio::null()).status().unwrap().code(), Some(2));
    assert_has(&waiting.reply().ok(), json!({ "line": "error: here", "note": null }));

    // The engine has kept its end.
    let ended = server
        .call("wait_for", json!({ "title_contains": "flood of lines", "command_ended": true }));
    assert_has(&ended, json!({ "condition": "command_ended", "exit_code": 2 }));
    let late =
        server.call("read_window", json!({ "title_contains": "flood of lines", "grep": "error" }));
    assert_has(
        &late,
        json!({ "matches": 0, "exit_code": 2, "note": "Earlier lines may have left the history." }),
    );
}

#[test]
fn a_shells_marks_give_the_exit_code_of_each_command() {
    let shell = Shell::start("run");
    shell.finish(r"PS0='\e]133;C\a' PS1='\[\e]133;D;$?\a\e]133;A\a\]$ '");
    for code in [7, 0] {
        shell.enter(&format!("sleep 0.3; (exit {code})"));
        assert_eq!(shell.wait(json!({ "command_ended": true }))["exit_code"], code);
    }
}

#[test]
fn a_run_inside_a_pane_is_followed_to_its_exit_code() {
    let shell = Shell::start("tmux");
    shell.enter(&format!("{} run -t inner sh -c 'read a; exit $a'", binary("aipm").display()));
    let waiting =
        shell.server.begin("wait_for", json!({ "title_contains": "inner", "command_ended": true }));
    until("the run", || {
        !shell.server.begin("read_window", json!({ "title_contains": "inner" })).reply().is_error
    });
    shell.enter("5");
    assert_eq!(waiting.reply().ok()["exit_code"], 5);
}

/// Many times, since tmux 3.3 fails to collect the exit status of about one pane in six.
#[test]
fn a_pane_that_is_kept_after_its_command_gives_the_exit_code() {
    for code in 0..12 {
        let (sandbox, title) = (Sandbox::new(), format!("job{}", fastrand::u64(..)));
        let tmux = Tmux::start(&sandbox, &title, &["sh", "-c", "read code; exit $code"]);
        sandbox.run(&tmux.command(&["set", "remain-on-exit", "on"]));
        let server = sandbox.aipm();
        let waiting =
            server.begin("wait_for", json!({ "title_contains": title, "command_ended": true }));
        until("the wait", || server.call("get_audit_log", json!({})).to_string().contains("/wait"));
        sandbox.run(&tmux.command(&["send-keys", &code.to_string(), "Enter"]));
        let ended = json!({ "condition": "command_ended", "exit_code": code });
        assert_has(&waiting.reply().ok(), ended);
    }
}
