//! `aipm serve`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use aipm_client::Result;
use serde_json::{Value, json};
use tracing::Level;
use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::{fmt, prelude::*};

use super::output::{Report, system_refused};
use crate::platform::{Os, System};
use crate::server::Engine;

#[derive(clap::Args)]
pub(super) struct Options {
    /// The port to try first [default: 9147, or any free one on Windows or with AIPM_DATA_DIR]
    #[arg(long)]
    port: Option<u16>,
    /// If another engine is running, take over when it stops instead of failing
    #[arg(long)]
    wait: bool,
    /// Stop when no request has come for this long
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..))]
    idle: Option<u32>,
}

pub(super) async fn run(dir: &Path, options: &Options, as_json: bool) -> Result<Report> {
    start_logging(dir.join("log.txt"));
    let builder = match options.port {
        Some(port) => Engine::builder().port(port),
        None => Engine::builder(),
    };
    let engine = if options.wait { builder.start_when_free() } else { builder.start() }?;

    let stop_request = Os::stop_request().map_err(system_refused)?;
    let (url, folder) = (engine.url(), dir.display().to_string());
    let text = format!("Serving {folder} at {url}");
    Report { text, json: json!({ "folder": folder, "engine": url }), passed: true }.print(as_json);
    tracing::info!(url, version = env!("CARGO_PKG_VERSION"), "started");
    let idle = options.idle.map(|seconds| Duration::from_secs(seconds.into()));
    let cause = tokio::select! {
        cause = stop_request => cause,
        () = engine.idle_for(idle.unwrap_or_default()), if idle.is_some() => "idleness",
    };
    tracing::info!("stopped by {cause}");
    Ok(Report { text: String::new(), json: Value::Null, passed: true })
}

/// Only our own events are logged: libraries quote the messages that they carry.
fn start_logging(path: PathBuf) {
    let asked = env::var("RUST_LOG").ok().filter(|filter| !filter.is_empty());
    let asked = asked.and_then(|filter| filter.parse().ok());
    let on_screen = asked.unwrap_or_else(|| Targets::new().with_default(Level::WARN));
    let on_disk = Targets::new().with_default(Level::INFO);
    let _ = tracing_subscriber::registry()
        .with(filter_fn(|event| event.target().starts_with("aipm")))
        .with(
            fmt::layer()
                .with_span_events(FmtSpan::CLOSE)
                .with_writer(io::stderr)
                .with_filter(on_screen),
        )
        .with(fmt::layer().with_writer(move || log_file(&path)).with_filter(on_disk))
        .try_init();
    // A panic's message can quote the text that caused it.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(at = panic.location().map(tracing::field::display), "panicked");
    }));
}

fn log_file(path: &Path) -> Box<dyn Write> {
    const MAX_BYTES: u64 = 1 << 20;
    if fs::metadata(path).is_ok_and(|log| log.len() > MAX_BYTES) {
        let _ = fs::rename(path, path.with_extension("old.txt"));
    }
    match Os::private_file().append(true).open(path) {
        Ok(file) => Box::new(file),
        Err(_) => Box::new(io::sink()),
    }
}
