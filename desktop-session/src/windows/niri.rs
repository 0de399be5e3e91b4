//! Windows on niri, from its socket, which takes and gives a line of JSON at a time.
//!
//! niri tells where a floating window is, but not where a tiled one is.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    os::unix::net::UnixStream,
    path::PathBuf,
    time::Duration,
};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    backend::{Backend, OnChange},
    events::EventThread,
    x11::X11,
    xwayland::{Xwayland, common_pid},
};
use crate::{
    Error, ErrorKind, Output, Placement, Rect, Result, Session, Window, WindowChange, WindowId,
};

const TILED: &str = "this window is tiled, and niri does not tell where those are";

pub(super) struct Niri {
    socket: PathBuf,
    timeout: Duration,
    xwayland: Xwayland,
    events: Option<EventThread>,
}

#[derive(Deserialize)]
struct Client {
    id: u64,
    title: Option<String>,
    pid: Option<u32>,
    workspace_id: Option<u64>,
    is_focused: bool,
    #[serde(default)]
    is_floating: bool,
    /// From 25.08 on.
    layout: Option<Layout>,
    focus_timestamp: Option<Duration>,
}

#[derive(Deserialize)]
struct Layout {
    tile_pos_in_workspace_view: Option<[f64; 2]>,
    tile_size: [f64; 2],
    window_offset_in_tile: [f64; 2],
    window_size: [f64; 2],
}

#[derive(Deserialize)]
struct Workspace {
    id: u64,
    output: Option<String>,
    is_active: bool,
    active_window_id: Option<u64>,
}

#[derive(Deserialize)]
struct Monitor {
    /// `None` while it is off.
    logical: Option<Area>,
}

#[derive(Deserialize)]
struct Area {
    x: i32,
    y: i32,
    width: i32,
    height: i32,
    scale: f64,
}

impl Niri {
    pub(super) fn new(session: &Session, timeout: Duration) -> Self {
        let socket = session.get("NIRI_SOCKET").unwrap_or_default().into();
        Self { socket, timeout, xwayland: Xwayland::new(session, timeout), events: None }
    }

    fn unreachable(&self, cause: &io::Error) -> Error {
        Error::connection(&format!("niri at NIRI_SOCKET={}", self.socket.display()), cause)
    }

    /// Older releases take one request for each connection.
    fn send(&self, request: &Value) -> Result<UnixStream> {
        let send = || {
            let mut stream = UnixStream::connect(&self.socket)?;
            stream.set_read_timeout(Some(self.timeout))?;
            stream.write_all(format!("{request}\n").as_bytes()).map(|()| stream)
        };
        send().map_err(|cause| self.unreachable(&cause))
    }

    fn request<T: DeserializeOwned>(&self, request: &Value) -> Result<T> {
        let mut line = String::new();
        let read = BufReader::new(self.send(request)?).read_line(&mut line);
        read.map_err(|cause| self.unreachable(&cause))?;
        // The parser's own message could quote a window's title.
        let unknown =
            |_| self.unreachable(&io::Error::other("its reply is not in the known format"));
        let reply: std::result::Result<T, String> = serde_json::from_str(&line).map_err(unknown)?;
        reply.map_err(|why| Error::new(ErrorKind::Refused, format!("niri refused: {why}")))
    }

    /// The answer comes under the name of the question.
    fn query<T: DeserializeOwned + Default>(&self, what: &str) -> Result<T> {
        Ok(self.request::<BTreeMap<String, T>>(&json!(what))?.remove(what).unwrap_or_default())
    }

    fn act(&self, action: Value) -> Result<()> {
        self.request::<Value>(&json!({ "Action": action })).map(drop)
    }

    /// niri knows only the bridge as the owner of every X11 window, so the X server is asked.
    fn find_x11_owners(&self, windows: &mut [Window]) {
        let name = |pid| fs::read_to_string(format!("/proc/{pid}/comm")).unwrap_or_default();
        let is_bridge = |pid| name(pid).contains("xwayland-sat");
        let mut x11_windows = None;
        for window in windows.iter_mut().filter(|window| window.pid.is_some_and(is_bridge)) {
            let all = x11_windows
                .get_or_insert_with(|| self.xwayland.ask(X11::top_levels).unwrap_or_default());
            window.pid = common_pid(all.iter().filter(|it| it.title == window.title));
        }
    }
}

impl Client {
    fn describe(self, workspaces: &[Workspace], outputs: &[Output]) -> Window {
        let workspace = workspaces.iter().find(|it| Some(it.id) == self.workspace_id);
        let output =
            outputs.iter().find(|it| workspace.and_then(|it| it.output.as_ref()) == Some(&it.name));
        let is_shown = workspace.is_some_and(|it| it.is_active);
        let mut window = Window {
            id: WindowId(self.id),
            title: self.title.unwrap_or_default(),
            pid: self.pid,
            focused: self.is_focused,
            minimized: !is_shown,
            elsewhere: !is_shown,
            ..Window::default()
        };
        let Some((layout, Output { rect: screen, .. })) = self.layout.zip(output) else {
            return window;
        };
        let place = |[x, y]: [f64; 2], [w, h]: [f64; 2]| {
            let [x, y, w, h] = [x + f64::from(screen.x), y + f64::from(screen.y), w, h]
                .map(|it| it.round() as i32);
            Rect::new(x, y, w, h)
        };
        if let Some(corner @ [x, y]) = layout.tile_pos_in_workspace_view {
            let [left, top] = layout.window_offset_in_tile;
            window.frame = place(corner, layout.tile_size);
            window.rect = place([x + left, y + top], layout.window_size);
        } else if place([0.0; 2], layout.tile_size) == *screen {
            window.maximized = true;
            // A full-screen window hides the floating ones while it is the active one.
            if workspace.is_some_and(|it| it.active_window_id == Some(self.id)) {
                window.frame = *screen;
            }
        }
        window
    }
}

impl Backend for Niri {
    fn windows(&self) -> Result<Vec<Window>> {
        let mut clients: Vec<Client> = self.query("Windows")?;
        let (workspaces, outputs) = (self.query::<Vec<_>>("Workspaces")?, self.outputs()?);
        // The focus raises a floating window.
        clients.sort_by_key(|it| Reverse((it.is_floating, it.is_focused, it.focus_timestamp)));
        let mut windows =
            Vec::from_iter(clients.into_iter().map(|it| it.describe(&workspaces, &outputs)));
        windows.sort_by_key(|it| (it.minimized, !(it.maximized && it.frame.w > 0)));
        self.find_x11_owners(&mut windows);
        Ok(windows)
    }

    fn outputs(&self) -> Result<Vec<Output>> {
        let monitors: BTreeMap<String, Monitor> = self.query("Outputs")?;
        let output = |(name, Monitor { logical })| {
            let Area { x, y, width, height, scale } = logical?;
            Some(Output { name, rect: Rect::new(x, y, width, height), scale })
        };
        Ok(monitors.into_iter().filter_map(output).collect())
    }

    fn activate(&self, WindowId(id): WindowId) -> Result<()> {
        self.act(json!({ "FocusWindow": { "id": id } }))
    }

    fn change(&self, WindowId(id): WindowId, change: WindowChange) -> Result<()> {
        match change {
            WindowChange::Close => self.act(json!({ "CloseWindow": { "id": id } })),
            _ => Err(Error::new(ErrorKind::Unsupported, "on niri, a window can only be closed")),
        }
    }

    fn placement(&self, id: WindowId) -> Result<Option<Placement>> {
        match Placement::in_list(id, &self.windows()?) {
            Some(place) if place.rect.w == 0 && !place.minimized => {
                Err(Error::new(ErrorKind::Unsupported, TILED))
            }
            place => Ok(place),
        }
    }

    fn watch(&mut self, on_change: OnChange) -> Result<()> {
        let stream = self.send(&json!("EventStream"))?;
        let has_more =
            |stream: &mut UnixStream| stream.read(&mut [0; 8192]).is_ok_and(|count| count > 0);
        let events = stream
            .set_read_timeout(None)
            .and_then(|()| EventThread::spawn(stream, on_change, has_more));
        self.events = Some(events.map_err(|cause| self.unreachable(&cause))?);
        Ok(())
    }
}
