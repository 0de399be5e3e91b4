//! When a terminal may be typed into without its window.

use aipm_client::{Error, Result};

use super::gate::Gate;
use super::terminal_choice::{allowed_as, check_visible, showing_apps};
use super::{Claimant, Turn, Workplace};
use crate::platform::{Permit, Terminal, Window};
use crate::store::Action;
use crate::ui::{Rules, Windows};

const ACTION: &str = "send_keys";

impl Gate {
    /// Every app that shows the terminal must be allowed, since the keys reach them all.
    pub(crate) fn check_may_type(&self, terminal: &Terminal, windows: &Windows) -> Result<()> {
        check_visible(&self.settings, terminal)?;
        showing_apps(terminal, windows).into_iter().try_for_each(|app| match app {
            Some(_) => {
                self.settings.check_may_act(&Window { owner: app.cloned(), ..Window::default() })
            }
            None => self.settings.latest().permits(terminal.app()),
        })
    }

    pub(crate) async fn type_into<T, F>(
        &self,
        turn: &Turn,
        agent: &str,
        terminal: &Terminal,
        windows: &Windows,
        action: impl FnOnce(Permit) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        if self.check_may_type(terminal, windows).is_ok() {
            turn.take(Claimant::Action, &[Workplace::terminal(terminal)]).await?;
        }
        let record = Action::new(agent, ACTION).in_app(allowed_as(terminal, windows).as_deref());
        self.run(record, || self.check_may_type(terminal, windows), action).await
    }

    /// Writes a refusal to the ledger, and returns it.
    pub(crate) async fn refuse_typing<T>(&self, agent: &str, refusal: Error) -> Result<T> {
        let record = Action::new(agent, ACTION);
        self.run(record, || Err(refusal.clone()), |_| std::future::pending()).await
    }
}
