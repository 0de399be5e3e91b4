//! Reading environment variables as people write them.

use std::{collections::HashMap, ffi::OsString, fmt::Display, ops::RangeInclusive, time::Duration};

use crate::{Error, ErrorKind, Result};

/// The upper end, a year, only keeps the arithmetic of deadlines safe.
pub(super) const MILLIS: RangeInclusive<u64> = 1..=365 * 24 * 3_600_000;

/// The value of a `PIR_*_CMD` variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CommandSetting {
    /// Unset: the native way, or the desktop's usual command.
    Default,
    Off,
    Command(String),
}

impl CommandSetting {
    pub(super) fn new(template: impl Into<String>) -> Self {
        let template = template.into();
        if template.trim().is_empty() { Self::Off } else { Self::Command(template) }
    }

    pub(crate) fn or(&self, default: Option<&str>) -> Option<String> {
        match self {
            Self::Default => default.map(String::from),
            Self::Off => None,
            Self::Command(template) => Some(template.clone()),
        }
    }
}

pub(super) struct Vars(pub(super) HashMap<OsString, OsString>);

impl Vars {
    pub(super) fn get(&self, name: &str) -> Option<&OsString> {
        self.0.get(std::ffi::OsStr::new(name))
    }

    fn text(&self, name: &str) -> Result<Option<&str>> {
        let not_text = || invalid(format!("{name} is not valid Unicode"));
        self.get(name).map(|value| value.to_str().ok_or_else(not_text)).transpose()
    }

    pub(super) fn choice(&self, name: &str) -> Result<CommandSetting> {
        Ok(self.text(name)?.map_or(CommandSetting::Default, CommandSetting::new))
    }

    pub(super) fn millis(&self, name: &str, default: Duration) -> Result<Duration> {
        Ok(self.number(name, MILLIS)?.map_or(default, Duration::from_millis))
    }

    pub(super) fn number<T>(&self, name: &str, range: RangeInclusive<T>) -> Result<Option<T>>
    where
        T: std::str::FromStr + PartialOrd + Display,
    {
        let Some(text) = self.text(name)?.map(str::trim).filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        // By way of a float, so that `500.0` and `6e4` are whole numbers too.
        let number = text.parse::<f64>().ok().and_then(|number| number.to_string().parse().ok());
        let (low, high) = (range.start(), range.end());
        let wrong = || invalid(format!("{name} is {text:?}, not a number from {low} to {high}"));
        number.filter(|number| range.contains(number)).map(Some).ok_or_else(wrong)
    }
}

pub(super) fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidSetting, message)
}
