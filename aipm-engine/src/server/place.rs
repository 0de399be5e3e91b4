//! Which desktop an engine works on, and the data folder that goes with it.
//!
//! A private desktop has an engine of its own, and so a folder of its own.

use std::path::{Path, PathBuf};

use aipm_client::{Error, ErrorKind, Result, local};

use crate::platform::{DesktopName, PrivateDesktop, link_folder, no_private_desktop};
use crate::policy::settings::{persons_folder, share_settings};
use crate::store::{folder, move_old_folder};

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Persons,
    Named(DesktopName),
    Private(PrivateDesktop),
}

impl Place {
    /// What `AIPM_DESKTOP` names, or else where this process was started.
    pub(crate) fn from_env() -> Result<Self> {
        let named = DesktopName::from_env().map_err(no_private_desktop)?.map(Self::Named);
        Ok(named.or_else(|| PrivateDesktop::current().map(Self::Private)).unwrap_or(Self::Persons))
    }

    /// It starts no desktop.
    pub(crate) fn data_dir(&self) -> Result<PathBuf> {
        let no_folder = || {
            Error::new(ErrorKind::Storage, "there is no data folder, since HOME is not set")
                .with_next_action("Ask the person to set HOME or AIPM_DATA_DIR for this program.")
        };
        move_old_folder();
        let persons = settings_folder();
        let own = match self {
            Self::Persons => return local::engine_dir().ok_or_else(no_folder),
            Self::Private(desktop) => desktop.data_dir(),
            Self::Named(name) => {
                local::desktop_dir(persons.as_ref().ok_or_else(no_folder)?, name.as_str())
            }
        };
        if let Some(persons) = persons.filter(|persons| *persons != own) {
            share_settings(&persons, &own)?;
        }
        Ok(own)
    }

    /// The private desktop, which is started if need be. It blocks.
    pub(crate) fn open(&self, data_dir: &Path) -> Result<Option<PrivateDesktop>> {
        let desktop = match self {
            Self::Persons if persons_folder(data_dir) == data_dir => return Ok(None),
            // That desktop's agents would find this engine, and work on the person's.
            Self::Persons => {
                let message = format!("{} is a private desktop's folder", data_dir.display());
                return Err(Error::new(ErrorKind::Storage, message).with_next_action(
                    "Ask the person to set AIPM_DESKTOP in place of AIPM_DATA_DIR.",
                ));
            }
            Self::Private(desktop) => desktop.clone(),
            Self::Named(name) => PrivateDesktop::named(name).map_err(no_private_desktop)?,
        };
        // So that `aipm run` in a terminal there finds this engine.
        let link = desktop.data_dir();
        link_folder(data_dir, &link).map_err(|error| folder::failure(&link, &error))?;
        Ok(Some(desktop))
    }
}

/// The person's data folder. On a private desktop, `AIPM_DATA_DIR` may have been stripped.
fn settings_folder() -> Option<PathBuf> {
    let own = PrivateDesktop::current().map(|desktop| desktop.data_dir());
    own.filter(|own| own.exists()).or_else(local::engine_dir).map(|own| persons_folder(&own))
}
