//! Linux, with X11 or Wayland, and AT-SPI.

mod app_environment;
mod atspi;
mod clipboard;
mod desktop;
mod desktop_entries;
mod errors;
mod foreground;
mod input;
mod keyring;
mod launcher;
mod machine;
mod notifications;
mod own_ui;
mod processes;
mod session_bus;
mod terminals;

use std::ffi::OsString;
use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::Arc;

use desktop_session::{PrivateDesktop, Session};

use super::shared::unix::is_executable;
use super::{Keyring, Os, PermitIssuer, Platform, RunOptions, Services};

impl Services for Os {
    fn platform(data_dir: &Path) -> (Platform, PermitIssuer) {
        platform_at(Session::from_env(), data_dir)
    }

    fn platform_on(desktop: &PrivateDesktop, data_dir: &Path) -> (Platform, PermitIssuer) {
        platform_at(desktop.session(), data_dir)
    }

    async fn keyring() -> aipm_client::Result<Box<dyn Keyring>> {
        Ok(Box::new(keyring::SessionKeyring::open().await?))
    }

    fn run_in_foreground(command: &mut Command) -> io::Result<ExitCode> {
        foreground::run(command)
    }

    fn is_runnable(path: &Path, file: &Metadata) -> bool {
        is_executable(file) || file.is_file() && desktop_entries::looks_like_one(path)
    }

    fn run(options: RunOptions<'_>) -> io::Result<ExitCode> {
        terminals::run(options)
    }

    fn helper(arguments: Vec<OsString>) -> io::Result<ExitCode> {
        terminals::helper(&arguments)
    }

    fn is_unattended() -> bool {
        terminals::is_unattended()
    }
}

fn platform_at(address: Session, data_dir: &Path) -> (Platform, PermitIssuer) {
    let desktop = Arc::new(desktop::Desktop::at(address.clone()));
    let platform = Platform {
        machine: Arc::new(machine::ThisMachine),
        processes: Arc::new(processes::ProcessTable),
        accessibility: Arc::new(atspi::Atspi::new(desktop.clone())),
        input: Arc::new(input::RealInput::new(desktop.clone(), data_dir)),
        clipboard: Arc::new(clipboard::DesktopClipboard::new(desktop.clone())),
        launcher: Arc::new(launcher::EntryLauncher(desktop.clone())),
        notifications: Arc::new(notifications::BusMonitor(desktop.clone())),
        terminals: terminals::of(data_dir, address),
        windows: desktop,
    };
    (platform, PermitIssuer::new())
}
