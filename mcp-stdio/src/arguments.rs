//! Turns the sloppy values that models and hosts send into clean ones, or says what is wrong.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{
    outcome::{Failure, as_integer},
    schema::{Bounds, Field, Shape},
};

pub(crate) type Arguments = Map<String, Value>;

/// A message without its `"arguments": null`, or with its quoted arguments unquoted: `rmcp` would
/// refuse both. `None` if it needs no repair.
pub(crate) fn repair(line: &[u8]) -> Option<Vec<u8>> {
    let mut message: Value = serde_json::from_slice(line).ok()?;
    let sent = message.pointer_mut("/params/arguments").filter(|sent| !sent.is_object())?;
    *sent = match unquote(sent.take()) {
        Value::Null => Arguments::new().into(),
        other => other,
    };
    Some(format!("{message}\n").into_bytes())
}

/// Reads clean arguments as `A`, whose own checks may be stricter than its schema.
pub(crate) fn parse<A: DeserializeOwned>(fields: &[Field], clean: Arguments) -> Result<A, Failure> {
    serde_path_to_error::deserialize(&clean).map_err(|error| {
        let cause = error.inner().to_string();
        let name = match error.path().iter().next() {
            Some(_) => Some(error.path().to_string()),
            // The message already names an argument, and a guess could contradict it.
            None if fields.iter().any(|field| cause.contains(&format!("`{}`", field.name))) => None,
            None => find_bad_argument::<A>(fields, &clean, &cause),
        };
        invalid(match name {
            Some(name) => format!("`{name}` is not valid: {cause}"),
            None => format!("The arguments are not valid: {cause}"),
        })
    })
}

/// Serde loses the path inside a flattened field, so look for the argument without which the
/// error goes away.
fn find_bad_argument<A: DeserializeOwned>(
    fields: &[Field],
    clean: &Arguments,
    cause: &str,
) -> Option<String> {
    let mut optional = fields.iter().filter(|field| !field.required);
    let bad = optional.find(|field| {
        let mut rest = clean.clone();
        rest.remove(&field.name);
        A::deserialize(&rest).err().is_none_or(|error| error.to_string() != cause)
    });
    bad.map(|field| field.name.clone())
}

fn invalid(message: String) -> Failure {
    Failure::new("invalid_params", message, "Correct the argument and call again.")
}

/// Checks `sent` against `fields`. Names that no field has are added to `ignored`, after `prefix`.
pub(crate) fn clean_object(
    fields: &[Field],
    mut sent: Arguments,
    prefix: &str,
    ignored: &mut Vec<String>,
) -> Result<Arguments, Failure> {
    let unknown = sent.keys().filter(|name| fields.iter().all(|field| field.name != **name));
    ignored.extend(unknown.map(|name| format!("{prefix}{name}")));

    let mut clean = Arguments::new();
    for Field { name, shape, required, is_checked, .. } in fields {
        let path = format!("{prefix}{name}");
        match sent.remove(name).filter(|value| !value.is_null()) {
            Some(value) if !is_checked => _ = clean.insert(name.clone(), unquote(value)),
            Some(value) => _ = clean.insert(name.clone(), coerce(shape, value, &path, ignored)?),
            None if *required => {
                return Err(invalid(format!("`{path}` is required: {}.", describe(shape))));
            }
            None => {}
        }
    }
    Ok(clean)
}

fn coerce(
    shape: &Shape,
    value: Value,
    path: &str,
    ignored: &mut Vec<String>,
) -> Result<Value, Failure> {
    let refuse = |shape| invalid(format!("`{path}` must be {}.", describe(shape)));
    let value = match shape {
        Shape::Text(_) | Shape::Choice(_) => quote(value),
        _ => unquote(value),
    };
    match (shape, value) {
        (Shape::Boolean, value @ Value::Bool(_)) => Ok(value),
        (Shape::Boolean, Value::String(word)) => {
            word.trim().to_lowercase().parse().map(Value::Bool).map_err(|_| refuse(shape))
        }
        (Shape::Integer { range, fits }, value) => match as_integer(&value).zip(value.as_f64()) {
            Some((whole, n)) if range.contains(n) && fits.contains(n) => Ok(whole),
            Some((_, n)) if range.contains(n) => {
                let range = Bounds { min: range.min.or(fits.min), max: range.max.or(fits.max) };
                Err(refuse(&Shape::Integer { range, fits: *fits }))
            }
            _ => Err(refuse(shape)),
        },
        (Shape::Number(range), value) if value.as_f64().is_some_and(|n| range.contains(n)) => {
            Ok(value)
        }
        (Shape::Text(length), Value::String(text))
            if length.contains(text.chars().count() as f64) =>
        {
            Ok(text.into())
        }
        (Shape::Choice(choices), Value::String(word)) => {
            let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(word.trim()));
            choice.map(|choice| choice.as_str().into()).ok_or_else(|| refuse(shape))
        }
        (Shape::List(item, count), Value::Array(values)) if count.contains(values.len() as f64) => {
            let coerce = |(i, value)| coerce(item, value, &format!("{path}[{i}]"), ignored);
            values.into_iter().enumerate().map(coerce).collect()
        }
        (Shape::Object(fields), Value::Object(sent)) => {
            clean_object(fields, sent, &format!("{path}."), ignored).map(Value::Object)
        }
        (Shape::Map, value @ Value::Object(_)) => Ok(value),
        _ => Err(refuse(shape)),
    }
}

/// A number as its text.
fn quote(value: Value) -> Value {
    match value {
        Value::Number(_) => as_integer(&value).unwrap_or(value).to_string().into(),
        other => other,
    }
}

/// Parses a string that holds JSON. Any other value is returned unchanged.
fn unquote(value: Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value)
}

/// What `shape` accepts, in words.
fn describe(shape: &Shape) -> String {
    let limits = |bounds: &Bounds, unit: &str| match (bounds.min, bounds.max) {
        (Some(min), Some(max)) => format!(" of {min} to {max}{unit}"),
        (Some(min), None) => format!(" of at least {min}{unit}"),
        (None, Some(max)) => format!(" of at most {max}{unit}"),
        (None, None) => String::new(),
    };
    match shape {
        Shape::Boolean => "true or false".into(),
        Shape::Integer { range, .. } => format!("a whole number{}", limits(range, "")),
        Shape::Number(range) => format!("a number{}", limits(range, "")),
        Shape::Text(length) => format!("a string{}", limits(length, " characters")),
        Shape::Choice(choices) => format!("one of {}", choices.join(", ")),
        Shape::List(item, count) => {
            format!("an array{}, each {}", limits(count, " items"), describe(item))
        }
        Shape::Map => "an object".into(),
        Shape::Object(fields) => {
            let names: Vec<_> = fields.iter().map(|field| field.name.as_str()).collect();
            format!("an object with {}", names.join(", "))
        }
    }
}
