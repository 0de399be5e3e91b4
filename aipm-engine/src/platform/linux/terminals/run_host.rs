//! How the engine reaches runs on Linux, and what `/proc` tells of them.

use std::io;
use std::path::Path;

use aipm_client::Pid;
use tokio::net::{UnixListener, UnixStream};

use super::process_tree::stat;
use super::sockets::{bind, of_this_user};
use super::tmux::Servers;
use crate::platform::shared::runs::{About, Host, RunState};
use crate::platform::terminals::Viewer;

#[derive(Debug)]
pub(super) struct Linux;

impl Host for Linux {
    type Stream = UnixStream;
    type Listener = UnixListener;
    /// The session and the process group.
    type Place = (i32, i32);
    type Known = Servers;

    fn listen(at: &Path) -> io::Result<UnixListener> {
        let listener = bind(at)?;
        listener.set_nonblocking(true)?;
        UnixListener::from_std(listener)
    }

    async fn accept(on: &UnixListener) -> io::Result<UnixStream> {
        of_this_user(on.accept().await?.0)
    }

    async fn connect(to: &Path) -> io::Result<UnixStream> {
        of_this_user(UnixStream::connect(to).await?)
    }

    fn state(run: Pid) -> RunState {
        match stat(run) {
            None => RunState::Gone,
            Some(it) if it.state == 'T' => RunState::Stopped,
            Some(_) => RunState::Running,
        }
    }

    async fn viewers(run: &About, servers: &mut Servers) -> Vec<Viewer> {
        servers.viewers_of(run.pid).await
    }

    fn place(run: &About) -> Option<(i32, i32)> {
        stat(run.pid).map(|it| (it.session, it.pgrp))
    }
}
