//! The tray's loop.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::pin::pin;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use aipm_client::{Error, ErrorKind, Result};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::activity::{Activity, Status};
use super::denials::{Denials, QUIET_FOR_AN_APP, question_for};
use super::icon;
use super::menu::{Choice, Menu};
use super::offer::{self, Offer};
use crate::cli::ask::Question;
use crate::cli::output::{remedy, system_refused};
use crate::platform::{Dialogs, IconUse, Notice, Os, System, Tray, TrayView, Trays};
use crate::policy::settings::{Change, Settings, SettingsFiles};
use crate::store::folder;
use crate::ui::Rules;

const LOOK_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Tray,
    /// An engine started it after a denial. It tells only of those that the person can answer, and
    /// ends with that engine, when a tray starts, or when they have stopped.
    StandIn,
}

pub(super) async fn until_quit(dir: &Path, program: &Path, role: Role) -> Result<()> {
    let is_stand_in = role == Role::StandIn;
    let _only_one = (!is_stand_in).then(|| lock(dir)).transpose()?;
    let mut stop = pin!(Os::stop_request().map_err(system_refused)?);
    let mut engine_ended = pin!(end_of_input());
    let (files, mut menu) = (SettingsFiles::open(dir), Menu::default());
    let (mut activity, mut denials) = (Activity::new(dir), Denials::default());
    let mut untold = if is_stand_in { activity.just_now() } else { Vec::new() };
    let (mut offer, mut last_denial) = (None::<Offer>, Instant::now());
    let mut shown = view(&mut menu, &files.latest(), &activity);
    let (sender, mut chosen) = mpsc::unbounded_channel();
    let icon = if is_stand_in { IconUse::ForNotices } else { IconUse::Shown };
    let mut tray = Os::open_tray(shown.clone(), icon, sender).await?;
    if let Some(why) = tray.hindrance() {
        eprintln!("aipm: the icon is not shown yet, since {why}. Notifications still come.");
    }
    // At most one. Dropping it closes the window.
    let mut window = FuturesUnordered::new();
    loop {
        let (mut outcome, mut choice) = (Ok(()), None);
        tokio::select! {
            _ = &mut stop => break,
            () = &mut engine_ended, if is_stand_in => break,
            () = tray.desktop_ended() => break,
            () = tokio::time::sleep(LOOK_INTERVAL) => {}
            Some(answered) = window.next() => outcome = answered,
            Some(item) = chosen.recv() => choice = menu.choice(item).cloned(),
        }
        // After the choice, so that the ledger has any action that may have made it.
        let mut new_actions = [mem::take(&mut untold), activity.look()].concat();
        if let Some(Choice::AllowForAWhile(app)) = &choice
            && !offer.as_ref().is_some_and(|it| it.was_pressed_by_person(app, activity.actions()))
        {
            choice = Some(Choice::Ask(Question::Allow { app: Some(app.clone()) }));
        }
        match choice {
            Some(Choice::Quit) => break,
            Some(Choice::Pause) => outcome = files.apply(Change::Pause),
            Some(Choice::ActionsOff) => outcome = files.apply(Change::Actions(false)),
            Some(Choice::AllowForAWhile(app)) => outcome = files.allow_for_a_while(&app),
            Some(Choice::Decline(app)) => outcome = files.decline(&app),
            Some(Choice::Deny(app)) => outcome = files.apply(Change::Deny(&app)),
            Some(Choice::Hide(app)) => outcome = files.apply(Change::Hide(app)),
            Some(Choice::Ask(question)) if window.is_empty() => {
                window.push(ask(dir, program, question));
            }
            _ => {}
        }
        // The settings last, so that they are no older than the denials that they explain.
        files.reload();
        let settings = files.latest();
        if offer.take_if(|offer| settings.allows(&offer.app)).is_some() {
            tray.withdraw_notice().await;
        }
        if is_stand_in {
            new_actions.retain(|action| question_for(action.app.as_deref(), &settings).is_some());
            if !new_actions.is_empty() {
                last_denial = Instant::now();
            }
            let is_replaced = !new_actions.is_empty() && folder::has_tray(dir);
            if window.is_empty() && (is_replaced || last_denial.elapsed() > QUIET_FOR_AN_APP) {
                break;
            }
        }
        let denial = denials.next_notice(&new_actions, &settings, Instant::now()).map(|denial| {
            offer = Offer::of(&denial, activity.actions());
            offer::notice(denial, &mut menu)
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
    // Its buttons would do nothing.
    tray.withdraw_notice().await;
    Ok(())
}

/// It starts to read when it is first polled.
async fn end_of_input() {
    let (reading, ended) = oneshot::channel::<()>();
    // A read cannot be cancelled, so it gets a thread that nobody waits for.
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        drop(reading);
    });
    let _ = ended.await;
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
    Notice { summary: "The setting was not changed".into(), body, item: None, buttons: Vec::new() }
}

fn lock(dir: &Path) -> Result<File> {
    let path = dir.join(folder::TRAY_LOCK_FILE);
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
