use e2e::{Value, json};

use crate::sample;

#[test]
fn sloppy_values_mean_the_same_as_clean_ones() {
    let (_sandbox, server) = sample();
    let spots = json!([{ "x": 1, "y": -2 }]);
    for (argument, sloppy, clean) in [
        ("count", json!("5"), json!(5)),
        ("count", json!(5.0), json!(5)),
        ("count", json!(" 5.0 "), json!(5)),
        ("count", Value::Null, Value::Null),
        ("row", json!("7"), json!(7)),
        ("ratio", json!("0.5"), json!(0.5)),
        ("urgent", json!("true"), json!(true)),
        ("urgent", json!("True"), json!(true)),
        ("urgent", Value::Null, json!(false)),
        ("size", json!("LARGE"), json!("large")),
        ("name", json!(42), json!("42")),
        ("name", json!(42.0), json!("42")),
        ("spots", json!(spots.to_string()), spots.clone()),
        ("spots", json!([r#"{"x": "1", "y": -2.0}"#]), spots.clone()),
    ] {
        let echoed = server.call("echo", json!({ "name": "a", argument: sloppy }));
        assert_eq!(echoed[argument], clean, "{argument}: {sloppy}");
    }
}

#[test]
fn text_that_looks_like_json_stays_text() {
    let (_sandbox, server) = sample();
    for name in ["null", "[1]", "\"a\"", "007", " 5.0", "日本語のなまえ😀"] {
        assert_eq!(server.call("echo", json!({ "name": name }))["name"], name);
    }
}

#[test]
fn arguments_may_be_left_out_null_or_a_json_string() {
    let (_sandbox, server) = sample();
    let left_out = server.request("tools/call", json!({ "name": "client" }));
    assert_eq!(left_out.reply().ok()["client"], "e2e");
    assert_eq!(server.call("client", Value::Null)["client"], "e2e");
    assert_eq!(server.call("echo", json!(r#"{"name": "a"}"#))["name"], "a");
}

#[test]
fn unknown_arguments_are_ignored_and_named() {
    let (_sandbox, server) = sample();
    let sent = json!({ "name": "a", "colour": 1, "spots": [{ "x": 1, "y": 2, "z": 3 }] });
    assert_eq!(server.call("echo", sent)["ignored_arguments"], json!(["colour", "spots[0].z"]));
    assert_eq!(server.fail("echo", json!({ "nmae": "a" }))["ignored_arguments"], json!(["nmae"]));
    assert_eq!(server.call("echo", json!({ "name": "a" })).get("ignored_arguments"), None);
}

#[test]
fn a_wrong_argument_is_named_with_what_it_accepts() {
    let (_sandbox, server) = sample();
    let spot = json!({ "x": 0, "y": 0 });
    for (argument, value, message) in [
        ("name", Value::Null, "`name` is required: a string of 1 to 8 characters."),
        ("name", json!("ninechars"), "`name` must be a string of 1 to 8 characters."),
        ("count", json!(0), "`count` must be a whole number of 1 to 10."),
        ("count", json!("11"), "`count` must be a whole number of 1 to 10."),
        ("count", json!(2.5), "`count` must be a whole number of 1 to 10."),
        ("row", json!(1u64 << 32), "`row` must be a whole number of 0 to 4294967295."),
        ("ratio", json!("NaN"), "`ratio` must be a number of 0 to 1."),
        ("urgent", json!("maybe"), "`urgent` must be true or false."),
        ("size", json!("huge"), "`size` must be one of large, small."),
        ("spots", json!([spot, { "x": 1 }]), "`spots[1].y` is required: a whole number."),
        (
            "spots",
            json!([spot, spot, spot]),
            "`spots` must be an array of at most 2 items, each an object with x, y.",
        ),
        ("host", json!("nowhere"), "`host` is not valid: invalid IPv4 address syntax"),
    ] {
        let error = server.fail("echo", json!({ "name": "a", argument: value }));
        assert_eq!([&error["code"], &error["message"]], ["invalid_params", message]);
    }
}
