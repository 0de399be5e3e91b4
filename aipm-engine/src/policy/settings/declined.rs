//! The person's latest "no", for the agent that waits for their answer. It changes no setting.

use std::fs;
use std::time::Duration;

use aipm_client::Result;

use super::SettingsFiles;
use super::files::read_text;
use super::syntax::app_key;
use crate::store::folder;

const FILE: &str = "declined.txt";
/// After this long they would be asked again.
const HOLDS_FOR: Duration = Duration::from_secs(10 * 60);

impl SettingsFiles {
    pub(crate) fn decline(&self, app: &str) -> Result<()> {
        let path = self.dir.join(FILE);
        folder::replace(&path, app_key(app).as_bytes())
            .map_err(|error| folder::failure(&path, &error))
    }

    /// Whether the person has declined this app. It says so once, since they may yet change their
    /// mind. It blocks.
    pub(crate) fn take_declined(&self, app: &str) -> bool {
        let path = self.dir.join(FILE);
        let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
        age().is_some_and(|age| age < HOLDS_FOR)
            && read_text(&path).is_ok_and(|declined| declined == app_key(app))
            && fs::remove_file(&path).is_ok()
    }
}
