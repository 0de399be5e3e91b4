//! How well one name fits what was asked for.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// What stands between the levels of a path, as in `Edit > Copy`.
pub const LEVEL_SEPARATOR: &str = " > ";

/// A text without its letter case and its Unicode form.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Through upper case, so that ß meets SS and ς meets σ.
    text.nfkd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}

/// How well a name fits what was asked for, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Fit {
    /// It has the text inside a word or a number, as "Unsubscribe" has `subscribe`.
    InsideWord,
    /// It has the text as whole words, as "Don't Save" has `save`.
    Words,
    /// It begins with those words, as "Save as" does with `save`.
    Beginning,
    /// It is the text without its trailing `…` or `:`.
    Shortened,
    /// It is the text and a trailing `…` or `:`.
    Extended,
    /// It is the text.
    Identical,
}

impl Fit {
    /// Whether the name is the text, but for a trailing `…` or `:`.
    pub fn is_exact(self) -> bool {
        self >= Self::Shortened
    }
}

/// A name that is asked for. Letter case, Unicode form and the amount of white space do not matter.
#[derive(Clone, Debug)]
pub struct Name(String);

impl Name {
    /// From the text as it was given.
    pub fn new(text: &str) -> Self {
        Self(normal_form(text))
    }

    /// `None` when `name` does not have the text at all.
    pub fn fit(&self, name: &str) -> Option<Fit> {
        fit(&self.0, &normal_form(name))
    }

    /// Whether it may be a path, such as `Edit > Copy`.
    pub fn is_path(&self) -> bool {
        self.0.contains(LEVEL_SEPARATOR)
    }

    /// How well it fits as a path. `levels` are the names of what holds a control, outermost first,
    /// and then its own. A path may leave out levels at its start, but none in between.
    pub fn fit_path(&self, levels: &[impl AsRef<str>]) -> Option<Fit> {
        let wanted: Vec<_> = self.0.split(LEVEL_SEPARATOR).collect();
        // A level's own name may hold the separator.
        let levels: Vec<_> = levels.iter().map(|level| normal_form(level.as_ref())).collect();
        let levels: Vec<_> = levels.iter().flat_map(|it| it.split(LEVEL_SEPARATOR)).collect();
        let skipped = levels.len().checked_sub(wanted.len()).filter(|_| self.is_path())?;
        let mut fits = wanted.iter().zip(&levels[skipped..]).map(|(text, name)| fit(text, name));
        let own = fits.next_back()??;
        let worst_above = fits.min()?.filter(|&fit| fit >= Fit::Beginning)?;
        let is_whole_path = skipped == 0 && worst_above.is_exact();
        Some(if is_whole_path { own } else { own.min(Fit::Beginning) })
    }
}

fn normal_form(text: &str) -> String {
    fold(text).replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn fit(text: &str, name: &str) -> Option<Fit> {
    let bare = |text| str::trim_end_matches(text, "...").trim_end_matches(':').trim_end();
    if name == text {
        return Some(Fit::Identical);
    } else if bare(name) == bare(text) && !bare(name).is_empty() {
        return Some(if name.starts_with(text) { Fit::Extended } else { Fit::Shortened });
    }
    let fit_at = |(start, _)| {
        let end = start + text.len();
        if text.is_empty() || cuts_a_word(name, start) || cuts_a_word(name, end) {
            return Fit::InsideWord;
        }
        // An icon may come first. In Japanese an ending may follow that says "not": 保存しない.
        let is_first = !name[..start].contains(char::is_alphanumeric);
        let is_inflected = name[end..].starts_with(|c| matches!(c, 'ぁ'..='ゟ'));
        if is_first && !is_inflected { Fit::Beginning } else { Fit::Words }
    };
    name.match_indices(text).map(fit_at).max()
}

/// "Non-smoking", "Can't" and "1,000" are one word each.
fn cuts_a_word(name: &str, at: usize) -> bool {
    let (mut before, mut after) = (name[..at].chars().rev(), name[at..].chars());
    let (Some(left), Some(right)) = (before.next(), after.next()) else { return false };
    let joins = |first: char, sign: char, second: char| match sign {
        '-' | '‐' | '\'' => is_letter(first) && is_letter(second),
        '.' | ',' | ':' => first.is_numeric() && second.is_numeric(),
        _ => false,
    };
    let is_in_word = |c: char| is_letter(c) || c.is_numeric();
    is_in_word(left) && is_in_word(right)
        || before.next().is_some_and(|first| joins(first, left, right))
        || after.next().is_some_and(|second| joins(left, right, second))
}

/// False in Thai, Khmer, Chinese, Japanese and the like, where a word may begin anywhere.
fn is_letter(c: char) -> bool {
    let has_no_spaces = matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..='\u{9fff}' | '\u{20000}'..);
    (c.is_alphabetic() || is_combining_mark(c)) && !has_no_spaces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_rank_from_identical_to_inside_a_word() {
        for (text, name, fit) in [
            ("strasse", "Straße ", Fit::Identical),
            ("ZOE\u{308}", "Zoë", Fit::Identical),
            ("Don't save...", "Don’t\n\u{a0}Save…", Fit::Identical),
            ("Save as", "Save As…", Fit::Extended),
            ("Name:", "Name", Fit::Shortened),
            ("Save", "Save (Ctrl+S)", Fit::Beginning),
            ("Save", "💾 Save", Fit::Beginning),
            ("保存", "保存文档", Fit::Beginning),
            ("Delete file", "Delete file-1.txt", Fit::Beginning),
            ("Save", "Don't Save", Fit::Words),
            ("保存", "不保存", Fit::Words),
            ("保存", "保存しない", Fit::Words),
            ("Subscribe", "Unsubscribe", Fit::InsideWord),
            ("Book", "Bookmark", Fit::InsideWord),
            ("smoking", "Non-smoking", Fit::InsideWord),
            ("Can", "Can't attend", Fit::InsideWord),
            ("Delete row 1", "Delete row 12", Fit::InsideWord),
            ("Pay $1", "Pay $1,000", Fit::InsideWord),
            ("5", "0.5", Fit::InsideWord),
            ("सह", "सहेजें", Fit::InsideWord),
            (" ", "Save", Fit::InsideWord),
        ] {
            assert_eq!(Name::new(text).fit(name), Some(fit), "{text} in {name}");
        }
        assert_eq!(Name::new("zoe").fit("Zoë"), None);
    }

    #[test]
    fn a_path_skips_no_level_and_is_exact_only_from_the_top() {
        let levels = ["Edit", "Select Same", "Fill…"];
        for (text, fit) in [
            ("edit > select same > fill", Some(Fit::Extended)),
            ("Edit > Select > Fill", Some(Fit::Beginning)),
            ("Select Same > Fill", Some(Fit::Beginning)),
            ("Same > Fill", None),
            ("Edit > Fill", None),
            ("App > Edit > Select Same > Fill", None),
            ("Fill", None),
        ] {
            assert_eq!(Name::new(text).fit_path(&levels), fit, "{text}");
        }
        assert_eq!(Name::new("Sort > a > b").fit_path(&["Sort", "a > b"]), Some(Fit::Identical));
    }
}
