//! Paths that an agent has asked about, and when they last changed.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use aipm_client::api::{Event, EventKind};
use aipm_client::{Error, ErrorKind, Result};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::watch;

use super::events::Events;
use super::folders::FolderVersion;
use crate::platform::{FileVersion, Os, System};
use crate::ui::Rules;
use crate::util::{Deadline, blocking, lock};

const CAPACITY: usize = 1024;
/// At the limit, a path that nobody has asked about for this long makes room.
const UNWANTED_AFTER: Duration = Duration::from_secs(600);
/// For file systems that send no notice, such as NFS.
const SWEEP_INTERVAL: Duration = Duration::from_secs(30);
const MIN_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Debug)]
pub(crate) struct FileWatch {
    events: Arc<Events>,
    paths: Arc<Mutex<HashMap<PathBuf, Watched>>>,
    /// Never locked while `paths` is: a call to the watcher waits for the thread that locks `paths`.
    watcher: Mutex<Option<(RecommendedWatcher, HashSet<PathBuf>)>>,
    noticed: watch::Sender<()>,
}

#[derive(Debug)]
struct Watched {
    version: Option<FileVersion>,
    changed_at: Instant,
    /// For a folder that was waited for: all that is below it, and since when that is so.
    below: Option<(FolderVersion, Instant)>,
    asked_at: Instant,
    /// Whether a notice has come since the last look.
    noticed: bool,
    /// What the system watches for this path.
    folders: Vec<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct PathStatus {
    pub(crate) metadata: Option<Metadata>,
    /// For how long it has been seen not to change.
    pub(crate) unchanged_for: Duration,
    /// Whether it is a folder of which some could not be looked into.
    pub(crate) is_partial: bool,
}

impl PathStatus {
    /// A file's size.
    pub(crate) fn size(&self) -> Option<u64> {
        self.metadata.as_ref().filter(|it| !it.is_dir()).map(Metadata::len)
    }
}

impl FileWatch {
    pub(super) fn new(events: Arc<Events>) -> Self {
        let (paths, watcher, noticed) = Default::default();
        Self { events, paths, watcher, noticed }
    }

    /// Signals when a watched path may have changed.
    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.noticed.subscribe()
    }

    /// Looks at a path, and watches it from now on. It blocks.
    pub(crate) fn watch(&self, path: &Path) -> Result<PathStatus> {
        let metadata = examine(path)?;
        let now = Instant::now();
        let mut paths = lock(&self.paths);
        if paths.len() >= CAPACITY && !paths.contains_key(path) {
            let unwanted = paths.iter().min_by_key(|(_, it)| it.asked_at);
            let unwanted = unwanted.filter(|(_, it)| it.asked_at.elapsed() > UNWANTED_AFTER);
            let unwanted = unwanted.map(|(path, _)| path.clone()).ok_or_else(too_many)?;
            paths.remove(&unwanted);
        }
        let version = metadata.as_ref().map(|file| Os::file_version(path, file));
        let new = || Watched {
            version,
            changed_at: now,
            below: None,
            asked_at: now,
            noticed: false,
            folders: Vec::new(),
        };
        paths.entry(path.to_owned()).or_insert_with(new).asked_at = now;
        drop(paths);
        self.check(path)
    }

    /// As [`watch`](Self::watch), but a folder has changed when anything below it has.
    pub(crate) fn watch_below(&self, path: &Path) -> Result<PathStatus> {
        let status = self.watch(path)?;
        if !status.metadata.as_ref().is_some_and(Metadata::is_dir) {
            return Ok(status);
        }
        let (began, version) = (Instant::now(), FolderVersion::of(path)?);
        let since = lock(&self.paths).get_mut(path).map_or(began, |watched| {
            watched.below.take_if(|(known, _)| *known != version);
            watched.below.get_or_insert((version, Instant::now())).1
        });
        // What the walk saw first may have changed since it began.
        let unchanged_for = status.unchanged_for.min(began.saturating_duration_since(since));
        Ok(PathStatus { unchanged_for, is_partial: version.is_partial, ..status })
    }

    fn check(&self, path: &Path) -> Result<PathStatus> {
        let (noticed, is_armed) = lock(&self.paths)
            .get_mut(path)
            .map_or((false, true), |it| (std::mem::take(&mut it.noticed), !it.folders.is_empty()));
        // A folder on the way may have come or gone. Arming first leaves no change unnoticed.
        if noticed || !is_armed {
            self.arm(path);
        }
        let metadata = examine(path)?;
        let mut paths = lock(&self.paths);
        let Some(watched) = paths.get_mut(path) else {
            return Ok(PathStatus { metadata, unchanged_for: Duration::ZERO, is_partial: false });
        };
        let version = metadata.as_ref().map(|file| Os::file_version(path, file));
        // Writing to a file inside a folder leaves the folder's own times alone.
        if version != watched.version || noticed && metadata.as_ref().is_some_and(Metadata::is_dir)
        {
            (watched.version, watched.changed_at) = (version, Instant::now());
            self.events
                .record(make!(Event { kind: EventKind::FileChanged, path: path.to_owned() }), None);
        }
        Ok(PathStatus { metadata, unchanged_for: watched.changed_at.elapsed(), is_partial: false })
    }

    /// Without notices, for lack of watches say, waits and the sweep still look by themselves.
    fn arm(&self, path: &Path) {
        let nearest_folder = path.ancestors().skip(1).find(|folder| folder.is_dir());
        let itself = (path.is_dir() || path.is_symlink()).then_some(path);
        let folders: Vec<_> =
            nearest_folder.into_iter().chain(itself).map(Path::to_owned).collect();
        let mut watcher = lock(&self.watcher);
        let needed: HashSet<PathBuf> = {
            let mut paths = lock(&self.paths);
            let moved = paths
                .get_mut(path)
                .is_some_and(|it| std::mem::replace(&mut it.folders, folders.clone()) != folders);
            let all = paths.values().flat_map(|watched| watched.folders.clone());
            if moved { all.collect() } else { HashSet::new() }
        };
        if watcher.is_none() {
            *watcher = self.new_watcher().ok().map(|watcher| (watcher, HashSet::new()));
        }
        let Some((watcher, armed)) = &mut *watcher else { return };
        for folder in &folders {
            let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
        }
        if !needed.is_empty() {
            armed.difference(&needed).for_each(|folder| _ = watcher.unwatch(folder));
            *armed = needed;
        }
    }

    fn new_watcher(&self) -> notify::Result<RecommendedWatcher> {
        let (paths, noticed) = (self.paths.clone(), self.noticed.clone());
        let on_notice = move |notice: notify::Result<notify::Event>| {
            let Ok(notice) = notice else { return };
            let concerns = |path: &Path| {
                let is_near =
                    |changed: &PathBuf| path.starts_with(changed) || changed.parent() == Some(path);
                notice.need_rescan() || notice.paths.iter().any(is_near)
            };
            for (_, watched) in lock(&paths).iter_mut().filter(|(path, _)| concerns(path)) {
                watched.noticed = true;
                noticed.send_replace(());
            }
        };
        RecommendedWatcher::new(on_notice, Config::default().with_event_kinds(EventKindMask::CORE))
    }

    pub(super) async fn follow(self: &Arc<Self>, rules: &Arc<dyn Rules>) {
        let mut pace = Deadline::never().woken_by(self.changes());
        let mut sweep = Deadline::after(SWEEP_INTERVAL);
        loop {
            pace.pause_between(MIN_INTERVAL, sweep.left()).await;
            let is_sweep = sweep.left().is_zero();
            if is_sweep {
                sweep = Deadline::after(SWEEP_INTERVAL);
            }
            let due: Vec<_> = (lock(&self.paths).iter())
                .filter(|(_, watched)| is_sweep || watched.noticed)
                .map(|(path, _)| path.clone())
                .collect();
            if !due.is_empty() {
                let (watch, rules) = (self.clone(), rules.clone());
                let _ = blocking(move || watch.check_all(&due, &*rules)).await;
            }
        }
    }

    fn check_all(&self, paths: &[PathBuf], rules: &dyn Rules) -> Result<()> {
        rules.reload();
        paths.iter().filter(|_| !rules.is_paused()).for_each(|path| _ = self.check(path));
        Ok(())
    }
}

/// `None` only when nothing is there: a path that may not be looked at is an error.
fn examine(path: &Path) -> Result<Option<Metadata>> {
    match fs::metadata(path) {
        Ok(metadata) => Ok(Some(metadata)),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        Err(error) => {
            Err(Error::new(ErrorKind::FileUnreadable, format!("cannot examine {path:?}: {error}"))
                .with_next_action("Check the path, or ask the person about its permissions."))
        }
    }
}

fn too_many() -> Error {
    Error::new(ErrorKind::LimitReached, format!("{CAPACITY} paths are being watched already"))
        .with_next_action(
            "Ask about their folder instead. A path makes room after ten minutes without a question.",
        )
}
