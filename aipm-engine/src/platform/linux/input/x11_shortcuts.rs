//! Which chords the desktop has taken on X11. No request lists them, but a second grab of one fails.

use desktop_session::Result;
use desktop_session::x11::Server;
use x11rb::CURRENT_TIME;
use x11rb::errors::ReplyError;
use x11rb::protocol::xinput::{self, ConnectionExt as _, GrabMode22, GrabOwner, GrabType};
use x11rb::protocol::xproto::{ConnectionExt as _, GrabMode, ModMask};
use x11rb::wrapper::GrabServer;

use crate::model::Chord;

/// `key` is the code of the chord's key.
pub(super) fn is_grabbed(server: &Server, key: u8, chord: Chord) -> Result<bool> {
    let Server { connection, root, .. } = server;
    let held =
        [(chord.shift, ModMask::SHIFT), (chord.ctrl, ModMask::CONTROL), (chord.alt, ModMask::M1)];
    let mask = held.into_iter().filter(|it| it.0).fold(ModMask::default(), |all, it| all | it.1);
    let _alone = GrabServer::grab(connection)?;

    let core = connection.grab_key(false, *root, mask, key, GrabMode::ASYNC, GrabMode::ASYNC)?;
    connection.ungrab_key(key, *root, mask)?;
    match core.check() {
        Err(ReplyError::X11Error(_)) => return Ok(true),
        checked => checked?,
    }

    // Mutter's grabs are of XInput 2, and those clash only with their own kind.
    connection.xinput_xi_query_version(2, 2)?.reply()?;
    let (all, key, masks) = (xinput::Device::ALL_MASTER, key.into(), [mask.into()]);
    let (kind, mode, owner) = (GrabType::KEYCODE, GrabMode22::ASYNC, GrabOwner::NO_OWNER);
    let grab = connection.xinput_xi_passive_grab_device(
        CURRENT_TIME,
        *root,
        0,
        key,
        all,
        kind,
        mode,
        GrabMode::ASYNC,
        owner,
        &[0],
        &masks,
    )?;
    connection.xinput_xi_passive_ungrab_device(*root, key, all, kind, &masks)?;
    Ok(!grab.reply()?.modifiers.is_empty())
}
