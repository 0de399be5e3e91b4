//! Whose turn it is in an app. A list of steps has its apps to itself, and other lists and single
//! actions wait for them in the order in which they came.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use aipm_client::api::Steps;
use aipm_client::{Error, ErrorKind, Hwnd, Pid, Result};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};

use crate::platform::{Terminal, Window};
use crate::store::handover::OpenLists;

/// Leaves a single action the time to run before its client gives up on it.
const ACTION_PATIENCE: Duration = Duration::from_secs(8);
/// How long the lists that the last engine left are given to claim their apps again.
const HEAD_START: Duration = Duration::from_secs(2);

/// What a turn is taken in: an app, or one terminal of an app that may show many.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Workplace {
    app: Option<Pid>,
    terminal: Option<(Hwnd, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Claimant {
    /// It shares its app with other single actions.
    Action,
    List,
    /// A list that had its turn on the engine before this one.
    ResumedList,
}

/// How a turn came.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Came {
    AtOnce,
    /// What was seen before it is out of date.
    AfterWaiting,
}

#[derive(Debug)]
pub(crate) struct Turns {
    queue: watch::Sender<Queue>,
    next_id: AtomicU64,
    open_lists: OpenLists,
    head_start_end: Instant,
}

#[derive(Debug, Default)]
struct Queue {
    /// Oldest first.
    claims: Vec<Claim>,
    is_closed: bool,
}

#[derive(Debug)]
struct Claim {
    id: u64,
    agent: String,
    claimant: Claimant,
    held: Vec<Workplace>,
    wanted: Vec<Workplace>,
}

/// One request's place among the others. It keeps what it has taken until it is dropped.
#[derive(Debug)]
pub(crate) struct Turn {
    turns: Arc<Turns>,
    id: u64,
    agent: String,
}

impl Workplace {
    pub(crate) fn app_of(window: &Window) -> Self {
        Self { app: window.pid(), terminal: None }
    }

    pub(crate) fn terminal(terminal: &Terminal) -> Self {
        let app = terminal.viewers.iter().find_map(|viewer| Some(viewer.app.as_ref()?.pid));
        Self { app, terminal: Some((terminal.hwnd, terminal.id)) }
    }

    fn overlaps(self, other: Self) -> bool {
        match (self.terminal, other.terminal) {
            (Some(one), Some(another)) => one == another,
            _ => self.app.is_some() && self.app == other.app,
        }
    }
}

impl Turns {
    pub(crate) fn new(data_dir: &Path) -> Arc<Self> {
        let (open_lists, were_left) = OpenLists::inherit(data_dir);
        let head_start_end = Instant::now() + if were_left { HEAD_START } else { Duration::ZERO };
        let (queue, next_id) = Default::default();
        Arc::new(Self { queue, next_id, open_lists, head_start_end })
    }

    /// A place for a request, which claims nothing yet.
    pub(crate) fn join(self: &Arc<Self>, agent: &str) -> Turn {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        Turn { turns: self.clone(), id, agent: agent.to_owned() }
    }

    /// The engine is stopping: nothing more begins.
    pub(crate) fn close(&self) {
        self.queue.send_modify(|queue| queue.is_closed = true);
    }

    pub(crate) fn check_open(&self) -> Result<()> {
        if self.queue.borrow().is_closed { Err(stopping()) } else { Ok(()) }
    }

    /// Returns the refusal, once the engine is stopping.
    pub(crate) async fn closed(&self) -> Error {
        // It cannot fail, since `self` holds the sender.
        let _ = self.queue.subscribe().wait_for(|queue| queue.is_closed).await;
        stopping()
    }

    /// `change` says whether it changed anything that others may be waiting for.
    fn update(&self, change: impl FnOnce(&mut Queue) -> bool) -> bool {
        self.queue.send_if_modified(|queue| {
            let had_lists = queue.has_open_lists();
            let has_changed = change(queue);
            // The lists that a stop ends are open still, for the next engine.
            if queue.has_open_lists() != had_lists && !queue.is_closed {
                self.open_lists.set(!had_lists);
            }
            has_changed
        })
    }
}

impl Turn {
    /// Waits until all of `places` are free, and takes them at once, so that two lists cannot each
    /// get half. A request stays the claimant that it first was.
    pub(crate) async fn take(&self, claimant: Claimant, places: &[Workplace]) -> Result<Came> {
        let turns = &self.turns;
        turns.check_open()?;
        turns.update(|queue| {
            queue.claim(self, claimant).wanted = places.to_vec();
            false
        });
        let may_begin = match turns.queue.borrow().find(self.id).map(|claim| claim.claimant) {
            Some(Claimant::ResumedList) => Instant::now(),
            _ => turns.head_start_end,
        };
        if may_begin <= Instant::now() && turns.update(|queue| queue.grant(self.id)) {
            return Ok(Came::AtOnce);
        }
        let granted = async {
            sleep_until(may_begin).await;
            let mut changes = turns.queue.subscribe();
            loop {
                turns.check_open()?;
                if turns.update(|queue| queue.grant(self.id)) {
                    return Ok(Came::AfterWaiting);
                }
                // It cannot fail, since `turns` holds the sender.
                let _ = changes.changed().await;
            }
        };
        let patience =
            if claimant == Claimant::Action { ACTION_PATIENCE } else { Steps::TURN_TIMEOUT };
        let is_deadlock = turns.queue.borrow().waits_for_itself(self.id);
        let outcome = match is_deadlock {
            true => Err(self.busy("and it waits for an app that this list has")),
            false => timeout(patience, granted).await.unwrap_or_else(|_| {
                Err(self.busy(&format!("and did not finish within {} s", patience.as_secs())))
            }),
        };
        turns.update(|queue| {
            queue.claim(self, claimant).wanted.clear();
            true
        });
        outcome
    }

    fn busy(&self, why: &str) -> Error {
        let queue = self.turns.queue.borrow();
        let holder = queue.find(self.id).and_then(|claim| queue.holders(claim).next());
        let message = format!("another agent's call has this app to itself, {why}");
        let error = Error::new(ErrorKind::AppBusy, message);
        holder.into_iter().fold(error, |error, holder| error.with_detail("agent", &holder.agent))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.turns
            .update(|queue| queue.claims.extract_if(.., |claim| claim.id == self.id).count() > 0);
    }
}

impl Queue {
    fn find(&self, id: u64) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.id == id)
    }

    /// A new one joins the end of the queue.
    fn claim(&mut self, turn: &Turn, claimant: Claimant) -> &mut Claim {
        let at = self.claims.iter().position(|claim| claim.id == turn.id).unwrap_or_else(|| {
            let (id, agent) = (turn.id, turn.agent.clone());
            self.claims.push(Claim { id, agent, claimant, held: Vec::new(), wanted: Vec::new() });
            self.claims.len() - 1
        });
        &mut self.claims[at]
    }

    fn has_open_lists(&self) -> bool {
        self.claims.iter().any(|claim| claim.claimant != Claimant::Action && !claim.held.is_empty())
    }

    /// Those that have what `claim` wants.
    fn holders<'a>(&'a self, claim: &'a Claim) -> impl Iterator<Item = &'a Claim> {
        self.claims.iter().filter(|other| claim.collides(other, &other.held))
    }

    /// Gives a claim what it wants, if its turn has come.
    fn grant(&mut self, id: u64) -> bool {
        let Some(at) = self.claims.iter().position(|claim| claim.id == id) else { return false };
        let claim = &self.claims[at];
        // A job that has begun goes first, since those in the queue may be waiting for its end.
        let has_begun = !claim.held.is_empty() || claim.claimant == Claimant::ResumedList;
        let is_first = !self.claims[..at].iter().any(|other| claim.collides(other, &other.wanted));
        let has_come = (has_begun || is_first) && self.holders(claim).next().is_none();
        if has_come {
            let Claim { held, wanted, .. } = &mut self.claims[at];
            wanted.retain(|place| !held.contains(place));
            held.append(wanted);
        }
        has_come
    }

    /// Whether it waits for a claim that in turn waits for it, directly or through others.
    fn waits_for_itself(&self, id: u64) -> bool {
        let (mut seen, mut open) = (Vec::new(), Vec::from_iter(self.find(id)));
        while let Some(claim) = open.pop() {
            for holder in self.holders(claim) {
                if !seen.contains(&holder.id) {
                    seen.push(holder.id);
                    open.push(holder);
                }
            }
        }
        seen.contains(&id)
    }
}

impl Claim {
    /// Whether what it wants cannot be shared with these places of another.
    fn collides(&self, other: &Self, places: &[Workplace]) -> bool {
        let both_share = self.claimant == Claimant::Action && other.claimant == Claimant::Action;
        let overlaps = |wanted: &Workplace| places.iter().any(|place| place.overlaps(*wanted));
        self.id != other.id && !both_share && self.wanted.iter().any(overlaps)
    }
}

fn stopping() -> Error {
    Error::new(ErrorKind::EngineStopping, "the engine is stopping, so this was not begun")
}
