//! The X server counts the idle time of each device, so the engine's own pair is left out.

use std::time::{Duration, Instant};

use aipm_client::Result;
use desktop_session::Session;
use desktop_session::x11::Server;
use x11rb::protocol::sync::{ConnectionExt as _, Counter};

use super::LastUse;
use crate::platform::linux::errors::{DISPLAY_TIMEOUT, desktop_error};
use crate::platform::linux::input::x11_devices::Devices;

/// A device's id follows it.
const PREFIX: &str = "DEVICEIDLETIME ";
/// The server sets up its first devices within this time.
const START_UP: Duration = Duration::from_millis(50);

#[derive(Debug)]
pub(crate) struct Counters {
    server: Server,
    /// Of the person's pointer and keyboard.
    persons: [Counter; 2],
    /// A device that was never used counts from then.
    server_start: Instant,
}

impl Counters {
    pub(crate) fn find(session: &Session) -> Option<Self> {
        let server = Server::connect(session, DISPLAY_TIMEOUT).ok()?;
        server.connection.sync_initialize(3, 1).ok()?.reply().ok()?;
        let mut all = server.connection.sync_list_system_counters().ok()?.reply().ok()?.counters;
        all.retain(|it| it.name.starts_with(PREFIX.as_bytes()));
        let Devices { pointer, keyboard } = Devices::PERSONS;
        let [pointer, keyboard] = [pointer, keyboard]
            .map(|id| all.iter().find(|it| it.name == format!("{PREFIX}{id}").as_bytes()));
        let server_start = all.iter().filter_map(|it| last_use(&server, it.counter).ok()).min()?;
        Some(Self { persons: [pointer?.counter, keyboard?.counter], server, server_start })
    }
}

impl LastUse for Counters {
    fn ask(&self) -> Result<Option<Instant>> {
        let [pointer, keyboard] =
            self.persons.map(|counter| last_use(&self.server, counter).map_err(desktop_error));
        Ok(Some(pointer?.max(keyboard?)).filter(|&used| used > self.server_start + START_UP))
    }
}

/// Never later than the truth.
fn last_use(server: &Server, counter: Counter) -> desktop_session::Result<Instant> {
    let asked = Instant::now();
    let idle = server.connection.sync_query_counter(counter)?.reply()?.counter_value.lo;
    Ok(asked.checked_sub(Duration::from_millis(idle.into())).unwrap_or(asked))
}
