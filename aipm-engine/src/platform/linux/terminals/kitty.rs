//! kitty's panes, through its remote control.

use std::io;
use std::time::Duration;

use aipm_client::api::TextSource;
use aipm_client::{Error, ErrorKind, Pid, Result};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::time::timeout;

use super::output_watch::OutputWatch;
use super::process_tree::variable;
use crate::model::Chord;
use crate::platform::shared::key_bytes;
use crate::platform::terminals::{Reach, Terminal, TerminalSource, Transcript, Viewer};
use crate::platform::{Permit, Window};

pub(super) const HOW_TO_SWITCH_ON: &str = "For kitty, put `allow_remote_control socket-only` and \
    `listen_on unix:${XDG_RUNTIME_DIR}/kitty` in kitty.conf, and restart it";
const TIMEOUT: Duration = Duration::from_millis(2500);
const MAX_REPLY_BYTES: u64 = 64 << 20;
const OPENING: &str = "\x1bP@kitty-cmd";

/// A window of the desktop, a tab or a pane, which `ls` describes alike.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    id: u64,
    pid: Option<Pid>,
    title: String,
    platform_window_id: Option<u64>,
    /// Older versions say only `is_focused`, or name the active pane `is_active_window`.
    #[serde(alias = "is_active_window", alias = "is_active_tab")]
    is_active: bool,
    is_focused: bool,
    #[serde(alias = "tabs", alias = "windows")]
    parts: Vec<Listed>,
}

impl Listed {
    fn active_part(&self) -> Option<&Self> {
        let only = self.parts.first().filter(|_| self.parts.len() == 1);
        self.parts.iter().find(|it| it.is_active || it.is_focused).or(only)
    }
}

/// The panes of a window's tab in front. None, unless it is kitty's and the remote control is on.
pub(super) async fn panes(window: &Window, tabs: &[Pid]) -> Result<Vec<Terminal>> {
    let is_kitty = window.app() == Some("kitty");
    let address =
        tabs.iter().filter(|_| is_kitty).find_map(|&tab| variable(tab, "KITTY_LISTEN_ON"));
    let Some(path) = address.as_deref().and_then(|it| it.strip_prefix("unix:")) else {
        return Ok(Vec::new());
    };
    let socket = path.strip_prefix('@').map_or(path.to_owned(), |name| format!("\0{name}"));
    let remote = Remote { socket, pid: window.pid() };
    let all: Vec<Listed> = match remote.ask(&[("ls", json!({}))]).await {
        Err(error) if error.kind() == ErrorKind::AppTimeout => return Err(error),
        listed => listed.ok().and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default(),
    };
    let is_it = |it: &&Listed| match it.platform_window_id {
        _ if all.len() == 1 => true,
        Some(id) => id == window.hwnd.0,
        None => it
            .active_part()
            .and_then(Listed::active_part)
            .is_some_and(|it| it.title == window.title),
    };
    let [own] = all.iter().filter(is_it).collect::<Vec<_>>()[..] else { return Ok(Vec::new()) };
    let Some((tab, active)) = own.active_part().and_then(|tab| Some((tab, tab.active_part()?)))
    else {
        return Ok(Vec::new());
    };
    let terminal = |pane: &Listed| {
        let source =
            Pane { remote: remote.clone(), id: pane.id, watch: OutputWatch::new(pane.pid?) };
        Some(Terminal {
            id: pane.id,
            title: pane.title.clone(),
            pid: pane.pid,
            viewers: vec![Viewer { through: Vec::new(), app: window.owner.clone() }],
            ..Terminal::new(window.hwnd, TextSource::Kitty, source)
        })
    };
    let others = tab.parts.iter().filter(|pane| pane.id != active.id);
    Ok([active].into_iter().chain(others).filter_map(terminal).collect())
}

#[derive(Clone, Debug)]
struct Remote {
    socket: String,
    /// Who must be listening.
    pid: Option<Pid>,
}

impl Remote {
    /// Sends the commands in order, and returns the answer to the last.
    async fn ask(&self, commands: &[(&str, Value)]) -> Result<String> {
        let framed = |(at, (command, payload)): (usize, &(&str, Value))| {
            let no_response = at + 1 < commands.len();
            let request = json!({ "cmd": command, "version": [0, 20, 0], "payload": payload, "no_response": no_response });
            format!("{OPENING}{request}\x1b\\")
        };
        let requests: String = commands.iter().enumerate().map(framed).collect();
        let reply = timeout(TIMEOUT, self.exchange(&requests)).await;
        match reply.map_err(|_| Error::new(ErrorKind::AppTimeout, "kitty does not answer"))? {
            Ok(reply) if reply["ok"] == true => {
                Ok(reply["data"].as_str().unwrap_or_default().into())
            }
            _ => Err(Error::new(ErrorKind::WindowNotFound, "the kitty pane has closed")),
        }
    }

    async fn exchange(&self, requests: &str) -> io::Result<Value> {
        let mut stream = UnixStream::connect(&self.socket).await?;
        if stream.peer_cred()?.pid().map(|pid| Pid(pid.unsigned_abs())) != self.pid {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        stream.write_all(requests.as_bytes()).await?;
        let (mut reader, mut reply) = (BufReader::new(stream.take(MAX_REPLY_BYTES)), Vec::new());
        reader.read_exact(&mut [0; OPENING.len()]).await?;
        reader.read_until(0x1b, &mut reply).await?;
        reply.pop();
        Ok(serde_json::from_slice(&reply)?)
    }
}

#[derive(Debug)]
struct Pane {
    remote: Remote,
    id: u64,
    watch: OutputWatch,
}

impl Pane {
    async fn text(&self, extent: &str) -> Result<String> {
        let wanted = json!({ "match": format!("id:{}", self.id), "extent": extent });
        self.remote.ask(&[("get-text", wanted)]).await
    }
}

#[async_trait]
impl TerminalSource for Pane {
    async fn read(&self, reach: Reach) -> Result<Transcript> {
        let screen = self.text("screen").await?;
        let whole = if reach == Reach::Screen { screen.clone() } else { self.text("all").await? };
        let transcript = Transcript::of(&whole, screen.lines().count());
        // kitty does not say how much history it keeps.
        Ok(Transcript { hides_covers: true, has_dropped: transcript.screen > 0, ..transcript })
    }

    async fn listen(&self) {
        self.watch.listen();
    }

    async fn changed(&self) {
        self.watch.written().await;
    }

    async fn press(&self, _: &Permit, keys: &[Chord]) -> Result<()> {
        self.send(keys, "disable").await
    }

    async fn paste(&self, _: &Permit, keys: &[Chord]) -> Result<()> {
        self.send(keys, "auto").await
    }
}

impl Pane {
    async fn send(&self, keys: &[Chord], brackets: &str) -> Result<()> {
        let data = format!("text:{}", key_bytes::encode(keys, false)?);
        let pane = format!("id:{}", self.id);
        let typing =
            ("send-text", json!({ "match": pane, "data": data, "bracketed_paste": brackets }));
        // kitty never answers that, so a read shows that the pane was there.
        self.remote.ask(&[typing, ("get-text", json!({ "match": pane }))]).await.map(drop)
    }
}
