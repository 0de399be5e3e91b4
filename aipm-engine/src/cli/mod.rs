//! The `aipm` command: the person's side of the engine, and a way in for agents that have a shell.

mod agent;
mod ask;
mod consent;
mod desktop;
mod doctor;
mod output;
mod reports;
mod run;
mod secret;
mod selftest;
mod serve;
mod setup;
mod table;
mod tray;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use aipm_client::Result;
use clap::{CommandFactory, Parser, Subcommand, ValueEnum};

pub use self::agent::{ToolReply, Tools};
use self::output::{Report, print, print_failure, system_refused};
use crate::platform::{Os, Services};
use crate::policy::settings::{Change, SettingsFiles, Shared};
use crate::server::Place;

/// Sees and works the desktop as text, and decides what agents may see and do.
#[derive(Parser)]
#[command(name = "aipm", version, after_help = AFTER_HELP)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print JSON instead of a table
    #[arg(long, global = true)]
    json: bool,
}

const AFTER_HELP: &str = "\
APP is the name that `aipm windows` shows, and list_windows as `process`.
The data folder is AIPM_DATA_DIR, or else ~/.local/state/aipm (%USERPROFILE%\\.aipm on Windows).";

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Agent(agent::Command),
    /// Say what agents have done, and why it failed
    #[command(after_help = "Example:\n  aipm log -n 10")]
    Log {
        /// How many lines
        #[arg(long, short = 'n', default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=10_000))]
        limit: u32,
    },
    /// Keep passwords that agents may enter and never see
    #[command(
        subcommand,
        after_help = "Example:\n  aipm secret add bank --app firefox --site https://bank.example"
    )]
    Secret(secret::Command),
    /// Print the skill that teaches an agent these commands
    #[command(after_help = "Example:\n  aipm skill >> AGENTS.md")]
    Skill,
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:\n  source <(aipm completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Run a command, or your shell, so that agents can read every line of it
    Run(run::Options),
    /// Run a command on a new private desktop, which needs no display
    Desktop(desktop::Options),
    #[command(hide = true)]
    SelftestWindow,
    #[command(hide = true, subcommand)]
    Ask(ask::Question),
    #[command(hide = true)]
    Helper { arguments: Vec<OsString> },
    #[command(flatten)]
    Reporting(Reporting),
}

/// The commands that end with a report.
#[derive(Subcommand)]
enum Reporting {
    /// Show the settings, and whether an engine is running
    Status,
    /// Turn all actions on or off
    Actions { switch: Switch },
    /// Let agents act in one or more apps
    Allow(Apps),
    /// Stop agents from acting in one or more apps
    Deny(Apps),
    /// Keep an app's titles, text and command line from agents
    Hide(Apps),
    /// Let agents see an app that you hid, or a password manager
    Unhide(Apps),
    /// Let agents read the clipboard, and with actions on also write it
    Clipboard { switch: Switch },
    /// Let agents read desktop notifications
    Notifications { switch: Switch },
    /// Refuse every request and observe nothing
    Pause,
    /// End the pause
    Resume,
    /// List the latest requests
    Audit {
        /// How many
        #[arg(long, short = 'n', default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1000))]
        limit: u32,
    },
    /// Check the ledger of actions; exit with 1 if it was altered
    Verify,
    /// Say what works on this desktop, and how to mend the rest
    Doctor,
    /// Open a window, read it and act on it; exit with 1 if something does not work
    Selftest {
        /// Do a job in each of the apps that come with Windows instead, in scratch files
        #[arg(long)]
        apps: bool,
    },
    /// Check the desktop, get its consent, and add the servers to your MCP clients
    Setup,
    /// Show an icon in the panel, with these controls in its menu
    Tray {
        /// Only set whether it starts when you log in
        #[arg(long)]
        at_login: Option<Switch>,
        /// The login session may lack AIPM_DATA_DIR.
        #[arg(long, hide = true)]
        data_dir: Option<PathBuf>,
        /// An engine starts this to notify of denials when no tray runs.
        #[arg(long, hide = true)]
        stand_in: bool,
    },
    /// Run the engine until stopped
    Serve(serve::Options),
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(clap::Args)]
struct Apps {
    /// The name that list_windows shows as `process`
    #[arg(value_name = "APP", required = true, value_parser = ask::app_name)]
    names: Vec<String>,
}

impl Apps {
    fn each<'a>(&'a self, change: fn(&'a str) -> Change<'a>) -> Vec<Change<'a>> {
        self.names.iter().map(|name| change(name)).collect()
    }
}

/// Runs the `aipm` command with this process's arguments.
///
/// The exit status is 0, 1 for an error or a wait that ran out, and 2 for a wrong command line. The
/// commands that set up or check the engine end with 1 for a fault that they found, and with 2 if
/// they failed. `aipm run` and `aipm desktop` end as their command does.
pub fn command() -> ExitCode {
    run_command(None)
}

/// The same, with tools for `aipm call`.
#[doc(hidden)]
pub fn command_with(tools: agent::MakeTools) -> ExitCode {
    run_command(Some(tools))
}

/// Sets what holds for a whole process, which the engine leaves alone in other people's programs.
#[doc(hidden)]
pub fn prepare_process() {
    Os::prepare_process();
}

fn run_command(tools: Option<agent::MakeTools>) -> ExitCode {
    prepare_process();
    let Arguments { command, json } = Arguments::parse();
    let print_report = |report: Result<Report>| match report {
        Ok(report) => {
            report.print(json);
            ExitCode::SUCCESS
        }
        Err(error) => {
            print_failure(&error, json);
            ExitCode::FAILURE
        }
    };
    let data_dir = || Place::from_env()?.data_dir();
    let status = match command {
        Command::Agent(command) => block_on(async { Ok(agent::run(command, tools, json).await) }),
        Command::Log { limit } => Ok(print_report(reports::log(limit))),
        Command::Secret(command) => Ok(print_report(block_on(secret::run(command)))),
        Command::Skill => Ok(print_text(setup::SKILL)),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "aipm", &mut script);
            Ok(print_text(&String::from_utf8_lossy(&script)))
        }
        Command::Run(options) => data_dir().and_then(|dir| run::run(&dir, options)),
        Command::Desktop(options) => desktop::run(options),
        Command::SelftestWindow => Ok(selftest::show_window()),
        Command::Ask(question) => {
            data_dir().and_then(|dir| ask::run(&dir, question)).map(|()| ExitCode::SUCCESS)
        }
        Command::Helper { arguments } => run::helper(arguments),
        Command::Reporting(command) => data_dir().and_then(|dir| {
            let report = carry_out(command, &dir, json)?;
            report.print(json);
            Ok(ExitCode::from(u8::from(!report.passed)))
        }),
    };
    status.unwrap_or_else(|error| {
        print_failure(&error, json);
        ExitCode::from(2)
    })
}

fn print_text(text: &str) -> ExitCode {
    print(text.trim_end());
    ExitCode::SUCCESS
}

fn carry_out(command: Reporting, dir: &Path, json: bool) -> Result<Report> {
    let changes = match &command {
        Reporting::Status => return block_on(reports::status(dir)),
        Reporting::Audit { limit } => return block_on(reports::audit(dir, *limit)),
        Reporting::Verify => return reports::verify(dir),
        Reporting::Doctor => return block_on(doctor::examine(dir)),
        Reporting::Selftest { apps: true } => return block_on(selftest::apps::run(dir, json)),
        Reporting::Selftest { .. } => return block_on(selftest::run(dir)),
        Reporting::Setup => return block_on(setup::run(dir)),
        Reporting::Tray { stand_in: true, .. } => return block_on(tray::stand_in(dir)),
        Reporting::Tray { at_login, data_dir, .. } => {
            let dir = data_dir.as_deref().unwrap_or(dir);
            return block_on(tray::run(dir, at_login.map(|it| it == Switch::On)));
        }
        Reporting::Serve(options) => return block_on(serve::run(dir, options, json)),
        Reporting::Actions { switch } => vec![Change::Actions(*switch == Switch::On)],
        Reporting::Allow(apps) => apps.each(Change::Allow),
        Reporting::Deny(apps) => apps.each(Change::Deny),
        Reporting::Hide(apps) => apps.each(Change::Hide),
        Reporting::Unhide(apps) => apps.each(Change::Unhide),
        Reporting::Clipboard { switch } => {
            vec![Change::Share(Shared::Clipboard, *switch == Switch::On)]
        }
        Reporting::Notifications { switch } => {
            vec![Change::Share(Shared::Notifications, *switch == Switch::On)]
        }
        Reporting::Pause => vec![Change::Pause],
        Reporting::Resume => vec![Change::Resume],
    };
    consent::obtain(&changes)?;
    let files = SettingsFiles::open(dir);
    changes.into_iter().try_for_each(|change| files.apply(change))?;
    block_on(reports::status(dir))
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(system_refused)?.block_on(work)
}
