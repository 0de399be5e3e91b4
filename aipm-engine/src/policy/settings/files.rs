//! Reading the settings from the data folder.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use aipm_client::{Error, ErrorKind, Pid, Result};
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use tokio::sync::watch;

use super::decisions::{ACTIONS_FILE, HIDDEN_FILE, SHARING_FILE, Settings, Texts, refusal};
use super::private_desktop::{ALLOWED_FILE, persons_folder};
use super::temporary::{self, TEMPORARY_FILE};
use super::{asking, syntax};
use crate::platform::{Owner, Window, is_shell};
use crate::store::folder;
use crate::ui::Rules;
use crate::util::{blocking, lock};

/// Empty, so that it can be created on a full disk.
pub(super) const PAUSE_FILE: &str = "paused";

/// The program that shows aipm's own window and its tray.
const OWN_APP: &str = "aipm";

#[derive(Debug)]
pub(crate) struct SettingsFiles {
    /// The person's data folder.
    pub(in crate::policy) dir: PathBuf,
    /// The engine's, which on a private desktop is another.
    pub(in crate::policy) engine_dir: PathBuf,
    /// Locked during a read, so that an older read cannot replace a newer one.
    texts: Mutex<Texts>,
    latest: watch::Sender<Arc<Settings>>,
    confined_to: OnceLock<Pid>,
}

impl SettingsFiles {
    /// Reads them for the first time. It blocks.
    pub(crate) fn open(data_dir: &Path) -> Self {
        let (dir, engine_dir) = (persons_folder(data_dir), data_dir.to_owned());
        let texts = read_all(&dir, &engine_dir);
        let latest = watch::Sender::new(Arc::new(Settings::parse(&texts)));
        Self { dir, engine_dir, texts: Mutex::new(texts), latest, confined_to: OnceLock::new() }
    }

    /// For the self-test: hides every other process, and lets this one be allowed though it is ours.
    pub(crate) fn confine_to(&self, pid: Pid) {
        _ = self.confined_to.set(pid);
    }

    /// The settings as they were last read.
    pub(crate) fn latest(&self) -> Arc<Settings> {
        self.latest.borrow().clone()
    }

    pub(crate) fn changes(&self) -> watch::Receiver<Arc<Settings>> {
        self.latest.subscribe()
    }

    /// Reads them again, off the engine's thread.
    pub(crate) async fn refreshed(self: &Arc<Self>) -> Result<Arc<Settings>> {
        let files = self.clone();
        blocking(move || {
            files.reload();
            Ok(files.latest())
        })
        .await
    }
}

impl Rules for SettingsFiles {
    /// Compares the texts, since timestamps are too coarse to show every edit.
    fn reload(&self) {
        let mut known = lock(&self.texts);
        let texts = read_all(&self.dir, &self.engine_dir);
        let has_run_out = !self.latest().allowed_until.values().copied().all(temporary::holds);
        if texts != *known || has_run_out {
            self.latest.send_replace(Arc::new(Settings::parse(&texts)));
            *known = texts;
        }
    }

    fn is_paused(&self) -> bool {
        self.latest().check_running().is_err()
    }

    fn hidden_as<'a>(&self, owner: &'a Owner) -> Option<&'a str> {
        if self.confined_to.get().is_some_and(|&only| only != owner.pid) {
            return Some(&owner.app);
        }
        let settings = self.latest();
        [&owner.app]
            .into_iter()
            .chain(&owner.names)
            .map(String::as_str)
            .find(|it| settings.hides(it))
    }

    fn check_may_act(&self, window: &Window) -> Result<()> {
        let settings = self.latest();
        settings.check_running()?;
        match &window.owner {
            Some(owner) if owner.is_prompt() && !window.is_shell => Err(only_for_the_person()),
            Some(owner) if owner.app == OWN_APP && self.confined_to.get() != Some(&owner.pid) => {
                Err(never_acted_on("aipm's own window or tray"))
            }
            Some(owner) if !owner.verified => Err(unverified(owner)),
            owner => settings.permits(owner.as_ref().map(|owner| owner.app.as_str())),
        }
    }
}

/// Whether putting this name on the list could let agents act in its app.
pub(crate) fn can_be_allowed(app: &str) -> bool {
    let (app, names) = (app.to_owned(), Vec::new());
    let owner = Owner { pid: Pid(0), app, names, verified: true, is_sandboxed: false };
    let may_be_acted_on = owner.app != OWN_APP && (!owner.is_prompt() || is_shell(&owner.app));
    syntax::check_app_name(&owner.app).is_ok() && may_be_acted_on
}

pub(in crate::policy) fn only_for_the_person() -> Error {
    never_acted_on("a consent dialog, a lock screen or a password prompt")
}

fn never_acted_on(what: &str) -> Error {
    let cause = format!("agents never act on {what}, whatever is allowed");
    refusal(ErrorKind::ActionDenied, cause, "answer it")
}

fn unverified(owner: &Owner) -> Error {
    let message = format!(
        "this app calls itself {:?} but keeps its executable from being seen, as password managers \
         do, so it cannot be allowed",
        owner.app
    );
    refusal(ErrorKind::ActionDenied, message, "do this step")
}

fn read_all(dir: &Path, engine_dir: &Path) -> Texts {
    let text = |name| read_text(&dir.join(name)).map_err(|error| error.to_string());
    let paused = dir.join(PAUSE_FILE).symlink_metadata().is_ok();
    Texts {
        actions: text(ACTIONS_FILE),
        hidden: text(HIDDEN_FILE),
        sharing: text(SHARING_FILE),
        temporary: text(TEMPORARY_FILE),
        allowed_here: read_text(&engine_dir.join(ALLOWED_FILE)).unwrap_or_default(),
        paused,
        asking: asking::is_asking(engine_dir),
    }
}

/// Every settings file is read here, as text with `\n` line ends. A missing one is empty.
pub(super) fn read_text(path: &Path) -> io::Result<String> {
    const MAX_BYTES: usize = 1 << 20;
    let mut bytes = Vec::new();
    if let Some(file) = folder::if_present(File::open(path))? {
        file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    }
    if bytes.len() > MAX_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    // Version 1 of the format takes all of these unmarked, and a misread name would not be hidden.
    let encoding = match bytes[..] {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => UTF_16LE,
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => UTF_16BE,
        _ if str::from_utf8(&bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    let (text, _) = encoding.decode_without_bom_handling(&bytes);
    Ok(text
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(['\u{feff}', '\u{200b}', '\u{1a}'], ""))
}
