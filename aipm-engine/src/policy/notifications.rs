//! Listening to notifications only while the person shares them, and which events agents get.

use std::sync::Arc;
use std::time::Duration;

use aipm_client::Result;
use aipm_client::api::{Event, EventKind};
use futures_util::StreamExt;
use tokio::sync::watch;

use super::settings::{Settings, SettingsFiles, Shared};
use crate::observer::Events;
use crate::platform::{Notification, Notifications, Owner};
use crate::ui::Rules;
use crate::util::{clip, internal_error};

const MAX_CHARS: usize = 500;
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Debug)]
pub(crate) struct NotificationWatch {
    source: Arc<dyn Notifications>,
    settings: Arc<SettingsFiles>,
    /// How the last try to listen went. `None` while they are not shared, and before the first try.
    listening: watch::Sender<Option<Result<()>>>,
}

impl NotificationWatch {
    pub(crate) fn new(source: Arc<dyn Notifications>, settings: Arc<SettingsFiles>) -> Self {
        Self { source, settings, listening: watch::Sender::new(None) }
    }

    /// Never returns.
    pub(crate) async fn follow(&self, events: &Events) {
        loop {
            self.until_shared(true).await;
            tokio::select! {
                () = self.until_shared(false) => {}
                () = self.record(events) => {}
            }
            self.listening.send_replace(None);
        }
    }

    /// Fails unless notifications are being recorded, so that an empty list means that none came.
    pub(crate) async fn check_listening(&self) -> Result<()> {
        self.settings.latest().check_shared(Shared::Notifications)?;
        let mut listening = self.listening.subscribe();
        let first_try = async { listening.wait_for(Option::is_some).await.ok()?.clone() };
        tokio::select! {
            outcome = first_try => outcome.unwrap_or_else(|| Err(internal_error())),
            () = self.until_shared(false) => self.settings.latest().check_shared(Shared::Notifications),
        }
    }

    async fn until_shared(&self, wanted: bool) {
        // It cannot fail, since `self` holds the sender.
        let _ = self.settings.changes().wait_for(|it| is_shared(it) == wanted).await;
    }

    async fn record(&self, events: &Events) {
        loop {
            let listening = self.source.listen().await;
            self.listening.send_replace(Some(listening.as_ref().map(drop).map_err(Clone::clone)));
            if let Ok(mut notifications) = listening {
                while let Some(Notification { sender, app, summary, body }) =
                    notifications.next().await
                {
                    let text = |text: String| (!text.is_empty()).then(|| clip(&text, MAX_CHARS));
                    let event = make!(Event {
                        kind: EventKind::Notification,
                        process: sender.as_ref().map(|it| it.app.clone()),
                        app: text(app),
                        summary: text(summary),
                        body: text(body),
                    });
                    if self.settings.refreshed().await.is_ok()
                        && !withholds_event(&self.settings, &event, sender.as_ref())
                    {
                        events.record(event, sender);
                    }
                }
                events.mark_gap();
            }
            tokio::time::sleep(RETRY_INTERVAL).await;
        }
    }
}

/// This is asked again at every listing, so that a later decision also covers the past.
pub(crate) fn withholds_event(files: &SettingsFiles, event: &Event, owner: Option<&Owner>) -> bool {
    let settings = files.latest();
    let may_be_hidden = || {
        owner.is_none() && !settings.hidden.is_empty()
            || event.app.as_ref().is_some_and(|app| settings.hides(app))
    };
    owner.is_some_and(|owner| files.hidden_as(owner).is_some())
        || event.kind == Some(EventKind::Notification) && (!is_shared(&settings) || may_be_hidden())
}

fn is_shared(settings: &Settings) -> bool {
    settings.check_shared(Shared::Notifications).is_ok()
}
