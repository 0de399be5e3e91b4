//! `aipm selftest`: opens a window, reads it, acts on it, and says what works.

pub(super) mod apps;
mod checks;
mod engine;
mod window;

use std::path::Path;

use aipm_client::Result;
use serde_json::json;

use self::checks::Findings;
use self::engine::PrivateEngine;
pub(super) use self::window::show as show_window;
use super::output::{Report, tabulate};

const NOT_TRIED: &str = "This test does not cover terminals, the clipboard or starting apps.";

pub(super) async fn run(dir: &Path) -> Result<Report> {
    let mut findings = Findings::default();
    let engine = PrivateEngine::start(dir)?;
    let is_complete = checks::run_all(&engine, &mut findings).await.is_some();
    let missing = engine.missing_extension().await;
    if missing.is_some_and(|it| it.awaits_login) {
        findings.skip_what_needs_extension();
    }

    let (mut table, listed) = tabulate(&findings.0);
    let skipped = findings.skipped();
    let has_faults = findings.0.iter().any(|check| check.outcome.is_err());
    let why =
        if has_faults { "it needs what failed above" } else { "it waits for your next login" };
    for name in &skipped {
        table.row(["skipped", name, why]);
    }
    let last_line = missing.map(|it| format!("\n{}", it.describe())).unwrap_or_default();
    let passed = is_complete && !has_faults;
    Ok(Report {
        text: format!("{}\n{NOT_TRIED}{last_line}", table.render()),
        json: json!({ "ok": passed, "checks": listed, "skipped": skipped }),
        passed,
    })
}
