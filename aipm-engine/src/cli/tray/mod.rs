//! `aipm tray`: an icon that shows what agents are doing, with the person's controls in its menu.
//!
//! It reads the data folder and never calls the engine, so it works whichever process that is in.

mod activity;
mod denials;
mod icon;
mod menu;
mod offer;
mod run;

use std::env;
use std::path::Path;

use aipm_client::{Error, ErrorKind, Result, local};
use serde_json::json;

use self::run::Role;
use super::output::{Report, system_refused};
use super::setup::is_temporary;
use crate::platform::{Os, Trays};

pub(super) async fn stand_in(dir: &Path) -> Result<Report> {
    run::until_quit(dir, &env::current_exe().map_err(system_refused)?, Role::StandIn).await?;
    Ok(Report { text: String::new(), json: json!(null), passed: true })
}

pub(super) async fn run(dir: &Path, at_login: Option<bool>) -> Result<Report> {
    let program = env::current_exe().map_err(system_refused)?;
    let Some(on) = at_login else {
        run::until_quit(dir, &program, Role::Tray).await?;
        return Ok(Report { text: String::new(), json: json!(null), passed: true });
    };
    if on && is_temporary(&program) {
        let cause = format!("{} is in a folder that may be emptied", program.display());
        return Err(Error::new(ErrorKind::InvalidParams, cause).with_next_action(
            "Run `aipm setup`, and then this command with the copy that it makes.",
        ));
    }
    let mut command = vec![program.into(), "tray".into()];
    if local::chosen_data_dir().is_some() {
        command.extend([
            "--data-dir".into(),
            std::path::absolute(dir).map_err(system_refused)?.into(),
        ]);
    }
    let place = Os::start_tray_at_login(&command, on)?;
    let text = match on {
        true => format!("The tray starts when you log in. That is kept in {place}."),
        false => "The tray does not start when you log in.".into(),
    };
    Ok(Report { text, json: json!({ "at_login": on, "place": place }), passed: true })
}
