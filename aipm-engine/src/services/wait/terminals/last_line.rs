//! What a terminal's last line says of a shell that waits for input.

use crate::platform::Job;

const PROMPT_ENDS: [char; 4] = ['$', '#', '%', '>'];
/// In lower case.
const QUESTION_ENDS: [&str; 4] = [":", "?", "y/n]", "y/n)"];
const FISH_QUESTION: &str = "read>";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LastLine {
    Prompt,
    Question,
    /// It ends as a question does, but it recurs as a prompt does.
    Either,
    Other,
}

impl LastLine {
    pub(super) fn of(shown: &[String]) -> Self {
        let Some((last, earlier)) = shown.split_last() else { return Self::Other };
        let lower = last.to_lowercase();
        let asks = lower == FISH_QUESTION || QUESTION_ENDS.iter().any(|end| lower.ends_with(end));
        if !asks {
            return if last.ends_with(PROMPT_ENDS) { Self::Prompt } else { Self::Other };
        }
        // A question follows a command, and that was typed at a prompt which looks different.
        let first_word = last.split(' ').next().unwrap_or_default();
        let recurs = earlier.iter().any(|line| line.starts_with(first_word));
        if recurs || earlier.is_empty() { Self::Either } else { Self::Question }
    }

    /// Settles what the processes leave open. To them, `read -e` looks just like the prompt.
    pub(super) fn settle(self, by_processes: Job) -> Job {
        match (by_processes, self) {
            (Job::MaybeAtPrompt, Self::Prompt) => Job::AtPrompt(None),
            (Job::MaybeAtPrompt, _) | (Job::AtPrompt(_), Self::Question) => Job::Running,
            (job, _) => job,
        }
    }
}
