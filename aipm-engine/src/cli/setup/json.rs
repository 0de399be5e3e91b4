//! Reads and edits JSON, which may have comments, and keeps the rest of its text.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use regex::{Captures, Regex};
use serde_json::Value;

use super::edit::Edit;

/// What editors accept in their settings. The default also passes what no client can read.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_bare_decimal_point_numbers: false,
    allow_extended_string_escapes: false,
    allow_hexadecimal_numbers: false,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_non_finite_numbers: false,
    allow_single_quoted_strings: false,
    allow_unary_plus_numbers: false,
};

/// An escaped backslash, the two halves of a character such as an emoji, or one half alone.
const ESCAPES: &str = r"(?i-u)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|\\(?<half>ud[89a-f][0-9a-f]{2})";

/// The value of a top-level key, or null.
pub(super) fn read(text: &str, section: &str) -> Result<Value, String> {
    let (_root, top) = parse(&without_halves(text)?.0)?;
    match property(&top, section).and_then(|it| it.value()) {
        Some(value) => value.to_serde_value().ok_or_else(|| format!("{section} cannot be read")),
        None => Ok(Value::Null),
    }
}

pub(super) fn edit(text: &str, section: &str, edits: &[Edit]) -> Result<String, String> {
    let (text, stand_in) = without_halves(text)?;
    let (root, top) = parse(&text)?;
    for Edit { parents, key, new, .. } in edits {
        let mut object = child(&top, section)?;
        for name in parents {
            object = child(&object, name)?;
        }
        match property(&object, key) {
            Some(old) => old.set_value(input(new)),
            None => drop(object.append(key, input(new))),
        }
    }
    Ok(root.to_string().replace(stand_in, "\\"))
}

/// JavaScript writes half an emoji where it cut a text. That is valid JSON, but no Rust string can
/// hold it, so the backslash of its escape becomes a character that the text does not have.
fn without_halves(text: &str) -> Result<(String, char), String> {
    let stand_in = ('\u{fdd0}'..=char::MAX).find(|&it| !text.contains(it));
    let stand_in = stand_in.ok_or("it holds every character")?;
    let escapes = Regex::new(ESCAPES).map_err(|error| error.to_string())?;
    let text = escapes.replace_all(text, |found: &Captures<'_>| match found.name("half") {
        Some(half) => format!("{stand_in}{}", half.as_str()),
        None => found[0].to_owned(),
    });
    Ok((text.into_owned(), stand_in))
}

fn parse(text: &str) -> Result<(CstRootNode, CstObject), String> {
    let root = CstRootNode::parse(text, &SYNTAX).map_err(|error| error.to_string())?;
    let top = root.object_value_or_create().ok_or("it is not a JSON object")?;
    Ok((root, top))
}

/// Of two with one name, clients take the last.
fn property(object: &CstObject, name: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|it| it.decoded_name().as_deref() == Some(name))
}

fn child(object: &CstObject, name: &str) -> Result<CstObject, String> {
    let found = property(object, name).unwrap_or_else(|| object.append(name, CstInputValue::Null));
    match found.value() {
        Some(value) if value.as_null_keyword().is_some() => Ok(found.object_value_or_set()),
        _ => found.object_value().ok_or_else(|| format!("{name} is not an object")),
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.iter().map(|(k, v)| (k.clone(), input(v))).collect())
        }
    }
}
