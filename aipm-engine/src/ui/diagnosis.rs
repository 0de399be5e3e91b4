//! What works on this desktop.

use aipm_client::Result;

use crate::platform::Platform;

/// One thing that the engine needs: how it has it, or why not and how to mend that.
#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) what: &'static str,
    pub(crate) outcome: Result<String>,
}

/// Windows, accessibility and real input, in that order. No app is called.
pub(crate) async fn diagnose(platform: &Platform) -> [Check; 3] {
    let (windows, accessibility, input) =
        tokio::join!(platform.windows.name(), platform.accessibility.name(), platform.input.name());
    [("windows", windows), ("accessibility", accessibility), ("real input", input)]
        .map(|(what, name)| Check { what, outcome: name.map(str::to_owned) })
}
