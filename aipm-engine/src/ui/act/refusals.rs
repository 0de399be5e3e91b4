//! Refusals that every kind of action shares.

use aipm_client::{Error, ErrorKind, Result};

use crate::model::Element;

pub(super) fn check_enabled(element: &Element) -> Result<()> {
    match element.states.disabled {
        true => Err(Error::new(ErrorKind::ElementDisabled, "the control is disabled")),
        false => Ok(()),
    }
}

pub(super) fn check_writable(element: &Element) -> Result<()> {
    match element.states.read_only {
        true => Err(Error::new(ErrorKind::ReadOnly, "the field is read-only")
            .with_next_action("Choose a field that ui_find does not mark readonly.")),
        false => check_enabled(element),
    }
}

/// Gives a mechanism error a remedy other than its usual one, which is `ui_act` on the same element.
pub(super) fn with_remedy(error: Error, remedy: &str) -> Error {
    error.with_next_action(remedy).with_detail("try_instead", remedy)
}
