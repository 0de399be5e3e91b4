//! What a process has loaded.

use aipm_client::Pid;
use procfs::process::{MMapPath, Process};

/// The names of the files in its memory. None for a process that may not be examined.
pub(in crate::platform) fn mapped_files(pid: Pid) -> Vec<String> {
    let maps = Process::new(pid.0.cast_signed()).and_then(|process| process.maps());
    let names = maps.into_iter().flatten().filter_map(|map| match map.pathname {
        MMapPath::Path(path) => Some(path.file_name()?.to_string_lossy().into_owned()),
        _ => None,
    });
    names.collect()
}
