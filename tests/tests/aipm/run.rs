//! `aipm run` changes nothing for the command or the person, whose terminal the tests hold.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixListener;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use e2e::{Sandbox, Signal, assert_has, binary, eventually, is_running, json, until};
use rustix::process::{Pid, kill_process};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

use crate::{Served, aipm, aipm_command, aipm_json};

/// A terminal on which a program runs as the leader of its session.
struct Person {
    keyboard: File,
    screen: Arc<Mutex<Vec<u8>>>,
    program: Child,
}

impl Person {
    fn running(sandbox: &Sandbox, argv: &[&str]) -> Self {
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let keyboard = File::from(pty::openpt(flags).expect("a pseudo-terminal"));
        pty::unlockpt(&keyboard).expect("it unlocks");
        let end = || pty::ioctl_tiocgptpeer(&keyboard, flags).expect("it has another end");
        // Tests that run in the background inherit an ignored Ctrl-C.
        let mut command = sandbox.command("setsid");
        command
            .args(["--ctty", "env", "--default-signal"])
            .args(argv)
            .env("AIPM", binary("aipm"))
            .env("PS1", "ready> ")
            .env("TERM", "xterm");
        let program = command.stdin(end()).stdout(end()).stderr(end()).spawn().expect("it starts");
        let screen = Arc::<Mutex<Vec<u8>>>::default();
        let (mut from, to) = (keyboard.try_clone().expect("a copy"), screen.clone());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = from.read(&mut bytes) {
                to.lock().expect("no panic").extend(&bytes[..count]);
            }
        });
        Self { keyboard, screen, program }
    }

    fn at_a_shell(sandbox: &Sandbox) -> Self {
        let person = Self::running(sandbox, &["bash", "--norc"]);
        person.sees("ready> ");
        person
    }

    fn types(&self, keys: &str) {
        (&self.keyboard).write_all(keys.as_bytes()).expect("it takes keys");
    }

    /// Waits for this text, and forgets all up to its end.
    #[track_caller]
    fn sees(&self, text: &str) {
        until(text, || {
            let mut screen = self.screen.lock().expect("no panic");
            let at = screen.windows(text.len()).position(|it| it == text.as_bytes());
            at.map(|at| screen.drain(..at + text.len()).count()).is_some()
        });
    }

    fn is_raw(&self) -> bool {
        !tcgetattr(&self.keyboard).expect("it has a mode").local_modes.contains(LocalModes::ISIG)
    }
}

impl Drop for Person {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!(
                "{}",
                String::from_utf8_lossy(&self.screen.lock().unwrap_or_else(|it| it.into_inner()))
            );
        }
        let _ = self.program.kill();
        let _ = self.program.wait();
    }
}

#[test]
fn pipes_files_and_the_exit_status_pass_through_unchanged() {
    let sandbox = Sandbox::new();
    let bytes: Vec<u8> = (0..=255).cycle().take(300_000).collect();
    let mut run = aipm_command(&sandbox, &["run", "--", "sh", "-c", "cat; echo oops >&2; exit 3"]);
    let output = run.stdin(File::open(sandbox.write("input", &bytes)).unwrap()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(3), &b"oops\n"[..]));
    assert!(output.stdout == bytes);

    let status = |script| aipm(&sandbox, &["run", "sh", "-c", script]).status;
    assert_eq!(status("kill -TERM $$").signal(), Some(15));
    assert_eq!(status("kill -SEGV $$").signal(), Some(11));
    // Nobody may type here, so a question is not left open.
    assert_eq!(status("read answer").code(), Some(1));
    let own = binary("aipm").display().to_string();
    assert_eq!(sandbox.run(&["env", "--ignore-signal=CHLD", &own, "run", "echo", "ends"]), "ends");
    let missing = aipm(&sandbox, &["run", "no-such-program"]);
    assert_eq!(missing.status.code(), Some(127));
    assert!(String::from_utf8_lossy(&missing.stderr).contains("cannot run no-such-program"));
    let endless = format!("{own} run yes | head -n 1");
    assert_eq!(sandbox.run(&["sh", "-c", &endless]), "y");
    assert_eq!(sandbox.run(&["find", "aipm", "-not", "-type", "d"]), "");
}

#[test]
fn colours_a_resize_and_ctrl_c_pass_through() {
    let sandbox = Sandbox::new();
    let person = Person::at_a_shell(&sandbox);
    sandbox.write(
        "job",
        "trap 'stty size' WINCH; printf '\\033[31mred\\n'; while :; do sleep 0.05; done",
    );
    person.types("for n in 1 2; do $AIPM run sh job; done\n");
    person.sees("\x1b[31mred\r\n");
    until("the run to take the keys", || person.is_raw());
    tcsetwinsize(&person.keyboard, Winsize { ws_row: 17, ws_col: 53, ws_xpixel: 0, ws_ypixel: 0 })
        .unwrap();
    person.sees("17 53");
    person.types("\x03");
    person.sees("ready> ");
    person.types("echo status $?\n");
    person.sees("status 130");
}

#[test]
fn ctrl_z_gives_the_shell_back_and_fg_resumes() {
    let sandbox = Sandbox::new();
    let person = Person::at_a_shell(&sandbox);
    person.types("$AIPM run sh -c 'echo as$0; read a; echo got $a' king\n");
    person.sees("asking");
    person.types("\x1a");
    person.sees("Stopped");
    person.sees("ready> ");
    person.types("fg\n");
    until("the run to take the keys", || person.is_raw());
    person.types("it\r");
    person.sees("got it");

    person.sees("ready> ");
    person.types("$AIPM run sh -c 'echo be$0' hind & wait $!; echo status $?\n");
    person.sees("behind");
    person.sees("status 0");
}

#[test]
fn the_command_has_the_foreground_from_its_start() {
    let sandbox = Sandbox::new();
    // A late handover shows in about one start of three, and loses a Ctrl-Z or a Ctrl-C.
    for _ in 0..50 {
        let stat = aipm(&sandbox, &["run", "cat", "/proc/self/stat"]).stdout;
        let stat = String::from_utf8(stat).unwrap();
        let fields: Vec<_> = stat.split(' ').collect();
        let (group, foreground, blocked_signals) = (fields[4], fields[7], fields[31]);
        assert_eq!((foreground, blocked_signals), (group, "0"));
    }
}

#[test]
fn the_terminal_is_restored_however_the_run_is_ended() {
    for signal in [Signal::TERM, Signal::HUP, Signal::KILL] {
        let sandbox = Sandbox::new();
        // This shell has no job control, and so restores nothing itself.
        let script = r#"$AIPM run sh -c 'echo $$ >pid; printf "\033[?1049hup"; exec sleep 600'; echo back; sleep 600"#;
        let person = Person::running(&sandbox, &["sh", "-c", script]);
        person.sees("up");
        assert!(person.is_raw());
        let run = e2e::children(person.program.id())[0];
        kill_process(Pid::from_raw(run.cast_signed()).unwrap(), signal).unwrap();
        if signal != Signal::KILL {
            person.sees("\x1b[?1049l");
        }
        person.sees("back");
        until("the usual mode", || !person.is_raw());
        let command = sandbox.run(&["cat", "pid"]).parse().unwrap();
        until("the command to end", || !is_running(command));
    }
}

#[test]
fn two_runs_on_one_terminal_leave_it_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.run(&["mkfifo", "up", "go", "last"]);
    let script = "terminal=$(tty)
        $AIPM run sh -c 'until stty -a <$0 | grep -q -- -isig; do :; done; echo >up; cat go' $terminal &
        first=$!; cat up; $AIPM run sh -c 'echo >go; cat last' & wait $first; echo >last; wait; echo back; sleep 600";
    let person = Person::running(&sandbox, &["bash", "-c", script]);
    person.sees("back");
    assert!(!person.is_raw());
}

/// Leaves a server behind, which prints to both streams once `go` is written to.
const START_SCRIPT: &str =
    "(read _ <go; seq 20000 && echo served && echo logged >&2 && echo >lived) & echo started";

/// Whether a process that was started in this sandbox copies output for a run that has ended.
fn is_draining(sandbox: &Sandbox) -> bool {
    let variable = format!("AIPM_DATA_DIR={}", sandbox.data_dir().display());
    let helpers = sandbox.try_run(&["pgrep", "-f", "aipm helper -- drain"]).unwrap_or_default();
    let mut environments = helpers.lines().flat_map(|pid| fs::read(format!("/proc/{pid}/environ")));
    environments.any(|it| String::from_utf8_lossy(&it).contains(&variable))
}

#[test]
fn a_program_that_is_left_running_goes_on_printing_to_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.run(&["mkfifo", "go"]);
    sandbox.write("start", START_SCRIPT);
    let person = Person::at_a_shell(&sandbox);
    person.types("$AIPM run sh start; echo status $?\n");
    person.sees("status 0");
    person.sees("ready> ");
    person.types("\x03");
    person.sees("ready> ");
    assert!(is_draining(&sandbox));
    sandbox.write("go", "\n");
    person.sees("20000\r\nserved\r\nlogged\r\n");
    until("the server to go on", || sandbox.path("lived").exists());
    until("nothing of the run to be left", || !is_draining(&sandbox));
}

#[test]
fn a_program_that_is_left_running_keeps_its_files_and_pipes() {
    for (redirection, expected) in [
        (">log 2>errors", "started served"),
        ("2>&1 | cat >log", "started served logged"),
        (">/dev/null 2>&1; echo >log", ""),
    ] {
        let sandbox = Sandbox::new();
        let engine = Served::start(&sandbox);
        engine.ask("GET /terminals");
        sandbox.run(&["mkfifo", "go"]);
        sandbox.write("start", START_SCRIPT);
        let line = format!("\"$0\" run -t starter sh start {redirection}");
        let mut shell = sandbox.spawn(&["sh", "-c", &line, &binary("aipm").display().to_string()]);
        let ended = engine.ask("GET /wait?title_contains=starter&command_ended=true");
        assert_eq!(ended["exit_code"], 0, "{ended}");
        let unseen = engine.ask("GET /wait?title_contains=starter&text_contains=served&timeout=2");
        assert!(unseen["note"].to_string().contains("left a program running"), "{unseen}");

        sandbox.write("go", "\n");
        until("the server to go on", || sandbox.path("lived").exists());
        assert!(shell.wait().success());
        until("nothing of the run to be left", || !is_draining(&sandbox));
        let log = fs::read_to_string(sandbox.path("log")).unwrap();
        let (numbers, words): (Vec<_>, Vec<_>) =
            log.split_whitespace().partition(|word| word.parse::<u32>().is_ok());
        assert_eq!(words.join(" "), expected);
        assert_eq!(numbers.len(), if expected.is_empty() { 0 } else { 20_000 });
    }
}

#[test]
fn a_program_that_is_left_running_learns_when_its_reader_has_gone() {
    let sandbox = Sandbox::new();
    sandbox.run(&["mkfifo", "go"]);
    let line = r#""$0" run sh -c '(read _ <go; yes; echo >refused) &' | head -n 1"#;
    let mut shell = sandbox.spawn(&["sh", "-c", line, &binary("aipm").display().to_string()]);
    until("the run to end", || is_draining(&sandbox));
    sandbox.write("go", "\n");
    assert!(shell.wait().success());
    until("the write to fail", || sandbox.path("refused").exists());
}

#[test]
fn the_command_outlives_the_engine_and_the_next_engine_reads_all_of_it() {
    let sandbox = Sandbox::new();
    let mut engine = Served::start(&sandbox);
    sandbox.run(&["mkfifo", "go"]);
    let script = "echo first; read _ <go; seq 300000; echo last; read _ <go";
    let mut run =
        sandbox.start(&mut aipm_command(&sandbox, &["run", "--title", "job", "sh", "-c", script]));
    assert_eq!(engine.ask("GET /wait?title_contains=job&text_contains=first")["line"], "first");
    let address = engine.address.clone();
    let waiting = thread::spawn(move || {
        crate::ask(&address, "GET /wait?title_contains=job&text_contains=never")
    });
    until("the wait", || engine.ask("GET /audit").to_string().matches("/wait").count() == 2);

    // Neither a frozen engine nor a dead one holds the command up for long.
    engine.process.signal(Signal::STOP);
    sandbox.write("go", "\n");
    until("all the output", || run.output().ends_with("300000\nlast\n"));
    engine.process.signal(Signal::KILL);
    assert!(waiting.join().unwrap().is_err());

    let server = sandbox.aipm();
    let tail = eventually("the last line", || {
        let tail = server.call("read_window", json!({ "title_contains": "job", "tail_lines": 2 }));
        (tail["text"] == "300000\nlast").then_some(tail)
    });
    assert_has(&tail, json!({ "source": "run", "note": null }));
    sandbox.write("go", "\n");
    assert!(run.wait().success());
}

#[test]
fn a_run_whose_answer_cannot_be_read_is_not_taken_for_ended() {
    let sandbox = Sandbox::new();
    let engine = Served::start(&sandbox);
    let run = sandbox.start(&mut aipm_command(&sandbox, &["run", "-t", "job", "sleep", "600"]));
    let hwnd =
        eventually("the run", || engine.ask("GET /terminals")["terminals"][0]["hwnd"].as_u64());
    let socket = sandbox.data_dir().join(format!("terminals/{}", run.pid()));
    fs::remove_file(&socket).unwrap();
    let other_version = UnixListener::bind(socket).unwrap();
    thread::spawn(move || {
        for mut stream in other_version.incoming().flatten() {
            let _ = BufReader::new(&stream).read_line(&mut String::new());
            let _ = stream.write_all(b"{\"version\":1}\n");
        }
    });

    let listed = engine.ask("GET /terminals");
    assert!(listed["note"].to_string().contains("could not be asked"), "{listed}");
    let waited = engine.ask(&format!("GET /wait?hwnd={hwnd}&command_ended=true&timeout=1"));
    assert_eq!(waited["satisfied"], false, "{waited}");
    assert!(waited["note"].to_string().contains("could not be asked"), "{waited}");
}

#[test]
fn access_is_not_widened_under_a_run_that_has_no_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("aipm/actions.cfg", "actions = on\nallow = aipm-run");
    let own = binary("aipm").display().to_string();
    let mut run = aipm_command(
        &sandbox,
        &["run", &own, "run", "env", "-i", "AIPM_DATA_DIR=aipm", &own, "allow", "vault"],
    );
    assert_eq!(run.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().code(), Some(2));

    let person = Person::at_a_shell(&sandbox);
    person.types("$AIPM run $AIPM allow mousepad\n");
    person.sees("[y/N]");
    person.types("y\r");
    person.sees("ready> ");
    assert_eq!(aipm_json(&sandbox, &["status"])["allowed"], json!(["aipm-run", "mousepad"]));
}
