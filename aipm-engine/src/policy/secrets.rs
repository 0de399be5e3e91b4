//! Keeps secrets on a command line from reaching a model.

use std::sync::LazyLock;

use regex::Regex;

const MAX_LINE_BYTES: usize = 16 << 10;
const SECRET_NAME: &str =
    r"[\w.-]*(?:pass|passw(?:or)?d|passphrase|pwd|token|secret|key|credentials?|auth)";

#[expect(clippy::expect_used, reason = "the patterns are constants")]
fn pattern(text: &str) -> Regex {
    Regex::new(&text.replace("NAME", SECRET_NAME)).expect("a valid pattern")
}

/// A whole argument, after which the next one is the secret.
static FLAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)^--?NAME$"));
/// A whole argument, whose value may hold spaces.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)^NAME="));
/// Inside an argument: a shell's script, a URL or a header.
static INSIDE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"((?i-u:NAME=|\s--?NAME\s+|\bbearer\s+|\bauthorization:\s*\w+\s+|[\w-]*(?:key|token):\s+))"#,
        r#"(?:"[^"]*"|'[^']*'|[^ &"']+)|(://[^/:@ ]*:)[^/@ ]+(@)"#,
    ))
});

/// The arguments as one line, with the values of password, token and key flags as `***`.
pub(crate) fn masked_command_line(words: &[String]) -> String {
    let mut line = String::new();
    let mut after_flag = false;
    for word in words {
        if !line.is_empty() {
            line.push(' ');
        }
        if after_flag && !word.starts_with("--") {
            line.push_str("***");
        } else if let Some(name) = ASSIGNMENT.find(word) {
            line.extend([name.as_str(), "***"]);
        } else {
            line.push_str(&INSIDE.replace_all(word, "$1$2***$3"));
        }
        after_flag = FLAG.is_match(word);
        if line.len() > MAX_LINE_BYTES {
            line.truncate(line.floor_char_boundary(MAX_LINE_BYTES));
            return line + "…";
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_and_the_rest_is_not() {
        for (words, line) in [
            (&["db", "--password", "a b", "-v"][..], "db --password *** -v"),
            (&["db", "--API-Key=a b", "--keyboard=us"], "db --API-Key=*** --keyboard=us"),
            (&["env", "GH_TOKEN=x", "--no-auth", "--fast"], "env GH_TOKEN=*** --no-auth --fast"),
            (&["sh", "-c", "up --token 'a b' --secret=c d"], "sh -c up --token *** --secret=*** d"),
            (&["get", "https://me:pw@host/?key=x&q=1"], "get https://me:***@host/?key=***&q=1"),
            (&["curl", "-H", "Authorization: Basic x"], "curl -H Authorization: Basic ***"),
            (&["ffmpeg", "-i", "monkey.mp4"], "ffmpeg -i monkey.mp4"),
        ] {
            assert_eq!(
                masked_command_line(&words.iter().map(|&word| word.into()).collect::<Vec<_>>()),
                line
            );
        }
    }
}
