//! The engine that the self-test calls.

use std::path::Path;
use std::sync::Arc;

use aipm_client::{Pid, Request, Result};
use tempfile::TempDir;

use crate::cli::output::system_refused;
use crate::platform::{MissingExtension, Os, Services};
use crate::policy::settings::Change;
use crate::routes::TABLE;
use crate::services::{Call, State};
use crate::store::Counter;
use crate::util::internal_error;

/// The real routes, gate and platform, with settings and records in a folder that is thrown away.
/// It listens on nothing, so no agent can use it to get around the person's settings.
pub(super) struct PrivateEngine {
    call: Call,
    _folder: TempDir,
}

impl PrivateEngine {
    /// Of the person's folder, it uses only the desktop's consent to real input.
    pub(super) fn start(persons_folder: &Path) -> Result<Self> {
        let folder = TempDir::with_prefix("aipm-selftest-").map_err(system_refused)?;
        let ids = Counter::all_in(&Arc::new(tempfile::tempfile().map_err(system_refused)?));
        let state = Arc::new(State::new(Os::platform(persons_folder), folder.path(), ids));
        Ok(Self { call: Call::new(state, "selftest".into()), _folder: folder })
    }

    pub(super) fn confine_to(&self, pid: Pid) {
        self.call.settings_files.confine_to(pid);
    }

    pub(super) fn allow(&self, app: &str) -> Result<()> {
        let files = &self.call.settings_files;
        files.apply(Change::Actions(true)).and(files.apply(Change::Allow(app)))
    }

    pub(super) async fn missing_extension(&self) -> Option<MissingExtension> {
        self.call.platform().windows.missing_extension().await.ok()?
    }

    /// Fails where real input would raise the desktop's consent dialog.
    pub(super) async fn check_real_input(&self) -> Result<()> {
        self.call.platform().input.name().await.map(drop)
    }

    pub(super) async fn send<R: Request>(&self, request: R) -> Result<R::Reply> {
        self.call.settings_files.refreshed().await?;
        let (target, body) = (request.path_and_query()?, request.body()?.unwrap_or_default());
        let query = target.split_once('?').unwrap_or_default().1;
        let route = TABLE.iter().find(|it| (it.method, it.path) == (R::METHOD, R::PATH));
        let reply =
            route.ok_or_else(internal_error)?.answer(self.call.clone(), query, body.as_bytes());
        serde_json::from_slice(&reply.await?).map_err(|_| internal_error())
    }
}
