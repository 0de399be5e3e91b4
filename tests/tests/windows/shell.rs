//! The commands for agents that have a shell, with the Credential Manager.

use std::fs::File;

use e2e::{binary, until};

use crate::scene::{Scene, reported};

#[test]
fn a_command_starts_an_engine_and_enters_a_secret() {
    let scene = Scene::new();
    let app = scene.classic();
    let Scene { aipm: server, desktop } = scene;
    server.close();
    let password = desktop.write("password", "plum-tree-42\r\n");
    let aipm = |arguments: &[&str]| {
        let mut command = desktop.command(binary("aipm"));
        command.args(arguments).env("AIPM_IDLE_SECONDS", "5").stdin(File::open(&password).unwrap());
        let output = command.output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    // The user's credentials outlast this test's folder.
    let name = format!("test-{}", std::process::id());
    assert!(aipm(&["secret", "add", &name, "--app", "python"]).contains(&name));
    aipm(&["do", "Controls", &format!("type Password secret={name}")]);
    let endpoint = desktop.data_dir().join("endpoint.txt");
    assert!(endpoint.exists(), "the command ended only with its engine");
    assert!(!aipm(&["secret", "remove", &name]).contains(&name));
    assert_eq!(reported(&app, "Password")["value"], "plum-tree-42");
    until("the engine to leave", || !endpoint.exists());
}
