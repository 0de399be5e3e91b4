//! A file for each toolkit: how it is recognised, its quirks and its own code.
//!
//! A new toolkit is a module here that implements [`Toolkit`], and a line in [`ALL`].

mod chromium;
mod firefox;
mod gnome_shell;
mod gtk3;
mod gtk4;
mod java;
mod libreoffice;
mod qt;

use std::collections::BTreeSet;
use std::ffi::OsString;

use aipm_client::Result;
use tokio::process::Command;

use super::peer::{Peer, optional};
use super::placement::Placement;
use super::protocol::{APPLICATION, Accessible};
use super::quirks::{BulkList, ChosenOption, Quirks};
use super::toolkit::{Child, FirstPage, Frame, Placing, Toolkit};

/// The first that recognises an app is its toolkit.
const ALL: &[&dyn Toolkit] = &[
    &chromium::Chromium,
    &firefox::Firefox,
    &libreoffice::LibreOffice,
    &gtk3::Gtk3,
    &gtk4::Gtk4::Before4_10,
    &gtk4::Gtk4::Later,
    &qt::Qt,
    &gnome_shell::GnomeShell,
];

pub(super) const ADVICE_IF_INACCESSIBLE: &str = "For xterm, foot, kitty and Alacritty, which never \
    do, have the person start the command with `aipm run -- COMMAND`, or inside tmux, and find it \
    among the windows with `include_headless`. Browsers, Electron and Qt apps do once the person \
    has restarted them. GTK 2 apps need `GTK_MODULES=gail:atk-bridge`. Java apps need the ATK \
    wrapper (libatk-wrapper-java-jni) and `java -Xbootclasspath/a:/usr/share/java/java-atk-wrapper.jar \
    -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper`. An app that aipm \
    starts gets these by itself.";

/// Its sandbox keeps from it that accessibility is on, so a restart alone does not help.
pub(super) fn advice_for_flatpak(id: &str) -> String {
    let variables = switches().map(|name| format!(" --env={name}=1")).collect::<String>();
    let id = shlex::try_quote(id).unwrap_or_default();
    format!(
        "Ask the person to run `flatpak override --user{variables} {id}`, and to restart the app. \
         An app that aipm starts gets these by itself."
    )
}

/// The variables that make apps join the bus when they are 1.
pub(super) fn switches() -> impl Iterator<Item = &'static str> {
    BTreeSet::from_iter(ALL.iter().filter_map(|toolkit| toolkit.quirks().switched_on_by))
        .into_iter()
}

/// Any other toolkit, and that of an app which has not been asked yet.
#[derive(Debug)]
pub(super) struct Unknown;

impl Toolkit for Unknown {
    fn quirks(&self) -> Quirks {
        Quirks::default()
    }
}

pub(super) async fn recognise(peer: &Peer) -> Result<&'static dyn Toolkit> {
    let name = peer.property::<String>(&peer.root, APPLICATION, "ToolkitName").await?;
    let name = name.unwrap_or_default();
    for &toolkit in ALL {
        if toolkit.quirks().names.contains(&name.as_str()) && toolkit.recognises(peer).await? {
            return Ok(toolkit);
        }
    }
    Ok(&Unknown)
}

/// Whether an app that has loaded this file decided at its start whether to join the bus.
pub(super) fn joins_only_at_start(file: &str) -> bool {
    ALL.iter().flat_map(|toolkit| toolkit.quirks().loaded_files).any(|name| file.starts_with(name))
}

/// Makes the app that a command starts join the bus, whatever its toolkit.
pub(in crate::platform::linux) fn switch_on_accessibility(command: &mut Command) {
    command.envs(switches().map(|name| (name, "1")));
    for name in ALL.iter().filter_map(|toolkit| toolkit.quirks().switched_off_by) {
        command.env_remove(name);
    }
    gtk3::switch_on_gtk2(command);
    java::switch_on(command);
}

/// Adds to a list that a command has in one of its variables.
fn add_to_variable(command: &mut Command, name: &str, separator: &str, more: &str) {
    let old =
        command.as_std().get_envs().find(|(key, _)| *key == name).and_then(|(_, value)| value);
    let mut all = old
        .filter(|old| !old.is_empty())
        .map_or_else(OsString::new, |old| OsString::from_iter([old, separator.as_ref()]));
    all.push(more);
    command.env(name, all);
}
