//! What the routes share.

use std::fs::File;
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex};

use aipm_client::Result;
use tokio::sync::Semaphore;

use crate::audit::Audit;
use crate::controls::{Controls, Settings};
use crate::cursors::Cursors;
use crate::desktop::processes::CpuMeter;
use crate::desktop::{Desktop, Windows};
use crate::ids::Counter;
use crate::lane::Lane;
use crate::observer::{Events, Files, ProcessWatch};
use crate::store::Store;
use crate::sync::blocking;

pub(crate) const MOST_WAITS: usize = 256;

#[derive(Debug)]
pub(crate) struct State {
    pub(crate) controls: Controls,
    pub(crate) store: Store,
    pub(crate) audit: Audit,
    pub(crate) desktop: Desktop,
    pub(crate) events: Events,
    pub(crate) files: Files,
    pub(crate) process_watch: ProcessWatch,
    /// For reading the table of processes.
    pub(crate) process_lane: Lane,
    pub(crate) cpu: Mutex<CpuMeter>,
    pub(crate) cursors: Cursors,
    pub(crate) waits: Semaphore,
}

impl State {
    pub(crate) fn new(data_dir: &Path, lock_file: &Arc<File>) -> Self {
        let [elements, events, cursors] = Counter::all_in(lock_file);
        Self {
            controls: Controls::new(data_dir),
            store: Store::open(data_dir),
            audit: Audit::default(),
            desktop: Desktop::new(Arc::new(elements)),
            events: Events::new(events),
            files: Files::default(),
            process_watch: ProcessWatch::default(),
            process_lane: Lane::start("aipm-processes"),
            cpu: Mutex::default(),
            cursors: Cursors::new(cursors),
            waits: Semaphore::new(MOST_WAITS),
        }
    }
}

/// One request's view of the engine.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) state: Arc<State>,
    /// Who is calling, by their own account. It is for logs, never for permission.
    pub(crate) agent: String,
}

impl Call {
    /// The person's settings at this moment, so that a change reaches open waits too.
    pub(crate) fn settings(&self) -> Arc<Settings> {
        self.controls.current()
    }

    pub(crate) async fn windows(&self) -> Result<Windows> {
        self.desktop.windows(&self.settings()).await
    }

    /// Runs blocking work that needs the engine.
    pub(crate) async fn off_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let call = self.clone();
        blocking(move || work(&call)).await
    }

    /// Goes with every "there is none", whatever was asked, so that it gives nothing away.
    pub(crate) fn hidden_note(&self) -> Option<String> {
        (!self.settings().hidden.is_empty())
            .then(|| "Apps that the person hid are left out.".to_owned())
    }
}

impl Deref for Call {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}
