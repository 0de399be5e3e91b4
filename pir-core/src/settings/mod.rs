mod regions_file;
mod vars;

use std::{ffi::OsString, fmt::Display, ops::RangeInclusive, path::Path, time::Duration};

use desktop_session::{DesktopName, PrivateDesktop, Session};

pub(crate) use self::vars::CommandSetting;
use self::vars::{MILLIS, Vars, invalid};
use crate::{
    Error, Region, Result,
    backend::{OwnWindows, WindowSource},
};

pub(crate) const MIN_INTERVAL: Duration = Duration::from_millis(100);
const THRESHOLDS: RangeInclusive<f64> = 0.0..=1.0;
const CELLS: RangeInclusive<u32> = 1..=1024;

/// A sensor's defaults, limits and commands.
///
/// Each method names the variable that [`Settings::from_env`] reads for it. Values are checked
/// when the [`Sensor`](crate::Sensor) is made.
///
/// A command is a template for the system's shell, in which `{x}`, `{y}`, `{w}`, `{h}` and `{id}`
/// are replaced where they apply and every other brace is left alone.
///
/// # Example
///
/// ```
/// use pir_core::{Sensor, Settings};
///
/// let settings = Settings::default()
///     .max_cells(16)
///     .capture_command(r#"grim -g "{x},{y} {w}x{h}" -t ppm -"#);
/// let sensor = Sensor::new(settings)?;
/// # Ok::<(), pir_core::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Settings {
    pub(crate) threshold: Option<f64>,
    pub(crate) interval: Duration,
    pub(crate) default_wait: Duration,
    pub(crate) max_wait: Duration,
    pub(crate) capture_timeout: Duration,
    pub(crate) select_timeout: Duration,
    pub(crate) max_cells: u32,
    pub(crate) capture: CommandSetting,
    pub(crate) select: CommandSetting,
    pub(crate) window_geometry: CommandSetting,
    pub(crate) pick_window: CommandSetting,
    pub(crate) stack: CommandSetting,
    pub(crate) window_capture: CommandSetting,
    pub(crate) own_windows: Option<OwnWindows>,
    pub(crate) regions: Vec<(String, Region)>,
    pub(crate) session: Session,
    /// The value of `AIPM_DESKTOP`.
    desktop_name: Option<OsString>,
    private_desktop: Option<PrivateDesktop>,
    pub(crate) home: Option<std::path::PathBuf>,
}

impl Default for Settings {
    /// The documented defaults, for the desktop that this process's environment names.
    fn default() -> Self {
        Self {
            threshold: None,
            interval: Duration::from_millis(500),
            default_wait: Duration::from_secs(55),
            max_wait: Duration::from_secs(540),
            capture_timeout: Duration::from_secs(10),
            select_timeout: Duration::from_secs(55),
            max_cells: 64,
            capture: CommandSetting::Default,
            select: CommandSetting::Default,
            window_geometry: CommandSetting::Default,
            pick_window: CommandSetting::Default,
            stack: CommandSetting::Default,
            window_capture: CommandSetting::Default,
            own_windows: None,
            regions: Vec::new(),
            session: Session::from_env(),
            desktop_name: std::env::var_os(DesktopName::VARIABLE),
            private_desktop: None,
            home: std::env::home_dir(),
        }
    }
}

impl Settings {
    /// Reads the `PIR_*` variables of this process.
    ///
    /// # Errors
    ///
    /// If a value or the regions file is wrong. The message names the variable, or the file with
    /// the line and column.
    pub fn from_env() -> Result<Self> {
        Self::from_vars(std::env::vars_os())
    }

    /// Reads `vars` in place of the environment, those that name the desktop (`DISPLAY`,
    /// `WAYLAND_DISPLAY`, their companions and `AIPM_DESKTOP`) included.
    ///
    /// # Errors
    ///
    /// As [`Self::from_env`].
    pub fn from_vars<K, V>(vars: impl IntoIterator<Item = (K, V)>) -> Result<Self>
    where
        K: Into<OsString>,
        V: Into<OsString>,
    {
        let vars =
            Vars(vars.into_iter().map(|(name, value)| (name.into(), value.into())).collect());
        let defaults = Self::default();
        let settings = Self {
            threshold: vars.number("PIR_THRESHOLD", THRESHOLDS)?,
            interval: vars.millis("PIR_INTERVAL_MS", defaults.interval)?,
            default_wait: vars.millis("PIR_DEFAULT_WAIT_MS", defaults.default_wait)?,
            max_wait: vars.millis("PIR_MAX_WAIT_MS", defaults.max_wait)?,
            capture_timeout: vars.millis("PIR_CAPTURE_TIMEOUT_MS", defaults.capture_timeout)?,
            select_timeout: vars.millis("PIR_SELECT_TIMEOUT_MS", defaults.select_timeout)?,
            max_cells: vars.number("PIR_MAX_CELLS", CELLS)?.unwrap_or(defaults.max_cells),
            capture: vars.choice("PIR_CAPTURE_CMD")?,
            select: vars.choice("PIR_SELECT_CMD")?,
            window_geometry: vars.choice("PIR_WINDOW_GEOMETRY_CMD")?,
            pick_window: vars.choice("PIR_PICK_WINDOW_CMD")?,
            stack: vars.choice("PIR_STACK_CMD")?,
            window_capture: vars.choice("PIR_WINDOW_CAPTURE_CMD")?,
            own_windows: None,
            regions: Vec::new(),
            session: Session::from_vars(|name| vars.get(name).cloned()),
            desktop_name: vars.get(DesktopName::VARIABLE).cloned(),
            private_desktop: None,
            home: vars.get("HOME").filter(|it| !it.is_empty()).map(Into::into).or(defaults.home),
        };
        match vars.get("PIR_REGIONS").filter(|path| !path.is_empty()) {
            Some(path) => settings.regions_file(path),
            None => Ok(settings),
        }
    }

    /// Adds the regions in a JSON file to those that a sensor starts with (`PIR_REGIONS`).
    ///
    /// The file is a list of `{name, x, y, w, h, masks}` or `{name, window, anchor, masks}`. It may
    /// be UTF-8 or UTF-16 and hold comments, trailing commas and numbers in quotes.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is over 1 MiB, or is wrong, in which case the message has the
    /// line and column.
    pub fn regions_file(mut self, path: impl AsRef<Path>) -> Result<Self> {
        self.regions.extend(regions_file::read(path.as_ref())?);
        Ok(self)
    }

    /// The score that counts as a change unless a wait says otherwise (`PIR_THRESHOLD`, 0.05).
    /// Setting it makes [`Metric::Rmse`](crate::Metric::Rmse) the default metric.
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold: Some(threshold), ..self }
    }

    /// The time between samples unless a wait says otherwise (`PIR_INTERVAL_MS`, 500 ms).
    pub fn interval(self, interval: Duration) -> Self {
        Self { interval, ..self }
    }

    /// How long a wait lasts unless it says otherwise (`PIR_DEFAULT_WAIT_MS`, 55 s).
    pub fn default_wait(self, default_wait: Duration) -> Self {
        Self { default_wait, ..self }
    }

    /// The longest that any wait lasts (`PIR_MAX_WAIT_MS`, 540 s).
    pub fn max_wait(self, max_wait: Duration) -> Self {
        Self { max_wait, ..self }
    }

    /// How long one capture or one look-up of a window may take (`PIR_CAPTURE_TIMEOUT_MS`, 10 s).
    pub fn capture_timeout(self, capture_timeout: Duration) -> Self {
        Self { capture_timeout, ..self }
    }

    /// How long the person has to draw or click (`PIR_SELECT_TIMEOUT_MS`, 55 s).
    pub fn select_timeout(self, select_timeout: Duration) -> Self {
        Self { select_timeout, ..self }
    }

    /// Cells on the long side of a grid, from 1 to 1,024 (`PIR_MAX_CELLS`, 64). Fewer is more
    /// private.
    pub fn max_cells(self, max_cells: u32) -> Self {
        Self { max_cells, ..self }
    }

    /// A command that prints a rectangle of the screen as binary PPM, to use in place of the
    /// native back end (`PIR_CAPTURE_CMD`).
    pub fn capture_command(self, template: impl Into<String>) -> Self {
        Self { capture: CommandSetting::new(template), ..self }
    }

    /// A command that lets the person draw a rectangle and prints it as `x,y wxh`
    /// (`PIR_SELECT_CMD`). An empty one turns drawing off.
    pub fn select_command(self, template: impl Into<String>) -> Self {
        Self { select: CommandSetting::new(template), ..self }
    }

    /// A command that prints `x,y wxh` of the window `{id}` (`PIR_WINDOW_GEOMETRY_CMD`). An empty
    /// one turns window regions off.
    pub fn window_geometry_command(self, template: impl Into<String>) -> Self {
        Self { window_geometry: CommandSetting::new(template), ..self }
    }

    /// A command that lets the person choose a window and prints its id (`PIR_PICK_WINDOW_CMD`).
    /// An empty one turns that off.
    pub fn pick_window_command(self, template: impl Into<String>) -> Self {
        Self { pick_window: CommandSetting::new(template), ..self }
    }

    /// A command that prints `id x,y wxh` for each visible window, topmost first
    /// (`PIR_STACK_CMD`). An empty one turns the detection of occlusion off.
    pub fn stack_command(self, template: impl Into<String>) -> Self {
        Self { stack: CommandSetting::new(template), ..self }
    }

    /// Locates windows through `source`, in place of the desktop and of the geometry and stack
    /// commands that were set before. [`WindowSource`] has an example.
    pub fn window_source(self, source: impl WindowSource) -> Self {
        Self {
            own_windows: Some(OwnWindows::new(source)),
            window_geometry: CommandSetting::Default,
            stack: CommandSetting::Default,
            ..self
        }
    }

    /// A command that prints the window `{id}` itself as binary PPM, so that what covers it does
    /// not matter (`PIR_WINDOW_CAPTURE_CMD`).
    pub fn window_capture_command(self, template: impl Into<String>) -> Self {
        Self { window_capture: CommandSetting::new(template), ..self }
    }

    /// Watches this private desktop, and keeps it running. Without it, the sensor watches the one
    /// that `AIPM_DESKTOP` names, which it starts when it first needs it, or else this process's.
    pub fn desktop(self, desktop: &PrivateDesktop) -> Self {
        Self { private_desktop: Some(desktop.clone()), desktop_name: None, ..self }
    }

    /// The private desktop that was given or named, if any. It blocks.
    pub(crate) fn open_private_desktop(&self) -> Result<Option<PrivateDesktop>> {
        match self.desktop_name()? {
            Some(name) => PrivateDesktop::named(&name).map(Some).map_err(Error::from_session),
            None => Ok(self.private_desktop.clone()),
        }
    }

    fn desktop_name(&self) -> Result<Option<DesktopName>> {
        DesktopName::from_value(self.desktop_name.clone())
            .map_err(|error| invalid(error.to_string()))
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.desktop_name()?;
        let in_millis = |time: Duration| u64::try_from(time.as_millis()).unwrap_or(u64::MAX);
        self.threshold.map_or(Ok(()), |threshold| within("threshold", threshold, &THRESHOLDS))?;
        within("max_cells", self.max_cells, &CELLS)?;
        within("max_wait, in ms,", in_millis(self.max_wait), &MILLIS)?;
        within("capture_timeout, in ms,", in_millis(self.capture_timeout), &MILLIS)?;
        within("select_timeout, in ms,", in_millis(self.select_timeout), &MILLIS)
    }
}

fn within<T: PartialOrd + Display>(name: &str, value: T, range: &RangeInclusive<T>) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(invalid(format!("{name} is {value}, not from {} to {}", range.start(), range.end())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_write_them() {
        let vars = [("PIR_THRESHOLD", " .1 "), ("PIR_MAX_WAIT_MS", "6e4"), ("PIR_MAX_CELLS", "")];
        let settings = Settings::from_vars(vars).unwrap();
        assert_eq!((settings.threshold, settings.max_cells), (Some(0.1), 64));
        assert_eq!(settings.max_wait, Duration::from_secs(60));
    }

    #[test]
    fn a_bad_value_is_named() {
        let vars = [
            ("PIR_THRESHOLD", "5%"),
            ("PIR_THRESHOLD", "NaN"),
            ("PIR_INTERVAL_MS", "-1"),
            ("PIR_MAX_CELLS", "0"),
        ];
        let messages = vars.map(|var| Settings::from_vars([var]).unwrap_err().to_string());
        insta::assert_snapshot!(messages.join("\n"), @r#"
        PIR_THRESHOLD is "5%", not a number from 0 to 1
        PIR_THRESHOLD is "NaN", not a number from 0 to 1
        PIR_INTERVAL_MS is "-1", not a number from 1 to 31536000000
        PIR_MAX_CELLS is "0", not a number from 1 to 1024
        "#);
    }

    #[test]
    fn values_set_in_code_are_checked_too() {
        assert!(Settings::default().max_cells(0).check().is_err());
        assert!(Settings::default().max_wait(Duration::MAX).check().is_err());
    }
}
