//! The MCP clients that we know, and where each keeps its servers.

use std::env;
use std::path::PathBuf;

use serde_json::{Value, json};

/// A client that this user has started before.
pub(super) struct Client {
    pub(super) name: &'static str,
    /// Its configuration, which may not exist yet.
    pub(super) file: PathBuf,
    /// The top-level key that holds its servers.
    pub(super) section: &'static str,
    /// What it wants in an entry besides the command.
    pub(super) required: Value,
    pub(super) shape: Shape,
    /// The folder of its skills, if it takes any.
    pub(super) skills: Option<PathBuf>,
}

/// How an entry says what to run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// `command`, `args` and `env`.
    Usual,
    /// All the words in `command`, and `environment`. It rejects `args`.
    OneList,
}

/// A client is known by the folder that it makes when it first runs. Every system's places are
/// tried on every system, since only the right ones exist.
pub(super) fn installed() -> Vec<Client> {
    let Some(home) = env::home_dir() else { return Vec::new() };
    let config = folder_in("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
    let app_data = |name: &str| -> Vec<_> {
        let macos = home.join("Library").join("Application Support");
        let bases = folder_in("APPDATA").into_iter().chain([macos, config.clone()]);
        bases.map(|base| base.join(name)).collect()
    };
    let vs_code = |name| app_data(name).into_iter().map(|it| it.join("User")).collect();
    let movable = |variable, name| vec![folder_in(variable).unwrap_or_else(|| home.join(name))];
    let in_first = |folders: Vec<PathBuf>, file: &str| {
        folders.into_iter().find(|folder| folder.is_dir()).map(|folder| folder.join(file))
    };

    // The Windows installer's version sees its own copy of APPDATA.
    let packaged = r"Packages\Claude_pzs8sxrjxfjjc\LocalCache\Roaming\Claude";
    let claude_desktop = folder_in("LOCALAPPDATA").map(|local| local.join(packaged));
    let claude_desktop = claude_desktop.into_iter().chain(app_data("Claude")).collect();
    let claude_code = match folder_in("CLAUDE_CONFIG_DIR") {
        Some(folder) => in_first(vec![folder], ".claude.json"),
        None => Some(home.join(".claude.json"))
            .filter(|file| file.exists() || home.join(".claude").is_dir()),
    };
    let cursor = vec![home.join(".cursor")];
    let gemini = vec![folder_in("GEMINI_CLI_HOME").unwrap_or_else(|| home.clone()).join(".gemini")];
    // Antigravity shares Gemini CLI's folder, and its own files are below that.
    let has_antigravity =
        ["antigravity", "antigravity-cli", "config"].map(|it| home.join(".gemini").join(it));
    let antigravity = (has_antigravity.iter().any(|folder| folder.is_dir()))
        .then(|| home.join(".gemini").join("config").join("mcp_config.json"));
    let devin = folder_in("APPDATA").into_iter().chain([config.clone()]).map(|it| it.join("devin"));
    let opencode = in_first(vec![config.join("opencode")], "opencode.jsonc")
        .map(|file| if file.exists() { file } else { file.with_extension("json") });
    let windsurf = vec![home.join(".codeium").join("windsurf")];
    // On macOS too, Zed's settings are in ~/.config.
    let zed = folder_in("APPDATA").map(|it| it.join("Zed")).into_iter().chain([config.join("zed")]);
    let (codex, copilot) = (movable("CODEX_HOME", ".codex"), movable("COPILOT_HOME", ".copilot"));

    let usual = "mcpServers";
    let (plain, stdio) = (&json!({}), &json!({ "type": "stdio" }));
    let all_tools = &json!({ "type": "stdio", "tools": ["*"] });
    [
        ("Antigravity", antigravity, usual, plain),
        ("Claude Code", claude_code, usual, stdio),
        ("Claude Desktop", in_first(claude_desktop, "claude_desktop_config.json"), usual, plain),
        ("Codex", in_first(codex, "config.toml"), "mcp_servers", plain),
        ("Copilot CLI", in_first(copilot, "mcp-config.json"), usual, all_tools),
        ("Cursor", in_first(cursor, "mcp.json"), usual, plain),
        ("Devin Desktop", in_first(devin.collect(), "mcp_config.json"), usual, plain),
        ("Gemini CLI", in_first(gemini, "settings.json"), usual, plain),
        ("opencode", opencode, "mcp", &json!({ "type": "local" })),
        ("VS Code", in_first(vs_code("Code"), "mcp.json"), "servers", stdio),
        ("VS Code Insiders", in_first(vs_code("Code - Insiders"), "mcp.json"), "servers", stdio),
        ("Windsurf", in_first(windsurf, "mcp_config.json"), usual, plain),
        ("Zed", in_first(zed.collect(), "settings.json"), "context_servers", plain),
    ]
    .into_iter()
    .filter_map(|(name, file, section, required)| {
        let skills = match name {
            "Claude Code" => movable("CLAUDE_CONFIG_DIR", ".claude").pop(),
            "Codex" | "Copilot CLI" | "Cursor" | "Gemini CLI" | "opencode" => {
                Some(home.join(".agents"))
            }
            _ => None,
        };
        let skills = skills.map(|folder| folder.join("skills"));
        let shape = if name == "opencode" { Shape::OneList } else { Shape::Usual };
        Some(Client { name, file: file?, section, required: required.clone(), shape, skills })
    })
    .collect()
}

/// The folder that a variable names, unless it is unset or empty.
pub(super) fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
