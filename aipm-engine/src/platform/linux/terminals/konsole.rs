//! The screen of a pane of Konsole, from its own interface on the session bus.

use aipm_client::Pid;
use desktop_session::Session;
use zbus::Connection;
use zbus::zvariant::Type;

use crate::platform::linux::session_bus;

/// The number and the screen of this pane, or else of the one that has the keyboard. The app must
/// have one window, since nothing ties its windows on the bus to those on the screen.
pub(super) async fn screen(
    desktop: &Session,
    app: Pid,
    pane: Option<i32>,
) -> Option<(i32, String)> {
    let read = |bus| async move {
        let konsole = Konsole { bus, service: format!("org.kde.konsole-{app}") };
        let pane = match pane {
            Some(pane) => pane,
            None => konsole.pane_in_front().await?,
        };
        let path = format!("/Sessions/{pane}");
        Some((pane, konsole.call(&path, "org.kde.konsole.Session", "getAllDisplayedText").await?))
    };
    session_bus::ask(desktop, read).await
}

struct Konsole {
    bus: Connection,
    service: String,
}

impl Konsole {
    async fn pane_in_front(&self) -> Option<i32> {
        let windows: String =
            self.call("/Windows", "org.freedesktop.DBus.Introspectable", "Introspect").await?;
        let numbers = windows.split("<node name=\"").skip(1).filter_map(|it| it.split('"').next());
        let [number] = numbers.collect::<Vec<_>>()[..] else { return None };
        self.call(&format!("/Windows/{number}"), "org.kde.konsole.Window", "currentSession").await
    }

    async fn call<T>(&self, path: &str, interface: &str, method: &str) -> Option<T>
    where
        T: serde::de::DeserializeOwned + Type,
    {
        let reply = self.bus.call_method(Some(&*self.service), path, Some(interface), method, &());
        reply.await.ok()?.body().deserialize().ok()
    }
}
