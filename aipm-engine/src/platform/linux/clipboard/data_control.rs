//! The clipboard on Wayland desktops but GNOME, through data control. It does not say who holds it.
//!
//! The protocol has two names for the same messages: the standard `ext`, which is all that KWin has
//! from 6.5 on, and the older `wlr`.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};

use aipm_client::{Error, ErrorKind, Remedy, Result};
use desktop_session::Session;
use wayland_client::globals::{GlobalList, GlobalListContents, registry_queue_init};
use wayland_client::protocol::{wl_registry, wl_registry::WlRegistry, wl_seat::WlSeat};
use wayland_client::{
    Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop, event_created_child,
};

use super::Holding;
use super::formats::{Choose, Contents, MAX_BYTES, READ_TIMEOUT};
use crate::platform::linux::errors::no_desktop;
use crate::util::lock;

#[derive(Default)]
struct State {
    selection: Option<Arc<dyn Offer>>,
    /// Whether another program has taken the clipboard from us.
    is_replaced: bool,
}

trait Clipboard {
    fn set(&self, contents: Contents, handle: &QueueHandle<State>);
}

/// What the program that holds the clipboard can give.
trait Offer: Send + Sync {
    fn formats(&self) -> Vec<String>;

    fn send(&self, format: String, to: BorrowedFd<'_>);
}

pub(super) fn read(session: &Session, choose: Choose<'_>) -> Result<Contents> {
    let ((mut queue, _), mut state) = (connect(session)?, State::default());
    queue.roundtrip(&mut state).map_err(lost)?;
    let Some(offer) = state.selection.clone() else { return Ok(Vec::new()) };
    let wanted = choose(&offer.formats(), None)?;
    let fetch = |format: String| {
        // A socket, unlike a pipe, can have a read timeout.
        let (reader, writer) = UnixStream::pair().map_err(lost)?;
        offer.send(format.clone(), writer.as_fd());
        queue.roundtrip(&mut state).map_err(lost)?;
        drop(writer);
        if !state.selection.as_ref().is_some_and(|now| Arc::ptr_eq(now, &offer)) {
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
    let ((mut queue, clipboard), mut state) = (connect(session)?, State::default());
    clipboard.set(contents, &queue.handle());
    queue.roundtrip(&mut state).map_err(lost)?;
    std::thread::spawn(move || {
        while !state.is_replaced && queue.blocking_dispatch(&mut state).is_ok() {}
        drop(holding);
    });
    Ok(())
}

fn connect(session: &Session) -> Result<(EventQueue<State>, Box<dyn Clipboard>)> {
    let stream = UnixStream::connect(session.wayland_socket().unwrap_or_default()).map_err(lost)?;
    let (globals, queue) =
        registry_queue_init(&Connection::from_socket(stream).map_err(lost)?).map_err(lost)?;
    let handle = queue.handle();
    let clipboard = ext::bind(&globals, &handle).or_else(|| wlr::bind(&globals, &handle));
    let lacking = || {
        Error::new(ErrorKind::Unsupported, "this compositor keeps its clipboard from the engine")
            .with_remedy(
                Remedy::ReadWindow,
                "Read the text from its window. Type it instead of pasting it.",
            )
    };
    Ok((queue, clipboard.ok_or_else(lacking)?))
}

fn lost(cause: impl std::fmt::Display) -> Error {
    no_desktop(format!("cannot reach the compositor's clipboard: {cause}"))
}

delegate_noop!(State: ignore WlSeat);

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

/// Speaks the protocol through the types that the module around it has imported.
macro_rules! speak {
    () => {
        use super::*;

        type Formats = Mutex<Vec<String>>;

        pub(super) fn bind(
            globals: &GlobalList,
            handle: &QueueHandle<State>,
        ) -> Option<Box<dyn Clipboard>> {
            let manager: Manager = globals.bind(handle, 1..=1, ()).ok()?;
            let device = manager.get_data_device(&globals.bind(handle, 1..=1, ()).ok()?, handle, ());
            Some(Box::new((manager, device)))
        }

        impl Clipboard for (Manager, Device) {
            fn set(&self, contents: Contents, handle: &QueueHandle<State>) {
                let source = self.0.create_data_source(handle, contents.clone());
                contents.into_iter().for_each(|(format, _)| source.offer(format));
                self.1.set_selection(Some(&source));
            }
        }

        impl Offer for DataOffer {
            fn formats(&self) -> Vec<String> {
                self.data::<Formats>().map(|formats| lock(formats).clone()).unwrap_or_default()
            }

            fn send(&self, format: String, to: BorrowedFd<'_>) {
                self.receive(format, to);
            }
        }

        delegate_noop!(State: Manager);

        impl Dispatch<Device, ()> for State {
            fn event(
                state: &mut Self,
                _: &Device,
                event: device::Event,
                (): &(),
                _: &Connection,
                _: &QueueHandle<Self>,
            ) {
                // `ext` also offers what is merely selected, which is not the clipboard.
                if let device::Event::Selection { id } = event {
                    state.selection = id.map(|offer| Arc::new(offer) as _);
                }
            }

            event_created_child!(State, Device, [
                device::EVT_DATA_OFFER_OPCODE => (DataOffer, Formats::default())
            ]);
        }

        impl Dispatch<DataOffer, Formats> for State {
            fn event(
                _: &mut Self,
                _: &DataOffer,
                event: offer::Event,
                formats: &Formats,
                _: &Connection,
                _: &QueueHandle<Self>,
            ) {
                if let offer::Event::Offer { mime_type } = event {
                    lock(formats).push(mime_type);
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
    };
}

mod ext {
    use wayland_protocols::ext::data_control::v1::client::{
        ext_data_control_device_v1::{self as device, ExtDataControlDeviceV1 as Device},
        ext_data_control_manager_v1::ExtDataControlManagerV1 as Manager,
        ext_data_control_offer_v1::{self as offer, ExtDataControlOfferV1 as DataOffer},
        ext_data_control_source_v1::{self as source, ExtDataControlSourceV1 as Source},
    };

    speak!();
}

mod wlr {
    use wayland_protocols_wlr::data_control::v1::client::{
        zwlr_data_control_device_v1::{self as device, ZwlrDataControlDeviceV1 as Device},
        zwlr_data_control_manager_v1::ZwlrDataControlManagerV1 as Manager,
        zwlr_data_control_offer_v1::{self as offer, ZwlrDataControlOfferV1 as DataOffer},
        zwlr_data_control_source_v1::{self as source, ZwlrDataControlSourceV1 as Source},
    };

    speak!();
}
