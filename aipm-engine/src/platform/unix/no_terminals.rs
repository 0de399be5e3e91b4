//! Terminals are found through `/proc`, which only Linux has.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use crate::platform::no_terminals::NoTerminals;
use crate::platform::terminals::{RunOptions, Terminals};

pub(super) fn of(_: &Path) -> Arc<dyn Terminals> {
    Arc::new(NoTerminals::default())
}

pub(super) fn run(_: RunOptions<'_>) -> io::Result<ExitCode> {
    Err(io::Error::other("`aipm run` works only on Linux"))
}

pub(super) fn helper(_: &[OsString]) -> io::Result<ExitCode> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn is_unattended() -> bool {
    false
}
