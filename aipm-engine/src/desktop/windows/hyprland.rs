//! Windows on Hyprland, from its two IPC sockets.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use aipm_client::api::Display;
use aipm_client::{Error, Hwnd, Pid, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::watch;

use super::{EventThread, Window, WindowSystem, display, rect};
use crate::desktop::processes::Owner;
use crate::desktop::session::{self, Session};

const LARGEST_REPLY: u64 = 16 << 20;

#[derive(Debug)]
pub(super) struct Hyprland {
    socket: PathBuf,
    _events: EventThread,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Client {
    address: String,
    title: String,
    pid: i64,
    at: [i32; 2],
    size: [i32; 2],
    mapped: bool,
    hidden: bool,
    floating: bool,
    pinned: bool,
    /// A boolean in older versions and a mode in newer ones.
    fullscreen: Value,
    workspace: Workspace,
    #[serde(rename = "focusHistoryID")]
    focus_history: i64,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(default)]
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
    active_workspace: Workspace,
    special_workspace: Workspace,
}

impl Hyprland {
    pub(super) fn connect(
        session: &Session,
        signature: &str,
        changed: watch::Sender<()>,
    ) -> Result<Self> {
        let current = session.runtime_dir().join("hypr").join(signature);
        // Before 0.40 the sockets were in /tmp.
        let folder =
            if current.exists() { current } else { Path::new("/tmp/hypr").join(signature) };
        let mut events = UnixStream::connect(folder.join(".socket2.sock")).map_err(lost)?;
        let handle = events.try_clone().map_err(lost)?.into();
        let next = move || events.read(&mut [0; 4096]).is_ok_and(|length| length > 0);
        let thread = EventThread::spawn(handle, changed, next).map_err(lost)?;
        Ok(Self { socket: folder.join(".socket.sock"), _events: thread })
    }

    fn send(&self, command: &str) -> std::io::Result<Vec<u8>> {
        let mut stream = UnixStream::connect(&self.socket)?;
        stream.set_read_timeout(Some(Duration::from_secs(3)))?;
        stream.write_all(command.as_bytes())?;
        let mut reply = Vec::new();
        stream.take(LARGEST_REPLY).read_to_end(&mut reply)?;
        Ok(reply)
    }

    fn ask<T: DeserializeOwned>(&self, what: &str) -> Result<T> {
        let reply = self.send(&format!("j/{what}")).map_err(lost)?;
        // A title need not be UTF-8, and serde's message could quote one.
        serde_json::from_str(&String::from_utf8_lossy(&reply))
            .map_err(|_| lost(format!("its `{what}` are not in the known format")))
    }
}

impl WindowSystem for Hyprland {
    fn name(&self) -> &'static str {
        "Hyprland"
    }

    fn windows(&self) -> Result<Vec<Window>> {
        let mut clients: Vec<Client> = self.ask("clients")?;
        let monitors: Vec<Monitor> = self.ask("monitors")?;
        let active: Client = self.ask("activewindow")?;
        let is_shown = |client: &Client| {
            let shows = |it: &Monitor| {
                [&it.active_workspace, &it.special_workspace].contains(&&client.workspace)
            };
            !client.hidden && (client.pinned || monitors.iter().any(shows))
        };
        let is_full =
            |client: &Client| client.fullscreen == true || client.fullscreen.as_u64() > Some(0);

        clients.retain(|client| client.mapped);
        clients.sort_by_key(|it| (!is_shown(it), !is_full(it), !it.floating, it.focus_history));
        let windows = clients.iter().filter_map(|client| {
            Some(Window {
                hwnd: Hwnd(u64::from_str_radix(client.address.trim_start_matches("0x"), 16).ok()?),
                title: client.title.clone(),
                owner: client.pid.try_into().ok().and_then(|pid| Owner::of(Pid(pid))),
                rect: Some(rect(client.at[0], client.at[1], client.size[0], client.size[1])),
                focused: client.address == active.address,
                minimized: !is_shown(client),
                maximized: is_full(client),
            })
        });
        Ok(windows.collect())
    }

    fn displays(&self) -> Result<Vec<Display>> {
        let displays = self.ask::<Vec<Monitor>>("monitors")?.into_iter().map(|it| {
            let sideways = it.transform % 2 == 1;
            let pixels = if sideways { [it.height, it.width] } else { [it.width, it.height] };
            let [w, h] = pixels.map(|side| (side / it.scale).round() as i32);
            display(it.name, rect(it.x, it.y, w, h), it.scale)
        });
        Ok(displays.collect())
    }

    fn activate(&self, window: Hwnd) -> Result<()> {
        self.send(&format!("dispatch focuswindow address:{:#x}", window.0)).map(drop).map_err(lost)
    }
}

fn lost(cause: impl std::fmt::Display) -> Error {
    session::missing(format!("Hyprland does not answer: {cause}"))
}
