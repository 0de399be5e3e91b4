//! The `pir` command: one wait on a part of the screen.

mod advice;
mod core_dumps;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, CommandFactory, Parser};
use pir_core::{Rect, Region, Report, Settings, Wait, WindowId, blocking};
use serde::Serialize;

const REGION: &str = "region";

/// A motion sensor for the screen. It exits with 0 if the wait was satisfied, 1 if it ran out or
/// failed, and 2 for a wrong command line.
#[derive(Parser)]
#[command(name = "pir", version)]
enum Command {
    /// Wait until a part of the screen has stopped moving
    #[command(after_help = "Example:\n  pir still --window 8388611 --for 5 && echo settled")]
    Still {
        #[command(flatten)]
        watch: Watch,
        /// For how long it must be still
        #[arg(long = "for", value_name = "SECONDS", default_value = "1", value_parser = seconds)]
        period: Duration,
    },
    /// Wait until a part of the screen changes
    #[command(
        after_help = "Example:\n  pir changed --rect 0,0,800,600 --timeout 600 && echo moved"
    )]
    Changed {
        #[command(flatten)]
        watch: Watch,
        /// After the change, also wait until it is still for this long
        #[arg(long, value_name = "SECONDS", value_parser = seconds)]
        settle: Option<Duration>,
    },
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:\n  source <(pir completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct Watch {
    #[command(flatten)]
    place: Place,
    /// A part to ignore, from the region's corner
    #[arg(long, value_name = "X,Y,W,H", value_parser = rect)]
    mask: Vec<Rect>,
    /// When to give up, after the time for which it must be still
    #[arg(long, value_name = "SECONDS", default_value = "55", value_parser = seconds)]
    timeout: Duration,
    /// Print the result as the MCP tool gives it
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Place {
    /// A window, by its number from `aipm windows` or its native id
    #[arg(long, value_name = "ID")]
    window: Option<WindowId>,
    /// A rectangle of the screen
    #[arg(long, value_name = "X,Y,W,H", value_parser = rect, allow_hyphen_values = true)]
    rect: Option<Rect>,
    /// Have the person draw the rectangle
    #[arg(long, conflicts_with = "mask")]
    pick: bool,
}

fn seconds(word: &str) -> Result<Duration, &'static str> {
    let seconds =
        word.trim_end_matches('s').parse().ok().filter(|it| (0.1..=86_400.0).contains(it));
    seconds.map(Duration::from_secs_f64).ok_or("give 0.1 to 86400 seconds")
}

fn rect(word: &str) -> Result<Rect, &'static str> {
    let parse = || {
        let [x, y, w, h] = Vec::from_iter(word.split(',').map(str::trim))[..] else { return None };
        let side = |side: &str| side.parse().ok().filter(|&it| it > 0);
        Some(Rect::new(x.parse().ok()?, y.parse().ok()?, side(w)?, side(h)?))
    };
    parse().ok_or("give four whole numbers, such as 0,0,800,600")
}

impl Watch {
    /// A sensor that has the region, and a wait that allows for this much stillness.
    fn prepare(&self, period: Duration) -> pir_core::Result<(blocking::Sensor, Wait)> {
        let timeout = self.timeout + period;
        let sensor = pir_core::Sensor::new(Settings::from_env()?.max_wait(timeout))?;
        let sensor = blocking::Sensor::new(sensor)?;
        let Place { window, rect, .. } = &self.place;
        match window.clone().map(Region::window).or(rect.map(Region::from)) {
            Some(region) => sensor.define(REGION, region.masks(self.mask.iter().copied()))?,
            None => sensor.pick_region(REGION)?,
        };
        Ok((sensor, Wait::default().timeout(timeout)))
    }

    fn print(&self, verdict: &str, result: &impl Serialize, report: &Report) {
        let line = match (self.json, report.occluded) {
            (true, _) => serde_json::json!(result).to_string(),
            (_, true) => "no verdict: the window cannot be seen".to_owned(),
            _ => format!("{verdict} after {:.1} s", report.elapsed.as_secs_f64()),
        };
        let _ = writeln!(io::stdout(), "{line}");
        report.warnings.iter().for_each(|warning| eprintln!("pir: {warning}"));
    }
}

/// Whether the wait was satisfied.
fn run(command: Command) -> pir_core::Result<bool> {
    match command {
        Command::Still { watch, period } => {
            let (sensor, wait) = watch.prepare(period)?;
            let result = sensor.wait_for_stillness(REGION, period, wait)?;
            watch.print(if result.still { "still" } else { "not still" }, &result, &result.report);
            Ok(result.still)
        }
        Command::Changed { watch, settle } => {
            let (sensor, wait) = watch.prepare(settle.unwrap_or_default())?;
            let result = sensor.wait_for_change(REGION, wait.settle(settle))?;
            let verdict = match (result.changed, result.settled) {
                (false, _) => "no change",
                (true, Some(false)) => "changed, and not settled",
                (true, _) => "changed",
            };
            watch.print(verdict, &result, &result.report);
            Ok(result.changed && result.settled != Some(false))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "pir", &mut script);
            Ok(io::stdout().write_all(&script).is_ok())
        }
    }
}

fn main() -> ExitCode {
    let command = Command::parse();
    core_dumps::forbid();
    let is_satisfied = run(command).unwrap_or_else(|error| {
        eprintln!("pir: {error}. {}", advice::next_action(&error));
        false
    });
    ExitCode::from(u8::from(!is_satisfied))
}
