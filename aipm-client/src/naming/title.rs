//! Which window or terminal a title means.

use super::fold;

/// A title that is asked for, or a part of one. Letter case and Unicode form do not matter.
#[derive(Clone, Debug)]
pub struct Title(String);

impl Title {
    /// From the text as it was given.
    pub fn new(text: &str) -> Self {
        Self(fold(text))
    }

    /// Whether the text is all of `title`, but for the white space around them.
    pub fn is_all_of(&self, title: &str) -> bool {
        fold(title).trim() == self.0.trim()
    }

    /// The items whose whole title it is, or else those whose title contains it, in their order.
    pub fn choose<T>(&self, mut items: Vec<T>, title_of: impl Fn(&T) -> &str) -> Vec<T> {
        if items.iter().any(|item| self.is_all_of(title_of(item))) {
            items.retain(|item| self.is_all_of(title_of(item)));
        } else {
            items.retain(|item| fold(title_of(item)).contains(&self.0));
        }
        items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_title_wins_over_a_part() {
        let choose = |text| Title::new(text).choose(vec!["Save as", "save", "Open"], |title| title);
        assert_eq!(choose("Save"), ["save"]);
        assert_eq!(choose("sav"), ["Save as", "save"]);
        assert_eq!(choose(" a"), ["Save as"]);
    }
}
