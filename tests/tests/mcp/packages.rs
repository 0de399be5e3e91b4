//! The npm launcher around this build, and the packages that `scripts/package` has made.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Command;

use e2e::{
    Desktop, Mcp, Process, Sandbox, Signal, Value, binary, children, eventually, is_running, json,
    until, workspace,
};

fn in_checkout(path: &str) -> String {
    workspace().join(path).display().to_string()
}

/// Lays out `node_modules` as npm would, around this build's programs. Returns the platform's package.
fn lay_out(sandbox: &Sandbox) -> PathBuf {
    let platform = sandbox.run(&["node", "-p", "`${process.platform}-${process.arch}`"]);
    let [_, programs] = ["pir-mcp", "aipm-mcp"].map(|it| binary(it).with_file_name(""));
    let script = in_checkout("packaging/npm_packages.py");
    sandbox.run(&["python3", "-B", &script, "node_modules", &platform, programs.to_str().unwrap()]);
    sandbox.path(&format!("node_modules/aipm-bin-{platform}"))
}

fn descendants(pid: u32) -> Vec<u32> {
    children(pid).into_iter().flat_map(|it| [vec![it], descendants(it)].concat()).collect()
}

fn ends_at_end_of_input_and_on_sigterm(sandbox: &Sandbox, server: impl Fn() -> Command) {
    for stop in [Mcp::close, |server: &Mcp| server.stop(Signal::TERM)] {
        let server = sandbox.mcp(&mut server());
        let behind = descendants(server.pid());
        assert!(!server.tools().is_empty() && !behind.is_empty());
        // npm itself ends by the signal that it was sent.
        let is_npx =
            fs::read_to_string(format!("/proc/{}/comm", server.pid())).unwrap().starts_with("npm");
        let status = stop(&server);
        assert!(
            status.success() || is_npx && status.signal() == Some(Signal::TERM.as_raw()),
            "{status}: {}",
            server.stderr()
        );
        until("the server to end", || !behind.iter().copied().any(is_running));
    }
}

#[test]
fn the_launcher_passes_on_arguments_signals_and_the_exit_status() {
    let sandbox = Sandbox::new();
    let programs = lay_out(&sandbox);
    let launcher = |server, name| {
        sandbox.command(sandbox.path(&format!("node_modules/{server}/bin/{name}.js")))
    };
    for server in ["pir-mcp", "aipm-mcp"] {
        ends_at_end_of_input_and_on_sigterm(&sandbox, || launcher(server, server));
    }

    let run = |script| {
        let arguments = ["run", "--", "sh", "-c", script, "a 'b' $c é"];
        launcher("aipm-mcp", "aipm").args(arguments).output().unwrap()
    };
    let failed = run(r#"printf %s "$0"; exit 7"#);
    assert_eq!((failed.status.code(), &*failed.stdout), (Some(7), "a 'b' $c é".as_bytes()));
    assert_eq!(run("kill -TERM $$").status.signal(), Some(Signal::TERM.as_raw()));

    let aipm = programs.join("bin/aipm");
    let error = || String::from_utf8(run("true").stderr).unwrap();
    sandbox.run(&["chmod", "-x", aipm.to_str().unwrap()]);
    assert!(error().contains("cannot start"), "{}", error());
    fs::remove_dir_all(programs).unwrap();
    assert!(error().contains("again without --omit=optional"), "{}", error());
}

/// A desktop with Node, Python and uv but no Rust, whose npm and uv know only `target/dist`.
fn new_users_desktop() -> (Desktop, Process) {
    let (mut desktop, dist) = (Desktop::x11(), in_checkout("target/dist"));
    let tools = desktop.path("tools");
    fs::create_dir(&tools).unwrap();
    for tool in ["node", "npx"] {
        symlink(desktop.run(&["sh", "-c", "command -v $0", tool]), tools.join(tool)).unwrap();
    }
    for tool in ["uv", "uvx"] {
        symlink(in_checkout(&format!("target/packagers/bin/{tool}")), tools.join(tool)).unwrap();
    }
    desktop.set("PATH", format!("{}:/usr/bin:/bin", tools.display()));
    assert!(desktop.try_run(&["sh", "-c", "command -v cargo"]).is_err(), "Rust is in /usr/bin");

    let registry = desktop.spawn(&["node", &in_checkout("tests/clients/registry.mjs"), &dist]);
    let url = eventually("its URL", || Some(registry.output().split_once('\n')?.0.to_owned()));
    desktop.set("npm_config_registry", url).set("npm_config_update_notifier", "false");
    desktop.set("UV_FIND_LINKS", dist).set("UV_NO_INDEX", "1").set("UV_OFFLINE", "1");
    (desktop, registry)
}

/// `start` runs a server by its name, and `aipm` is the command.
fn works_through(desktop: &Desktop, start: &str, aipm: &str) {
    let _app = desktop.open(&["xterm", "-T", "packaged"], "packaged");
    let script = |name: &str, command: &str| {
        let path = desktop.write(name, format!("#!/bin/sh\nexec {command} \"$@\"\n"));
        desktop.run(&["chmod", "+x", path.to_str().unwrap()]);
        path.display().to_string()
    };
    let [pir, server] = ["pir-mcp", "aipm-mcp"].map(|it| script(it, &format!("{start}{it}")));
    let [python, python_client, module] =
        ["target/clients/bin/python", "tests/clients/client.py", "tests/clients/client.mjs"]
            .map(in_checkout);
    let clients =
        [[&*python, "-B", &python_client], ["node", &module, "sdk"], ["node", &module, "client"]];
    let last_result = |client: &[&str], server: &str, calls: Value| {
        let session = desktop.run(&[client, &[server, &calls.to_string()]].concat());
        let mut session: Value = session.parse().unwrap();
        session["results"].as_array_mut().unwrap().pop().unwrap()["body"].take()
    };
    let sees_the_window = |client: &[&str], server: &str| {
        let listed = last_result(client, server, json!([["list_windows", {}]]));
        assert_eq!(listed["windows"][0]["title"], "packaged", "{client:?}: {listed}");
    };
    for client in &clients {
        sees_the_window(client, &server);
        let region = json!({ "name": "all", "x": 0, "y": 0, "w": 640, "h": 480 });
        let calls = json!([["pir_define_region", region], ["pir_sample", { "name": "all" }]]);
        assert_eq!(last_result(client, &pir, calls)["result"]["size"]["width"], 640);
    }
    for server in [&pir, &server] {
        ends_at_end_of_input_and_on_sigterm(desktop, || desktop.command(server));
    }

    // What `aipm setup` writes outlives the caches.
    let cursor = desktop.write("home/.cursor/mcp.json", "{}");
    desktop.run(&["sh", "-c", &format!("echo y | script -qec '{aipm} setup' /dev/null")]);
    desktop.run(&["rm", "-rf", "home/.npm", "home/.cache/uv"]);
    let servers =
        fs::read_to_string(cursor).unwrap().parse::<Value>().unwrap()["mcpServers"].take();
    sees_the_window(&clients[1], servers["ai-process-manager"]["command"].as_str().unwrap());
    let version = desktop.run(&[servers["pir"]["command"].as_str().unwrap(), "--version"]);
    assert_eq!(version, concat!("pir-mcp ", env!("CARGO_PKG_VERSION")));
}

#[test]
#[ignore = "scripts/package runs it"]
fn npx_starts_the_packages_and_fetches_only_this_platforms() {
    let (desktop, registry) = new_users_desktop();
    works_through(&desktop, "npx -y ", "npx -y -p aipm-mcp aipm");
    let fetched = registry.output();
    let mut programs = fetched.lines().filter(|it| it.starts_with("aipm-bin-")).peekable();
    assert!(programs.peek().is_some() && programs.all(|it| it.contains("linux")), "{fetched}");
}

#[test]
#[ignore = "scripts/package runs it"]
fn uvx_starts_the_wheels() {
    let (desktop, _registry) = new_users_desktop();
    works_through(&desktop, "uvx ", "uvx --from aipm-mcp --with pir-mcp aipm");
}

#[test]
#[ignore = "scripts/package runs it"]
fn the_archive_has_programs_that_run_and_the_checksums_hold() {
    let (sandbox, dist) = (Sandbox::new(), in_checkout("target/dist"));
    let platform = sandbox.run(&["node", "-p", "`${process.platform}-${process.arch}`"]);
    let version = env!("CARGO_PKG_VERSION");
    let name = format!("aipm-{version}-{platform}");
    sandbox.run(&["env", "-C", &dist, "sha256sum", "--check", "SHA256SUMS"]);
    sandbox.run(&["tar", "-xf", &format!("{dist}/{name}.tar.gz")]);
    for program in ["aipm", "aipm-mcp", "pir-mcp"] {
        let path = sandbox.path(&name).join(program);
        assert_eq!(
            sandbox.run(&[path.to_str().unwrap(), "--version"]),
            format!("{program} {version}")
        );
    }
}
