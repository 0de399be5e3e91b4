//! The programs that a private desktop needs, and how to install those that are missing.

use std::{env, path::Path};

use super::variables::{data_folders, find_program};
use crate::{Result, parts::cannot_start, private::options::Options};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Display {
    X11,
    Sway,
}

/// A program, and its package under each of `INSTALLERS`.
type Needed = (&'static str, [&'static str; 3]);

const INSTALLERS: [(&str, &str); 3] = [
    ("/usr/bin/apt-get", "sudo apt-get install"),
    ("/usr/bin/dnf", "sudo dnf install"),
    ("/usr/bin/pacman", "sudo pacman -S"),
];
const XVFB: Needed = ("Xvfb", ["xvfb", "xorg-x11-server-Xvfb", "xorg-server-xvfb"]);
const XEPHYR: Needed =
    ("Xephyr", ["xserver-xephyr", "xorg-x11-server-Xephyr", "xorg-server-xephyr"]);
const OPENBOX: Needed = ("openbox", ["openbox"; 3]);
const SWAY: [Needed; 2] = [("sway", ["sway"; 3]), ("swaymsg", ["sway"; 3])];
const BUS: [Needed; 2] = [
    ("dbus-daemon", ["dbus", "dbus-daemon", "dbus"]),
    ("dbus-send", ["dbus", "dbus-tools", "dbus"]),
];
const ACCESSIBILITY: Needed = ("at-spi-bus-launcher", ["at-spi2-core"; 3]);

/// X11 unless only Sway is installed, since more apps run on it.
pub(super) fn choose(options: Options) -> Result<Display> {
    let for_x11 = missing([if options.is_shown { XEPHYR } else { XVFB }, OPENBOX]);
    let for_sway = missing(SWAY);
    let wants_sway = options.is_wayland || !cfg!(feature = "x11");
    let lacking = match wants_sway {
        false if for_x11.is_empty() => return Ok(Display::X11),
        _ if for_sway.is_empty() => return Ok(Display::Sway),
        true => for_sway,
        false => for_x11,
    };
    let installer = INSTALLERS.iter().position(|(program, _)| Path::new(program).exists());
    Err(cannot_start("a private desktop", advice(&lacking, installer.unwrap_or(0))))
}

fn missing(display: [Needed; 2]) -> Vec<Needed> {
    let programs = display.into_iter().chain(BUS);
    let mut missing: Vec<_> =
        programs.filter(|(name, _)| find_program(name.as_ref()).is_none()).collect();
    // The launcher is on no PATH. The bus finds it through this file.
    let service = "dbus-1/services/org.a11y.Bus.service";
    if !env::split_paths(&data_folders()).any(|folder| folder.join(service).is_file()) {
        missing.push(ACCESSIBILITY);
    }
    missing
}

fn advice(missing: &[Needed], installer: usize) -> String {
    let names: Vec<_> = missing.iter().map(|(name, _)| *name).collect();
    let mut packages: Vec<_> = missing.iter().map(|(_, packages)| packages[installer]).collect();
    packages.dedup();
    let (names, packages) = (names.join(", "), packages.join(" "));
    format!("it needs {names}, which `{} {packages}` installs", INSTALLERS[installer].1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_package_is_named_once_as_its_system_calls_it() {
        let missing = [XVFB, BUS[0], BUS[1]];
        let needs = "it needs Xvfb, dbus-daemon, dbus-send, which";
        assert_eq!(
            advice(&missing, 0),
            format!("{needs} `sudo apt-get install xvfb dbus` installs")
        );
        assert_eq!(
            advice(&missing, 1),
            format!(
                "{needs} `sudo dnf install xorg-x11-server-Xvfb dbus-daemon dbus-tools` installs"
            )
        );
    }
}
