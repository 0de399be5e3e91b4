//! Writing a file that the person edits too, and whose link, owner and permissions are theirs.

use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::folder::{flush_name, if_present, move_in};
use crate::platform::{Os, System};

/// Replaces the file, or the one that it links to, in one step. A new one is private.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let target = if_present(path.canonicalize())?.unwrap_or_else(|| path.to_owned());
    let draft = draft(&target, contents)?;
    if let Some(old) = if_present(target.metadata())? {
        draft.as_file().set_permissions(old.permissions())?;
    }
    move_in(draft, &target).and_then(|()| flush_name(&target))
}

/// A complete file beside `path`, which only the owner of `path` may read.
pub(crate) fn draft(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    Os::keep_owner(draft.as_file(), path)?;
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
