//! An agent follows a build in a terminal, with both libraries and no screenshot.
//!
//! ```sh
//! cargo run --example watch_build -- 'part of the window title' make
//! ```
//!
//! `scripts/demo` runs it on a build of its own.

use std::{error::Error, time::Duration};

use aipm_client::api::Condition;
use aipm_client::{Client, Until};
use clap::Parser;
use pir_core::{Metric, OnOcclusion, Region, Sensor, Wait};

/// Follows a build to its end, and reports its warnings and errors as they come.
#[derive(Parser)]
struct Options {
    /// Part of the title of the terminal that it runs in
    window: String,
    /// Part of the name of its process
    process: String,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let Options { window, process } = Options::parse();
    let aipm = Client::builder();
    #[cfg(unix)]
    let aipm = aipm.locator(aipm_engine::Embedded::default());
    let (aipm, sensor) = (aipm.build()?, Sensor::from_env()?);

    let start = Duration::from_secs(30);
    let opened = aipm.wait(Until::window_titled(&window).timeout(start)).await?;
    let terminal = opened.hwnd.ok_or_else(|| format!("no window's title contains {window:?}"))?;

    let started = aipm.wait(Until::process_started(&process).timeout(start)).await?;
    let pid = started.pid.ok_or_else(|| format!("no process's name contains {process:?}"))?;
    println!("Is it running? Yes, as process {pid}.");

    let last = aipm.read_window(terminal).tail(2).await?;
    println!("What does it say?\n{}", quoted(&last.text));

    // A new line is a small part of the window, so ask whether anything in it moved.
    sensor.define("build", Region::window(terminal.0.into()))?;
    let any_motion = Wait::default().metric(Metric::Peak).on_occlusion(OnOcclusion::Pause);
    let change = sensor.wait_for_change("build", any_motion.clone()).await?;
    println!("Did the output move? {}, after {:.1?}.", yes(change.changed), change.report.elapsed);

    // One call for each line that matters, and none for the rest.
    let mut until = Until::text_matches(terminal, "^(warning|error)").or_process_ended(process);
    until.since = last.cursor;
    loop {
        let waited = aipm.wait(until.clone()).await?;
        if waited.condition == Some(Condition::ProcessEnded) {
            break;
        }
        println!("Any trouble?\n{}", quoted(&waited.line.unwrap_or_default()));
        until.since = waited.cursor;
    }
    println!("Did it end? Yes.");

    let calm = sensor.wait_for_stillness("build", Duration::from_millis(400), any_motion).await?;
    println!("Has the output stopped? {}.", yes(calm.still));
    println!("How did it end?\n{}", quoted(&aipm.read_window(terminal).tail(2).await?.text));
    Ok(())
}

fn yes(answer: bool) -> &'static str {
    if answer { "Yes" } else { "No" }
}

fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("  | {line}")).collect::<Vec<_>>().join("\n")
}
