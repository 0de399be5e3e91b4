//! What the person has decided: whether agents may act and where, what is hidden, and the pause.
//!
//! The decisions are files in the data folder, so they hold with or without a running engine.
//! When one cannot be read, the answer is the stricter one.

mod edit;
mod settings;
mod syntax;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub(crate) use edit::Change;
pub(crate) use settings::{Settings, shell_word};
pub(crate) use syntax::check_app_name;

use crate::{folder, sync::lock};

const ACTIONS_FILE: &str = "actions.cfg";
const HIDDEN_FILE: &str = "hidden.cfg";
/// Empty, so that it can be created on a full disk.
const PAUSE_FILE: &str = "paused";

#[derive(Debug)]
pub(crate) struct Controls {
    dir: PathBuf,
    parsed: Mutex<Option<(Files, Arc<Settings>)>>,
}

/// The text of the files, or why one cannot be read. A missing file is empty.
#[derive(Debug, PartialEq)]
struct Files {
    actions: Result<String, String>,
    hidden: Result<String, String>,
    paused: bool,
}

impl Controls {
    pub(crate) fn new(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), parsed: Mutex::default() }
    }

    /// The settings of this instant. The files are read each time: that takes microseconds, and
    /// timestamps are too coarse to show every edit.
    pub(crate) fn current(&self) -> Arc<Settings> {
        let text = |name| read_text(&self.dir.join(name)).map_err(|error| error.to_string());
        let files = Files {
            actions: text(ACTIONS_FILE),
            hidden: text(HIDDEN_FILE),
            paused: self.dir.join(PAUSE_FILE).symlink_metadata().is_ok(),
        };
        let mut parsed = lock(&self.parsed);
        parsed.take_if(|(known, _)| *known != files);
        let (_, settings) = parsed.get_or_insert_with(|| {
            let settings = Arc::new(Settings::parse(&files));
            (files, settings)
        });
        Arc::clone(settings)
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    const LARGEST: usize = 1 << 20;
    let mut bytes = Vec::new();
    if let Some(file) = folder::if_present(File::open(path))? {
        file.take(LARGEST as u64 + 1).read_to_end(&mut bytes)?;
    }
    if bytes.len() > LARGEST {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    Ok(syntax::decode(&bytes))
}

#[cfg(test)]
mod tests;
