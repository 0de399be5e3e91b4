//! Systems other than Linux, on which no private desktop starts.

use std::{ffi::OsStr, path::PathBuf, process::Command};

use super::options::Options;
use crate::{Error, ErrorKind, Result, Session};

#[derive(Debug)]
pub(super) enum Running {}

impl Running {
    pub(super) fn start(_: Options) -> Result<Self> {
        Err(Error::new(ErrorKind::CannotStart, "a private desktop needs Linux"))
    }

    pub(super) fn named(_: &str) -> Result<Self> {
        Self::start(Options::default())
    }

    pub(super) fn current() -> Option<Self> {
        None
    }

    pub(super) fn command(&self, _: &OsStr) -> Command {
        match *self {}
    }

    pub(super) fn session(&self) -> Session {
        match *self {}
    }

    pub(super) fn data_dir(&self) -> PathBuf {
        match *self {}
    }
}
