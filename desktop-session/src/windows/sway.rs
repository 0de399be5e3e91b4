//! Windows on Sway, from its IPC socket.

use std::{io, os::unix::net::UnixStream, path::PathBuf, time::Duration};

use swayipc::{Connection, EventType, Fallible, Node};

use super::{
    backend::{Backend, OnChange},
    events::EventThread,
};
use crate::{Error, ErrorKind, Output, Rect, Result, Session, Window, WindowChange, WindowId};

pub(super) struct Sway {
    socket: PathBuf,
    timeout: Duration,
    events: Option<EventThread>,
}

impl Sway {
    pub(super) fn new(session: &Session, timeout: Duration) -> Self {
        Self { socket: session.get("SWAYSOCK").unwrap_or_default().into(), timeout, events: None }
    }

    /// Runs `request` on a new connection, so that threads never wait for each other.
    fn request<T>(&self, request: impl FnOnce(UnixStream) -> Fallible<T>) -> Result<T> {
        let run = || {
            let stream = UnixStream::connect(&self.socket)?;
            stream.set_read_timeout(Some(self.timeout))?;
            request(stream)
        };
        run().map_err(|error| {
            let cause = match error {
                swayipc::Error::Io(error) => error,
                // The parser's own message could quote a window's title.
                _ => io::Error::other("its reply is not in the known format"),
            };
            Error::connection(&format!("Sway at SWAYSOCK={}", self.socket.display()), &cause)
        })
    }

    /// Every window, with whether it floats.
    fn tree(&self) -> Result<Vec<(Window, bool)>> {
        let mut windows = Vec::new();
        collect(&self.request(|stream| Connection::from(stream).get_tree())?, false, &mut windows);
        Ok(windows)
    }

    fn command(&self, window: WindowId, command: &str) -> Result<()> {
        let command = format!("[con_id={window}] {command}");
        self.request(|stream| Connection::from(stream).run_command(command)).map(drop)
    }
}

impl Backend for Sway {
    fn windows(&self) -> Result<Vec<Window>> {
        let mut windows = self.tree()?;
        // What a full-screen window hides is marked invisible, so it needs no rank of its own.
        windows.sort_by_key(|(window, floating)| (window.minimized, !floating));
        Ok(windows.into_iter().map(|(window, _)| window).collect())
    }

    fn outputs(&self) -> Result<Vec<Output>> {
        let outputs = self.request(|stream| Connection::from(stream).get_outputs())?;
        let outputs = outputs.into_iter().filter(|output| output.active).map(|output| Output {
            name: output.name,
            rect: Rect::new(output.rect.x, output.rect.y, output.rect.width, output.rect.height),
            scale: output.scale.unwrap_or(1.0),
        });
        Ok(outputs.collect())
    }

    /// A bar is no window, but the workspace leaves room for it.
    fn window_at(&self, x: i32, y: i32) -> Result<Option<WindowId>> {
        let workspaces = self.request(|stream| Connection::from(stream).get_workspaces())?;
        let mut rooms = workspaces.iter().filter(|it| it.visible).map(|it| it.rect);
        let is_free = rooms.any(|it| Rect::new(it.x, it.y, it.width, it.height).contains(x, y));
        let mut shown = self.windows()?.into_iter().filter(|it| !it.minimized);
        let top = shown.find(|it| it.frame.contains(x, y));
        Ok(top.filter(|it| is_free || it.maximized).map(|it| it.id))
    }

    fn activate(&self, window: WindowId) -> Result<()> {
        self.command(window, "focus")
    }

    fn change(&self, id: WindowId, change: WindowChange) -> Result<()> {
        let Some((window, floating)) = self.tree()?.into_iter().find(|(it, _)| it.id == id) else {
            return Ok(());
        };
        let unsupported = |why| Err(Error::new(ErrorKind::Unsupported, why));
        let show = if window.minimized { "focus, " } else { "" };
        let command = match change {
            // Despite its name, this only asks the app.
            WindowChange::Close => "kill".to_owned(),
            WindowChange::Minimize => return unsupported("Sway does not minimise windows"),
            WindowChange::Maximize => format!("{show}fullscreen enable"),
            WindowChange::Restore => format!("{show}fullscreen disable"),
            WindowChange::Move(_) if !floating => {
                return unsupported("this window is tiled, so Sway decides where it is");
            }
            WindowChange::Move(to) => {
                let Rect { x, y, w, h } = to.grown(window.rect.margins_in(window.frame));
                format!("resize set {w} px {h} px, move absolute position {x} {y}")
            }
        };
        self.command(id, &command)
    }

    fn watch(&mut self, on_change: OnChange) -> Result<()> {
        self.events = Some(self.request(|stream| {
            let socket = stream.try_clone()?;
            let kinds = [EventType::Window, EventType::Workspace];
            let mut events = Connection::from(stream).subscribe(kinds)?;
            socket.set_read_timeout(None)?;
            // An event that cannot be parsed is still a change.
            Ok(EventThread::spawn(socket, on_change, move |_| {
                !matches!(events.next(), None | Some(Err(swayipc::Error::Io(_))))
            })?)
        })?);
        Ok(())
    }
}

/// Adds the windows under `node`, each with whether it floats. Sway lists floating windows from the
/// bottom up. Tiles do not overlap, and go by how recently they had the focus.
fn collect(node: &Node, floating: bool, windows: &mut Vec<(Window, bool)>) {
    if let Some(visible) = node.visible {
        let (outer, inner) = (&node.rect, &node.window_rect);
        // Sway counts the top border even where it draws none, as in full screen.
        let top = inner.y.min(outer.height - inner.height).max(0);
        let title_bar = if floating { node.deco_rect.height } else { 0 };
        let window = Window {
            id: WindowId(node.id.unsigned_abs()),
            title: node.name.clone().unwrap_or_default(),
            pid: node.pid.and_then(|pid| pid.try_into().ok()),
            rect: Rect::new(outer.x + inner.x, outer.y + top, inner.width, inner.height),
            focused: node.focused,
            minimized: !visible,
            elsewhere: !visible,
            maximized: node.fullscreen_mode.is_some_and(|mode| mode != 0),
            frame: Rect::new(outer.x, outer.y - title_bar, outer.width, outer.height + title_bar),
            ..Window::default()
        };
        windows.push((window, floating));
    }
    let first = windows.len();
    node.floating_nodes.iter().rev().for_each(|child| collect(child, true, windows));
    if node.name.as_deref() == Some("__i3_scratch") && node.visible.is_none() {
        windows[first..].iter_mut().for_each(|(window, _)| window.elsewhere = false);
    }
    let mut tiles: Vec<_> = node.nodes.iter().collect();
    tiles.sort_by_key(|tile| node.focus.iter().position(|&id| id == tile.id).unwrap_or(usize::MAX));
    tiles.into_iter().for_each(|child| collect(child, floating, windows));
}
