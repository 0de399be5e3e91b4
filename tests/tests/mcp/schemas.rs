use e2e::json;

use crate::sample;

#[test]
fn a_schema_is_flat_with_its_limits_and_hints_and_no_doc_comments() {
    let (_sandbox, server) = sample();
    let integer = json!({ "type": "integer" });
    let spot = json!({
        "type": "object", "properties": { "x": integer, "y": integer }, "required": ["x", "y"],
    });
    let properties = json!({
        "name": { "type": "string", "minLength": 1, "maxLength": 8 },
        "count": {
            "type": "integer", "minimum": 1, "maximum": 10, "default": 3, "description": "How many",
        },
        "ratio": { "type": "number", "minimum": 0, "maximum": 1 },
        "urgent": { "type": "boolean" },
        "size": { "type": "string", "enum": ["large", "small"] },
        "spots": { "type": "array", "items": spot, "maxItems": 2 },
        "row": { "type": "integer", "minimum": 0, "description": "From the top" },
        "host": { "type": "string" },
    });
    let tools = server.tools();
    let expected = json!({ "type": "object", "properties": properties, "required": ["name"] });
    assert_eq!(tools[0]["inputSchema"], expected);
    assert_eq!(tools[1]["inputSchema"], json!({ "type": "object", "properties": {} }));
}

#[test]
fn annotations_say_what_a_tool_may_do() {
    let (_sandbox, server) = sample();
    let annotations: Vec<_> = server.tools().iter().map(|t| t["annotations"].to_string()).collect();
    assert_eq!(
        annotations[..3],
        [
            r#"{"readOnlyHint":true,"openWorldHint":false}"#,
            r#"{"readOnlyHint":false,"destructiveHint":false,"openWorldHint":false}"#,
            r#"{"readOnlyHint":false,"destructiveHint":true,"idempotentHint":true,"openWorldHint":false}"#,
        ]
    );
}
