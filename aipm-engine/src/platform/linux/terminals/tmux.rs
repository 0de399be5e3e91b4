//! The panes of this user's tmux servers, through the `tmux` command.

use std::collections::HashSet;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use aipm_client::api::TextSource;
use aipm_client::{Error, ErrorKind, Pid, Result};
use async_trait::async_trait;
use desktop_session::Session;
use futures_util::future::join_all;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::time::timeout;

use super::output_watch::OutputWatch;
use super::process_tree::{is_terminal_app, parent, stat, uncollected_exit_code};
use crate::model::Chord;
use crate::platform::Permit;
use crate::platform::linux::processes::owner;
use crate::platform::shared::key_bytes;
use crate::platform::shared::runs::{SUGGESTED, Size, redraw};
use crate::platform::terminals::{Job, Reach, Terminal, TerminalSource, Transcript, Viewer};
use crate::util::{blocking, letters};

pub(super) const CLIENT_NAME: &str = "tmux: client";
const SERVER_NAME: &str = "tmux: server";
const TIMEOUT: Duration = Duration::from_millis(2500);
const MAX_HISTORY_ROWS: usize = 100_000;
/// tmux can be attached from inside itself, so the way out may be a circle.
const MAX_VIEWERS: usize = 64;

const PANE_FORMAT: &str = "pane #{session_id} #{pane_id} #{pane_pid} #{window_active} #{pane_active} \
    #{window_zoomed_flag} #{?synchronize-panes,1,0} #{session_name}:#{window_index}.#{pane_index} #{window_name}";
const CLIENT_FORMAT: &str = "client #{session_id} #{client_pid}";

/// What the servers said, asked at most once.
#[derive(Debug, Default)]
pub(super) struct Servers {
    desktop: Session,
    listing: Option<Listing>,
}

#[derive(Debug, Default)]
struct Listing {
    /// A pane that is in several sessions is here once for each.
    panes: Vec<Listed>,
    unanswered: usize,
}

#[derive(Debug)]
struct Listed {
    socket: PathBuf,
    id: String,
    pid: Pid,
    title: String,
    is_shown: bool,
    is_active: bool,
    is_synchronized: bool,
    /// The clients that are attached to its session.
    clients: Vec<Pid>,
}

impl Servers {
    pub(super) fn on(desktop: &Session) -> Self {
        Self { desktop: desktop.clone(), listing: None }
    }

    pub(super) async fn all_panes(&mut self) -> (Vec<Terminal>, usize) {
        let (listing, mut seen) = (self.listing().await, HashSet::new());
        let panes = listing.panes.iter().filter(|pane| seen.insert(pane.pid));
        (panes.map(|pane| listing.terminal(pane)).collect(), listing.unanswered)
    }

    pub(super) async fn panes_shown_by(&mut self, client: Pid) -> Vec<Terminal> {
        let listing = self.listing().await;
        let is_shown = |pane: &&Listed| pane.is_shown && pane.clients.contains(&client);
        let mut panes: Vec<_> = listing.panes.iter().filter(is_shown).collect();
        panes.sort_by_key(|pane| !pane.is_active);
        panes.into_iter().map(|pane| listing.terminal(pane)).collect()
    }

    /// Where the terminal of this process can be seen, be that through tmux.
    pub(super) async fn viewers_of(&mut self, process: Pid) -> Vec<Viewer> {
        let is_server = |pid| stat(pid).is_some_and(|it| it.comm == SERVER_NAME);
        match std::iter::successors(Some(process), |&pid| parent(pid)).any(is_server) {
            true => self.listing().await.viewers(process),
            false => Listing::default().viewers(process),
        }
    }

    async fn listing(&mut self) -> &Listing {
        if self.listing.is_none() {
            let desktop = self.desktop.clone();
            let sockets = blocking(move || Ok(server_sockets(&desktop))).await.unwrap_or_default();
            let mut listing = Listing::default();
            for panes in join_all(sockets.iter().map(|socket| list(socket))).await {
                match panes {
                    Ok(panes) => listing.panes.extend(panes),
                    Err(_) => listing.unanswered += 1,
                }
            }
            self.listing = Some(listing);
        }
        self.listing.get_or_insert_default()
    }
}

impl Listing {
    fn terminal(&self, listed: &Listed) -> Terminal {
        let Listed { socket, id, pid, title, is_synchronized, .. } = listed;
        let watch = OutputWatch::new(*pid);
        let pane = Pane { socket: socket.clone(), id: id.clone(), pid: *pid, watch };
        Terminal {
            title: title.clone(),
            pid: Some(*pid),
            shares_keys: *is_synchronized,
            viewers: self.viewers(*pid),
            ..Terminal::new(Terminal::own_hwnd(TextSource::Tmux, *pid), TextSource::Tmux, pane)
        }
    }

    /// Goes from a process to its parent, and from a pane to each of its clients.
    fn viewers(&self, process: Pid) -> Vec<Viewer> {
        let (mut viewers, mut pending) = (Vec::new(), vec![(process, Viewer::default())]);
        let mut seen = HashSet::new();
        while let Some((pid, mut viewer)) = pending.pop().filter(|_| viewers.len() < MAX_VIEWERS) {
            if !seen.insert(pid) {
                continue;
            }
            let sessions: Vec<_> = self.panes.iter().filter(|pane| pane.pid == pid).collect();
            let next: Vec<_> = match sessions.is_empty() {
                true => parent(pid).into_iter().collect(),
                false => sessions.iter().flat_map(|pane| &pane.clients).copied().collect(),
            };
            match owner(pid).filter(|_| pid != process) {
                Some(app) if is_terminal_app(&app) => viewer.app = Some(app),
                other => viewer.through.extend(other),
            }
            if viewer.app.is_some() || next.is_empty() {
                viewers.push(viewer);
            } else {
                pending.extend(next.into_iter().map(|next| (next, viewer.clone())));
            }
        }
        viewers
    }
}

/// A server can make its client run a command, so one in a sandbox or a container is left alone. And
/// the panes on a private desktop and the person's are kept apart.
fn server_sockets(desktop: &Session) -> Vec<PathBuf> {
    let mounts = |folder: &Path| fs::read_link(folder.join("ns/mnt")).ok();
    let (own_mounts, user) = (mounts(Path::new("/proc/self")), rustix::process::geteuid().as_raw());
    let pid = |folder: &Path| folder.file_name()?.to_str()?.parse().ok();
    let is_server = |folder: &PathBuf| {
        fs::read_to_string(folder.join("comm")).is_ok_and(|name| name.trim_end() == SERVER_NAME)
            && folder.metadata().is_ok_and(|it| it.uid() == user)
            && mounts(folder) == own_mounts
            && pid(folder).is_some_and(|pid| !desktop.excludes(pid))
    };
    let folders = fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path());
    folders.filter(is_server).filter_map(|folder| socket_of(&folder)).collect()
}

fn socket_of(folder: &Path) -> Option<PathBuf> {
    let descriptors = fs::read_dir(folder.join("fd")).ok()?.flatten();
    let held: HashSet<_> = descriptors.flat_map(|entry| fs::read_link(entry.path())).collect();
    let table = fs::read(folder.join("net/unix")).ok()?;
    String::from_utf8_lossy(&table).lines().find_map(|line| {
        let inode = line.split_whitespace().nth(6)?;
        let (_, path) = line.split_once(&format!(" {inode} "))?;
        let is_held = held.contains(Path::new(&format!("socket:[{inode}]")));
        is_held.then(|| folder.join("cwd").join(path))
    })
}

async fn list(socket: &Path) -> Result<Vec<Listed>> {
    let both = ["list-panes", "-a", "-F", PANE_FORMAT, ";", "list-clients", "-F", CLIENT_FORMAT];
    let listing = tmux(socket, &both, "").await?;
    let pane = |line: &str| {
        let fields: Vec<_> = line.strip_prefix("pane ")?.splitn(8, ' ').collect();
        let [session, id, pid, in_front, active, zoomed, synchronized, title] = fields[..] else {
            return None;
        };
        let attached = format!("client {session} ");
        Some(Listed {
            socket: socket.to_owned(),
            id: id.to_owned(),
            pid: pid.parse().ok()?,
            title: title.to_owned(),
            is_shown: in_front == "1" && (active == "1" || zoomed != "1"),
            is_active: active == "1",
            is_synchronized: synchronized == "1",
            clients: listing
                .lines()
                .filter_map(|it| it.strip_prefix(&attached)?.parse().ok())
                .collect(),
        })
    };
    Ok(listing.lines().filter_map(pane).collect())
}

async fn tmux(socket: &Path, arguments: &[&str], input: &str) -> Result<String> {
    let mut command = Command::new("tmux");
    command.args(["-u", "-S"]).arg(socket).args(arguments).kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let run = async {
        let mut child = command.spawn()?;
        if let Some(mut stdin) = child.stdin.take() {
            stdin.write_all(input.as_bytes()).await?;
        }
        child.wait_with_output().await
    };
    match timeout(TIMEOUT, run).await {
        Ok(Ok(output)) if output.status.success() => {
            Ok(String::from_utf8_lossy(&output.stdout).into())
        }
        Ok(Ok(_)) => Err(Error::new(ErrorKind::WindowNotFound, "the tmux pane has closed")),
        Ok(Err(error)) => Err(Error::new(ErrorKind::Other, format!("cannot run tmux: {error}"))
            .with_next_action("Ask the person to put tmux on this server's PATH.")),
        Err(_) => Err(Error::new(ErrorKind::AppTimeout, "tmux does not answer")),
    }
}

#[derive(Debug)]
struct Pane {
    socket: PathBuf,
    id: String,
    pid: Pid,
    watch: OutputWatch,
}

#[async_trait]
impl TerminalSource for Pane {
    async fn read(&self, reach: Reach) -> Result<Transcript> {
        const STATE: &str = "#{alternate_on} #{history_size} #{history_limit} #{pane_height} \
            #{pane_width} #{cursor_y} #{cursor_x} #{pane_dead} #{pane_dead_status}";
        // No program can print it, since none can know it.
        let mark = format!("aipm-{:x}", RandomState::new().hash_one(()));
        let from = if reach == Reach::Screen { "0".into() } else { format!("-{MAX_HISTORY_ROWS}") };
        let capture =
            [";", "display-message", "-p", &mark, ";", "capture-pane", "-pJ", "-t", &self.id];
        // One list, so that tmux reads no output between its commands.
        let state = ["display-message", "-p", "-t", &self.id, STATE];
        let (whole, covered, coloured) = (["-S", &from], ["-aq"], ["-e"]);
        let list =
            [&state[..], &capture, &whole, &capture, &capture, &covered, &capture, &coloured]
                .concat();
        let output = tmux(&self.socket, &list, "").await?;
        let parts: Vec<_> = output.split(&format!("{mark}\n")).collect();
        let [state, whole, screen, covered, coloured] = parts[..] else {
            return Err(Error::new(ErrorKind::Other, "tmux gave an answer that is not understood"));
        };
        let state: Vec<_> = state.split_whitespace().flat_map(str::parse::<usize>).collect();
        let state = |at: usize| state.get(at).copied();

        let mut transcript = Transcript::of(whole, screen.lines().count());
        let [rows, columns, row, column] = [3, 4, 5, 6].map(|at| state(at).unwrap_or(0));
        let size = rows.try_into().ok().zip(columns.try_into().ok());
        // Where our emulator draws other words than tmux, those of tmux stand.
        let redrawn = size.map(|(rows, columns)| {
            redraw(coloured, Size { rows, columns }, (row, column), state(0) == Some(1))
        });
        let shown = transcript.lines.iter_mut().skip(transcript.screen);
        for (line, marked) in shown.zip(redrawn.unwrap_or_default()) {
            if letters(line) == letters(&marked.replace(SUGGESTED, ""))
                && marked.contains(['«', '['])
            {
                *line = marked;
            }
        }
        if state(0) == Some(1) {
            transcript.cover = Some(transcript.lines.split_off(transcript.screen));
            transcript.lines.extend(Transcript::of(covered, usize::MAX).lines);
        }
        // A full history drops a tenth of itself at once.
        transcript.has_dropped =
            state(1) >= state(2).map(|limit| (limit - limit / 10).min(MAX_HISTORY_ROWS));
        let code = state(8).and_then(|code| code.try_into().ok());
        // tmux 3.3 often misses the signal that a pane's process has exited, and never collects it.
        transcript.job = (state(7) == Some(1))
            .then(|| Job::Exited(code.or_else(|| uncollected_exit_code(self.pid))));
        Ok(transcript)
    }

    async fn listen(&self) {
        self.watch.listen();
    }

    async fn changed(&self) {
        self.watch.written().await;
    }

    async fn press(&self, _: &Permit, keys: &[Chord]) -> Result<()> {
        self.send(keys, "-dr").await
    }

    async fn paste(&self, _: &Permit, keys: &[Chord]) -> Result<()> {
        self.send(keys, "-drp").await
    }
}

impl Pane {
    /// A buffer reaches one pane even where keys are synchronized, and its text is in no argument.
    async fn send(&self, keys: &[Chord], flags: &str) -> Result<()> {
        const STATE: &str = "#{pane_input_off}#{pane_dead} #{keypad_cursor_flag}";
        let ask =
            ["display-message", "-p", "-t", &self.id, STATE, ";", "list-commands", "paste-buffer"];
        let answer = tmux(&self.socket, &ask, "").await?;
        if !answer.starts_with("00") {
            return Err(Error::new(ErrorKind::ElementDisabled, "this tmux pane takes no input")
                .with_next_action("Its command has ended, or the person switched its input off."));
        }
        let bytes = key_bytes::encode(keys, answer.starts_with("00 1"))?;
        // From 3.7 on, tmux escapes control characters unless it is given -S.
        let flags = format!("{flags}{}", if answer.contains("S]") { "S" } else { "" });
        let buffer = format!("aipm-{:x}", RandomState::new().hash_one(()));
        let load = ["load-buffer", "-b", &buffer, "-", ";"];
        let paste = ["paste-buffer", &flags, "-b", &buffer, "-t", &self.id];
        tmux(&self.socket, &[&load[..], &paste].concat(), &bytes).await.map(drop)
    }
}
