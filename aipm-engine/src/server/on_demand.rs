//! An engine for short commands, in a process of its own, so that indexes and cursors last from one
//! command to the next.

use std::env;
use std::io::{self, BufRead, BufReader};
use std::path::{self, Path};
use std::pin::Pin;
use std::process::{Command, Stdio};

use aipm_client::{Error, ErrorKind, Locator, Result, local};
use serde_json::Value;

use super::embedded::{foreign_engine, once_listening};
use super::engine::EngineBuilder;
use crate::platform::{Os, System};
use crate::store::folder;
use crate::util::blocking;

/// Longer than a model thinks between two commands.
const IDLE_SECONDS: &str = "600";

/// Finds this user's engine, and starts `aipm serve` when there is none.
#[derive(Debug, Default)]
pub(crate) struct OnDemand(EngineBuilder);

impl Locator for OnDemand {
    fn locate(&self) -> Pin<Box<dyn Future<Output = Result<String>> + Send + '_>> {
        Box::pin(async {
            let data_dir = self.0.folder()?;
            if let Some(url) = foreign_engine(&self.0, &data_dir).await {
                return Ok(url);
            }
            once_listening(&data_dir, || async {
                if folder::is_served(&data_dir) {
                    return Ok(local::published_endpoint(&data_dir));
                }
                let data_dir = data_dir.clone();
                blocking(move || start(&data_dir)).await
            })
            .await
        })
    }

    fn is_exclusive(&self) -> bool {
        self.0.is_private()
    }
}

/// `None` if another command was quicker. It blocks.
fn start(data_dir: &Path) -> Result<Option<String>> {
    let first_line =
        first_line_of_engine(data_dir).map_err(|error| folder::failure(data_dir, &error))?;
    let said: Value = serde_json::from_str(&first_line).unwrap_or_default();
    let text = |name: &str| said[name].as_str().map(str::to_owned);
    match ErrorKind::from_code(&text("code").unwrap_or_default()) {
        _ if let Some(url) = text("engine") => Ok(Some(url)),
        ErrorKind::LimitReached => Ok(None),
        kind => Err(Error::new(kind, text("message").unwrap_or("no engine started".into()))
            .with_next_action(text("next_action").unwrap_or(
                "Check that AIPM_IDLE_SECONDS is a number, and run `aipm serve` to see why.".into(),
            ))),
    }
}

fn first_line_of_engine(data_dir: &Path) -> io::Result<String> {
    let idle = env::var_os("AIPM_IDLE_SECONDS").filter(|it| !it.is_empty());
    let mut command = Command::new(env::current_exe()?);
    command.args(["serve", "--json", "--idle"]).arg(idle.unwrap_or(IDLE_SECONDS.into()));
    if let Some(chosen) = local::chosen_data_dir() {
        command.env("AIPM_DATA_DIR", path::absolute(chosen)?);
    }
    // The caller's folder must stay free to be deleted or unmounted.
    command.current_dir(path::absolute(data_dir)?.ancestors().last().unwrap_or(data_dir));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let output = Os::start_detached(&mut command)?.stdout;
    output.and_then(|it| BufReader::new(it).lines().next()).unwrap_or(Ok(String::new()))
}
