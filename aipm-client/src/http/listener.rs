//! Who listens at a URL that was looked up.

use std::io;
use std::net::SocketAddrV4;

use reqwest::Url;

use crate::{Error, ErrorKind, Result};

/// Refuses another user's listener. Anyone can take the port after our engine exits, and would then
/// receive typed text.
pub(super) fn check_owner(url: &str) -> Result<()> {
    let problem = match stranger(url) {
        Ok(None) => return Ok(()),
        Ok(Some(user)) => format!("the listener at {url} belongs to another user ({user})"),
        Err(cause) => format!("cannot tell who owns the listener at {url}: {cause}"),
    };
    Err(Error::new(ErrorKind::ForbiddenUser, problem).with_next_action(
        "Ask the person to run `aipm serve`, or to set AIPM_API if they trust that listener.",
    ))
}

/// Whether it is known that nothing listens there.
#[cfg(windows)]
pub(super) fn is_vacant(url: &str) -> bool {
    matches!(address(url).and_then(|at| crate::local::socket_owner(at, None)), Ok(None))
}

#[cfg(target_os = "linux")]
fn stranger(url: &str) -> io::Result<Option<String>> {
    let owner = crate::local::socket_owner(address(url)?, None)?;
    Ok(owner
        .filter(|&uid| uid != rustix::process::geteuid().as_raw())
        .map(|uid| format!("uid {uid}")))
}

/// The vendor's engine may run under another account, so the address that it published is not checked.
#[cfg(windows)]
fn stranger(url: &str) -> io::Result<Option<String>> {
    use crate::local;

    let published = local::vendors_dir().and_then(|dir| local::published_endpoint(&dir));
    if published.as_deref() == Some(url) {
        return Ok(None);
    }
    let me = local::this_user()?;
    Ok(local::socket_owner(address(url)?, None)?.filter(|user| *user != me))
}

#[cfg(not(any(target_os = "linux", windows)))]
fn stranger(_url: &str) -> io::Result<Option<String>> {
    Ok(None)
}

#[cfg_attr(
    not(any(target_os = "linux", windows)),
    expect(dead_code, reason = "nothing is checked")
)]
fn address(url: &str) -> io::Result<SocketAddrV4> {
    let address = Url::parse(url).ok().and_then(|url| {
        let host = url.host_str()?.replace("localhost", "127.0.0.1");
        Some(SocketAddrV4::new(host.parse().ok()?, url.port_or_known_default()?))
    });
    address
        .filter(|at| at.ip().is_loopback())
        .ok_or_else(|| io::Error::other("it is not on 127.0.0.1"))
}
