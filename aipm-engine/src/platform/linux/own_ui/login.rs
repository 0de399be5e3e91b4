//! Starting the tray at login, by an XDG autostart entry.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};

use aipm_client::{Error, ErrorKind, Result};

use crate::platform::shared::unix::ownership;

const ENTRY: &str = "autostart/aipm-tray.desktop";

pub(super) fn set(command: &[OsString], on: bool) -> Result<String> {
    let folders = xdg::BaseDirectories::new();
    let change = || {
        let path = folders.get_config_file(ENTRY);
        let path = path.ok_or_else(|| io::Error::other("HOME is not set"))?;
        if on {
            let (entry, folder) = (entry(command)?, path.parent().unwrap_or(&path));
            ownership::create_folder(folder, 0o777)?;
            let mut file = File::create(&path)?;
            ownership::keep(&file, folder)?;
            file.write_all(entry.as_bytes())?;
        } else if path.exists() {
            fs::remove_file(&path)?;
        }
        Ok(path.display().to_string())
    };
    change().map_err(|error: io::Error| {
        Error::new(ErrorKind::Storage, format!("cannot change ~/.config/{ENTRY}: {error}"))
            .with_next_action("Add `aipm tray` to your desktop's startup programs instead.")
    })
}

fn entry(command: &[OsString]) -> io::Result<String> {
    let words = command
        .iter()
        .map(|word| word.to_str().filter(|it| !it.contains(char::is_control)).map(quoted));
    let words: Option<Vec<_>> = words.collect();
    let exec = words.ok_or_else(|| io::Error::other("a path is not plain text"))?.join(" ");
    Ok(format!(
        "[Desktop Entry]\nType=Application\nName=aipm\nComment=Shows what AI agents do on this \
         desktop\nExec={exec}\n"
    ))
}

/// Escaped once for the quotes around it, and once more for the file.
fn quoted(word: &str) -> String {
    let escape = |text: String, special: &char| text.replace(*special, &format!("\\{special}"));
    let escaped = ['\\', '"', '`', '$'].iter().fold(word.to_owned(), escape);
    format!("\"{}\"", escaped.replace('\\', r"\\").replace('%', "%%"))
}
