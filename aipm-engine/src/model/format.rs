//! The styles of text that change what it means, and how plain text shows them.

#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(dead_code, reason = "not every platform tells it")]
pub(crate) enum Style {
    Raised,
    Lowered,
    Struck,
}

/// How a run of text is set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Format {
    pub(crate) style: Option<Style>,
    /// Of its font, in a unit that is good only for comparing.
    pub(crate) size: Option<f32>,
}

/// A run of an element's text, which begins where the one before it ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Run {
    /// In characters.
    pub(crate) end: usize,
    pub(crate) format: Format,
}

/// Joins runs of text, with marks where plain text would mislead: `$19^99`, `~~$25~~`.
#[derive(Default)]
pub(crate) struct Marker {
    last: Format,
}

impl From<Option<Style>> for Format {
    fn from(style: Option<Style>) -> Self {
        Self { style, size: None }
    }
}

impl Marker {
    pub(crate) fn push(&mut self, line: &mut String, run: &str, format: Format) {
        const STRIKE: &str = "~~";
        let words = run.trim();
        let (before, after) =
            run.split_once(words).filter(|_| !words.is_empty()).unwrap_or((run, ""));
        line.push_str(before);
        if words.is_empty() {
            return;
        }
        let last = std::mem::replace(&mut self.last, format);
        let joins_digits = line.ends_with(char::is_numeric) && words.starts_with(char::is_numeric);
        // Shops raise their cents by placing them, which only the smaller font gives away.
        let is_smaller = format.size.zip(last.size).is_some_and(|(now, then)| now < 0.85 * then);
        match format.style {
            Some(Style::Struck) if line.ends_with(STRIKE) && last.style == format.style => {
                line.truncate(line.len() - STRIKE.len());
                line.extend([words, STRIKE]);
            }
            Some(Style::Struck) => line.extend([STRIKE, words, STRIKE]),
            Some(_)
                if last.style == format.style && line.ends_with(|c: char| !c.is_whitespace()) =>
            {
                line.push_str(words)
            }
            Some(Style::Raised) if is_exponent(words) => line.extend(["^", words]),
            Some(Style::Lowered) if joins_digits => line.extend(["_", words]),
            None if joins_digits && is_smaller => line.extend(["^", words]),
            // Nor may what follows pass for more of it.
            None if joins_digits && last.style.is_some() => line.extend([" ", words]),
            _ => line.push_str(words),
        }
        line.push_str(after);
    }
}

/// As against the end of "2nd", a trade mark or a note in brackets, which read well unmarked.
fn is_exponent(raised: &str) -> bool {
    let is_ending = raised.chars().count() > 1 && raised.chars().all(char::is_alphabetic);
    !is_ending && raised.starts_with(|c: char| c.is_alphanumeric() || "+-−".contains(c))
}

#[cfg(test)]
mod tests {
    use super::Style::*;
    use super::*;

    #[test]
    fn only_a_style_that_changes_the_meaning_is_marked() {
        for (runs, expected) in [
            (&[("$19", None), ("99", Some(Raised)), (" each", None)][..], "$19^99 each"),
            (&[("10", None), ("-", Some(Raised)), ("3", Some(Raised)), ("5", None)], "10^-3 5"),
            (&[("2", None), ("nd", Some(Raised)), (" H", None), ("2", Some(Lowered))], "2nd H2"),
            (&[("101", None), ("2", Some(Lowered))], "101_2"),
            (&[(" $2", Some(Struck)), ("5 ", Some(Struck)), ("$19", None)], " ~~$25~~ $19"),
        ] {
            let (mut marker, mut line) = (Marker::default(), String::new());
            runs.iter().for_each(|&(run, style)| marker.push(&mut line, run, style.into()));
            assert_eq!(line, expected);
        }
    }
}
