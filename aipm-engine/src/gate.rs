//! The one way to act: the person's permission, then the ledger, then the action, then its record.

use std::time::Instant;

use aipm_client::{Error, Result};

use crate::desktop::{Window, Windows};
use crate::state::Call;
use crate::store::Attempt;
use crate::window_choice::{self, Choice};

/// Proof that an action on a window is allowed and on record. Whatever acts on the desktop asks for
/// one, and only [`perform`] makes them.
#[derive(Debug)]
pub(crate) struct Permit(Choice);

impl Permit {
    pub(crate) fn window(&self) -> &Window {
        &self.0.window
    }

    /// All windows, as they were when the action was allowed.
    pub(crate) fn windows(&self) -> &Windows {
        &self.0.all
    }
}

/// An action in the agent's own words, which are all that is stored of it.
#[derive(Debug)]
pub(crate) struct Wish<'a> {
    pub(crate) window: &'a aipm_client::Window,
    pub(crate) action: &'static str,
    pub(crate) role: Option<&'a str>,
    pub(crate) name: Option<&'a str>,
}

pub(crate) async fn perform<T, F>(
    call: &Call,
    wish: Wish<'_>,
    action: impl FnOnce(Permit) -> F,
) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let started = Instant::now();
    let choice = window_choice::to_act_on(call, wish.window).await;
    let attempt = Attempt {
        agent: call.agent.clone(),
        app: choice.as_ref().ok().and_then(|it| it.window.app()).map(str::to_owned),
        action: wish.action,
        role: wish.role.map(str::to_owned),
        name: wish.name.map(str::to_owned),
    };
    let settings = call.settings();
    let allowed = match choice {
        Ok(choice) => check_owner(call, &choice.window).map(|()| choice),
        // With actions off, mending the aim would only lead to the denial.
        Err(error) if !settings.actions_on() && !error.is_denied() => {
            settings.permits(None).and(Err(error))
        }
        Err(error) => Err(error),
    };
    let record = move |call: &Call| match allowed {
        Ok(choice) => Ok((Permit(choice), call.store.begin(attempt)?)),
        Err(refusal) => {
            call.store.deny(&attempt, &refusal);
            Err(refusal)
        }
    };
    let (permit, entry) = call.off_thread(record).await?;

    let outcome = action(permit).await;
    let ending = outcome.as_ref().map(drop).map_err(Error::kind);
    let finish = move |_: &Call| {
        entry.finish(ending, started.elapsed());
        Ok(())
    };
    call.off_thread(finish).await?;
    outcome
}

/// Whether the person allows actions in the app that really owns this window.
pub(crate) fn check_owner(call: &Call, window: &Window) -> Result<()> {
    let owner = window.owner.as_ref().filter(|owner| owner.verified);
    call.settings().permits(owner.map(|owner| owner.app.as_str()))
}
