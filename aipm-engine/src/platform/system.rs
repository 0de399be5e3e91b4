//! The operating system as a whole.

use std::ffi::OsString;
use std::fmt::Debug;
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode};
use std::sync::Arc;

use aipm_client::api;
use async_trait::async_trait;

use super::accessibility::Accessibility;
use super::clipboard::Clipboard;
use super::input::Input;
use super::keyring::{Keyring, keyring_failed};
use super::launcher::Launcher;
use super::private_desktop::PrivateDesktop;
use super::terminals::{RunOptions, Terminals};
use super::windows::WindowSystem;
use super::{Notifications, PermitIssuer, Processes};

/// The system that this program was built for.
#[derive(Debug)]
pub(crate) struct Os;

/// What a platform offers the engine, and how it runs programs.
pub(crate) trait Services {
    /// Sets what holds for a whole process, and so only in our own programs.
    fn prepare_process() {}

    /// Nothing is connected to before it is first used.
    fn platform(data_dir: &Path) -> (Platform, PermitIssuer);

    /// The same for a private desktop, on a system that has them.
    fn platform_on(_desktop: &PrivateDesktop, data_dir: &Path) -> (Platform, PermitIssuer) {
        Self::platform(data_dir)
    }

    /// Where the user's own programs keep their files.
    fn data_home() -> Option<PathBuf> {
        desktop_session::data_home()
    }

    /// The person's keyring.
    async fn keyring() -> aipm_client::Result<Box<dyn Keyring>> {
        Err(keyring_failed("aipm knows none on this system"))
    }

    /// Runs a command to its end, passes on the signals that this process gets, and gives its status.
    fn run_in_foreground(command: &mut Command) -> io::Result<ExitCode> {
        Ok(ExitCode::from(command.status()?.code().unwrap_or(1) as u8))
    }

    /// Whether opening this file could run it, or a command that it holds. It blocks.
    fn is_runnable(path: &Path, file: &Metadata) -> bool;

    /// Runs a command where the engine can follow it, and ends as it does.
    fn run(options: RunOptions<'_>) -> io::Result<ExitCode>;

    /// A process that the platform starts for itself, as `aipm helper -- ARGUMENTS`.
    fn helper(arguments: Vec<OsString>) -> io::Result<ExitCode>;

    /// Whether this process is under a run that has no terminal itself. It blocks.
    fn is_unattended() -> bool;
}

/// Files, users, signals and the shell, which are alike on every Unix.
pub(crate) trait System {
    /// Creates a folder, and any above it, for this user alone.
    fn create_private_folder(path: &Path) -> io::Result<()>;

    /// Creates a folder, and any above it, with the usual permissions.
    fn create_folder(path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path)
    }

    /// Gives a file that is to take the place of `path` the owner of the one there, or else that of
    /// its folder.
    fn keep_owner(_draft: &File, _path: &Path) -> io::Result<()> {
        Ok(())
    }

    /// Options that write to a file, and create a missing one for this user alone.
    fn private_file() -> OpenOptions;

    /// Keeps other processes that lock this folder waiting, until the result is dropped.
    fn lock_folder(path: &Path) -> io::Result<File>;

    /// Of the file at `path`, which `file` describes. It blocks.
    fn file_version(path: &Path, file: &Metadata) -> FileVersion;

    /// Whether the other end of a connection is known to belong to this user. It blocks.
    fn is_this_user(local: SocketAddr, peer: SocketAddr) -> bool;

    /// Starts listening for a request to stop this process. The future names what asked.
    fn stop_request() -> io::Result<impl Future<Output = &'static str>>;

    /// Starts a program that outlives this one and its terminal.
    fn start_detached(command: &mut Command) -> io::Result<Child>;

    /// The person's shell.
    fn shell() -> OsString;

    /// A word as the person's shell must be given it. What cannot be made safe becomes `?`.
    fn quote(word: &str) -> String;

    /// Fails in a process whose engine would lend its rights to programs that lack them.
    fn check_may_serve() -> aipm_client::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Platform {
    pub(crate) machine: Arc<dyn Machine>,
    pub(crate) processes: Arc<dyn Processes>,
    pub(crate) windows: Arc<dyn WindowSystem>,
    pub(crate) accessibility: Arc<dyn Accessibility>,
    pub(crate) input: Arc<dyn Input>,
    pub(crate) clipboard: Arc<dyn Clipboard>,
    pub(crate) launcher: Arc<dyn Launcher>,
    pub(crate) notifications: Arc<dyn Notifications>,
    pub(crate) terminals: Arc<dyn Terminals>,
}

#[async_trait]
pub(crate) trait Machine: Debug + Send + Sync {
    /// What has not been proved on this system, if the engine is experimental there.
    fn unproven(&self) -> Option<&'static str> {
        None
    }

    /// Its load and hardware, without the displays.
    async fn status(&self) -> api::System;

    /// The apps pinned to the taskbar, in the order shown.
    async fn pinned_apps(&self) -> Vec<String> {
        Vec::new()
    }

    /// The variables that lead a server to this desktop. It blocks.
    fn desktop_variables(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }
}

/// Differs after any change to a file, even one that restores its modification time.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(crate) struct FileVersion {
    /// Differs when the file was replaced by another.
    pub(crate) id: u64,
    pub(crate) len: u64,
    pub(crate) changed_ns: i128,
}
