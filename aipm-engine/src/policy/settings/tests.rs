use std::fs;
use std::sync::Arc;

use aipm_client::ErrorKind;

use super::decisions::{ACTIONS_FILE, HIDDEN_FILE};
use super::temporary::TEMPORARY_FILE;
use super::*;
use crate::ui::Rules;

fn reloaded(files: &SettingsFiles) -> Arc<Settings> {
    files.reload();
    files.latest()
}

fn saved(file: &str, contents: impl AsRef<[u8]>) -> (tempfile::TempDir, SettingsFiles) {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join(file), contents).unwrap();
    let files = SettingsFiles::open(dir.path());
    (dir, files)
}

fn settings(actions: impl AsRef<[u8]>) -> Arc<Settings> {
    saved(ACTIONS_FILE, actions).1.latest()
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let plain = "actions = on\nallow = mousepad\nallow = zoë\n";
    let expected = settings(plain);
    assert!(expected.permits(Some("Zoë")).is_ok() && expected.problems.is_empty());

    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = plain.chars().map(|c| c as u8).collect();
    let texts = [
        "\u{feff}actions = on\r\nallow = mousepad\r\nallow = zoë",
        "actions=TRUE\rallow=Mousepad,zoe\u{308},\r",
        "; mine\n\n\tActions:\u{a0}yes  # for now\nALLOW “mousepad”, 'zoë' ; both\n",
        "actions = \"on\"\nallow = \"mousepad, zoë\"",
        "version = 1\nactions on\nallow = mousepad, zoë\n",
    ];
    for variant in texts.map(Vec::from).into_iter().chain([utf16, latin1]) {
        assert_eq!(settings(&variant), expected, "{}", variant.escape_ascii());
    }
    assert_eq!(settings(format!("{plain}allow = bash\ndeny = bash\n")).allowed, expected.allowed);
}

#[test]
fn a_line_that_is_not_understood_allows_nothing_and_is_named() {
    for line in [
        "bash",
        "alow = bash",
        "allow = *",
        "allow = \"bash",
        "allow = bash, /bin/sh",
        "allow = bash#2",
    ] {
        let settings = settings(format!("actions = on\n{line}\nallow = mousepad"));
        assert_eq!(Vec::from_iter(&settings.allowed), ["mousepad"], "{line}");
        assert!(settings.problems[0].starts_with("actions.cfg, line 2: "), "{line}");
    }
}

#[test]
fn any_doubt_about_the_tier_turns_it_off() {
    for doubt in ["actions = off", "actions = of", "actions = \"off", "actions", "version = 2"] {
        assert!(!settings(format!("{doubt}\nactions = on")).actions_on(), "{doubt}");
    }
}

#[test]
fn a_denial_gives_the_person_a_command_that_is_safe_to_paste() {
    let step = |file, app| settings(file).permits(app).unwrap_err().next_action().to_owned();
    assert_eq!(
        step("", Some("foot")),
        "Ask the person to run `aipm actions on` and `aipm allow foot` in a terminal."
    );
    let quoted = if cfg!(windows) { r#""-a'?(b)??""# } else { r"'-a'\''$(b)??'" };
    assert_eq!(
        step("actions = on", Some("-a'$(b)`\n")),
        format!("Ask the person to run `aipm allow -- {quoted}` in a terminal.")
    );
    assert_eq!(step("actions = on", None), "Ask the person to do this step.");
}

#[test]
fn nothing_is_shown_while_it_is_unclear_what_to_hide() {
    let (dir, files) = saved(HIDDEN_FILE, "hdie = keepassxc");
    assert_eq!(reloaded(&files).check_running().unwrap_err().kind(), ErrorKind::Paused);
    assert!(reloaded(&files).hides("anything"));

    fs::write(dir.path().join(HIDDEN_FILE), "hide = keepassxc").unwrap();
    let settings = reloaded(&files);
    assert!(settings.check_running().is_ok() && !settings.hides("anything"));
    assert_eq!(settings.permits(Some("KeePassXC")).unwrap_err().kind(), ErrorKind::AppHidden);
}

#[test]
fn a_change_leaves_other_lines_alone() {
    let (dir, files) = saved(ACTIONS_FILE, "# mine\nactions: no\nallow = a, B\nwhat?\ndeny c");
    for change in
        [Change::Deny("b"), Change::Allow("c"), Change::Allow("d; e"), Change::Actions(true)]
    {
        files.apply(change).unwrap();
    }
    let text = fs::read_to_string(dir.path().join(ACTIONS_FILE)).unwrap();
    assert_eq!(text, "# mine\nallow = a\nwhat?\nallow = c\nallow = \"d; e\"\nactions = on\n");
    assert_eq!(Vec::from_iter(&reloaded(&files).allowed), ["a", "c", "d; e"]);
}

#[test]
fn an_app_stays_hidden_in_every_encoding() {
    let text = "hide = zoë\r\n";
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    let marked = format!("\u{feff}{text}");
    let variants: [Vec<u8>; 6] = [
        text.chars().map(|c| c as u8).collect(),
        marked.clone().into(),
        utf16(text, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ];
    for bytes in variants {
        let settings = saved(HIDDEN_FILE, &bytes).1.latest();
        assert_eq!(Vec::from_iter(&settings.hidden), ["zoë"], "{}", bytes.escape_ascii());
    }
}

#[test]
fn names_with_only_spaces_between_are_all_hidden_but_never_all_allowed() {
    let (_dir, files) = saved(HIDDEN_FILE, "hide = keepassxc xterm\nhide = \"my app\"");
    let hiding = files.latest();
    assert_eq!(Vec::from_iter(&hiding.hidden), ["keepassxc", "keepassxc xterm", "my app", "xterm"]);
    assert!(hiding.check_running().is_ok());
    assert!(matches!(&hiding.warnings[..], [only] if only.starts_with("hidden.cfg, line 1: ")));

    files.apply(Change::Unhide("xterm")).unwrap();
    assert!(reloaded(&files).hides("keepassxc") && !reloaded(&files).hides("xterm"));
    assert_eq!(Vec::from_iter(&settings("allow = bash xterm").allowed), ["bash xterm"]);
}

#[test]
fn a_change_keeps_the_comment_of_its_line() {
    let (dir, files) = saved(ACTIONS_FILE, "actions = on ; for now\nallow = a, b  # work");
    files.apply(Change::Deny("a")).and_then(|()| files.apply(Change::Actions(false))).unwrap();
    let text = fs::read_to_string(dir.path().join(ACTIONS_FILE)).unwrap();
    assert_eq!(text, "; for now\nallow = b # work\nactions = off\n");
}

#[test]
fn a_password_manager_is_hidden_under_all_its_names_until_it_is_unhidden() {
    let (_dir, files) = saved(HIDDEN_FILE, "version = 1\n");
    let names = ["KeePassXC", "org.keepassxc.KeePassXC", ".keepassxc-wrapped"];
    let are_hidden = || names.map(|name| reloaded(&files).hides(name));
    for other in ["reset_password.py", "sync-secrets", "padlock", "seahorse-game"] {
        assert!(!files.latest().hides(other), "{other}");
    }
    assert_eq!(files.latest().hidden_note(), None);
    assert_eq!(are_hidden(), [true; 3]);
    assert!(files.latest().hidden_note().is_some());

    files
        .apply(Change::Hide(names[0]))
        .and_then(|()| files.apply(Change::Unhide(names[1])))
        .unwrap();
    assert_eq!(are_hidden(), [false; 3]);
    for other in ["com.bitwarden.desktop", "1Password", "Proton Pass", "org.gnome.World.Secrets"] {
        assert!(files.latest().hides(other), "{other}");
    }
    files.apply(Change::Hide(names[0])).unwrap();
    assert_eq!(are_hidden(), [true; 3]);
}

#[test]
fn the_files_are_read_only_on_a_reload() {
    let (dir, files) = saved(ACTIONS_FILE, "actions = on");
    fs::write(dir.path().join(ACTIONS_FILE), "actions = off").unwrap();
    assert!(files.latest().actions_on());
    assert!(!reloaded(&files).actions_on());
}

fn granted(seconds_left: i64) -> String {
    let end = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds_left);
    format!("until = {end}, Editor\n")
}

#[test]
fn ten_minutes_allow_that_app_alone_and_leave_the_rest_as_it_was() {
    let off = "actions = off\nallow = bash, editor\n";
    let (dir, files) = saved(ACTIONS_FILE, off);
    for app in ["Editor", "my #1; app"] {
        files.allow_for_a_while(app).unwrap();
    }
    let settings = reloaded(&files);
    assert!(settings.permits(Some("editor")).and(settings.permits(Some("my #1; app"))).is_ok());
    assert!(settings.permits(Some("bash")).is_err() && settings.check_actions_on().is_err());
    assert_eq!(fs::read_to_string(dir.path().join(ACTIONS_FILE)).unwrap(), off);

    files.apply(Change::Deny("EDITOR")).unwrap();
    assert_eq!(Vec::from_iter(reloaded(&files).allowed_until.keys()), ["my #1; app"]);
    files.apply(Change::Actions(false)).unwrap();
    assert!(reloaded(&files).permits(Some("my #1; app")).is_err());
}

#[test]
fn a_grant_holds_only_in_the_ten_minutes_before_its_end() {
    let allows = |text: String| saved(TEMPORARY_FILE, text).1.latest().allows("editor");
    assert!(allows(granted(500)) && allows(format!("\u{feff}{}\r\n", granted(500).trim())));
    for text in [granted(-1), granted(3600), "until = editor".into(), "allow = editor".into()] {
        assert!(!allows(text.clone()), "{text}");
    }
    assert!(!allows(format!("version = 2\n{}", granted(500))));
}

#[test]
fn a_grant_runs_out_though_no_file_changes() {
    let (_dir, files) = saved(TEMPORARY_FILE, granted(1));
    let has_ended = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        !reloaded(&files).allows("editor")
    };
    assert!((0..500).any(has_ended));
}

#[test]
fn a_deny_line_outweighs_a_grant() {
    let (_dir, files) = saved(ACTIONS_FILE, "actions = on\ndeny = editor");
    assert!(files.allow_for_a_while("editor").unwrap_err().message().contains("`deny` line"));
    assert!(!reloaded(&files).allows("editor"));
}
