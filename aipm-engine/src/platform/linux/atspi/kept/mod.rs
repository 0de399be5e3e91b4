//! A large page is read once and kept. A later read asks only for what is in view, and for what
//! the browser has reported as changed.

mod long_list;
mod objects;
mod reading;
mod view;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use aipm_client::Result;
use tokio::sync::{Mutex, MutexGuard, Notify};
use tokio::task::JoinSet;
use tokio::time::timeout;

pub(super) use self::objects::KeptObjects;
use self::objects::MAX_KEPT;
use super::changes::{ChangeLog, Edit};
use super::events::Subscription;
use super::peer::Peer;
use crate::model::{NodeId, Tree};
use crate::platform::Kept;
use crate::util::{lock, pipelined};

/// A page with fewer objects is read anew each time.
pub(super) const LARGE_PAGE: u16 = 2500;
/// A page with fewer objects takes about a second, and no read does with a part of it.
const HUGE_PAGE: usize = 7500;
const PAGES_KEPT: usize = 2;
/// After this long without a read, a page is forgotten.
const LINGER: Duration = Duration::from_secs(300);
const VIEW_TIMEOUT: Duration = Duration::from_millis(300);
/// What fits in a client's 15 s.
const WHOLE_TIMEOUT: Duration = Duration::from_secs(9);
const PARTS_A_ROUND: usize = 128;

/// For how long a read waits for the parts of a page that are yet to be read.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    ForView,
    ForAll,
}

/// The pages that are kept of one app, the newest last.
#[derive(Debug, Default)]
pub(super) struct KeptPages(Vec<Entry>);

#[derive(Debug)]
struct Entry {
    frame: NodeId,
    page: Weak<KeptPage>,
    /// It owns the page.
    _keeper: JoinSet<()>,
}

#[derive(Debug)]
pub(super) struct KeptPage {
    page: NodeId,
    objects: Mutex<KeptObjects>,
    /// How many objects it had, within the limit, when it was last all read.
    size: AtomicUsize,
    events: Subscription,
    changes: ChangeLog,
    was_read: Notify,
}

impl KeptPages {
    pub(super) fn of(&self, frame: &NodeId) -> Option<Arc<KeptPage>> {
        self.0.iter().find(|entry| entry.frame == *frame)?.page.upgrade()
    }

    pub(super) fn forget(&mut self, frame: &NodeId) {
        self.0.retain(|entry| entry.frame != *frame);
    }

    pub(super) fn keep(
        &mut self,
        peer: &Arc<Peer>,
        frame: &NodeId,
        page: KeptPage,
    ) -> Arc<KeptPage> {
        // Another read may have been quicker.
        if let Some(kept) = self.of(frame).filter(|kept| kept.serves(&page.page)) {
            return kept;
        }
        self.forget(frame);
        self.0.drain(..self.0.len().saturating_sub(PAGES_KEPT - 1));
        let page = Arc::new(page);
        let _keeper = JoinSet::from_iter([page.clone().read_on(peer.clone())]);
        self.0.push(Entry { frame: frame.clone(), page: Arc::downgrade(&page), _keeper });
        page
    }
}

impl KeptPage {
    pub(super) fn new(page: NodeId, events: Subscription, changes: ChangeLog) -> Self {
        let objects = Mutex::new(KeptObjects::new(page.clone()));
        let size = AtomicUsize::new(MAX_KEPT);
        Self { page, objects, size, events, changes, was_read: Notify::new() }
    }

    /// Whether it is this page, and has not become small.
    pub(super) fn serves(&self, page: &NodeId) -> bool {
        self.page == *page && self.size.load(Ordering::Relaxed) >= usize::from(LARGE_PAGE) / 4
    }

    /// Goes on where each read has stopped, so that the next one finds more.
    async fn read_on(self: Arc<Self>, peer: Arc<Peer>) {
        while timeout(LINGER, self.was_read.notified()).await.is_ok() {
            let deadline = Instant::now() + LINGER / 10;
            while Instant::now() < deadline
                && let Ok(Kept::Growing) =
                    self.read_round(&peer, &mut *self.objects.lock().await).await
            {}
        }
    }

    /// The page as it is now, and how much of it that is.
    pub(super) async fn catch_up(
        &self,
        peer: &Peer,
        patience: Patience,
    ) -> Result<(MutexGuard<'_, KeptObjects>, Kept)> {
        /// After a longer read, what came first is looked at again.
        const MOMENT: Duration = Duration::from_millis(500);
        let started = Instant::now();
        let has_time = |objects: &KeptObjects| match patience {
            Patience::ForView if objects.likely_size() > HUGE_PAGE => {
                started.elapsed() < VIEW_TIMEOUT
            }
            _ => started.elapsed() < WHOLE_TIMEOUT,
        };
        let mut objects = self.objects.lock().await;
        loop {
            let began = Instant::now();
            objects.drop_spare(self.size.load(Ordering::Relaxed));
            self.take_in_changes(peer, &mut objects).await?;
            objects.distrust_documents();
            objects.read_view(peer).await?;
            let mut progress = self.read_round(peer, &mut objects).await?;
            while progress == Kept::Growing && has_time(&objects) {
                // A quick read may be waiting.
                drop(objects);
                objects = self.objects.lock().await;
                progress = self.read_round(peer, &mut objects).await?;
            }
            if began.elapsed() < MOMENT || !has_time(&objects) {
                self.was_read.notify_one();
                return Ok((objects, progress));
            }
        }
    }

    async fn read_round(&self, peer: &Peer, objects: &mut KeptObjects) -> Result<Kept> {
        let unread = objects.unread(PARTS_A_ROUND);
        if unread.len() > 0 {
            return objects.read_round(peer, unread).await.map(|()| Kept::Growing);
        }
        self.size.store(unread.known, Ordering::Relaxed);
        self.events.mark(peer).await?;
        objects.settle_unedited(&lock(&self.changes));
        Ok(if unread.known < MAX_KEPT { Kept::Whole } else { Kept::UpToLimit })
    }

    async fn take_in_changes(&self, peer: &Peer, objects: &mut KeptObjects) -> Result<()> {
        self.events.mark(peer).await?;
        let is_known = |object: &&NodeId| objects.known.contains_key(*object);
        let moved = Vec::from_iter(lock(&self.changes).moved.iter().filter(is_known).cloned());
        for parent in pipelined(&moved, |object| peer.parent(object)).await?.iter().flatten() {
            objects.make_stale(parent, Some(Edit::ANYWHERE));
        }
        // Only now, since a read may be given up at any wait.
        objects.take_in(&std::mem::take(&mut *lock(&self.changes)));
        Ok(())
    }

    /// Asks where these elements and their holders are among their siblings, and forgets a wrong order.
    pub(super) async fn confirm_order(
        &self,
        peer: &Peer,
        tree: &Tree,
        ids: &[usize],
    ) -> Result<bool> {
        let mut objects = self.objects.lock().await;
        let mut families: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        for id in ids.iter().flat_map(|&id| tree.path(id)).filter(|&id| !tree[id].is_shown()) {
            if let Some(parent) = tree[id].parent.filter(|&it| tree[it].children.len() > 1) {
                families.entry(parent).or_default().insert(id);
            }
        }
        let mut expected = Vec::new();
        for (parent, children) in families {
            let parent = &tree[parent].node;
            let indexes: HashMap<_, _> = objects.indexes_in(parent).collect();
            let children = children.into_iter().map(|id| &tree[id].node);
            expected
                .extend(children.filter_map(|child| Some((parent, child, *indexes.get(child)?))));
        }
        let found = pipelined(&expected, |(_, child, _)| peer.index_in_parent(child)).await?;
        let mut is_in_order = true;
        for ((parent, ..), _) in
            expected.iter().zip(found).filter(|((.., at), now)| Some(*at) != *now)
        {
            objects.make_stale(parent, Some(Edit::ANYWHERE));
            is_in_order = false;
        }
        Ok(is_in_order)
    }
}

/// Why some of a page is missing, if any is.
pub(super) fn gap(kept: Kept) -> Option<&'static str> {
    match kept {
        Kept::Whole => None,
        Kept::Growing => Some(
            "of this large page, what is in view is read, and the rest will be in a few seconds",
        ),
        Kept::UpToLimit => {
            Some("of this large page, only the first 45,000 elements and those in view are read")
        }
    }
}
