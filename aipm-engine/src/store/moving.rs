//! Moves an earlier release's data folder to where it now belongs.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use aipm_client::local::{self, ENDPOINT_FILE, Move};

use super::folder;
use crate::platform::{Os, System};

/// Until this has worked the old folder is used, so the person's settings hold throughout.
pub(crate) fn move_old_folder() {
    if let Some(pending) = local::pending_move()
        && let Err(error) = carry_out(&pending)
    {
        tracing::warn!("{} is not moved yet: {error}", pending.from.display());
    }
}

/// It copies, since a packaged program may be seeing two folders as one. The old files stay for
/// any older server that is started later, which would otherwise hide nothing.
fn carry_out(Move { from, to, mark }: &Move) -> io::Result<()> {
    let _turn = Os::lock_folder(from)?;
    if to.exists() || folder::is_served(from) || folder::has_tray(from) {
        return Ok(());
    }
    let draft = folder::with_suffix(to, ".new");
    folder::if_present(fs::remove_dir_all(&draft))?;
    copy(from, &draft)?;
    fs::rename(draft, to)?;
    fs::write(mark, format!("aipm now keeps these files in {}\n", to.display()))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    Os::create_private_folder(to)?;
    for entry in fs::read_dir(from)? {
        let (entry, name) = entry.map(|it| (it.path(), it.file_name()))?;
        // Of the locks, only the engine's holds anything.
        let is_lock = name != folder::LOCK_FILE && entry.extension().is_some_and(|it| it == "lock");
        if is_lock || name == ENDPOINT_FILE {
            continue;
        } else if entry.is_dir() {
            copy(&entry, &to.join(name))?;
        } else {
            let mut new = Os::private_file().open(to.join(name))?;
            io::copy(&mut File::open(entry)?, &mut new)?;
            new.sync_all()?;
        }
    }
    Ok(())
}
