//! An app's top-level objects, which on some compositors are all that is known of its windows.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use aipm_client::{Hwnd, Result};
use atspi::{Role, State};
use futures_util::future::join_all;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::Bus;
use super::app::{App, pipelined};
use super::raw::{Object, Raw, States};
use crate::controls::Settings;
use crate::desktop::{Window, Windows};
use crate::ids::Counter;
use crate::sync::lock;

/// How long a listing waits for an app that has never answered, and for one that has.
const FIRST_PATIENCE: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(super) struct Frames {
    ids: Arc<Counter>,
    /// The frame of each window that has been matched to one.
    pub(super) paired: HashMap<Hwnd, Object>,
    last_listed: Option<Vec<Window>>,
    /// Until when to wait for the listing under way, and what closes when it is done.
    listing: Option<(Instant, watch::Receiver<()>)>,
    failing: bool,
}

impl Frames {
    pub(super) fn new(ids: Arc<Counter>) -> Self {
        Self { ids, paired: HashMap::new(), last_listed: None, listing: None, failing: false }
    }

    fn number(&mut self, app: &App, frames: Vec<Raw>) {
        self.paired.retain(|_, object| frames.iter().any(|frame| frame.object == *object));
        let windows = frames.into_iter().map(|frame| {
            let known = self.paired.iter().find(|(_, object)| **object == frame.object);
            let hwnd = known.map_or_else(|| Hwnd(self.ids.next()), |(&hwnd, _)| hwnd);
            self.paired.insert(hwnd, frame.object.clone());
            Window {
                hwnd,
                owner: Some(app.owner.clone()),
                focused: frame.is(State::Active),
                minimized: frame.is(State::Iconified),
                title: frame.name,
                ..Window::default()
            }
        });
        self.last_listed = Some(windows.collect());
    }
}

pub(super) fn is_open(frame: States) -> bool {
    frame.has(State::Showing) || frame.has(State::Visible)
}

impl App {
    /// The top-level objects that are on the screen or minimized, oldest first.
    pub(super) async fn frames(&self) -> Result<Vec<Raw>> {
        let (children, _) = self.children(&self.root).await?;
        let frames = pipelined(&children, |child| self.read(child)).await?.into_iter().flatten();

        let is_popup = |frame: &Raw| {
            matches!(frame.role, Role::ToolTip | Role::Menu | Role::PopupMenu)
                || frame.role == Role::Window && frame.name.is_empty()
        };
        Ok(frames.filter(|frame| is_open(frame.states) && !is_popup(frame)).collect())
    }

    /// The app's windows, and whether they are fresh. A hung app delays one listing by a moment,
    /// and later ones not at all: they get what it last said.
    async fn windows(self: &Arc<Self>) -> (Vec<Window>, bool) {
        let (deadline, mut done) = {
            let mut frames = lock(&self.frames);
            let patience = match (frames.failing, &frames.last_listed) {
                (true, _) => Duration::ZERO,
                (_, None) => FIRST_PATIENCE,
                (_, Some(_)) => PATIENCE,
            };
            let start = || (Instant::now() + patience, self.clone().start_listing());
            frames.listing.get_or_insert_with(start).clone()
        };
        let answered = timeout_at(deadline, done.changed()).await.is_ok();
        let frames = lock(&self.frames);
        (frames.last_listed.clone().unwrap_or_default(), answered && !frames.failing)
    }

    fn start_listing(self: Arc<Self>) -> watch::Receiver<()> {
        let (under_way, done) = watch::channel(());
        tokio::spawn(async move {
            let read = self.frames().await;
            let mut frames = lock(&self.frames);
            frames.listing = None;
            frames.failing = read.is_err();
            if let Ok(read) = read {
                frames.number(&self, read);
            }
            drop(under_way);
        });
        done
    }
}

impl Bus {
    /// The windows of the apps on the bus. A hidden app is not asked.
    pub(in crate::desktop) async fn windows(&self, settings: &Settings) -> Result<Windows> {
        self.announced.get_or_init(|| self.announce()).await;
        self.follows_windows
            .get_or_try_init(|| super::events::ask_for_window_events(&self.connection))
            .await?;
        let mut windows = Windows { partial: true, ..Windows::default() };
        let mut apps = self.apps().await?;
        apps.retain(|app| {
            let Some(name) = app.owner.hidden_as(settings) else { return true };
            windows
                .hidden
                .extend(lock(&app.frames).paired.keys().map(|&hwnd| (hwnd, name.to_owned())));
            false
        });
        for (of_app, fresh) in join_all(apps.iter().map(App::windows)).await {
            windows.open.extend(of_app);
            windows.unanswered += usize::from(!fresh);
        }
        windows.open.sort_by_key(|window| (!window.focused, std::cmp::Reverse(window.hwnd)));
        Ok(windows)
    }
}
