//! No action runs while aipm's own window asks the person, since a click could land on it.
//!
//! Two file locks see to that, whichever processes the engine and the window are in, and the
//! system frees them after a crash. The window locks `asking.lock`, which tells the engine to stop
//! its actions, and then `acting.lock`, which each action shares for as long as it runs.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::thread;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};

use crate::platform::{Os, System};
use crate::store::folder;

const ASKING_FILE: &str = "asking.lock";
const ACTING_FILE: &str = "acting.lock";
/// For the last input of a stopped action to arrive, which it does before the window is there.
const DRAIN_TIME: Duration = Duration::from_millis(300);

/// Blocks until any other window has closed, and the actions under way have ended. No action runs
/// until the locks are dropped.
pub(crate) fn stop_actions(dir: &Path) -> Result<[File; 2]> {
    let take = |name| {
        let taken = open(dir, name).and_then(|file| file.lock().map(|()| file));
        taken.map_err(|error| folder::failure(&dir.join(name), &error))
    };
    let locks = [take(ASKING_FILE)?, take(ACTING_FILE)?];
    thread::sleep(DRAIN_TIME);
    Ok(locks)
}

/// Keeps the window from opening until the result is dropped. It blocks, but never for the window.
pub(in crate::policy) fn begin_acting(dir: &Path) -> Result<File> {
    let failed = |error| folder::failure(&dir.join(ACTING_FILE), &error);
    let file = open(dir, ACTING_FILE).map_err(failed)?;
    match file.try_lock_shared() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(person_is_deciding()),
        Err(TryLockError::Error(error)) => Err(failed(error)),
    }
}

pub(super) fn is_asking(dir: &Path) -> bool {
    folder::is_locked(&dir.join(ASKING_FILE))
}

pub(super) fn person_is_deciding() -> Error {
    let message = "aipm's own window is open, and no action runs until the person has answered it";
    Error::new(ErrorKind::ActionDenied, message)
        .with_next_action("Ask the person to answer it, and then try again.")
}

fn open(dir: &Path, name: &str) -> io::Result<File> {
    Os::create_private_folder(dir)?;
    Os::private_file().read(true).open(dir.join(name))
}
