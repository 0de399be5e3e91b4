//! Chromium and Electron, which build their trees only once asked, and whose trees are large.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use aipm_client::Result;
use atspi::{RelationType, Role, State};

use super::PATIENCE;
use super::app::{App, optional, pipelined};
use super::raw::{ACCESSIBLE, Object};
use super::surface::Surface;
use super::walk::{Scope, Snapshot};
use crate::sync::{holds_within, lock};

/// How long Chromium is given to have any page, before it is first read.
const TIME_TO_STIR: Duration = Duration::from_secs(2);
/// How long a read waits for the app's first page, and for the page of a later window.
const TIME_TO_WAKE: Duration = Duration::from_secs(4);
const TIME_TO_FOLLOW: Duration = Duration::from_secs(1);
/// After this long, a window without a page is taken to have none, as a dialog does.
const TIME_TO_GIVE_UP: Duration = Duration::from_secs(120);

/// What is remembered of one app between reads.
#[derive(Debug, Default)]
pub(super) struct Memory {
    is_awake: bool,
    /// Since when each of these frames has been waited for in vain.
    pageless: HashMap<Object, Instant>,
    pub(super) recent: Option<Recent>,
}

/// The last snapshot, and how many events the app had sent before it was begun.
#[derive(Debug)]
pub(super) struct Recent {
    frame: Object,
    events: u64,
    snapshot: Arc<Snapshot>,
}

impl App {
    /// An app fills its bulk list once, when it is first asked for its socket or hears of a
    /// listener. A page that is awake by then gets into it, and needs no census.
    pub(super) async fn wake_chromium(&self) -> Result<()> {
        let (frames, _) = self.children(&self.root).await?;
        let embeds_page = async |frame: &Object| {
            self.stir(frame).await?;
            Ok(self.related(frame, RelationType::Embeds).await?.is_some())
        };
        let is_awake = || async { Ok(pipelined(&frames, embeds_page).await?.contains(&true)) };
        holds_within(TIME_TO_STIR, is_awake).await.map(drop)
    }

    /// Chromium takes this question as the sign of a screen reader, and may doze off without.
    async fn stir(&self, frame: &Object) -> Result<()> {
        optional(self.send(frame, ACCESSIBLE, "GetAttributes", &(), PATIENCE).await).map(drop)
    }
}

impl Surface {
    pub(super) async fn chromium_snapshot(&self) -> Result<Arc<Snapshot>> {
        let started = Instant::now();
        let (was_awake, pageless_since) = {
            let memory = lock(&self.app.chromium);
            (memory.is_awake, memory.pageless.get(&self.frame).copied())
        };
        let patience = match (pageless_since, was_awake) {
            (Some(_), _) => Duration::ZERO,
            (_, true) => TIME_TO_FOLLOW,
            (_, false) => TIME_TO_WAKE,
        };
        let (stirred, activity) = tokio::join!(self.app.stir(&self.frame), self.activity());
        let mut activity = stirred.and(activity)?;
        loop {
            let events = activity.count(&self.app).await?;
            let mut snapshot = self.read(Scope::Window, started).await?;
            let (has_page, is_loading) = pages(&snapshot);
            if (!has_page || is_loading && !was_awake) && started.elapsed() < patience {
                let _ = tokio::time::timeout(Duration::from_millis(250), activity.next()).await;
                continue;
            }
            let mut memory = lock(&self.app.chromium);
            memory.is_awake |= has_page;
            let may_get_page = if has_page {
                memory.pageless.remove(&self.frame);
                false
            } else {
                memory.pageless.entry(self.frame.clone()).or_insert(started).elapsed()
                    < TIME_TO_GIVE_UP
            };
            // Once the app is awake, only a dialog is known to do without a page.
            let needs_page = !memory.is_awake || snapshot.raws[0].role == Role::Frame;
            if is_loading {
                snapshot.incomplete = Some("the page is still loading");
            } else if may_get_page && needs_page {
                snapshot.incomplete = Some("the page is empty, or still loading");
            }
            let snapshot = Arc::new(snapshot);
            memory.recent = events.map(|events| Recent {
                frame: self.frame.clone(),
                events,
                snapshot: snapshot.clone(),
            });
            return Ok(snapshot);
        }
    }

    /// The last snapshot, if the app has reported no change since. Other toolkits leave changes
    /// unreported, so none of theirs is kept.
    pub(crate) async fn unchanged_snapshot(&self) -> Result<Option<Arc<Snapshot>>> {
        if lock(&self.app.chromium).recent.is_none() {
            return Ok(None);
        }
        let events = self.activity().await?.count(&self.app).await?;
        let memory = lock(&self.app.chromium);
        let unchanged =
            memory.recent.as_ref().filter(|it| it.frame == self.frame && Some(it.events) == events);
        Ok(unchanged.filter(|it| it.snapshot.incomplete.is_none()).map(|it| it.snapshot.clone()))
    }
}

/// Whether there is a page with anything on it, and whether any is loading.
fn pages(snapshot: &Snapshot) -> (bool, bool) {
    let mut pages = snapshot.tree.ids().filter(|&id| snapshot.raws[id].role == Role::DocumentWeb);
    let is_loading = pages.clone().any(|id| snapshot.raws[id].is(State::Busy));
    (pages.any(|id| !snapshot.tree[id].children.is_empty()), is_loading)
}
