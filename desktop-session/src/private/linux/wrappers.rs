//! Keeps an app on the desktop when it is started without the desktop's variables.
//!
//! An MCP client gives its servers little more than `HOME` and `PATH`. An office suite that such a
//! server starts would find the person's settings, and through them the copy that they have open.
//! So `PATH` begins with a wrapper for each app that opens files, which puts the variables back.

use std::{
    collections::BTreeSet,
    env,
    ffi::{OsStr, OsString},
    fs::{self, File},
    io::{self, Write},
    os::unix::{ffi::OsStrExt, fs::OpenOptionsExt},
    path::{Path, PathBuf},
};

use super::variables::{self, Variables};
use crate::session::Mark;

/// They start an app by its whole path, and have no entry of their own.
const OPENERS: [&str; 2] = ["xdg-open", "gio"];
/// An entry may begin with one of these, but they are no apps.
const NO_APPS: [&str; 3] = ["env", "sh", "bash"];

/// The `PATH` of a command on this desktop.
pub(super) fn search_path(mark: Mark) -> OsString {
    let folders = [folder(mark)].into_iter().chain(variables::program_folders());
    env::join_paths(folders).unwrap_or_default()
}

pub(super) fn write(mark: Mark, variables: &Variables) -> io::Result<()> {
    let value = |name: &str| variables.get(OsStr::new(name)).cloned().unwrap_or_default();
    let mut start = b"#!/bin/sh\nif [ \"$XDG_RUNTIME_DIR\" != ".to_vec();
    start.extend([&quote(&value("XDG_RUNTIME_DIR")), &b" ]; then\n"[..]].concat());
    start.extend(b"unset AT_SPI_BUS_ADDRESS DISPLAY WAYLAND_DISPLAY\n");
    for (name, value) in variables {
        start.extend([b"export ", name.as_bytes(), b"=", &quote(value), b"\n"].concat());
    }

    fs::create_dir(folder(mark))?;
    for name in app_names(&value("XDG_DATA_DIRS")) {
        let Some(program) = variables::find_program(&name) else { continue };
        let script = [&start, &b"fi\nexec "[..], &quote(program.as_ref()), b" \"$@\"\n"].concat();
        let wrapper = folder(mark).join(name);
        File::options()
            .create_new(true)
            .write(true)
            .mode(0o700)
            .open(wrapper)?
            .write_all(&script)?;
    }
    Ok(())
}

fn folder(mark: Mark) -> PathBuf {
    mark.folder().join("bin")
}

/// With those of links to them: `soffice` is the `libreoffice` of the entries.
fn app_names(data_folders: &OsStr) -> BTreeSet<OsString> {
    let entries =
        env::split_paths(data_folders).flat_map(|data| files_in(data.join("applications")));
    let commands: BTreeSet<_> = entries.filter_map(|entry| command_of(&entry.path())).collect();
    let apps = commands.iter().map(OsStr::new).chain(OPENERS.map(OsStr::new));
    let apps: Vec<_> = apps.filter_map(variables::find_program).collect();

    let files: BTreeSet<_> = apps.iter().filter_map(|app| app.canonicalize().ok()).collect();
    let links = variables::program_folders().flat_map(files_in).filter(|entry| {
        entry.file_type().is_ok_and(|kind| kind.is_symlink())
            && entry.path().canonicalize().is_ok_and(|file| files.contains(&file))
    });
    let names = apps.iter().filter_map(|app| Some(app.file_name()?.to_owned()));
    let names = names.chain(links.map(|link| link.file_name()));
    names.filter(|name| NO_APPS.iter().all(|other| name != other)).collect()
}

/// The first word of a desktop entry's command, if its app opens files in a window.
fn command_of(entry: &Path) -> Option<String> {
    let text = entry.is_file().then(|| fs::read_to_string(entry))?.ok()?;
    let value = |key| text.lines().find_map(|line| line.strip_prefix(key));
    value("MimeType=").filter(|_| value("Terminal=") != Some("true"))?;
    Some(value("Exec=")?.split_whitespace().next()?.trim_matches('"').to_owned())
}

fn files_in(folder: PathBuf) -> impl Iterator<Item = fs::DirEntry> {
    folder.read_dir().into_iter().flatten().flatten()
}

fn quote(word: &OsStr) -> Vec<u8> {
    let parts: Vec<_> = word.as_bytes().split(|&byte| byte == b'\'').collect();
    [b"'", &parts.join(&br"'\''"[..])[..], b"'"].concat()
}
