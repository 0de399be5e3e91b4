//! An append-only file of JSON lines that survives being cut off in mid-write.
//!
//! The first line states the format and its version. A record is written with one system call, so
//! it survives the death of the process. To survive a power cut, it must be [flushed](Written::flush).

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::flush::{Flusher, Written};
use super::folder;
use crate::platform::{Os, System};

/// Names a file's format.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    format: String,
    version: u32,
}

impl Header {
    const VERSION: u32 = 1;

    pub(super) fn new(format: &str) -> Self {
        Self { format: format!("aipm-{format}"), version: Self::VERSION }
    }

    /// Refuses a file that a later release wrote, so that it stays whole for that release.
    pub(super) fn check(json: &[u8]) -> io::Result<()> {
        match serde_json::from_slice(json) {
            Ok(Self { version, .. }) if version > Self::VERSION => Err(io::Error::new(
                io::ErrorKind::InvalidData,
                format!("its format has version {version}, and this aipm reads {}", Self::VERSION),
            )),
            _ => Ok(()),
        }
    }
}

#[derive(Debug)]
pub(super) struct Journal {
    path: PathBuf,
    format: &'static str,
    /// The file's id and length as this process left them.
    left: Option<(u64, u64)>,
    flusher: Arc<Flusher>,
}

impl Journal {
    /// Returns the journal and the whole lines among its last `reach` bytes. A torn last line is
    /// moved to a file beside it. Nothing is created until the first record.
    pub(super) fn open(
        path: PathBuf,
        format: &'static str,
        reach: u64,
    ) -> io::Result<(Self, Lines)> {
        let mut lines = Lines::default();
        if let Some(file) = folder::if_present(File::open(&path))? {
            let mut header = Vec::new();
            BufReader::new(&file).take(1024).read_until(b'\n', &mut header)?;
            Header::check(&header)?;
            lines = Lines::of(file, reach)?;
            lines.repair_last(&path)?;
        }
        Ok((Self { left: identity(&path), flusher: Flusher::new(&path), path, format }, lines))
    }

    /// Whether nobody else has deleted, replaced or resized the file.
    pub(super) fn is_untouched(&self) -> bool {
        identity(&self.path) == self.left
    }

    pub(super) fn len(&self) -> u64 {
        self.left.map_or(0, |(_, len)| len)
    }

    pub(super) fn append(&mut self, record: &impl Serialize) -> io::Result<Written> {
        self.append_line(&serde_json::to_string(record)?)
    }

    pub(super) fn append_line(&mut self, line: &str) -> io::Result<Written> {
        let mut text = format!("{line}\n");
        if self.len() == 0 {
            self.path.parent().map_or(Ok(()), Os::create_private_folder)?;
            text = format!("{}\n{text}", serde_json::to_string(&Header::new(self.format))?);
        }
        let mut file = Os::private_file().append(true).open(&self.path)?;
        let before = file.metadata()?;
        // A full disk may take half a line.
        file.write_all(text.as_bytes()).inspect_err(|_| _ = cut(&self.path, before.len()))?;
        let id = Os::file_version(&self.path, &before).id;
        self.left = Some((id, self.len() + text.len() as u64));
        Ok(self.flusher.count(file))
    }

    /// Whether the record went to this file, and not to one that has since been replaced.
    pub(super) fn holds(&self, record: &Written) -> bool {
        self.flusher.has_counted(record)
    }

    /// Starts afresh. The records so far replace those of the `.old.jsonl` file.
    pub(super) fn rotate(&mut self) -> io::Result<()> {
        fs::rename(&self.path, self.path.with_extension("old.jsonl"))?;
        (self.left, self.flusher) = (None, Flusher::new(&self.path));
        Ok(())
    }
}

/// The text of a journal, or of its end.
#[derive(Default)]
pub(super) struct Lines {
    /// Where in the file it begins.
    start: u64,
    text: Vec<u8>,
}

impl Lines {
    /// The last `reach` bytes, or none if there is no file. It only reads, so an engine may be writing.
    pub(super) fn read(path: &Path, reach: u64) -> io::Result<Self> {
        let file = folder::if_present(File::open(path))?;
        file.map_or(Ok(Self::default()), |file| Self::of(file, reach))
    }

    fn of(mut file: File, reach: u64) -> io::Result<Self> {
        let start = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(reach)))?;
        let mut text = Vec::new();
        file.read_to_end(&mut text).map(|_| Self { start, text })
    }

    /// Skips the header, a first line read in part, and lines damaged by hand.
    pub(super) fn records<T: DeserializeOwned>(&self) -> impl DoubleEndedIterator<Item = T> {
        self.text.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok())
    }

    /// Makes the file end in a whole line.
    fn repair_last(&mut self, path: &Path) -> io::Result<()> {
        let whole = self.text.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        if whole == self.text.len() {
            return Ok(());
        } else if serde_json::from_slice::<IgnoredAny>(&self.text[whole..]).is_ok() {
            return File::options().append(true).open(path)?.write_all(b"\n");
        }
        self.text.push(b'\n');
        let torn = self.text.split_off(whole);
        let aside = Os::private_file().append(true).open(folder::with_suffix(path, ".torn"));
        // The disk may be full. The line was never acknowledged, and the others must still open.
        if let Err(error) = aside.and_then(|mut aside| aside.write_all(&torn)) {
            tracing::warn!(path = %path.display(), %error, "dropped a torn line");
        }
        cut(path, self.start + whole as u64)
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|metadata| (Os::file_version(path, &metadata).id, metadata.len()))
}

/// Not every system lets a file that is open for appending be cut.
fn cut(path: &Path, len: u64) -> io::Result<()> {
    File::options().write(true).open(path)?.set_len(len)
}
