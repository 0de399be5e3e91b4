//! Follows a build through the two servers, as an MCP host does, and shows what a model would read.
//!
//! ```sh
//! cargo build -p pir-mcp -p aipm-mcp
//! cargo run --example mcp_tour -- 'part of the window title' make --servers target/debug
//! ```
//!
//! `scripts/demo` runs it on a build of its own.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rmcp::model::CallToolRequestParams;
use rmcp::{RoleClient, ServiceExt, service::RunningService, transport::TokioChildProcess};
use serde_json::{Value, json};

/// Prints each question, the call that asks it, the answer and its size.
#[derive(Parser)]
struct Options {
    /// Part of the title of the terminal that the build runs in
    window: String,
    /// Part of the name of its process
    process: String,
    /// The folder that holds pir-mcp and aipm-mcp, if they are not on PATH
    #[arg(long)]
    servers: Option<PathBuf>,
}

struct Server(RunningService<RoleClient, ()>);

impl Server {
    async fn start(program: PathBuf) -> Result<Self> {
        let child = TokioChildProcess::new(tokio::process::Command::new(&program))
            .with_context(|| format!("cannot start {}", program.display()))?;
        Ok(Self(().serve(child).await?))
    }

    async fn ask(&self, question: &str, tool: &'static str, arguments: Value) -> Result<Value> {
        println!("\n{question}\n  > {tool} {arguments}");
        let call =
            CallToolRequestParams::new(tool).with_arguments(serde_json::from_value(arguments)?);
        let result = self.0.call_tool(call).await?;
        let answer = result.structured_content.unwrap_or_default();
        println!("  < {answer}\n    {} bytes", answer.to_string().len());
        ensure!(result.is_error != Some(true), "{tool} failed");
        Ok(answer)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Options { window, process, servers } = Options::parse();
    let folder = servers.unwrap_or_default();
    let aipm = Server::start(folder.join("aipm-mcp")).await?;
    let pir = Server::start(folder.join("pir-mcp")).await?;

    let opened = json!({ "window_title_contains": window });
    let hwnd = aipm.ask("Where is the terminal?", "wait_for", opened).await?["hwnd"].take();
    let tail = json!({ "hwnd": hwnd, "tail_lines": 2 });
    aipm.ask("Has the build begun?", "wait_for", json!({ "process_started": process })).await?;
    aipm.ask("Is the build running?", "check_process", json!({ "name_contains": process })).await?;
    aipm.ask("What does it say?", "read_window", tail.clone()).await?;

    let region = json!({ "name": "build", "window": hwnd });
    pir.ask("Watch its window.", "pir_define_window", region).await?;
    let motion = json!({ "name": "build", "metric": "peak" });
    pir.ask("Did the output move?", "pir_wait_for_change", motion).await?;

    // A timeout is an ordinary answer, and the cue to ask again.
    let ended = json!({ "process_ended": process });
    while aipm.ask("Did it end?", "wait_for", ended.clone()).await?["satisfied"] != true {}

    let calm = json!({ "name": "build", "metric": "peak", "still_for_ms": 400 });
    pir.ask("Has the output stopped?", "pir_wait_for_stillness", calm).await?;
    aipm.ask("How did it end?", "read_window", tail).await?;

    tokio::try_join!(aipm.0.cancel(), pir.0.cancel())?;
    Ok(())
}
