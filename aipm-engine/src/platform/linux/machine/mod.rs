//! The machine's load, hardware and taskbar.

mod gpu;
mod taskbar;

use aipm_client::api::System;
use async_trait::async_trait;
use desktop_session::Session;
use tracing::instrument;

use crate::platform::shared::load;
use crate::platform::shared::unix::cpu_load;
use crate::platform::system::Machine;

#[derive(Debug)]
pub(super) struct ThisMachine;

#[async_trait]
impl Machine for ThisMachine {
    #[instrument(level = "debug", name = "machine_status", skip_all)]
    async fn status(&self) -> System {
        load::status(cpu_load, gpu::all).await
    }

    #[instrument(level = "debug", skip_all)]
    async fn pinned_apps(&self) -> Vec<String> {
        taskbar::pinned_apps().await
    }

    fn desktop_variables(&self) -> Vec<(&'static str, String)> {
        let Ok(session) = Session::from_env().discover() else { return Vec::new() };
        session.variables().map(|(name, value)| (name, value.to_string_lossy().into())).collect()
    }
}
