//! The part of libpipewire's stable C interface that is used, loaded at run time.

use std::{
    ffi::{c_char, c_int, c_void},
    ptr::null_mut,
    sync::LazyLock,
};

use crate::{Error, ErrorKind, Result};

/// An object that only the library looks into.
pub(super) type Handle = *mut c_void;

macro_rules! functions {
    ($(fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub(super) struct Library {
            $(pub(super) $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _loaded: libloading::Library,
        }

        fn load() -> Result<Library, libloading::Error> {
            // SAFETY: the signatures are those of the headers, and the library is never unloaded.
            unsafe {
                let loaded = libloading::Library::new("libpipewire-0.3.so.0")?;
                let library = Library { $($name: *loaded.get(stringify!($name).as_bytes())?,)* _loaded: loaded };
                (library.pw_init)(null_mut(), null_mut());
                Ok(library)
            }
        }
    };
}

functions! {
    fn pw_init(*mut c_int, *mut c_void);
    fn pw_thread_loop_new(*const c_char, Handle) -> Handle;
    fn pw_thread_loop_get_loop(Handle) -> Handle;
    fn pw_thread_loop_start(Handle) -> c_int;
    fn pw_thread_loop_lock(Handle);
    fn pw_thread_loop_unlock(Handle);
    fn pw_thread_loop_stop(Handle);
    fn pw_thread_loop_destroy(Handle);
    fn pw_context_new(Handle, Handle, usize) -> Handle;
    fn pw_context_connect_fd(Handle, c_int, Handle, usize) -> Handle;
    fn pw_context_destroy(Handle);
    fn pw_properties_new_string(*const c_char) -> Handle;
    fn pw_proxy_add_object_listener(Handle, *mut Hook, *const NodeEvents, *const c_void);
    fn pw_proxy_destroy(Handle);
    fn pw_stream_new(Handle, *const c_char, Handle) -> Handle;
    fn pw_stream_add_listener(Handle, *mut Hook, *const StreamEvents, *const c_void);
    fn pw_stream_connect(Handle, u32, u32, u32, *const *const u32, u32) -> c_int;
    fn pw_stream_update_params(Handle, *const *const u32, u32) -> c_int;
    fn pw_stream_set_active(Handle, bool) -> c_int;
    fn pw_stream_dequeue_buffer(Handle) -> *mut PwBuffer;
    fn pw_stream_queue_buffer(Handle, *mut PwBuffer) -> c_int;
    fn pw_stream_destroy(Handle);
}

pub(super) fn library() -> Result<&'static Library> {
    static LIBRARY: LazyLock<Result<Library, libloading::Error>> = LazyLock::new(load);
    LIBRARY.as_ref().map_err(|cause| {
        let message = format!("capture on this desktop needs PipeWire: {cause}");
        Error::new(ErrorKind::Unsupported, message)
            .with_next_action("Install PipeWire, or set PIR_CAPTURE_CMD.")
    })
}

/// `spa_hook`: room for the library to link a listener in.
pub(super) type Hook = [usize; 6];
type Unused = Option<unsafe extern "C" fn()>;

#[repr(C)]
pub(super) struct StreamEvents {
    pub(super) version: u32,
    pub(super) destroy: Unused,
    pub(super) state_changed: unsafe extern "C" fn(*const c_void, c_int, c_int, *const c_char),
    pub(super) control_info: Unused,
    pub(super) io_changed: Unused,
    pub(super) param_changed: unsafe extern "C" fn(*const c_void, u32, *const u32),
    pub(super) add_buffer: unsafe extern "C" fn(*const c_void, *mut PwBuffer),
    pub(super) remove_buffer: unsafe extern "C" fn(*const c_void, *mut PwBuffer),
    pub(super) process: unsafe extern "C" fn(*const c_void),
    pub(super) drained: Unused,
}

#[repr(C)]
pub(super) struct PwBuffer {
    pub(super) buffer: *const SpaBuffer,
}

#[repr(C)]
pub(super) struct SpaBuffer {
    n_metas: u32,
    pub(super) n_datas: u32,
    metas: Handle,
    pub(super) datas: *const SpaData,
}

#[repr(C)]
pub(super) struct SpaData {
    kind: u32,
    flags: u32,
    fd: i64,
    map_offset: u32,
    pub(super) max_size: u32,
    pub(super) data: *const u8,
    pub(super) chunk: *const SpaChunk,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct SpaChunk {
    pub(super) offset: u32,
    pub(super) size: u32,
    pub(super) stride: i32,
    pub(super) flags: i32,
}

/// `spa_interface`, with which every proxy begins. Its methods are not exported as functions.
#[repr(C)]
pub(super) struct Interface<Methods> {
    kind: *const c_char,
    version: u32,
    pub(super) methods: *const Methods,
    pub(super) data: Handle,
}

#[repr(C)]
pub(super) struct CoreMethods {
    version: u32,
    earlier: [Unused; 5],
    pub(super) get_registry: unsafe extern "C" fn(Handle, u32, usize) -> Handle,
}

#[repr(C)]
pub(super) struct RegistryMethods {
    version: u32,
    add_listener: Unused,
    pub(super) bind: unsafe extern "C" fn(Handle, u32, *const c_char, u32, usize) -> Handle,
}

#[repr(C)]
pub(super) struct NodeEvents {
    pub(super) version: u32,
    pub(super) info: unsafe extern "C" fn(*const c_void, *const NodeInfo),
    pub(super) param: Unused,
}

#[repr(C)]
pub(super) struct NodeInfo {
    id: u32,
    max_ports: [u32; 2],
    change_mask: u64,
    ports: [u32; 2],
    state: c_int,
    error: *const c_char,
    pub(super) props: *const Dict,
}

#[repr(C)]
pub(super) struct Dict {
    flags: u32,
    pub(super) n_items: u32,
    /// Keys and values.
    pub(super) items: *const [*const c_char; 2],
}
