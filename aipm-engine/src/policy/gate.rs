//! The one way to act: the person's permission, then the ledger, then the action, then its record.

use std::sync::Arc;
use std::time::Instant;

use aipm_client::{Error, Result, Window};

use super::settings::SettingsFiles;
use super::window_choice::{self, Choice};
use crate::platform::PermitIssuer;
use crate::store::{Attempt, Store};
use crate::ui::act::ActionContext;
use crate::ui::{Desktop, Rules};
use crate::util::sync::blocking;

#[derive(Debug)]
pub(crate) struct Gate {
    /// Nothing acts without a permit, and no other part of the engine can make one.
    issuer: PermitIssuer,
    desktop: Arc<Desktop>,
    settings: Arc<SettingsFiles>,
    store: Arc<Store>,
}

/// An action in the agent's own words, which are all that is stored of it.
#[derive(Debug)]
pub(crate) struct ActionRequest<'a> {
    pub(crate) agent: &'a str,
    pub(crate) window: &'a Window,
    pub(crate) action: &'static str,
    pub(crate) role: Option<&'a str>,
    pub(crate) name: Option<&'a str>,
}

impl<'a> ActionRequest<'a> {
    /// An action on a window as a whole.
    pub(crate) fn new(agent: &'a str, window: &'a Window, action: &'static str) -> Self {
        Self { agent, window, action, role: None, name: None }
    }
}

impl Gate {
    pub(crate) fn new(
        issuer: PermitIssuer,
        desktop: Arc<Desktop>,
        settings: Arc<SettingsFiles>,
        store: Arc<Store>,
    ) -> Self {
        Self { issuer, desktop, settings, store }
    }

    /// Runs an action if it is allowed and on record, and stops it if it ceases to be allowed.
    pub(crate) async fn perform<T, F>(
        &self,
        request: ActionRequest<'_>,
        action: impl FnOnce(ActionContext) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let started = Instant::now();
        let mut changes = self.settings.changes();
        let settings = self.settings.latest();
        let choice = window_choice::to_act_on(&self.desktop, &settings, request.window).await;
        let attempt = Attempt {
            agent: request.agent.to_owned(),
            app: choice.as_ref().ok().and_then(|it| it.window.app()).map(str::to_owned),
            action: request.action,
            role: request.role.map(str::to_owned),
            name: request.name.map(str::to_owned),
        };
        let allowed = match choice {
            Ok(choice) => self.settings.check_may_act(&choice.window).map(|()| choice),
            // With actions off, naming another window would only lead to the denial.
            Err(error) if !error.is_denied() => settings.check_actions_on().and(Err(error)),
            Err(error) => Err(error),
        };
        let store = self.store.clone();
        let record = move || match allowed {
            Ok(choice) => Ok((choice, store.begin(attempt)?)),
            Err(refusal) => {
                store.deny(&attempt, &refusal);
                Err(refusal)
            }
        };
        let (Choice { window, all, .. }, entry) = blocking(record).await?;

        let context =
            ActionContext::new(self.desktop.clone(), self.issuer.issue(), window.clone(), all);
        let revoked = async {
            loop {
                // It cannot fail, since `self` holds the sender.
                let _ = changes.changed().await;
                self.settings.check_may_act(&window)?;
            }
        };
        let outcome = tokio::select! {
            biased;
            refusal = revoked => refusal,
            outcome = action(context) => outcome,
        };
        let ending = outcome.as_ref().map(drop).map_err(Error::kind);
        let finish = move || {
            entry.finish(ending, started.elapsed());
            Ok(())
        };
        blocking(finish).await?;
        outcome
    }
}
