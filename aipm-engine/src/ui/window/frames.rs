//! An app's windows by its own account, for a desktop that lists them to no one.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::Hwnd;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::app::App;
use crate::model::Element;
use crate::platform::Window;
use crate::store::Counter;
use crate::util::lock;

/// How long a listing waits for an app that has never answered, and for one that has.
const FIRST_TIMEOUT: Duration = Duration::from_secs(2);
const LATER_TIMEOUT: Duration = Duration::from_millis(250);

/// The windows, and whether they are fresh. A hung app delays one listing by a moment, and later
/// ones not at all: they get what it last said.
pub(super) async fn own_windows(app: &Arc<App>, ids: &Arc<Counter>) -> (Vec<Window>, bool) {
    let (deadline, mut done) = {
        let mut listing = lock(&app.listing);
        let time_limit = match (listing.failing, &listing.last_listed) {
            (true, _) => Duration::ZERO,
            (_, None) => FIRST_TIMEOUT,
            (_, Some(_)) => LATER_TIMEOUT,
        };
        let start = || (Instant::now() + time_limit, start_listing(app.clone(), ids.clone()));
        listing.under_way.get_or_insert_with(start).clone()
    };
    let answered = timeout_at(deadline, done.changed()).await.is_ok();
    let listing = lock(&app.listing);
    (listing.last_listed.clone().unwrap_or_default(), answered && !listing.failing)
}

fn start_listing(app: Arc<App>, ids: Arc<Counter>) -> watch::Receiver<()> {
    let (running, done) = watch::channel(());
    tokio::spawn(async move {
        let windows = app.frames().await.map(|frames| number(&app, &ids, frames));
        let mut listing = lock(&app.listing);
        (listing.under_way, listing.failing) = (None, windows.is_err());
        listing.last_listed = windows.ok().or(listing.last_listed.take());
        drop(running);
    });
    done
}

/// Gives each frame an `hwnd` that it keeps for as long as it is open.
fn number(app: &App, ids: &Counter, frames: Vec<Element>) -> Vec<Window> {
    let mut paired = lock(&app.paired);
    paired.retain(|_, node| frames.iter().any(|frame| frame.node == *node));
    let windows = frames.into_iter().map(|frame| {
        let known = paired.iter().find(|(_, node)| **node == frame.node);
        let hwnd = known.map_or_else(|| Hwnd(ids.next()), |(&hwnd, _)| hwnd);
        paired.insert(hwnd, frame.node);
        Window {
            hwnd,
            owner: Some(app.owner().clone()),
            focused: frame.traits.active,
            minimized: frame.traits.minimized,
            title: frame.label,
            ..Window::default()
        }
    });
    windows.collect()
}
