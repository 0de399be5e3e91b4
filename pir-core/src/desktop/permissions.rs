//! What only the person can give on GNOME and KDE: the screen, and a shell extension.

use std::time::Duration;

use desktop_session::{GnomeExtension, Session, portal::Portal};

use crate::{Error, Result};

/// Its calls block.
#[derive(Clone, Default)]
pub(crate) struct Permissions {
    pub(super) portal: Option<Portal>,
    pub(super) gnome: Option<Session>,
}

impl Permissions {
    pub(super) fn without_capture(self) -> Self {
        Self { portal: None, ..self }
    }

    pub(crate) fn needs_consent(&self) -> bool {
        self.portal.as_ref().is_some_and(|portal| portal.check_consent().is_err())
    }

    pub(crate) fn ask_consent(&self, wait: Duration) -> Result<()> {
        let Some(portal) = &self.portal else { return Ok(()) };
        portal.ask_again(wait).map_err(Error::from_portal)
    }

    pub(crate) fn missing_extension(&self) -> Option<&'static str> {
        GnomeExtension::state(self.gnome.as_ref()?).ok()?.hindrance()
    }

    pub(crate) fn install_extension(&self) -> Result<()> {
        let Some(session) = &self.gnome else { return Ok(()) };
        GnomeExtension::install(session).map_err(Error::from_session)
    }
}
