//! What root writes in a person's folders must stay theirs, or their own programs are locked out.

use std::fs::{DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, fchown, lchown};
use std::path::Path;

use rustix::process::geteuid;

/// As [`System::keep_owner`](crate::platform::System::keep_owner).
pub(crate) fn keep(draft: &File, path: &Path) -> io::Result<()> {
    if geteuid().is_root() {
        let model = path.metadata().or_else(|_| folder_of(path).metadata())?;
        return fchown(draft, Some(model.uid()), Some(model.gid()));
    }
    // Anybody else can give only a group, and only one that they are in.
    if let Ok(old) = path.metadata() {
        _ = fchown(draft, None, Some(old.gid()));
    }
    Ok(())
}

/// Creates a folder and any above it. Root gives them to the owner of the folder that they are in.
pub(crate) fn create_folder(path: &Path, mode: u32) -> io::Result<()> {
    let is_missing = |it: &&Path| !it.as_os_str().is_empty() && !it.exists();
    let missing: Vec<_> = path.ancestors().take_while(is_missing).collect();
    DirBuilder::new().recursive(true).mode(mode).create(path)?;
    let Some(top) = missing.last().filter(|_| geteuid().is_root()) else { return Ok(()) };
    let model = folder_of(top).metadata()?;
    missing.iter().try_for_each(|folder| lchown(folder, Some(model.uid()), Some(model.gid())))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
