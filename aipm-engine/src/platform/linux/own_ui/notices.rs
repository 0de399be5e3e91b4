//! The tray's notifications, through the desktop's own service.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::StreamExt;
use tokio::sync::mpsc::UnboundedSender;
use zbus::zvariant::Value;
use zbus::{Connection, Proxy};

use crate::platform::{ItemId, Notice};
use crate::util::lock;

const SERVICE: &str = "org.freedesktop.Notifications";
/// The key of a click on the notification itself. That of a button is its item.
const CLICK: &str = "default";
const USUAL_TIMEOUT: i32 = -1;
/// A question stays for as long as an agent's call waits for the answer.
const QUESTION_TIMEOUT_MS: i32 = 60_000;

pub(super) struct Notices {
    service: Proxy<'static>,
    latest: Arc<Mutex<Shown>>,
}

#[derive(Default)]
struct Shown {
    /// 0 is none.
    id: u32,
    /// What each action's key chooses.
    items: HashMap<String, ItemId>,
}

impl Notices {
    pub(super) async fn new(
        bus: &Connection,
        chosen: UnboundedSender<ItemId>,
    ) -> zbus::Result<Self> {
        let service = Proxy::new(bus, SERVICE, "/org/freedesktop/Notifications", SERVICE).await?;
        let latest = Arc::new(Mutex::new(Shown::default()));
        let (mut clicks, shown) = (service.receive_signal("ActionInvoked").await?, latest.clone());
        tokio::spawn(async move {
            while let Some(click) = clicks.next().await {
                let Ok((id, key)) = click.body().deserialize::<(u32, String)>() else { continue };
                let shown = lock(&shown);
                if let Some(&item) = shown.items.get(&key).filter(|_| id == shown.id) {
                    let _ = chosen.send(item);
                }
            }
        });
        Ok(Self { service, latest })
    }

    pub(super) async fn show(
        &self,
        Notice { summary, mut body, item, buttons }: Notice,
    ) -> zbus::Result<()> {
        let abilities: Vec<String> = self.service.call("GetCapabilities", &()).await?;
        // A summary is never markup.
        if abilities.iter().any(|it| it == "body-markup") {
            body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        }
        let click = item.map(|item| (CLICK.to_owned(), "Review…", item));
        let buttons = buttons.into_iter().map(|(label, item)| (item.to_string(), label, item));
        let choices: Vec<_> = click.into_iter().chain(buttons).collect();
        let actions: Vec<&str> =
            choices.iter().flat_map(|(key, label, _)| [&**key, label]).collect();
        let timeout = if actions.is_empty() { USUAL_TIMEOUT } else { QUESTION_TIMEOUT_MS };
        let (replaced, hints) = (lock(&self.latest).id, HashMap::<&str, Value<'_>>::new());
        let arguments = ("aipm", replaced, "", summary, body, actions, hints, timeout);
        let id = self.service.call("Notify", &arguments).await?;
        let items = choices.into_iter().map(|(key, _, item)| (key, item)).collect();
        *lock(&self.latest) = Shown { id, items };
        Ok(())
    }

    pub(super) async fn withdraw(&self) {
        let Shown { id, .. } = std::mem::take(&mut *lock(&self.latest));
        if id != 0 {
            // It fails if the notification has gone by itself.
            let _ = self.service.call_method("CloseNotification", &id).await;
        }
    }
}
