//! `aipm selftest`: opens a window, reads it, acts on it, and says what works.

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
    let is_complete = checks::run_all(&PrivateEngine::start(dir)?, &mut findings).await.is_some();

    let (mut table, listed) = tabulate(&findings.0);
    let skipped = findings.skipped();
    for name in &skipped {
        table.row(["skipped", name, "it needs what failed above"]);
    }
    let passed = is_complete && findings.0.iter().all(|check| check.outcome.is_ok());
    Ok(Report {
        text: format!("{}\n{NOT_TRIED}", table.render()),
        json: json!({ "ok": passed, "checks": listed, "skipped": skipped }),
        passed,
    })
}
