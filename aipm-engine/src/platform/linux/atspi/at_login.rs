//! Keeping accessibility on from the login, where the desktop no longer remembers that it was.

use std::collections::HashMap;
use std::path::PathBuf;
use std::{env, fs, io};

use aipm_client::{Error, ErrorKind, Result};
use desktop_session::atspi::{LAUNCHER, PROPERTIES};
use zbus::Connection;
use zbus::zvariant::OwnedValue;

use super::bus::in_time;
use super::toolkits::switches;
use crate::platform::{Os, System};

/// The user's systemd manager reads it, and GNOME and KDE start their apps with what that has.
const FILE: &str = ".config/environment.d/60-aipm-accessibility.conf";

/// at-spi2-core 2.61 began to forget, and dropped the property `ScreenReaderEnabled` too. It has no
/// other way to tell its version.
pub(super) async fn is_forgotten(session_bus: &Connection) -> bool {
    let properties = async {
        let (service, path) = (Some(LAUNCHER.0), LAUNCHER.1);
        let reply =
            session_bus.call_method(service, path, Some(PROPERTIES), "GetAll", &"org.a11y.Status");
        reply.await?.body().deserialize::<HashMap<String, OwnedValue>>()
    };
    file().is_some_and(|file| !file.exists())
        && in_time(properties).await.is_ok_and(|it| !it.contains_key("ScreenReaderEnabled"))
}

pub(super) fn keep_on() -> Result<()> {
    let variables: String = switches().map(|name| format!("{name}=1\n")).collect();
    let write = || {
        let file = file().ok_or(io::ErrorKind::NotFound)?;
        Os::create_folder(file.parent().unwrap_or(&file))?;
        fs::write(
            file,
            format!("# Written by `aipm setup`, so that apps can be read.\n{variables}"),
        )
    };
    write().map_err(|error| {
        Error::new(ErrorKind::Storage, format!("cannot write ~/{FILE}: {error}"))
            .with_next_action("Mend that, and run this again.")
    })
}

fn file() -> Option<PathBuf> {
    Some(env::home_dir()?.join(FILE))
}
