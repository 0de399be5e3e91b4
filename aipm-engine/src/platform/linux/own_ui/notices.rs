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
/// A click on the notification itself, and a button for desktops that ignore such a click.
const ACTIONS: [&str; 4] = ["default", "Review…", "review", "Review…"];
const USUAL_TIMEOUT: i32 = -1;

pub(super) struct Notices {
    service: Proxy<'static>,
    /// The latest notification's id, and what a click on it chooses.
    latest: Arc<Mutex<(u32, Option<ItemId>)>>,
}

impl Notices {
    pub(super) async fn new(
        bus: &Connection,
        chosen: UnboundedSender<ItemId>,
    ) -> zbus::Result<Self> {
        let service = Proxy::new(bus, SERVICE, "/org/freedesktop/Notifications", SERVICE).await?;
        let latest = Arc::new(Mutex::new((0, None)));
        let (mut clicks, shown) = (service.receive_signal("ActionInvoked").await?, latest.clone());
        tokio::spawn(async move {
            while let Some(click) = clicks.next().await {
                let (id, item) = *lock(&shown);
                let is_ours = click.body().deserialize::<(u32, &str)>().is_ok_and(|it| it.0 == id);
                if let (true, Some(item)) = (is_ours, item) {
                    let _ = chosen.send(item);
                }
            }
        });
        Ok(Self { service, latest })
    }

    pub(super) async fn show(
        &self,
        Notice { summary, mut body, item }: Notice,
    ) -> zbus::Result<()> {
        let abilities: Vec<String> = self.service.call("GetCapabilities", &()).await?;
        // A summary is never markup.
        if abilities.iter().any(|it| it == "body-markup") {
            body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        }
        let actions = if item.is_some() { &ACTIONS[..] } else { &[] };
        let (replaced, hints) = (lock(&self.latest).0, HashMap::<&str, Value<'_>>::new());
        let arguments = ("aipm", replaced, "", summary, body, actions, hints, USUAL_TIMEOUT);
        let id = self.service.call("Notify", &arguments).await?;
        *lock(&self.latest) = (id, item);
        Ok(())
    }
}
