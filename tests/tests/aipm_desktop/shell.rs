//! The commands for agents that have a shell, and the skill that teaches them.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use e2e::{App, Desktop, Value, assert_says, binary, json, until};

use crate::apps::Toolkit;
use crate::scene::{Scene, has_reported};

/// What a line of the shell gave.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Scene {
    /// Runs a line with `input`, and with our commands on the path.
    pub(crate) fn shell_with(&self, line: &str, input: &str) -> Ran {
        let [aipm, pir] =
            ["aipm", "pir"].map(|it| binary(it).with_file_name("").display().to_string());
        let mut command = self.command("bash");
        command
            .args(["-c", &format!("PATH={aipm}:{pir}:$PATH; {line}")])
            .env("AIPM_IDLE_SECONDS", "5");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Ran { status: output.status.code().unwrap(), out, err }
    }

    /// The same for one that must end with this status.
    #[track_caller]
    pub(crate) fn shell(&self, status: i32, line: &str) -> Ran {
        let ran = self.shell_with(line, "");
        assert_eq!(ran.status, status, "{line}: {ran:?}");
        ran
    }
}

const ORDER: &str = r#"<script>document.title = 'Probe Order'</script>
<label>City <input id=city></label> <label>Password <input id=word type=password></label>
<label><input type=checkbox> Gift wrap</label><p id=done></p>
<button onclick="say('city', city.value); done.textContent = 'Thanks'">Send</button>"#;

#[test]
fn the_skills_examples_work() {
    let scene = Scene::x11();
    let _keyring = scene.keyring();
    let page = scene.page(Toolkit::Chromium, ORDER);
    scene.allow(&[&page]);
    scene.shell(0, "echo plum-tree-42 | aipm secret add shop --app chromium --site file://");
    let skill = scene.shell(0, "aipm skill").out;
    let examples =
        skill.split("```sh\n").skip(1).flat_map(|it| it.split("```").next().unwrap().lines());
    let outputs: Vec<_> = examples.map(|line| scene.shell(0, line)).collect();
    assert!(outputs.len() > 10);
    has_reported(&page, "city", "Bergen");
}

/// A Mousepad that the scene's MCP server has never looked at, so that no engine runs.
fn mousepad(scene: &Scene) -> App {
    let editor = scene.open(&["mousepad"], "Mousepad");
    scene.allow(&[&editor]);
    editor
}

#[test]
fn a_command_starts_an_engine_that_keeps_indexes_and_leaves_when_idle() {
    let scene = Scene::x11();
    let editor = mousepad(&scene);
    let listed = scene.shell(0, "for n in 1 2 3; do aipm windows & done; wait");
    assert_eq!(
        listed.out.matches(&format!("{}  mousepad", editor.window)).count(),
        3,
        "{listed:?}"
    );

    let found = scene.shell(0, "aipm find Mousepad --role Edit").out;
    let cursor =
        scene.shell(0, "aipm read Mousepad").err.split_whitespace().last().unwrap().to_owned();
    let index = found.split(' ').next().unwrap();
    let text = "$HOME 'and' {{more}}";
    let typing = format!(
        "aipm call ui_act title_contains=Mousepad intent=type element_index={index} text=-"
    );
    let typed = scene.shell_with(&typing, &format!("{text}\n"));
    assert_eq!(typed.out.parse::<Value>().unwrap()["ok"], true, "{typed:?}");
    assert_eq!(
        scene.shell(0, &format!("aipm read Mousepad --since {cursor}")).out,
        format!("{text}\n")
    );

    assert_eq!(
        scene.shell_with("aipm do Mousepad -", "type role=Edit one\r\n\r\nread one\r\n").out,
        "one\n"
    );

    until("the engine to leave", || !scene.data_dir().join("endpoint.txt").exists());
}

#[test]
fn the_exit_status_tells_what_happened_and_the_log_why() {
    let scene = Scene::x11();
    let _editor = scene.launch(&["mousepad"], "Mousepad");
    for (status, line, said) in [
        (1, "aipm do Mousepad 'click Save'", "aipm actions on"),
        (1, "aipm read Nowhere", "`aipm windows`"),
        (1, "aipm wait Mousepad Never --timeout 1", "did not come"),
        (
            1,
            "aipm call wait_for title_contains=Mousepad text_contains=Never timeout=1",
            r#""satisfied":false"#,
        ),
        (1, "aipm do Mousepad read 'wait Never timeout=1'", "step 2 of 2"),
        (1, "aipm replay nothing", "no job `nothing`"),
        (1, "pir changed --rect 0,0,9,9 --timeout 0.2", "no change"),
        (0, "pir still --rect 0,0,9,9 --for 0.2 --json", r#""still":true"#),
        (0, "aipm completions bash && pir completions zsh", "replay"),
        (2, "aipm do Mousepad 'type Name Ada Berg'", "step 1 of 1"),
        (2, "aipm do Mousepad 'tpye Name'", "one of click"),
        (2, "aipm wait Mousepad", "--element"),
        (2, "aipm read Mousepad '('", "regular expression"),
        (2, "aipm call no_such_tool", "`aipm call` lists"),
        (2, "aipm call ui_find hwnd=seven", "`hwnd` must be"),
        (2, "aipm call ui_find '{'", "no JSON object"),
        (2, "pir still", "--window"),
    ] {
        let Ran { out, err, .. } = scene.shell(status, line);
        assert!(out.contains(said) || err.contains(said), "{line}: {out}{err}");
    }
    let log = scene.shell(0, "aipm log").out;
    let sentences = Vec::from_iter(log.lines().map(|line| line.rsplit("  ").next().unwrap()));
    assert_eq!(
        sentences,
        [
            r#"was not let click "Save" in mousepad: you have not allowed that"#,
            "read a window in mousepad",
            "could not finish a wait in mousepad: what it waited for did not come",
        ]
    );
    scene.shell(0, "aipm verify");

    for command in "windows read find wait do replay call log secret skill completions".split(' ') {
        assert_says(&scene.shell(0, &format!("aipm {command} --help")).out.into(), "Example");
    }
    let by_tool = scene.aipm.call("ui_find", json!({"title_contains": "Mousepad", "limit": 2}));
    assert_eq!(
        scene.shell(0, "aipm call ui_find title_contains=Mousepad limit=2").out.trim(),
        by_tool.to_string()
    );
}

#[test]
fn pir_sees_a_window_change() {
    let scene = Scene::on(Desktop::x11());
    let ticking = scene
        .open(&["xterm", "-T", "Clock", "-e", "while :; do date +%N; sleep 0.1; done"], "Clock");
    scene.shell(0, &format!("pir changed --window {}", ticking.window));
    scene.shell(1, &format!("pir still --window {} --for 5 --timeout 0.1", ticking.window));
}

#[test]
fn a_post_takes_the_tools_arguments_as_its_body() {
    let scene = Scene::x11();
    let form = scene.form();
    scene.allow(&[&form]);
    let url = fs::read_to_string(scene.data_dir().join("endpoint.txt")).unwrap();
    let post = |target: &str, body: Value| -> Value {
        let line = format!("curl -s --data-binary @- '{}{target}'", url.trim());
        scene.shell_with(&line, &body.to_string()).out.parse().unwrap()
    };
    let typing = json!({"title_contains": "Form", "intent": "type", "name_contains": "Name", "text": "Zoë & co"});
    assert_eq!(post("/ui/act", typing.clone())["ok"], true);
    assert_eq!(scene.element(&form, "Name")["value"], "Zoë & co");
    assert_says(&post("/ui/act?texto=other", typing)["message"], "`text` is given twice");
    assert_says(&post("/ui/focus", json!({"titel": "Form"}))["message"], "title_contains");

    let list = json!({"hwnd": form.window, "do": ["type Name {{name}}"], "with": {"name": 7}, "save_as": "name"});
    assert_eq!(post("/ui/steps", list)["saved"], "name");
    assert_eq!(post("/ui/steps", json!({"job": "name", "with": {"name": "Ada"}}))["done"], 1);
    assert_eq!(scene.element(&form, "Name")["value"], "Ada");
}

/// Its dialog opens without a name, and so with its button greyed out.
#[test]
fn the_readmes_first_command_does_its_job() {
    let scene = Scene::x11();
    let _editor = mousepad(&scene);
    let readme = fs::read_to_string(e2e::workspace().join("README.md")).unwrap();
    scene.shell(0, readme.split("```sh\n").nth(1).unwrap().split("```").next().unwrap());
    assert_eq!(fs::read_to_string(scene.path("note.txt")).unwrap(), "Buy milk");
}
