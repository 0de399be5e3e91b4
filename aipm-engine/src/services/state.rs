//! What all requests share.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use aipm_client::api::{EventList, OnProgress, RecentEvents};
use aipm_client::{Cursor, Pid, Result, Window};
use tokio::sync::Semaphore;

use super::glances::Glances;
use super::secrets::UsedSecrets;
use crate::observer::{Observer, ProcessReader, RequestLog};
use crate::platform::{PermitIssuer, Platform, Process, Processes, Terminal};
use crate::policy::settings::persons_folder;
use crate::policy::terminal_choice::{self, Target};
use crate::policy::window_choice::{self, Reading};
use crate::policy::{
    Gate, NotificationWatch, Settings, SettingsFiles, Turn, Turns, withholds_event,
};
use crate::store::waiting::OpenWaits;
use crate::store::{Counter, Jobs, Store};
use crate::terminal::{Cursors, Echoes, Fingerprint, LastTyped, Places, ReportedEnds};
use crate::ui::{Desktop, InputTurn, Rules, SeenTree};
use crate::util::blocking;

pub(super) const MAX_WAITS: usize = 256;

#[derive(Debug)]
pub(crate) struct State {
    pub(crate) settings_files: Arc<SettingsFiles>,
    pub(crate) store: Arc<Store>,
    pub(crate) requests: RequestLog,
    pub(crate) observer: Observer,
    pub(crate) notifications: NotificationWatch,
    pub(crate) processes: Arc<ProcessReader>,
    pub(crate) desktop: Arc<Desktop>,
    pub(crate) gate: Gate,
    pub(crate) turns: Arc<Turns>,
    pub(crate) secrets: UsedSecrets,
    pub(super) jobs: Jobs,
    pub(super) text_cursors: Cursors<Fingerprint>,
    pub(super) terminal_cursors: Cursors<Places>,
    pub(super) last_typed: LastTyped,
    pub(super) reported_ends: ReportedEnds,
    pub(super) tree_cursors: Cursors<SeenTree>,
    pub(super) echoes: Echoes,
    pub(super) glances: Glances,
    pub(super) waits: Semaphore,
    pub(super) open_waits: OpenWaits,
}

impl State {
    pub(crate) fn new(
        (platform, issuer): (Platform, PermitIssuer),
        data_dir: &Path,
        [element_ids, event_ids, cursor_ids]: [Counter; 3],
    ) -> Self {
        let settings_files = Arc::new(SettingsFiles::open(data_dir));
        let store = Store::open(data_dir);
        let processes = Arc::new(ProcessReader::new(platform.processes.clone()));
        let notifications =
            NotificationWatch::new(platform.notifications.clone(), settings_files.clone());
        let desktop = Arc::new(Desktop::new(platform, settings_files.clone(), element_ids));
        let cursor_ids = Arc::new(cursor_ids);
        Self {
            gate: Gate::new(issuer, desktop.clone(), settings_files.clone(), store.clone()),
            observer: Observer::new(desktop.clone(), processes.clone(), event_ids),
            turns: Turns::new(data_dir),
            requests: RequestLog::default(),
            secrets: UsedSecrets::new(data_dir, desktop.secret_masks()),
            // A private desktop's own folder may not outlast it.
            jobs: Jobs::in_folder(&persons_folder(data_dir)),
            text_cursors: Cursors::new(cursor_ids.clone()),
            terminal_cursors: Cursors::new(cursor_ids.clone()),
            last_typed: LastTyped::default(),
            reported_ends: ReportedEnds::default(),
            tree_cursors: Cursors::new(cursor_ids),
            echoes: Echoes::default(),
            glances: Glances::default(),
            waits: Semaphore::new(MAX_WAITS),
            open_waits: OpenWaits::new(data_dir),
            notifications,
            settings_files,
            store,
            processes,
            desktop,
        }
    }

    pub(crate) fn platform(&self) -> &Platform {
        &self.desktop.platform
    }

    pub(crate) fn count_open_waits(&self) -> usize {
        MAX_WAITS - self.waits.available_permits()
    }

    /// What the engine does unasked. It never returns.
    pub(crate) async fn run(&self) {
        // Without a desktop there is nothing to put back.
        let _ = tokio::join!(
            self.desktop.platform.input.recover(),
            self.desktop.platform.terminals.collect_ended(),
            self.observer.run(),
            self.notifications.follow(&self.observer.events)
        );
    }
}

/// One request's view of the engine.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) state: Arc<State>,
    /// Who is calling, by their own account. It is for logs, never for permission.
    pub(crate) agent: String,
    pub(super) turn: Arc<Turn>,
    /// The turn at the keyboard that the steps of a list share.
    pub(super) list_turn: Option<Arc<InputTurn>>,
    /// A step's name for its element as it was written, without the values that no record keeps.
    pub(super) written_name: Option<String>,
    /// Set if the caller follows a list of steps as it goes.
    pub(crate) on_progress: Option<OnProgress>,
}

impl Call {
    pub(crate) fn new(state: Arc<State>, agent: String) -> Self {
        Self {
            turn: Arc::new(state.turns.join(&agent)),
            state,
            agent,
            list_turn: None,
            written_name: None,
            on_progress: None,
        }
    }

    /// The server reads the settings when a request begins, and again while it stays open.
    pub(crate) fn settings(&self) -> Arc<Settings> {
        self.settings_files.latest()
    }

    pub(super) async fn window_to_read(&self, wanted: &Window) -> Result<Reading> {
        let choice = window_choice::choose(&self.desktop, &self.settings(), wanted).await?;
        window_choice::open(&self.desktop, wanted, choice).await
    }

    /// A window with the terminals behind it, or a terminal that has no window.
    pub(super) async fn target(&self, wanted: &Window) -> Result<Target> {
        terminal_choice::choose(&self.desktop, &self.settings_files, wanted).await
    }

    /// Whether a run began after a cursor of either kind was given, so that all its lines are new.
    pub(super) fn began_after(&self, terminal: &Terminal, cursor: &Cursor) -> bool {
        let given = self.terminal_cursors.given_at(cursor).or(self.text_cursors.given_at(cursor));
        given.is_some_and(|given| terminal.began_after(given))
    }

    /// Whether agents may know of a process. It blocks.
    pub(super) fn is_visible(&self, processes: &dyn Processes, process: &Process) -> bool {
        let settings = self.settings();
        let is_shown = |owner| self.settings_files.hidden_as(&owner).is_none();
        // Its names are enough to tell a password manager, and its owner costs more to find.
        !process.names.iter().any(|name| settings.hides(name))
            && (settings.hidden.is_empty() || processes.owner(process.pid).is_some_and(is_shown))
    }

    /// The process with this pid, unless it has ended or is hidden. It blocks.
    pub(crate) fn visible_process(&self, pid: Pid) -> Option<Process> {
        let processes = &*self.desktop.platform.processes;
        processes.among(&[pid]).ok()?.pop().filter(|it| self.is_visible(processes, it))
    }

    /// The events that agents may know of.
    pub(crate) fn visible_events(&self, request: &RecentEvents) -> EventList {
        let files = &self.settings_files;
        self.observer.events.list(request, |event, owner| withholds_event(files, event, owner))
    }

    /// Runs blocking work that needs the engine.
    pub(crate) async fn off_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let call = self.clone();
        blocking(move || work(&call)).await
    }
}

impl Deref for Call {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}
