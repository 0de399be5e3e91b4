//! How the engine reaches runs on Windows, and who shows them.

use std::io;
use std::path::Path;

use aipm_client::{Hwnd, Pid};
use tokio::net::{TcpListener, TcpStream};

use super::sockets::{bind, check_peer, listener_in};
use crate::platform::shared::runs::{About, Host, RunState};
use crate::platform::terminals::Viewer;
use crate::platform::win32::desktop::Handle;
use crate::platform::win32::processes::{ancestors, is_running, owner};
use crate::util::blocking;

#[derive(Debug)]
pub(super) struct Win32;

impl Host for Win32 {
    type Stream = TcpStream;
    type Listener = TcpListener;
    type Place = Hwnd;
    type Known = ();

    fn listen(at: &Path) -> io::Result<TcpListener> {
        let listener = bind(at)?;
        listener.set_nonblocking(true)?;
        TcpListener::from_std(listener)
    }

    async fn accept(on: &TcpListener) -> io::Result<TcpStream> {
        let (stream, peer) = on.accept().await?;
        check_peer(stream.local_addr()?, peer).map(|()| stream)
    }

    async fn connect(to: &Path) -> io::Result<TcpStream> {
        TcpStream::connect(listener_in(to)?).await
    }

    fn state(run: Pid) -> RunState {
        if is_running(run) { RunState::Running } else { RunState::Gone }
    }

    /// The owner of its console's window. An editor's terminal has none, and is among the run's
    /// ancestors. Explorer starts everything, and shows none of it.
    async fn viewers(run: &About, (): &mut ()) -> Vec<Viewer> {
        let (pid, window) = (run.pid, run.window);
        let find = move || {
            let app = window.and_then(|it| owner(Handle::of(it).pid()?));
            let ancestors = ancestors(pid).into_iter().filter_map(owner);
            let ancestors = ancestors.take_while(|it| it.app != "explorer");
            Ok(vec![Viewer { through: app.clone().into_iter().chain(ancestors).collect(), app }])
        };
        blocking(find).await.unwrap_or_default()
    }

    fn place(run: &About) -> Option<Hwnd> {
        run.window
    }
}
