//! Hearing that an app's interface changed.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::Result;
use futures_util::StreamExt;
use futures_util::future::{join_all, try_join_all};
use tokio::sync::{Mutex, mpsc, oneshot, watch};
use tokio::task::AbortHandle;
use zbus::message::Type;
use zbus::{Connection, MatchRule, MessageStream};

use super::app::App;
use super::{REGISTRY, ask, unreachable};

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

/// A task that ends when this is dropped.
#[derive(Debug)]
pub(super) struct Task(AbortHandle);

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Signals `changed` on every window event that apps send.
pub(super) async fn follow_windows(bus: &Connection, changed: watch::Sender<()>) -> Result<Task> {
    let rule = MatchRule::builder().msg_type(Type::Signal).interface("org.a11y.atspi.Event.Window");
    let rule = rule.map_err(unreachable)?.build();
    let mut events = MessageStream::for_match_rule(rule, bus, None).await.map_err(unreachable)?;
    let task = tokio::spawn(async move {
        while events.next().await.is_some() {
            changed.send_replace(());
        }
    });
    Ok(Task(task.abort_handle()))
}

/// Makes apps send them. Only for where nothing else tells of windows: see `wake_chromium`.
pub(super) async fn ask_for_window_events(bus: &Connection) -> Result<()> {
    register(bus, &WINDOW_EVENTS).await
}

async fn register(bus: &Connection, events: &[&'static str]) -> Result<()> {
    let mut asked = Vec::new();
    for &event in events {
        asked.push(async move {
            let with_filters = (event, Vec::<String>::new(), "");
            match ask::<()>(bus, SERVICE, REGISTRY, "RegisterEvent", &with_filters).await {
                Err(_) => ask(bus, SERVICE, REGISTRY, "RegisterEvent", &event).await,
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
            let stop = |event| ask::<()>(&self.bus, SERVICE, REGISTRY, "DeregisterEvent", event);
            join_all(CONTENT_EVENTS.each_ref().map(stop)).await;
        }
    }
}

/// Counts one app's events.
#[derive(Clone, Debug)]
pub(super) struct Listener {
    count: watch::Sender<u64>,
    flush: mpsc::UnboundedSender<oneshot::Sender<u64>>,
}

/// Wakes its holder when an app's interface may have changed.
#[derive(Debug)]
pub(crate) struct Activity {
    listener: Listener,
    heard: watch::Receiver<u64>,
}

impl Activity {
    /// Returns at the first event since it last returned.
    pub(crate) async fn next(&mut self) {
        // It cannot fail, since `listener` holds the sender.
        let _ = self.heard.changed().await;
    }

    /// How many events the app has sent up to this moment, those still on their way included.
    pub(super) async fn count(&self, app: &App) -> Result<Option<u64>> {
        app.ping().await?;
        let (reply, count) = oneshot::channel();
        let _ = self.listener.flush.send(reply);
        Ok(count.await.ok())
    }
}

impl App {
    pub(super) async fn listen(
        self: &Arc<Self>,
        registration: &Arc<Registration>,
    ) -> Result<Activity> {
        let mut current = self.listener.lock().await;
        let is_new = current.is_none();
        let listener = match &*current {
            Some(listener) => listener.clone(),
            None => {
                let rule = MatchRule::builder().msg_type(Type::Signal).sender(&*self.root.bus);
                let rule = rule.map_err(unreachable)?.build().into_owned();
                let events = MessageStream::for_match_rule(rule, &self.bus, Some(1024))
                    .await
                    .map_err(unreachable)?;
                registration.join().await?;
                let (flush, flushes) = mpsc::unbounded_channel();
                let listener = Listener { count: watch::Sender::new(0), flush };
                tokio::spawn(self.clone().count(
                    events,
                    flushes,
                    listener.count.clone(),
                    registration.clone(),
                ));
                current.insert(listener).clone()
            }
        };
        let activity = Activity { heard: listener.count.subscribe(), listener };
        drop(current);
        if is_new {
            // The app hears of the registration before it answers this.
            self.ping().await?;
        }
        Ok(activity)
    }

    fn stop_if_unheard(&self, count: &watch::Sender<u64>) -> bool {
        let Some(mut listener) =
            self.listener.try_lock().ok().filter(|_| count.receiver_count() == 0)
        else {
            return false;
        };
        *listener = None;
        crate::sync::lock(&self.chromium).recent = None;
        true
    }

    async fn count(
        self: Arc<Self>,
        mut events: MessageStream,
        mut flushes: mpsc::UnboundedReceiver<oneshot::Sender<u64>>,
        count: watch::Sender<u64>,
        registration: Arc<Registration>,
    ) {
        let mut idle_check = tokio::time::interval_at(tokio::time::Instant::now() + LINGER, LINGER);
        loop {
            tokio::select! {
                biased;
                _ = idle_check.tick() => if self.stop_if_unheard(&count) { break },
                // Before the flushes, which must count all that has arrived.
                Some(_) = events.next() => count.send_modify(|count| *count += 1),
                Some(reply) = flushes.recv() => { let _ = reply.send(*count.borrow()); }
            }
        }
        // Unread, it would fill up and stall the connection.
        drop(events);
        registration.leave().await;
    }
}
