//! What works on this desktop.

use std::sync::Arc;

use aipm_client::Result;

use super::session::Session;
use super::{Desktop, in_time, input, no_window_system};
use crate::ids::Counter;

/// One thing that the engine needs: how it has it, or why not and how to mend that.
#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) what: &'static str,
    pub(crate) outcome: Result<String>,
}

/// Tries the desktop of this process's environment.
pub(crate) async fn diagnose() -> Vec<Check> {
    Desktop::new(Arc::new(Counter::in_memory())).checks().await.into()
}

/// The variables that lead a server to this desktop.
pub(crate) async fn variables() -> Vec<(&'static str, String)> {
    Session::find().await.map(|session| session.variables()).unwrap_or_default()
}

impl Desktop {
    /// Windows, accessibility and real input, in that order. No app is called.
    pub(crate) async fn checks(&self) -> [Check; 3] {
        let windows = async {
            let name = self.ask(|system| system.windows().map(|_| system.name())).await?;
            Ok(name.unwrap_or("the accessibility bus alone, without places or order").to_owned())
        };
        let accessibility = async { self.bus().await.map(|_| "AT-SPI".to_owned()) };
        let real_input = async {
            let link = self.link().await?;
            let system = link.system.ok_or_else(|| no_window_system("make real input"))?;
            in_time(move || input::probe(&link.session, &*system)).await.map(str::to_owned)
        };
        let (windows, accessibility, real_input) = tokio::join!(windows, accessibility, real_input);
        [
            Check { what: "windows", outcome: windows },
            Check { what: "accessibility", outcome: accessibility },
            Check { what: "real input", outcome: real_input },
        ]
    }
}
