//! What Linux and macOS do alike: files, signals, the shell and the processors' load.

pub(crate) mod ownership;
pub(crate) mod usage;

use std::ffi::OsString;
use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::net::SocketAddr;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::{LazyLock, Mutex};

use tokio::signal::unix::{SignalKind, signal};

use crate::platform::{FileVersion, Os, System};
use crate::util::lock;

impl System for Os {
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

    /// A terminal signals only the groups of its shell's jobs.
    fn start_detached(command: &mut Command) -> io::Result<Child> {
        command.process_group(0).spawn()
    }

    fn shell() -> OsString {
        std::env::var_os("SHELL").filter(|it| !it.is_empty()).unwrap_or("sh".into())
    }

    fn quote(word: &str) -> String {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

pub(crate) fn is_executable(file: &Metadata) -> bool {
    file.is_file() && file.mode() & 0o111 != 0
}

pub(crate) fn cpu_load() -> Option<(f64, u32)> {
    static MACHINE: LazyLock<Option<Mutex<sysinfo::System>>> =
        LazyLock::new(|| sysinfo::System::new().ok().map(Mutex::new));
    let mut machine = lock(MACHINE.as_ref()?);
    machine.refresh_cpu_usage();
    Some((machine.global_cpu_usage().into(), machine.cpus().len() as u32))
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
