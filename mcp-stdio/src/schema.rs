//! The small part of JSON Schema that every model provider accepts.
//!
//! What `schemars` derives is reduced to a [`Shape`]. The tool list is printed from it and
//! arguments are checked against it, so the two cannot disagree.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Map, Value, json};

/// What a value may be.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Boolean,
    /// `fits` is the range of the Rust type: enforced, but not worth a model's tokens.
    Integer {
        range: Bounds,
        fits: Bounds,
    },
    Number(Bounds),
    Text(Bounds),
    Choice(Vec<String>),
    List(Box<Shape>, Bounds),
    Object(Vec<Field>),
    /// An object whose members have any names.
    Map,
}

/// A named member of an object.
#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    pub(crate) required: bool,
    pub(crate) hint: Option<String>,
    /// Whether the tool list shows it. It is accepted either way.
    pub(crate) is_listed: bool,
    /// Whether its value is checked against `shape`.
    pub(crate) is_checked: bool,
    default: Option<Value>,
}

/// The fields beside the one at a path such as `steps.intent`, and its place among them.
pub(crate) fn locate<'a>(fields: &'a mut [Field], path: &str) -> Option<(&'a mut [Field], usize)> {
    let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
    let at = fields.iter().position(|field| field.name == name)?;
    match rest {
        Some(rest) => locate(fields[at].shape.members()?, rest),
        None => Some((fields, at)),
    }
}

/// Inclusive limits on a number or a length.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bounds {
    pub(crate) min: Option<f64>,
    pub(crate) max: Option<f64>,
}

const RANGE: [&str; 2] = ["minimum", "maximum"];
const LENGTH: [&str; 2] = ["minLength", "maxLength"];
const ITEMS: [&str; 2] = ["minItems", "maxItems"];

impl Bounds {
    pub(crate) fn contains(self, n: f64) -> bool {
        self.min.is_none_or(|min| n >= min) && self.max.is_none_or(|max| n <= max)
    }

    fn read(schema: &Value, [min, max]: [&str; 2]) -> Self {
        Self { min: schema[min].as_f64(), max: schema[max].as_f64() }
    }

    fn of_integer_format(format: Option<&str>) -> Self {
        let (min, max) = match format {
            Some("int32") => (i32::MIN.into(), i32::MAX.into()),
            Some("uint32") => (0.0, u32::MAX.into()),
            _ => return Self::default(),
        };
        Self { min: Some(min), max: Some(max) }
    }

    fn write(self, mut schema: Value, keys: [&str; 2]) -> Value {
        for (key, limit) in keys.into_iter().zip([self.min, self.max]) {
            if let Some(limit) = limit {
                schema[key] = if limit.fract() == 0.0 { json!(limit as i64) } else { json!(limit) };
            }
        }
        schema
    }
}

/// The arguments that `A` is read from.
pub(crate) fn fields_of<A: JsonSchema>() -> Vec<Field> {
    let settings = SchemaSettings::draft2020_12().with(|s| s.inline_subschemas = true);
    fields(settings.into_generator().into_root_schema_for::<A>().as_value())
}

/// The properties of `schema`, and those of the types that were flattened into it.
fn fields(schema: &Value) -> Vec<Field> {
    let own = schema["properties"].as_object().into_iter().flatten().map(|(name, member)| Field {
        name: name.clone(),
        shape: Shape::read(member),
        required: items(&schema["required"]).any(|required| required == name),
        hint: None,
        is_listed: true,
        is_checked: true,
        default: member.get("default").filter(|default| is_informative(default)).cloned(),
    });
    let merged = items(&schema["allOf"]).flat_map(fields);
    let alternative = alternatives(schema).flat_map(fields).map(|f| Field { required: false, ..f });

    let mut unique = Vec::<Field>::new();
    for field in own.chain(merged).chain(alternative) {
        if unique.iter().all(|seen| seen.name != field.name) {
            unique.push(field);
        }
    }
    unique
}

fn is_informative(default: &Value) -> bool {
    ![json!(null), json!(false), json!(""), json!([])].contains(default)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The branches of a union, without the `null` of an `Option`.
fn alternatives(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["anyOf"]).chain(items(&schema["oneOf"])).filter(|branch| branch["type"] != "null")
}

/// The strings that `schema` allows, if it lists them all.
fn choices(schema: &Value) -> Option<Vec<String>> {
    let listed = items(&schema["enum"]).chain(schema.get("const"));
    let mut all: Vec<_> = listed.filter_map(Value::as_str).map(str::to_owned).collect();
    for branch in alternatives(schema) {
        all.extend(choices(branch)?);
    }
    (!all.is_empty()).then_some(all)
}

impl Shape {
    fn read(schema: &Value) -> Self {
        if let Some(choices) = choices(schema) {
            return Self::Choice(choices);
        }
        let types = items(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str);
        let types: Vec<_> = types.filter(|name| *name != "null").collect();
        match (&types[..], &alternatives(schema).collect::<Vec<_>>()[..]) {
            (["boolean"], _) => Self::Boolean,
            (["integer"], _) => Self::Integer {
                range: Bounds::read(schema, RANGE),
                fits: Bounds::of_integer_format(schema["format"].as_str()),
            },
            (["number"], _) => Self::Number(Bounds::read(schema, RANGE)),
            (["array"], _) => {
                Self::List(Box::new(Self::read(&schema["items"])), Bounds::read(schema, ITEMS))
            }
            (["object"], _) if schema["additionalProperties"].is_object() => Self::Map,
            (["object"], _) => Self::Object(fields(schema)),
            ([], [only]) => Self::read(only),
            // A union of numbers and strings is listed as a string, which can hold either.
            _ => Self::Text(Bounds::read(schema, LENGTH)),
        }
    }

    fn members(&mut self) -> Option<&mut [Field]> {
        match self {
            Self::Object(fields) => Some(fields),
            Self::List(item, _) => item.members(),
            _ => None,
        }
    }

    fn to_schema(&self) -> Value {
        match self {
            Self::Boolean => json!({ "type": "boolean" }),
            Self::Integer { range, .. } => range.write(json!({ "type": "integer" }), RANGE),
            Self::Number(range) => range.write(json!({ "type": "number" }), RANGE),
            Self::Text(length) => length.write(json!({ "type": "string" }), LENGTH),
            Self::Choice(choices) => json!({ "type": "string", "enum": choices }),
            Self::List(item, count) => {
                count.write(json!({ "type": "array", "items": item.to_schema() }), ITEMS)
            }
            Self::Object(fields) => object_schema(fields).into(),
            Self::Map => json!({ "type": "object" }),
        }
    }
}

/// The schema of an object with these fields.
pub(crate) fn object_schema(fields: &[Field]) -> Map<String, Value> {
    let properties = fields.iter().filter(|field| field.is_listed || field.required).map(|field| {
        let mut schema = field.shape.to_schema();
        if let Some(default) = &field.default {
            schema["default"] = default.clone();
        }
        if let Some(hint) = &field.hint {
            schema["description"] = json!(hint);
        }
        (field.name.clone(), schema)
    });
    let required: Vec<_> = fields.iter().filter(|f| f.required).map(|f| &f.name).collect();

    let mut schema = Map::new();
    schema.insert("type".into(), json!("object"));
    schema.insert("properties".into(), Value::Object(properties.collect()));
    if !required.is_empty() {
        schema.insert("required".into(), json!(required));
    }
    schema
}
