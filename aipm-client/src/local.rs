//! What a client and an engine on one machine agree on: the data folder, and who owns a socket.

use std::env;
use std::path::{Path, PathBuf};

#[cfg(any(target_os = "linux", target_os = "macos"))]
mod owner;
#[cfg(windows)]
mod windows;

#[cfg(any(target_os = "linux", target_os = "macos"))]
pub use owner::socket_owner;
#[cfg(windows)]
pub use windows::{socket_owner, this_user};

/// The port that an engine tries first.
pub const DEFAULT_PORT: u16 = 9147;

/// The file in the data folder whose first line is the running engine's URL.
pub const ENDPOINT_FILE: &str = "endpoint.txt";

/// The data folder that `AIPM_DATA_DIR` names, if it names one.
pub fn chosen_data_dir() -> Option<PathBuf> {
    folder_in("AIPM_DATA_DIR")
}

/// The data folder in which a client first looks for an engine: `AIPM_DATA_DIR`, else the vendor's
/// `%LOCALAPPDATA%\AIProcessManager` on Windows and `~/.local/state/aipm` elsewhere. `None` when
/// those variables are unset.
///
/// The XDG variables do not count: MCP hosts strip them, and the person's `aipm` command must reach
/// the same folder as the server.
pub fn data_dir() -> Option<PathBuf> {
    chosen_data_dir().or_else(|| {
        if cfg!(windows) {
            Some(folder_in("LOCALAPPDATA")?.join("AIProcessManager"))
        } else {
            Some(folder_in("HOME")?.join(".local/state/aipm"))
        }
    })
}

/// The open engine's data folder. It is [`data_dir`], except on Windows without `AIPM_DATA_DIR`:
/// there it is `%USERPROFILE%\.aipm`, or an earlier release's folder until that has been moved.
pub fn engine_dir() -> Option<PathBuf> {
    match chosen_data_dir() {
        None if cfg!(windows) => pending_move().map(|it| it.from).or_else(home_dir),
        _ => data_dir(),
    }
}

/// Not in `AppData`, of which a packaged MCP client and all that it starts see a private copy.
fn home_dir() -> Option<PathBuf> {
    Some(env::home_dir()?.join(".aipm"))
}

/// An earlier release's data folder, which the engine has yet to move.
#[doc(hidden)]
#[derive(Debug)]
pub struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
    /// The file that says it is done, so that erasing the new folder brings nothing back.
    pub mark: PathBuf,
}

#[doc(hidden)]
pub fn pending_move() -> Option<Move> {
    let (from, to) = (vendors_dir()?.with_file_name("aipm"), home_dir()?);
    let mark = from.join("moved.txt");
    (from.is_dir() && !to.exists() && !mark.exists()).then_some(Move { from, to, mark })
}

/// The folder of the vendor's engine: on Windows, unless `AIPM_DATA_DIR` is set.
pub fn vendors_dir() -> Option<PathBuf> {
    data_dir().filter(|_| cfg!(windows) && chosen_data_dir().is_none())
}

/// Where the vendor's engine would answer, if it has a [folder](vendors_dir).
pub fn vendors_url() -> Option<String> {
    Some(published_endpoint(&vendors_dir()?).unwrap_or_else(default_url))
}

pub(crate) fn default_url() -> String {
    format!("http://127.0.0.1:{DEFAULT_PORT}")
}

/// Whether the vendor's engine may be used. It obeys none of the open engine's settings, so it may
/// not while the person has paused that engine, hidden an app there or decided anything on actions.
pub fn allows_vendors_engine() -> bool {
    engine_dir().is_some_and(|dir| !has_restrictions(&dir))
}

/// A line that is not understood counts, and so does a file that cannot be read.
fn has_restrictions(dir: &Path) -> bool {
    let restricts = |line: &str| {
        let line = line.trim().to_lowercase();
        !line.is_empty() && !["#", ";", "version", "unhide"].iter().any(|it| line.starts_with(it))
    };
    let has_line = |name| match std::fs::read(dir.join(name)) {
        Ok(bytes) => encoding_rs::UTF_8.decode(&bytes).0.lines().any(restricts),
        Err(error) => error.kind() != std::io::ErrorKind::NotFound,
    };
    dir.join("paused").try_exists().unwrap_or(true)
        || has_line("hidden.cfg")
        || has_line("actions.cfg")
}

/// The data folder of the private desktop with this name, inside the person's.
pub fn desktop_dir(data_dir: &Path, name: &str) -> PathBuf {
    data_dir.join("desktops").join(name)
}

/// The URL in a data folder's endpoint file, if it holds one.
pub fn published_endpoint(data_dir: &Path) -> Option<String> {
    let bytes = std::fs::read(data_dir.join(ENDPOINT_FILE)).ok()?;
    // A byte order mark overrides UTF-8: Windows PowerShell redirects into UTF-16.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let line = text.lines().next()?.trim_matches(['\u{feff}', char::REPLACEMENT_CHARACTER]);
    let url = line.trim().trim_end_matches('/');
    (!url.is_empty()).then(|| url.to_owned())
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endpoint_file_reads_the_same_however_it_was_saved() {
        let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(unit).collect()
        };
        let dir = tempfile::tempdir().unwrap();
        assert_eq!(published_endpoint(dir.path()), None);
        for saved in [
            b"http://127.0.0.1:9".to_vec(),
            b"http://127.0.0.1:9\nLatin-1: caf\xe9".to_vec(),
            "\u{feff} http://127.0.0.1:9/ \r\nmore".into(),
            "\u{feff}\u{feff}http://127.0.0.1:9".into(),
            utf16("\u{feff}http://127.0.0.1:9\r\n", u16::to_le_bytes),
            utf16("\u{feff}http://127.0.0.1:9\r\n", u16::to_be_bytes),
            // An editor added a one-byte newline.
            [utf16("\u{feff}http://127.0.0.1:9", u16::to_le_bytes), vec![b'\n']].concat(),
        ] {
            std::fs::write(dir.path().join(ENDPOINT_FILE), saved).unwrap();
            assert_eq!(published_endpoint(dir.path()).as_deref(), Some("http://127.0.0.1:9"));
        }
    }
}
