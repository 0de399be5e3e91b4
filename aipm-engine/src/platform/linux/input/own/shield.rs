//! Keeps the person's keyboard, active window and top window as they are while an app is worked.
//!
//! The app is given the engine's pair, so its menus grab that. So is the window manager, for some
//! seconds after each action: when it focuses a new dialog, it moves the engine's keyboard, and none
//! of the person's keys can go astray. What it meant for the person is passed on to their keyboard.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use desktop_session::x11::Server;
use desktop_session::{Result, Session};
use procfs::process::Process;
use x11rb::connection::Connection as _;
use x11rb::protocol::Event;
use x11rb::protocol::xinput::{self, ConnectionExt as _, XIEventMask};
use x11rb::protocol::xkb::{self, ConnectionExt as _, SelectEventsAux, SelectEventsAuxStateNotify};
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ConnectionExt as _, EventMask, ModMask, Window,
};
use x11rb::wrapper::ConnectionExt as _;

use super::pair::Claim;
use super::screen::Screen;
use crate::platform::Shielded;
use crate::platform::linux::input::x11_devices::Devices;

/// For how long after an action a new window is expected.
const EFFECTS: Duration = Duration::from_secs(10);
/// The shield stays this long, since an open menu or list would close without it.
const MAX_IDLE_TIME: Duration = Duration::from_secs(120);
/// For how long after a click or an Alt+Tab the window manager is the person's.
const PERSONS_MOMENT: Duration = Duration::from_millis(1500);
const FROM_APP: u32 = 1;
const PERSON: Devices = Devices::PERSONS;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Watch {
    GoesOn,
    /// The person is in one of the apps or in no window, or the time is up.
    Ends,
}

#[derive(Debug)]
pub(super) struct Shield {
    screen: Screen,
    claim: Claim,
    /// The person's window.
    home: Window,
    /// The windows that may lie above it: those that did when the person chose it.
    above_home: HashSet<Window>,
    /// The processes that are worked, and have been given the engine's pair.
    apps: HashSet<u32>,
    /// Their windows. Any one that is left serves to give its process the first pair again.
    app_windows: HashSet<Window>,
    /// Whether the next new window's process is among them, whatever it is.
    awaits_app: bool,
    acted: Instant,
    has_manager: bool,
    /// Until when the person is giving the window manager an order.
    persons_until: Instant,
    /// Whether that may be to enter one of the apps.
    person_may_enter: bool,
    holds_modifier: bool,
    /// The order that was last put right, so that a window manager that insists is not fought.
    corrected: Vec<Window>,
}

impl Shield {
    /// `None` where that cannot be done, or the person is in that app or in no window.
    pub(super) fn raise(session: &Session, what: Shielded) -> Result<Option<Self>> {
        let Some(screen) = Screen::connect(session)? else { return Ok(None) };
        let stack = screen.stack()?;
        let Some(home) = screen.focus_of(PERSON.keyboard, &stack)? else { return Ok(None) };
        if matches!(what, Shielded::AppOf(it) if screen.owner(it.0 as u32) == screen.owner(home)) {
            return Ok(None);
        }
        let Some(mut claim) = Claim::make(&screen.server, session)? else { return Ok(None) };
        claim.insure(screen.manager);
        let mut shield = Self {
            screen,
            claim,
            home,
            above_home: HashSet::new(),
            apps: HashSet::new(),
            app_windows: HashSet::new(),
            awaits_app: false,
            acted: Instant::now(),
            has_manager: false,
            persons_until: Instant::now(),
            person_may_enter: false,
            holds_modifier: false,
            corrected: Vec::new(),
        };
        shield.listen()?;
        shield.settle_in(home, &stack)?;
        shield.park()?;
        Ok(Some(shield))
    }

    pub(super) fn server(&self) -> &Server {
        &self.screen.server
    }

    pub(super) fn devices(&self) -> Devices {
        self.claim.devices
    }

    /// To call before each action.
    pub(super) fn cover(&mut self, what: Shielded) -> Result<Watch> {
        self.acted = Instant::now();
        match what {
            Shielded::NewApp => self.awaits_app = true,
            Shielded::AppOf(window) => {
                let pid = self.screen.owner(window.0 as u32);
                let Some(pid) = pid.filter(|_| pid != self.screen.owner(self.home)) else {
                    return Ok(Watch::Ends);
                };
                self.awaits_app = false;
                self.adopt(pid, window.0 as u32)?;
            }
        }
        self.catch_up()
    }

    /// Puts the engine's keyboard into a window, and says whether that can be done.
    pub(super) fn enter(&mut self, window: Window) -> Result<bool> {
        let keyboard = self.devices().keyboard;
        if !self.is_apps(window) || !self.screen.is_shown(window)? {
            return Ok(false);
        } else if self.screen.focus_of(keyboard, &[window])?.is_none() {
            self.screen.focus(keyboard, window)?;
            self.screen.announce(self.home)?;
        }
        self.screen.server.connection.sync()?;
        Ok(self.catch_up()? == Watch::GoesOn)
    }

    /// Takes in what has happened, and puts right what is wrong.
    pub(super) fn catch_up(&mut self) -> Result<Watch> {
        let mut has_changed = false;
        loop {
            // A request may read events from the socket, so this ends with a look at the queue.
            if let Some(event) = self.screen.server.connection.poll_for_event()? {
                has_changed |= self.note(&event)?;
                continue;
            } else if self.assign_manager()? {
                continue;
            } else if !std::mem::take(&mut has_changed) {
                break;
            } else if self.put_right()? == Watch::Ends {
                return Ok(Watch::Ends);
            }
        }
        self.screen.server.connection.flush()?;
        Ok(if self.acted.elapsed() < MAX_IDLE_TIME { Watch::GoesOn } else { Watch::Ends })
    }

    /// Of the person's keys it hears only whether Alt or Super is down.
    fn listen(&self) -> Result<()> {
        let Server { connection, root, .. } = &self.screen.server;
        let windows = EventMask::SUBSTRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
        connection.change_window_attributes(
            *root,
            &ChangeWindowAttributesAux::new().event_mask(windows),
        )?;
        self.listen_to(PERSON.pointer, *root, XIEventMask::RAW_BUTTON_PRESS)?;
        connection.xkb_use_extension(1, 0)?.reply()?;
        let held = xkb::StatePart::MODIFIER_BASE;
        let state = SelectEventsAuxStateNotify { affect_state: held, state_details: held };
        let (no_events, no_parts) = Default::default();
        let details = SelectEventsAux::new().state_notify(state);
        connection.xkb_select_events(
            PERSON.keyboard,
            no_events,
            no_events,
            no_parts,
            no_parts,
            &details,
        )?;
        Ok(())
    }

    fn listen_to(&self, deviceid: u16, window: Window, events: XIEventMask) -> Result<()> {
        let mask = xinput::EventMask { deviceid, mask: vec![events] };
        Ok(self.screen.server.connection.xinput_xi_select_events(window, &[mask]).map(drop)?)
    }

    /// Whether the focus or the stacking may have changed.
    fn note(&mut self, event: &Event) -> Result<bool> {
        let atoms = self.screen.atoms;
        match event {
            Event::PropertyNotify(it) => {
                return Ok(
                    [atoms._NET_ACTIVE_WINDOW, atoms._NET_CLIENT_LIST_STACKING].contains(&it.atom)
                );
            }
            Event::XinputFocusOut(_) => return Ok(true),
            Event::CreateNotify(it) => self.adopt_if_related(it.window, it.override_redirect)?,
            // The wheel's buttons give no orders.
            Event::XinputRawButtonPress(it) if !(4..=7).contains(&it.detail) => {
                let clicked = self.screen.under(PERSON.pointer, &self.screen.stack()?)?;
                self.note_order(clicked != Some(self.home));
            }
            Event::XkbStateNotify(it) if u16::from(it.device_id) == PERSON.keyboard => {
                let is_held = it.base_mods.intersects(ModMask::M1 | ModMask::M4);
                if std::mem::replace(&mut self.holds_modifier, is_held) || is_held {
                    self.note_order(true);
                }
            }
            // A task bar or a script asks on the person's behalf.
            Event::ClientMessage(it)
                if it.type_ == atoms._NET_ACTIVE_WINDOW && it.data.as_data32()[0] != FROM_APP =>
            {
                self.note_order(true);
                if self.is_apps(it.window) {
                    self.screen.give(PERSON.pointer, it.window)?;
                    self.screen.focus(PERSON.keyboard, it.window)?;
                    return Ok(true);
                }
            }
            _ => {}
        }
        Ok(false)
    }

    fn note_order(&mut self, may_enter: bool) {
        (self.persons_until, self.person_may_enter) = (Instant::now() + PERSONS_MOMENT, may_enter);
    }

    fn is_persons_moment(&self) -> bool {
        self.holds_modifier || Instant::now() < self.persons_until
    }

    /// Gives the window manager the pair that it should have now, and says whether that was news.
    fn assign_manager(&mut self) -> Result<bool> {
        let is_ours = self.acted.elapsed() < EFFECTS && !self.is_persons_moment();
        if std::mem::replace(&mut self.has_manager, is_ours) == is_ours {
            return Ok(false);
        }
        let devices = if is_ours { self.devices() } else { PERSON };
        self.screen.give(devices.pointer, self.screen.manager)?;
        Ok(self.screen.server.connection.sync().map(|()| true)?)
    }

    fn put_right(&mut self) -> Result<Watch> {
        let stack = self.screen.stack()?;
        let persons = self.screen.focus_of(PERSON.keyboard, &stack)?;
        let ours = self.screen.focus_of(self.devices().keyboard, &stack)?;
        let has_home = stack.contains(&self.home) && self.screen.is_shown(self.home)?;
        match persons.filter(|&it| it != self.home) {
            Some(chosen) if !self.is_apps(chosen) => self.settle_in(chosen, &stack)?,
            Some(_) if !has_home || self.person_may_enter && self.is_persons_moment() => {
                return Ok(Watch::Ends);
            }
            Some(_) => self.screen.focus(PERSON.keyboard, self.home)?,
            None => match ours.filter(|&it| it != self.home && !self.is_apps(it)) {
                Some(meant) => {
                    self.screen.focus(PERSON.keyboard, meant)?;
                    self.settle_in(meant, &stack)?;
                }
                None if !has_home => return Ok(Watch::Ends),
                // A launcher or a panel has it.
                None if persons.is_none() => return Ok(Watch::GoesOn),
                None => {}
            },
        }
        if ours.is_some_and(|it| !self.is_apps(it)) {
            self.park()?;
        } else if self.screen.active()? != self.home {
            self.screen.announce(self.home)?;
        }
        let has_risen = |it: &Window| !self.above_home.contains(it) && self.is_apps(*it);
        if stack != self.corrected && above(self.home, &stack).iter().any(has_risen) {
            self.screen.raise(self.home)?;
        }
        self.corrected = stack;
        Ok(Watch::GoesOn)
    }

    fn settle_in(&mut self, home: Window, stack: &[Window]) -> Result<()> {
        // The window manager may have yet to raise it over the apps.
        let above = above(home, stack).iter().copied();
        self.above_home = above.filter(|&it| !self.is_apps(it)).collect();
        self.home = home;
        self.listen_to(PERSON.keyboard, home, XIEventMask::FOCUS_OUT)
    }

    fn park(&self) -> Result<()> {
        self.screen.park(self.devices().keyboard)?;
        self.screen.announce(self.home)
    }

    fn is_apps(&self, window: Window) -> bool {
        self.screen.owner(window).is_some_and(|pid| self.apps.contains(&pid))
    }

    fn adopt(&mut self, pid: u32, window: Window) -> Result<()> {
        self.apps.insert(pid);
        if self.app_windows.insert(window) {
            self.claim.insure(window);
        }
        self.screen.give(self.devices().pointer, window)
    }

    /// A new window may be of a helper that one of the apps has started, or of a new app.
    fn adopt_if_related(&mut self, window: Window, is_unmanaged: bool) -> Result<()> {
        let Some(pid) = self.screen.owner(window) else { return Ok(()) };
        if self.apps.contains(&pid) {
            return if is_unmanaged { Ok(()) } else { self.adopt(pid, window) };
        }
        let parent =
            |pid: &u32| Process::new(pid.cast_signed()).ok()?.stat().ok()?.ppid.try_into().ok();
        let is_helper =
            std::iter::successors(parent(&pid), parent).any(|it| self.apps.contains(&it));
        let is_awaited = self.awaits_app && !is_unmanaged && self.acted.elapsed() < 3 * EFFECTS;
        let is_new = || {
            let mut known = self.screen.stack()?;
            known.push(self.screen.manager);
            Ok::<_, desktop_session::Error>(
                known.iter().all(|&it| self.screen.owner(it) != Some(pid)),
            )
        };
        if (is_helper || is_awaited) && is_new()? {
            self.acted = Instant::now();
            self.adopt(pid, window)?;
        }
        Ok(())
    }

    fn lower(&mut self) -> Result<()> {
        for &window in &self.app_windows {
            self.screen.give(PERSON.pointer, window)?;
        }
        self.screen.withdraw(self.devices())?;
        self.claim.give_up(&self.screen.server)
    }
}

impl Drop for Shield {
    fn drop(&mut self) {
        _ = self.lower();
    }
}

fn above(window: Window, stack: &[Window]) -> &[Window] {
    stack.rsplit(|&it| it == window).next().unwrap_or_default()
}
