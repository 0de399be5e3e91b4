//! Windows on Hyprland, from its request socket and its event socket.

use std::{
    io::{self, Read, Write},
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    backend::{Backend, OnChange},
    events::EventThread,
};
use crate::{
    Error, ErrorKind, Output, Rect, Result, Session, Window, WindowChange, WindowId, command,
};

pub(super) struct Hyprland {
    session: Session,
    timeout: Duration,
    events: Option<EventThread>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Client {
    address: String,
    stable_id: Option<String>,
    title: String,
    pid: i64,
    at: [i32; 2],
    size: [i32; 2],
    mapped: Option<bool>,
    hidden: bool,
    /// False for the tabs of a group that are behind, and for what a full-screen window hides.
    visible: Option<bool>,
    #[serde(alias = "allowedOverFullscreen")]
    over_fullscreen: bool,
    floating: bool,
    pinned: bool,
    /// A boolean in older releases, a mode in newer ones.
    fullscreen: Value,
    workspace: Option<Workspace>,
    #[serde(rename = "focusHistoryID")]
    focus_age: i64,
}

/// From 0.57 on, each has an address, and only a numbered one has an id.
#[derive(Clone, Deserialize, PartialEq)]
struct Workspace {
    id: Option<i64>,
    address: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Monitor {
    name: String,
    x: i32,
    y: i32,
    width: f64,
    height: f64,
    scale: f64,
    transform: u8,
    active_workspace: Option<Workspace>,
    special_workspace: Option<Workspace>,
}

impl Hyprland {
    pub(super) fn new(session: &Session, timeout: Duration) -> Self {
        Self { session: session.clone(), timeout, events: None }
    }

    fn socket(&self, name: &str) -> Option<PathBuf> {
        let instance = self.session.get("HYPRLAND_INSTANCE_SIGNATURE")?;
        // Before 0.40 the sockets were in /tmp.
        let roots = self.session.runtime_dir().into_iter().chain([Path::new("/tmp")]);
        roots.map(|root| root.join("hypr").join(instance).join(name)).find(|path| path.exists())
    }

    /// Sends a request, through `hyprctl` if the socket is in neither usual place.
    fn send(&self, request: &str) -> io::Result<String> {
        let Some(socket) = self.socket(".socket.sock") else {
            let mut hyprctl = Command::new("hyprctl");
            self.session.apply_to(hyprctl.args(request.replacen("j/", "-j ", 1).split(' ')));
            let failed =
                |e: io::Error| io::Error::new(e.kind(), format!("no socket; hyprctl: {e}"));
            return command::output(hyprctl, self.timeout).map_err(failed);
        };
        let mut stream = UnixStream::connect(socket)?;
        stream.write_all(request.as_bytes())?;
        command::read_reply(stream, self.timeout)
    }

    fn client(&self, window: WindowId) -> Result<Option<Client>> {
        Ok(self.query::<Vec<Client>>("clients")?.into_iter().find(|it| it.id() == Some(window)))
    }

    fn dispatch(&self, window: WindowId, dispatch: Dispatch) -> Result<()> {
        for form in dispatch.forms(window) {
            if self.send(&format!("dispatch {form}")).map_err(unreachable)?.trim() == "ok" {
                return Ok(());
            }
        }
        Err(Error::new(ErrorKind::Unsupported, "Hyprland refused to do that to the window"))
    }

    fn query<T: DeserializeOwned>(&self, what: &str) -> Result<T> {
        // The parser's own message could quote a window's title.
        serde_json::from_str(&self.send(&format!("j/{what}")).map_err(unreachable)?).map_err(|_| {
            unreachable(io::Error::other(format!("its `{what}` are not in the known format")))
        })
    }
}

/// What can be done to a window.
#[derive(Clone, Copy)]
enum Dispatch {
    Focus,
    Raise,
    Close,
    /// It acts on the focused window, unless the configuration is in Lua.
    Maximized(bool),
    Resize(u32, u32),
    Move(i32, i32),
}

impl Dispatch {
    /// Its words for a classic configuration, and for one in Lua.
    fn forms(self, window: WindowId) -> [String; 2] {
        let address = format!("address:{:#x}", window.0);
        let (classic, function, arguments) = match self {
            Self::Focus => (format!("focuswindow {address}"), "focus", String::new()),
            Self::Raise => (
                format!("alterzorder top,{address}"),
                "window.alter_zorder",
                ", mode = 'top'".into(),
            ),
            Self::Close => (format!("closewindow {address}"), "window.close", String::new()),
            Self::Maximized(is_on) => {
                let mode = u8::from(is_on);
                let arguments = format!(", internal = {mode}, client = {mode}, action = 'set'");
                (format!("fullscreenstate {mode} {mode}"), "window.fullscreen_state", arguments)
            }
            Self::Resize(w, h) => {
                let classic = format!("resizewindowpixel exact {w} {h},{address}");
                (classic, "window.resize", format!(", x = {w}, y = {h}"))
            }
            Self::Move(x, y) => {
                let classic = format!("movewindowpixel exact {x} {y},{address}");
                (classic, "window.move", format!(", x = {x}, y = {y}"))
            }
        };
        [classic, format!("hl.dsp.{function}({{ window = '{address}'{arguments} }})")]
    }
}

impl Client {
    fn id(&self) -> Option<WindowId> {
        u64::from_str_radix(self.address.strip_prefix("0x")?, 16).ok().map(WindowId)
    }

    fn is_full(&self) -> bool {
        self.fullscreen == true || self.fullscreen.as_u64() > Some(0)
    }
}

impl Backend for Hyprland {
    fn windows(&self) -> Result<Vec<Window>> {
        let mut clients: Vec<Client> = self.query("clients")?;
        let monitors: Vec<Monitor> = self.query("monitors")?;
        let active: Client = self.query("activewindow").unwrap_or_default();
        let is_special = |c: &Client| monitors.iter().any(|m| m.special_workspace == c.workspace);
        let is_current = |c: &Client| monitors.iter().any(|m| m.active_workspace == c.workspace);
        let is_shown = |c: &Client| {
            !c.hidden && c.visible != Some(false) && (c.pinned || is_current(c) || is_special(c))
        };

        clients.retain(|client| client.mapped != Some(false));
        let filled: Vec<_> =
            clients.iter().filter(|c| c.is_full()).map(|c| c.workspace.clone()).collect();
        let layer = |c: &Client| match c.floating {
            _ if c.is_full() => 1,
            true if c.over_fullscreen && filled.contains(&c.workspace) => 0,
            true => 2,
            false => 3,
        };
        // Hyprland does not report its stacking order, so this follows how it draws: floating windows
        // in the order of its list, the last on top.
        clients.reverse();
        clients.sort_by_key(|c| {
            let age_of_tile = (!c.floating).then_some(c.focus_age);
            (!is_shown(c), !c.pinned, !is_special(c), layer(c), age_of_tile)
        });
        let windows = clients.iter().filter_map(|client| {
            let rect = Rect::new(client.at[0], client.at[1], client.size[0], client.size[1]);
            Some(Window {
                id: client.id()?,
                title: client.title.clone(),
                pid: client.pid.try_into().ok(),
                rect,
                focused: client.address == active.address,
                minimized: !is_shown(client),
                // It minimises nothing.
                elsewhere: !is_shown(client),
                maximized: client.is_full(),
                splash: false,
                shell: false,
                modal_for: None,
                parent: None,
                toplevel_id: client.stable_id.clone(),
                frame: rect,
            })
        });
        Ok(windows.collect())
    }

    fn outputs(&self) -> Result<Vec<Output>> {
        let outputs = self.query::<Vec<Monitor>>("monitors")?.into_iter().map(|it| {
            let sideways = it.transform % 2 == 1;
            let pixels = if sideways { [it.height, it.width] } else { [it.width, it.height] };
            let [w, h] = pixels.map(|side| (side / it.scale).round() as i32);
            Output { name: it.name, rect: Rect::new(it.x, it.y, w, h), scale: it.scale }
        });
        Ok(outputs.collect())
    }

    fn activate(&self, window: WindowId) -> Result<()> {
        self.dispatch(window, Dispatch::Focus)?;
        match self.client(window)? {
            Some(Client { floating: true, .. }) => self.dispatch(window, Dispatch::Raise),
            _ => Ok(()),
        }
    }

    fn change(&self, window: WindowId, change: WindowChange) -> Result<()> {
        let Some(client) = self.client(window)? else { return Ok(()) };
        let unsupported = |why| Err(Error::new(ErrorKind::Unsupported, why));
        let is_maximized = match change {
            WindowChange::Close => return self.dispatch(window, Dispatch::Close),
            WindowChange::Minimize => return unsupported("Hyprland does not minimise windows"),
            WindowChange::Move(_) if !client.floating => {
                return unsupported("this window is tiled, so Hyprland decides where it is");
            }
            WindowChange::Move(Rect { x, y, w, h }) => {
                // It resizes around the middle, so the move comes second.
                self.dispatch(window, Dispatch::Resize(w, h))?;
                return self.dispatch(window, Dispatch::Move(x, y));
            }
            WindowChange::Maximize => true,
            WindowChange::Restore => false,
        };
        self.activate(window)?;
        // The classic form toggles, and acts on whichever window has the focus.
        if client.is_full() != is_maximized && self.has_keyboard(window)? {
            self.dispatch(window, Dispatch::Maximized(is_maximized))?;
        }
        Ok(())
    }

    fn watch(&mut self, on_change: OnChange) -> Result<()> {
        let socket = self.socket(".socket2.sock").ok_or(io::ErrorKind::NotFound.into());
        let thread = socket.and_then(UnixStream::connect).and_then(|stream| {
            EventThread::spawn(stream, on_change, |events| {
                events.read(&mut [0; 4096]).is_ok_and(|length| length > 0)
            })
        });
        self.events = Some(thread.map_err(unreachable)?);
        Ok(())
    }
}

fn unreachable(cause: io::Error) -> Error {
    Error::connection("Hyprland", &cause)
}
