//! The environment on a private desktop.
//!
//! An app finds a copy of itself that is already running through the display, the bus, the folder
//! for sockets or its own settings. Here all of those are new. `HOME` stays the person's, so that
//! what is saved there is kept, and tools such as `cargo` and `ssh` work.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    fs::{self, DirBuilder},
    io,
    os::unix::{
        ffi::OsStrExt,
        fs::{DirBuilderExt, MetadataExt},
    },
    path::PathBuf,
};

use crate::session::Mark;

pub(super) type Variables = BTreeMap<OsString, OsString>;

const FOLDERS: [(&str, &str); 9] = [
    ("XDG_RUNTIME_DIR", "run"),
    ("XDG_CONFIG_HOME", "config"),
    ("XDG_DATA_HOME", "share"),
    ("XDG_STATE_HOME", "state"),
    ("XDG_CACHE_HOME", "cache"),
    ("TMPDIR", "tmp"),
    ("TMUX_TMPDIR", "tmp"),
    // Mozilla's apps prefer a profile that is directly in `HOME` to the folders above.
    ("MOZ_APP_DATA", "config/mozilla"),
    ("MOZ_LOCAL_APP_DATA", "cache/mozilla"),
];
const USUAL_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
/// With those that Flatpak and snapd add at login.
const USUAL_DATA_FOLDERS: &str =
    "/var/lib/flatpak/exports/share:/usr/local/share:/usr/share:/var/lib/snapd/desktop";

/// What tells of the person's desktop, or leads to an app that runs there. A final `_` stands for
/// all names that begin so.
const THE_PERSONS: &str = "AIPM_API AIPM_DESKTOP ALACRITTY_ AT_SPI_ BROWSER CHROME_CONFIG_HOME \
    CHROME_USER_DATA_DIR CLUTTER_BACKEND DBUS_SESSION_ DBUS_STARTER_ DESKTOP_ DISPLAY \
    ELECTRON_OZONE_ GDK_BACKEND GDK_DPI_SCALE GDK_SCALE GDMSESSION GNOME_ GTK_A11Y GTK_IM_MODULE \
    HYPRLAND_ I3SOCK IBUS_ KDE_ KITTY_ KONSOLE_ MOZ_ENABLE_WAYLAND NIRI_ NO_AT_BRIDGE NVIM \
    PIPEWIRE_ PULSE_ QT_IM_MODULE QT_QPA_PLATFORM QT_QPA_PLATFORMTHEME SDL_VIDEODRIVER SESSION_MANAGER STY SWAYSOCK TMUX TMUX_PANE \
    VSCODE_IPC_ WAYLAND_ WEZTERM_ WINDOWID XAUTHORITY XDG_ACTIVATION_ XDG_CURRENT_DESKTOP \
    XDG_SEAT XDG_SESSION_ XDG_VTNR XMODIFIERS XRE_PROFILE_ ZELLIJ ZELLIJ_";
const HARMLESS: [&str; 7] = ["HOME", "LANG", "LANGUAGE", "LOGNAME", "SHELL", "TZ", "USER"];

/// Makes the desktop's folders, and gives the variables that name them.
pub(super) fn furnish(mark: Mark) -> io::Result<Variables> {
    let mut variables = Variables::new();
    for (name, folder) in FOLDERS {
        let folder = mark.folder().join(folder);
        DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
        variables.insert(name.into(), folder.into());
    }
    variables.insert("AIPM_DATA_DIR".into(), data_dir(mark).into());
    variables.insert("XDG_DATA_DIRS".into(), data_folders());
    // It says what Documents and Downloads are called. Not everyone has it.
    if let Some(config) = persons_folder("XDG_CONFIG_HOME", ".config") {
        let file = "user-dirs.dirs";
        let _ = fs::copy(config.join(file), mark.folder().join("config").join(file));
    }
    Ok(variables)
}

pub(super) fn data_dir(mark: Mark) -> PathBuf {
    mark.folder().join("aipm")
}

/// The person's own apps and fonts stay installed. Nothing is written to these folders.
pub(super) fn data_folders() -> OsString {
    let mut folders = OsString::new();
    if let Some(own) = persons_folder("XDG_DATA_HOME", ".local/share") {
        for folder in [own.clone(), own.join("flatpak/exports/share")] {
            folders.extend([folder.as_os_str(), ":".as_ref()]);
        }
    }
    folders.push(set("XDG_DATA_DIRS").unwrap_or(USUAL_DATA_FOLDERS.into()));
    folders
}

fn persons_folder(variable: &str, in_home: &str) -> Option<PathBuf> {
    set(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(in_home)))
}

fn set(variable: &str) -> Option<OsString> {
    env::var_os(variable).filter(|value| !value.is_empty())
}

pub(super) fn leads_to_the_person(name: &OsStr) -> bool {
    THE_PERSONS.split_whitespace().any(|listed| {
        name == listed || listed.ends_with('_') && name.as_bytes().starts_with(listed.as_bytes())
    })
}

/// Those of this process's variables that hold no secret. The engine gives the window manager's to
/// the apps that an agent starts.
pub(super) fn harmless() -> impl Iterator<Item = (OsString, OsString)> {
    let is_harmless = |name: &str| HARMLESS.contains(&name) || name.starts_with("LC_");
    let path = env::join_paths(program_folders()).map(|path| ("PATH".into(), path));
    env::vars_os().filter(move |(name, _)| name.to_str().is_some_and(is_harmless)).chain(path)
}

/// Those on `PATH`, without the wrappers of a desktop that this process is on.
pub(super) fn program_folders() -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&set("PATH").unwrap_or(USUAL_PATH.into())).collect();
    folders.into_iter().filter(|folder| Mark::of_path(folder).is_none())
}

/// `name` may also be a whole path.
pub(super) fn find_program(name: &OsStr) -> Option<PathBuf> {
    let files = program_folders().map(|folder| folder.join(name));
    files
        .filter(|file| file.is_absolute())
        .find(|file| file.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0))
}
