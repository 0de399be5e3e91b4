//! Which installed app a request means, and whether it may be started.

use aipm_client::api::LaunchApp;
use aipm_client::{Error, ErrorKind, Result};
use sha2::{Digest, Sha256};

use super::document;
use super::settings::{APP_TO_ALLOW, Settings, refusal, shell_word};
use super::{Gate, masked_words};
use crate::platform::{Argument, InstalledApp};
use crate::store::Action;
use crate::ui::{Launch, MAX_CANDIDATES, launch};
use crate::util::{SearchText, blocking, fold};

/// Begins the name under which the person allows one entry. A Flatpak id has no colon.
pub(crate) const ENTRY_PREFIX: &str = "launch:";

impl Gate {
    /// Gives the id of the entry that was started, and what came of it.
    pub(crate) async fn launch(&self, agent: &str, request: LaunchApp) -> Result<(String, Launch)> {
        let prepare = async {
            let files = self.settings.clone();
            files.latest().check_may_act_anywhere()?;
            let installed = self.desktop.platform.launcher.installed().await?;
            let app = choose(installed, &request.app, &files.latest())?;
            let check_document = move || {
                let document = request.open.map(|open| document::check(&open, &app, &files));
                Ok((app, document.transpose()))
            };
            blocking(check_document).await
        };
        let prepared = prepare.await;
        let prepared = || prepared.as_ref().map_err(Error::clone);
        let app = prepared().ok().map(|(app, _)| app.program.as_ref().unwrap_or(&app.id).as_str());
        let check = || {
            let (app, document) = prepared()?;
            check_may_launch(&self.settings.latest(), app)?;
            document.clone().map(drop)
        };
        let launch = |permit| async move {
            let (app, document) = prepared()?.clone();
            let launch = launch(&self.desktop, &permit, &app, document?.as_ref()).await?;
            Ok((app.id, launch))
        };
        self.run(Action::new(agent, "launch").in_app(app), check, launch).await
    }
}

/// Takes only a whole name, so that a guess never starts another app.
fn choose(mut apps: Vec<InstalledApp>, wanted: &str, settings: &Settings) -> Result<InstalledApp> {
    let wanted = wanted.trim();
    let (name, stem) = (SearchText::new(wanted), wanted.strip_suffix(".desktop").map(fold));
    let rank = |app: &InstalledApp| {
        let fits = [
            name.equals(&app.id) || stem == Some(fold(&app.id)),
            name.equals(&app.name) || app.id.rsplit('.').take(1).any(|it| name.equals(it)),
            app.program.as_ref().is_some_and(|it| name.equals(it)),
            app.translated_names.iter().any(|it| name.equals(it)),
        ];
        fits.iter().position(|&fits| fits).map(|rank| (rank, app.is_unlisted))
    };
    let best = apps.iter().filter_map(rank).min();
    apps.retain(|app| match best {
        Some(_) => rank(app) == best,
        None => name.is_in(&app.id) || name.is_in(&app.name),
    });
    let error = match (best, &apps[..]) {
        (Some(_), [only]) => return Ok(only.clone()),
        (Some(_), _) => Error::new(ErrorKind::Ambiguous, "several installed apps have that name"),
        (None, _) => Error::new(
            ErrorKind::AppNotFound,
            "no installed app has that name; one that runs in a terminal does not count",
        ),
    };
    apps.retain(|app| !settings.hides(app.likely_program()));
    let ids: Vec<_> = apps.into_iter().take(MAX_CANDIDATES).map(|app| app.id).collect();
    let next_action =
        "Call again with one of `apps`, or with the app's name in the desktop's menu.";
    Err(error.with_next_action(next_action).with_detail("apps", ids))
}

fn check_may_launch(settings: &Settings, app: &InstalledApp) -> Result<()> {
    settings.check_running()?;
    settings.check_may_act_anywhere()?;
    settings.check_visible(app.likely_program())?;
    if app.program.is_some() {
        settings.permits(app.program.as_deref())?;
    }
    let (why, name) = match (app.is_editable, &app.program) {
        (true, _) => ("this user can edit it", format!("{ENTRY_PREFIX}{}@{}", app.id, digest(app))),
        (false, None) => ("a script decides what it runs", format!("{ENTRY_PREFIX}{}", app.id)),
        (false, Some(_)) => return Ok(()),
    };
    if settings.lists(&name) {
        return settings.permits(Some(app.program.as_ref().unwrap_or(&name)));
    }
    let cause = format!("the entry {:?} must be allowed by itself, since {why}", app.id);
    let step = format!("run `aipm allow {}` in a terminal", shell_word(&name));
    let command: Vec<_> = masked_words(&command(app)).collect();
    let refusal = refusal(ErrorKind::ActionDenied, cause, &step);
    Err(refusal.with_detail(APP_TO_ALLOW, name).with_detail("command", command))
}

fn command(app: &InstalledApp) -> Vec<String> {
    let arguments = app.arguments.iter().map(|argument| match argument {
        Argument::Literal(text) => text.replace('%', "%%"),
        Argument::Path => "%f".to_owned(),
        Argument::PathOrUrl => "%u".to_owned(),
    });
    [app.executable.display().to_string()].into_iter().chain(arguments).collect()
}

/// Ties a permission to what the entry runs, so that editing the entry ends the permission.
/// Settings files hold it, so it must stay the same from version to version.
fn digest(app: &InstalledApp) -> String {
    let folder = app.working_folder.clone().unwrap_or_default();
    let sum = Sha256::digest(format!("{}\0{}", folder.display(), command(app).join("\0")));
    sum[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
