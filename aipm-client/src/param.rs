//! One definition of a parameter, from which its query form, its checks and its schema follow.
//!
//! These items are `pub` only because they appear in the bounds of the sealed `Request` trait.

#![allow(unreachable_pub, missing_debug_implementations)]

use std::num::IntErrorKind;

use crate::{Error, ErrorKind, Result};

/// The JSON type of a parameter.
#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    Integer,
    Number,
    Flag,
    OneOf(&'static [&'static str]),
    /// A JSON array of objects, whose members the function gives.
    List(fn() -> Vec<Param>),
    /// A JSON array of strings.
    Lines,
    /// A JSON object of texts.
    Map,
}

/// How a `Duration` is written.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Seconds,
    Millis,
    /// A number with a suffix, such as `2h`.
    Span,
}

#[derive(Clone, Copy)]
pub struct Param {
    /// The name as a tool argument.
    pub name: &'static str,
    /// The name in the query, or `None` for what the client applies itself.
    pub wire: Option<&'static str>,
    pub kind: Kind,
    pub unit: Unit,
    /// Bounds of a number, or of a text's length in characters.
    pub range: Option<(u32, u32)>,
    pub clamps: bool,
    pub default: Option<u32>,
    pub required: bool,
    pub extension: bool,
    /// What a flag is when it is left out.
    pub is_on: bool,
    pub may_be_empty: bool,
    pub for_tools: bool,
    pub is_in_body: bool,
    pub accepts: Option<&'static str>,
    pub refusal: ErrorKind,
}

/// Declares the rules that a field of a request can be given, each with what it sets.
macro_rules! rules {
    ($($(#[$doc:meta])* $rule:ident($($argument:tt)*) => { $($set:tt)* })*) => {
        impl Param {$(
            $(#[$doc])*
            pub const fn $rule(self, $($argument)*) -> Self {
                Self { $($set)*, ..self }
            }
        )*}
    };
}

rules! {
    /// Another name than the Rust field's, for tools and the query alike.
    named(name: &'static str) => { name, wire: Some(name) }
    sent_as(wire: &'static str) => { wire: Some(wire) }
    not_sent() => { wire: None }
    not_for_tools() => { for_tools: false }
    /// It travels in the request's body, which no log keeps.
    in_body() => { is_in_body: true }
    unit(unit: Unit) => { unit }
    range(min: u32, max: u32) => { range: Some((min, max)) }
    /// An engine moves a value outside the range to the nearest bound, as the vendor's does.
    clamps() => { clamps: true }
    default(value: u32) => { default: Some(value) }
    required() => { required: true }
    extension() => { extension: true }
    on_by_default() => { is_on: true }
    /// Models send `""` for what they mean to leave out, so by default empty text is absent.
    may_be_empty() => { may_be_empty: true }
    accepts(words: &'static str) => { accepts: Some(words) }
    refused_as(refusal: ErrorKind) => { refusal }
}

impl Param {
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            wire: Some(name),
            kind: Kind::Text,
            unit: Unit::Seconds,
            range: None,
            clamps: false,
            default: None,
            required: false,
            extension: false,
            is_on: false,
            may_be_empty: false,
            for_tools: true,
            is_in_body: false,
            accepts: None,
            refusal: ErrorKind::InvalidParams,
        }
    }

    pub fn allows(&self, text: &str) -> bool {
        let Some((min, max)) = self.range else { return true };
        let size = match self.kind {
            Kind::Text => text.chars().count() as f64,
            _ => text.trim().parse().unwrap_or(f64::NAN),
        };
        (f64::from(min)..=f64::from(max)).contains(&size)
    }

    /// The bound that replaces `text`, if that is a whole number outside a range that clamps.
    pub fn clamp(&self, text: &str) -> Option<u32> {
        let (min, max) = self.range.filter(|_| self.clamps)?;
        match text.trim().parse::<i64>().map_err(|error| *error.kind()) {
            Ok(number) if number < min.into() => Some(min),
            Ok(number) if number > max.into() => Some(max),
            Err(IntErrorKind::NegOverflow) => Some(min),
            Err(IntErrorKind::PosOverflow) => Some(max),
            _ => None,
        }
    }

    /// The error for a bad value. It never repeats the value, which may be typed text.
    pub fn refuse(&self, name: &str) -> Error {
        let accepted = match (self.accepts, self.kind, self.range) {
            (Some(words), ..) => words.to_owned(),
            (_, Kind::OneOf(words), _) => format!("one of {}", words.join(", ")),
            (_, Kind::List(_), _) => "a list of objects".to_owned(),
            (_, Kind::Lines, _) => "a list of strings".to_owned(),
            (_, Kind::Map, _) => "an object whose members are texts or numbers".to_owned(),
            (_, Kind::Flag, _) => "true or false".to_owned(),
            (_, Kind::Text, Some((_, max))) => format!("text of at most {max} characters"),
            (_, Kind::Text, None) => "Unicode text".to_owned(),
            (_, Kind::Integer, Some((min, max))) => format!("a whole number from {min} to {max}"),
            (_, Kind::Integer, None) => "a whole number in its range".to_owned(),
            (_, Kind::Number, Some((min, max))) => format!("a number from {min} to {max}"),
            (_, Kind::Number, None) => "a number of 0 or more".to_owned(),
        };
        Error::new(self.refusal, format!("`{name}` must be {accepted}"))
            .with_next_action(format!("Correct `{name}` and call again."))
    }
}

/// A request's fields. `request!` implements it, and it seals `Request`.
pub trait Fields: Sized {
    fn write(&self, args: &mut Args) -> Result<()>;
    fn read(source: &Source<'_>) -> Result<Self>;
    fn params() -> Vec<Param>;
}

/// A value that is sent as one parameter or, like a window, as one of several.
pub trait Field: Sized {
    fn write(&self, param: Param, args: &mut Args) -> Result<()>;
    fn read(param: Param, source: &Source<'_>) -> Result<Option<Self>>;
    fn params(param: Param) -> Vec<Param>;

    fn missing(param: Param, source: &Source<'_>) -> Error {
        let name = source.name_of(&param).unwrap_or(param.name);
        Error::new(param.refusal, format!("`{name}` is required"))
            .with_next_action(format!("Call again with `{name}`."))
    }
}

/// The checked values of a request, as text.
#[derive(Default)]
pub struct Args(pub Vec<(Param, String)>);

impl Args {
    pub fn put<T: Field>(&mut self, param: Param, value: Option<&T>) -> Result<()> {
        value.map_or(Ok(()), |value| value.write(param, self))
    }
}

/// Named values to read a request from.
pub enum Source<'a> {
    Query(&'a [(String, String)]),
    Arguments(&'a [(String, String)]),
}

impl Source<'_> {
    pub fn name_of(&self, param: &Param) -> Option<&'static str> {
        match self {
            Self::Query(_) => param.wire,
            Self::Arguments(_) => param.for_tools.then_some(param.name),
        }
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        let (Self::Query(pairs) | Self::Arguments(pairs)) = self;
        pairs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn get<T: Field>(&self, param: Param) -> Result<Option<T>> {
        T::read(param, self)
    }

    pub fn require<T: Field>(&self, param: Param) -> Result<T> {
        self.get(param)?.ok_or_else(|| T::missing(param, self))
    }
}

#[cfg(feature = "schemars")]
pub fn schema(params: &[Param]) -> schemars::Schema {
    use serde_json::{Map, Value, json};

    let property = |param: &Param| {
        let mut schema = match param.kind {
            Kind::Text => json!({"type": "string"}),
            Kind::Integer => json!({"type": "integer"}),
            Kind::Number => json!({"type": "number"}),
            Kind::Flag => json!({"type": "boolean"}),
            Kind::OneOf(words) => json!({"type": "string", "enum": words}),
            Kind::List(members) => json!({"type": "array", "items": schema(&members())}),
            Kind::Map => json!({"type": "object", "additionalProperties": {"type": "string"}}),
            Kind::Lines => json!({"type": "array", "items": {"type": "string"}}),
        };
        match (param.kind, param.range) {
            (_, None) => {}
            (Kind::Text, Some((_, max))) => schema["maxLength"] = max.into(),
            (Kind::List(_), Some((_, max))) => schema["maxItems"] = max.into(),
            (_, Some((min, max))) => {
                schema["minimum"] = min.into();
                schema["maximum"] = max.into();
            }
        }
        if let Some(default) = param.default {
            schema["default"] = default.into();
        }
        (param.name.to_owned(), schema)
    };
    let offered = || params.iter().filter(|param| param.for_tools);
    let properties: Map<String, Value> = offered().map(property).collect();
    let required: Vec<_> = offered().filter(|p| p.required).map(|p| p.name).collect();

    let mut schema = schemars::json_schema!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    schema
}
