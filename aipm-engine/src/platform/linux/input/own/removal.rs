//! Removing the pair once no engine uses it.
//!
//! An app may crash if it sets a cursor after the removal and before it has heard of it. So the pair
//! stays, idle, until the person pauses and every app has answered a ping.

use std::collections::HashSet;
use std::thread;
use std::time::Duration;

use desktop_session::{Result, Session};
use x11rb::connection::Connection as _;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{ChangeWindowAttributesAux, ConnectionExt as _, EventMask};
use x11rb::wrapper::GrabServer;

use super::pair::{abandoned, remove};
use super::screen::Screen;
use crate::platform::linux::input::last_use::{Counters, LastUse};
use crate::util::Deadline;

const PAUSE: Duration = Duration::from_secs(1);
const PING_TIMEOUT: Duration = Duration::from_millis(200);

/// Goes on trying in the background.
pub(crate) fn remove_when_quiet(session: Session) {
    let keep_trying = move || {
        while remove_if_quiet(&session).is_ok_and(|is_over| !is_over) {
            thread::sleep(2 * PAUSE);
        }
    };
    _ = thread::Builder::new().name("aipm-devices".into()).spawn(keep_trying);
}

/// Says whether no unused pair is left.
pub(super) fn remove_if_quiet(session: &Session) -> Result<bool> {
    let Some(screen) = Screen::connect(session)? else { return Ok(true) };
    let server = &screen.server;
    let Some(devices) = abandoned(server)? else { return Ok(true) };
    let counters = Counters::find(session);
    let last_use = counters.and_then(|it| it.ask().ok().flatten());
    if last_use.is_some_and(|at| at.elapsed() < PAUSE) {
        return Ok(false);
    }
    // An engine that was killed left the keyboard where it worked.
    let grab = GrabServer::grab(&server.connection)?;
    if abandoned(server)?.is_some()
        && screen.focus_of(devices.keyboard, &screen.stack()?)?.is_some()
    {
        screen.withdraw(devices)?;
    }
    drop(grab);
    if !are_apps_idle(&screen)? {
        return Ok(false);
    }
    let _grab = GrabServer::grab(&server.connection)?;
    abandoned(server)?.map_or(Ok(()), |devices| remove(server, devices)).map(|()| true)
}

fn are_apps_idle(screen: &Screen) -> Result<bool> {
    let (connection, ping) = (&screen.server.connection, screen.atoms._NET_WM_PING);
    let answers = ChangeWindowAttributesAux::new().event_mask(EventMask::SUBSTRUCTURE_NOTIFY);
    connection.change_window_attributes(screen.server.root, &answers)?;
    let mut silent = HashSet::new();
    for window in screen.stack()? {
        silent.extend(screen.offer(window, ping)?.then_some(window));
    }
    connection.flush()?;
    let mut deadline = Deadline::after(PING_TIMEOUT);
    while !silent.is_empty() {
        match connection.poll_for_event()? {
            Some(Event::ClientMessage(it)) if it.data.as_data32()[0] == ping => {
                silent.remove(&it.data.as_data32()[2]);
            }
            None if !deadline.pause_blocking() => return Ok(false),
            _ => {}
        }
    }
    Ok(true)
}
