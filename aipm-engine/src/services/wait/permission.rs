//! Waiting for the person to allow an app.

use aipm_client::api::{Condition, Waited};
use aipm_client::{Error, ErrorKind, Result};

use super::progress::{Subject, Wait, at_each, met};
use crate::policy::settings::{check_app_name, shell_word};

pub(super) async fn allowed(wait: &Wait, app: &str) -> Result<Waited> {
    let app = app.trim();
    check_app_name(app).map_err(|problem| {
        Error::new(ErrorKind::InvalidParams, format!("`allowed` is not an app's name: {problem}"))
    })?;
    let command = format!("`aipm allow {}`", shell_word(app));
    let unanswered =
        format!("The person has not answered. Ask them to run {command} in a terminal.");
    wait.note(Subject::Permission, unanswered);
    let mut pace = at_each(wait.call.settings_files.changes());
    loop {
        // No action runs before aipm's own window has closed.
        let settings = wait.call.settings();
        if settings.check_not_asking().is_ok() && settings.permits(Some(app)).is_ok() {
            return Ok(met(Condition::Allowed, Waited::default()));
        }
        let name = app.to_owned();
        if wait.call.off_thread(move |call| Ok(call.settings_files.take_declined(&name))).await? {
            let message = format!("the person declined to allow actions in {app:?}");
            return Err(Error::new(ErrorKind::ActionDenied, message).with_next_action(
                "Do without that app, or tell the person why the job needs it.",
            ));
        }
        pace.pause().await;
    }
}
