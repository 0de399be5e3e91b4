//! Changing one setting while leaving the person's other lines and comments as they are.

use std::fs;
use std::io;
use std::path::Path;

use aipm_client::{Error, ErrorKind, Result};

use super::decisions::{ACTIONS_FILE, HIDDEN_FILE, SHARING_FILE, Shared};
use super::files::{PAUSE_FILE, SettingsFiles, read_text};
use super::password_managers::password_manager;
use super::syntax::{self, Line, app_key};
use super::temporary::{self, Grants, TEMPORARY_FILE};
use crate::platform::{Os, System};
use crate::store::folder;
use crate::ui::Rules;

const ACTIONS_HEADING: &str = "\
# Agents may act only with `actions = on`, and only in apps that have an `allow = APP` line.
version = 1
";
const HIDDEN_HEADING: &str = "\
# Agents see nothing of an app that has a `hide = APP` line, or of a password manager that has no
# `unhide = APP` line.
version = 1
";
const SHARING_HEADING: &str = "\
# Agents get only what is `on` here.
version = 1
";

#[derive(Clone, Copy, Debug)]
pub(crate) enum Change<'a> {
    Actions(bool),
    Allow(&'a str),
    Deny(&'a str),
    Hide(&'a str),
    Unhide(&'a str),
    Share(Shared, bool),
    Pause,
    Resume,
}

impl SettingsFiles {
    pub(crate) fn apply(&self, change: Change<'_>) -> Result<()> {
        let (file, heading) = match change {
            Change::Actions(_) | Change::Allow(_) | Change::Deny(_) => {
                (ACTIONS_FILE, ACTIONS_HEADING)
            }
            Change::Hide(_) | Change::Unhide(_) => (HIDDEN_FILE, HIDDEN_HEADING),
            Change::Share(..) => (SHARING_FILE, SHARING_HEADING),
            Change::Pause | Change::Resume => (PAUSE_FILE, ""),
        };
        self.edit(file, |path| {
            if let Change::Actions(false) = change {
                folder::if_present(fs::remove_file(self.dir.join(TEMPORARY_FILE)))?;
            }
            match change {
                Change::Pause => {
                    Os::private_file().open(path).and_then(|_| folder::flush_name(path))
                }
                Change::Resume => folder::if_present(fs::remove_file(path)).map(drop),
                _ => rewrite(path, heading, change),
            }
        })?;
        match change {
            Change::Deny(app) if self.dir.join(TEMPORARY_FILE).exists() => {
                self.change_grants(|grants| _ = grants.remove(&app_key(app)))
            }
            _ => Ok(()),
        }
    }

    /// Allows an app for ten minutes from now, and changes nothing else.
    pub(crate) fn allow_for_a_while(&self, app: &str) -> Result<()> {
        self.change_grants(|grants| temporary::grant(grants, app))?;
        self.reload();
        if self.latest().allows(app) {
            return Ok(());
        }
        let cause = format!("{ACTIONS_FILE} has a `deny` line for {app:?}, or cannot be read");
        Err(Error::new(ErrorKind::ActionDenied, cause).with_next_action("Correct the file first."))
    }

    /// The grants that have run out are dropped on the way.
    fn change_grants(&self, change: impl FnOnce(&mut Grants)) -> Result<()> {
        self.edit(TEMPORARY_FILE, |path| {
            self.reload();
            let mut grants = self.latest().allowed_until.clone();
            change(&mut grants);
            folder::replace(path, temporary::write(&grants).as_bytes())
        })
    }

    /// Holds the folder's lock meanwhile, so that commands that run at once do not undo each other.
    fn edit(&self, file: &str, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<()> {
        let path = self.dir.join(file);
        let lock = Os::create_private_folder(&self.dir).and_then(|()| Os::lock_folder(&self.dir));
        lock.and_then(|_held| write(&path)).map_err(|error| folder::failure(&path, &error))
    }
}

fn rewrite(path: &Path, heading: &str, change: Change<'_>) -> io::Result<()> {
    let old = read_text(path)?;
    let old = if old.trim().is_empty() { heading } else { &old };
    let mut lines: Vec<_> = old.lines().filter_map(|line| change.revise(line)).collect();
    let added = match change {
        Change::Actions(on) => Some(("actions", if on { "on" } else { "off" })),
        Change::Allow(app) => Some(("allow", app)),
        Change::Hide(app) => Some(("hide", app)),
        Change::Unhide(app) => password_manager(app).map(|name| ("unhide", name)),
        Change::Share(what, on) => Some((what.name(), if on { "on" } else { "off" })),
        _ => None,
    };
    lines.extend(added.map(|(key, value)| syntax::write(key, &[value])));
    folder::replace(path, (lines.join("\n") + "\n").as_bytes())
}

impl Change<'_> {
    /// The line without what this change overrides. Its comment stays.
    fn revise(self, line: &str) -> Option<String> {
        let Some(Line { key, values, comment, .. }) = syntax::parse(line) else {
            return Some(line.into());
        };
        let mut names = values.unwrap_or_default();
        let count = names.len();
        match (self, &*key) {
            (Self::Actions(_), "actions") => return comment_alone(comment),
            (Self::Share(what, _), key) if key == what.name() => return comment_alone(comment),
            (Self::Allow(app), "allow" | "deny")
            | (Self::Deny(app), "allow")
            | (Self::Hide(app), "hide") => names.retain(|name| app_key(name) != app_key(app)),
            (Self::Unhide(app), "hide" | "unhide") | (Self::Hide(app), "unhide") => {
                names.retain(|name| !is_same_app(name, app));
            }
            _ => {}
        }
        match names.len() {
            left if left == count => Some(line.into()),
            0 => comment_alone(comment),
            _ => Some(format!("{} {comment}", syntax::write(&key, &names)).trim_end().into()),
        }
    }
}

fn comment_alone(comment: &str) -> Option<String> {
    (!comment.is_empty()).then(|| comment.into())
}

/// A password manager is hidden and unhidden under all of its names.
fn is_same_app(one: &str, other: &str) -> bool {
    let key = |app| password_manager(app).map_or_else(|| app_key(app), str::to_owned);
    key(one) == key(other)
}
