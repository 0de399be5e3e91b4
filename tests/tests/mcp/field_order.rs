//! Cargo merges features across a program, so `serde_json/preserve_order` in one of our libraries
//! would reorder the JSON of every program that uses it. The servers need it for their replies.

use std::process::Command;

use e2e::{Value, json};

fn cargo(arguments: &[&str]) -> String {
    let mut cargo = Command::new(env!("CARGO"));
    let output = cargo.current_dir(e2e::workspace()).args(arguments).output().expect("cargo runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Whether the feature is on when `package` is built alone.
fn preserves_order(package: &str, features: &str) -> bool {
    let tree = ["tree", "--locked", "--edges=normal", "--format={p} {f}", features, "-p", package];
    cargo(&tree).lines().any(|line| line.contains("serde_json ") && line.contains("preserve_order"))
}

#[test]
fn no_published_library_turns_on_preserve_order() {
    let metadata: Value = cargo(&["metadata", "--no-deps", "--format-version=1"]).parse().unwrap();
    let is_library = |package: &&Value| {
        let mut targets = package["targets"].as_array().unwrap().iter();
        package["publish"].is_null() && targets.any(|target| target["kind"] == json!(["lib"]))
    };
    let libraries: Vec<_> =
        metadata["packages"].as_array().unwrap().iter().filter(is_library).collect();
    assert!(libraries.len() >= 4);
    for name in libraries.iter().filter_map(|library| library["name"].as_str()) {
        assert!(!preserves_order(name, "--all-features"), "{name} turns on preserve_order");
    }
}

#[test]
fn each_server_turns_it_on_itself() {
    for server in ["pir-mcp", "aipm-mcp"] {
        assert!(preserves_order(server, "--no-default-features"), "{server} would sort its fields");
    }
}
