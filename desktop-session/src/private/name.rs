//! The name by which programs share a private desktop.

use std::{env, ffi::OsString};

use crate::{Error, ErrorKind, Result};

const MAX_NAME_BYTES: usize = 32;

/// The name of a desktop that several programs share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DesktopName(String);

impl DesktopName {
    /// The variable that gives the name.
    pub const VARIABLE: &str = "AIPM_DESKTOP";

    /// Reads `AIPM_DESKTOP`.
    ///
    /// # Errors
    ///
    /// As [`Self::from_value`].
    pub fn from_env() -> Result<Option<Self>> {
        Self::from_value(env::var_os(Self::VARIABLE))
    }

    /// Reads a value of that variable. An empty one names no desktop.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::CannotStart`] unless it is up to 32 ASCII letters, digits, `-` and `_`.
    pub fn from_value(value: Option<OsString>) -> Result<Option<Self>> {
        let Some(value) = value.filter(|value| !value.is_empty()) else { return Ok(None) };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        match value.to_str().map(str::trim) {
            Some(name)
                if (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(is_plain) =>
            {
                Ok(Some(Self(name.to_owned())))
            }
            _ => Err(Error::new(
                ErrorKind::CannotStart,
                format!(
                    "{} is {value:?}, not a name of up to {MAX_NAME_BYTES} letters, digits, `-` and `_`",
                    Self::VARIABLE
                ),
            )),
        }
    }

    /// The name, which can also be a file's.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_plain_word() {
        let read = |value: &str| DesktopName::from_value(Some(value.into()));
        assert_eq!(read("").unwrap(), None);
        assert_eq!(read(" Job_2-b ").unwrap().unwrap().as_str(), "Job_2-b");
        for bad in [" ", "..", "a/b", "a b", "${name}", &"a".repeat(33)] {
            assert!(read(bad).unwrap_err().to_string().starts_with("AIPM_DESKTOP is"), "{bad}");
        }
    }
}
