//! A connection to PipeWire that consumes video streams.

#![allow(unsafe_code, reason = "it calls a C library")]

mod ffi;
mod stream;

use std::{
    ffi::{CStr, c_void},
    io,
    os::fd::{IntoRawFd, OwnedFd},
    ptr::null_mut,
    rc::Rc,
    slice,
    sync::{Arc, mpsc},
    time::Duration,
};

pub(super) use self::stream::{Buffer, Consumer, StreamState};
use self::{
    ffi::{CoreMethods, Handle, Hook, Interface, Library, NodeEvents, NodeInfo, RegistryMethods},
    stream::Listener,
};
use super::pod;
use crate::{Error, ErrorKind, Result};

const INTERFACE_VERSION: u32 = 3;

pub(super) struct PipeWire {
    library: &'static Library,
    thread: Handle,
    context: Handle,
    /// Null until it is connected.
    core: Handle,
    /// Never cloned. Unlike a box, an `Rc` may move while the library points into it.
    streams: Vec<Rc<Listener>>,
}

#[derive(Clone, Copy)]
pub(super) struct StreamId(usize);

// SAFETY: every use of the handles and the listeners is under the lock of the library's loop.
unsafe impl Send for PipeWire {}

impl PipeWire {
    pub(super) fn check_installed() -> Result<()> {
        ffi::library().map(drop)
    }

    pub(super) fn new() -> Result<Self> {
        let library = ffi::library()?;
        // SAFETY: each result is checked before it is used, and no other thread runs until the end.
        unsafe {
            let thread =
                non_null((library.pw_thread_loop_new)(c"pir-pipewire".as_ptr(), null_mut()))?;
            let mut made = Self {
                library,
                thread,
                context: null_mut(),
                core: null_mut(),
                streams: Vec::new(),
            };
            // Its threads need no real-time priority, which it would ask the system bus for.
            let properties = (library.pw_properties_new_string)(c"module.rt=false".as_ptr());
            let event_loop = (library.pw_thread_loop_get_loop)(thread);
            made.context = non_null((library.pw_context_new)(event_loop, properties, 0))?;
            if (library.pw_thread_loop_start)(thread) < 0 { Err(failed()) } else { Ok(made) }
        }
    }

    pub(super) fn connect(&mut self, socket: OwnedFd) -> Result<()> {
        // SAFETY: the context is alive, and takes the descriptor over.
        self.core = self.locked(|it| unsafe {
            non_null((it.pw_context_connect_fd)(self.context, socket.into_raw_fd(), null_mut(), 0))
        })?;
        Ok(())
    }

    pub(super) fn subscribe(&mut self, node: u32, consumer: Arc<dyn Consumer>) -> Result<StreamId> {
        const INPUT: u32 = 0;
        /// Connect, map the buffers, and never move on to another source, such as a camera.
        const FLAGS: u32 = 1 | 1 << 2 | 1 << 7;
        const PROPERTIES: &CStr =
            c"media.type=Video media.category=Capture media.role=Screen node.dont-fallback=true";

        let (library, core) = (self.library, non_null(self.core)?);
        // SAFETY: the listener is kept until its stream has been destroyed.
        let (listener, status) = self.locked(|it| unsafe {
            let properties = (it.pw_properties_new_string)(PROPERTIES.as_ptr());
            let stream = non_null((it.pw_stream_new)(core, c"pir".as_ptr(), properties))?;
            let listener = Rc::new(Listener {
                library,
                stream,
                consumer,
                format: None.into(),
                cold: Default::default(),
                hook: Default::default(),
            });
            let data = Rc::as_ptr(&listener).cast();
            (it.pw_stream_add_listener)(stream, listener.hook.as_ptr(), &stream::EVENTS, data);
            let formats = pod::offered_formats();
            let status = (it.pw_stream_connect)(stream, INPUT, node, FLAGS, &formats.as_ptr(), 1);
            Ok::<_, Error>((listener, status))
        })?;
        self.streams.push(listener);
        if status < 0 { Err(failed()) } else { Ok(StreamId(self.streams.len() - 1)) }
    }

    pub(super) fn set_active(&self, StreamId(index): StreamId, active: bool) {
        // SAFETY: streams live as long as `self`.
        self.locked(|it| unsafe { (it.pw_stream_set_active)(self.streams[index].stream, active) });
    }

    /// The name that a node's producer gave it.
    pub(super) fn media_name(&self, node: u32, timeout: Duration) -> Option<String> {
        static EVENTS: NodeEvents = NodeEvents { version: 0, info: send_media_name, param: None };
        let (core, mut hook, (sender, names)) =
            (non_null(self.core).ok()?, Hook::default(), mpsc::channel::<Option<String>>());
        // SAFETY: the core and the registry are proxies with these methods.
        let (registry, proxy) = self.locked(|it| unsafe {
            let core = &*core.cast::<Interface<CoreMethods>>();
            let registry =
                non_null(((*core.methods).get_registry)(core.data, INTERFACE_VERSION, 0)).ok()?;
            let Interface::<RegistryMethods> { methods, data, .. } = *registry.cast();
            let interface = c"PipeWire:Interface:Node".as_ptr();
            let proxy = ((*methods).bind)(data, node, interface, INTERFACE_VERSION, 0);
            let sender = (&raw const sender).cast();
            (it.pw_proxy_add_object_listener)(non_null(proxy).ok()?, &mut hook, &EVENTS, sender);
            Some((registry, proxy))
        })?;
        let name = names.recv_timeout(timeout).ok().flatten();
        // SAFETY: this unlinks `hook` and `sender` before they go.
        self.locked(|it| [proxy, registry].map(|proxy| unsafe { (it.pw_proxy_destroy)(proxy) }));
        name
    }

    fn locked<T>(&self, work: impl FnOnce(&Library) -> T) -> T {
        // SAFETY: the loop lives as long as `self`.
        unsafe { (self.library.pw_thread_loop_lock)(self.thread) };
        let result = work(self.library);
        // SAFETY: it was locked above.
        unsafe { (self.library.pw_thread_loop_unlock)(self.thread) };
        result
    }
}

impl Drop for PipeWire {
    fn drop(&mut self) {
        // SAFETY: the context takes its connection with it, and nothing is used after its end.
        unsafe {
            (self.library.pw_thread_loop_stop)(self.thread);
            for listener in &self.streams {
                listener.consumer.withdraw();
                (self.library.pw_stream_destroy)(listener.stream);
            }
            if !self.context.is_null() {
                (self.library.pw_context_destroy)(self.context);
            }
            (self.library.pw_thread_loop_destroy)(self.thread);
        }
    }
}

unsafe extern "C" fn send_media_name(sender: *const c_void, info: *const NodeInfo) {
    // SAFETY: `sender` was registered with this callback, and `info` is valid during it.
    unsafe {
        let properties = (*info).props.as_ref().filter(|it| it.n_items > 0);
        let items =
            properties.map_or(&[][..], |it| slice::from_raw_parts(it.items, it.n_items as usize));
        let name = items
            .iter()
            .find(|[key, value]| CStr::from_ptr(*key) == c"media.name" && !value.is_null());
        let name = name.map(|[_, value]| CStr::from_ptr(*value).to_string_lossy().into_owned());
        _ = (*sender.cast::<mpsc::Sender<Option<String>>>()).send(name);
    }
}

fn non_null(handle: Handle) -> Result<Handle> {
    if handle.is_null() { Err(failed()) } else { Ok(handle) }
}

fn failed() -> Error {
    Error::new(ErrorKind::CaptureFailed, format!("PipeWire failed: {}", io::Error::last_os_error()))
}
