//! The servers that do the jobs, each with its most economical settings.

use std::process::Command;

use e2e::{Mcp, Sandbox, json};

use crate::jobs::Scene;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Contender {
    Aipm,
    Playwright,
    Cua,
    Xa11y,
}

impl Contender {
    pub(crate) const ALL: [Self; 4] = [Self::Aipm, Self::Playwright, Self::Cua, Self::Xa11y];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Aipm => "aipm",
            Self::Playwright => "playwright-mcp",
            Self::Cua => "cua-driver",
            Self::Xa11y => "xa11y",
        }
    }

    pub(crate) fn command(self, sandbox: &Sandbox) -> Command {
        match self {
            Self::Aipm => {
                let mut command = sandbox.command(e2e::binary("aipm-mcp"));
                command.env("AIPM_MCP_PROFILE", "core");
                command
            }
            Self::Playwright => benches::playwright(sandbox),
            Self::Cua => benches::cua_driver(sandbox),
            Self::Xa11y => benches::xa11y(sandbox),
        }
    }

    /// Starts the server before the job is set up, as an agent's is running before it is asked.
    /// Playwright alone must be told where the browser is, and so starts after it.
    pub(crate) fn start(self, scene: &mut Scene, set_up: fn(&mut Scene)) -> Mcp {
        let mut command = self.command(&scene.desktop);
        if self == Self::Playwright {
            set_up(scene);
            command.args(["--cdp-endpoint", &scene.devtools().expect("the job has a browser")]);
            return scene.desktop.mcp(&mut command);
        }
        if self == Self::Aipm {
            allow_apps(&scene.desktop);
        }
        let server = scene.desktop.mcp(&mut command);
        set_up(scene);
        server
    }
}

/// What the person does once, with `aipm actions on` and `aipm allow`.
pub(crate) fn allow_apps(sandbox: &Sandbox) {
    let settings = "actions = on\n\
        allow = chromium, galculator, mousepad, thunar, soffice.bin, featherpad, xfce4-terminal\n";
    // Root can edit any desktop entry, so root must allow each. The refusal says under which name.
    sandbox.write("aipm/actions.cfg", settings);
    let refusal = sandbox.aipm().fail("launch_app", json!({ "app": "galculator" }));
    let entry = refusal["next_action"].as_str().and_then(|remedy| remedy.split('\'').nth(1));
    let entry = entry.map(|entry| format!("allow = {entry}\n")).unwrap_or_default();
    sandbox.write("aipm/actions.cfg", format!("{settings}{entry}"));
}
