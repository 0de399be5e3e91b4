//! The commands that start the peers, which scripts/bench installs.

use std::path::PathBuf;
use std::process::Command;

use e2e::{Sandbox, workspace};

/// The MCP server of `xa11y`.
pub fn xa11y(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command(workspace().join("target/peers/bin/xa11y"));
    command.arg("mcp");
    command
}

/// The same under `scripts/debian13`, which lacks the Python that it was installed with.
pub fn xa11y_on_system_python(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command("/usr/bin/python3");
    command.arg(xa11y(sandbox).get_program()).arg("mcp").env("PYTHONPATH", site_packages());
    command
}

/// The MCP server of `cua-driver`: the program itself, without its Python launcher.
pub fn cua_driver(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command(site_packages().join("cua_driver/bin/cua-driver"));
    command.arg("mcp").envs([
        ("CUA_DRIVER_RS_TELEMETRY_ENABLED", "false"),
        ("CUA_DRIVER_RS_UPDATE_CHECK", "false"),
        ("CUA_DRIVER_RS_DISABLE_A11Y_ADVERTISE", "1"),
    ]);
    command
}

/// The MCP server of Playwright, which has yet to be told where the browser is.
pub fn playwright(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.command("node");
    command.arg(workspace().join("benches/node_modules/@playwright/mcp/cli.js"));
    // No reply repeats the code that ran, or links to a snapshot that was not asked for.
    command.args(["--codegen", "none", "--snapshot-mode", "none"]);
    command
}

fn site_packages() -> PathBuf {
    let lib = workspace().join("target/peers/lib").read_dir().ok();
    let python = lib.and_then(|mut lib| lib.next()?.ok());
    python.expect("scripts/bench has installed the peers").path().join("site-packages")
}
