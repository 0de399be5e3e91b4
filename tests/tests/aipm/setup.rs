//! How `aipm setup` changes the configurations of MCP clients.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use e2e::{Sandbox, Value, binary, json, until};

use crate::commands::terminal;

const CURSOR: &str = "home/.cursor/mcp.json";
const CODEX: &str = "home/.codex/config.toml";

/// Puts programs into a folder of the sandbox. `aipm setup` would copy those in cargo's folder.
fn install(sandbox: &Sandbox, folder: &str, programs: &[&str]) -> PathBuf {
    let folder = sandbox.path(folder);
    fs::create_dir_all(&folder).unwrap();
    for program in programs {
        let (from, to) = (binary(program), folder.to_str().unwrap());
        sandbox.run(&["sh", "-c", r#"ln "$0" "$1" || cp "$0" "$1""#, from.to_str().unwrap(), to]);
    }
    folder
}

/// A sandbox with `aipm` and `aipm-mcp` in `bin`, and the usual data folder.
fn installed() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.unset("AIPM_DATA_DIR").set("PATH", "/usr/bin:/bin");
    install(&sandbox, "bin", &["aipm", "aipm-mcp"]);
    sandbox
}

/// Runs `aipm setup` on a terminal where the person types `answers`, and returns all that it said.
fn set_up_with(sandbox: &Sandbox, aipm: &Path, answers: &str) -> String {
    let (mut keyboard, terminal) = terminal();
    // The empty lines decline any further question.
    write!(keyboard, "{answers}\n\n\n").unwrap();
    let output = sandbox.command(aipm).arg("setup").stdin(terminal).output().unwrap();
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

fn set_up(sandbox: &Sandbox, answers: &str) -> String {
    set_up_with(sandbox, &sandbox.path("bin/aipm"), answers)
}

/// A file's text, with the folder of the programs as `BIN`.
fn read(sandbox: &Sandbox, file: &str) -> String {
    let text = fs::read_to_string(sandbox.path(file)).unwrap();
    text.replace(sandbox.path("bin").to_str().unwrap(), "BIN")
}

fn parse(sandbox: &Sandbox, file: &str) -> Value {
    read(sandbox, file).parse().unwrap()
}

fn files_beside(sandbox: &Sandbox, file: &str) -> usize {
    fs::read_dir(sandbox.path(file).parent().unwrap()).unwrap().count() - 1
}

const JSON_BEFORE: &str = r#"// My servers
{
	"zoom": 1.50, /* é */
	"mcpServers": {
		"github": {"command": "gh-mcp", "env": {"TOKEN": "s3cret"}}, // work
		"old": {
			"command": "node", // from the vendor
			"args": ["C:\\Tools\\AIProcessManager\\mcp\\server.js"],
			"env": { "AIPM_API": "http://localhost:9147", "KEY": "s3cret" },
		},
	},
}
"#;

const JSON_AFTER: &str = r#"// My servers
{
	"zoom": 1.50, /* é */
	"mcpServers": {
		"github": {"command": "gh-mcp", "env": {"TOKEN": "s3cret"}}, // work
		"old": {
			"command": "BIN/aipm-mcp", // from the vendor
			"args": [],
			"env": { "AIPM_API": "http://localhost:9147", "KEY": "s3cret" },
		},
		"pir": {
			"command": "BIN/pir-mcp",
			"args": [],
		},
	},
}
"#;

const TOML_BEFORE: &str = r#"# Mine
model   = 'big'

[mcp_servers.pir]
command = "npx"  # the Node one
args = ["-y", "pir-mcp@0.3"]
env = { PIR_CAPTURE_CMD = "grab --key s3cret" }

[projects."/src"]
trust_level = "trusted"
"#;

const TOML_AFTER: &str = r#"# Mine
model   = 'big'

[mcp_servers.pir]
command = "BIN/pir-mcp"  # the Node one
args = []
env = { PIR_CAPTURE_CMD = "grab --key s3cret" }

[mcp_servers.ai-process-manager]
command = "BIN/aipm-mcp"
args = []

[projects."/src"]
trust_level = "trusted"
"#;

#[test]
fn only_our_entries_change_however_the_file_was_saved() {
    for (bom, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let sandbox = installed();
        install(&sandbox, "bin", &["pir-mcp"]);
        let saved = |text: &str| format!("{bom}{}", text.replace('\n', line_end));
        let files = [(CODEX, TOML_BEFORE, TOML_AFTER), (CURSOR, JSON_BEFORE, JSON_AFTER)];
        for (file, before, _) in files {
            sandbox.write(file, saved(before));
        }

        // The third question is about the skill.
        let said = set_up(&sandbox, "y\ny\ny");
        assert!(said.contains(r#"- mcpServers.old.command = "node""#), "{said}");
        assert!(!said.contains("s3cret"), "{said}");
        let again = set_up(&sandbox, "y\ny");
        assert!(!again.contains("[y/N]") && again.contains("nothing to do"), "{again}");
        for (file, before, after) in files {
            assert_eq!(read(&sandbox, file), saved(after));
            assert_eq!(read(&sandbox, &format!("{file}.before-aipm")), saved(before));
            assert_eq!(files_beside(&sandbox, file), 1);
        }
    }
}

#[test]
fn each_client_is_found_in_each_systems_place_and_gets_its_own_form() {
    let command = json!({ "command": "BIN/aipm-mcp", "args": [] });
    let stdio = json!({ "type": "stdio", "command": "BIN/aipm-mcp", "args": [] });
    let mut all_tools = stdio.clone();
    all_tools["tools"] = json!(["*"]);
    let one_list = json!({ "type": "local", "command": ["BIN/aipm-mcp"] });
    for base in ["home/.config", "home/Library/Application Support", "roaming"] {
        let mut sandbox = installed();
        sandbox.set("APPDATA", sandbox.path("roaming"));
        let zed = if base == "roaming" { "roaming/Zed" } else { "home/.config/zed" };
        let devin = if base == "roaming" { base } else { "home/.config" };
        let files = [
            ("home/.gemini/config/mcp_config.json".into(), "mcpServers", &command),
            (format!("{devin}/devin/mcp_config.json"), "mcpServers", &command),
            ("home/.config/opencode/opencode.json".into(), "mcp", &one_list),
            ("home/.claude.json".into(), "mcpServers", &stdio),
            (format!("{base}/Claude/claude_desktop_config.json"), "mcpServers", &command),
            ("home/.copilot/mcp-config.json".into(), "mcpServers", &all_tools),
            (CURSOR.into(), "mcpServers", &command),
            ("home/.gemini/settings.json".into(), "mcpServers", &command),
            (format!("{base}/Code/User/mcp.json"), "servers", &stdio),
            ("home/.codeium/windsurf/mcp_config.json".into(), "mcpServers", &command),
            (format!("{zed}/settings.json"), "context_servers", &command),
        ];
        assert!(set_up(&sandbox, "y").contains("No MCP client was found"));
        fs::create_dir(sandbox.path("home/.claude")).unwrap();
        for (file, ..) in &files {
            fs::create_dir_all(sandbox.path(file).parent().unwrap()).unwrap();
        }
        set_up(&sandbox, &"y\n".repeat(files.len()));
        for (file, section, entry) in files {
            assert_eq!(parse(&sandbox, &file), json!({ section: { "ai-process-manager": entry } }));
        }
    }
}

#[test]
fn only_a_yes_on_a_terminal_changes_a_file() {
    let sandbox = installed();
    sandbox.write(CURSOR, "{}");
    let (aipm, yes) = (sandbox.path("bin/aipm"), sandbox.write("yes", "y\ny\n"));
    let piped = sandbox.command(&aipm).arg("setup").stdin(File::open(&yes).unwrap()).output();
    let said = String::from_utf8(piped.unwrap().stderr).unwrap();
    assert!(said.contains("+ mcpServers.ai-process-manager") && said.contains("pending"), "{said}");

    // `aipm run` makes a terminal, but nobody is at it.
    let mut wrapped = sandbox.command(&aipm);
    wrapped.args(["run", "--"]).arg(&aipm).arg("setup").stdin(File::open(&yes).unwrap());
    let output = wrapped.output().unwrap();
    assert!(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).contains("pending"));

    assert!(set_up(&sandbox, "n").contains("declined"));
    assert_eq!((read(&sandbox, CURSOR), files_beside(&sandbox, CURSOR)), ("{}".into(), 0));
}

#[test]
fn a_file_that_cannot_be_changed_is_named_and_left_alone() {
    let sandbox = installed();
    fs::create_dir(sandbox.path("home/.gemini")).unwrap();
    for (file, contents, cause) in [
        (CURSOR, &b"{\n\"key\": \"s3cret\"\n\"mcpServers\": {}}"[..], "on line 2"),
        (CURSOR, b"[]", "not a JSON object"),
        (CURSOR, br#"{"mcpServers": []}"#, "does not list servers by name"),
        (CURSOR, b"\xff\xfe{\0}\0", "not saved as UTF-8"),
        (CODEX, b"a = 1\nkey = \"s3cret\n", "on line 2"),
    ] {
        let path = sandbox.write(file, contents);
        let said = set_up(&sandbox, "y\ny");
        let named = format!("cannot change {}", path.display());
        assert!(
            said.contains(&named) && said.contains(cause) && !said.contains("s3cret"),
            "{said}"
        );
        assert_eq!((&*fs::read(&path).unwrap(), files_beside(&sandbox, file)), (contents, 0));
        fs::remove_dir_all(path.parent().unwrap()).unwrap();
    }
    // The other clients are not held up.
    assert!(read(&sandbox, "home/.gemini/settings.json").contains("BIN/aipm-mcp"));
}

#[test]
fn a_valid_file_keeps_what_is_odd_in_it() {
    let sandbox = installed();
    let texts =
        r#""cut": ["a \ud83d", "\uDE00\ud83d\ude00", "\\ud83d", "\\\ud83d\n"], "\ud83d": 1e999"#;
    let other = r#""other": {"args": ["\ud83d"]}"#;
    sandbox.write(CURSOR, format!("{{\n{texts},\n\"mcpServers\": {{\n{other}\n}}\n}}"));
    let scattered = "a.x = 1\nb = 2\na.y = 3\n";
    sandbox.write(CODEX, scattered);
    set_up(&sandbox, "y\ny");
    let saved = read(&sandbox, CURSOR);
    assert!([texts, other, "BIN/aipm-mcp"].iter().all(|it| saved.contains(it)), "{saved}");
    let entry = "[mcp_servers.ai-process-manager]\ncommand = \"BIN/aipm-mcp\"\nargs = []\n";
    assert_eq!(read(&sandbox, CODEX), format!("{scattered}\n{entry}"));
}

#[test]
fn no_key_of_an_old_entry_is_printed() {
    let sandbox = installed();
    for (command, arguments, shown) in [
        (
            "npx",
            json!(["-y", "aipm-mcp", "--key", "canary", "canary"]),
            r#"["***","aipm-mcp","***""#,
        ),
        ("cmd", json!(["/c", "set KEY=canary && node /a/mcp/server.js"]), "node /a/mcp/server.js"),
        ("env KEY=canary /usr/bin/node", json!(["/a/mcp/server.js"]), "env KEY=*** /usr/bin/node"),
        ("aipm-mcp", json!("--key canary"), r#"args = "***""#),
    ] {
        let entry = json!({ "command": command, "args": arguments });
        sandbox.write(CURSOR, json!({ "mcpServers": { "ai-process-manager": entry } }).to_string());
        let said = set_up(&sandbox, "n");
        assert!(said.contains(shown) && !said.contains("canary"), "{said}");
    }
}

/// As with `sudo -E`. Only root can give a file away, so another user checks that theirs stay theirs.
#[test]
fn what_root_writes_in_a_persons_home_is_the_persons() {
    let sandbox = installed();
    let person = match rustix::process::geteuid().as_raw() {
        0 => 65534,
        this_user => this_user,
    };
    sandbox.write(CURSOR, "{}");
    fs::create_dir(sandbox.path("home/.codex")).unwrap();
    let cache = install(&sandbox, "_npx", &["aipm", "aipm-mcp"]);
    sandbox.run(&["chown", "-R", &person.to_string(), "home"]);
    set_up_with(&sandbox, &cache.join("aipm"), "y\ny");
    let aipm = sandbox.path("bin/aipm");
    for arguments in [&["hide", "mail"][..], &["actions", "off"], &["tray", "--at-login", "on"]] {
        sandbox.run(&[&[aipm.to_str().unwrap()], arguments].concat());
    }
    let written = sandbox.run(&["find", "home"]);
    for name in ["mcp.json.before-aipm", "config.toml", "bin/aipm-mcp", "hidden.cfg", "aipm-tray"] {
        assert!(written.contains(name), "{name}: {written}");
    }
    for path in written.lines() {
        assert_eq!(sandbox.path(path).metadata().unwrap().uid(), person, "{path}");
    }
}

#[test]
fn an_entry_with_the_persons_own_command_is_kept() {
    let sandbox = installed();
    let own =
        r#"{"mcpServers": {"ai-process-manager": {"command": "ssh", "args": ["pc", "aipm-mcp"]}}}"#;
    sandbox.write(CURSOR, own);
    assert!(set_up(&sandbox, "y").contains("has a command of your own"));
    assert_eq!(read(&sandbox, CURSOR), own);
}

#[test]
fn an_entry_that_uses_another_engine_is_pointed_out() {
    let sandbox = installed();
    for variable in ["AIPM_API", "AIPM_DATA_DIR"] {
        let entry = json!({"command": "aipm-mcp", "env": {variable: "elsewhere"}});
        sandbox.write(CURSOR, json!({"mcpServers": {"mine": entry}}).to_string());
        let said = set_up(&sandbox, "y");
        assert!(said.contains(&format!("\"mine\" sets {variable}")), "{said}");
    }
}

#[test]
fn a_link_the_permissions_and_an_earlier_backup_stay() {
    let sandbox = installed();
    let target = sandbox.write("dotfiles/cursor.json", "{}\n");
    sandbox.write(&format!("{CURSOR}.before-aipm"), "earlier");
    symlink(&target, sandbox.path(CURSOR)).unwrap();
    fs::set_permissions(&target, Permissions::from_mode(0o444)).unwrap();
    assert!(set_up(&sandbox, "y").contains("read-only"));

    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    set_up(&sandbox, "y");
    let mode = |file: &str| sandbox.path(file).metadata().unwrap().permissions().mode() & 0o777;
    assert!(sandbox.path(CURSOR).is_symlink() && read(&sandbox, CURSOR).contains("BIN/aipm-mcp"));
    assert_eq!((mode(CURSOR), files_beside(&sandbox, "dotfiles/cursor.json")), (0o640, 0));
    assert_eq!(read(&sandbox, &format!("{CURSOR}.before-aipm")), "earlier");
    let backup = format!("{CURSOR}.before-aipm-2");
    assert_eq!((read(&sandbox, &backup), mode(&backup)), ("{}\n".into(), 0o600));
}

#[test]
fn an_entry_of_opencodes_keeps_its_shape() {
    const FILE: &str = "home/.config/opencode/opencode.jsonc";
    let mut sandbox = installed();
    sandbox.set("AIPM_DATA_DIR", "/var/aipm");
    let entry = |command, variables| json!({"mcp": {"mine": {"type": "local", "command": command, "environment": variables}}});
    sandbox.write(FILE, entry(json!(["npx", "aipm-mcp", "s3cret"]), json!({"A": "1"})).to_string());
    let said = set_up(&sandbox, "y");
    assert!(said.contains(r#"["npx","aipm-mcp","***"]"#), "{said}");
    let variables = json!({"A": "1", "AIPM_DATA_DIR": "/var/aipm"});
    assert_eq!(parse(&sandbox, FILE), entry(json!(["BIN/aipm-mcp"]), variables));
    assert!(!set_up(&sandbox, "").contains("Make this change"));
}

#[test]
fn what_a_client_saves_while_the_question_waits_is_kept() {
    let sandbox = installed();
    sandbox.write("home/.claude.json", r#"{"starts": 1}"#);
    let (mut keyboard, terminal) = terminal();
    let mut setup =
        sandbox.start(sandbox.command(sandbox.path("bin/aipm")).arg("setup").stdin(terminal));
    until("the question", || setup.output().contains("[y/N]"));
    sandbox.write("home/.claude.json", r#"{"starts": 2}"#);
    writeln!(keyboard, "y\nn").unwrap();
    setup.wait();
    let saved = parse(&sandbox, "home/.claude.json");
    assert_eq!(saved["starts"], 2);
    assert_eq!(saved["mcpServers"]["ai-process-manager"]["command"], "BIN/aipm-mcp");
}

#[test]
fn programs_are_copied_only_from_a_cache_and_again_when_they_differ() {
    let sandbox = installed();
    sandbox.write(CURSOR, "");
    let copy = sandbox.path("home/.local/share/aipm/bin/aipm-mcp");
    // uv tags the environments that it keeps as well as its cache.
    for file in ["uv/tool/CACHEDIR.TAG", "uv/tool/pyvenv.cfg"] {
        sandbox.write(file, "");
    }
    let bin = install(&sandbox, "uv/tool/bin", &["aipm"]);
    let server = sandbox.write("uv/tool/bin/aipm-mcp", "version 1");
    let command = || parse(&sandbox, CURSOR)["mcpServers"]["ai-process-manager"]["command"].take();
    set_up_with(&sandbox, &bin.join("aipm"), "y");
    assert_eq!((command(), copy.exists()), (json!(server), false));

    sandbox.write("uv/CACHEDIR.TAG", "");
    for version in ["version 1", "version 2"] {
        fs::write(&server, version).unwrap();
        set_up_with(&sandbox, &bin.join("aipm"), "y");
        assert_eq!((command(), fs::read_to_string(&copy).unwrap()), (json!(copy), version.into()));
    }
}

#[cfg(feature = "desktop")]
#[test]
fn an_official_client_starts_both_servers_after_the_npx_cache_is_gone() {
    let desktop = e2e::Desktop::x11();
    let _app = desktop.open(&["xterm", "-T", "set up"], "set up");
    let cache = install(&desktop, "home/.npm/_npx/1/bin", &["aipm", "aipm-mcp", "pir-mcp"]);
    desktop.write(CURSOR, "{}");
    let report = desktop.run(&[cache.join("aipm").to_str().unwrap(), "setup", "--json"]);
    let report: Value = report.parse().unwrap();
    e2e::assert_has(&report["checks"][0], json!({ "what": "windows", "ok": true }));
    e2e::assert_has(&report["clients"][0], json!({ "name": "Cursor", "state": "pending" }));
    set_up_with(&desktop, &cache.join("aipm"), "y");
    fs::remove_dir_all(cache).unwrap();

    let servers = parse(&desktop, CURSOR)["mcpServers"].take();
    assert_eq!(
        servers["ai-process-manager"]["env"],
        json!({ "AIPM_DATA_DIR": desktop.data_dir() })
    );
    let client = e2e::workspace().join("tests/clients/client.mjs");
    let first_result = |server: &str, call: Value| {
        let (command, calls) = (servers[server]["command"].as_str().unwrap(), json!([call]));
        let session =
            desktop.run(&["node", client.to_str().unwrap(), "sdk", command, &calls.to_string()]);
        session.parse::<Value>().unwrap()["results"][0].take()
    };
    let windows = first_result("ai-process-manager", json!(["list_windows", {}]));
    assert_eq!(windows["body"]["windows"][0]["title"], "set up");
    let region = json!({ "name": "all", "x": 0, "y": 0, "w": 64, "h": 48 });
    assert_eq!(first_result("pir", json!(["pir_define_region", region]))["failed"], false);
}

#[test]
fn the_skill_is_offered_and_an_edited_one_is_kept() {
    const SKILL: &str = "home/.agents/skills/aipm/SKILL.md";
    let sandbox = installed();
    sandbox.write(CURSOR, "{}");
    set_up(&sandbox, "y\nn");
    assert!(!sandbox.path(SKILL).exists());

    let shipped = sandbox.run(&[sandbox.path("bin/aipm").to_str().unwrap(), "skill"]);
    set_up(&sandbox, "y");
    assert_eq!(read(&sandbox, SKILL).trim(), shipped);
    sandbox.write(SKILL, "mine");
    set_up(&sandbox, "y");
    assert_eq!(read(&sandbox, SKILL).trim(), shipped);
    assert_eq!(read(&sandbox, &format!("{SKILL}.before-aipm")), "mine");
}
