use serde::{Deserialize, Serialize, Serializer};

/// How far two captures of a region are apart: 0 for equal frames, 1 for black against white or
/// for a change of size.
///
/// It serialises rounded to four decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// The root mean square difference over all cells: did the whole move? A caret in a small
    /// field scores about 0.02 and a dialog 0.1 or more.
    #[serde(serialize_with = "four_decimals")]
    pub rmse: f64,
    /// The difference in the cell that changed most: did anything in it move?
    #[serde(serialize_with = "four_decimals")]
    pub peak: f64,
}

impl Score {
    /// The number that `metric` names. For [`Metric::Auto`] it is the peak.
    pub fn get(self, metric: Metric) -> f64 {
        match metric {
            Metric::Rmse => self.rmse,
            Metric::Peak | Metric::Auto => self.peak,
        }
    }

    pub(crate) fn max(self, other: Self) -> Self {
        Self { rmse: self.rmse.max(other.rmse), peak: self.peak.max(other.peak) }
    }
}

/// How a wait decides that a difference is a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The region as a whole.
    Rmse,
    /// Any one cell, for a small thing in a large region.
    Peak,
    /// Any change, down to one character on a full screen, except a small area that only flips
    /// between two states, or a thin line that fades in and out, as a caret does. It has no threshold.
    #[default]
    Auto,
}

pub(crate) fn four_decimals<S: Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64((value * 1e4).round() / 1e4)
}
