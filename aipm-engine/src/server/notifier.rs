//! Has the person asked about a denial when they run no tray. The `aipm` command does the asking,
//! since nothing in an engine's process may change the settings.

use std::env;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::platform::{Dialogs, Os};
use crate::services::State;
use crate::store::folder;
use crate::util::blocking;

/// Never returns.
pub(super) async fn follow_denials(state: &State, data_dir: &Path) {
    loop {
        state.gate.denied().await;
        if !folder::has_tray(data_dir)
            && let Err(error) = run_stand_in(state, data_dir).await
        {
            tracing::debug!(%error, "no notification tells of the denial: `aipm` did not start");
        }
    }
}

/// It follows the ledger from then on, and ends when its input does.
async fn run_stand_in(state: &State, data_dir: &Path) -> io::Result<()> {
    let machine = state.platform().machine.clone();
    let desktop = blocking(move || Ok(machine.desktop_variables())).await.unwrap_or_default();
    let mut command = Os::dialog_process(&aipm_command()?);
    command.args(["tray", "--stand-in"]).envs(desktop).env("AIPM_DATA_DIR", data_dir);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    let _input = child.stdin.take();
    child.wait().await.map(drop)
}

/// Our own programs are installed side by side. Any other program relies on `PATH`.
fn aipm_command() -> io::Result<PathBuf> {
    let (host, name) = (env::current_exe()?, format!("aipm{}", env::consts::EXE_SUFFIX));
    let is_ours = host.file_stem().is_some_and(|stem| stem.to_string_lossy().starts_with("aipm"));
    Ok(Some(host.with_file_name(&name)).filter(|it| is_ours && it.is_file()).unwrap_or(name.into()))
}
