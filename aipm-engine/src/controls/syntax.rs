//! The `key = value` lines of the control files, as people and their editors save them.

use crate::matching::fold;

pub(super) const VERSION: &str = "1";

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

/// A line that is neither blank nor a comment.
#[derive(Debug)]
pub(super) struct Line<'a> {
    /// In lower case.
    pub(super) key: String,
    pub(super) values: Result<Vec<&'a str>, &'static str>,
}

/// Text with `\n` line ends, from UTF-8, UTF-16 or Latin-1.
pub(super) fn decode(bytes: &[u8]) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => utf16(u16::from_be_bytes),
        _ => str::from_utf8(bytes)
            .map_or_else(|_| bytes.iter().copied().map(char::from).collect(), str::to_owned),
    };
    text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{feff}', '\u{200b}', '\u{1a}'], "")
}

pub(super) fn parse(line: &str) -> Option<Line<'_>> {
    let line = line.trim();
    if line.is_empty() || line.starts_with(['#', ';']) {
        return None;
    }
    let key_end = line.find(|c: char| c == '=' || c == ':' || c.is_whitespace());
    let (key, rest) = line.split_at(key_end.unwrap_or(line.len()));
    let rest = rest.trim_start();
    Some(Line {
        key: key.to_lowercase(),
        values: values(rest.strip_prefix(['=', ':']).unwrap_or(rest)),
    })
}

/// Reads `one, "two; quoted"  # comment`. A comma separates even inside quotes, where a list is
/// far more likely than a name that has one.
fn values(mut rest: &str) -> Result<Vec<&str>, &'static str> {
    let mut values = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
        if rest.is_empty() || rest.starts_with(['#', ';']) {
            return Ok(values);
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
        rest = after;
    }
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

/// Refuses what cannot be the name of an executable or a Flatpak id.
pub(crate) fn check_app_name(name: &str) -> Result<(), &'static str> {
    match name {
        _ if name.trim().is_empty() => Err("the app's name is missing"),
        _ if name.contains('/') => Err("give the app's name without its folder"),
        _ if name.contains('*') => Err("there are no wildcards: name each app"),
        _ if name.contains(|c: char| c == '"' || c == ',' || c.is_control()) => {
            Err("an app's name cannot hold a comma, a double quote or a control character")
        }
        _ => Ok(()),
    }
}
