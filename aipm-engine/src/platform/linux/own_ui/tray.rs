//! The icon in the panel, as a StatusNotifierItem on the session bus.
//!
//! The `ksni` crate (0.3.8) would replace this and `dbusmenu`, but does not fit:
//!
//! - It connects only to the bus that this process's own variables name. The tray must be on the
//!   bus that `Session::discover` finds, where the engine is.
//! - It keeps its connection to itself, and does not say when that closes. The tray ends by that
//!   sign when the person logs out.
//! - Its licence is the Unlicense, which `deny.toml` does not accept.

use std::ffi::OsString;
use std::time::Duration;

use aipm_client::{Error, Result};
use desktop_session::Session;
use futures_util::StreamExt;
use tokio::sync::mpsc::UnboundedSender;
use zbus::connection::Builder;
use zbus::object_server::SignalEmitter;
use zbus::zvariant::ObjectPath;
use zbus::{Connection, Proxy, interface};

use super::dbusmenu::{self, Menu};
use super::login;
use super::notices::Notices;
use crate::platform::linux::errors::{desktop_error, no_desktop};
use crate::platform::{ICON_SIZE, IconUse, ItemId, Notice, Os, Tray, TrayView, Trays};

const PATH: &str = "/StatusNotifierItem";
const WATCHER: &str = "org.kde.StatusNotifierWatcher";
const CALL_TIMEOUT: Duration = Duration::from_secs(10);

/// Width, height and pixels.
type Pixmaps = Vec<(i32, i32, Vec<u8>)>;

struct PanelIcon {
    bus: Connection,
    notices: Notices,
    is_registered: bool,
}

impl Trays for Os {
    async fn open_tray(
        view: TrayView,
        icon: IconUse,
        chosen: UnboundedSender<ItemId>,
    ) -> Result<impl Tray> {
        let address = Session::from_env().discover().map_err(desktop_error)?.bus_address();
        let address = address.ok_or_else(|| no_desktop("there is no session bus"))?;
        PanelIcon::open(&address, view, icon, chosen).await.map_err(bus_failed)
    }

    fn start_tray_at_login(command: &[OsString], on: bool) -> Result<String> {
        login::set(command, on)
    }
}

impl PanelIcon {
    async fn open(
        address: &str,
        TrayView { icon, tooltip, menu }: TrayView,
        icon_use: IconUse,
        chosen: UnboundedSender<ItemId>,
    ) -> zbus::Result<Self> {
        let bus = Builder::address(address)?
            .method_timeout(CALL_TIMEOUT)
            .serve_at(PATH, Item { icon, tooltip })?
            .serve_at(dbusmenu::PATH, Menu::new(menu, chosen.clone()))?
            .build()
            .await?;
        let is_registered = icon_use == IconUse::Shown && keep_registered(&bus).await?;
        Ok(Self { notices: Notices::new(&bus, chosen).await?, bus, is_registered })
    }

    async fn update(&self, TrayView { icon, tooltip, menu }: TrayView) -> zbus::Result<()> {
        let objects = self.bus.object_server();
        let served = objects.interface::<_, Menu>(dbusmenu::PATH).await?;
        served.get_mut().await.replace(menu, served.signal_emitter()).await?;

        let (served, item) = (objects.interface::<_, Item>(PATH).await?, Item { icon, tooltip });
        if *served.get().await != item {
            *served.get_mut().await = item;
            Item::new_icon(served.signal_emitter()).await?;
            Item::new_tool_tip(served.signal_emitter()).await?;
        }
        Ok(())
    }
}

impl Tray for PanelIcon {
    async fn show(&mut self, view: TrayView) -> Result<()> {
        self.update(view).await.map_err(bus_failed)
    }

    async fn notify(&mut self, notice: Notice) -> Result<()> {
        self.notices.show(notice).await.map_err(bus_failed)
    }

    async fn withdraw_notice(&mut self) {
        self.notices.withdraw().await;
    }

    fn hindrance(&self) -> Option<&'static str> {
        (!self.is_registered)
            .then_some("no panel shows tray icons (GNOME needs its AppIndicator extension)")
    }

    async fn desktop_ended(&self) {
        self.bus.closed().await;
    }
}

/// Says whether a panel shows the icon now.
async fn keep_registered(bus: &Connection) -> zbus::Result<bool> {
    let watcher = Proxy::new(bus, WATCHER, "/StatusNotifierWatcher", WATCHER).await?;
    let mut panels = watcher.receive_owner_changed().await?;
    let is_registered = register(&watcher).await;
    // A panel that starts later, or again, knows of no icon.
    tokio::spawn(async move {
        while panels.next().await.is_some() {
            register(&watcher).await;
        }
    });
    Ok(is_registered)
}

async fn register(watcher: &Proxy<'_>) -> bool {
    let name = watcher.connection().unique_name().map(ToString::to_string).unwrap_or_default();
    watcher.call_method("RegisterStatusNotifierItem", &name).await.is_ok()
}

fn bus_failed(error: zbus::Error) -> Error {
    no_desktop(format!("the session bus failed: {error}"))
}

#[derive(PartialEq)]
struct Item {
    icon: Vec<[u8; 4]>,
    tooltip: &'static str,
}

/// It has no `Activate`, so that panels answer a left click with the menu too.
#[interface(name = "org.kde.StatusNotifierItem")]
impl Item {
    #[zbus(property)]
    fn id(&self) -> &str {
        "aipm"
    }

    #[zbus(property)]
    fn title(&self) -> &str {
        "aipm"
    }

    #[zbus(property)]
    fn category(&self) -> &str {
        "ApplicationStatus"
    }

    #[zbus(property)]
    fn status(&self) -> &str {
        "Active"
    }

    #[zbus(property)]
    fn icon_name(&self) -> &str {
        ""
    }

    #[zbus(property)]
    fn icon_pixmap(&self) -> Pixmaps {
        vec![(ICON_SIZE as i32, ICON_SIZE as i32, self.icon.concat())]
    }

    #[zbus(property)]
    fn tool_tip(&self) -> (&str, Pixmaps, &str, &str) {
        ("", Pixmaps::new(), self.tooltip, "")
    }

    #[zbus(property)]
    fn item_is_menu(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn menu(&self) -> ObjectPath<'_> {
        ObjectPath::from_static_str_unchecked(dbusmenu::PATH)
    }

    #[zbus(signal)]
    async fn new_icon(emitter: &SignalEmitter<'_>) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn new_tool_tip(emitter: &SignalEmitter<'_>) -> zbus::Result<()>;
}
