//! `aipm doctor`.

use std::env;
use std::path::Path;

use aipm_client::{Error, ErrorKind, Result, local};
use serde_json::{Map, json};

use super::output::{Report, tabulate};
use super::reports;
use crate::platform::{DesktopName, Os, Platform, Services, System};
use crate::policy::SettingsFiles;
use crate::server::Place;
use crate::store::{self, folder};
use crate::ui::{Check, diagnose};

pub(super) async fn examine(dir: &Path) -> Result<Report> {
    let engine = reports::describe_engine(reports::engine_url(dir).as_deref());
    let mut checks = vec![
        Check { what: "folder", outcome: check_folder(dir) },
        Check { what: "engine", outcome: Ok(engine) },
        Check { what: "settings", outcome: check_settings(dir) },
        Check { what: "ledger", outcome: check_ledger(dir) },
    ];
    let place = Place::from_env()?;
    let private = place.open(dir)?;
    let (platform, _) = match &private {
        Some(desktop) => Os::platform_on(desktop, dir),
        None => Os::platform(dir),
    };
    checks.extend(diagnose(&platform).await);
    if let Ok(Some(missing)) = platform.windows.missing_extension().await {
        checks.push(Check { what: "extension", outcome: Ok(missing.describe()) });
    }
    checks.push(Check { what: "terminals", outcome: Ok(platform.terminals.advice()) });

    let (table, listed) = tabulate(&checks);
    let configuration = client_configuration(&platform, &place);
    Ok(Report {
        text: format!("{}\nFor your MCP client:\n{configuration:#}", table.render()),
        json: json!({ "checks": listed, "configuration": configuration }),
        passed: checks.iter().all(|check| check.outcome.is_ok()),
    })
}

fn check_folder(dir: &Path) -> Result<String> {
    let probe = dir.join("doctor.probe");
    let written = Os::create_private_folder(dir).and_then(|()| folder::replace(&probe, b"probe"));
    written
        .and_then(|()| std::fs::remove_file(&probe))
        .map_err(|error| folder::failure(dir, &error))?;
    Ok(dir.display().to_string())
}

fn check_settings(dir: &Path) -> Result<String> {
    let settings = SettingsFiles::open(dir).latest();
    if let Some(problem) = settings.problems.first() {
        return Err(
            Error::new(ErrorKind::InvalidParams, problem).with_next_action("Correct the file.")
        );
    }
    settings.check_running()?;
    let tier = if settings.actions_on() { "on" } else { "off" };
    let (allowed, hidden) = (settings.allowed.len(), settings.hidden.len());
    let warnings: String = settings.warnings.iter().map(|it| format!("; warning: {it}")).collect();
    Ok(format!("actions {tier}, {allowed} allowed, {hidden} hidden{warnings}"))
}

fn check_ledger(dir: &Path) -> Result<String> {
    let check = store::verify(dir)?;
    match check.problem {
        Some(problem) => {
            Err(Error::new(ErrorKind::Storage, problem).with_next_action("Run `aipm verify`."))
        }
        None => Ok(format!("intact, {} entries", check.entries.unwrap_or(0))),
    }
}

/// With the variables that hosts strip filled in.
fn client_configuration(platform: &Platform, place: &Place) -> serde_json::Value {
    let beside_us = env::current_exe().ok().map(|aipm| aipm.with_file_name("aipm-mcp"));
    let command = beside_us.filter(|server| server.exists()).unwrap_or_else(|| "aipm-mcp".into());
    let folder = local::chosen_data_dir().map(|dir| ("AIPM_DATA_DIR", dir.display().to_string()));
    let variables = platform.machine.desktop_variables().into_iter().chain(folder.clone());
    let variables = match place {
        Place::Persons => variables.collect(),
        // A private desktop has a new address each time, which its servers find by themselves.
        Place::Named(name) => {
            folder.into_iter().chain([(DesktopName::VARIABLE, name.as_str().into())]).collect()
        }
        Place::Private(_) => Vec::new(),
    };
    let env: Map<_, _> =
        variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    json!({ "mcpServers": { "ai-process-manager": { "command": command.to_string_lossy(), "env": env } } })
}
