//! The workspace's programs, built on first use.

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
    process::Command,
    sync::{Mutex, PoisonError},
};

use serde_json::Value;

/// The root of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A file in `tests/apps`.
pub fn app(name: &str) -> String {
    workspace().join("tests/apps").join(name).display().to_string()
}

/// An up-to-date `pir-mcp`, `pir`, `aipm-mcp` or `aipm`, optimised if the caller is.
///
/// `E2E_BIN_DIR` names a folder of installed binaries to use instead. On Windows they are built
/// beforehand.
pub fn binary(name: &str) -> PathBuf {
    if let Some(installed) = env::var_os("E2E_BIN_DIR") {
        return Path::new(&installed).join(name).with_extension(env::consts::EXE_EXTENSION);
    }
    // Under Wine there is no cargo. This test is in `deps`, below the programs.
    if cfg!(windows) {
        let deps = env::current_exe().unwrap().parent().unwrap().to_owned();
        return deps.with_file_name(name).with_extension("exe");
    }
    let package = format!("{}-mcp", name.trim_end_matches("-mcp"));
    build(name, &["--package", &package])
}

/// An up-to-date program from `examples`.
pub fn example(name: &str) -> PathBuf {
    build(name, &["--package", "examples", "--bins", "--examples"])
}

fn build(name: &str, selection: &[&str]) -> PathBuf {
    static BUILT: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());
    // scripts/test has built the whole workspace. A part of it has other features, and would
    // compile its dependencies again.
    let whole = ["--workspace", "--all-features", "--bins", "--examples"];
    let selection = if env::var_os("E2E_WHOLE_WORKSPACE").is_some() { &whole } else { selection };
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if !built.contains_key(name) {
        built.extend(cargo_build(selection));
    }
    built.get(name).unwrap_or_else(|| panic!("cargo built no `{name}`")).clone()
}

fn cargo_build(selection: &[&str]) -> Vec<(String, PathBuf)> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(workspace()).args(["build", "--message-format=json-render-diagnostics"]);
    cargo.args(selection).args((!cfg!(debug_assertions)).then_some("--release"));
    let output = cargo.output().expect("cargo runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    let executable = |message: Value| {
        Some((message["target"]["name"].as_str()?.into(), message["executable"].as_str()?.into()))
    };
    messages.flatten().filter_map(executable).collect()
}
