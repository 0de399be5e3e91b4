//! `aipm desktop`, `AIPM_DESKTOP` and the Rust calls, beside a test desktop that plays the person's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use aipm_client::{ErrorKind, Role, Window, blocking};
use e2e::{
    Desktop, Mcp, Sandbox, Signal, Tmux, Value, WAIT_TIMEOUT, assert_says, binary, eventually,
    is_rerun, is_running, json, until,
};
use pir_core::{Region, Sensor, Settings};

use crate::desktop_jobs::{document, ran_as_an_ordinary_user};
use crate::scene::{Scene, each};

/// What the official MCP clients leave of the environment.
const STRIPPED: &str = r#"env -i HOME="$HOME" PATH="$PATH""#;
const FORM: &str = "<title>Form</title><input aria-label=Name id=n>\
    <button onclick=\"document.title = 'Thanks, ' + n.value\">Send</button>";

/// `aipm desktop OPTIONS -- sh -c SCRIPT`, in which `$0` is the path of `aipm-mcp`.
fn on_new_desktop(sandbox: &Sandbox, options: &[&str], script: &str) -> Command {
    let mut command = sandbox.command(binary("aipm"));
    command.arg("desktop").args(options).args(["--", "sh", "-c", script]).arg(binary("aipm-mcp"));
    command
}

/// A server with `AIPM_DESKTOP`.
fn on_named(sandbox: &Sandbox, server: &str, name: &str) -> Mcp {
    sandbox.mcp(sandbox.command(binary(server)).env("AIPM_DESKTOP", name))
}

fn titles(server: &Mcp) -> Vec<String> {
    let listed = server.call("list_windows", json!({}));
    each(&listed["windows"], "title").into_iter().map(str::to_owned).collect()
}

/// Waits for a window whose app answers, and gives the window as it is listed.
fn window(server: &Mcp, title: &str) -> Value {
    eventually(title, || {
        let listed = server.call("list_windows", json!({}))["windows"].take();
        let has_title = |window: &&Value| window["title"].as_str().unwrap().contains(title);
        let window = listed.as_array().unwrap().iter().find(has_title)?.clone();
        let reply = server.begin("ui_find", json!({"hwnd": window["hwnd"]})).reply();
        (!reply.is_error).then_some(window)
    })
}

/// A private desktop as it is seen from outside the product.
struct Observed {
    variables: BTreeMap<String, String>,
    folder: PathBuf,
}

impl Observed {
    /// By the variables that a process on it has.
    fn of(pid: impl std::fmt::Display) -> Self {
        Self::from_variables(&fs::read_to_string(format!("/proc/{pid}/environ")).unwrap())
    }

    /// By the output of `env -0 > FILE`.
    fn written_to(file: &Path) -> Self {
        let is_whole = |text: &String| text.contains("XDG_RUNTIME_DIR=") && text.ends_with('\0');
        let text = eventually("the variables", || fs::read_to_string(file).ok().filter(is_whole));
        Self::from_variables(&text)
    }

    fn from_variables(text: &str) -> Self {
        let pairs = text.split('\0').filter_map(|entry| entry.split_once('='));
        let variables: BTreeMap<String, String> =
            pairs.map(|(name, value)| (name.into(), value.into())).collect();
        let folder = Path::new(&variables["XDG_RUNTIME_DIR"]).parent().unwrap().to_owned();
        Self { variables, folder }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).stdin(Stdio::null());
        command
    }

    fn shows(&self, title: &str) -> bool {
        let listed = self.command("wmctrl").arg("-l").output().unwrap().stdout;
        String::from_utf8_lossy(&listed).contains(title)
    }

    /// Those whose variables or arguments name its folder.
    fn processes(&self) -> Vec<u32> {
        let names_folder = |pid: &u32| {
            ["environ", "cmdline"].iter().any(|file| {
                let bytes = fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
                String::from_utf8_lossy(&bytes).contains(self.folder.to_str().unwrap())
            })
        };
        let entries = fs::read_dir("/proc").unwrap().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        pids.filter(names_folder).filter(|&pid| is_running(pid)).collect()
    }

    fn process_named(&self, name: &str) -> u32 {
        let has_name = |pid: &u32| {
            let program = fs::read_link(format!("/proc/{pid}/exe"));
            let words = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
            program.is_ok_and(|program| program.ends_with(name))
                || words.split('\0').any(|word| word == name)
        };
        self.processes().into_iter().find(has_name).unwrap()
    }

    #[track_caller]
    fn wait_until_gone(&self) {
        until("the desktop to end", || !self.folder.exists() && self.processes().is_empty());
        if let Some(display) = self.variables.get("DISPLAY") {
            assert!(!Path::new("/tmp/.X11-unix").join(display.replace(':', "X")).exists());
        }
    }
}

fn kill(pid: u32) {
    let pid = rustix::process::Pid::from_raw(pid.cast_signed()).unwrap();
    rustix::process::kill_process(pid, Signal::KILL).unwrap();
}

#[test]
fn a_command_gets_its_streams_and_signals_and_gives_its_status() {
    let sandbox = Sandbox::new();
    let mut command = on_new_desktop(&sandbox, &[], "cat; xdotool getdisplaygeometry; exit 7");
    let output =
        command.stdin(File::open(sandbox.write("in", "hello ")).unwrap()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "hello 1920 1080\n");
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(7), &b""[..]));
    assert!(!sandbox.data_dir().exists() && sandbox.path("home").read_dir().unwrap().count() == 0);

    let mut waiting = sandbox.start(&mut on_new_desktop(&sandbox, &[], "echo up; exec sleep 600"));
    until("the command", || waiting.output().contains("up"));
    waiting.signal(Signal::TERM);
    assert_eq!(waiting.wait().code(), Some(143));

    let mut deaf = sandbox.command("nohup");
    deaf.arg(binary("aipm")).args(["desktop", "sh", "-c", "kill -HUP $PPID $$; echo alive"]);
    assert_eq!(deaf.output().unwrap().stdout, b"alive\n");

    let missing = sandbox.command(binary("aipm")).args(["desktop", "no-such-program"]).output();
    assert_eq!(missing.unwrap().status.code(), Some(127));
}

#[test]
fn missing_programs_are_named_with_the_command_that_installs_them() {
    let mut sandbox = Sandbox::new();
    sandbox.set("PATH", sandbox.path("tmp"));
    let said = sandbox.try_run(&[binary("aipm").to_str().unwrap(), "desktop", "true"]).unwrap_err();
    let aipm = on_named(&sandbox, "aipm-mcp", "work").fail("list_windows", json!({}));
    let pir = on_named(&sandbox, "pir-mcp", "work");
    pir.call("pir_define_region", json!({"name": "all", "x": 0, "y": 0, "w": 9, "h": 9}));
    let pir = pir.fail("pir_sample", json!({"name": "all"}));
    for said in [json!(said), aipm, pir].map(|said| said.to_string()) {
        assert!(said.contains("Xvfb, openbox, dbus-daemon"), "{said}");
        assert!(said.contains("`sudo apt-get install xvfb openbox dbus`"), "{said}");
    }
}

#[test]
fn nothing_is_left_after_kill_9() {
    let sandbox = Sandbox::new();
    let listen = "import socket, sys, time; s = socket.socket(socket.AF_UNIX); \
                  s.bind(sys.argv[1]); s.listen(); print('listening', flush=True); time.sleep(600)";
    let script = format!(
        r#"trap '' TERM HUP; env -0 > variables
        setsid env -i sleep 600 & echo $! > stray
        /usr/bin/python3 -c "{listen}" "$PWD/socket""#
    );
    let mut aipm = sandbox.start(&mut on_new_desktop(&sandbox, &[], &script));
    until("the socket", || aipm.output().contains("listening"));
    let desktop = Observed::written_to(&sandbox.path("variables"));
    let stray = fs::read_to_string(sandbox.path("stray")).unwrap().trim().parse().unwrap();
    assert!(is_running(stray));

    kill(desktop.process_named("Xvfb"));
    aipm.signal(Signal::KILL);
    desktop.wait_until_gone();
    assert!(!is_running(stray) && !sandbox.path("socket").exists());
}

#[test]
fn a_desktop_whose_keeper_was_killed_too_is_ended_by_the_next() {
    let sandbox = Sandbox::new();
    let mut aipm =
        sandbox.start(&mut on_new_desktop(&sandbox, &[], "env -0 > variables; sleep 600"));
    let desktop = Observed::written_to(&sandbox.path("variables"));
    let keeper = desktop.process_named("keeper");
    kill(keeper);
    until("the keeper to die", || !is_running(keeper));
    aipm.signal(Signal::KILL);

    assert!(on_new_desktop(&sandbox, &[], "true").status().unwrap().success());
    desktop.wait_until_gone();
}

#[test]
fn only_its_user_can_connect() {
    let sandbox = Sandbox::new();
    let _aipm = sandbox.start(&mut on_new_desktop(&sandbox, &[], "env -0 > variables; sleep 600"));
    let desktop = Observed::written_to(&sandbox.path("variables"));
    assert_eq!(fs::metadata(&desktop.folder).unwrap().permissions().mode() & 0o777, 0o700);

    let works = |command: &mut Command| command.output().unwrap().status.success();
    let ask_bus =
        ["--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.GetId"];
    assert!(works(&mut desktop.command("xdpyinfo")));
    assert!(works(desktop.command("dbus-send").args(ask_bus)));
    assert!(!works(desktop.command("xdpyinfo").env_remove("XAUTHORITY")));
    if rustix::process::geteuid().is_root() {
        assert!(!works(desktop.command("xdpyinfo").uid(65534)));
        assert!(!works(desktop.command("dbus-send").args(ask_bus).uid(65534)));
    }
}

#[test]
fn servers_stay_on_it_whatever_their_variables_say() {
    let person = Scene::x11();
    let _theirs = person.launch(&["zenity", "--info", "--title=Theirs"], "Theirs");
    let _tmux = Tmux::start(&person, "their-pane", &["cat"]);
    let engine = fs::read_to_string(person.data_dir().join("endpoint.txt")).unwrap();
    let names = ["DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "AIPM_DATA_DIR"];
    let configured = names.map(|name| format!("{name}='{}'", person.vars()[name])).join(" ");
    let configured = format!("{configured} AIPM_API={}", engine.trim());

    for variables in ["", &configured] {
        let start = |server: &str| {
            let script = format!(
                "env -0 > variables; zenity --info --title=Ours >&2 & exec {STRIPPED} {variables} {server}"
            );
            person.mcp(&mut on_new_desktop(
                &person,
                &["--allow", "zenity", "--allow", "tmux"],
                &script,
            ))
        };
        let aipm = start(r#""$0""#);
        let ours = window(&aipm, "Ours");
        assert_eq!(titles(&aipm), ["Ours"]);
        assert!(Observed::written_to(&person.path("variables")).shows("Ours"));
        let pane = json!({"title_contains": "their-pane"});
        person.aipm.call("read_window", pane.clone());
        assert_eq!(aipm.fail("read_window", pane)["code"], "janela_nao_encontrada");

        aipm.call("ui_invoke", json!({"hwnd": ours["hwnd"], "name_contains": "OK"}));
        let press = json!({"title_contains": "Theirs", "name_contains": "OK"});
        assert_eq!(person.aipm.fail("ui_invoke", press)["code"], "action_denied");
        assert_eq!(person.windows().len(), 1);

        let doctor = format!(
            "echo $DISPLAY; {STRIPPED} {variables} '{}' doctor",
            binary("pir-mcp").display()
        );
        let report = on_new_desktop(&person, &[], &doctor).output().unwrap().stdout;
        let report = String::from_utf8(report).unwrap();
        let display = report.lines().next().unwrap();
        assert_ne!(display, person.vars()["DISPLAY"]);
        assert!(report.contains(&format!(r#""DISPLAY": "{display}""#)), "{report}");
    }
}

#[test]
fn the_persons_servers_do_not_find_it() {
    let sandbox = Sandbox::new();
    let _aipm = sandbox.start(&mut on_new_desktop(&sandbox, &[], "env -0 > variables; sleep 600"));
    let display = &Observed::written_to(&sandbox.path("variables")).variables["DISPLAY"];
    // The search names what it finds, be that one display or several, which are other tests'.
    let runtime = |name: &str| (name == "XDG_RUNTIME_DIR").then(|| sandbox.path("run").into());
    let person = Desktop::x11();
    let found = format!("{:?}", desktop_session::Session::from_vars(runtime).discover());
    let displays: Vec<_> = found.split([' ', '"', ',', '(', ')']).collect();
    assert!(displays.contains(&&*person.vars()["DISPLAY"]), "{found}");
    assert!(!displays.contains(&display.as_str()), "{found}");
}

/// Starts an app as an agent does: the person allows what a refusal names, and it asks again.
fn launch(person: &Sandbox, aipm: &Mcp, request: &Value, process: &str) -> Value {
    let settings = format!("actions = on\nallow = {process}\n");
    person.write("aipm/actions.cfg", &settings);
    let reply = aipm.begin("launch_app", request.clone()).reply();
    if !reply.is_error {
        return reply.body;
    }
    let command = reply.body["next_action"].as_str().unwrap().split('`').nth(1).unwrap();
    let entry = command.strip_prefix("aipm allow ").unwrap().trim_matches('\'');
    person.write("aipm/actions.cfg", format!("{settings}allow = {entry}"));
    aipm.call("launch_app", request.clone())
}

#[test]
fn servers_share_a_named_desktop_until_the_last_has_gone() {
    let person = Desktop::x11();
    let [first, second] = ["work"; 2].map(|name| on_named(&person, "aipm-mcp", name));
    let pir = on_named(&person, "pir-mcp", "work");
    pir.call("pir_define_region", json!({"name": "all", "x": 0, "y": 0, "w": 1920, "h": 1080}));
    let calls = [
        pir.begin("pir_sample", json!({"name": "all"})),
        first.begin("list_windows", json!({})),
        second.begin("list_windows", json!({})),
    ];
    for call in calls {
        call.reply().ok();
    }

    let editor = launch(&person, &first, &json!({"app": "Mousepad"}), "mousepad")["window"].take();
    let desktop = Observed::of(&editor["pid"]);
    assert!(desktop.shows("Mousepad") && person.windows().is_empty());
    let change = pir.call("pir_wait_for_change", json!({"name": "all", "since": "last"}));
    assert_eq!(change["result"]["changed"], true, "{change}");
    assert_eq!(titles(&on_named(&person, "aipm-mcp", "other")), [""; 0]);

    first.stop(Signal::KILL);
    assert!(pir.close().success());
    assert_eq!(window(&second, "Mousepad")["pid"], editor["pid"]);
    let aipm = binary("aipm");
    person.run(&[aipm.to_str().unwrap(), "hide", "mousepad"]);
    assert_eq!(titles(&second), [""; 0]);
    person.run(&["env", "AIPM_DESKTOP=work", aipm.to_str().unwrap(), "pause"]);
    assert!(person.data_dir().join("paused").exists());
    assert_eq!(second.fail("list_windows", json!({}))["code"], "api_paused");

    second.stop(Signal::KILL);
    desktop.wait_until_gone();
    let ledger = fs::read_to_string(person.data_dir().join("desktops/work/ledger.jsonl"));
    assert!(ledger.unwrap().contains("mousepad"));
    let mut mistaken = person.command(binary("aipm-mcp"));
    let mistaken =
        person.mcp(mistaken.env("AIPM_DATA_DIR", person.data_dir().join("desktops/work")));
    assert_says(&mistaken.fail("list_windows", json!({}))["message"], "a private desktop's folder");
}

#[test]
fn a_server_that_cannot_use_the_named_desktop_uses_no_other() {
    let mut person = Desktop::x11();
    let refusal = on_named(&person, "aipm-mcp", "../work").fail("list_windows", json!({}));
    assert_says(&refusal["message"], "AIPM_DESKTOP is");
    let run = |person: &Desktop, server| person.try_run(&[binary(server).to_str().unwrap()]);
    person.set("AIPM_DESKTOP", "../work");
    assert!(run(&person, "pir-mcp").unwrap_err().contains("AIPM_DESKTOP is"));
    person.set("AIPM_DESKTOP", "work").set("AIPM_ENGINE", "off");
    assert!(run(&person, "aipm-mcp").unwrap_err().contains("AIPM_ENGINE"));
}

#[test]
fn a_client_alone_finds_the_named_desktops_engine_and_no_other() {
    if is_rerun() {
        let aipm = blocking::Client::new(aipm_client::Client::builder().build().unwrap()).unwrap();
        let found = aipm.health_check().map(|health| health.api_url);
        return println!("found {found:?}");
    }
    let mut sandbox = Sandbox::new();
    let servers = [sandbox.aipm(), on_named(&sandbox, "aipm-mcp", "work")];
    for server in &servers {
        server.call("post_note", json!({"text": "up"}));
    }
    let url = fs::read_to_string(sandbox.data_dir().join("desktops/work/endpoint.txt")).unwrap();
    for (name, expected) in [("work", url.trim()), ("other", "no engine runs on the desktop")] {
        let mut client = sandbox.set("AIPM_DESKTOP", name).rerun(thread::current().name().unwrap());
        client.assert_passes();
        assert!(client.output().contains(expected), "{}", client.output());
    }
}

#[test]
fn it_is_shown_in_a_window() {
    let person = Desktop::x11();
    let script = r#"zenity --info --title=Ours >&2 & exec "$0""#;
    let aipm = person.mcp(&mut on_new_desktop(&person, &["--show", "--allow", "zenity"], script));
    let ours = window(&aipm, "Ours");
    person.window("aipm desktop");
    assert_eq!(person.windows().len(), 1);
    aipm.call("ui_send_keys", json!({"hwnd": ours["hwnd"], "key": "enter"}));
    until("the dialog to close", || titles(&aipm).is_empty());
    assert!(aipm.close().success());
    until("the window to close", || person.windows().is_empty());
}

#[test]
fn one_call_gives_a_client_or_a_sensor_on_a_desktop_that_ends_when_it_is_dropped() {
    if !is_rerun() {
        let mut sandbox = Sandbox::new();
        let test = thread::current().name().unwrap().to_owned();
        return sandbox.set("AIPM_API", "not for a private desktop").rerun(&test).assert_passes();
    }
    let bad = aipm_engine::on_private_desktop(&["a\nb"]).unwrap_err();
    assert_eq!(bad.kind(), ErrorKind::InvalidParams);

    let (aipm, desktop) = aipm_engine::on_private_desktop(&["zenity"]).unwrap();
    let aipm = blocking::Client::new(aipm).unwrap().with_timeout(WAIT_TIMEOUT);
    let blocking = |sensor| pir_core::blocking::Sensor::new(sensor).unwrap();
    let beside = blocking(Sensor::new(Settings::default().desktop(&desktop)).unwrap());
    let (elsewhere, other) = Sensor::on_private_desktop().unwrap();
    let elsewhere = blocking(elsewhere);
    let has_changed = |sensor: &pir_core::blocking::Sensor| {
        sensor.sample("all").unwrap().vs_previous.is_some_and(|score| score.peak > 0.0)
    };
    for sensor in [&beside, &elsewhere] {
        sensor.define("all", Region::rect(0, 0, 1920, 1080)).unwrap();
        has_changed(sensor);
    }

    let mut app = desktop.command("zenity").args(["--question", "--title=Sure"]).spawn().unwrap();
    let question = aipm.window(Window::titled("Sure")).unwrap();
    let observed = Observed::of(app.id());
    until("the window to be sensed", || has_changed(&beside));
    assert!(!has_changed(&elsewhere));
    question.element(Role::Button, "Yes").click().unwrap();
    assert!(app.wait().unwrap().success());

    let mut sleeper = other.command("sleep").arg("600").spawn().unwrap();
    drop((question, aipm, beside, desktop));
    observed.wait_until_gone();
    assert_eq!(sleeper.try_wait().unwrap(), None);
    drop((elsewhere, other));
    assert!(sleeper.try_wait().unwrap().is_some());
}

#[test]
fn an_ordinary_user_gets_sway_where_there_is_no_x_server() {
    if ran_as_an_ordinary_user() {
        return;
    }
    let mut sandbox = Sandbox::new();
    for program in ["sway", "swaymsg", "dbus-daemon", "dbus-send", "mousepad"] {
        let link = sandbox.path("tmp").join(program);
        std::os::unix::fs::symlink(Path::new("/usr/bin").join(program), link).unwrap();
    }
    sandbox.set("PATH", sandbox.path("tmp"));
    let aipm = on_named(&sandbox, "aipm-mcp", "work");
    let file = sandbox.write("home/note.txt", "");
    let request = json!({"app": "Mousepad", "open": file});
    let editor = launch(&sandbox, &aipm, &request, "mousepad")["window"].take();
    let desktop = Observed::of(&editor["pid"]);
    desktop.process_named("sway");
    window(&aipm, "note.txt");
    aipm.call("ui_send_keys", json!({"hwnd": editor["hwnd"], "text": "typed"}));
    aipm.call("ui_send_keys", json!({"hwnd": editor["hwnd"], "key": "ctrl+s"}));
    until("the saved note", || fs::read_to_string(&file).unwrap().contains("typed"));
    assert!(aipm.close().success());
    desktop.wait_until_gone();
}

/// Adds to the open LibreOffice document `name`, and saves it.
fn add_to_document(aipm: &Mcp, name: &str, file: &Path) {
    let tip = window(aipm, "Tip of the Day");
    aipm.call("manage_window", json!({"hwnd": tip["hwnd"], "action": "close"}));
    let hwnd = &window(aipm, name)["hwnd"];
    aipm.call("ui_send_keys", json!({"hwnd": hwnd, "text": "Greetings. "}));
    aipm.call("ui_send_keys", json!({"hwnd": hwnd, "key": "ctrl+s"}));
    until("the saved document", || {
        fs::read_to_string(file).is_ok_and(|it| it.contains("Greetings"))
    });
}

fn send_form(aipm: &Mcp, desktop: &Observed) {
    let hwnd = &window(aipm, "Form")["hwnd"];
    until("the page", || {
        let query = json!({"hwnd": hwnd, "role": "Button", "name_contains": "Send"});
        aipm.begin("ui_find", query).reply().body["total"].as_u64() > Some(0)
    });
    let steps = json!([
        {"intent": "type", "role": "Edit", "name_contains": "Name", "text": "Ada"},
        {"intent": "click", "role": "Button", "name_contains": "Send"},
    ]);
    aipm.call("ui_steps", json!({"hwnd": hwnd, "steps": steps}));
    until("the thanks", || desktop.shows("Thanks, Ada"));
}

#[test]
fn four_agents_finish_four_jobs_and_the_persons_apps_see_nothing() {
    let person = Scene::x11();
    let text = document("text", "<text:p>Dear Zoë</text:p>");
    let theirs = person.write("home/theirs.html", "<title>Their page</title>");
    // Where Firefox has kept profiles for twenty years, and still does if the folder is there.
    fs::create_dir_all(person.path("home/.mozilla/firefox")).unwrap();
    // With their usual profiles, through which a second copy would hand them its file.
    let _firefox =
        person.open(&["firefox-esr", "--offline", theirs.to_str().unwrap()], "Their page");
    let _office = person.office(person.write("home/diary.fodt", &text).to_str().unwrap(), "diary");
    let _editor = person.launch(&["mousepad"], "Mousepad");
    let before =
        (person.windows(), person.run(&["xdotool", "getactivewindow", "getmouselocation"]));

    let [letter, report] =
        ["letter", "report"].map(|name| person.write(&format!("home/job-{name}.fodt"), &text));
    let note = person.write("home/job-note.txt", "");
    person.write("home/job-form.html", FORM);
    let start = |name: &str, allowed: &str, app: &str| {
        let script = format!(r#"env -0 > {name}; {app} >&2 & exec {STRIPPED} "$0""#);
        let aipm = person.mcp(&mut on_new_desktop(&person, &["--allow", allowed], &script));
        (aipm, Observed::written_to(&person.path(name)))
    };
    let jobs: [&(dyn Fn() -> (Mcp, Observed) + Sync); 4] = [
        &|| {
            let aipm = on_named(&person, "aipm-mcp", "letters");
            let request = json!({"app": "LibreOffice Writer", "open": letter});
            launch(&person, &aipm, &request, "soffice.bin");
            add_to_document(&aipm, "job-letter", &letter);
            let desktop = Observed::of(&window(&aipm, "job-letter")["pid"]);
            (aipm, desktop)
        },
        &|| {
            let (aipm, desktop) =
                start("report", "soffice.bin", &format!("{STRIPPED} soffice ~/job-report.fodt"));
            add_to_document(&aipm, "job-report", &report);
            (aipm, desktop)
        },
        &|| {
            let (aipm, desktop) =
                start("form", "firefox-esr", "firefox-esr --offline ~/job-form.html");
            send_form(&aipm, &desktop);
            (aipm, desktop)
        },
        &|| {
            let (aipm, desktop) = start("note", "mousepad", "mousepad ~/job-note.txt");
            let hwnd = &window(&aipm, "job-note")["hwnd"];
            aipm.call("ui_send_keys", json!({"hwnd": hwnd, "text": "milk"}));
            aipm.call("ui_send_keys", json!({"hwnd": hwnd, "key": "ctrl+s"}));
            until("the saved note", || {
                fs::read_to_string(&note).is_ok_and(|it| it.contains("milk"))
            });
            (aipm, desktop)
        },
    ];
    let finished =
        thread::scope(|scope| jobs.map(|job| scope.spawn(job)).map(|job| job.join().unwrap()));

    let after = (person.windows(), person.run(&["xdotool", "getactivewindow", "getmouselocation"]));
    assert_eq!(after, before);
    let settings = format!("{}/.", person.path("home").display());
    for pid in finished.iter().flat_map(|(_, desktop)| desktop.processes()) {
        let files = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        for file in files.filter_map(|file| file.path().read_link().ok()) {
            assert!(!file.to_string_lossy().starts_with(&settings), "{pid} has {file:?} open");
        }
    }
    let mentions = |name| person.run(&["sh", "-c", r#"grep -rlsF "$0" ~/.[a-z]*; true"#, name]);
    until("their own file to be in their history", || !mentions("theirs.html").is_empty());
    assert!(person.path("home/.mozilla/firefox/profiles.ini").exists());
    assert_eq!(mentions("home/job-"), "");
    for (aipm, desktop) in finished {
        assert!(aipm.close().success());
        desktop.wait_until_gone();
    }
}
