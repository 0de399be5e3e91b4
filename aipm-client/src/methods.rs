//! A method for each route, on the async client and on the blocking one.
//!
//! `Invoke`, `SetValue` and `SelectOption` have none: `act` does what they do.

use std::path::PathBuf;

use crate::api::*;
use crate::{Call, Client, Window};

macro_rules! methods {
    ($($methods:tt)*) => {
        methods_of!(Client: $($methods)*);
        #[cfg(feature = "blocking")]
        methods_of!(crate::blocking::Client: $($methods)*);
    };
}

macro_rules! methods_of {
    ($client:ty: $($(#[$doc:meta])* fn $name:ident($($argument:ident: $ty:ident),*) -> $request:ident;)*) => {
        impl $client {$(
            $(#[$doc])*
            #[doc = concat!("\n\nSee [`", stringify!($request), "`] for the options.")]
            pub fn $name(&self, $($argument: input!($ty)),*) -> Call<'_, $request, Self> {
                Call { client: self, request: $request::new($($argument),*) }
            }
        )*}
    };
}

methods! {
    /// Whether a process is running.
    fn check_process() -> CheckProcess;
    /// The busiest processes.
    fn list_processes() -> ListProcesses;
    /// The open windows, topmost first.
    fn list_windows() -> ListWindows;
    /// The commands under `aipm run`, and the panes of tmux, kitty and Konsole.
    fn list_terminals() -> ListTerminals;
    /// CPU, memory, GPU, disks, network and displays.
    fn system() -> GetSystem;
    /// Pinned and running apps.
    fn taskbar() -> GetTaskbar;
    /// The text inside a window.
    fn read_window(window: Window) -> ReadWindow;
    /// A window's elements, nested.
    fn tree(window: Window) -> GetTree;
    /// A window's elements by name and role.
    fn find(window: Window) -> Find;
    /// The element at a point of the screen.
    fn find_at(window: Window, x: i32, y: i32) -> FindAt;
    /// What happened lately.
    fn recent_events() -> RecentEvents;
    /// Whether a file exists, its size, and who is writing it.
    fn check_file(path: PathBuf) -> CheckFile;

    /// Brings about an intent, with real input if need be.
    fn act(window: Window, intent: Intent) -> Act;
    /// Does a whole job: actions, waits and reads, in order.
    fn steps(window: Window, steps: StepList) -> Steps;
    /// Runs a job that was saved.
    fn run_job(name: String) -> RunJob;
    /// Types text or presses a key in a window.
    fn send_keys(window: Window) -> SendKeys;
    /// Drags with the real pointer.
    fn drag(window: Window, ends: DragEnds) -> Drag;
    /// Brings a window to the front.
    fn focus(window: Window) -> Focus;
    /// Closes, minimizes, maximizes, restores or moves a window.
    fn manage_window(window: Window, action: WindowAction) -> ManageWindow;
    /// Starts an installed app, and waits for its window.
    fn launch_app(app: String) -> LaunchApp;
    /// Reads the text on the clipboard, or with `text` replaces it.
    fn clipboard() -> Clipboard;

    /// What has worked and failed in an app.
    fn knowledge(app: String) -> GetKnowledge;
    /// Records how a task went.
    fn report_task(app: String) -> ReportTask;
    /// Records an action done by other means.
    fn report_action(app: String, action: String) -> ReportAction;
    /// The tokens saved so far.
    fn economy() -> GetEconomy;
    /// How actions have fared.
    fn action_stats() -> GetActionStats;
    /// The notes that agents left.
    fn read_notes() -> ReadNotes;
    /// Leaves a note for other agents.
    fn post_note(text: String) -> PostNote;

    /// The routes that already do something.
    fn find_routes(intent: String) -> FindRoutes;
    /// The latest requests.
    fn audit() -> GetAudit;
    /// The agents that have been calling.
    fn activity() -> GetActivity;
    /// Whether the ledger of actions is intact.
    fn verify_ledger() -> VerifyLedger;
}
