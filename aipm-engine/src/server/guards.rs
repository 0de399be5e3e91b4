//! Loopback is reachable by web pages and by other users. These keep both out.

use std::net::SocketAddr;
use std::sync::Arc;

use aipm_client::{Error, ErrorKind, Result};
use axum::http::{header, request::Parts};
use tokio::net::TcpStream;
use tokio::sync::OnceCell;

use crate::platform::{Os, System};
use crate::util::blocking;

/// The other end of a connection.
#[derive(Clone, Debug)]
pub(super) struct Peer {
    ends: Option<(SocketAddr, SocketAddr)>,
    is_this_user: Arc<OnceCell<bool>>,
}

impl Peer {
    pub(super) fn of(stream: &TcpStream) -> Self {
        let ends = stream.local_addr().ok().zip(stream.peer_addr().ok());
        Self { ends, is_this_user: Arc::default() }
    }

    /// Looked up once, off the engine's thread. A look-up that fails is a no.
    async fn is_this_user(&self) -> bool {
        let ends = self.ends;
        let look_up = move || Ok(ends.is_some_and(|(local, peer)| Os::is_this_user(local, peer)));
        *self.is_this_user.get_or_init(|| async { blocking(look_up).await.unwrap_or(false) }).await
    }
}

pub(super) async fn check(request: &Parts, peer: &Peer) -> Result<()> {
    check_headers(request)?;
    if !peer.is_this_user().await {
        return Err(Error::new(ErrorKind::ForbiddenUser, "this engine belongs to another user")
            .with_next_action("Run your own with `aipm serve`."));
    }
    Ok(())
}

fn check_headers(request: &Parts) -> Result<()> {
    let values =
        |name| request.headers.get_all(name).iter().map(|value| value.to_str().unwrap_or_default());

    // A page on a name that its owner points at 127.0.0.1 sends that name.
    let mut hosts = values(header::HOST.as_str())
        .chain(request.uri.authority().map(|it| it.as_str()))
        .peekable();
    if hosts.peek().is_none() || !hosts.all(is_loopback) {
        let message = "the request is not addressed to this machine's loopback";
        return Err(Error::new(ErrorKind::ForbiddenHost, message));
    }
    if request.headers.contains_key(header::ORIGIN)
        || values("sec-fetch-site").any(|site| site != "none")
    {
        return Err(Error::new(ErrorKind::ForbiddenOrigin, "the request comes from a web page")
            .with_next_action("Call from a program, without Origin and Sec-Fetch-Site."));
    }
    Ok(())
}

fn is_loopback(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, ""));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
        && port.bytes().all(|b| b.is_ascii_digit())
}
