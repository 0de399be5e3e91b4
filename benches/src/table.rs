//! The table: `| measure | ours | reference | ratio | target | met |`.

use std::fmt::Display;
use std::time::Duration;

/// One line of the table.
#[derive(Debug, Default)]
#[must_use = "print the row with `target`"]
pub struct Row {
    measure: String,
    ours: String,
    reference: String,
    ratio: String,
}

impl Row {
    /// What was measured, and our figure.
    pub fn new(measure: impl Display, ours: impl Display) -> Self {
        Self { measure: measure.to_string(), ours: ours.to_string(), ..Self::default() }
    }

    /// What it is compared with, and by how many times ours is better.
    pub fn beside(self, reference: impl Display, ratio: f64) -> Self {
        let digits = match ratio {
            ..1.0 => 2,
            ..10.0 => 1,
            _ => 0,
        };
        Self { reference: reference.to_string(), ratio: format!("{ratio:.digits$}×"), ..self }
    }

    /// Prints the row with its target, and whether that was met.
    pub fn target(self, target: impl Display, met: bool) {
        self.finish(target, if met { "yes" } else { "**no**" });
    }

    /// Prints a row that has no target of its own.
    pub fn print(self) {
        self.finish("", "");
    }

    fn finish(self, target: impl Display, met: &str) {
        let Self { measure, ours, reference, ratio } = self;
        println!("| {measure} | {ours} | {reference} | {ratio} | {target} | {met} |");
    }

    /// Prints our time beside another's, with the target of being `times` as fast.
    pub fn compare(
        measure: impl Display,
        ours: Duration,
        (name, theirs): (&str, Duration),
        times: f64,
    ) {
        let ratio = theirs.div_duration_f64(ours);
        let row = Self::new(measure, show(ours)).beside(format!("{name} {}", show(theirs)), ratio);
        row.target(format!("{times}×"), ratio >= times);
    }
}

/// Milliseconds, to about three digits.
pub fn show(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        ms @ ..1.0 => format!("{ms:.2} ms"),
        ms @ ..100.0 => format!("{ms:.1} ms"),
        ms => format!("{ms:.0} ms"),
    }
}
