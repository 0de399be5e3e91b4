//! A list of steps that is written in lines, or was saved as a job, gets a reply that is as short.

use aipm_client::api::{RunJob, Steps};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::Error;
use serde_json::{Map, Value, json};

type Object = Map<String, Value>;

/// The arguments of `ui_steps`.
#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "Object")]
#[schemars(with = "Listed")]
pub(crate) enum StepsCall {
    Objects(Steps),
    Lines(Steps),
    Job(RunJob),
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct Listed {
    #[serde(flatten)]
    steps: Steps,
    job: Option<String>,
}

impl TryFrom<Object> for StepsCall {
    type Error = serde_json::Error;

    fn try_from(mut arguments: Object) -> Result<Self, Self::Error> {
        // Models send an empty value for what they mean to leave out.
        arguments.retain(|_, value| ![json!(""), json!([]), json!({})].contains(value));
        let has = |name| arguments.contains_key(name);
        match (has("job"), has(Steps::LINES)) {
            (true, _) if ["steps", Steps::LINES, "save_as"].into_iter().any(has) => {
                Err(Error::custom("`job` has its own steps, and is saved already"))
            }
            (true, _) => RunJob::deserialize(arguments).map(Self::Job),
            (_, true) => Steps::deserialize(arguments).map(Self::Lines),
            _ => Steps::deserialize(arguments).map(Self::Objects),
        }
    }
}

/// Files what each step gave under its number, without what goes without saying.
pub(crate) fn shorten(reply: &mut Object) {
    let Some(Value::Array(results)) = reply.shift_remove("results") else { return };
    for result in results {
        let Value::Object(mut result) = result else { continue };
        let step = result.remove("step").unwrap_or_default();
        let Some(Value::Object(fields)) = result.into_values().next() else { continue };
        let tells = |field, words: &Value| {
            let told = fields.get(field).and_then(Value::as_str);
            told.zip(words.as_str()).is_some_and(|(told, words)| told.contains(words))
        };
        drop_from(reply, "announced", |line| tells("text", line) || tells("line", line));
        // A read names the dialog that blocks its window.
        drop_from(reply, "opened", |dialog| tells("note", &dialog["title"].to_string().into()));
        reply.insert(step.to_string(), essence(fields));
    }
}

fn drop_from(reply: &mut Object, list: &str, is_told: impl Fn(&Value) -> bool) {
    let Some(Value::Array(items)) = reply.get_mut(list) else { return };
    items.retain(|item| !is_told(item));
    if items.is_empty() {
        reply.shift_remove(list);
    }
}

/// A text that is all of it stands alone.
fn essence(mut fields: Object) -> Value {
    let says_more = ["line", "title", "element"].iter().any(|name| fields.contains_key(*name));
    // Only a terminal is read again from where a list left off.
    let is_terminal = fields.contains_key("source");
    fields.retain(|name, value| match name.as_str() {
        "ok" | "satisfied" | "chars" | "nodes" => false,
        "truncated" => *value == true,
        "matches" => *value == 0,
        "condition" => !says_more,
        "cursor" => is_terminal,
        _ => true,
    });
    let text = ["text", "outline", "line"].iter().find_map(|name| fields.get(*name));
    text.filter(|_| fields.len() == 1).cloned().unwrap_or_else(|| fields.into())
}
