//! The `key = value` lines of the settings files, as people and their editors save them.

use crate::util::fold;

pub(super) const VERSION: &str = "1";

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

/// A line that is neither blank nor a comment.
#[derive(Debug)]
pub(super) struct Line<'a> {
    /// In lower case.
    pub(super) key: String,
    pub(super) values: Result<Vec<&'a str>, &'static str>,
    /// Whether a name to hide had spaces and no quotes, so that its words were added to `values`.
    pub(super) was_split: bool,
    /// What follows the values, from its `#` or `;` on.
    pub(super) comment: &'a str,
}

pub(super) fn parse(line: &str) -> Option<Line<'_>> {
    let line = line.trim();
    if line.is_empty() || line.starts_with(['#', ';']) {
        return None;
    }
    let key_end = line.find(|c: char| c == '=' || c == ':' || c.is_whitespace());
    let (key, rest) = line.split_at(key_end.unwrap_or(line.len()));
    let rest = rest.trim_start();
    let (key, rest) = (key.to_lowercase(), rest.strip_prefix(['=', ':']).unwrap_or(rest));
    // Hiding too much is safe, and allowing too much is not.
    let split = (key == "hide").then(|| values(rest, true));
    let whole = values(rest, false);
    let was_split = split.as_ref().is_some_and(|split| *split != whole);
    let read = split.unwrap_or(whole);
    let comment = read.as_ref().map_or("", |(_, comment)| comment);
    Some(Line { key, values: read.map(|(values, _)| values), was_split, comment })
}

/// Reads `one, "two; quoted"  # comment`. A comma separates even inside quotes, where a list is
/// far more likely than a name that has one.
fn values(mut rest: &str, add_words: bool) -> Result<(Vec<&str>, &str), &'static str> {
    let mut values = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        if rest.is_empty() || rest.starts_with(['#', ';']) {
            return Ok((values, rest));
        }
        let quoted =
            QUOTES.iter().find_map(|&(open, close)| Some((rest.strip_prefix(open)?, close)));
        let (value, after) = match quoted {
            Some((inside, close)) => inside.split_once(close).ok_or("a quote is not closed")?,
            None => rest.split_at(rest.find([',', '#', ';']).unwrap_or(rest.len())),
        };
        // Half of `a#b` or `a;b` may be the name of another app.
        if after.starts_with(['#', ';']) && quoted.is_none() && value.trim_end() == value {
            return Err("put a space before a comment, and commas between names");
        }
        values.extend(value.split(',').map(str::trim).filter(|value| !value.is_empty()));
        if add_words && quoted.is_none() && value.trim().contains(char::is_whitespace) {
            values.extend(value.split_whitespace().map(|word| word.trim_matches(is_quote)));
            values.retain(|value| !value.is_empty());
        }
        rest = after;
    }
}

fn is_quote(c: char) -> bool {
    QUOTES.iter().any(|&(open, close)| c == open || c == close)
}

pub(super) fn write(key: &str, values: &[&str]) -> String {
    let plain = |c: char| c.is_alphanumeric() || "._-+".contains(c);
    let quote = |&v: &&str| if v.chars().all(plain) { v.to_owned() } else { format!("\"{v}\"") };
    format!("{key} = {}", values.iter().map(quote).collect::<Vec<_>>().join(", "))
}

pub(super) fn switch(word: &str) -> Option<bool> {
    match &*fold(word) {
        "on" | "true" | "yes" | "1" => Some(true),
        "off" | "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// An app's name as settings compare it: folded, and without the `.exe` of a system that has one.
pub(super) fn app_key(name: &str) -> String {
    let name = fold(name);
    name.strip_suffix(std::env::consts::EXE_SUFFIX).unwrap_or(&name).to_owned()
}

/// Refuses what cannot be the name of an executable or a Flatpak id.
pub(crate) fn check_app_name(name: &str) -> Result<(), &'static str> {
    match name {
        _ if name.trim().is_empty() => Err("the app's name is missing"),
        _ if name.contains(std::path::is_separator) => {
            Err("give the app's name without its folder")
        }
        _ if name.contains('*') => Err("there are no wildcards: name each app"),
        _ if name.contains(|c: char| c == '"' || c == ',' || c.is_control()) => {
            Err("an app's name cannot hold a comma, a double quote or a control character")
        }
        _ => Ok(()),
    }
}
