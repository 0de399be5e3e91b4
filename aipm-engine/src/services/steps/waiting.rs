//! A wait among steps, which also looks in the dialogs that open meanwhile.

use std::time::Duration;

use aipm_client::api::{Condition, Waited};
use aipm_client::{Error, ErrorKind, Result, Until};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, timeout};

use super::trail::Trail;
use super::window_search::{Need, window_for};
use crate::platform::Window;
use crate::services::state::Call;
use crate::services::wait;
use crate::ui::{Dialog, is_gone};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// A timeout is an error, since the steps after it count on the condition.
pub(super) async fn until(
    call: &Call,
    trail: &mut Trail<'_>,
    until: Until,
    names_window: bool,
) -> Result<Waited> {
    let (opening, mut is_opening_over) = (trail.watch_opening(), false);
    let watch = async {
        opening.await;
        is_opening_over = true;
        std::future::pending().await
    };
    let waited = tokio::select! {
        waited = until_met(call, trail, until, names_window) => waited?,
        never = watch => never,
    };
    if is_opening_over {
        trail.end_opening();
    }
    if let (Some(Condition::WindowTitled), Some(hwnd)) = (waited.condition, waited.hwnd) {
        call.desktop.known_dialogs.add(Dialog::window(hwnd));
    }
    Ok(waited)
}

async fn until_met(
    call: &Call,
    trail: &mut Trail<'_>,
    until: Until,
    names_window: bool,
) -> Result<Waited> {
    let is_for_arrival = until.text_contains.is_some()
        || until.text_matches.is_some()
        || until.element_appears.is_some();
    // These would hold of the window as it was before the last click.
    if until.element_gone.is_some() || until.page_loaded == Some(true) {
        trail.settle().await;
    }
    let mut waited = if names_window {
        wait::until(call.clone(), until).await?
    } else if let Some(name) = &until.element_gone {
        let window = window_for(trail, None, Need::Top(Some(name))).await?;
        wait::until(call.clone(), until.window(window)).await?
    } else if is_for_arrival && until.since.is_none() && until.window_closed != Some(true) {
        in_any_window(call, trail, until).await?
    } else {
        wait::until(call.clone(), until.window(trail.home())).await?
    };
    waited.waited = None;
    if !waited.satisfied {
        return Err(Error::new(ErrorKind::WaitTimedOut, "the condition did not come in time")
            .with_next_action("Look at the window. To wait longer, send the remaining steps again.")
            .with_detail("waited", waited));
    }
    if let Some(element) = &mut waited.element {
        (element.rect, element.can_invoke, element.can_set_value) = (None, false, false);
    }
    Ok(waited)
}

async fn in_any_window(call: &Call, trail: &mut Trail<'_>, until: Until) -> Result<Waited> {
    let deadline = Instant::now() + until.timeout.unwrap_or_default();
    let mut changes = call.desktop.platform.windows.changes();
    let mut glancer = call.glances.join(None);
    let hwnds = |(windows, _): (Vec<Window>, _)| Vec::from_iter(windows.iter().map(|it| it.hwnd));
    loop {
        let followed = hwnds(trail.windows(None).await?);
        let mut windows: Vec<_> = followed.iter().map(|&hwnd| hwnd.into()).collect();
        if windows.is_empty() {
            windows.push(trail.home());
        }
        let until = until.clone().timeout(deadline.saturating_duration_since(Instant::now()));
        let wait_in =
            |window: aipm_client::Window| wait::until(call.clone(), until.clone().window(window));
        let mut waits: FuturesUnordered<_> = windows.into_iter().map(wait_in).collect();
        let first_met = async {
            let mut outcome = Ok(Waited::default());
            while let Some(next) = waits.next().await {
                match next {
                    Ok(waited) if waited.satisfied => return Ok(waited),
                    // One dialog that closes or cannot be read does not fail the wait.
                    Err(error) if followed.len() > 1 && !error.is_denied() => {}
                    other => outcome = other,
                }
            }
            outcome
        };
        let others_opened = async {
            while hwnds(trail.windows(None).await?).iter().all(|it| followed.contains(it)) {
                while timeout(POLL_INTERVAL, changes.changed()).await.is_err()
                    && glancer.sees_no_change(&call.desktop).await
                {}
            }
            Ok::<_, Error>(())
        };
        let outcome = tokio::select! {
            outcome = first_met => outcome,
            opened = others_opened => { opened?; continue }
        };
        // The list's window may have been a dialog, with its parent now in its place.
        let has_others = hwnds(trail.windows(None).await?).iter().any(|it| !followed.contains(it));
        if !(has_others && outcome.as_ref().is_err_and(is_gone)) {
            return outcome;
        }
    }
}
