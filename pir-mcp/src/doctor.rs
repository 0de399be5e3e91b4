//! `pir-mcp doctor`: what works here, and how to set a client up.

use std::{
    env,
    io::{self, Write},
    time::Instant,
};

use pir_core::{Error, ErrorKind, Region, Setup, blocking::Sensor};
use serde_json::json;

use crate::advice::next_action;

const WLROOTS_NOTE: &str = "A compositor that grants capture per program may know grim and not \
    pir-mcp. If frames are flat or refused, allow pir-mcp, or set \
    PIR_CAPTURE_CMD='grim -g \"{x},{y} {w}x{h}\" -t ppm -'.";

pub(crate) fn run(sensor: &Sensor) -> Result<(), String> {
    let setup = sensor.setup();
    // A sample would raise a dialog that closes with this program.
    let sample = match setup.needs_consent {
        true => Err(Error::new(ErrorKind::ConsentNeeded, "the screen is not shared with pir")
            .with_next_action("Run `pir-mcp setup`.")),
        false => sample(sensor),
    };

    let backend = setup.backend.as_deref().unwrap_or("none");
    let mut rows = vec![("back end", format!("{backend}: {}", setup.reason))];
    rows.extend(setup.capture_command.as_deref().map(|line| ("capture", installed(line))));
    rows.push(match &sample {
        Ok(report) => ("sample", report.clone()),
        Err(error) => ("sample", format!("FAILED: {error}. {}", next_action(error))),
    });
    rows.push(match &setup.missing_extension {
        Some(why) => {
            ("extension", format!("picking needs it, and {why}. `pir-mcp setup` offers it."))
        }
        None => ("selector", setup.select_command.as_deref().map_or("none".into(), installed)),
    });
    rows.extend((backend == "wlroots").then(|| ("note", WLROOTS_NOTE.into())));

    let rows: String = rows.iter().map(|(label, text)| format!("{label:9} {text}\n")).collect();
    writeln!(io::stdout(), "{rows}\nFor your MCP client:\n{:#}", configuration(setup))
        .map_err(|error| error.to_string())?;
    sample.map(drop).map_err(|_| "capture does not work here".into())
}

fn sample(sensor: &Sensor) -> pir_core::Result<String> {
    let area = pir_core::Rect::new(0, 0, 640, 480);
    sensor.define("doctor", Region::from(area))?;
    let started = Instant::now();
    let sample = sensor.sample("doctor")?;
    let warnings: String = sample.warnings.iter().map(|warning| format!(" {warning}")).collect();
    Ok(format!("{area} in {:.1?}, connecting included.{warnings}", started.elapsed()))
}

fn installed(line: &str) -> String {
    let program = line.split_whitespace().next().unwrap_or_default().trim_matches(['"', '\'']);
    match which::which(program) {
        Ok(path) => format!("{line} (found at {})", path.display()),
        Err(_) => format!("{line} (NOT FOUND: install {program})"),
    }
}

/// Clients start a server with almost no environment, so this carries what works now.
fn configuration(Setup { mut desktop, .. }: Setup) -> serde_json::Value {
    let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    // A private desktop has a new address each time.
    if let Some(name) = env::var("AIPM_DESKTOP").ok().filter(|name| !name.is_empty()) {
        desktop = [("AIPM_DESKTOP".into(), name)].into();
    }
    desktop.extend(env::vars_os().filter_map(text).filter(|(name, _)| name.starts_with("PIR_")));
    let program = env::current_exe().unwrap_or_else(|_| "pir-mcp".into());
    json!({ "mcpServers": { "pir": { "command": program.to_string_lossy(), "env": desktop } } })
}
