//! Which of a client's entries are ours, and what must change in them.

use serde_json::{Map, Value, json};

use super::clients::{Client, Shape};
use super::edit::Edit;
use crate::policy::masked_words;

/// Programs that only start a package or a script, so that nothing is lost without them.
const LAUNCHERS: [&str; 6] = ["bun", "bunx", "cmd", "node", "npx", "uvx"];

/// How one of our servers appears in a client's configuration.
#[derive(Clone, Copy)]
pub(super) struct Identity {
    /// The name of a new entry, which the Node server's has too.
    pub(super) entry: &'static str,
    pub(super) program: &'static str,
    /// The Node server's script, and the usual names of the folder that holds it.
    node_script: &'static str,
    node_folders: &'static [&'static str],
}

pub(super) const AIPM: Identity = Identity {
    entry: "ai-process-manager",
    program: "aipm-mcp",
    node_script: "/mcp/server.js",
    node_folders: &["ai-process-manager", "aiprocessmanager"],
};

pub(super) const PIR: Identity = Identity {
    entry: "pir",
    program: "pir-mcp",
    node_script: "/dist/stdio.js",
    node_folders: &["pir-mcp"],
};

/// A server as the clients should start it.
#[derive(Clone)]
pub(super) struct Server {
    pub(super) identity: Identity,
    pub(super) command: String,
    pub(super) env: Map<String, Value>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) edits: Vec<Edit>,
    /// Why an entry is left alone.
    pub(super) notes: Vec<String>,
}

/// What gives `client`, which has `entries` now, each of `servers`.
pub(super) fn plan(client: &Client, entries: &Map<String, Value>, servers: &[Server]) -> Plan {
    let mut plan = Plan::default();
    let entries =
        Vec::from_iter(entries.iter().map(|(name, it)| (name, client.shape.as_usual(it))));
    for server in servers {
        let Identity { entry: usual, program, .. } = server.identity;
        let related: Vec<_> = (entries.iter())
            .map(|(name, entry)| (*name, entry, server.identity.is_started_by(name, entry)))
            .filter(|&(name, _, is_ours)| is_ours || name == usual)
            .collect();
        if related.is_empty() {
            plan.edits.push(new_entry(client, server));
        }
        for (name, entry, is_ours) in related {
            let command = entry["command"].as_str().map(program_name).unwrap_or_default();
            if is_ours && (command == program || LAUNCHERS.contains(&&*command)) {
                plan.edits.extend(update_entry(client.shape, name, entry, server));
                plan.notes.extend(other_engine(name, entry, server));
            } else {
                plan.notes.push(format!(
                    "The entry {name:?} has a command of your own, and is left alone. \
                     The server is {}.",
                    server.command
                ));
            }
        }
    }
    plan
}

fn new_entry(client: &Client, server: &Server) -> Edit {
    let mut new = client.required.as_object().cloned().unwrap_or_default();
    new.insert("command".into(), client.shape.command(server));
    new.extend((client.shape == Shape::Usual).then(|| ("args".into(), json!([]))));
    let variables = (client.shape.variables_key().into(), json!(server.env));
    new.extend((!server.env.is_empty()).then_some(variables));
    Edit { parents: Vec::new(), key: server.identity.entry.into(), old: None, new: new.into() }
}

/// Changes how the server is started. The entry keeps its name, its variables and all else.
fn update_entry(shape: Shape, name: &str, entry: &Value, server: &Server) -> Vec<Edit> {
    let set = |parents: &[&str], key: &str, old: Option<Value>, new| Edit {
        parents: parents.iter().map(|&it| it.into()).collect(),
        key: key.into(),
        old,
        new,
    };
    // Any argument but the server's own name may be a key.
    let shown = |argument: &Value| match argument.as_str() {
        Some(it) if server.identity.is_named_by(name, it) => masked(it),
        _ => json!("***"),
    };
    let command = entry["command"].as_str().map(masked);
    let is_other_command = entry["command"] != server.command;
    let arguments = entry.get("args").filter(|it| **it != json!([]));
    let mut edits = Vec::new();
    if shape == Shape::OneList && (is_other_command || arguments.is_some()) {
        let words = arguments.and_then(Value::as_array).into_iter().flatten().map(shown);
        let old = command.into_iter().chain(words).collect();
        edits.push(set(&[name], "command", Some(old), shape.command(server)));
    } else {
        edits.extend(
            is_other_command.then(|| set(&[name], "command", command, shape.command(server))),
        );
        edits.extend(arguments.map(|arguments| {
            let old = arguments.as_array().map(|all| all.iter().map(shown).collect());
            set(&[name], "args", old.or(Some(json!("***"))), json!([]))
        }));
    }
    let variables = [name, shape.variables_key()];
    let missing = server.env.iter().filter(|(variable, _)| entry["env"].get(variable).is_none());
    edits.extend(missing.map(|(variable, value)| set(&variables, variable, None, value.clone())));
    edits
}

/// A word that may be a whole command line.
fn masked(word: &str) -> Value {
    let script = ["sh", "-c", word].map(str::to_owned);
    json!(masked_words(&script).last())
}

/// A variable that stays, and takes the server out of this `aipm` command's control.
fn other_engine(name: &str, entry: &Value, server: &Server) -> Option<String> {
    let differs = |variable: &&str| {
        entry["env"].get(variable).is_some_and(|it| Some(it) != server.env.get(*variable))
    };
    let variable = ["AIPM_API", "AIPM_DATA_DIR"].into_iter().find(differs)?;
    (server.identity.program == AIPM.program).then(|| {
        format!(
            "The entry {name:?} sets {variable}, so this `aipm` command may not control its engine."
        )
    })
}

impl Shape {
    fn as_usual(self, entry: &Value) -> Value {
        match (self, entry["command"].as_array().and_then(|words| words.split_first())) {
            (Self::OneList, Some((command, arguments))) => {
                json!({ "command": command, "args": arguments, "env": entry[self.variables_key()] })
            }
            _ => entry.clone(),
        }
    }

    fn command(self, server: &Server) -> Value {
        match self {
            Self::Usual => json!(server.command),
            Self::OneList => json!([server.command]),
        }
    }

    fn variables_key(self) -> &'static str {
        match self {
            Self::Usual => "env",
            Self::OneList => "environment",
        }
    }
}

impl Identity {
    /// Whether an entry runs this server or the Node one. A folder that is only named after it,
    /// as a file server's argument may be, does not count.
    fn is_started_by(&self, name: &str, entry: &Value) -> bool {
        let arguments = entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let mut operands = arguments
            .clone()
            .filter(|it| !it.starts_with('-') && *it != "/c" && !LAUNCHERS.contains(it));
        entry["command"].as_str().is_some_and(|command| program_name(command) == self.program)
            || operands.next().is_some_and(|it| self.is_package(it))
            || arguments.into_iter().any(|it| self.is_node_script(name, it))
    }

    fn is_named_by(&self, name: &str, argument: &str) -> bool {
        self.is_package(argument) || self.is_node_script(name, argument)
    }

    fn is_package(&self, argument: &str) -> bool {
        argument.split('@').next() == Some(self.program)
    }

    fn is_node_script(&self, name: &str, argument: &str) -> bool {
        let path = argument.to_lowercase().replace('\\', "/");
        path.strip_suffix(self.node_script).is_some_and(|folder| {
            name == self.entry || self.node_folders.contains(&&*program_name(folder))
        })
    }
}

/// The last part of a path of either system, in lower case and without Windows' suffix.
fn program_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    name.trim_end_matches(".exe").trim_end_matches(".cmd").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_ours_by_what_it_runs() {
        for (name, command, arguments, is_ours) in [
            ("x", r"C:\bin\AIPM-MCP.exe", json!([]), true),
            ("x", "npx", json!(["-y", "aipm-mcp@latest"]), true),
            ("x", "cmd", json!(["/c", "npx", "-y", "aipm-mcp"]), true),
            ("x", "node", json!([r"%LOCALAPPDATA%\Programs\AIProcessManager\mcp\server.js"]), true),
            ("ai-process-manager", "node", json!(["/anywhere/mcp/server.js"]), true),
            ("x", "node", json!(["/anywhere/mcp/server.js"]), false),
            ("x", "npx", json!(["-y", "file-server", "/src/aipm-mcp"]), false),
            ("x", "npx", json!(["-y", "docs-server", "aipm-mcp"]), false),
            ("x", "npx", json!(["-y", "aipm-mcp-extras"]), false),
            ("x", "pir-mcp", json!(7), false),
        ] {
            let entry = json!({ "command": command, "args": arguments });
            assert_eq!(AIPM.is_started_by(name, &entry), is_ours, "{name}: {entry}");
        }
    }
}
