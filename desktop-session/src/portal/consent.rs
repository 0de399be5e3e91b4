//! The file that remembers the person's answer, and the lock that lets programs take turns with it.

use std::{
    collections::BTreeMap,
    fs::{self, DirBuilder, File, TryLockError},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result};

const FORMAT: &str = "portal-consent";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Answer {
    /// The latest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) token: Option<String>,
    /// The latest of each [app id](super::app_id).
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) tokens: BTreeMap<String, String>,
    pub(super) refused: bool,
}

impl Answer {
    /// Whether going by this id would lose a consent that was given under another.
    pub(super) fn is_only_for_others_than(&self, app_id: &str) -> bool {
        self.token.is_some() && !self.tokens.contains_key(app_id)
    }

    /// The portal ignores another id's token, so the latest is worth a try.
    pub(super) fn token_for(&self, app_id: &str) -> Option<String> {
        self.tokens.get(app_id).or(self.token.as_ref()).cloned()
    }

    pub(super) fn renewed(mut self, app_id: String, token: Option<String>) -> Self {
        self.tokens.remove(&app_id);
        self.tokens.extend(token.clone().map(|token| (app_id, token)));
        Self { token, ..self }
    }
}

#[derive(Serialize, Deserialize)]
struct Contents {
    format: String,
    version: u32,
    #[serde(flatten)]
    answer: Answer,
}

#[derive(Clone, Debug)]
pub(super) struct ConsentFile(pub(super) PathBuf);

impl ConsentFile {
    /// A file that cannot be understood holds no answer, so the person is asked again.
    pub(super) fn read(&self) -> Result<Answer> {
        let bytes = match fs::read(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|cause| self.failure(&cause))?,
        };
        match serde_json::from_slice(&bytes) {
            Ok(Contents { version: ..=VERSION, answer, .. }) => Ok(answer),
            Ok(_) => Err(self.failure(&io::Error::other("a later release wrote it"))),
            Err(_) => Ok(Answer::default()),
        }
    }

    pub(super) fn write(&self, answer: Answer) -> Result<()> {
        let contents = Contents { format: FORMAT.into(), version: VERSION, answer };
        let write = || {
            // It is made with mode 0600.
            let mut file = tempfile::NamedTempFile::new_in(self.folder())?;
            file.write_all(&serde_json::to_vec(&contents)?)?;
            file.persist(&self.0).map(drop).map_err(io::Error::from)
        };
        write().map_err(|cause| self.failure(&cause))
    }

    /// A token works once, so it is locked from its use until its successor is stored. `None` while
    /// somebody else has it.
    pub(super) fn try_lock(&self) -> Result<Option<File>> {
        let lock = || {
            DirBuilder::new().recursive(true).mode(0o700).create(self.folder())?;
            let file = File::options()
                .create(true)
                .append(true)
                .mode(0o600)
                .open(self.0.with_extension("lock"))?;
            match file.try_lock() {
                Ok(()) => Ok(Some(file)),
                Err(TryLockError::WouldBlock) => Ok(None),
                Err(TryLockError::Error(error)) => Err(error),
            }
        };
        lock().map_err(|cause| self.failure(&cause))
    }

    fn folder(&self) -> &Path {
        self.0.parent().unwrap_or(Path::new("."))
    }

    fn failure(&self, cause: &io::Error) -> Error {
        Error::new(ErrorKind::Refused, format!("cannot use {}: {cause}", self.0.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_apps_consent_does_not_replace_anothers() {
        let renewed = |answer: Answer, (app, token): (&str, &str)| {
            answer.renewed(app.into(), Some(token.into()))
        };
        let given = [("terminal", "t1"), ("editor", "e1"), ("editor", "e2")];
        let answer = given.into_iter().fold(Answer::default(), renewed);
        assert_eq!(["terminal", "editor"].map(|it| answer.token_for(it).unwrap()), ["t1", "e2"]);
        assert!(
            answer.is_only_for_others_than("ours") && !answer.is_only_for_others_than("editor")
        );
    }

    #[test]
    fn a_damaged_file_is_no_answer_and_a_later_one_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let file = ConsentFile(folder.path().join("consent.json"));
        let read = |text| fs::write(&file.0, text).map(|()| file.read()).unwrap();
        let stored = read(r#"{"format":"portal-consent","version":1,"token":"t","refused":false}"#);
        assert_eq!(stored.unwrap().token.as_deref(), Some("t"));
        assert_eq!(read(r#"{"format":"por"#).unwrap(), Answer::default());
        let later = read(r#"{"format":"portal-consent","version":2}"#);
        assert!(later.unwrap_err().to_string().contains("a later release"));
    }
}
