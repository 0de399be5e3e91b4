//! What works here, and how to mend the rest.

use aipm_client::api::{Executor, Warning};

use super::state::Call;
use crate::ui::diagnose;

const RESTART: &str = "If the task needs one, ask the person to restart it.";
const TURN_ON: &str = "To act, ask the person to run `aipm actions on` and `aipm allow APP`.";
const VERIFY: &str = "Check the effect of each action. `aipm selftest` shows what works here.";

/// The ways in which the engine can act, and what an agent should know before it starts.
pub(crate) async fn examine(call: &Call) -> (Executor, Vec<Warning>) {
    let mut warnings = Vec::new();
    let mut warn = |code: &str, message: &str, next_action: &str| {
        warnings.push(make!(Warning { code, message, next_action }));
    };
    let checks = diagnose(call.platform()).await;
    let [windows, accessibility, real_input] = checks.each_ref().map(|check| check.outcome.is_ok());
    // Without windows the rest fails for the same reason, and once is enough.
    for check in if windows { &checks[..] } else { &checks[..1] } {
        if let Err(error) = &check.outcome {
            warn(&format!("no_{}", check.what.replace(' ', "_")), error.message(), error.advice());
        }
    }
    if accessibility
        && let Ok(apps) = call.desktop.apps_to_restart().await
        && !apps.is_empty()
    {
        let message = "these apps started without accessibility, and cannot be read";
        warn("apps_need_restart", &format!("{message}: {apps:?}"), RESTART);
    }
    if call.settings().check_may_act_anywhere().is_err() {
        warn("actions_off", "reading works, but actions are off", TURN_ON);
    }
    if let Some(unproven) = call.platform().machine.unproven() {
        warn("experimental", unproven, VERIFY);
    }
    (make!(Executor { accessibility, real_input }), warnings)
}
