//! Waits look again now and then, for the changes that nothing signals. However many they are, one
//! glance serves them all, and only a wait that it shows something new goes on to read.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use aipm_client::{Hwnd, Result};
use tokio::time::Instant;

use crate::platform::Scope;
use crate::ui::{Desktop, read_text};
use crate::util::{Keep, lock};

/// For how long a glance counts as new.
const FRESH: Duration = Duration::from_millis(250);

/// When the last glance ended, and a digest of what it saw.
type Last = tokio::sync::Mutex<Option<(Instant, Option<u64>)>>;

/// By window. `None` stands for the list of windows.
#[derive(Debug, Default)]
pub(crate) struct Glances(Mutex<HashMap<Option<Hwnd>, Weak<Last>>>);

/// One wait's share in the glances at something.
pub(super) struct Glancer {
    at: Option<Hwnd>,
    last: Arc<Last>,
    seen: Option<u64>,
}

impl Glances {
    pub(super) fn join(&self, at: Option<Hwnd>) -> Glancer {
        let mut all = lock(&self.0);
        all.retain(|_, last| last.strong_count() > 0);
        let last = all.get(&at).and_then(Weak::upgrade).unwrap_or_default();
        all.insert(at, Arc::downgrade(&last));
        Glancer { at, last, seen: None }
    }
}

impl Glancer {
    /// Whether it is sure that nothing has changed since it was last asked.
    pub(super) async fn sees_no_change(&mut self, desktop: &Desktop) -> bool {
        let before = self.seen.take();
        // For one wait, a glance would only double the work.
        if Arc::strong_count(&self.last) > 1 {
            let mut last = self.last.lock().await;
            if last.is_none_or(|(ended, _)| ended.elapsed() > FRESH) {
                let digest = glance(desktop, self.at).await.ok().flatten();
                *last = Some((Instant::now(), digest));
            }
            self.seen = last.and_then(|(_, digest)| digest);
        }
        self.seen.is_some() && self.seen == before
    }
}

/// `None` where a digest would not tell.
async fn glance(desktop: &Desktop, at: Option<Hwnd>) -> Result<Option<u64>> {
    let (all, mut digest) = (desktop.windows().await?, DefaultHasher::new());
    let Some(hwnd) = at else {
        all.open.iter().for_each(|window| window.hwnd.hash(&mut digest));
        return Ok(Some(digest.finish()));
    };
    let Some(window) = all.get(hwnd) else { return Ok(None) };
    let window = desktop.open(window, &all).await?;
    let snapshot = window.snapshot(Scope::Window).await?;
    for element in snapshot.tree.elements() {
        (&element.node, &element.label, element.is_closed(), element.traits.loading)
            .hash(&mut digest);
    }
    read_text(&window, &snapshot, Keep::End).await?.lines.hash(&mut digest);
    let is_all_seen = !snapshot.tree.elements().any(|element| element.traits.has_other_pages);
    Ok(is_all_seen.then(|| digest.finish()))
}
