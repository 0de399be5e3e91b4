//! A client's configuration on disk.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use aipm_client::{Error, ErrorKind, Result};
use serde_json::{Map, Value};

use super::clients::Client;
use super::edit::Edit;
use super::{json, toml};
use crate::platform::{Os, System};
use crate::store::folder::{self, draft, failure, if_present, with_suffix};

const BOM: &str = "\u{feff}";
const BY_HAND: &str = "Correct the file and run this again, or add what `aipm doctor` prints.";

pub(super) struct ConfigFile<'a> {
    client: &'a Client,
    /// `None` if the client has not made the file yet.
    contents: Option<String>,
}

impl<'a> ConfigFile<'a> {
    pub(super) fn read(client: &'a Client) -> Result<Self> {
        let path = &client.file;
        let bytes = if_present(fs::read(path)).map_err(|error| failure(path, &error))?;
        if bytes.is_none() && path.is_symlink() {
            return Err(unusable(path, "it is a link to a file that does not exist"));
        }
        match bytes.map(String::from_utf8).transpose() {
            Ok(contents) => Ok(Self { client, contents }),
            Err(_) => Err(unusable(path, "it is not saved as UTF-8, which the client needs too")),
        }
    }

    /// Its entries by name.
    pub(super) fn servers(&self) -> Result<Map<String, Value>> {
        let Client { file, section, .. } = self.client;
        let read = if self.is_toml() { toml::read } else { json::read };
        match read(self.text().1, section).map_err(|why| unusable(file, &why))? {
            Value::Null => Ok(Map::new()),
            Value::Object(servers) => Ok(servers),
            _ => Err(unusable(file, &format!("{section} does not list servers by name"))),
        }
    }

    pub(super) fn check_writable(&self) -> Result<()> {
        let path = &self.client.file;
        if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            return Err(unusable(path, "it is read-only"));
        }
        // Another user's file could be replaced all the same, and would then be ours.
        let opened = if_present(File::options().append(true).open(path));
        opened.map(drop).map_err(|error| failure(path, &error))
    }

    /// Makes the edits, and returns where the old file is kept.
    pub(super) fn save(&self, edits: &[Edit]) -> Result<Option<PathBuf>> {
        let Client { file, section, .. } = self.client;
        let (bom, text) = self.text();
        let edit = if self.is_toml() { toml::edit } else { json::edit };
        let new =
            bom.to_owned() + &edit(text, section, edits).map_err(|why| unusable(file, &why))?;
        let saved = match &self.contents {
            Some(old) => replace(file, old, &new).map(Some),
            None => (file.parent().map_or(Ok(()), Os::create_folder))
                .and_then(|()| draft(file, new.as_bytes()))
                .and_then(|it| Ok(it.persist_noclobber(file)?))
                .map(|_| None),
        };
        saved.map_err(|error| failure(file, &error))
    }

    /// Its byte order mark, if any, and the rest.
    fn text(&self) -> (&str, &str) {
        let contents = self.contents.as_deref().unwrap_or_default();
        contents.split_at(if contents.starts_with(BOM) { BOM.len() } else { 0 })
    }

    fn is_toml(&self) -> bool {
        self.client.file.extension().is_some_and(|it| it == "toml")
    }
}

/// Replaces the file, or the one that it links to, in one step and after a backup.
pub(super) fn replace(path: &Path, old: &str, new: &str) -> io::Result<PathBuf> {
    // Beside a link and not its target, which may be in a repository of dotfiles.
    let mut backup = with_suffix(path, ".before-aipm");
    let mut number = 1;
    while backup.symlink_metadata().is_ok() {
        number += 1;
        backup = with_suffix(path, &format!(".before-aipm-{number}"));
    }
    draft(path, old.as_bytes())?.persist_noclobber(&backup)?;
    folder::replace(path, new.as_bytes()).inspect_err(|_| _ = fs::remove_file(&backup))?;
    Ok(backup)
}

fn unusable(path: &Path, why: &str) -> Error {
    Error::new(ErrorKind::InvalidParams, format!("cannot change {}: {why}", path.display()))
        .with_next_action(BY_HAND)
}
