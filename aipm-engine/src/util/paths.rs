//! Paths that agents send.

use std::path::{Path, PathBuf};

use aipm_client::{Error, ErrorKind, Result};

/// The engine's working folder is not the agent's, so a relative path would give a false "not there".
pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    let path = match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    };
    if !path.is_absolute() {
        return Err(Error::new(
            ErrorKind::InvalidParams,
            format!("{path:?} is not an absolute path"),
        )
        .with_next_action("Call again with a path that starts with / or ~/."));
    }
    Ok(path.components().collect())
}
