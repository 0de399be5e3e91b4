//! Regular expressions from agents, and the lines that match one.

use std::time::{Duration, Instant};

use aipm_client::api::ReadWindow;
use aipm_client::{Error, ErrorKind, Result};
use regex::{Regex, RegexBuilder};

use crate::util::{blocking, composed};

const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Of a longer line, only the part around the match is given.
const MAX_LINE_BYTES: usize = 1000;
const LEAD_BYTES: usize = 200;

/// `argument` names it in an error.
pub(super) async fn pattern(argument: &'static str, text: &str) -> Result<Regex> {
    let mut builder = RegexBuilder::new(&composed(text));
    let build = move || {
        builder.case_insensitive(true).size_limit(4 << 20).build().map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            let message = format!("`{argument}` is not a valid regular expression: {cause}");
            Error::new(ErrorKind::InvalidParams, message).with_next_action(
                "Correct it: there is no look-around or backreference, and a backslash makes a sign literal.",
            )
        })
    };
    blocking(build).await
}

#[derive(Clone)]
pub(super) struct Grep {
    pattern: Regex,
    context: usize,
}

impl Grep {
    pub(super) async fn of(request: &ReadWindow) -> Result<Option<Self>> {
        let Some(text) = &request.grep else { return Ok(None) };
        let context = request.context.unwrap_or(0) as usize;
        Ok(Some(Self { pattern: pattern("grep", text).await?, context }))
    }

    /// The matching lines with their context, `--` between the groups, and how many match.
    pub(super) async fn apply(&self, lines: Vec<String>) -> Result<(Vec<String>, u64)> {
        let grep = self.clone();
        blocking(move || grep.search(&lines)).await
    }

    fn search(&self, lines: &[String]) -> Result<(Vec<String>, u64)> {
        let began = Instant::now();
        let (mut kept, mut matches, mut next) = (Vec::new(), 0, 0);
        for (at, line) in lines.iter().enumerate() {
            if began.elapsed() > TIME_LIMIT {
                return Err(Error::new(ErrorKind::LimitReached, "`grep` took too long")
                    .with_next_action("Use a simpler pattern."));
            } else if self.pattern.is_match(&composed(line)) {
                let from = at.saturating_sub(self.context).max(next);
                kept.extend(
                    (self.context > 0 && matches > 0 && from > next).then(|| "--".to_owned()),
                );
                next = lines.len().min(at + self.context + 1);
                kept.extend(lines[from..next].iter().map(|line| self.excerpt(line)));
                matches += 1;
            }
        }
        Ok((kept, matches))
    }

    fn excerpt(&self, line: &str) -> String {
        let line = composed(line);
        let found = self.pattern.find(&line).filter(|_| line.len() > MAX_LINE_BYTES);
        let start =
            line.floor_char_boundary(found.map_or(0, |it| it.start().saturating_sub(LEAD_BYTES)));
        let end = line.floor_char_boundary(start + MAX_LINE_BYTES);
        let dots = |is_cut| if is_cut { "…" } else { "" };
        [dots(start > 0), &line[start..end], dots(end < line.len())].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_that_touch_are_joined_and_a_long_line_is_cut_around_its_match() {
        let grep = Grep { pattern: Regex::new("E").unwrap(), context: 1 };
        let (kept, matches) = grep
            .search(&"a E b E c d e E".split(' ').map(String::from).collect::<Vec<_>>())
            .unwrap();
        assert_eq!((kept.join(" ").as_str(), matches), ("a E b E c -- e E", 3));
        assert_eq!(
            grep.excerpt(&format!("{}E", "é".repeat(5000))),
            format!("…{}E", "é".repeat(100))
        );
    }
}
