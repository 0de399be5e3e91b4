//! The event log, and all that feeds it.

use std::sync::Arc;

use super::files::FileWatch;
use super::processes::ProcessWatch;
use super::windows;
use super::{Events, ProcessReader};
use crate::store::Counter;
use crate::ui::Desktop;

#[derive(Debug)]
pub(crate) struct Observer {
    pub(crate) events: Arc<Events>,
    pub(crate) files: Arc<FileWatch>,
    pub(crate) processes: Arc<ProcessWatch>,
    desktop: Arc<Desktop>,
}

impl Observer {
    pub(crate) fn new(desktop: Arc<Desktop>, reader: Arc<ProcessReader>, ids: Counter) -> Self {
        let events = Arc::new(Events::new(ids));
        let files = Arc::new(FileWatch::new(events.clone()));
        let processes = Arc::new(ProcessWatch::new(reader, events.clone(), desktop.rules.clone()));
        Self { events, files, processes, desktop }
    }

    /// Never returns.
    pub(crate) async fn run(&self) {
        tokio::join!(
            self.processes.follow(),
            windows::follow(&self.desktop, &self.events),
            self.files.follow(&self.desktop.rules),
        );
    }
}
