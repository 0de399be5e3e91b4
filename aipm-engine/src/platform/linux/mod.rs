//! Linux, with X11 or Wayland, and AT-SPI.

mod app_environment;
mod atspi;
mod clipboard;
mod desktop;
mod desktop_entries;
mod errors;
mod input;
mod launcher;
mod machine;
mod notifications;
mod own_ui;
mod processes;
mod terminals;

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use super::shared::unix::Unix;
use super::system::{Os, Platform};
use super::terminals::RunOptions;

impl Unix for Os {
    fn services(data_dir: &Path) -> Platform {
        let desktop = Arc::new(desktop::Desktop::default());
        Platform {
            machine: Arc::new(machine::ThisMachine),
            processes: Arc::new(processes::ProcessTable),
            accessibility: Arc::new(atspi::Atspi::new(desktop.clone())),
            input: Arc::new(input::RealInput::new(desktop.clone(), data_dir)),
            clipboard: Arc::new(clipboard::DesktopClipboard(desktop.clone())),
            launcher: Arc::new(launcher::EntryLauncher(desktop.clone())),
            notifications: Arc::new(notifications::BusMonitor(desktop.clone())),
            terminals: terminals::of(data_dir),
            windows: desktop,
        }
    }

    fn is_shortcut(path: &Path) -> bool {
        desktop_entries::looks_like_one(path)
    }

    fn run_command(options: RunOptions<'_>) -> io::Result<ExitCode> {
        terminals::run(options)
    }

    fn run_helper(arguments: &[OsString]) -> io::Result<ExitCode> {
        terminals::helper(arguments)
    }

    fn is_under_unattended_run() -> bool {
        terminals::is_unattended()
    }
}
