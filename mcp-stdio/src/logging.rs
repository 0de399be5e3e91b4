//! Logs on standard error, which hosts keep in files: no argument or result may reach them.

use tracing::{Level, Metadata};
use tracing_subscriber::{
    filter::{Targets, filter_fn},
    fmt::{self, format::FmtSpan},
    prelude::*,
};

/// Libraries whose logs quote message contents. They stay silent whatever `RUST_LOG` says.
const SILENCED_LIBRARIES: [&str; 5] = ["rmcp", "reqwest", "hyper", "axum", "zbus"];

pub(crate) fn start() {
    let asked = std::env::var("RUST_LOG").ok().filter(|filter| !filter.is_empty());
    let targets = asked.and_then(|filter| filter.parse().ok());
    // This fails only if the program has set up a subscriber of its own, which then stays.
    let _ = tracing_subscriber::registry()
        .with(targets.unwrap_or_else(|| Targets::new().with_default(Level::WARN)))
        .with(filter_fn(is_safe_to_log))
        .with(fmt::layer().with_span_events(FmtSpan::CLOSE).with_writer(std::io::stderr))
        .try_init();

    // A panic's message can quote the text that caused it.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(at = panic.location().map(tracing::field::display), "panicked");
    }));
}

fn is_safe_to_log(event: &Metadata<'_>) -> bool {
    !SILENCED_LIBRARIES.iter().any(|library| event.target().starts_with(library))
}
