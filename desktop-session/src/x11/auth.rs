//! Reads the X authority file. x11rb can too, but only from this process's own `XAUTHORITY`, and
//! the session's may have come from systemd.

use std::path::PathBuf;

use nom::{Parser, combinator::iterator, multi::length_data, number::complete::be_u16};
use x11rb::reexports::x11rb_protocol::xauth::Family;

use crate::Session;

const SCHEME: &[u8] = b"MIT-MAGIC-COOKIE-1";

/// The scheme and secret for a display. Both are empty if the session has none.
pub(super) fn find(
    session: &Session,
    family: Family,
    host: &[u8],
    display: u16,
) -> (Vec<u8>, Vec<u8>) {
    let path = session.get("XAUTHORITY").map(PathBuf::from);
    let path = path.or_else(|| Some(std::env::home_dir()?.join(".Xauthority")));
    let file = path.and_then(|path| std::fs::read(path).ok()).unwrap_or_default();

    let field = || length_data(be_u16::<_, ()>);
    let entry = (be_u16.map(Family::from), field(), field(), field(), field());
    let usable =
        iterator(&file[..], entry).filter_map(|(kind, address, number, scheme, secret)| {
            let is_host = kind == Family::WILD || (kind == family && address == host);
            // A local entry keeps the old host name when the machine is renamed during a session.
            let is_local = kind == Family::LOCAL && family == Family::LOCAL;
            let is_display = number.is_empty() || number == display.to_string().as_bytes();
            ((is_host || is_local) && is_display && scheme == SCHEME).then_some((is_host, secret))
        });
    let best = usable.min_by_key(|&(is_host, _)| !is_host);
    best.map(|(_, secret)| (SCHEME.to_vec(), secret.to_vec())).unwrap_or_default()
}
