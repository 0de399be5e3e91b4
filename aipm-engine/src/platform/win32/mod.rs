//! Windows 10 and 11.

#![allow(unsafe_code, reason = "this folder calls the system")]

mod attributes;
mod command_line;
mod desktop;
mod detached;
mod files;
mod handle;
mod keyring;
mod machine;
mod own_ui;
mod processes;
mod terminals;
mod text;
mod user;

use std::ffi::OsString;
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, ExitCode};
use std::sync::Arc;

use aipm_client::{Error, ErrorKind};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use windows::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2, SetProcessDpiAwarenessContext,
};

use super::{FileVersion, Keyring, Os, PermitIssuer, Platform, RunOptions, Services, System};

impl Services for Os {
    fn platform(data_dir: &Path) -> (Platform, PermitIssuer) {
        let platform = Platform {
            machine: Arc::new(machine::ThisMachine),
            processes: Arc::new(processes::ProcessTable),
            notifications: Arc::new(machine::NoNotifications),
            terminals: Arc::new(terminals::LocalTerminals::new(data_dir)),
            accessibility: Arc::new(desktop::Automation),
            input: Arc::new(desktop::RealInput::default()),
            clipboard: Arc::new(desktop::SystemClipboard),
            launcher: Arc::new(desktop::MenuLauncher),
            windows: Arc::new(desktop::Windows::default()),
        };
        (platform, PermitIssuer::new())
    }

    /// UI Automation scales the places that it gives to a process which does not say so.
    fn prepare_process() {
        // SAFETY: a plain value.
        _ = unsafe { SetProcessDpiAwarenessContext(DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2) };
    }

    async fn keyring() -> aipm_client::Result<Box<dyn Keyring>> {
        Ok(Box::new(keyring::Credentials::open()?))
    }

    fn is_runnable(path: &Path, file: &Metadata) -> bool {
        file.is_file() && files::is_runnable(path)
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

impl System for Os {
    fn create_private_folder(path: &Path) -> io::Result<()> {
        user::create_private_folder(path)
    }

    /// A file takes its rights from its folder.
    fn private_file() -> OpenOptions {
        let mut options = File::options();
        options.create(true).write(true);
        options
    }

    /// Only a file can be locked.
    fn lock_folder(path: &Path) -> io::Result<File> {
        let file = Self::private_file().open(path.join("settings.lock"))?;
        file.lock().map(|()| file)
    }

    fn file_version(path: &Path, file: &Metadata) -> FileVersion {
        files::version(path, file)
    }

    fn is_this_user(local: SocketAddr, peer: SocketAddr) -> bool {
        user::owns_socket(peer, Some(local))
    }

    fn stop_request() -> io::Result<impl Future<Output = &'static str>> {
        let (mut interrupt, mut stop, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
        Ok(async move {
            tokio::select! {
                _ = interrupt.recv() => "Ctrl+C",
                _ = stop.recv() => "Ctrl+Break",
                _ = close.recv() => "the closing of its console",
            }
        })
    }

    fn start_detached(command: &mut Command) -> io::Result<Child> {
        detached::start(command)
    }

    fn shell() -> OsString {
        std::env::var_os("COMSPEC").unwrap_or_else(|| "cmd.exe".into())
    }

    /// For both `cmd` and PowerShell, which also takes curly quotes for quotes.
    fn quote(word: &str) -> String {
        format!("\"{}\"", word.replace(['"', '“', '”', '„', '$', '%', '!'], "?"))
    }

    fn check_may_serve() -> aipm_client::Result<()> {
        if !user::is_elevated() {
            return Ok(());
        }
        let cause = "the engine does not run as administrator, since any of your programs could then act as one";
        Err(Error::new(ErrorKind::Unsupported, cause).with_next_action(
            "Ask the person to run `aipm serve` in a terminal that is not elevated.",
        ))
    }
}
