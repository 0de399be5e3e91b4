//! Swing, which joins the bus only through the ATK wrapper.

use std::fs;
use std::path::Path;

use tokio::process::Command;

use super::add_to_variable;

const WRAPPER: &str = "/usr/share/java/java-atk-wrapper.jar";
const MAX_SCRIPT_BYTES: u64 = 64 << 10;

/// Java refuses to start with a wrapper that is missing, and announces the variable in every terminal
/// that inherits it. So only what runs Java gets it, and only where the wrapper is installed.
pub(super) fn switch_on(command: &mut Command) {
    if Path::new(WRAPPER).exists() && runs_java(command.as_std().get_program().as_ref()) {
        let options = format!(
            "-Xbootclasspath/a:{WRAPPER} \
             -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper"
        );
        add_to_variable(command, "JAVA_TOOL_OPTIONS", " ", &options);
    }
}

fn runs_java(program: &Path) -> bool {
    let is_small = || program.metadata().is_ok_and(|file| file.len() <= MAX_SCRIPT_BYTES);
    let calls_java = |script: String| {
        script.starts_with("#!")
            && script.split(|c: char| !c.is_alphanumeric()).any(|word| word == "java")
    };
    program.ends_with("java") || is_small() && fs::read_to_string(program).is_ok_and(calls_java)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_java_and_its_scripts_run_java() {
        let folder = tempfile::tempdir().unwrap();
        for (script, expected) in
            [("#!/bin/sh\nexec /usr/bin/java -jar a", true), ("#!/bin/sh\njavascript", false)]
        {
            fs::write(folder.path().join("app"), script).unwrap();
            assert_eq!(runs_java(&folder.path().join("app")), expected, "{script}");
        }
        assert!(runs_java("/opt/jre/bin/java".as_ref()) && !runs_java("/bin/sh".as_ref()));
    }
}
