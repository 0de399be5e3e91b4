//! A server on `mcp-stdio` with a tool for each thing that can go wrong.
//!
//! With `--enveloped` it answers in envelopes. On exit it creates the file `cleaned-up`.

use std::{io, time::Duration};

use mcp_stdio::{Failure, Server, Tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// This comment is for programmers, and must not reach the tool list.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Order {
    /// Nor must this one.
    #[schemars(length(min = 1, max = 8))]
    name: String,
    #[schemars(range(min = 1, max = 10), extend("default" = 3))]
    count: Option<u32>,
    #[schemars(range(min = 0, max = 1))]
    ratio: Option<f64>,
    #[serde(default)]
    urgent: bool,
    size: Option<Size>,
    #[serde(default)]
    #[schemars(length(max = 2))]
    spots: Vec<Spot>,
    #[serde(flatten)]
    shelf: Shelf,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Size {
    /// A documented variant makes `schemars` write `oneOf`.
    Small,
    Large,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Spot {
    x: i32,
    y: i32,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Shelf {
    row: Option<Row>,
    host: Option<std::net::Ipv4Addr>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Row(u32);

#[derive(Deserialize, JsonSchema)]
struct Text {
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

fn tools() -> [Tool; 6] {
    let tool = |name| Tool::new(name, name, "A tool for tests.");
    [
        tool("echo")
            .read_only()
            .hint("count", "How many")
            .run(|order: Order, _| async { Ok(order) }),
        tool("client")
            .run(|_: Nothing, call| async move { Ok(json!({ "client": call.client() })) }),
        tool("refuse").destructive().idempotent().run(|Text { text }, _| async {
            Err::<(), _>(
                Failure::new("refused", text, "Ask nicely.").with("status", 403).with("ok", true),
            )
        }),
        tool("panic").run(|Text { text }, _| async move {
            assert!(text.is_empty(), "choked on {text}");
            Ok(())
        }),
        tool("shell").run(|Text { text }, _| async move {
            println!("a stray print");
            let mut shell = tokio::process::Command::new("sh");
            let status = shell.args(["-c", &text]).kill_on_drop(true).status().await;
            Ok(json!({ "succeeded": status.is_ok_and(|status| status.success()) }))
        }),
        tool("get_stuck").run(|_: Nothing, _| async {
            tokio::task::spawn_blocking(|| std::thread::sleep(Duration::MAX));
            Ok(())
        }),
    ]
}

fn main() -> io::Result<()> {
    let server = Server::new("sample", "1.2.3")
        .instructions("Try echo.")
        .hint("count", "A number")
        .hint("row", "From the top")
        .tools(tools())
        .on_exit(async { std::fs::write("cleaned-up", "").expect("the folder is writable") });
    let enveloped = std::env::args().any(|argument| argument == "--enveloped");
    if enveloped { server.enveloped() } else { server }.serve()
}
