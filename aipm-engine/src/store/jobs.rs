//! Saved jobs, each a file that the person may edit.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use aipm_client::{Job, Result};

use super::folder;
use crate::platform::{Os, System};

const EXTENSION: &str = "job";

#[derive(Clone, Debug)]
pub(crate) struct Jobs(PathBuf);

impl Jobs {
    pub(crate) fn in_folder(data_dir: &Path) -> Self {
        Self(data_dir.join("jobs"))
    }

    /// A file that the person named may have capitals.
    fn path(&self, name: &str) -> PathBuf {
        self.files().remove(name).unwrap_or_else(|| self.0.join(name).with_extension(EXTENSION))
    }

    fn files(&self) -> BTreeMap<String, PathBuf> {
        let paths = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|it| it.path());
        let jobs = paths.filter(|it| it.extension().is_some_and(|it| it == EXTENSION));
        jobs.filter_map(|it| Some((it.file_stem()?.to_str()?.to_lowercase(), it))).collect()
    }

    pub(crate) fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.path(name);
        folder::if_present(read_job_file(&path)).map_err(|error| folder::failure(&path, &error))
    }

    /// Those that can be read.
    pub(crate) fn all(&self) -> BTreeMap<String, Job> {
        let read = |(name, path): (_, PathBuf)| {
            Some((name, Job::parse(&read_job_file(&path).ok()?).ok()?))
        };
        self.files().into_iter().filter_map(read).collect()
    }

    /// The job that it replaces is kept beside it, since the person may have edited that.
    pub(crate) fn save(&self, name: &str, job: &Job) -> Result<()> {
        let (path, new) = (self.path(name), job.to_string());
        let save = || {
            Os::create_private_folder(&self.0)?;
            if let Some(old) =
                folder::if_present(fs::read(&path))?.filter(|old| old != new.as_bytes())
            {
                let backups = (1u32..).map(|n| folder::with_suffix(&path, &format!(".{n}")));
                for backup in backups.filter(|it| it.symlink_metadata().is_err()).take(1) {
                    folder::replace(&backup, &old)?;
                }
            }
            folder::replace(&path, new.as_bytes())
        };
        save().map_err(|error| folder::failure(&path, &error))
    }
}

/// No more of it than shows that it is too large.
pub(crate) fn read_job_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(Job::MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}
