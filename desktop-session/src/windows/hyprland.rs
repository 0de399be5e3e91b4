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
use crate::{Error, ErrorKind, Output, Rect, Result, Session, Window, WindowId, command};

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

#[derive(Clone, Copy, Deserialize, PartialEq)]
struct Workspace {
    id: i64,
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

    fn query<T: DeserializeOwned>(&self, what: &str) -> Result<T> {
        // The parser's own message could quote a window's title.
        serde_json::from_str(&self.send(&format!("j/{what}")).map_err(unreachable)?).map_err(|_| {
            unreachable(io::Error::other(format!("its `{what}` are not in the known format")))
        })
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
        let is_full = |c: &Client| c.fullscreen == true || c.fullscreen.as_u64() > Some(0);

        clients.retain(|client| client.mapped != Some(false));
        let filled: Vec<_> = clients.iter().filter(|c| is_full(c)).map(|c| c.workspace).collect();
        let layer = |c: &Client| match c.floating {
            _ if is_full(c) => 1,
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
                id: WindowId(u64::from_str_radix(client.address.strip_prefix("0x")?, 16).ok()?),
                title: client.title.clone(),
                pid: client.pid.try_into().ok(),
                rect,
                focused: client.address == active.address,
                minimized: !is_shown(client),
                // It minimises nothing.
                elsewhere: !is_shown(client),
                maximized: is_full(client),
                splash: false,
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
        let address = format!("address:{:#x}", window.0);
        // Which form it takes depends on whether the person's configuration is in Lua.
        let forms =
            [format!("focuswindow {address}"), format!("hl.dsp.focus({{ window = '{address}' }})")];
        for form in forms {
            if self.send(&format!("dispatch {form}")).map_err(unreachable)?.trim() == "ok" {
                return Ok(());
            }
        }
        Err(Error::new(ErrorKind::Unsupported, "Hyprland refused to focus the window"))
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
