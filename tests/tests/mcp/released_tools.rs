//! Every call that the tools of a release accepted is still accepted.

use e2e::{Sandbox, Value, binary, json};

#[test]
fn the_tools_accept_all_that_those_of_the_release_did() {
    let sandbox = Sandbox::new();
    for program in ["pir-mcp", "aipm-mcp"] {
        let recorded = e2e::workspace().join(format!("tests/data/released-api/{program}.json"));
        let released: Value = std::fs::read_to_string(recorded).unwrap().parse().unwrap();
        let tools = sandbox.mcp(&mut sandbox.command(binary(program))).tools();
        let mut breaks = Vec::new();
        for (name, old) in released.as_object().unwrap() {
            match tools.iter().find(|tool| tool["name"] == *name) {
                Some(tool) => breaks.extend(breaking_changes(name, old, &tool["inputSchema"])),
                None => breaks.push(format!("{name} is gone")),
            }
        }
        assert!(breaks.is_empty(), "{program}: {breaks:#?}");
    }
}

/// The ways in which the schema `new` refuses, or gives another meaning to, what `old` accepted.
fn breaking_changes(path: &str, old: &Value, new: &Value) -> Vec<String> {
    if new.is_null() {
        return vec![format!("{path} is gone")];
    }
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let includes = |all, part| list(part).iter().all(|item| list(all).contains(item));
    let is_compatible = |keyword: &str| {
        let (old, new) = (&old[keyword], &new[keyword]);
        let bounds = old.as_f64().zip(new.as_f64());
        match keyword {
            "description" | "properties" | "items" => true,
            "default" => old.is_null() || old == new,
            "type" => old == new || old == "integer" && new == "number",
            _ if new.is_null() => true,
            "required" => includes(old, new),
            "enum" => !old.is_null() && includes(new, old),
            "minimum" | "minLength" | "minItems" => bounds.is_some_and(|(old, new)| new <= old),
            "maximum" | "maxLength" | "maxItems" => bounds.is_some_and(|(old, new)| new >= old),
            // An unknown keyword may be a restriction.
            _ => old == new,
        }
    };
    let keywords: std::collections::BTreeSet<_> =
        [old, new].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys()).collect();
    let mut breaks: Vec<_> = (keywords.into_iter().filter(|keyword| !is_compatible(keyword)))
        .map(|keyword| format!("{path}: {keyword} was {}, is {}", old[keyword], new[keyword]))
        .collect();
    for (name, member) in old["properties"].as_object().into_iter().flatten() {
        breaks.extend(breaking_changes(
            &format!("{path}.{name}"),
            member,
            &new["properties"][name],
        ));
    }
    if let Some(item) = old.get("items") {
        breaks.extend(breaking_changes(&format!("{path}[]"), item, &new["items"]));
    }
    breaks
}

#[test]
fn the_comparison_allows_widening_and_refuses_narrowing() {
    let tool = |argument: &Value| json!({ "type": "object", "properties": { "a": argument } });
    for (wide, narrow) in [
        (tool(&json!({})), json!({ "type": "object", "properties": {} })),
        (json!({}), json!({ "required": ["a"] })),
        (json!({ "required": ["a"] }), json!({ "required": ["a", "b"] })),
        (json!({ "type": "number" }), json!({ "type": "integer" })),
        (json!({ "minimum": 0 }), json!({ "minimum": 1 })),
        (json!({ "maxLength": 9 }), json!({ "maxLength": 8 })),
        (json!({}), json!({ "maximum": 8 })),
        (json!({}), json!({ "enum": ["x"] })),
        (json!({}), json!({ "pattern": "x" })),
        (json!({ "default": 3 }), json!({})),
        (json!({ "items": { "enum": ["x", "y"] } }), json!({ "items": { "enum": ["x"] } })),
    ] {
        let (wide, narrow) = (tool(&wide), tool(&narrow));
        assert_eq!(breaking_changes("tool", &narrow, &wide), [""; 0]);
        assert_eq!(breaking_changes("tool", &wide, &narrow).len(), 1, "{wide} to {narrow}");
    }
}
