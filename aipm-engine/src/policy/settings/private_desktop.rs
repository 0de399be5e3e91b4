//! The settings on a private desktop: the person's, and the apps that are allowed only there.
//!
//! Its engine has a data folder of its own, with a link to the person's.

use std::fs;
use std::path::{self, Path, PathBuf};

use aipm_client::{Error, ErrorKind, Result};

use super::syntax::check_app_name;
use crate::platform::{Os, System, link_folder};
use crate::store::folder;

const LINK: &str = "person";
/// An app on each line.
pub(super) const ALLOWED_FILE: &str = "allowed-here.txt";

/// The folder that has the settings for the engine of this one.
pub(crate) fn persons_folder(data_dir: &Path) -> PathBuf {
    fs::read_link(data_dir.join(LINK)).unwrap_or_else(|_| data_dir.to_owned())
}

/// Makes a data folder in which the person's settings hold.
pub(crate) fn share_settings(persons: &Path, data_dir: &Path) -> Result<()> {
    // The person's folder has been moved.
    if path::absolute(persons).is_ok_and(|persons| persons != persons_folder(data_dir)) {
        let _ = fs::remove_file(data_dir.join(LINK));
    }
    Os::create_private_folder(data_dir)
        .and_then(|()| link_folder(persons, &data_dir.join(LINK)))
        .map_err(|error| folder::failure(data_dir, &error))
}

/// Allows these apps for the engine of this folder, whether or not the person has actions on.
pub(crate) fn allow_here(data_dir: &Path, apps: &[&str]) -> Result<()> {
    for app in apps {
        check_app_name(app).map_err(|advice| {
            Error::new(ErrorKind::InvalidParams, format!("cannot allow {app:?}: {advice}"))
                .with_next_action("Give the name that the list of windows has as `process`.")
        })?;
    }
    Os::create_private_folder(data_dir)
        .and_then(|()| fs::write(data_dir.join(ALLOWED_FILE), apps.join("\n")))
        .map_err(|error| folder::failure(data_dir, &error))
}
