use std::fmt;

use crate::Rect;

/// A reason why an answer may not mean what it seems to. It prints as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The frame was one flat colour, as a lock screen or a refused capture would be.
    FlatFrame,
    /// The metric that was not being judged did pass the threshold.
    OtherMetricPassed,
    /// This mask does nothing. It holds no cell's centre, which is what the scores go by.
    MaskCoversNoCell(Rect),
    /// The masks leave nothing to watch.
    MasksCoverEveryCell,
    /// Part of the region lies on no output.
    PartlyOffScreen,
    /// [`Since::Last`](crate::Since::Last) had no earlier sample to go back to.
    NoEarlierSample,
    /// The stillness asked for is longer than the wait may last.
    LongerThanTimeout,
    /// What was judged is not, or not only, the window.
    JudgedWhileOccluded,
    /// Nothing can tell whether the window is covered.
    OcclusionUnknown,
    /// The region was called still or settled, though something moved by less than the threshold.
    MovedBelowThreshold,
    /// A [stream of changes](crate::Changes) was not looking for a while before this change, so a
    /// change that came and went in that time is not reported.
    Gap,
    /// A result that was read from JSON holds a warning that this version does not know.
    Unknown,
    /// Most captures took over a second, so a short change may have been missed, and a wait ends late.
    SlowCapture,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::FlatFrame => {
                "The frame is one flat colour: the screen may be locked or capture denied."
            }
            Self::OtherMetricPassed => {
                "Something small moved: peak passed the threshold and rmse did not. Use metric auto."
            }
            Self::MovedBelowThreshold => {
                "Something small moved, with a peak under the threshold. Use metric auto."
            }
            Self::MaskCoversNoCell(mask) => {
                return write!(f, "The mask {mask} covers no cell's centre and has no effect.");
            }
            Self::MasksCoverEveryCell => "The masks cover every cell, so nothing can change.",
            Self::PartlyOffScreen => "Part of the region is off the screen and is not watched.",
            Self::NoEarlierSample => "There was no earlier sample, so the baseline is new.",
            Self::LongerThanTimeout => {
                "The stillness asked for is longer than the timeout: wait again with resume."
            }
            Self::JudgedWhileOccluded => "Something other than the window was in the frame.",
            Self::OcclusionUnknown => {
                "It is not known whether the window is covered: set PIR_STACK_CMD."
            }
            Self::Gap => "The region was not watched for a while, so a passing change may be lost.",
            Self::SlowCapture => "Captures take over a second, so a short change may be missed.",
            Self::Unknown => "There is a warning that this version of pir does not know.",
        })
    }
}

impl Warning {
    /// Those that always print the same sentence.
    const PLAIN: [Self; 11] = [
        Self::FlatFrame,
        Self::OtherMetricPassed,
        Self::MasksCoverEveryCell,
        Self::PartlyOffScreen,
        Self::NoEarlierSample,
        Self::LongerThanTimeout,
        Self::JudgedWhileOccluded,
        Self::OcclusionUnknown,
        Self::MovedBelowThreshold,
        Self::Gap,
        Self::SlowCapture,
    ];

    /// The warnings that were printed one after another.
    pub(super) fn parse_all(mut text: &str) -> Vec<Self> {
        let mut warnings = Vec::new();
        while !text.is_empty() {
            let mut known = Self::PLAIN.into_iter().chain(Self::mask_named_in(text));
            let (warning, rest) = known
                .find_map(|warning| Some((warning, text.strip_prefix(&warning.to_string())?)))
                .unwrap_or((Self::Unknown, text.split_once(". ").map_or("", |(_, rest)| rest)));
            warnings.push(warning);
            text = rest.trim_start();
        }
        warnings
    }

    fn mask_named_in(text: &str) -> Option<Self> {
        let (mask, _) = text.strip_prefix("The mask ")?.split_once(" covers")?;
        mask.parse().ok().map(Self::MaskCoversNoCell)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_warnings_are_read_back_and_a_new_one_is_not_lost() {
        let mask = Warning::MaskCoversNoCell(Rect::new(-1, 2, 3, 4));
        let all = [&Warning::PLAIN[..], &[mask, Warning::Unknown, Warning::FlatFrame]].concat();
        let printed = all.iter().map(Warning::to_string).collect::<Vec<_>>().join(" ");
        assert_eq!(Warning::parse_all(&printed), all);

        let newer = format!("The moon is full. {mask} The mask is odd");
        assert_eq!(Warning::parse_all(&newer), [Warning::Unknown, mask, Warning::Unknown]);
    }
}
