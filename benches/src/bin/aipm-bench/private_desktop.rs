//! How soon a private desktop is up.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use benches::{Row, median, show, timed};
use e2e::{Sandbox, binary, json};

const TARGET: Duration = Duration::from_secs(1);

pub(crate) fn start() {
    let sandbox = Sandbox::new();
    let to_command = || {
        let mut aipm = sandbox.command(binary("aipm"));
        aipm.args(["desktop", "--", "wmctrl", "-m"]).stdout(Stdio::piped());
        let (time, (mut aipm, line)) = timed(|| {
            let mut aipm = aipm.spawn().expect("aipm starts");
            let line = BufReader::new(aipm.stdout.as_mut().expect("a pipe")).lines().next();
            (aipm, line)
        });
        assert_eq!(line.and_then(Result::ok).as_deref(), Some("Name: Openbox"));
        assert!(aipm.wait().is_ok_and(|status| status.success()));
        time
    };
    let mut names = (0..).map(|number| format!("bench-{number}"));
    let to_windows = || {
        let mut command = sandbox.command(binary("aipm-mcp"));
        command.envs(names.next().map(|name| ("AIPM_DESKTOP", name)));
        let (time, (_server, listed)) = timed(|| {
            let server = sandbox.mcp(&mut command);
            let listed = server.call("list_windows", json!({}));
            (server, listed)
        });
        assert_eq!(listed["windows"], json!([]));
        time
    };
    for (measure, time) in [
        ("`aipm desktop`, to its command's first answer from X", median(9, to_command)),
        ("`AIPM_DESKTOP`, from the server's start to its list of windows", median(9, to_windows)),
    ] {
        Row::new(measure, show(time)).target("1 s", time <= TARGET);
    }
}
