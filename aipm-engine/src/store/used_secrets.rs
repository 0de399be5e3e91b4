//! The names of the secrets that were entered, so that the next engine masks them too.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use aipm_client::Result;
use serde::{Deserialize, Serialize};

use super::folder;
use super::journal::Header;

const FILE: &str = "used-secrets.json";

#[derive(Serialize, Deserialize)]
struct Used {
    #[serde(flatten)]
    header: Header,
    names: BTreeSet<String>,
}

pub(crate) fn names(dir: &Path) -> BTreeSet<String> {
    let json = fs::read(dir.join(FILE)).unwrap_or_default();
    serde_json::from_slice(&json).map(|used: Used| used.names).unwrap_or_default()
}

pub(crate) fn add(dir: &Path, name: String) -> Result<()> {
    let (path, mut names) = (dir.join(FILE), names(dir));
    if !names.insert(name) {
        return Ok(());
    }
    let save = || {
        Header::check(&fs::read(&path).unwrap_or_default())?;
        folder::replace(
            &path,
            &serde_json::to_vec(&Used { header: Header::new("used-secrets"), names })?,
        )
    };
    save().map_err(|error| folder::failure(&path, &error))
}
