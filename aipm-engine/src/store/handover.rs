//! What an engine tells the one that takes over from it. The files are empty.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::folder;
use crate::platform::{Os, System};

const LISTS_FILE: &str = "steps.open";
const CLIPBOARD_FILE: &str = "clipboard.lock";

/// A file that exists while lists of steps are under way, and so outlasts an engine that ends then.
#[derive(Debug)]
pub(crate) struct OpenLists(PathBuf);

impl OpenLists {
    /// Also says whether the engine before this one left any.
    pub(crate) fn inherit(dir: &Path) -> (Self, bool) {
        let path = dir.join(LISTS_FILE);
        let were_left = fs::remove_file(&path).is_ok();
        (Self(path), were_left)
    }

    /// A list runs even if that cannot be shown.
    pub(crate) fn set(&self, are_open: bool) {
        _ = match are_open {
            true => Os::private_file().open(&self.0).map(drop),
            false => fs::remove_file(&self.0),
        };
    }
}

/// Asks the next engine to take over the clipboard, until the result is dropped.
pub(crate) fn offer_clipboard(dir: &Path) -> Option<File> {
    let file = Os::private_file().open(dir.join(CLIPBOARD_FILE)).ok()?;
    file.try_lock().ok().map(|()| file)
}

pub(crate) fn is_clipboard_offered(dir: &Path) -> bool {
    folder::is_locked(&dir.join(CLIPBOARD_FILE))
}
