//! What the X server knows: power saving, its screen saver, which lockers such as `xss-lock` follow,
//! and the status of XScreenSaver.

use std::time::Duration;

use x11rb::{
    connection::RequestConnection,
    protocol::{
        dpms::{self, ConnectionExt as _, DPMSMode},
        screensaver::{self, ConnectionExt as _, Kind, State},
        xproto::{Atom, ConnectionExt as _},
    },
};

use super::Witness;
use crate::{Result, Session, x11::Server};

#[derive(Debug)]
struct X11 {
    server: Server,
    has_dpms: bool,
    has_saver: bool,
    status: Atom,
}

pub(super) fn connect(session: &Session, timeout: Duration) -> Result<Option<Box<dyn Witness>>> {
    if session.x11_display().is_none() {
        return Ok(None);
    }
    let server = Server::connect(session, timeout)?;
    let has = |name| server.connection.extension_information(name).map(|it| it.is_some());
    let (has_dpms, has_saver) =
        (has(dpms::X11_EXTENSION_NAME)?, has(screensaver::X11_EXTENSION_NAME)?);
    let status = server.atom("_SCREENSAVER_STATUS")?;
    Ok(Some(Box::new(X11 { server, has_dpms, has_saver, status })))
}

impl Witness for X11 {
    fn ask(&self, _: &Session) -> Result<Option<&'static str>> {
        let Server { connection, root, .. } = &self.server;
        let power = self.has_dpms.then(|| connection.dpms_info()).transpose()?;
        let saver = self.has_saver.then(|| connection.screensaver_query_info(*root)).transpose()?;
        let status = self.server.request_property(*root, self.status)?.reply()?;
        let power = power.map(|cookie| cookie.reply()).transpose()?;
        let saver = saver.map(|cookie| cookie.reply()).transpose()?;

        if power.is_some_and(|power| power.state && power.power_level != DPMSMode::ON) {
            return Ok(Some("the screen is switched off"));
        }
        let is_on = match saver.filter(|saver| State::from(saver.state) == State::ON) {
            Some(saver) => !self.has_only_idled(&saver)?,
            None => false,
        };
        // The first number is the atom `BLANK` or `LOCK`, or none.
        let is_blank =
            status.value32().and_then(|mut status| status.next()).is_some_and(|it| it != 0);
        Ok((is_on || is_blank && self.xscreensaver_runs()?).then_some("the screen saver is on"))
    }
}

impl X11 {
    /// Any server, even Xvfb, blanks its video signal after ten minutes without input. That puts no
    /// window over the others, so captures are as true as before.
    fn has_only_idled(&self, saver: &screensaver::QueryInfoReply) -> Result<bool> {
        let seconds = self.server.connection.get_screen_saver()?.reply()?.timeout;
        let has_idled = seconds > 0 && saver.ms_since_user_input >= 1000 * u32::from(seconds);
        Ok(has_idled && saver.kind == Kind::BLANKED)
    }

    /// Its status stays behind if it is killed, and its window does not.
    fn xscreensaver_runs(&self) -> Result<bool> {
        let Server { connection, root, .. } = &self.server;
        let version = self.server.atom("_SCREENSAVER_VERSION")?;
        let windows = connection.query_tree(*root)?.reply()?.children;
        let requests = windows.iter().map(|&window| self.server.request_property(window, version));
        let requests = requests.collect::<Result<Vec<_>>>()?;
        Ok(requests.into_iter().any(|it| it.reply().is_ok_and(|version| !version.value.is_empty())))
    }
}
