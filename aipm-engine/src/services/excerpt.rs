//! From the lines that were read to the text of a reply: `grep`, `tail_lines` and `max_chars`.

use aipm_client::Result;
use aipm_client::api::{ReadWindow, WindowText};

use super::grep::Grep;
use crate::terminal::join_lines;
use crate::util::{Keep, cut, joined};

pub(super) struct Excerpt<'a> {
    request: &'a ReadWindow,
    grep: Option<Grep>,
    keep: Keep,
    lines: Vec<String>,
    matches: u64,
    /// How many lines are new, if `tail_lines` left some of them out.
    all_new: Option<usize>,
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(request: &'a ReadWindow, grep: Option<Grep>, is_terminal: bool) -> Self {
        // Of many errors, the first is the cause.
        let wants_end =
            request.tail.is_some() || grep.is_none() && (is_terminal || request.since.is_some());
        let keep = if wants_end { Keep::End } else { Keep::Start };
        Self { request, grep, keep, lines: Vec::new(), matches: 0, all_new: None }
    }

    /// Adds a window's lines, or under a heading those of one of its panes.
    pub(super) async fn add(
        &mut self,
        heading: Option<String>,
        mut lines: Vec<String>,
        are_new: bool,
    ) -> Result<()> {
        if let Some(grep) = &self.grep {
            let matches;
            (lines, matches) = grep.apply(lines).await?;
            self.matches += matches;
        }
        let skipped = self.request.tail.map_or(0, |tail| lines.len().saturating_sub(tail as usize));
        if are_new && skipped > 0 {
            self.all_new = Some(lines.len());
        }
        self.lines.extend(heading.into_iter().chain(lines.drain(skipped..)));
        Ok(())
    }

    /// `missing` says why some text could not be read at all.
    pub(super) fn finish(self, missing: Option<String>) -> WindowText {
        let mut text = join_lines(&self.lines);
        let max_chars = self.request.max_chars.unwrap_or(ReadWindow::DEFAULT_MAX_CHARS) as usize;
        let next_action = match (cut(&mut text, max_chars, self.keep), self.keep, self.all_new) {
            (Some(all), Keep::Start, _) => Some(format!(
                "These are the first of {all} characters: raise `max_chars`, or use `tail_lines`."
            )),
            (Some(all), Keep::End, _) => {
                Some(format!("These are the last of {all} characters: raise `max_chars`."))
            }
            (.., Some(lines)) => {
                Some(format!("{lines} lines are new: use the same `since` without `tail_lines`."))
            }
            _ => None,
        };
        let next_action = joined([next_action, missing]);
        make!(WindowText {
            chars: text.chars().count() as u64,
            text,
            matches: self.grep.map(|_| self.matches),
            truncated: next_action.is_some(),
            next_action,
        })
    }
}
