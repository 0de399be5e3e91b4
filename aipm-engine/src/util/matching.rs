//! Matching that ignores letter case and Unicode form.

use std::borrow::Cow;

pub(crate) use aipm_client::naming::fold;
use unicode_normalization::UnicodeNormalization;

/// The form in which a regular expression and its text meet.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// A text without its spaces and signs.
pub(crate) fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}

/// A text to look for.
#[derive(Clone, Debug)]
pub(crate) struct SearchText(String);

impl SearchText {
    pub(crate) fn new(text: &str) -> Self {
        Self(fold(text))
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        fold(text).contains(&self.0)
    }

    pub(crate) fn equals(&self, text: &str) -> bool {
        fold(text).trim() == self.0.trim()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_form_do_not_matter() {
        assert!(SearchText::new("ZOE\u{308}").is_in("Hello, Zoë"));
        assert!(SearchText::new("strasse").equals("Straße "));
        assert!(SearchText::new("Save...").equals("save…"));
        assert!(!SearchText::new("zoe").is_in("Zoë"));
    }
}
