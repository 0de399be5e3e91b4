//! `aipm selftest --apps`: one real job in each of the apps that come with Windows.
//!
//! The report is for pasting, so it holds only words of our own and the codes of errors. An error's
//! message may name the person's windows.

mod jobs;
mod trial;

use std::env::consts::{ARCH, OS};
use std::path::Path;

use aipm_client::Result;
use serde_json::json;

use self::jobs::JOBS;
use self::trial::{Stop, Trial};
use crate::cli::output::{Report, print};
use crate::cli::table::Table;

pub(in crate::cli) async fn run(dir: &Path, is_quiet: bool) -> Result<Report> {
    if !is_quiet {
        print("This opens some apps, one by one. Leave the keyboard and the mouse alone.\n");
    }
    let (mut table, mut listed, mut outcomes) = (Table::default(), Vec::new(), Vec::new());
    for job in JOBS {
        let outcome = match trial::find_program(job.programs) {
            Some(program) => {
                let mut trial = Trial::new(dir, program)?;
                let done = (job.run)(&mut trial).await;
                done.and(trial.end().await).map(|()| true)
            }
            None => Ok(false),
        };
        let (result, message) = match &outcome {
            Ok(true) => ("ok", job.does.to_owned()),
            Ok(false) => ("skipped", "it is not installed".to_owned()),
            Err(Stop { step, cause }) => ("FAULT", format!("could not {step}: {cause}")),
        };
        table.row([result, job.app, &message]);
        listed.push(json!({ "app": job.app, "result": result.to_lowercase(), "message": message }));
        outcomes.push(outcome);
    }
    let passed =
        outcomes.iter().all(Result::is_ok) && outcomes.iter().any(|it| matches!(it, Ok(true)));
    let version = format!("aipm {} on {OS} {ARCH}", env!("CARGO_PKG_VERSION"));
    Ok(Report {
        text: format!("{version}\n{}", table.render()),
        json: json!({ "ok": passed, "version": version, "apps": listed }),
        passed,
    })
}
