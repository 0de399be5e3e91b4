//! Notifications, overheard on the session bus. The desktop's own service still shows them.

use std::collections::HashMap;
use std::sync::Arc;

use aipm_client::{Pid, Result};
use async_trait::async_trait;
use futures_util::stream::{BoxStream, StreamExt};
use tokio::time::timeout;
use zbus::connection::Builder;
use zbus::fdo::{DBusProxy, MonitoringProxy};
use zbus::zvariant::OwnedValue;
use zbus::{MatchRule, Message, MessageStream};

use super::desktop::Desktop;
use super::errors::{DISPLAY_TIMEOUT, no_desktop};
use super::processes::owner;
use crate::platform::{Notification, Notifications, Owner};
use crate::util::blocking;

const SERVICE: &str = "org.freedesktop.Notifications";
/// GTK apps use this one wherever it exists, which is on GNOME.
const GTK_SERVICE: &str = "org.gtk.Notifications";
/// How the names of programs begin that send for whoever asks them.
const RELAYS: [&str; 7] = [
    "busctl",
    "dbus-send",
    "dunstify",
    "gdbus",
    "notify-send",
    "xdg-dbus-proxy",
    "xdg-desktop-portal",
];

/// The app's name, an id to replace, an icon, the summary, the body, actions, hints and a timeout.
type NotifyArguments =
    (String, u32, String, String, String, Vec<String>, HashMap<String, OwnedValue>, i32);
/// The app's id, the notification's id, and its parts by name.
type GtkArguments = (String, String, HashMap<String, OwnedValue>);

#[derive(Debug)]
pub(super) struct BusMonitor(pub(super) Arc<Desktop>);

#[async_trait]
impl Notifications for BusMonitor {
    async fn listen(&self) -> Result<BoxStream<'static, Notification>> {
        let failed =
            |cause: String| no_desktop(format!("cannot listen to the session bus: {cause}"));
        let address = self.0.connection().await?.session.bus_address();
        let address = address.ok_or_else(|| failed("there is none".into()))?;
        let listening = timeout(DISPLAY_TIMEOUT, monitor(&address)).await;
        listening.map_err(|it| failed(it.to_string()))?.map_err(|it| failed(it.to_string()))
    }
}

async fn monitor(address: &str) -> zbus::Result<BoxStream<'static, Notification>> {
    // A monitor may send nothing, so questions go over a second connection.
    let bus = DBusProxy::new(&Builder::address(address)?.build().await?).await?;
    let monitor = Builder::address(address)?.build().await?;
    let messages = MessageStream::from(&monitor);
    let rules = [
        MatchRule::builder().interface(SERVICE)?.member("Notify")?.build(),
        MatchRule::builder().interface(GTK_SERVICE)?.member("AddNotification")?.build(),
    ];
    MonitoringProxy::new(&monitor).await?.become_monitor(&rules, 0).await?;
    let notifications = messages.filter_map(move |message| {
        let bus = bus.clone();
        async move { read(&bus, message.ok()?).await }
    });
    Ok(notifications.boxed())
}

async fn read(bus: &DBusProxy<'_>, message: Message) -> Option<Notification> {
    let (app, summary, body) = texts(&message)?;
    let sender = message.header().sender()?.to_owned();
    let pid = bus.get_connection_unix_process_id(sender.clone().into()).await;
    // GNOME's service passes each call on to the shell, which would show it a second time.
    if bus.get_name_owner(SERVICE.try_into().ok()?).await.is_ok_and(|it| *it == sender) {
        return None;
    }
    let sender = blocking(move || Ok(pid.ok().map(Pid).and_then(owner))).await.ok()?;
    let is_the_app = |it: &Owner| !RELAYS.iter().any(|relay| it.app.starts_with(relay));
    Some(Notification { sender: sender.filter(is_the_app), app, summary, body })
}

/// The app's name, the summary and the body.
fn texts(message: &Message) -> Option<(String, String, String)> {
    if message.header().interface()?.as_str() == GTK_SERVICE {
        let (app, _, parts): GtkArguments = message.body().deserialize().ok()?;
        let text = |name| parts.get(name).and_then(|it| it.downcast_ref::<String>().ok());
        return Some((app, text("title").unwrap_or_default(), text("body").unwrap_or_default()));
    }
    let (app, _, _, summary, body, ..): NotifyArguments = message.body().deserialize().ok()?;
    Some((app, summary, body))
}
