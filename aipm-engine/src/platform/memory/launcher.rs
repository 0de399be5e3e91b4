//! Starting an app in memory. A test opens its window, before the call `start`.

use aipm_client::{Pid, Result};
use async_trait::async_trait;

use super::desktop::Memory;
use crate::platform::Permit;
use crate::platform::launcher::{Document, InstalledApp, Launcher, StartedApp};

#[async_trait]
impl Launcher for Memory {
    async fn installed(&self) -> Result<Vec<InstalledApp>> {
        Ok(self.world().installed.clone())
    }

    async fn start(
        &self,
        _: &Permit,
        app: &InstalledApp,
        document: Option<&Document>,
    ) -> Result<Box<dyn StartedApp>> {
        self.enter("start").log.push(format!("start {} {document:?}", app.id));
        Ok(Box::new(self.clone()))
    }
}

impl StartedApp for Memory {
    fn includes(&self, _: Pid) -> bool {
        false
    }

    fn succeeded(&mut self) -> Option<bool> {
        self.world().launch_succeeds
    }
}
