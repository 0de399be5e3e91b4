//! The X server counts the idle time of each device, so the engine's own pair is left out.

use std::time::{Duration, Instant};

use aipm_client::Result;
use desktop_session::Session;
use desktop_session::x11::Server;
use x11rb::protocol::sync::{ConnectionExt as _, Counter};

use super::LastUse;
use crate::platform::linux::errors::{DISPLAY_TIMEOUT, desktop_error};

/// Of the person's pointer and keyboard.
const NAMES: [&str; 2] = ["DEVICEIDLETIME 2", "DEVICEIDLETIME 3"];

#[derive(Debug)]
pub(super) struct Counters(Server, [Counter; 2]);

impl Counters {
    pub(super) fn find(session: &Session) -> Option<Self> {
        let server = Server::connect(session, DISPLAY_TIMEOUT).ok()?;
        server.connection.sync_initialize(3, 1).ok()?.reply().ok()?;
        let all = server.connection.sync_list_system_counters().ok()?.reply().ok()?.counters;
        let [pointer, keyboard] =
            NAMES.map(|name| all.iter().find(|it| it.name == name.as_bytes()));
        Some(Self(server, [pointer?.counter, keyboard?.counter]))
    }

    fn idle_times(&self) -> desktop_session::Result<[Duration; 2]> {
        let [pointer, keyboard] =
            self.1.map(|counter| self.0.connection.sync_query_counter(counter));
        let replies = [pointer?.reply()?, keyboard?.reply()?];
        Ok(replies.map(|reply| Duration::from_millis(reply.counter_value.lo.into())))
    }
}

impl LastUse for Counters {
    fn ask(&self) -> Result<Option<Instant>> {
        let asked = Instant::now();
        let [pointer, keyboard] = self.idle_times().map_err(desktop_error)?;
        // Both count from the server's start until one is used.
        let is_used = pointer.abs_diff(keyboard) > Duration::from_millis(2);
        Ok(asked.checked_sub(pointer.min(keyboard)).filter(|_| is_used))
    }
}
