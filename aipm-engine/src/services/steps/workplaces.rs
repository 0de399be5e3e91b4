//! The apps and terminals that a list will act in, which it takes before its first step.

use aipm_client::Window;
use aipm_client::api::StepRequest;

use crate::policy::Workplace;
use crate::policy::window_choice::{Choice, to_act_on};
use crate::services::state::Call;

/// What a step acts on.
#[derive(PartialEq)]
enum Need<'a> {
    App(&'a Window),
    /// Its terminal, if it has one that is typed into without the window.
    TerminalOrApp(&'a Window),
}

/// Each step comes with whether it names a window. A window that opens later is taken by the step
/// that needs it, and one that is not allowed by none.
pub(super) async fn of(
    call: &Call,
    home: &Window,
    steps: &[(StepRequest, bool)],
) -> Vec<Workplace> {
    let (mut needs, mut has_launched) = (Vec::new(), false);
    for (request, names_window) in steps {
        has_launched |= matches!(request, StepRequest::Launch(_));
        let window = |own| if *names_window { own } else { home };
        let of_step = match request {
            _ if has_launched && !names_window => continue,
            StepRequest::Act(act, _) => [Some(Need::App(window(&act.window))), None],
            // A key alone may be pressed for real, as a shortcut of the terminal's app.
            StepRequest::Keys(keys) => [
                Some(Need::TerminalOrApp(window(&keys.window))),
                keys.text.is_none().then(|| Need::App(window(&keys.window))),
            ],
            _ => continue,
        };
        for need in of_step.into_iter().flatten() {
            if !needs.contains(&need) {
                needs.push(need);
            }
        }
    }
    let mut places = Vec::new();
    for need in needs {
        places.extend(workplace(call, need).await);
    }
    places
}

async fn workplace(call: &Call, need: Need<'_>) -> Option<Workplace> {
    let (Need::App(wanted) | Need::TerminalOrApp(wanted)) = need;
    if let Need::TerminalOrApp(_) = need
        && let Some(terminal) = call.target(wanted).await.ok()?.typeable()
    {
        let windows = call.desktop.windows().await.unwrap_or_default();
        call.gate.check_may_type(terminal, &windows).ok()?;
        return Some(Workplace::terminal(terminal));
    }
    let Choice { window, all, .. } =
        to_act_on(&call.desktop, &call.settings(), wanted).await.ok()?;
    call.gate.workplace(&window, &all).await.ok()
}
