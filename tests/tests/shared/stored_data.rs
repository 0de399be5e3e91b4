use std::fs;

use e2e::{Sandbox, json};

use crate::{Served, aipm_json, each};

#[test]
fn a_folder_of_the_first_release_opens_whole() {
    let sandbox = Sandbox::new();
    write_first_release(&sandbox, "aipm");
    check_first_release(&sandbox);
}

/// The files in `tests/data` are as a release wrote them. Never regenerate them: add a folder.
#[allow(clippy::unwrap_used, reason = "it fails the test that uses it")]
pub(crate) fn write_first_release(sandbox: &Sandbox, data_dir: &str) {
    let old = e2e::workspace().join("tests/data/aipm-0.1");
    for folder in ["", "db/"] {
        for file in
            fs::read_dir(old.join(folder)).unwrap().flatten().filter(|it| it.path().is_file())
        {
            let name = format!("{data_dir}/{folder}{}", file.file_name().display());
            sandbox.write(&name, fs::read(file.path()).unwrap());
        }
    }
}

pub(crate) fn check_first_release(sandbox: &Sandbox) {
    let status = aipm_json(sandbox, &["status"]);
    let settings = json!([status["actions"], status["allowed"], status["hidden"]]);
    assert_eq!(settings, json!([true, ["mousepad"], ["keepassxc"]]));

    let engine = Served::start(sandbox);
    engine.ask("POST /telemetry/action?app=mousepad&action=invoke&element_name=Save");
    assert_eq!(engine.ask("GET /ledger/verify"), json!({ "intact": true, "entries": 4 }));
    assert_eq!(
        each(&engine.ask("GET /notes?para=editor")["notes"], "text"),
        ["@editor Zoë is done"]
    );
    let known = engine.ask("GET /knowledge/app?name=mousepad");
    assert_eq!(each(&known["recipes"], "successes"), [3]);
    assert_eq!(each(&known["common_failures"], "reason"), ["ui_timeout"]);
    let economy = engine.ask("GET /analytics/summary");
    assert_eq!(economy["economy_reported_by_agents"]["screenshots_avoided"], 4);
}
