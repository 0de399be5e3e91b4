//! Running a test again as a program of its own, for code that takes its desktop from the
//! environment.

use std::env;

use crate::{Process, Sandbox};

const MARK: &str = "E2E_RERUN";

/// Whether this process was started by [`Sandbox::rerun`].
pub fn is_rerun() -> bool {
    env::var_os(MARK).is_some()
}

impl Sandbox {
    /// Starts one test of this program in the sandbox. `test` is its full name.
    pub fn rerun(&self, test: &str) -> Process {
        let mut command = self.command(env::current_exe().unwrap());
        self.start(command.args(["--exact", test, "--nocapture"]).env(MARK, "1"))
    }
}

impl Process {
    /// Waits for a [`rerun`](Sandbox::rerun) test, which must exist and pass.
    #[track_caller]
    pub fn assert_passes(&mut self) {
        assert!(self.wait().success() && self.output().contains(" 1 passed"), "the test failed");
    }
}
