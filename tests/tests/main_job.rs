//! The main job, end to end: an agent follows a build in a real terminal.

use e2e::{App, Desktop, Process, binary, example, json, until};

/// Prints until the file `warn` exists, warns, and ends once the file `finish` exists.
const BUILD: &str = "#!/bin/sh
until test -e warn; do echo \"   Compiling part-$((n += 1))\"; sleep 0.2; done
echo 'warning: unused variable'
until test -e finish; do sleep 0.1; done
echo '    Finished in no time'";

/// Returns the terminal and the build's name, which is this test's alone.
fn start_build(desktop: &Desktop) -> (App, String) {
    start_build_under(desktop, &[], BUILD)
}

fn start_build_under(desktop: &Desktop, wrapper: &[&str], build: &str) -> (App, String) {
    let name = format!("build-{}", fastrand::u64(..));
    desktop.write("script", build);
    // Copied by a child: a file that this process has written may still be open in a fork.
    desktop.run(&["install", "script", &name]);
    let terminal = ["xfce4-terminal", "--disable-server", "-T", "the build", "-x"];
    let script = format!("{}; sleep infinity", desktop.path(&name).display());
    (desktop.open(&[&terminal[..], wrapper, &["sh", "-c", &script]].concat(), "the build"), name)
}

#[test]
fn an_agent_follows_a_build_through_both_servers() {
    let desktop = Desktop::x11();
    let (aipm, pir) = (desktop.aipm(), desktop.pir());
    let (terminal, name) = start_build(&desktop);
    assert_eq!(aipm.call("health_check", json!({}))["executor"]["uia"], true);
    let hwnd = aipm.call("list_windows", json!({}))["windows"][0]["hwnd"].clone();
    assert_eq!(hwnd, terminal.window);

    let says = |text| aipm.call("wait_for", json!({ "hwnd": hwnd, "text_contains": text }));
    assert_eq!(says("Compiling")["satisfied"], true);
    let running = || aipm.call("check_process", json!({ "name_contains": name }));
    assert_eq!(running()["processes"][0]["name"], name);

    pir.call("pir_define_window", json!({ "name": "build", "window": hwnd }));
    let motion = json!({ "name": "build", "metric": "peak" });
    assert_eq!(pir.call("pir_wait_for_change", motion)["result"]["changed"], true);

    desktop.write("warn", "");
    assert_eq!(says("warning")["line"], "warning: unused variable");
    let calm = json!({ "name": "build", "metric": "peak", "still_for_ms": 400 });
    assert_eq!(pir.call("pir_wait_for_stillness", calm)["result"]["still"], true);

    let ended =
        |timeout| aipm.call("wait_for", json!({ "process_ended": name, "timeout": timeout }));
    assert_eq!(ended(1)["satisfied"], false);
    desktop.write("finish", "");
    assert_eq!(ended(50)["satisfied"], true);
    assert_eq!(running()["running"], false);

    says("Finished");
    let last = aipm.call("read_window", json!({ "hwnd": hwnd, "tail_lines": 2 }));
    assert_eq!(last["text"], "warning: unused variable\n    Finished in no time");
}

#[track_caller]
fn hear(agent: &mut Process, words: &str) {
    until(words, || agent.status().is_some() || agent.output().contains(words));
    assert!(agent.output().contains(words), "it ended without saying {words:?}");
}

#[test]
fn watch_build_reports_the_warning_and_the_end() {
    let (program, desktop) = (example("watch_build"), Desktop::x11());
    let (aipm, flood) = (binary("aipm"), BUILD.replace("echo 'warning", "seq 500; echo 'warning"));
    let (_terminal, name) = start_build_under(&desktop, &[aipm.to_str().unwrap(), "run"], &flood);
    let mut agent = desktop.start(desktop.command(program).args(["the build", &name]));
    hear(&mut agent, "Did the output move? Yes");
    desktop.write("warn", "");
    hear(&mut agent, "| warning: unused variable");
    desktop.write("finish", "");
    hear(&mut agent, "Has the output stopped? Yes");
    hear(&mut agent, "Finished in no time");
    assert!(agent.wait().success());
    assert_eq!(agent.output().matches("Any trouble?").count(), 1, "a gap was reported");
}

#[test]
fn mcp_tour_shows_each_answer() {
    let (program, [server, _]) = (example("mcp_tour"), ["aipm-mcp", "pir-mcp"].map(binary));
    let desktop = Desktop::x11();
    let (_terminal, name) = start_build(&desktop);
    let mut tour = desktop.command(program);
    let mut agent =
        desktop.start(tour.args(["the build", &name, "--servers"]).args(server.parent()));
    hear(&mut agent, r#""changed":true"#);
    desktop.write("warn", "");
    desktop.write("finish", "");
    hear(&mut agent, "Finished in no time");
    assert!(agent.wait().success());
}

#[test]
fn why_it_failed_finds_the_error_that_scrolled_past() {
    let (program, desktop) = (example("why_it_failed"), Desktop::x11());
    let mut agent = desktop.start(desktop.command(program).arg("the build"));
    until("its engine", || desktop.data_dir().join("terminals/engine").exists());
    let aipm = binary("aipm").display().to_string();
    let build = "echo 'error: it broke'; seq 2000; exit 2";
    let _terminal =
        desktop.spawn(&["xterm", "-e", &aipm, "run", "-t", "the build", "sh", "-c", build]);
    hear(&mut agent, "It ended with status 2.\nerror: it broke\n");
    assert!(agent.wait().success());
}
