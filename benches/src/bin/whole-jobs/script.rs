//! The scripts in `benches/jobs`: a file for each job, with a `[section]` for each server.
//!
//! | a line | does |
//! |---|---|
//! | `TOOL {ARGUMENTS}` | makes a call; lines that start with a space continue it |
//! | `let NAME = REGEX` | keeps the first group of a match in the last reply, for later use as `$NAME` |
//! | `repeat until TEXT` | makes the last call again, every 2 s, until its reply holds the text |
//! | `cannot REASON` | stands alone, where the server cannot do the job |
//! | `# COMMENT` | |
//!
//! The section `[shell]` has command lines instead, and `[saved]` the list that is kept as a job.

use std::collections::BTreeMap;
use std::time::Duration;

use e2e::{Value, workspace};
use regex::Regex;

use crate::agent::Agent;

/// How long a polling agent leaves between looks: about one turn of a model.
const POLL: Duration = Duration::from_secs(2);
const MAX_POLLS: usize = 30;

/// The lines of a server's script for a job, without comments, and with each call on one line.
/// `None` where the server cannot do the job.
pub(crate) fn load(job: &str, server: &str) -> Option<Vec<String>> {
    let path = workspace().join(format!("benches/jobs/{job}.txt"));
    let file = std::fs::read_to_string(path).expect("each job has a file of scripts");
    Some(section(&file, server)).filter(|it| !it.iter().any(|line| line.starts_with("cannot ")))
}

fn section(file: &str, server: &str) -> Vec<String> {
    let heading = format!("[{server}]");
    let file = file.replace("\n ", " ");
    let lines = file.lines().skip_while(|line| *line != heading).skip(1);
    lines
        .take_while(|line| !line.starts_with('['))
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(str::to_owned)
        .collect()
}

/// Has an agent follow a script, a line at a time.
pub(crate) struct Player<'a> {
    agent: &'a mut Agent,
    variables: BTreeMap<String, String>,
    call: (String, Value),
    reply: String,
}

impl<'a> Player<'a> {
    pub(crate) fn new(agent: &'a mut Agent) -> Self {
        Self { agent, variables: BTreeMap::new(), call: Default::default(), reply: String::new() }
    }

    pub(crate) fn play(&mut self, line: &str) -> Result<(), String> {
        if let Some((name, pattern)) = line.strip_prefix("let ").and_then(|it| it.split_once(" = "))
        {
            self.keep(name, pattern)
        } else if let Some(text) = line.strip_prefix("repeat until ") {
            self.repeat_until(text)
        } else {
            let (tool, arguments) = line.split_once(' ').ok_or("a call needs arguments")?;
            let arguments = self.fill_in(arguments).parse().map_err(|error| format!("{error}"))?;
            self.call = (tool.to_owned(), arguments);
            self.call()
        }
    }

    fn call(&mut self) -> Result<(), String> {
        self.reply = self.agent.call(&self.call.0, &self.call.1)?;
        Ok(())
    }

    fn keep(&mut self, name: &str, pattern: &str) -> Result<(), String> {
        let pattern = Regex::new(pattern).map_err(|error| error.to_string())?;
        let found = pattern.captures(&self.reply).and_then(|groups| groups.get(1));
        let found = found.ok_or("the last reply has no match")?;
        self.variables.insert(format!("${name}"), found.as_str().to_owned());
        Ok(())
    }

    fn repeat_until(&mut self, text: &str) -> Result<(), String> {
        for _ in 0..MAX_POLLS {
            if self.reply.contains(text) {
                return Ok(());
            }
            self.agent.pause(POLL);
            self.call()?;
        }
        Err("the text never came".into())
    }

    fn fill_in(&self, arguments: &str) -> String {
        // Backwards, so that `$name` is replaced before `$n`.
        let variables = self.variables.iter().rev();
        variables.fold(arguments.to_owned(), |text, (name, value)| text.replace(name, value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_is_one_servers_calls() {
        let file = "[a]\nlook {}\n\n[b]\n# why\nact {\"steps\":\n [1]}\nlook {}\n\n[c]\nlook {}\n";
        assert_eq!(section(file, "b"), ["act {\"steps\": [1]}", "look {}"]);
        assert!(section(file, "d").is_empty());
    }
}
