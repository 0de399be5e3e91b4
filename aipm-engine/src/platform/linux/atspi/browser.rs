//! Browsers, which build their trees only once asked, and whose trees are large.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use aipm_client::Result;
use atspi::{RelationType, Role};
use tokio::task::JoinSet;

use super::bus::CALL_TIMEOUT;
use super::events::{EventCounter, EventMark};
use super::kept::{KeptPage, KeptPages, LARGE_PAGE, Patience, gap};
use super::peer::{Peer, optional};
use super::protocol::ACCESSIBLE;
use super::quirks::{BulkList, Quirks};
use super::toolkit::{FirstPage, Toolkit};
use super::walk::{Shortcuts, Walked, walk};
use crate::model::{self, NodeId, Tree};
use crate::platform::{Kept, Scope, Snapshot};
use crate::util::{Deadline, lock, pipelined};

/// How long a browser is given to build its tree, before it is first read.
pub(super) const WAKE_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a read waits for the app's first page, and for the page of a later window.
const FIRST_PAGE_TIMEOUT: Duration = Duration::from_secs(4);
const LATER_PAGE_TIMEOUT: Duration = Duration::from_secs(1);
/// How often a page that has not come is looked for, while the browser sends no event.
const PAGE_POLL: Duration = Duration::from_millis(250);
/// For how long a browser ignores clicks on a dialog of its own.
const DIALOG_DELAY: Duration = Duration::from_millis(1100);
/// After this long, a window without a page is taken to have none, as a dialog does.
const PAGELESS_AFTER: Duration = Duration::from_secs(120);

/// What is remembered of one app between reads.
#[derive(Debug, Default)]
pub(super) struct Browser(Arc<Mutex<Memory>>);

#[derive(Debug, Default)]
struct Memory {
    is_awake: bool,
    /// Since when each of these frames has been waited for in vain.
    pageless: HashMap<NodeId, Instant>,
    /// The browser's own dialog, and when it was first seen.
    dialog: Option<(NodeId, Instant)>,
    recent: Option<Recent>,
    kept: KeptPages,
    /// The hidden frame whose page was last made to report, and when.
    last_woken: Option<(NodeId, Instant)>,
    /// Whether the first page that was seen was small. A large one would be in the bulk list.
    began_small: Option<bool>,
}

/// Which window to read, and how much of it.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) frame: &'a NodeId,
    pub(super) with_popups: bool,
    pub(super) patience: Patience,
}

/// The last snapshot, and the events that the app had sent before it was begun.
#[derive(Debug)]
struct Recent {
    mark: Arc<EventMark>,
    snapshot: Arc<Snapshot>,
    _forget_when_expired: JoinSet<()>,
}

/// Chromium takes this question as the sign of a screen reader, and may drop its tree without one.
pub(super) async fn keep_awake(peer: &Peer, frame: &NodeId) -> Result<()> {
    optional(peer.send(frame, ACCESSIBLE, "GetAttributes", &(), CALL_TIMEOUT).await).map(drop)
}

impl Browser {
    pub(super) async fn snapshot(
        &self,
        peer: &Arc<Peer>,
        toolkit: &dyn Toolkit,
        events: &EventCounter,
        request @ Request { frame, .. }: Request<'_>,
    ) -> Result<Option<Arc<Snapshot>>> {
        let started = Instant::now();
        let (was_awake, was_pageless) = {
            let memory = lock(&self.0);
            (memory.is_awake, memory.pageless.contains_key(frame))
        };
        let time_limit = match (was_pageless, was_awake) {
            (true, _) => Duration::ZERO,
            (_, true) => LATER_PAGE_TIMEOUT,
            (_, false) => FIRST_PAGE_TIMEOUT,
        };
        let (woken, subscription) = tokio::join!(keep_awake(peer, frame), events.subscribe(peer));
        let subscription = woken.and(subscription)?;
        let deadline = Deadline::at((started + time_limit).into());
        let mut deadline = deadline.every(PAGE_POLL).woken_by(subscription.events.clone());
        let mut is_awake = was_awake;
        loop {
            let mark = subscription.mark(peer).await?.filter(|_| peer.quirks().reports_all_changes);
            let walked = self.walk(peer, toolkit, events, request);
            let Some(mut walked) = walked.await? else { return Ok(None) };
            let tree = &mut walked.snapshot.tree;
            toolkit.mark_own_questions(peer, tree).await?;
            self.note_own_dialog(tree);
            // While a page's `confirm()` is open, Chromium shows nothing else of the window.
            if let [only] = tree[0].children[..]
                && tree[only].role == model::Role::Dialog
            {
                tree[only].states.modal = true;
                return Ok(Some(Arc::new(walked.snapshot)));
            }
            let pages @ (has_page, is_loading) = pages(peer, &walked).await?;
            if has_page && !is_awake {
                is_awake = true;
                if toolkit.wake_page(peer, &walked.snapshot.tree).await?
                    == FirstPage::MustBeReadAgain
                {
                    lock(&self.0).kept.forget(frame);
                    continue;
                }
            }
            if (has_page && (was_awake || !is_loading)) || !deadline.pause().await {
                return Ok(Some(self.remember(walked, pages, mark, started)));
            }
        }
    }

    async fn walk(
        &self,
        peer: &Arc<Peer>,
        toolkit: &dyn Toolkit,
        events: &EventCounter,
        Request { frame, with_popups, patience }: Request<'_>,
    ) -> Result<Option<Walked>> {
        let popups = with_popups.then_some(&[][..]);
        let Some(page) = self.large_page(peer, events, frame).await? else {
            return walk(peer, toolkit, frame, Scope::Window, popups, Shortcuts::USUAL).await;
        };
        let may_use_bulk = peer.quirks().bulk_list == BulkList::LacksLaterPages
            && lock(&self.0).began_small == Some(true);
        let (objects, progress) = page.catch_up(peer, patience).await?;
        let shortcuts = Shortcuts { kept: Some(&objects), may_use_bulk };
        let mut walked = walk(peer, toolkit, frame, Scope::Window, popups, shortcuts).await?;
        if let Some(Walked { snapshot, .. }) = &mut walked {
            snapshot.incomplete = gap(progress).or(snapshot.incomplete);
            snapshot.kept = Some(progress);
            // Rows that are unread would pass for rows that the page has not drawn.
            for id in snapshot.tree.ids().filter(|_| progress != Kept::Whole) {
                snapshot.tree[id].drawn_rows = None;
            }
        }
        Ok(walked)
    }

    /// The page that a frame shows, if it is too large to read anew each time.
    async fn large_page(
        &self,
        peer: &Arc<Peer>,
        events: &EventCounter,
        frame: &NodeId,
    ) -> Result<Option<Arc<KeptPage>>> {
        let Some(page) = peer.related(frame, RelationType::Embeds).await? else { return Ok(None) };
        let kept = lock(&self.0).kept.of(frame);
        if let Some(kept) = kept.filter(|kept| kept.serves(&page)) {
            return Ok(Some(kept));
        }
        lock(&self.0).kept.forget(frame);
        let is_large = peer.holds_at_least(&page, LARGE_PAGE).await?;
        lock(&self.0).began_small.get_or_insert(!is_large);
        if !is_large {
            return Ok(None);
        }
        let (subscription, changes) = (events.subscribe(peer).await?, events.change_logs.open());
        let kept = KeptPage::new(page, subscription, changes);
        Ok(Some(lock(&self.0).kept.keep(peer, frame, kept)))
    }

    pub(super) async fn confirm_order(
        &self,
        peer: &Peer,
        tree: &Tree,
        ids: &[usize],
    ) -> Result<bool> {
        let kept = lock(&self.0).kept.of(&tree[0].node).filter(|_| peer.quirks().hides_moves);
        let Some(kept) = kept else { return Ok(true) };
        kept.confirm_order(peer, tree, ids).await
    }

    pub(super) async fn wake_hidden(&self, peer: &Peer, frame: &NodeId) -> Result<()> {
        let Quirks { rests_when_hidden, reporting_delay, hit_test_delay, .. } = peer.quirks();
        let is_awake =
            |(woken, at): &(NodeId, Instant)| woken == frame && at.elapsed() < reporting_delay;
        if !rests_when_hidden || lock(&self.0).last_woken.as_ref().is_some_and(is_awake) {
            return Ok(());
        }
        if let Some(page) = peer.related(frame, RelationType::Embeds).await? {
            peer.child_at(&page, peer.extents(&page).await?.unwrap_or_default().center()).await?;
            tokio::time::sleep(hit_test_delay).await;
            lock(&self.0).last_woken = Some((frame.clone(), Instant::now()));
        }
        Ok(())
    }

    fn note_own_dialog(&self, tree: &Tree) {
        let is_own = |id: usize| tree.above(id).all(|it| !tree[it].traits.web_page);
        let dialog = tree.ids().find(|&id| tree[id].role == model::Role::Dialog && is_own(id));
        let noted = &mut lock(&self.0).dialog;
        if let Some(id) =
            dialog.filter(|&id| noted.as_ref().is_none_or(|(it, _)| *it != tree[id].node))
        {
            *noted = Some((tree[id].node.clone(), Instant::now()));
        }
    }

    /// A browser accepts a click on its own new dialog and ignores it, to foil tricks by the page.
    pub(super) async fn wait_until_dialog_takes_clicks(&self) {
        let seen = lock(&self.0).dialog.as_ref().map(|&(_, seen)| seen);
        if let Some(left) = seen.and_then(|seen| DIALOG_DELAY.checked_sub(seen.elapsed())) {
            tokio::time::sleep(left).await;
        }
    }

    /// Keeps the snapshot, and declares it incomplete while its page may be yet to come.
    fn remember(
        &self,
        walked: Walked,
        (has_page, is_loading): (bool, bool),
        mark: Option<EventMark>,
        started: Instant,
    ) -> Arc<Snapshot> {
        let Walked { mut snapshot, objects } = walked;
        let mut memory = lock(&self.0);
        memory.is_awake |= has_page;
        let may_get_page = if has_page {
            memory.pageless.remove(&objects[0].object);
            false
        } else {
            let since = memory.pageless.entry(objects[0].object.clone()).or_insert(started);
            since.elapsed() < PAGELESS_AFTER
        };
        // Once the app is awake, only a dialog is known to do without a page.
        let needs_page = !memory.is_awake || objects[0].role == Role::Frame;
        if is_loading {
            snapshot.incomplete = Some("the page is still loading");
        } else if may_get_page && needs_page {
            snapshot.incomplete = Some("the page is empty, or still loading");
        }
        let snapshot = Arc::new(snapshot);
        // A kept page is brought up to date for less than a second tree of it takes in memory.
        let is_reusable = snapshot.incomplete.is_none() && snapshot.kept.is_none();
        memory.recent = mark.filter(|_| is_reusable).map(Arc::new).map(|mark| {
            let (memory, watched) = (self.0.clone(), mark.clone());
            let _forget_when_expired = JoinSet::from_iter([async move {
                watched.expired().await;
                lock(&memory).recent = None;
            }]);
            Recent { mark, snapshot: snapshot.clone(), _forget_when_expired }
        });
        snapshot
    }

    pub(super) async fn unchanged_snapshot(
        &self,
        peer: &Peer,
        events: &EventCounter,
        frame: &NodeId,
    ) -> Result<Option<Arc<Snapshot>>> {
        if lock(&self.0).recent.is_none() {
            return Ok(None);
        }
        let Some(now) = events.subscribe(peer).await?.mark(peer).await? else { return Ok(None) };
        let is_current = |it: &&Recent| it.snapshot.tree[0].node == *frame && it.mark.equals(&now);
        Ok(lock(&self.0).recent.as_ref().filter(is_current).map(|it| it.snapshot.clone()))
    }
}

/// Whether there is a page with anything on it, and whether any is loading.
async fn pages(peer: &Peer, walked: &Walked) -> Result<(bool, bool)> {
    let tree = &walked.snapshot.tree;
    let pages: Vec<_> = tree.ids().filter(|&id| tree[id].traits.web_page).collect();
    let has_contents = async |&id: &usize| {
        Ok(!tree[id].children.is_empty()
            || tree[id].traits.has_text && peer.text_length(&tree[id].node).await? > Some(0))
    };
    let is_loading = pages.iter().any(|&id| tree[id].traits.loading);
    Ok((pipelined(&pages, has_contents).await?.contains(&true), is_loading))
}
