//! What only the person can give on a desktop that guards its screen, its input and its windows.

use std::path::Path;
use std::process::{Command, Stdio};

use aipm_client::{ErrorKind, Result};
use serde_json::json;

use super::programs::pir_server;
use crate::cli::consent::{can_ask, confirm};
use crate::cli::output::{Report, tabulate};
use crate::platform::{MissingExtension, Os, Platform, Services};
use crate::ui::diagnose;
use crate::util::joined;

const OFFER: &str = "This desktop shows every window, and lets windows be raised and moved, only to a small \
    shell extension.\nIt gives that to all of your own programs, and nothing of what a window shows.\nInstall it?";

const KEEP_ON: &str = "On this desktop, a browser or a Qt app that starts before the day's first agent cannot \
    be read.\nTurn their accessibility on at each login, by a file in ~/.config/environment.d?";

/// Asks for consent, and then says what works. It also gives the line that says what does not yet.
pub(super) async fn prepare(dir: &Path) -> Result<(Report, Option<String>)> {
    let (platform, _) = Os::platform(dir);
    let Platform { input, windows, accessibility, .. } = &platform;
    // First, so that somebody who wants no real input can still have it.
    let mut missing = windows.missing_extension().await?;
    if missing.is_some_and(|it| it.needs_install) && confirm(OFFER).is_ok() {
        windows.install_extension().await?;
        missing = windows.missing_extension().await?;
    }
    let mut last_line = missing.map(MissingExtension::describe);
    if missing.is_none() && windows.has_extension_update().await? {
        windows.install_extension().await?;
        last_line =
            Some("The shell extension was updated, and that counts from your next login.".into());
    }
    if accessibility.is_off_at_login().await && confirm(KEEP_ON).is_ok() {
        accessibility.turn_on_at_login()?;
        let waits = "Browsers have accessibility on from your next login.";
        last_line = joined([last_line, Some(waits.into())]);
    }
    eprintln!(
        "On GNOME and KDE a dialog may open. Allow remote interaction in it, and let it remember that."
    );
    let was_asked = input.ask_consent().await;
    let has_dialogs =
        was_asked.as_ref().map_or_else(|it| it.kind() == ErrorKind::ConsentRefused, |it| *it);
    let pir_may_watch = has_dialogs && can_ask() && set_up_pir();
    let mut text = match was_asked? {
        true => "Real input is allowed. Agents still act only in the apps that you allow.",
        false => "Real input needs no consent here.",
    }
    .to_owned();
    if has_dialogs && !pir_may_watch {
        text += "\nTo let pir watch the screen, run `pir-mcp setup`.";
    }
    let (table, checks) = tabulate(&diagnose(&platform).await);
    let report = Report {
        text: format!("{}{text}\n", table.render()),
        json: json!({ "ok": true, "missing_extension": missing.map(|it| it.why), "checks": checks }),
        passed: true,
    };
    Ok((report, last_line))
}

/// pir asks for itself, since it alone keeps that answer. Without a terminal it raises only its dialog.
fn set_up_pir() -> bool {
    let set_up = |server| Command::new(server).arg("setup").stdin(Stdio::null()).status();
    pir_server().is_some_and(|server| set_up(server).is_ok_and(|status| status.success()))
}
