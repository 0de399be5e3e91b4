//! `aipm setup`: prepares the desktop, and adds the servers to the person's MCP clients.

mod clients;
mod config_file;
mod desktop;
mod edit;
mod entries;
mod json;
mod programs;
mod skill;
mod toml;

use std::path::{Path, PathBuf};

use aipm_client::{Error, ErrorKind, Result};
use serde_json::{Value, json};

use self::clients::Client;
use self::config_file::ConfigFile;
use self::programs::Programs;
pub(super) use self::programs::is_temporary;
pub(super) use self::skill::SKILL;
use super::consent::{self, can_ask, confirm};
use super::output::{Report, remedy};
use super::table::Table;
use crate::policy::SettingsFiles;
use crate::policy::settings::Change;

/// What became of one client's configuration.
enum Outcome {
    UpToDate,
    Changed { backup: Option<PathBuf> },
    Declined,
    NotAsked,
}

pub(super) async fn run(dir: &Path) -> Result<Report> {
    // Somebody who refuses real input, or is not at their desktop, still wants the servers.
    let desktop = desktop::prepare(dir).await;
    let installed = clients::installed();
    let (mut clients, skills) = (configure_clients(&installed), skill::offer(&installed));
    clients.text.insert_str(0, &skills.text);
    let (mut report, last_line) = desktop.inspect_err(|_| eprint!("\n{}", clients.text))?;
    report.text += &format!("\n{}", clients.text);
    report.text += offer_actions(dir)?;
    report.text.extend(last_line);
    report.json["clients"] = clients.json;
    report.json["skills"] = skills.json;
    report.passed = clients.passed && skills.passed;
    Ok(report)
}

/// Gives the next step.
fn offer_actions(dir: &Path) -> Result<&'static str> {
    let (files, turn_on) = (SettingsFiles::open(dir), Change::Actions(true));
    if !files.latest().actions_on() {
        if consent::obtain(&[turn_on]).is_err() {
            return Ok(
                "To let agents act as well as read, run `aipm actions on` and `aipm allow APP`.\n",
            );
        }
        files.apply(turn_on)?;
    }
    Ok("To let agents act in an app, run `aipm allow APP`.\n")
}

fn configure_clients(installed: &[Client]) -> Report {
    let (mut table, mut listed, mut passed) = (Table::default(), Vec::new(), true);
    let programs = Programs::find();
    for client in installed {
        let mut notes = Vec::new();
        let outcome = programs.clone().and_then(|it| configure(client, &it, &mut notes));
        let mut item = json!({ "name": client.name, "file": client.file.to_string_lossy() });
        let (state, detail) = match outcome {
            Ok(Outcome::UpToDate) => ("unchanged", "nothing to do".into()),
            Ok(Outcome::Changed { backup }) => {
                item["backup"] = json!(backup.as_deref().map(Path::to_string_lossy));
                notes.extend(backup.map(|it| format!("The old file is {}.", it.display())));
                ("changed", "restart it to load the servers".into())
            }
            Ok(Outcome::Declined) => ("declined", "left as it was".into()),
            Ok(Outcome::NotAsked) => {
                ("pending", "to change it, the person must run this in a terminal".into())
            }
            Err(error) => {
                // Without a terminal no change was due, so none has failed.
                passed &= !can_ask();
                notes.push(remedy(&error));
                ("failed", error.message().to_owned())
            }
        };
        table.row([state, client.name, &detail]);
        for note in &notes {
            table.row(["", "", note]);
        }
        (item["state"], item["message"], item["notes"]) =
            (state.into(), detail.into(), notes.into());
        listed.push(item);
    }
    let text = match &programs {
        _ if listed.is_empty() => "No MCP client was found. Start yours once and run this again, \
                                   or give it what `aipm doctor` prints.\n"
            .into(),
        Ok(programs) => table.render() + &programs.advice(),
        Err(_) => table.render(),
    };
    Report { text, json: Value::Array(listed), passed }
}

/// Shows the change to one client, and makes it if the person agrees.
fn configure(client: &Client, programs: &Programs, notes: &mut Vec<String>) -> Result<Outcome> {
    let plan = |file: &ConfigFile| Ok(entries::plan(client, &file.servers()?, &programs.servers));
    let file = ConfigFile::read(client)?;
    let proposed: entries::Plan = plan(&file)?;
    if !proposed.edits.is_empty() {
        file.check_writable()?;
    }
    notes.extend(proposed.notes.iter().cloned());
    let copies = programs.missing_copies();
    if proposed.edits.is_empty() && copies.is_empty() {
        return Ok(Outcome::UpToDate);
    }

    let mut shown = Table::default();
    for line in proposed.edits.iter().flat_map(|edit| edit.describe(client.section)) {
        shown.row(["", &line]);
    }
    for copy in &copies {
        shown.row(["", &format!("copy out of a temporary folder: {}", copy.to.display())]);
    }
    eprint!("\n{}: {}\n{}", client.name, client.file.display(), shown.render());
    if !can_ask() {
        return Ok(Outcome::NotAsked);
    }
    if confirm("Make this change?").is_err() {
        return Ok(Outcome::Declined);
    }

    copies.iter().try_for_each(|copy| copy.make())?;
    // A running client may have written the file while the question waited.
    let file = ConfigFile::read(client)?;
    if plan(&file)?.edits != proposed.edits {
        let message = format!("the servers in {} changed meanwhile", client.file.display());
        return Err(Error::new(ErrorKind::Storage, message).with_next_action("Run this again."));
    }
    let backup = if proposed.edits.is_empty() { None } else { file.save(&proposed.edits)? };
    Ok(Outcome::Changed { backup })
}
