//! The twelve jobs: how each is set up, what the person asks, and how the outcome is checked.
//!
//! Nothing here depends on who does the job. A change to a job makes old figures incomparable.

mod native;
mod terminal;
mod web;

use std::thread::sleep;
use std::time::Duration;

use e2e::{App, Desktop, Process};

pub(crate) struct Job {
    pub(crate) name: &'static str,
    /// All that the agent is told.
    pub(crate) goal: &'static str,
    /// What any agent could write by itself, such as a formula or a command.
    pub(crate) common_knowledge: &'static [&'static str],
    /// What a reply must have shown, so that the agent can answer.
    pub(crate) answer: &'static str,
    pub(crate) set_up: fn(&mut Scene),
    /// Asks the files, the web server or the window manager, never the tool.
    pub(crate) is_done: fn(&Scene) -> bool,
}

impl Job {
    /// An app may still be writing its file.
    pub(crate) fn comes_to_be_done(&self, scene: &Scene) -> bool {
        (0..50).any(|_| {
            sleep(Duration::from_millis(200));
            (self.is_done)(scene)
        })
    }
}

pub(crate) fn all() -> impl Iterator<Item = &'static Job> {
    web::JOBS.iter().chain(&native::JOBS).chain(&terminal::JOBS)
}

/// A new desktop, and what a job has started on it.
pub(crate) struct Scene {
    apps: Vec<App>,
    web_server: Option<Process>,
    pub(crate) desktop: Desktop,
}

impl Scene {
    pub(crate) fn on(mut desktop: Desktop) -> Self {
        desktop.set("ACCESSIBILITY_ENABLED", "1").set("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1");
        Self { apps: Vec::new(), web_server: None, desktop }
    }

    /// Starts an app, and gives it time to finish starting.
    fn open(&mut self, argv: &[&str], title: &str) {
        self.apps.push(self.desktop.open(argv, title));
        sleep(Duration::from_secs(4));
    }

    /// Writes a file below the home folder, and returns its path.
    fn write(&self, path: &str, contents: &str) -> String {
        self.desktop.write(&format!("home/{path}"), contents).display().to_string()
    }

    /// A file below the home folder, or nothing.
    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.desktop.path("home").join(path)).unwrap_or_default()
    }
}
