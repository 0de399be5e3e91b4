use serde::{Deserialize, Serialize, Serializer};

/// How far two captures of a region are apart: 0 for equal frames, 1 for black against white or
/// for a change of size.
///
/// It serialises rounded to four decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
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
    /// The number that `metric` names.
    pub fn get(self, metric: Metric) -> f64 {
        match metric {
            Metric::Rmse => self.rmse,
            Metric::Peak => self.peak,
        }
    }

    pub(crate) fn max(self, other: Self) -> Self {
        Self { rmse: self.rmse.max(other.rmse), peak: self.peak.max(other.peak) }
    }
}

/// Which half of a [`Score`] a threshold applies to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The region as a whole.
    #[default]
    Rmse,
    /// Any one cell, for a small thing in a large region.
    Peak,
}

pub(crate) fn four_decimals<S: Serializer>(value: &f64, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_f64((value * 1e4).round() / 1e4)
}
