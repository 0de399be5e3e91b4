//! The tray's loop.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::pin::pin;
use std::process::Stdio;
use std::time::{Duration, Instant};

use aipm_client::{Error, ErrorKind, Result};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::Value;
use tokio::sync::mpsc;

use super::activity::{Activity, Status};
use super::denials::Denials;
use super::icon;
use super::menu::{Choice, Menu};
use crate::cli::ask::Question;
use crate::cli::output::{remedy, system_refused};
use crate::platform::{Dialogs, Notice, Os, System, Tray, TrayView, Trays};
use crate::policy::settings::{Change, Settings, SettingsFiles};
use crate::store::folder;
use crate::ui::Rules;

const LOCK_FILE: &str = "tray.lock";
const LOOK_INTERVAL: Duration = Duration::from_millis(250);

pub(super) async fn until_quit(dir: &Path, program: &Path) -> Result<()> {
    let _only_one = lock(dir)?;
    let mut stop = pin!(Os::stop_request().map_err(system_refused)?);
    let (files, mut menu) = (SettingsFiles::open(dir), Menu::default());
    let (mut activity, mut denials) = (Activity::new(dir), Denials::default());
    let mut shown = view(&mut menu, &files.latest(), &activity);
    let (sender, mut chosen) = mpsc::unbounded_channel();
    let mut tray = Os::open_tray(shown.clone(), sender).await?;
    if let Some(why) = tray.hindrance() {
        eprintln!("aipm: the icon is not shown yet, since {why}. Notifications still come.");
    }
    // At most one. Dropping it closes the window.
    let mut window = FuturesUnordered::new();
    loop {
        let outcome = tokio::select! {
            _ = &mut stop => return Ok(()),
            () = tray.desktop_ended() => return Ok(()),
            () = tokio::time::sleep(LOOK_INTERVAL) => Ok(()),
            Some(answered) = window.next() => answered,
            Some(item) = chosen.recv() => match menu.choice(item) {
                Some(Choice::Quit) => return Ok(()),
                Some(Choice::Pause) => files.apply(Change::Pause),
                Some(Choice::ActionsOff) => files.apply(Change::Actions(false)),
                Some(Choice::Deny(app)) => files.apply(Change::Deny(app)),
                Some(Choice::Hide(app)) => files.apply(Change::Hide(app)),
                Some(Choice::Ask(question)) if window.is_empty() => {
                    window.push(ask(dir, program, question.clone()));
                    Ok(())
                }
                _ => Ok(()),
            },
        };
        // The settings last, so that they are no older than the denials that they explain.
        let new_actions = activity.look();
        files.reload();
        let settings = files.latest();
        let denial =
            denials.next_notice(&new_actions, &settings, Instant::now()).map(|it| Notice {
                summary: it.summary,
                body: it.body.into(),
                item: it.question.map(|question| menu.id(Choice::Ask(question))),
            });
        for notice in denial.into_iter().chain(outcome.err().as_ref().map(failure)) {
            let summary = notice.summary.clone();
            if let Err(error) = tray.notify(notice).await {
                eprintln!("aipm: {summary}, and no notification says so: {}", error.message());
            }
        }
        let latest = view(&mut menu, &settings, &activity);
        if latest != shown {
            tray.show(latest.clone()).await?;
            shown = latest;
        }
    }
}

fn view(menu: &mut Menu, settings: &Settings, activity: &Activity) -> TrayView {
    let status = if settings.check_running().is_ok() { activity.status() } else { Status::Paused };
    let menu = menu.items(status, settings, activity.actions());
    TrayView { icon: icon::of(status), tooltip: status.describe(), menu }
}

/// The window has a process of its own, so that the tray never loads a toolkit.
async fn ask(dir: &Path, program: &Path, question: Question) -> Result<()> {
    let mut command = Os::dialog_process(program);
    command.env("AIPM_DATA_DIR", dir).args(["--json", "ask"]).args(question.arguments());
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output().await;
    let reply: Value =
        serde_json::from_slice(&output.map_err(system_refused)?.stdout).unwrap_or_default();
    match (reply["message"].as_str(), reply["next_action"].as_str()) {
        (Some(cause), Some(step)) => {
            Err(Error::new(ErrorKind::Other, cause).with_next_action(step))
        }
        _ => Ok(()),
    }
}

fn failure(error: &Error) -> Notice {
    let body = format!("{}. {}", error.message().trim_end_matches('.'), remedy(error));
    Notice { summary: "The setting was not changed".into(), body, item: None }
}

fn lock(dir: &Path) -> Result<File> {
    let path = dir.join(LOCK_FILE);
    let failed = |error| folder::failure(&path, &error);
    let file = Os::create_private_folder(dir).and_then(|()| Os::private_file().open(&path));
    let file = file.map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(error)) => Err(failed(error)),
        Err(TryLockError::WouldBlock) => {
            Err(Error::new(ErrorKind::LimitReached, "the tray is running already")
                .with_next_action("Use its icon, or choose Quit in its menu first."))
        }
    }
}
