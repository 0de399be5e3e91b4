use std::path::PathBuf;

use crate::{Pid, Timestamp};

request! {
    /// Examines a file or folder, never its contents. From then on it yields
    /// [`FileChanged`](super::EventKind::FileChanged) events.
    CheckFile: Get "/filesystem/watch" -> FileStatus {
        /// An absolute path on the engine's machine.
        path: PathBuf,
    }
}

reply! {
    /// The answer to [`CheckFile`].
    FileStatus {
        /// Whether anything is at the path.
        exists: bool [always],
        /// A file's size in bytes.
        size: Option<u64>,
        /// When it was last written.
        modified: Option<Timestamp>,
        /// Whether a process holds a lock on the file or has it open for writing.
        locked: Option<bool>,
        /// That process.
        locked_by: Option<Holder>,
        /// How many entries a folder has.
        entries: Option<u64>,
        /// What could not be found out.
        note: Option<String>,
    }

    /// A process that holds a file.
    Holder {
        /// Its id.
        pid: Pid,
        /// Its name.
        name: String,
    }
}
