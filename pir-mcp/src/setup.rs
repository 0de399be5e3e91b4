//! `pir-mcp setup`: what only the person can give on GNOME and KDE.

use std::io::{self, IsTerminal};

use pir_core::blocking::Sensor;

const OFFER: &str = "On GNOME, picking takes a small shell extension, which also gives every window a \
    place.\nIt lets your own programs list, raise, move and close windows, as they can on X11.\n\
    Install it? [y/N] ";

pub(crate) fn run(sensor: &Sensor) -> Result<(), String> {
    let setup = sensor.setup();
    if setup.backend.as_deref().ok_or(&setup.reason)? == "portal" {
        eprintln!(
            "In the dialog, choose the monitors that agents may watch, and let it remember them."
        );
        sensor.ask_consent().map_err(|error| error.to_string())?;
        eprintln!("They are shared only while a call needs them.");
    } else {
        eprintln!("Capture needs no consent here.");
    }
    if setup.missing_extension.is_some() && accepts(OFFER) {
        sensor.install_extension().map_err(|error| error.to_string())?;
    }
    if let Some(why) = sensor.setup().missing_extension {
        eprintln!("The shell extension does not run: {why}.");
    }
    Ok(())
}

fn accepts(question: &str) -> bool {
    io::stdin().is_terminal() && {
        eprint!("{question}");
        let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        matches!(&*answer.trim().to_lowercase(), "y" | "yes")
    }
}
