//! The clipboard on Sway and KDE, through the data-control protocol. It does not say who holds it.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use aipm_client::{Error, ErrorKind, Remedy, Result};
use desktop_session::Session;
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::{wl_registry, wl_registry::WlRegistry, wl_seat::WlSeat};
use wayland_client::{
    Connection, Dispatch, EventQueue, QueueHandle, delegate_noop, event_created_child,
};
use wayland_protocols_wlr::data_control::v1::client::{
    zwlr_data_control_device_v1::{self as device, ZwlrDataControlDeviceV1 as Device},
    zwlr_data_control_manager_v1::ZwlrDataControlManagerV1 as Manager,
    zwlr_data_control_offer_v1::{self as offer, ZwlrDataControlOfferV1 as Offer},
    zwlr_data_control_source_v1::{self as source, ZwlrDataControlSourceV1 as Source},
};

use super::Holding;
use super::formats::{Choose, Contents, MAX_BYTES, READ_TIMEOUT};
use crate::platform::linux::errors::no_desktop;

#[derive(Default)]
struct State {
    selection: Option<Offer>,
    /// Those of the latest offer, which is the selection.
    formats: Vec<String>,
    /// Whether another program has taken the clipboard from us.
    is_replaced: bool,
}

pub(super) fn read(session: &Session, choose: Choose<'_>) -> Result<Contents> {
    let ((mut queue, ..), mut state) = (connect(session)?, State::default());
    queue.roundtrip(&mut state).map_err(lost)?;
    let Some(offer) = state.selection.clone() else { return Ok(Vec::new()) };
    let wanted = choose(&state.formats, None)?;
    let fetch = |format: String| {
        // A socket, unlike a pipe, can have a read timeout.
        let (reader, writer) = UnixStream::pair().map_err(lost)?;
        offer.receive(format.clone(), writer.as_fd());
        queue.roundtrip(&mut state).map_err(lost)?;
        drop(writer);
        if state.selection.as_ref() != Some(&offer) {
            let message = "the clipboard changed while it was read";
            return Err(Error::new(ErrorKind::AppTimeout, message).with_next_action("Try again."));
        }
        let mut bytes = Vec::new();
        reader.set_read_timeout(Some(READ_TIMEOUT)).map_err(lost)?;
        (&reader).take(MAX_BYTES as u64).read_to_end(&mut bytes).map_err(lost)?;
        // An app that writes to a closed socket may be ended by the signal.
        std::io::copy(&mut &reader, &mut std::io::sink()).map_err(lost)?;
        Ok((format, bytes))
    };
    wanted.into_iter().map(fetch).collect()
}

/// A thread answers for the contents until another program takes the clipboard.
pub(super) fn write(session: &Session, contents: Contents, holding: Holding) -> Result<()> {
    let ((mut queue, manager, device), mut state) = (connect(session)?, State::default());
    let source = manager.create_data_source(&queue.handle(), contents.clone());
    contents.into_iter().for_each(|(format, _)| source.offer(format));
    device.set_selection(Some(&source));
    queue.roundtrip(&mut state).map_err(lost)?;
    std::thread::spawn(move || {
        while !state.is_replaced && queue.blocking_dispatch(&mut state).is_ok() {}
        drop(holding);
    });
    Ok(())
}

fn connect(session: &Session) -> Result<(EventQueue<State>, Manager, Device)> {
    let stream = UnixStream::connect(session.wayland_socket().unwrap_or_default()).map_err(lost)?;
    let (globals, queue) =
        registry_queue_init(&Connection::from_socket(stream).map_err(lost)?).map_err(lost)?;
    let lacking = |_| {
        Error::new(ErrorKind::Unsupported, "this compositor keeps its clipboard from the engine")
            .with_remedy(
                Remedy::ReadWindow,
                "Read the text from its window. Type it instead of pasting it.",
            )
    };
    // Version 1 leaves out the primary selection.
    let manager: Manager = globals.bind(&queue.handle(), 1..=1, ()).map_err(lacking)?;
    let seat: WlSeat = globals.bind(&queue.handle(), 1..=1, ()).map_err(lacking)?;
    let device = manager.get_data_device(&seat, &queue.handle(), ());
    Ok((queue, manager, device))
}

fn lost(cause: impl std::fmt::Display) -> Error {
    no_desktop(format!("cannot reach the compositor's clipboard: {cause}"))
}

delegate_noop!(State: ignore WlSeat);
delegate_noop!(State: Manager);

impl Dispatch<WlRegistry, GlobalListContents> for State {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

impl Dispatch<Device, ()> for State {
    fn event(
        state: &mut Self,
        _: &Device,
        event: device::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            device::Event::DataOffer { .. } => state.formats.clear(),
            device::Event::Selection { id } => state.selection = id,
            _ => {}
        }
    }

    event_created_child!(State, Device, [device::EVT_DATA_OFFER_OPCODE => (Offer, ())]);
}

impl Dispatch<Offer, ()> for State {
    fn event(
        state: &mut Self,
        _: &Offer,
        event: offer::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let offer::Event::Offer { mime_type } = event {
            state.formats.push(mime_type);
        }
    }
}

impl Dispatch<Source, Contents> for State {
    fn event(
        state: &mut Self,
        _: &Source,
        event: source::Event,
        contents: &Contents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            // The program that asked may be gone already.
            source::Event::Send { mime_type, fd } => {
                let wanted = contents.iter().find(|(format, _)| *format == mime_type);
                _ = wanted.map(|(_, bytes)| File::from(fd).write_all(bytes));
            }
            _ => state.is_replaced = true,
        }
    }
}
