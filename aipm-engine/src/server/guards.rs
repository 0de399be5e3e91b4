//! Loopback is reachable by web pages and by other users. These keep both out.

use aipm_client::{Error, ErrorKind, Result};
use axum::http::{header, request::Parts};
use tokio::net::TcpStream;

use crate::platform::{Os, System};

/// Whose the other end of a connection is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Peer {
    ThisUser,
    Stranger,
}

impl Peer {
    pub(super) fn of(stream: &TcpStream) -> Self {
        match (stream.local_addr(), stream.peer_addr()) {
            (Ok(local), Ok(peer)) if Os::is_this_user(local, peer) => Self::ThisUser,
            _ => Self::Stranger,
        }
    }
}

pub(super) fn check(request: &Parts, peer: Peer) -> Result<()> {
    let values =
        |name| request.headers.get_all(name).iter().map(|value| value.to_str().unwrap_or_default());

    // A page on a name that its owner points at 127.0.0.1 sends that name.
    let mut hosts = values(header::HOST.as_str())
        .chain(request.uri.authority().map(|it| it.as_str()))
        .peekable();
    if hosts.peek().is_none() || !hosts.all(is_loopback) {
        return Err(Error::new(
            ErrorKind::ForbiddenHost,
            "the request is not addressed to this machine's loopback",
        ));
    }
    if request.headers.contains_key(header::ORIGIN)
        || values("sec-fetch-site").any(|site| site != "none")
    {
        return Err(Error::new(ErrorKind::ForbiddenOrigin, "the request comes from a web page")
            .with_next_action("Call from a program, without Origin and Sec-Fetch-Site."));
    }
    if peer == Peer::Stranger {
        return Err(Error::new(ErrorKind::ForbiddenUser, "this engine belongs to another user")
            .with_next_action("Run your own with `aipm serve`."));
    }
    Ok(())
}

fn is_loopback(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, ""));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
        && port.bytes().all(|b| b.is_ascii_digit())
}
