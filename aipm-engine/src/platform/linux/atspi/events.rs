//! Hearing that an app's interface changed.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use aipm_client::Result;
use desktop_session::atspi::REGISTRY;
use futures_util::StreamExt;
use futures_util::future::{join_all, try_join_all};
use tokio::sync::{Mutex, mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, interval_at};
use zbus::message::Type;
use zbus::zvariant::{Structure, Value};
use zbus::{Connection, MatchRule, Message, MessageStream};

use super::announcements::Announcements;
use super::bus::{bus_unreachable, tell_service};
use super::changes::ChangeLogs;
use super::peer::Peer;
use super::popups;
use super::protocol::object_at;
use crate::model::NodeId;
use crate::util::{lock, pipelined};

const SERVICE: (&str, &str) = (REGISTRY, "/org/a11y/atspi/registry");

const WINDOW_EVENTS: [&str; 4] =
    ["window:create", "window:destroy", "window:activate", "window:deactivate"];
const CONTENT_EVENTS: [&str; 10] = [
    "object:children-changed",
    "object:state-changed",
    "object:property-change",
    "object:text-changed",
    "object:selection-changed",
    "object:visible-data-changed",
    "object:row-inserted",
    "object:row-deleted",
    "object:model-changed",
    "document:load-complete",
];

/// An agent's calls come in runs, so listening outlasts the last of them by up to this long.
const LINGER: Duration = Duration::from_secs(30);

/// Signals `changed` on every window event that apps send, until the result is dropped.
pub(super) async fn forward_window_events(
    bus: &Connection,
    changed: watch::Sender<()>,
) -> Result<JoinSet<()>> {
    let rule = MatchRule::builder().msg_type(Type::Signal).interface("org.a11y.atspi.Event.Window");
    let rule = rule.map_err(bus_unreachable)?.build();
    let mut events =
        MessageStream::for_match_rule(rule, bus, None).await.map_err(bus_unreachable)?;
    Ok(JoinSet::from_iter([async move {
        while events.next().await.is_some() {
            changed.send_replace(());
        }
    }]))
}

/// Makes apps send them. Only where nothing else lists windows: Chromium fills its bulk list when
/// it hears of a listener.
pub(super) async fn register_for_window_events(bus: &Connection) -> Result<()> {
    register(bus, &WINDOW_EVENTS).await
}

async fn register(bus: &Connection, events: &[&'static str]) -> Result<()> {
    let mut asked = Vec::new();
    for &event in events {
        asked.push(async move {
            let with_filters = (event, Vec::<String>::new(), "");
            match tell_service(bus, SERVICE, REGISTRY, "RegisterEvent", &with_filters).await {
                Err(_) => tell_service(bus, SERVICE, REGISTRY, "RegisterEvent", &event).await,
                done => done,
            }
        });
    }
    try_join_all(asked).await.map(drop)
}

/// Content events cost every app on the desktop some work, so they are on only while needed.
#[derive(Debug)]
pub(super) struct Registration {
    bus: Connection,
    listeners: Mutex<usize>,
}

impl Registration {
    pub(super) fn new(bus: Connection) -> Self {
        Self { bus, listeners: Mutex::new(0) }
    }

    async fn join(&self) -> Result<()> {
        let mut listeners = self.listeners.lock().await;
        if *listeners == 0 {
            register(&self.bus, &CONTENT_EVENTS).await?;
        }
        *listeners += 1;
        Ok(())
    }

    async fn leave(&self) {
        let mut listeners = self.listeners.lock().await;
        *listeners -= 1;
        if *listeners == 0 {
            let stop = |event| tell_service(&self.bus, SERVICE, REGISTRY, "DeregisterEvent", event);
            join_all(CONTENT_EVENTS.each_ref().map(stop)).await;
        }
    }
}

/// Counts one app's events, for as long as anyone listens.
#[derive(Debug)]
pub(super) struct EventCounter {
    registration: Arc<Registration>,
    running: Arc<Mutex<Option<Running>>>,
    /// Where popups are in no tree, the objects that appeared and are still there, the latest first.
    lately_shown: Arc<std::sync::Mutex<VecDeque<NodeId>>>,
    pub(super) announcements: Announcements,
    pub(super) change_logs: ChangeLogs,
}

#[derive(Clone, Debug)]
struct Running {
    count: watch::Sender<u64>,
    flush: mpsc::UnboundedSender<oneshot::Sender<u64>>,
}

#[derive(Debug)]
pub(super) struct Subscription {
    pub(super) events: watch::Receiver<u64>,
    flush: mpsc::UnboundedSender<oneshot::Sender<u64>>,
}

/// A count of events, which equals a later one only if none came, or was missed, in between.
#[derive(Debug)]
pub(super) struct EventMark {
    count: u64,
    /// Closes when the counting stops.
    counter: mpsc::UnboundedSender<oneshot::Sender<u64>>,
}

impl EventMark {
    pub(super) fn equals(&self, other: &Self) -> bool {
        self.count == other.count && self.counter.same_channel(&other.counter)
    }

    pub(super) async fn expired(&self) {
        self.counter.closed().await;
    }
}

impl Subscription {
    /// The app's events up to this moment, those still on their way included.
    pub(super) async fn mark(&self, peer: &Peer) -> Result<Option<EventMark>> {
        peer.ping().await?;
        let (reply, count) = oneshot::channel();
        let _ = self.flush.send(reply);
        Ok(count.await.ok().map(|count| EventMark { count, counter: self.flush.clone() }))
    }
}

impl EventCounter {
    pub(super) fn new(registration: Arc<Registration>, announcements: Announcements) -> Self {
        let (running, lately_shown, change_logs) = Default::default();
        Self { registration, running, lately_shown, announcements, change_logs }
    }

    /// Those of the objects that appeared that may be popups, each menu before its submenus. The
    /// others are forgotten.
    pub(super) async fn announced_popups(&self, peer: &Peer) -> Result<Vec<NodeId>> {
        let shown = Vec::from_iter(lock(&self.lately_shown).iter().rev().cloned());
        let may_be = pipelined(&shown, |object| popups::may_be_popup(peer, object)).await?;
        let (popups, others): (Vec<_>, Vec<_>) = shown.into_iter().zip(may_be).partition(|it| it.1);
        lock(&self.lately_shown).retain(|it| others.iter().all(|(other, _)| other != it));
        Ok(popups.into_iter().map(|(popup, _)| popup).collect())
    }

    pub(super) async fn subscribe(&self, peer: &Peer) -> Result<Subscription> {
        let mut current = self.running.lock().await;
        let is_new = current.is_none();
        let Running { count, flush } = match &*current {
            Some(running) => running.clone(),
            None => current.insert(self.start(peer).await?).clone(),
        };
        let subscription = Subscription { events: count.subscribe(), flush };
        drop(current);
        if is_new {
            // The app hears of the registration before it answers this.
            peer.ping().await?;
        }
        Ok(subscription)
    }

    async fn start(&self, peer: &Peer) -> Result<Running> {
        let rule = MatchRule::builder().msg_type(Type::Signal).sender(&*peer.root.provider);
        let rule = rule.map_err(bus_unreachable)?.build().into_owned();
        let events = MessageStream::for_match_rule(rule, &peer.bus, Some(1024)).await;
        let mut events = events.map_err(bus_unreachable)?;
        self.registration.join().await?;

        let (flush, mut flushes) = mpsc::unbounded_channel::<oneshot::Sender<u64>>();
        let running = Running { count: watch::Sender::new(0), flush };
        let (count, slot) = (running.count.clone(), self.running.clone());
        let registration = self.registration.clone();
        let shown = peer.quirks().has_unlisted_popups.then(|| self.lately_shown.clone());
        let announcements = peer.quirks().is_browser.then(|| self.announcements.clone());
        let change_logs = self.change_logs.clone();
        tokio::spawn(async move {
            let mut idle_check = interval_at(Instant::now() + LINGER, LINGER);
            loop {
                tokio::select! {
                    biased;
                    _ = idle_check.tick() => {
                        if let Ok(mut slot) = slot.try_lock() && count.receiver_count() == 0 {
                            break *slot = None;
                        }
                    }
                    // Before the flushes, which must count all that has arrived.
                    Some(event) = events.next() => {
                        if let Ok(event) = event {
                            shown.iter().for_each(|shown| note_if_shown(&mut lock(shown), &event));
                            announcements.iter().for_each(|it| it.hear(&event));
                            change_logs.hear(&event);
                        }
                        count.send_modify(|count| *count += 1);
                    }
                    Some(reply) = flushes.recv() => reply.send(*count.borrow()).unwrap_or(()),
                }
            }
            // Unread, it would fill up and stall the connection.
            drop((events, flushes));
            registration.leave().await;
        });
        Ok(running)
    }
}

fn note_if_shown(shown: &mut VecDeque<NodeId>, event: &Message) {
    // A whole panel may appear after a menu, widget by widget.
    const KEPT: usize = 256;
    let (header, body) = (event.header(), event.body());
    let is_shown = body.deserialize::<Structure<'_>>().ok().and_then(|it| match it.fields() {
        [Value::Str(state), Value::I32(is_on), ..] if state == "showing" => Some(*is_on == 1),
        _ => None,
    });
    let source = header.sender().zip(header.path()).and_then(|(bus, path)| object_at(bus, path));
    let Some((source, is_shown)) = source.zip(is_shown) else { return };
    shown.retain(|it| *it != source);
    if is_shown {
        shown.push_front(source);
        shown.truncate(KEPT);
    }
}
