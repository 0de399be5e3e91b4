//! Dialogs that one program draws for another's window, such as a plug-in's options or the desktop's
//! file chooser. They count as that window's app's.

use std::iter::successors;

use aipm_client::Pid;

use super::settings::{Settings, password_manager};
use crate::platform::{Owner, Window};
use crate::ui::{Desktop, Windows};
use crate::util::blocking;

/// Of dialogs within dialogs, and of processes between an app and its helper. It also ends a circle.
const MAX_DEPTH: usize = 4;

/// The windows of other programs that this one is a dialog of, the nearest first.
pub(super) async fn hosts_of(
    desktop: &Desktop,
    settings: &Settings,
    window: &Window,
    all: &Windows,
) -> Vec<Window> {
    let (mut hosts, mut dialog) = (Vec::new(), window);
    while hosts.len() < MAX_DEPTH
        && let Some(host) = host_of(desktop, settings, dialog, all).await
    {
        hosts.push(host.clone());
        dialog = host;
    }
    if !hosts.is_empty() && may_ask_for_password(desktop, window, all).await {
        hosts.clear();
    }
    hosts
}

/// Any window can say whose dialog it is, so that counts only from a program that has reason to.
async fn host_of<'a>(
    desktop: &Desktop,
    settings: &Settings,
    dialog: &'a Window,
    all: &'a Windows,
) -> Option<&'a Window> {
    // A chooser's "Replace it?" is a dialog of the chooser. Hidden apps are not among `all`.
    let parent = |window: &Window| all.get(window.parent?);
    let own_parent = |window: &&Window| parent(window).filter(|it| it.pid() == dialog.pid());
    let outermost = successors(Some(dialog), own_parent).take(MAX_DEPTH).last()?;
    let host = parent(outermost).filter(|host| host.pid() != dialog.pid())?;
    let (drawer, app) = (dialog.owner.as_ref()?, host.owner.as_ref()?);
    if !is_ordinary(drawer) || !is_ordinary(app) || settings.denies(&drawer.app) {
        return None;
    }
    let is_lent = match drawer.is_portal() {
        true => is_file_chooser(desktop, outermost, all).await,
        false if drawer.shows_choosers_for_portal() => outermost.modal_for.is_some(),
        false => was_started_by(desktop, drawer.pid, app.pid).await,
    };
    is_lent.then_some(host)
}

fn is_ordinary(owner: &Owner) -> bool {
    let mut names = owner.names.iter().chain([&owner.app]);
    owner.verified && !owner.is_prompt() && !names.any(|name| password_manager(name).is_some())
}

/// A portal's other dialogs ask for the person's consent.
async fn is_file_chooser(desktop: &Desktop, window: &Window, all: &Windows) -> bool {
    let Ok(window) = desktop.open(window, all).await else { return false };
    window.is_file_chooser().await
}

async fn was_started_by(desktop: &Desktop, helper: Pid, app: Pid) -> bool {
    let processes = desktop.platform.processes.clone();
    let look = move || {
        let ancestors = successors(processes.parent(helper), |&pid| processes.parent(pid));
        Ok(ancestors.take(MAX_DEPTH).any(|pid| pid == app))
    };
    blocking(look).await.unwrap_or(false)
}

/// One that cannot be read may.
async fn may_ask_for_password(desktop: &Desktop, window: &Window, all: &Windows) -> bool {
    let read = async { desktop.open(window, all).await?.current_snapshot().await };
    let Ok(snapshot) = read.await else { return true };
    snapshot.tree.ids().any(|id| snapshot.tree[id].states.password)
}
