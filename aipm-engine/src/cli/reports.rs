//! `aipm status`, `audit`, `log` and `verify`.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::UNIX_EPOCH;

use aipm_client::api::AuditEntry;
use aipm_client::{Client, Result, local};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::json;

use super::output::Report;
use super::table::Table;
use crate::policy::settings::{SettingsFiles, Shared};
use crate::server::vendors_engine;
use crate::store::{self, folder};

/// The URL of the engine that runs on the folder, if one does.
pub(super) fn engine_url(dir: &Path) -> Option<String> {
    local::published_endpoint(dir).filter(|_| folder::is_served(dir))
}

pub(super) fn describe_engine(url: Option<&str>) -> String {
    url.map_or("not running (aipm-mcp starts one when needed)".into(), |url| {
        format!("running at {url}")
    })
}

pub(super) async fn status(dir: &Path) -> Result<Report> {
    let (settings, engine) = (SettingsFiles::open(dir).latest(), engine_url(dir));
    let (folder, paused) = (dir.display().to_string(), settings.check_running().is_err());
    let list = |apps: &BTreeSet<String>| match Vec::from_iter(apps.iter().cloned()).join(", ") {
        none if none.is_empty() => "none".into(),
        some => some,
    };
    let managers = match Vec::from_iter(settings.unhidden.iter().copied()).join(" and ") {
        none if none.is_empty() => "password managers".into(),
        some => format!("password managers except {some}"),
    };
    let hidden: Vec<_> = settings.hidden.iter().cloned().chain([managers]).collect();

    let mut table = Table::default();
    table
        .row(["folder", &folder])
        .row(["engine", &describe_engine(engine.as_deref())])
        .row(["paused", if paused { "yes" } else { "no" }])
        .row(["actions", if settings.actions_on() { "on" } else { "off" }])
        .row(["allowed", &list(&settings.allowed)])
        .row(["hidden", &hidden.join(", ")]);
    for (app, end) in &settings.allowed_until {
        let end = TimeZone::system().to_datetime(*end).strftime("%T");
        table.row(["for now", &format!("{app}, until {end}")]);
    }
    if !settings.allowed_here.is_empty() {
        table.row(["on this desktop", &list(&settings.allowed_here)]);
    }
    for what in Shared::ALL {
        table.row([what.name(), if settings.shares(what) { "on" } else { "off" }]);
    }
    for problem in &settings.problems {
        table.row(["problem", problem]);
    }
    for warning in &settings.warnings {
        table.row(["warning", warning]);
    }
    // The settings bind this engine alone, which the person must know while another one answers.
    let bypassed = vendors_engine().await.map(|url| {
        let who = match aipm_client::local::allows_vendors_engine() {
            true => "Agents use it until you pause, hide or allow something here",
            false => "aipm's own servers now avoid it, but other programs can still ask it",
        };
        format!("AIProcessManager.exe answers at {url}. It ignores these settings. {who}.")
    });
    let mut text = table.render();
    text.extend(bypassed.iter().map(|warning| format!("\nWarning: {warning}")));
    let mut json = json!({
        "folder": folder,
        "engine": engine,
        "paused": paused,
        "actions": settings.actions_on(),
        "allowed": settings.allowed,
        "hidden": settings.hidden,
        "unhidden": settings.unhidden,
        "problems": settings.problems,
        "warnings": Vec::from_iter(settings.warnings.iter().chain(&bypassed)),
    });
    for what in Shared::ALL {
        json[what.name()] = settings.shares(what).into();
    }
    if !settings.allowed_here.is_empty() {
        json["allowed_here"] = json!(settings.allowed_here);
    }
    if !settings.allowed_until.is_empty() {
        json["allowed_until"] = json!(settings.allowed_until);
    }
    Ok(Report { text, json, passed: true })
}

/// From the running engine's memory, or else from the query log.
pub(super) async fn audit(dir: &Path, limit: u32) -> Result<Report> {
    let entries = match engine_url(dir) {
        Some(url) => {
            let client =
                Client::builder().url(url).agent_name("aipm").client_name("aipm").build()?;
            client.audit().limit(limit).await?.entries
        }
        None => store::logged_queries(dir, limit as usize)?,
    };
    let mut table = Table::default();
    table.row(["time", "agent", "status", "request"]);
    for AuditEntry { at, agent, status, request, .. } in &entries {
        let time = at.as_ref().and_then(|at| at.to_string().parse().ok()).map(local_time);
        let status = status.map_or("-".into(), |status| status.to_string());
        table.row([&time.unwrap_or_default(), agent.as_deref().unwrap_or("-"), &status, request]);
    }
    Ok(Report { text: table.render(), json: json!({ "entries": entries }), passed: true })
}

pub(super) fn log(limit: u32) -> Result<Report> {
    let (entries, mut table) = (crate::server::log(limit as usize)?, Table::default());
    for entry in &entries {
        let at = entry.at().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let at = Timestamp::from_second(at.cast_signed()).unwrap_or_default();
        table.row([&local_time(at), entry.agent(), &entry.to_string()]);
    }
    let listed = entries.iter().map(|entry| {
        let mut listed = json!(entry);
        listed["text"] = entry.to_string().into();
        listed
    });
    let text =
        if entries.is_empty() { "No agent has acted yet.".to_owned() } else { table.render() };
    Ok(Report { text, json: json!({ "entries": Vec::from_iter(listed) }), passed: true })
}

fn local_time(at: Timestamp) -> String {
    TimeZone::system().to_datetime(at).strftime("%F %T").to_string()
}

pub(super) fn verify(dir: &Path) -> Result<Report> {
    let check = store::verify(dir)?;
    let ledger = dir.join("ledger.jsonl");
    let text = match check.first_altered_line.zip(check.problem.as_ref()) {
        None => format!("{} is intact: {} entries.", ledger.display(), check.entries.unwrap_or(0)),
        Some((line, problem)) => format!(
            "{}, line {line}: {problem}.\nTo start a new ledger, move it and ledger.head away.",
            ledger.display()
        ),
    };
    Ok(Report { text, passed: check.intact, json: json!(check) })
}
