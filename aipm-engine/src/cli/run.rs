//! `aipm run`.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use aipm_client::{Error, ErrorKind, Result};

use crate::platform::{Os, RunOptions, Services, System, Terminal};
use crate::policy::{SettingsFiles, masked_command_line};
use crate::util::clip;

const MAX_TITLE_CHARS: usize = 80;

#[derive(clap::Args)]
pub(super) struct Options {
    /// What agents call it [default: the command]
    #[arg(long, short)]
    title: Option<String>,
    /// The program and its arguments [default: your shell]
    #[arg(trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(super) fn run(data_dir: &Path, Options { title, mut command }: Options) -> Result<ExitCode> {
    let is_shell = command.is_empty();
    if is_shell {
        command.push(Os::shell());
    }
    let words: Vec<_> = command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let title = title.unwrap_or_else(|| clip(&masked_command_line(&words), MAX_TITLE_CHARS));
    // Where nobody may type, a command that asks a question must fail as usual, not wait for ever.
    let is_allowed =
        SettingsFiles::open(data_dir).latest().permits(Some(Terminal::RUN_APP)).is_ok();
    Os::run(RunOptions { data_dir, title, command, is_shell, awaits_keys: is_shell || is_allowed })
        .map_err(cannot_run)
}

pub(super) fn helper(arguments: Vec<OsString>) -> Result<ExitCode> {
    Os::helper(arguments).map_err(cannot_run)
}

fn cannot_run(error: std::io::Error) -> Error {
    Error::new(ErrorKind::Other, format!("cannot give the command a terminal: {error}"))
        .with_next_action("Run it without `aipm run`, or inside tmux.")
}
