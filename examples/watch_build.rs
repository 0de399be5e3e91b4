//! An agent follows a build in a terminal, with both libraries and no screenshot.
//!
//! ```sh
//! aipm run    # in a terminal, and then start `make` there
//! cargo run --example watch_build -- 'part of the window title' make
//! ```
//!
//! Without `aipm run` or tmux, lines can scroll by unseen, and it then says so.
//! `scripts/demo` runs it on a build of its own.

use std::time::Duration;

use aipm_client::{Received, Until, Window};
use anyhow::{Context, Result};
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
async fn main() -> Result<()> {
    let (Options { window, process }, start) = (Options::parse(), Duration::from_secs(30));
    let (aipm, sensor) = (aipm_engine::in_process()?, Sensor::from_env()?);
    let terminal = aipm.with_timeout(start).window(Window::titled(window)).await?;
    let started = aipm.wait(Until::process_started(&process).timeout(start)).await?;
    println!("Is it running? Yes, as process {}.", started.pid.context("it did not start")?);

    // A new line is a small part of the window, so ask whether anything in it moved.
    sensor.define("build", Region::window(terminal.hwnd().0.into()))?;
    let motion = Wait::default().metric(Metric::Peak).on_occlusion(OnOcclusion::Pause);
    let moved = sensor.wait_for_change("build", motion.clone()).await?.changed;
    println!("Did the output move? {}.", if moved { "Yes" } else { "No" });

    let mut lines = terminal.follow();
    let report_trouble = async {
        while let Some(line) = lines.try_next().await? {
            match line {
                Received::Item(it) if !it.starts_with("warning") && !it.starts_with("error") => {}
                trouble_or_gap => println!("Any trouble?\n  | {trouble_or_gap}"),
            }
        }
        Ok(())
    };
    let see_it_end = async {
        aipm.wait(Until::process_ended(&process)).await?;
        println!("Did it end? Yes.");
        let calm = sensor.wait_for_stillness("build", Duration::from_millis(400), motion).await?;
        println!("Has the output stopped? {}.", if calm.still { "Yes" } else { "No" });
        println!("How did it end?\n{}", aipm.read_window(&terminal).tail(2).await?.text);
        Ok(())
    };
    tokio::select! { closed = report_trouble => closed, ended = see_it_end => ended }
}
