//! What only the person can give on a desktop that guards its input and its windows.

use std::path::Path;

use aipm_client::Result;
use serde_json::json;

use crate::cli::consent::confirm;
use crate::cli::output::{Report, tabulate};
use crate::platform::{Os, Platform, Services};
use crate::ui::diagnose;

const OFFER: &str = "This desktop shows every window, and lets windows be raised and moved, only to a small \
    shell extension.\nIt gives that to all of your own programs, and nothing of what a window shows.\nInstall it?";

/// Asks for consent, and then says what works.
pub(super) async fn prepare(dir: &Path) -> Result<Report> {
    let (platform, _) = Os::platform(dir);
    let Platform { input, windows, .. } = &platform;
    // First, so that somebody who wants no real input can still have it.
    if windows.missing_extension().await?.is_some() && confirm(OFFER).is_ok() {
        windows.install_extension().await?;
    }
    let missing = windows.missing_extension().await?;
    eprintln!(
        "On GNOME and KDE a dialog may open. Allow remote interaction in it, and let it remember that."
    );
    let mut text = match input.ask_consent().await? {
        true => {
            "Real input is allowed. Agents still act only in the apps that you allow.\n\
             To let pir watch the screen, run `pir-mcp setup`."
        }
        false => "Real input needs no consent here.",
    }
    .to_owned();
    text.extend(missing.map(|why| format!("\nThe shell extension does not run: {why}.")));
    let (table, checks) = tabulate(&diagnose(&platform).await);
    Ok(Report {
        text: format!("{}{text}\n", table.render()),
        json: json!({ "ok": true, "missing_extension": missing, "checks": checks }),
        passed: true,
    })
}
