//! What an app may be started on: a web address, or a file that neither runs nor is ours.

use std::fs;
use std::path::Path;

use aipm_client::{Error, ErrorKind, Result};

use super::settings::{SettingsFiles, refusal};
use crate::platform::{Argument, Document, InstalledApp, Os, Services, System};
use crate::util::paths::absolute;

/// Either kind begins with something other than `-`, so that it cannot be an option. It blocks.
pub(super) fn check(open: &str, app: &InstalledApp, files: &SettingsFiles) -> Result<Document> {
    let is_url = open.split_once("://").is_some_and(|(scheme, rest)| {
        ["http", "https"].iter().any(|it| scheme.eq_ignore_ascii_case(it))
            && !rest.is_empty()
            && !rest.contains(|c: char| c.is_whitespace() || c.is_control())
    });
    let takes = |argument| app.arguments.contains(&argument);
    if !takes(Argument::PathOrUrl) && (is_url || !takes(Argument::Path)) {
        let kind = if is_url { "a URL" } else { "a file" };
        return Err(invalid(format!("{:?} cannot be started with {kind}", app.id))
            .with_next_action("Start it without `open`, or choose another app."));
    }
    if is_url {
        return Ok(Document::Url(open.to_owned()));
    }
    let named = absolute(Path::new(open)).map_err(|_| {
        invalid("`open` must be one http or https URL, or one absolute path on this machine".into())
    })?;
    let unusable = |error| invalid(format!("the path in `open` cannot be used: {error}"));
    let path = named.canonicalize().map_err(unusable)?;
    let file = fs::metadata(&path).map_err(unusable)?;
    // A settings file may be a link to one that lies elsewhere.
    let is_linked_from = |data_dir: &Path| {
        let ours = fs::read_dir(data_dir).into_iter().flatten().flatten();
        let version = |path: &Path| Some(Os::file_version(path, &fs::metadata(path).ok()?));
        let wanted = Os::file_version(&path, &file);
        ours.filter_map(|it| version(&it.path())).any(|it| it == wanted)
    };
    let is_in = |data_dir: &Path| {
        data_dir.canonicalize().is_ok_and(|dir| path.starts_with(dir)) || is_linked_from(data_dir)
    };
    let cause = if is_in(&files.dir) || is_in(&files.engine_dir) {
        "is aipm's own"
    } else if Os::is_runnable(&path, &file) {
        "is a program or a desktop entry"
    } else if !file.is_file() && !file.is_dir() {
        "is neither a file nor a folder"
    } else {
        return Ok(Document::Path(path));
    };
    Err(refusal(ErrorKind::ActionDenied, format!("the path in `open` {cause}"), "do this step"))
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::InvalidParams, message)
}
