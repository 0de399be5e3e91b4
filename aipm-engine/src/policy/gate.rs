//! The one way to act: the person's permission, then the ledger, then the action, then its record.

use std::sync::Arc;
use std::time::Instant;

use aipm_client::{Error, Result, Window};

use super::settings::{SettingsFiles, begin_acting, only_for_the_person};
use super::window_choice::{self, Choice};
use crate::platform::{Owner, Permit, PermitIssuer};
use crate::store::{Action, Store};
use crate::ui::act::ActionContext;
use crate::ui::{Desktop, Rules};
use crate::util::blocking;

#[derive(Debug)]
pub(crate) struct Gate {
    /// Nothing acts without a permit, and no other part of the engine can make one.
    issuer: PermitIssuer,
    pub(super) desktop: Arc<Desktop>,
    pub(super) settings: Arc<SettingsFiles>,
    store: Arc<Store>,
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
        record: Action,
        window: &Window,
        action: impl FnOnce(ActionContext) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let settings = self.settings.latest();
        let choice = window_choice::to_act_on(&self.desktop, &settings, window).await;
        let record = record.in_app(choice.as_ref().ok().and_then(|choice| choice.window.app()));
        let window = match &choice {
            Ok(choice) => Ok(choice.window.clone()),
            // With actions off, naming another window would only lead to the denial.
            Err(error) if !error.is_denied() => {
                settings.check_may_act_anywhere().and(Err(error.clone()))
            }
            Err(error) => Err(error.clone()),
        };
        let check = || self.settings.check_may_act(window.as_ref().map_err(Error::clone)?);
        let in_window = |permit| async move {
            let Choice { window, all, .. } = choice?;
            let is_portal = window.owner.as_ref().is_some_and(Owner::is_portal);
            let context = ActionContext::new(self.desktop.clone(), permit, window, all);
            if is_portal && !context.is_file_chooser().await {
                return Err(only_for_the_person());
            }
            action(context).await
        };
        self.run(record, check, in_window).await
    }

    /// What every kind of action passes. `check` is made again whenever the settings change.
    pub(super) async fn run<T, F>(
        &self,
        record: Action,
        check: impl Fn() -> Result<()>,
        action: impl FnOnce(Permit) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let started = Instant::now();
        let mut changes = self.settings.changes();
        let check = || self.settings.latest().check_not_asking().and_then(|()| check());
        let (allowed, store, files) = (check(), self.store.clone(), self.settings.clone());
        let begin = move || match allowed.and_then(|()| begin_acting(&files.engine_dir)) {
            Ok(acting) => Ok((store.begin(record)?, acting)),
            Err(refusal) => {
                store.deny(record, &refusal);
                Err(refusal)
            }
        };
        let (entry, _acting) = blocking(begin).await?;

        let revoked = async {
            loop {
                // It cannot fail, since `self` holds the sender.
                let _ = changes.changed().await;
                check()?;
            }
        };
        let outcome = tokio::select! {
            biased;
            refusal = revoked => refusal,
            outcome = action(self.issuer.issue()) => outcome,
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
