//! Every action run, denied or reported, in a SHA-256 chain.
//!
//! An entry's last member is `hash`: the digest of the previous hash followed by the entry's line
//! up to that member. A chain cannot show that its end was cut, so `ledger.head` repeats the last
//! entry's place and hash. It moves only once that entry is on the disk, so that a power cut can
//! leave it behind, but never ahead.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use aipm_client::api::LedgerCheck;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::flush::Written;
use super::folder;
use super::journal::{Header, Journal};
use super::part::{Lazy, Part, now};
use super::record::{Action, Reason};
use crate::platform::{Os, System};

const HEAD_FILE: &str = "ledger.head";
const HASH_MEMBER: &str = r#","hash":""#;
/// Far more than any entry takes.
const MAX_LINE_BYTES: u64 = 64 * 1024;

#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Event<'a> {
    /// Written before the action runs. Its outcome names it in `of`.
    Started(&'a Action),
    Succeeded {
        of: u64,
        ms: u64,
    },
    Failed {
        of: u64,
        ms: u64,
        reason: &'a Reason,
    },
    Cancelled {
        of: u64,
    },
    Denied {
        #[serde(flatten)]
        action: &'a Action,
        reason: &'a Reason,
    },
    Reported {
        #[serde(flatten)]
        action: &'a Action,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<&'a Reason>,
    },
    /// A step that only looks, or an action that failed before it could be started.
    Step {
        #[serde(flatten)]
        action: &'a Action,
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<&'a Reason>,
    },
    /// Keeps a new head from vouching for what went before it.
    HeadLost,
}

/// The end of a chain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Link {
    pub(super) seq: u64,
    hash: String,
}

#[derive(Debug)]
pub(super) struct Ledger {
    journal: Journal,
    head: PathBuf,
    last: Link,
    /// The `seq` in the head.
    head_seq: u64,
}

/// An entry that has yet to be [committed](Lazy::commit).
#[derive(Debug)]
pub(super) struct Appended {
    pub(super) link: Link,
    written: Written,
}

impl Part for Ledger {
    const PATH: &str = "ledger.jsonl";

    fn open(path: &Path) -> io::Result<Self> {
        let (journal, lines) = Journal::open(path.into(), "ledger", MAX_LINE_BYTES)?;
        let written: Link = lines.records().next_back().unwrap_or_default();
        let head = path.with_file_name(HEAD_FILE);
        let mut ledger = Self { journal, head, last: written, head_seq: 0 };
        match read_head(&ledger.head)? {
            // A crash leaves the head behind. If it is ahead, go on from it so that the gap stays.
            Some(head) if head.seq >= ledger.last.seq => ledger.last = head,
            Some(_) => {}
            None => {
                if ledger.last.seq > 0 {
                    ledger.append(&Event::HeadLost)?.written.try_flush()?;
                }
                // A head that a power cut took away would look like tampering.
                ledger.write_head(&ledger.last.clone())?.sync_data()?;
                folder::flush_name(&ledger.head)?;
            }
        }
        Ok(ledger)
    }

    fn is_untouched(&self) -> bool {
        self.journal.is_untouched() && self.head.exists()
    }
}

impl Lazy<Ledger> {
    /// Returns when the entry is on the disk.
    pub(super) fn record(&self, event: &Event<'_>) -> aipm_client::Result<()> {
        self.commit(&self.with(|ledger| ledger.append(event))?)
    }

    /// Gets the entry to the disk, while others may append theirs, and moves the head up to it.
    pub(super) fn commit(&self, Appended { link, written }: &Appended) -> aipm_client::Result<()> {
        written.flush()?;
        self.with(|ledger| {
            if ledger.journal.holds(written) && link.seq > ledger.head_seq {
                ledger.write_head(link)?;
            }
            Ok(())
        })
    }
}

impl Ledger {
    pub(super) fn append(&mut self, event: &Event<'_>) -> io::Result<Appended> {
        #[derive(Serialize)]
        struct Entry<'a> {
            seq: u64,
            at: Timestamp,
            #[serde(flatten)]
            event: &'a Event<'a>,
        }
        let seq = self.last.seq.saturating_add(1);
        let mut body = serde_json::to_string(&Entry { seq, at: now(), event })?;
        body.pop();
        let hash = chain(&self.last.hash, &body);
        let written = self.journal.append_line(&format!("{body}{HASH_MEMBER}{hash}\"}}"))?;
        self.last = Link { seq, hash };
        Ok(Appended { link: self.last.clone(), written })
    }

    /// Overwrites in place, at a fixed length, which needs no free space and no rename.
    fn write_head(&mut self, last: &Link) -> io::Result<File> {
        #[derive(Serialize)]
        struct Head<'a> {
            #[serde(flatten)]
            header: Header,
            #[serde(flatten)]
            last: &'a Link,
        }
        let head = serde_json::to_string(&Head { header: Header::new("ledger-head"), last })?;
        self.head.parent().map_or(Ok(()), Os::create_private_folder)?;
        let mut file = Os::private_file().open(&self.head)?;
        file.lock()?;
        file.write_all(format!("{head:159}\n").as_bytes())?;
        self.head_seq = last.seq;
        Ok(file)
    }
}

fn read_head(path: &Path) -> io::Result<Option<Link>> {
    let Some(file) = folder::if_present(File::open(path))? else { return Ok(None) };
    file.lock_shared()?;
    let mut json = Vec::new();
    file.take(MAX_LINE_BYTES).read_to_end(&mut json)?;
    Header::check(&json)?;
    Ok(serde_json::from_slice(&json).ok())
}

fn chain(previous: &str, body: &str) -> String {
    let digest = Sha256::new().chain_update(previous).chain_update(body).finalize();
    let nibbles = digest.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)).collect()
}

/// Checks the ledger of a data folder. It only reads, so an engine may be writing.
pub(crate) fn verify(dir: &Path) -> aipm_client::Result<LedgerCheck> {
    let path = dir.join(Ledger::PATH);
    let mut verified = Link::default();
    let flaw = first_break(&path, &mut verified).map_err(|error| folder::failure(&path, &error))?;
    let (first_altered_line, problem) = flaw.unzip();
    let intact = problem.is_none();
    Ok(make!(LedgerCheck { intact, entries: verified.seq, first_altered_line, problem }))
}

/// Advances `verified` along the chain. Returns the number of the line where it breaks, and how.
fn first_break(path: &Path, verified: &mut Link) -> io::Result<Option<(u64, String)>> {
    // The head is older than the ledger, and is written after each entry. Taken in this order,
    // the two agree even while an engine writes.
    let existed = path.exists();
    let head = read_head(&path.with_file_name(HEAD_FILE))?;
    let file = folder::if_present(File::open(path))?;
    // The header is line 1, so the entry after `verified` belongs on this line.
    let flaw = |verified: &Link, problem: &str| Ok(Some((verified.seq + 2, problem.to_owned())));

    if let Some(mut file) = file.map(BufReader::new) {
        let mut line = Vec::new();
        if next_line(&mut file, &mut line)? && line != serde_json::to_vec(&Header::new("ledger"))? {
            Header::check(&line)?;
            return Ok(Some((1, "the header was altered".into())));
        }
        while next_line(&mut file, &mut line)? {
            let line = str::from_utf8(&line).unwrap_or_default();
            let (body, rest) = line.rsplit_once(HASH_MEMBER).unwrap_or_default();
            let link = Link { seq: verified.seq + 1, hash: chain(&verified.hash, body) };
            if rest.strip_suffix("\"}") != Some(&link.hash) {
                return flaw(verified, "this line was altered, or lines before it were removed");
            }
            if head.as_ref().is_some_and(|head| head.seq == link.seq && *head != link) {
                return flaw(verified, "the chain was rewritten at or before this line");
            }
            if body.ends_with(r#""event":"head_lost""#) {
                return flaw(
                    verified,
                    "ledger.head went missing here, so entries may have been cut",
                );
            }
            *verified = link;
        }
    }
    match head {
        Some(head) if head.seq > verified.seq => {
            flaw(verified, &format!("the end was cut: there were {} entries", head.seq))
        }
        None if existed && verified.seq > 0 => {
            flaw(verified, "ledger.head is missing, so the end may have been cut")
        }
        _ => Ok(None),
    }
}

/// Reads a line, without its end. A torn last line counts as none: the head tells if it mattered.
fn next_line(file: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let length = file.take(MAX_LINE_BYTES).read_until(b'\n', line)?;
    Ok(line.pop_if(|end| *end == b'\n').is_some() || length as u64 == MAX_LINE_BYTES)
}
