//! `{{city}}` in a step, and the values that take its place.

use std::collections::BTreeMap;

use nom::bytes::complete::{tag, take_while1};
use nom::character::complete::space0;
use nom::sequence::delimited;
use nom::{IResult, Parser};
use serde_json::Value;

use crate::param::{Args, Field, Kind, Param, Source};
use crate::request::text_pairs;
use crate::{Error, ErrorKind, Result};

/// The value of each `{{parameter}}` in a list of steps.
pub type Values = BTreeMap<String, String>;

/// The runs of a text, each with the name of the placeholder that follows it.
fn pieces(text: &str) -> Vec<(&str, Option<&str>)> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (at, _) in text.match_indices('{') {
        if let Ok((rest, name)) = placeholder(&text[at..]) {
            pieces.push((&text[start..at], Some(name)));
            start = text.len() - rest.len();
        }
    }
    pieces.push((&text[start..], None));
    pieces
}

fn placeholder(input: &str) -> IResult<&str, &str> {
    let name = take_while1(|c: char| c.is_alphanumeric() || "_-".contains(c));
    delimited((tag("{{"), space0), name, (space0, tag("}}"))).parse(input)
}

pub(crate) fn names_in(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).into_iter().filter_map(|(_, name)| name)
}

pub(crate) fn literals_in(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).into_iter().map(|(literal, _)| literal)
}

/// The text of an argument, with its values. In a regular expression they match themselves.
pub(crate) fn fill(argument: &str, text: &str, values: &Values) -> Result<String> {
    let is_pattern = matches!(argument, "grep" | "text_matches");
    let mut filled = String::new();
    for (literal, name) in pieces(text) {
        filled.push_str(literal);
        let Some(name) = name else { break };
        // An empty name would be none, and so fit any control.
        let value = values.get(name).filter(|it| argument == "text" || !it.trim().is_empty());
        let value = value.ok_or_else(|| {
            Error::new(ErrorKind::InvalidParams, format!("the parameter `{name}` has no value"))
                .with_next_action("Give it in `with`, or on a command line with --set.")
        })?;
        for c in value.chars() {
            filled.extend((is_pattern && r"\.+*?()|[]{}^$".contains(c)).then_some('\\'));
            filled.push(c);
        }
    }
    Ok(filled)
}

impl Field for Values {
    fn write(&self, param: Param, args: &mut Args) -> Result<()> {
        args.0.push((Self::params(param)[0], Value::from_iter(self.clone()).to_string()));
        Ok(())
    }

    fn read(param: Param, source: &Source<'_>) -> Result<Option<Self>> {
        let Some(json) = source.text(param.name) else { return Ok(None) };
        let is_plain = |value: &Value| !value.is_object() && !value.is_array();
        match serde_json::from_str(json) {
            Ok(Value::Object(all)) if all.values().all(is_plain) => {
                Ok(Some(text_pairs(all).into_iter().collect()))
            }
            _ => Err(Self::params(param)[0].refuse(param.name)),
        }
    }

    fn params(param: Param) -> Vec<Param> {
        vec![Param { kind: Kind::Map, ..param.in_body() }]
    }
}
