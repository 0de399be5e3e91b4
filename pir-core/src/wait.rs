use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Metric;

/// How to wait. What is left unset comes from the sensor's [`Settings`](crate::Settings).
///
/// # Example
///
/// ```
/// use std::time::Duration;
/// use pir_core::{Since, Wait};
///
/// // Has anything at all moved since I last looked? If so, let it finish drawing.
/// let wait = Wait::default().since(Since::Last).settle(Duration::from_millis(300));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Wait {
    pub(crate) threshold: Option<f64>,
    pub(crate) metric: Option<Metric>,
    pub(crate) interval: Option<Duration>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) on_occlusion: OnOcclusion,
    pub(crate) since: Since,
    pub(crate) settle: Option<Duration>,
    pub(crate) resume: bool,
}

impl Wait {
    /// The score, from 0 to 1, at which a difference is a change. A score of 0 never is.
    /// Giving one makes [`Metric::Rmse`] the default metric. [`Metric::Auto`] does not use it.
    pub fn threshold(self, threshold: impl Into<Option<f64>>) -> Self {
        Self { threshold: threshold.into(), ..self }
    }

    /// What counts as a change. The default is [`Metric::Auto`], or [`Metric::Rmse`] if this wait
    /// or the sensor's [`Settings`](crate::Settings::threshold) give a threshold.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric: Some(metric), ..self }
    }

    /// The time between samples, which is raised to 100 ms if it is less. Where the desktop reports
    /// drawing, samples follow the drawing, and this is their pace under constant repainting.
    pub fn interval(self, interval: impl Into<Option<Duration>>) -> Self {
        Self { interval: interval.into(), ..self }
    }

    /// When to give up, which is cut to [`Settings::max_wait`](crate::Settings::max_wait).
    /// Giving up is an outcome and not an error.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// What to do while a window region is covered or hidden. The default is to report it.
    pub fn on_occlusion(self, on_occlusion: OnOcclusion) -> Self {
        Self { on_occlusion, ..self }
    }

    /// In a wait for change, what to compare with. The default is [`Since::Now`].
    pub fn since(self, since: Since) -> Self {
        Self { since, ..self }
    }

    /// In a wait for change, goes on after the change until the region has been still this long,
    /// so that the caller does not act on a half-drawn frame.
    pub fn settle(self, quiet: impl Into<Option<Duration>>) -> Self {
        Self { settle: quiet.into(), ..self }
    }

    /// In a wait for stillness, carries on the clock of the last such wait if the region still
    /// looks the same and this wait is no stricter. The time between the calls does not count.
    pub fn resume(self, resume: bool) -> Self {
        Self { resume, ..self }
    }
}

/// The baseline of a wait for change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Since {
    /// A capture taken as the wait begins.
    #[default]
    Now,
    /// The region's last sample, or the baseline of a wait that ended without a change. Nothing
    /// that happens between two calls is lost.
    Last,
}

/// What a wait does while its window is covered, minimised or on a hidden workspace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OnOcclusion {
    /// Returns at once, saying that the window is occluded.
    #[default]
    Report,
    /// Judges nothing until the window is back, then compares with the old baseline.
    Pause,
    /// Judges nothing until the window is back, then starts afresh.
    PauseRebaseline,
    /// Judges whatever is on the screen in the window's place.
    Count,
}
