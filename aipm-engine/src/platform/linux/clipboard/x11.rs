//! The `CLIPBOARD` selection of X11.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use aipm_client::{Error, ErrorKind, Pid, Result};
use desktop_session::x11::Server;
use desktop_session::{Result as X11Result, Session};
use x11rb::connection::Connection as _;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, GetPropertyReply, PropMode,
    Property, SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, WindowClass,
};
use x11rb::wrapper::ConnectionExt as _;
use x11rb::{CURRENT_TIME, NONE};

use super::Holding;
use super::formats::{Choose, Contents, MAX_BYTES, READ_TIMEOUT};
use crate::platform::linux::errors::desktop_error;
use crate::platform::linux::processes::owner;

/// A connection with an unmapped window, which the protocol needs on both sides.
struct Selection {
    server: Server,
    window: u32,
    clipboard: Atom,
}

/// Who holds the clipboard, and in which formats.
#[derive(Default, PartialEq)]
struct Holder {
    pid: Option<Pid>,
    formats: Vec<String>,
}

pub(super) fn read(session: &Session, choose: Choose<'_>) -> Result<Contents> {
    let selection = Selection::open(session, READ_TIMEOUT).map_err(desktop_error)?;
    let holder = selection.holder().map_err(desktop_error)?;
    let (wanted, mut contents) = (choose(&holder.formats, holder.pid.and_then(owner))?, Vec::new());
    for format in &wanted {
        contents.extend(
            selection.fetch(format).map_err(desktop_error)?.map(|bytes| (format.clone(), bytes)),
        );
    }
    // X11 cannot ask for the very contents that were checked, and a password may have followed.
    if wanted.is_empty()
        || !contents.is_empty() && selection.holder().map_err(desktop_error)? == holder
    {
        return Ok(contents);
    }
    let message = "the clipboard changed while it was read, or its app would not give the text";
    Err(Error::new(ErrorKind::AppTimeout, message).with_next_action("Try again."))
}

/// A thread answers for the contents until another program takes the clipboard. The result signals
/// each answer.
pub(super) fn write(
    session: &Session,
    contents: Contents,
    holding: Holding,
) -> Result<mpsc::Receiver<()>> {
    let (answered, answers) = mpsc::channel();
    let take = || -> X11Result<Selection> {
        let selection = Selection::open(session, Duration::MAX)?;
        let Selection { server, window, clipboard } = &selection;
        server.connection.set_selection_owner(*window, *clipboard, CURRENT_TIME)?.check()?;
        Ok(selection)
    };
    let selection = take().map_err(desktop_error)?;
    std::thread::spawn(move || {
        let _holding = holding;
        loop {
            match selection.server.connection.wait_for_event() {
                // The program that asked may be gone already.
                Ok(Event::SelectionRequest(request)) => {
                    _ = selection.answer(&request, &contents).map(|()| answered.send(()));
                }
                Ok(Event::SelectionClear(_)) | Err(_) => return,
                Ok(_) => {}
            }
        }
    });
    Ok(answers)
}

impl Selection {
    fn open(session: &Session, timeout: Duration) -> X11Result<Self> {
        let server = Server::connect(session, timeout)?;
        let Server { connection, root, .. } = &server;
        let (window, class) = (connection.generate_id()?, WindowClass::INPUT_ONLY);
        let events = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        connection.create_window(0, window, *root, 0, 0, 1, 1, 0, class, 0, &events)?;
        Ok(Self { clipboard: server.atom("CLIPBOARD")?, server, window })
    }

    fn holder(&self) -> X11Result<Holder> {
        let connection = &self.server.connection;
        let client = connection.get_selection_owner(self.clipboard)?.reply()?.owner;
        if client == NONE {
            return Ok(Holder::default());
        }
        let pid = self.server.request_owner(client)().map(Pid);
        let targets = self.convert("TARGETS")?;
        let atoms = targets.iter().filter_map(GetPropertyReply::value32).flatten();
        let names: Vec<_> = atoms.map(|atom| connection.get_atom_name(atom)).collect();
        let names = names.into_iter().filter_map(|name| name.ok()?.reply().ok());
        let formats = names.map(|it| String::from_utf8_lossy(&it.name).into_owned()).collect();
        Ok(Holder { pid, formats })
    }

    /// `None` when the holder refuses.
    fn fetch(&self, format: &str) -> X11Result<Option<Vec<u8>>> {
        let Some(first) = self.convert(format)? else { return Ok(None) };
        if first.type_ != self.server.atom("INCR")? {
            return Ok(Some(first.value));
        }
        // A long text comes in pieces, of which the last is empty. All are taken, because the
        // holder would go on waiting, and fail once this window is gone.
        let (mut text, deadline) = (Vec::new(), Instant::now() + READ_TIMEOUT);
        while Instant::now() < deadline {
            if let Event::PropertyNotify(event) = self.server.connection.wait_for_event()?
                && event.state == Property::NEW_VALUE
            {
                let piece = self.take_property()?.value;
                if piece.is_empty() {
                    return Ok(Some(text));
                }
                text.extend(piece.iter().take(MAX_BYTES - text.len()));
            }
        }
        Ok(None)
    }

    fn convert(&self, format: &str) -> X11Result<Option<GetPropertyReply>> {
        let Self { server, window, clipboard } = self;
        let (connection, format) = (&server.connection, server.atom(format)?);
        connection
            .convert_selection(*window, *clipboard, format, *clipboard, CURRENT_TIME)?
            .check()?;
        loop {
            if let Event::SelectionNotify(event) = connection.wait_for_event()? {
                return (event.property != NONE).then(|| self.take_property()).transpose();
            }
        }
    }

    fn take_property(&self) -> X11Result<GetPropertyReply> {
        let Self { server: Server { connection, .. }, window, clipboard } = self;
        Ok(connection
            .get_property(true, *window, *clipboard, AtomEnum::ANY, 0, u32::MAX / 4)?
            .reply()?)
    }

    fn answer(&self, request: &SelectionRequestEvent, contents: &Contents) -> X11Result<()> {
        let &SelectionRequestEvent { time, requestor, selection, target, mut property, .. } =
            request;
        let (server, connection) = (&self.server, &self.server.connection);
        let names = contents.iter().map(|(format, _)| &**format).chain(["TARGETS"]);
        let atoms = names.map(|name| server.atom(name)).collect::<X11Result<Vec<_>>>()?;
        let mode = PropMode::REPLACE;
        match atoms.iter().position(|&atom| atom == target).map(|at| contents.get(at)) {
            Some(Some((_, bytes))) => {
                connection.change_property8(mode, requestor, property, target, bytes)?;
            }
            Some(None) => {
                connection.change_property32(mode, requestor, property, AtomEnum::ATOM, &atoms)?;
            }
            None => property = NONE,
        }
        let done = SelectionNotifyEvent {
            response_type: SELECTION_NOTIFY_EVENT,
            sequence: 0,
            time,
            requestor,
            selection,
            target,
            property,
        };
        Ok(connection.send_event(false, requestor, EventMask::NO_EVENT, done)?.check()?)
    }
}
