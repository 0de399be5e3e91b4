//! macOS, and any other Unix but Linux. It serves what needs no desktop: processes, files, the
//! system's status and notes.

mod no_desktop;
mod processes;

use std::ffi::OsString;
use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use aipm_client::api;
use async_trait::async_trait;

use self::no_desktop::NoDesktop;
use super::shared::load;
use super::shared::no_terminals::NoTerminals;
use super::shared::unix::{cpu_load, is_executable};
use super::system::{Machine, Os, Platform, Services};
use super::{PermitIssuer, RunOptions};

impl Services for Os {
    fn platform(_: &Path) -> (Platform, PermitIssuer) {
        let desktop = Arc::new(NoDesktop::default());
        let platform = Platform {
            machine: Arc::new(ThisMachine),
            processes: Arc::new(processes::ProcessTable),
            accessibility: desktop.clone(),
            input: desktop.clone(),
            clipboard: desktop.clone(),
            launcher: desktop.clone(),
            notifications: desktop.clone(),
            terminals: Arc::new(NoTerminals::default()),
            windows: desktop,
        };
        (platform, PermitIssuer::new())
    }

    fn is_runnable(_: &Path, file: &Metadata) -> bool {
        is_executable(file)
    }

    fn run(_: RunOptions<'_>) -> io::Result<ExitCode> {
        Err(io::Error::other("`aipm run` works only on Linux and Windows"))
    }

    fn helper(_: Vec<OsString>) -> io::Result<ExitCode> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn is_unattended() -> bool {
        false
    }
}

#[derive(Debug)]
struct ThisMachine;

#[async_trait]
impl Machine for ThisMachine {
    async fn status(&self) -> api::System {
        load::status(cpu_load, Vec::new).await
    }
}
