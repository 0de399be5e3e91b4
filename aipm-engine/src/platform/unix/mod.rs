//! Linux, with X11 or Wayland, and AT-SPI. On macOS, what needs no desktop.

mod app_environment;
mod atspi;
#[cfg_attr(not(target_os = "linux"), path = "no_clipboard.rs")]
mod clipboard;
mod desktop;
mod desktop_entries;
mod errors;
#[cfg_attr(not(target_os = "linux"), path = "no_input.rs")]
mod input;
mod launcher;
mod machine;
mod notifications;
mod own_ui;
mod ownership;
mod processes;
#[cfg_attr(not(target_os = "linux"), path = "no_terminals.rs")]
mod terminals;

use std::ffi::OsString;
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::net::SocketAddr;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use tokio::signal::unix::{SignalKind, signal};

use super::permit::PermitIssuer;
use super::system::{FileVersion, Platform, System};
use super::terminals::RunOptions;

#[derive(Debug)]
pub(crate) struct Os;

impl System for Os {
    fn platform(data_dir: &Path) -> (Platform, PermitIssuer) {
        let desktop = Arc::new(desktop::Desktop::default());
        let platform = Platform {
            machine: Arc::new(machine::ThisMachine),
            processes: Arc::new(processes::ProcessTable),
            accessibility: Arc::new(atspi::Atspi::new(desktop.clone())),
            input: Arc::new(input::RealInput::new(desktop.clone(), data_dir)),
            clipboard: Arc::new(clipboard::DesktopClipboard(desktop.clone())),
            launcher: Arc::new(launcher::EntryLauncher(desktop.clone())),
            notifications: Arc::new(notifications::BusMonitor(desktop.clone())),
            terminals: terminals::of(data_dir),
            windows: desktop,
        };
        (platform, PermitIssuer::new())
    }

    fn create_private_folder(path: &Path) -> io::Result<()> {
        ownership::create_folder(path, 0o700)
    }

    fn create_folder(path: &Path) -> io::Result<()> {
        ownership::create_folder(path, 0o777)
    }

    fn keep_owner(draft: &File, path: &Path) -> io::Result<()> {
        ownership::keep(draft, path)
    }

    fn private_file() -> OpenOptions {
        let mut options = File::options();
        options.create(true).write(true).mode(0o600);
        options
    }

    fn lock_folder(path: &Path) -> io::Result<File> {
        let folder = File::open(path)?;
        folder.lock().map(|()| folder)
    }

    fn file_version(_: &Path, file: &Metadata) -> FileVersion {
        let changed_ns = i128::from(file.ctime()) * 1_000_000_000 + i128::from(file.ctime_nsec());
        FileVersion { id: file.ino(), len: file.len(), changed_ns }
    }

    fn is_runnable(path: &Path, file: &Metadata) -> bool {
        file.is_file() && (file.mode() & 0o111 != 0 || desktop_entries::looks_like_one(path))
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    fn is_this_user(_: SocketAddr, _: SocketAddr) -> bool {
        false
    }

    #[cfg(any(target_os = "linux", target_os = "macos"))]
    fn is_this_user(local: SocketAddr, peer: SocketAddr) -> bool {
        let (SocketAddr::V4(local), SocketAddr::V4(peer)) = (local, peer) else { return false };
        let owner = aipm_client::local::socket_owner(peer, Some(local));
        owner.is_ok_and(|uid| uid == Some(rustix::process::geteuid().as_raw()))
    }

    fn stop_request() -> io::Result<impl Future<Output = &'static str>> {
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        Ok(async move {
            tokio::select! {
                _ = terminate.recv() => "SIGTERM",
                _ = interrupt.recv() => "SIGINT",
            }
        })
    }

    fn run(options: RunOptions<'_>) -> io::Result<ExitCode> {
        terminals::run(options)
    }

    fn shell() -> OsString {
        std::env::var_os("SHELL").filter(|it| !it.is_empty()).unwrap_or("sh".into())
    }

    fn quote(word: &str) -> String {
        format!("'{}'", word.replace('\'', r"'\''"))
    }

    fn helper(arguments: Vec<OsString>) -> io::Result<ExitCode> {
        terminals::helper(&arguments)
    }

    fn is_unattended() -> bool {
        terminals::is_unattended()
    }
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_peer_whose_user_cannot_be_found_is_a_stranger() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = listener.local_addr().unwrap();
        let client = TcpStream::connect(server).unwrap();
        assert!(Os::is_this_user(server, client.local_addr().unwrap()));
        assert!(!Os::is_this_user(server, SocketAddr::new(server.ip(), 1)));
    }
}
