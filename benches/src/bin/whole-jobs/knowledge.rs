//! The rule that a script looks before it names anything.

use e2e::Value;
use regex::Regex;

/// Arguments that hold a tool's own vocabulary, or a key.
const VOCABULARY: [&str; 16] = [
    "action",
    "button",
    "delivery_mode",
    "direction",
    "format",
    "held",
    "input_route",
    "intent",
    "key",
    "keys",
    "kind",
    "modifiers",
    "role",
    "snapshot_format",
    "tool",
    "type",
];
/// Arguments that hold JavaScript. Names and texts stand in single quotes, vocabulary in backticks.
const PROGRAMS: [&str; 3] = ["code", "function", "script"];

/// Values that the tools' descriptions teach.
const STATES: &str = "true false latest";

/// All that an agent has been told or shown.
pub(crate) struct Knowledge(String);

impl Knowledge {
    pub(crate) fn new(goal: &str, common: &[&str]) -> Self {
        Self(format!("{goal}\n{}\n{STATES}\n", common.join("\n")))
    }

    pub(crate) fn learn(&mut self, reply: &str) {
        self.0.push_str(reply);
    }

    /// The texts in a call's arguments that the agent could not have known, in that letter case.
    pub(crate) fn guesses<'a>(&self, key: &str, value: &'a Value) -> Vec<&'a str> {
        let texts = match value {
            _ if VOCABULARY.contains(&key) => Vec::new(),
            Value::Object(all) => all.iter().flat_map(|(key, it)| self.guesses(key, it)).collect(),
            Value::Array(all) => all.iter().flat_map(|it| self.guesses(key, it)).collect(),
            Value::String(program) if PROGRAMS.contains(&key) => quoted(program, '\''),
            Value::String(selector) if key == "selector" => quoted(selector, '"'),
            Value::String(line) if key == "do" => values_of_step(line),
            Value::String(text) => vec![text.as_str()],
            _ => Vec::new(),
        };
        texts.into_iter().filter(|text| !self.0.contains(text.trim())).collect()
    }
}

/// The values in one of aipm's lines, but for those that are vocabulary.
fn values_of_step(line: &str) -> Vec<&str> {
    let word = Regex::new(r#"(?:([a-z_]+)=)?(?:'([^']*)'|"([^"]*)"|(\S+))"#).expect("it is valid");
    let first_name = if line.starts_with("press ") { "key" } else { "" };
    let values = word.captures_iter(line).skip(1).filter_map(|groups| {
        let name = groups.get(1).map_or(first_name, |name| name.as_str());
        groups.iter().skip(2).flatten().next().filter(|_| !VOCABULARY.contains(&name))
    });
    values.map(|value| value.as_str()).collect()
}

fn quoted(text: &str, quote: char) -> Vec<&str> {
    text.split(quote).skip(1).step_by(2).collect()
}

#[cfg(test)]
mod tests {
    use e2e::json;

    use super::*;

    #[test]
    fn a_name_is_a_guess_until_it_has_been_seen() {
        let mut knowledge = Knowledge::new("save it as a.txt", &[]);
        let call = json!({
            "steps": [{"intent": "type", "name_contains": "Name", "text": "a.txt"}],
            "do": ["press f2", "click 'Save as' role=Button within=Files"],
            "selector": r#"button[name="Save"]"#,
            "script": "await app.click({role: `button`, name: 'Cancel'})",
        });
        let mut guesses = knowledge.guesses("", &call);
        guesses.sort_unstable();
        assert_eq!(guesses, ["Cancel", "Files", "Name", "Save", "Save as"]);
        knowledge.learn("Edit 'Name', Button 'Save as', Button 'Cancel', Files");
        assert!(knowledge.guesses("", &call).is_empty());
    }
}
