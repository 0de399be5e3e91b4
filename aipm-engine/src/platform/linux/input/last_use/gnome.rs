//! Mutter tells its idle time on the session bus.

use std::time::{Duration, Instant};

use aipm_client::Result;
use desktop_session::Session;
use tokio::runtime::Handle;
use zbus::Connection;
use zbus::connection::Builder;

use super::LastUse;
use crate::platform::linux::errors::{DISPLAY_TIMEOUT, no_desktop};

const NAME: &str = "org.gnome.Mutter.IdleMonitor";
const PATH: &str = "/org/gnome/Mutter/IdleMonitor/Core";

#[derive(Debug)]
pub(super) struct IdleMonitor(Connection);

impl IdleMonitor {
    pub(super) fn connect(session: &Session) -> Option<Self> {
        let builder = Builder::address(&*session.bus_address()?).ok()?;
        Handle::current().block_on(builder.method_timeout(DISPLAY_TIMEOUT).build()).ok().map(Self)
    }
}

impl LastUse for IdleMonitor {
    fn ask(&self) -> Result<Option<Instant>> {
        let asked = Instant::now();
        let call = self.0.call_method(Some(NAME), PATH, Some(NAME), "GetIdletime", &());
        let idle = Handle::current().block_on(call).and_then(|reply| reply.body().deserialize());
        Ok(asked.checked_sub(Duration::from_millis(idle.map_err(no_desktop)?)))
    }
}
