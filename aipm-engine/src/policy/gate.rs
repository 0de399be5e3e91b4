//! The one way to act: the person's permission, the agent's turn, the ledger, the action and its record.

use std::sync::Arc;
use std::time::Instant;

use aipm_client::{self as api, Error, ErrorKind, Result};
use tokio::sync::Notify;

use super::lent_dialogs::hosts_of;
use super::settings::{APP_TO_ALLOW, SettingsFiles, begin_acting, only_for_the_person};
use super::turns::Came;
use super::window_choice::{self, Choice};
use super::{Claimant, Turn, Workplace};
use crate::platform::{Owner, Permit, PermitIssuer, Window};
use crate::store::{Action, Store};
use crate::ui::act::ActionContext;
use crate::ui::{Desktop, Rules, Windows};
use crate::util::blocking;

#[derive(Debug)]
pub(crate) struct Gate {
    /// Nothing acts without a permit, and no other part of the engine can make one.
    issuer: PermitIssuer,
    pub(super) desktop: Arc<Desktop>,
    pub(super) settings: Arc<SettingsFiles>,
    store: Arc<Store>,
    denials: Notify,
}

/// A window, and the windows of other programs that it is a dialog of.
#[derive(Clone, Debug)]
struct Scope {
    window: Window,
    /// The nearest first.
    hosts: Vec<Window>,
}

impl Scope {
    /// The window of the app whose job this is.
    fn outermost(&self) -> &Window {
        self.hosts.last().unwrap_or(&self.window)
    }
}

impl Gate {
    pub(crate) fn new(
        issuer: PermitIssuer,
        desktop: Arc<Desktop>,
        settings: Arc<SettingsFiles>,
        store: Arc<Store>,
    ) -> Self {
        Self { issuer, desktop, settings, store, denials: Notify::new() }
    }

    /// Returns once the ledger has a denial that it had not at the last return.
    pub(crate) async fn denied(&self) {
        self.denials.notified().await;
    }

    /// Where an action in this window takes its turn. It fails if the action is not allowed.
    pub(crate) async fn workplace(&self, window: &Window, all: &Windows) -> Result<Workplace> {
        let scope = self.scope(window, all).await;
        self.check_scope(&scope).map(|()| Workplace::app_of(scope.outermost()))
    }

    /// Runs an action if it is allowed and on record, and stops it if it ceases to be allowed.
    pub(crate) async fn perform<T, F>(
        &self,
        turn: &Turn,
        record: Action,
        wanted: &api::Window,
        action: impl FnOnce(ActionContext) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let mut chosen = self.choose(wanted).await;
        while let Ok((_, scope)) = &chosen
            && self.check_scope(scope).is_ok()
            && self.take_turn(turn, scope, &record).await? == Came::AfterWaiting
        {
            chosen = self.choose(wanted).await;
        }
        let scope = chosen.as_ref().map(|(_, scope)| scope.clone()).map_err(Error::clone);
        let record = record.in_app(scope.as_ref().ok().and_then(|scope| scope.window.app()));
        let check = || self.check_scope(scope.as_ref().map_err(Error::clone)?);
        let in_window = |permit| async move {
            let (all, Scope { window, hosts }) = chosen?;
            let is_portal = window.owner.as_ref().is_some_and(Owner::is_portal);
            let context = ActionContext::new(self.desktop.clone(), permit, window, all);
            if is_portal && hosts.is_empty() && !context.is_file_chooser().await
                || context.is_shell_asking_for_password().await?
            {
                return Err(only_for_the_person());
            }
            action(context).await
        };
        self.run(record, check, in_window).await
    }

    async fn take_turn(&self, turn: &Turn, scope: &Scope, record: &Action) -> Result<Came> {
        let came = turn.take(Claimant::Action, &[Workplace::app_of(scope.outermost())]).await;
        // After a handover the same action is sent again.
        if let Some(busy) = came.as_ref().err().filter(|it| it.kind() == ErrorKind::AppBusy) {
            self.store.note_step(&record.clone().in_app(scope.window.app()), Some(busy));
        }
        came
    }

    async fn choose(&self, wanted: &api::Window) -> Result<(Windows, Scope)> {
        let settings = self.settings.latest();
        match window_choice::to_act_on(&self.desktop, &settings, wanted).await {
            Ok(Choice { window, all, .. }) => {
                let scope = self.scope(&window, &all).await;
                Ok((all, scope))
            }
            // With actions off, naming another window would only lead to the denial.
            Err(error) if !error.is_denied() => settings.check_may_act_anywhere().and(Err(error)),
            Err(error) => Err(error),
        }
    }

    async fn scope(&self, window: &Window, all: &Windows) -> Scope {
        let hosts = hosts_of(&self.desktop, &self.settings.latest(), window, all).await;
        Scope { window: window.clone(), hosts }
    }

    /// One allowed app among them is enough. A refusal asks for the app whose job this is.
    fn check_scope(&self, Scope { window, hosts }: &Scope) -> Result<()> {
        let own = self.settings.check_may_act(window);
        let owner = window.owner.as_ref();
        let is_hidden = owner.is_some_and(|owner| self.settings.hidden_as(owner).is_some());
        hosts.iter().fold(own, |verdict, host| match verdict {
            Err(refusal) if refusal.details().contains_key(APP_TO_ALLOW) && !is_hidden => {
                self.settings.check_may_act(host)
            }
            verdict => verdict,
        })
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
                // The person is asked about the name that the ledger has.
                let record = match refusal.details().get(APP_TO_ALLOW) {
                    Some(app) => record.in_app(app.as_str()),
                    None => record,
                };
                store.deny(record, &refusal);
                Err(refusal)
            }
        };
        let (entry, _acting) = blocking(begin).await.map_err(|refusal| self.announce(refusal))?;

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

    fn announce(&self, refusal: Error) -> Error {
        if refusal.kind() == ErrorKind::ActionDenied {
            self.denials.notify_one();
        }
        if !refusal.details().contains_key(APP_TO_ALLOW) {
            return refusal;
        }
        let wait = "A notification may be asking them too: wait for `allowed` with this `app`.";
        let advice = format!("{} {wait}", refusal.advice());
        refusal.with_next_action(advice)
    }
}
