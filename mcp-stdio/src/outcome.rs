//! A call's result or failure, and its JSON form.

use rmcp::model::CallToolResult;
use serde_json::{Value, json};

pub(crate) type Outcome = Result<Value, Failure>;

/// A failed call, with what a model needs to recover from it.
#[derive(Clone, Debug)]
pub struct Failure {
    code: String,
    message: String,
    next_action: String,
    extra: Vec<(String, Value)>,
}

impl Failure {
    /// `code` is stable and for programs, `message` names the cause, and `next_action` says what
    /// to do about it.
    pub fn new(
        code: impl Into<String>,
        message: impl Into<String>,
        next_action: impl Into<String>,
    ) -> Self {
        Self {
            code: code.into(),
            message: message.into(),
            next_action: next_action.into(),
            extra: Vec::new(),
        }
    }

    /// Adds a field. It never replaces `ok`, `code`, `message` or `next_action`.
    #[must_use]
    pub fn with(self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.with_all([(name.into(), value.into())])
    }

    /// Adds several fields, such as those of an upstream error's body.
    #[must_use]
    pub fn with_all(mut self, fields: impl IntoIterator<Item = (String, Value)>) -> Self {
        self.extra.extend(fields);
        self
    }

    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(
            "internal_error",
            format!("The server has a bug: {cause}"),
            "Other calls still work. Check what took effect before you repeat this one.",
        )
    }

    pub(crate) fn code(&self) -> &str {
        &self.code
    }

    fn add_to(self, mut body: Value) -> Value {
        body["code"] = self.code.into();
        body["message"] = self.message.into();
        body["next_action"] = self.next_action.into();
        for (name, value) in self.extra {
            if body.get(&name).is_none() {
                body[name] = value;
            }
        }
        body
    }
}

/// See [`Server::enveloped`](crate::Server::enveloped).
#[derive(Clone, Copy, Debug)]
pub(crate) enum Layout {
    Flat,
    Envelope,
}

impl Layout {
    pub(crate) fn render(self, outcome: Outcome, ignored: Vec<String>) -> CallToolResult {
        self.body(outcome, ignored)
            .map_or_else(CallToolResult::structured_error, CallToolResult::structured)
    }

    pub(crate) fn body(self, outcome: Outcome, ignored: Vec<String>) -> Result<Value, Value> {
        let finish = if outcome.is_ok() { Ok } else { Err };
        let mut body = match (self, outcome) {
            (Self::Flat, Ok(object @ Value::Object(_))) => object,
            (Self::Flat, Ok(other)) => json!({ "result": other }),
            (Self::Flat, Err(failure)) => failure.add_to(json!({ "ok": false })),
            (Self::Envelope, Ok(result)) => json!({ "ok": true, "result": result }),
            (Self::Envelope, Err(failure)) => {
                json!({ "ok": false, "error": failure.add_to(json!({})) })
            }
        };
        if !ignored.is_empty() {
            body["ignored_arguments"] = ignored.into();
        }
        shorten_numbers(&mut body);
        finish(body)
    }
}

/// `5` for both `5` and `5.0`.
pub(crate) fn as_integer(value: &Value) -> Option<Value> {
    const MAX_EXACT_INTEGER: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    if value.is_i64() || value.is_u64() {
        return Some(value.clone());
    }
    let n = value.as_f64().filter(|n| n.fract() == 0.0 && n.abs() <= MAX_EXACT_INTEGER)?;
    Some((n as i64).into())
}

/// Writes `5.0` as `5`, which is the same JSON in a third of the tokens.
fn shorten_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(shorten_numbers),
        Value::Object(fields) => fields.values_mut().for_each(shorten_numbers),
        Value::Number(_) => *value = as_integer(value).unwrap_or_else(|| value.take()),
        _ => {}
    }
}
