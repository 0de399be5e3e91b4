//! The commands with which an agent, or a script, sees and works the desktop.

mod call;
mod failure;
mod input;
mod plain;
mod requests;

use std::env;
use std::process::ExitCode;

use aipm_client::api::{ListWindows, StepsDone};
use aipm_client::{Client, Error, ErrorKind, Request, Result};
use clap::Subcommand;
use serde_json::json;

pub use self::call::{ToolReply, Tools};
use self::failure::Failure;
use self::plain::Plain;
use super::output::print;
use crate::server::OnDemand;

pub(super) type MakeTools = fn(Client) -> Box<dyn Tools>;

#[derive(Subcommand)]
pub(super) enum Command {
    /// List the open windows
    #[command(after_help = "Example:\n  aipm windows")]
    Windows,
    /// Print a window's text
    #[command(after_help = "Example:\n  aipm read Terminal 'error|warning' --context 2")]
    Read(requests::Read),
    /// Find a window's elements
    #[command(after_help = "Example:\n  aipm find Mousepad save --role MenuItem")]
    Find(requests::Find),
    /// Wait for a text, an element, a command, a process or a file; exit with 1 if it does not come
    #[command(after_help = "Example:\n  aipm wait Terminal error --ended --timeout 600")]
    Wait(requests::Wait),
    /// Click, type, wait and read in a window, step by step
    #[command(after_help = requests::STEPS_HELP)]
    Do(requests::Do),
    /// Run a saved job
    #[command(after_help = "Example:\n  aipm replay order --set city=Oslo")]
    Replay(requests::Replay),
    /// Call any MCP tool, and print its JSON
    #[command(after_help = "Examples:\n  aipm call                            lists the tools\n  \
        aipm call ui_act --schema            shows its arguments\n  \
        aipm call check_process name_contains=cargo\n  \
        aipm call clipboard '{\"text\": \"Hello\"}'")]
    Call(call::Options),
}

pub(super) async fn run(command: Command, tools: Option<MakeTools>, as_json: bool) -> ExitCode {
    // What is wrong with a job is wrong in its file.
    let has_own_steps = !matches!(command, Command::Replay(_));
    let is_refused =
        |it: &Error| it.kind() == ErrorKind::InvalidParams && it.steps_done().is_none();
    let (status, error) = match carry_out(command, tools, as_json).await {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Reported(status)) => return status.into(),
        Err(Failure::CommandLine(error)) => (2, error),
        Err(Failure::Other(error)) if has_own_steps && is_refused(&error) => (2, error),
        Err(Failure::Other(error)) => (1, error),
    };
    if as_json {
        let mut failure = json!(error.details());
        (failure["ok"], failure["code"]) = (false.into(), error.code().into());
        (failure["message"], failure["next_action"]) =
            (error.message().into(), plain::advice(&error).into());
        print(&failure.to_string());
    } else {
        error.steps_done().iter().map(StepsDone::plain).for_each(plain::Lines::print);
        error.plain().print();
    }
    status.into()
}

async fn carry_out(
    command: Command,
    tools: Option<MakeTools>,
    as_json: bool,
) -> Result<(), Failure> {
    let agent = env::var("AIPM_AGENT_NAME").unwrap_or("shell".into());
    let client =
        Client::builder().locator(OnDemand::default()).agent_name(agent).client_name("aipm");
    let shell = Shell { client: client.allow_incomplete_replies().build()?, as_json };
    match command {
        Command::Windows => shell.send(Ok(ListWindows::new())).await,
        Command::Read(options) => shell.send(Ok(options.request())).await,
        Command::Find(options) => shell.send(Ok(options.request())).await,
        Command::Do(options) => shell.send(options.request()).await,
        Command::Replay(options) => shell.send(options.request()).await,
        Command::Call(options) => call::run(options, tools.map(|make| make(shell.client))).await,
        Command::Wait(options) => {
            let waited = shell.client.wait(options.request()?).await?;
            shell.show(&waited);
            waited.satisfied.then_some(()).ok_or(Failure::Reported(1))
        }
    }
}

struct Shell {
    client: Client,
    as_json: bool,
}

impl Shell {
    async fn send<R: Request<Reply: Plain>>(
        &self,
        request: Result<R, Failure>,
    ) -> Result<(), Failure> {
        let request = request?;
        request.path_and_query().map_err(Failure::CommandLine)?;
        self.show(&self.client.send(request).await?);
        Ok(())
    }

    fn show(&self, reply: &(impl Plain + serde::Serialize)) {
        if self.as_json { print(&json!(reply).to_string()) } else { reply.plain().print() }
    }
}
