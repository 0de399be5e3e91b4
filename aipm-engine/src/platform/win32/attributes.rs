//! The list in which a new process is given its parent or its console.

use std::ffi::c_void;

use windows::Win32::System::Threading::*;
use windows::core::Result;

/// It has room for one attribute.
pub(super) struct Attributes(Vec<usize>);

impl Attributes {
    pub(super) fn new() -> Result<Self> {
        let mut size = 0;
        // SAFETY: the first call only tells the size, and the second is given that much.
        unsafe {
            _ = InitializeProcThreadAttributeList(None, 1, None, &raw mut size);
            let mut memory = vec![0_usize; size.div_ceil(size_of::<usize>())];
            let list = LPPROC_THREAD_ATTRIBUTE_LIST(memory.as_mut_ptr().cast());
            InitializeProcThreadAttributeList(Some(list), 1, None, &raw mut size)?;
            Ok(Self(memory))
        }
    }

    /// # Safety
    ///
    /// `value` is what this attribute takes for a handle, and stays valid while the list is used.
    pub(super) unsafe fn set(&mut self, attribute: u32, value: *const c_void) -> Result<()> {
        let (list, size) = (self.list(), size_of::<usize>());
        // SAFETY: the caller's promise.
        unsafe { UpdateProcThreadAttribute(list, 0, attribute as _, Some(value), size, None, None) }
    }

    /// For `EXTENDED_STARTUPINFO_PRESENT`, while this lives.
    pub(super) fn startup(&mut self) -> STARTUPINFOEXW {
        let plain = STARTUPINFOW { cb: size_of::<STARTUPINFOEXW>() as u32, ..Default::default() };
        STARTUPINFOEXW { StartupInfo: plain, lpAttributeList: self.list() }
    }

    fn list(&mut self) -> LPPROC_THREAD_ATTRIBUTE_LIST {
        LPPROC_THREAD_ATTRIBUTE_LIST(self.0.as_mut_ptr().cast())
    }
}

impl Drop for Attributes {
    fn drop(&mut self) {
        // SAFETY: it was initialized, and is not used again.
        unsafe { DeleteProcThreadAttributeList(self.list()) };
    }
}
