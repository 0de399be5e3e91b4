//! Numbers that no engine on the same data folder ever gives twice, so that an index, a cursor or
//! a `seq` from before a handover cannot name something else after it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::util::lock;

/// Numbers are reserved this many at a time. Small ones cost a model fewer tokens.
const BLOCK: u64 = 512;

/// The lock file holds this line, then a line for each counter with its first unreserved number.
/// Lines of a fixed width are rewritten in place, which works on a full disk too.
const HEADER: &str = "aipm-ids 1\n";
const WIDTH: usize = 21;

/// Locked for a seek and the write after it.
type SharedFile = Arc<Mutex<Arc<File>>>;

#[derive(Debug)]
pub(crate) struct Counter {
    slot: Option<(SharedFile, u64)>,
    reserved: Mutex<std::ops::Range<u64>>,
}

impl Counter {
    /// The counters in a lock file that this process holds.
    pub(crate) fn all_in<const N: usize>(file: &Arc<File>) -> [Self; N] {
        let mut stored = vec![0; HEADER.len() + N * WIDTH];
        let length = (&**file).rewind().and_then(|()| (&**file).read(&mut stored));
        let (length, file) = (length.unwrap_or(usize::MAX), Arc::new(Mutex::new(file.clone())));
        let stored = String::from_utf8_lossy(&stored);
        let mut lines = stored.strip_prefix(HEADER).unwrap_or_default().lines();
        let _ = write_at(&lock(&file), 0, HEADER);
        std::array::from_fn(|at| {
            let first =
                lines.next().and_then(|line| line.parse().ok()).or((length == 0).then_some(1));
            let mut counter = Self {
                slot: Some((file.clone(), (HEADER.len() + at * WIDTH) as u64)),
                reserved: Mutex::default(),
            };
            let first = first
                .filter(|&first| first < 1 << 52 && counter.store(first))
                .unwrap_or_else(beyond_any_count);
            counter.reserved = Mutex::new(first..first);
            counter
        })
    }

    #[cfg(test)]
    pub(crate) fn in_memory() -> Self {
        Self { slot: None, reserved: Mutex::new(1..1) }
    }

    pub(crate) fn next(&self) -> u64 {
        let mut reserved = lock(&self.reserved);
        if reserved.is_empty() {
            reserved.end += BLOCK;
            self.store(reserved.end);
        }
        reserved.start += 1;
        reserved.start - 1
    }

    fn store(&self, unreserved: u64) -> bool {
        let line = format!("{unreserved:020}\n");
        self.slot.as_ref().is_some_and(|(file, at)| write_at(&lock(file), *at, &line).is_ok())
    }
}

fn write_at(mut file: &File, offset: u64, text: &str) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.write_all(text.as_bytes())
}

/// Where to start when the file is damaged or cannot be written: the clock outruns any counter.
fn beyond_any_count() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_engine_starts_above_an_earlier_one_even_from_a_damaged_file() {
        let file = Arc::new(tempfile::tempfile().unwrap());
        let [first, other] = Counter::all_in(&file);
        assert_eq!((first.next(), other.next()), (1, 1));
        let last = (0..BLOCK).map(|_| first.next()).max().unwrap();

        let [second, _] = Counter::all_in(&file);
        let after = second.next();
        assert!((last + 1..=last + BLOCK).contains(&after));

        write_at(&file, 14, "garbage").unwrap();
        let [third, _] = Counter::all_in(&file);
        assert!(third.next() > after + BLOCK);
    }
}
