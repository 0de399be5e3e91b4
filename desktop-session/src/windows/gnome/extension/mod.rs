//! Our extension for GNOME Shell, and its installation.

use std::{collections::HashMap, fs, path::PathBuf, time::Duration};

use serde_json::Value;
use zbus::{Connection, zvariant::OwnedValue};

use super::settings::{SHELL, get, set};
use crate::{
    Error, ErrorKind, Result, Session,
    atspi::PROPERTIES,
    bus::{Bus, DAEMON, Object, call},
};

pub(super) const OBJECT: Object<'_> =
    ("org.aipm.ShellWindows", "/org/aipm/ShellWindows", "org.aipm.ShellWindows");

const UUID: &str = "windows@aipm";
const SCRIPT: &str = include_str!("extension.js");
const METADATA: &str = include_str!("metadata.json");
const VERSIONS: &str = "shell-version";
/// The first whose extensions are modules.
const OLDEST_SHELL: u32 = 45;
const EXTENSIONS: Object<'_> =
    ("org.gnome.Shell", "/org/gnome/Shell", "org.gnome.Shell.Extensions");
const TIMEOUT: Duration = Duration::from_secs(5);

/// How far the extension is that lets GNOME Shell list, raise and move windows for us.
///
/// Without it, windows are known only from accessibility: see
/// [`WindowSystem::is_partial`](crate::WindowSystem::is_partial).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GnomeExtension {
    /// It is not installed, or it was switched off.
    Missing,
    /// It is switched on, and the shell will load it at the next login.
    AwaitsLogin,
    /// It is switched on, but the person has turned off all extensions.
    Blocked,
    /// It answers.
    Running,
    /// It was installed for an older shell, and this one will not load it.
    OutOfDate,
    /// The shell tried to load it, and met an error.
    Failed,
    /// The shell is too old for it.
    Unsupported,
}

impl GnomeExtension {
    /// Its state on a GNOME desktop. It blocks.
    ///
    /// # Errors
    ///
    /// If the session's bus or GNOME's settings cannot be read.
    pub fn state(session: &Session) -> Result<Self> {
        let is_served = |bus| async move { call(&bus, DAEMON, "NameHasOwner", &OBJECT.0).await };
        let bus = Bus::of(session, "GNOME Shell", TIMEOUT)?;
        if bus.run(is_served)? {
            return Ok(Self::Running);
        }
        let (version, installed) = (bus.run(shell_version)?, installed_versions());
        Ok(if version < OLDEST_SHELL {
            Self::Unsupported
        } else if installed.is_empty()
            || !has_it(session, "enabled-extensions")?
            || has_it(session, "disabled-extensions")?
        {
            Self::Missing
        } else if !installed.contains(&version.to_string()) {
            Self::OutOfDate
        } else if bus.run(has_failed)? {
            Self::Failed
        } else if get(session, SHELL, "disable-user-extensions")? == "true" {
            Self::Blocked
        } else {
            Self::AwaitsLogin
        })
    }

    /// Why it does not run, as a clause for the person. `None` if it does.
    pub fn hindrance(self) -> Option<&'static str> {
        match self {
            Self::Missing => Some("it is not installed"),
            Self::AwaitsLogin => Some("it loads when you log in again"),
            Self::Blocked => Some("extensions are switched off in the Extensions app"),
            Self::OutOfDate => Some("it was installed for an older GNOME"),
            Self::Failed => {
                Some("it met an error, which `gnome-extensions info windows@aipm` shows")
            }
            Self::Unsupported => Some("it needs GNOME 45 or later"),
            Self::Running => None,
        }
    }

    /// Whether [`Self::install`] would help.
    pub fn needs_install(self) -> bool {
        matches!(self, Self::Missing | Self::OutOfDate | Self::Failed)
    }

    /// Whether the installed copy differs from this one, so that [`Self::install`] would bring it
    /// up to date from the next login on.
    pub fn has_update() -> bool {
        let installed = folder().and_then(|it| fs::read_to_string(it.join("extension.js")).ok());
        installed.is_some_and(|script| script != SCRIPT)
    }

    /// Writes it to the user's folder of extensions, and switches it on. Ask the person first. It
    /// blocks.
    ///
    /// # Errors
    ///
    /// If its files or GNOME's settings cannot be written.
    pub fn install(session: &Session) -> Result<()> {
        let folder = folder().ok_or_else(|| Error::new(ErrorKind::Refused, "HOME is not set"))?;
        let version = Bus::of(session, "GNOME Shell", TIMEOUT)?.run(shell_version)?;
        let write = || {
            fs::write(folder.join("extension.js"), SCRIPT)?;
            fs::write(folder.join("metadata.json"), metadata_for(version)?)
        };
        fs::create_dir_all(&folder).and_then(|()| write()).map_err(|cause| {
            Error::new(ErrorKind::Refused, format!("cannot write to {}: {cause}", folder.display()))
        })?;
        // The shell's own call for this takes only an extension that it found at its start.
        for (key, is_wanted) in [("enabled-extensions", true), ("disabled-extensions", false)] {
            let list = get(session, SHELL, key)?;
            set(session, SHELL, key, &edited(&list, is_wanted))?;
        }
        let unsaved = || Error::new(ErrorKind::Refused, "GNOME's settings did not take the change");
        has_it(session, "enabled-extensions")?.then_some(()).ok_or_else(unsaved)
    }
}

fn folder() -> Option<PathBuf> {
    Some(crate::data_home()?.join("gnome-shell/extensions").join(UUID))
}

/// The shell loads only what lists its version, so one that is newer than we know is added.
fn metadata_for(version: u32) -> serde_json::Result<String> {
    let (mut metadata, version) = (METADATA.parse::<Value>()?, Value::from(version.to_string()));
    if let Some(known) = metadata[VERSIONS].as_array_mut().filter(|it| !it.contains(&version)) {
        known.push(version);
    }
    serde_json::to_string_pretty(&metadata)
}

/// The shells that the installed copy is for. There are none without one.
fn installed_versions() -> Vec<String> {
    let read = || {
        let metadata = fs::read_to_string(folder()?.join("metadata.json")).ok()?;
        serde_json::from_value(metadata.parse::<Value>().ok()?.get(VERSIONS)?.clone()).ok()
    };
    read().unwrap_or_default()
}

async fn shell_version(bus: Connection) -> zbus::Result<u32> {
    let (service, path, interface) = EXTENSIONS;
    let property = (interface, "ShellVersion");
    let version: OwnedValue = call(&bus, (service, path, PROPERTIES), "Get", &property).await?;
    let major = String::try_from(version)?.split('.').next().and_then(|it| it.parse().ok());
    major.ok_or_else(|| zbus::Error::Failure("its version is not a number".into()))
}

async fn has_failed(bus: Connection) -> zbus::Result<bool> {
    const ERROR: f64 = 3.0;
    let info: HashMap<String, OwnedValue> =
        call(&bus, EXTENSIONS, "GetExtensionInfo", &UUID).await?;
    Ok(info.get("state").is_some_and(|state| f64::try_from(state) == Ok(ERROR)))
}

fn has_it(session: &Session, key: &str) -> Result<bool> {
    Ok(get(session, SHELL, key)?.contains(&format!("'{UUID}'")))
}

/// A list of extensions as `gsettings` prints it, with or without ours.
fn edited(list: &str, with_ours: bool) -> String {
    let ours = format!("'{UUID}'");
    let items = list.trim_start_matches("@as ").trim_matches(['[', ']']).split(", ");
    let others = items.filter(|it| !it.is_empty() && *it != ours);
    format!("[{}]", Vec::from_iter(others.chain(with_ours.then_some(&*ours))).join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_shell_is_added_to_those_that_we_know() {
        let count = |version: u32, of: &str| metadata_for(version).unwrap().matches(of).count();
        assert_eq!([count(48, "\"48\""), count(60, "\"60\""), count(60, "\"48\"")], [1; 3]);
    }

    #[test]
    fn the_persons_other_extensions_stay_as_they_are() {
        assert_eq!(edited("@as []", true), "['windows@aipm']");
        assert_eq!(edited("['a@b', 'windows@aipm', 'c']", true), "['a@b', 'c', 'windows@aipm']");
        assert_eq!(edited("['windows@aipm']", false), "[]");
    }
}
