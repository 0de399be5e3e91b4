//! Windows on Sway, from its IPC socket.

use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use aipm_client::api::Display;
use aipm_client::{Error, Hwnd, Pid, Result};
use swayipc::{Connection, EventType, Node};
use tokio::sync::watch;

use super::{EventThread, Window, WindowSystem, display, rect};
use crate::desktop::processes::Owner;
use crate::desktop::session;

#[derive(Debug)]
pub(super) struct Sway {
    socket: PathBuf,
    _events: EventThread,
}

impl Sway {
    pub(super) fn connect(socket: PathBuf, changed: watch::Sender<()>) -> Result<Self> {
        let stream = open(&socket)?;
        let handle = stream.try_clone().map_err(lost)?;
        let kinds = [EventType::Window, EventType::Workspace];
        let mut events = Connection::from(stream).subscribe(kinds).map_err(lost)?;
        handle.set_read_timeout(None).map_err(lost)?;
        // An event of a shape that the crate does not know is still a change.
        let next = move || !matches!(events.next(), None | Some(Err(swayipc::Error::Io(_))));
        Ok(Self {
            socket,
            _events: EventThread::spawn(handle.into(), changed, next).map_err(lost)?,
        })
    }

    fn connection(&self) -> Result<Connection> {
        open(&self.socket).map(Connection::from)
    }
}

impl WindowSystem for Sway {
    fn name(&self) -> &'static str {
        "Sway"
    }

    fn windows(&self) -> Result<Vec<Window>> {
        let mut windows = Vec::new();
        collect(&self.connection()?.get_tree().map_err(lost)?, &mut windows);
        windows.sort_by_key(|window| (window.minimized, !window.maximized));
        Ok(windows)
    }

    fn displays(&self) -> Result<Vec<Display>> {
        let outputs = self.connection()?.get_outputs().map_err(lost)?;
        let displays = outputs.into_iter().filter(|output| output.active).map(|output| {
            let at = output.rect;
            display(output.name, rect(at.x, at.y, at.width, at.height), output.scale.unwrap_or(1.0))
        });
        Ok(displays.collect())
    }

    fn activate(&self, window: Hwnd) -> Result<()> {
        self.connection()?.run_command(format!("[con_id={window}] focus")).map(drop).map_err(lost)
    }
}

/// Floating windows lie over tiled ones, the last on top. Tiles go by how lately they had focus.
fn collect(node: &Node, windows: &mut Vec<Window>) {
    if let Some(visible) = node.visible.filter(|_| node.shell.is_some()) {
        let (outer, inner) = (&node.rect, &node.window_rect);
        windows.push(Window {
            hwnd: Hwnd(node.id.unsigned_abs()),
            title: node.name.clone().unwrap_or_default(),
            owner: node.pid.and_then(|pid| Owner::of(Pid(pid.try_into().ok()?))),
            rect: Some(rect(outer.x + inner.x, outer.y + inner.y, inner.width, inner.height)),
            focused: node.focused,
            minimized: !visible,
            maximized: node.fullscreen_mode.is_some_and(|mode| mode != 0),
        });
    }
    let mut tiles: Vec<_> = node.nodes.iter().collect();
    tiles.sort_by_key(|tile| node.focus.iter().position(|&id| id == tile.id).unwrap_or(usize::MAX));
    for child in node.floating_nodes.iter().rev().chain(tiles) {
        collect(child, windows);
    }
}

fn open(socket: &Path) -> Result<UnixStream> {
    let stream = UnixStream::connect(socket).map_err(lost)?;
    stream.set_read_timeout(Some(Duration::from_secs(3))).map_err(lost)?;
    Ok(stream)
}

fn lost(cause: impl std::fmt::Display) -> Error {
    session::missing(format!("Sway does not answer at SWAYSOCK: {cause}"))
}
