//! An app's windows by its own account, for a desktop that lists them to no one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aipm_client::Hwnd;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::model::{Element, NodeId};
use crate::platform::{AccessibleApp, Window};
use crate::store::Counter;
use crate::util::sync::lock;

/// How long a listing waits for an app that has never answered, and for one that has.
const FIRST_TIMEOUT: Duration = Duration::from_secs(2);
const LATER_TIMEOUT: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(super) struct FrameListing {
    app: Arc<dyn AccessibleApp>,
    paired: Arc<Mutex<HashMap<Hwnd, NodeId>>>,
    ids: Arc<Counter>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    last_listed: Option<Vec<Window>>,
    /// Until when to wait for the listing under way, and a channel that closes when it is done.
    under_way: Option<(Instant, watch::Receiver<()>)>,
    failing: bool,
}

impl FrameListing {
    pub(crate) fn new(
        app: Arc<dyn AccessibleApp>,
        paired: Arc<Mutex<HashMap<Hwnd, NodeId>>>,
        ids: Arc<Counter>,
    ) -> Arc<Self> {
        Arc::new(Self { app, paired, ids, state: Mutex::default() })
    }

    /// The windows, and whether they are fresh. A hung app delays one listing by a moment, and
    /// later ones not at all: they get what it last said.
    pub(crate) async fn windows(self: &Arc<Self>) -> (Vec<Window>, bool) {
        let (deadline, mut done) = {
            let mut state = lock(&self.state);
            let time_limit = match (state.failing, &state.last_listed) {
                (true, _) => Duration::ZERO,
                (_, None) => FIRST_TIMEOUT,
                (_, Some(_)) => LATER_TIMEOUT,
            };
            let start = || (Instant::now() + time_limit, self.clone().start());
            state.under_way.get_or_insert_with(start).clone()
        };
        let answered = timeout_at(deadline, done.changed()).await.is_ok();
        let state = lock(&self.state);
        (state.last_listed.clone().unwrap_or_default(), answered && !state.failing)
    }

    fn start(self: Arc<Self>) -> watch::Receiver<()> {
        let (running, done) = watch::channel(());
        tokio::spawn(async move {
            let windows = self.app.frames().await.map(|frames| self.number(frames));
            let mut state = lock(&self.state);
            (state.under_way, state.failing) = (None, windows.is_err());
            state.last_listed = windows.ok().or(state.last_listed.take());
            drop(running);
        });
        done
    }

    /// Gives each frame an `hwnd` that it keeps for as long as it is open.
    fn number(&self, frames: Vec<Element>) -> Vec<Window> {
        let mut paired = lock(&self.paired);
        paired.retain(|_, node| frames.iter().any(|frame| frame.node == *node));
        let windows = frames.into_iter().map(|frame| {
            let known = paired.iter().find(|(_, node)| **node == frame.node);
            let hwnd = known.map_or_else(|| Hwnd(self.ids.next()), |(&hwnd, _)| hwnd);
            paired.insert(hwnd, frame.node);
            Window {
                hwnd,
                owner: Some(self.app.owner().clone()),
                focused: frame.traits.active,
                minimized: frame.traits.minimized,
                title: frame.label,
                ..Window::default()
            }
        });
        windows.collect()
    }
}
