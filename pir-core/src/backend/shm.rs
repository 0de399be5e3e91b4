use std::{
    fs::File,
    io,
    os::fd::{AsFd, BorrowedFd},
};

use memmap2::MmapMut;
use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};

/// Memory for a display server to put a frame in. It has no name in any file system.
pub(super) struct SharedMemory {
    file: File,
    map: MmapMut,
    /// How many bytes may hold pixels.
    used: usize,
}

impl SharedMemory {
    #[allow(unsafe_code)]
    pub(super) fn new(size: usize) -> io::Result<Self> {
        let file =
            File::from(memfd_create("pir", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
        file.set_len(size as u64)?;
        fcntl_add_seals(&file, SealFlags::SHRINK | SealFlags::SEAL)?;
        // SAFETY: the seal keeps the mapping valid. The only other writer is the display server,
        // between a request and its reply, and nothing is borrowed from the mapping then.
        let map = unsafe { MmapMut::map_mut(&file) }?;
        Ok(Self { file, map, used: 0 })
    }

    pub(super) fn size(&self) -> usize {
        self.map.len()
    }

    /// Notes that the server is about to write the first `length` bytes.
    pub(super) fn mark_used(&mut self, length: usize) {
        self.used = self.used.max(length);
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.map[..self.used]
    }

    /// Erases the frame, which must not outlive its reduction.
    pub(super) fn wipe(&mut self) {
        self.map[..std::mem::take(&mut self.used)].fill(0);
    }
}

impl AsFd for SharedMemory {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}
