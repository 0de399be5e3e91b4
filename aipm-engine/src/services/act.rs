//! The seven actions.

use std::sync::Arc;

use aipm_client::api::{
    Act, Done, Drag, Focus, Intent, Invoke, Mechanism, Modifiers, SelectOption, SendKeys, SetValue,
    TreeFormat,
};
use aipm_client::{Result, Window};

use super::keys::Keys;
use super::state::Call;
use super::terminal_input::TerminalInput;
use crate::model::Chord;
use crate::platform::{Button, HeldKeys, Press};
use crate::policy::ActionRequest;
use crate::ui::act::{ActionContext, ElementAction, ElementQuery, Observation, Typing};

/// The format in which an action's effect is wanted, if it is.
macro_rules! observing {
    ($request:expr) => {
        $request.observe_format.or($request.observe.filter(|&it| it).map(|_| TreeFormat::Json))
    };
}

pub(crate) async fn by_intent(call: Call, request: Act) -> Result<Done> {
    carry_out(call, request, false).await
}

pub(super) async fn as_step(call: Call, request: Act) -> Result<Done> {
    carry_out(call, request, true).await
}

async fn carry_out(call: Call, request: Act, is_step: bool) -> Result<Done> {
    let (call, observe) = (&call, observing!(request));
    let action = action_of(&request)?;
    let query = element_of(&request).map(|query| ElementQuery { is_step, ..query });
    let on_window = ActionRequest::new(&call.agent, &request.window, action.name());
    let mut done = match (query, request.point, action) {
        (Some(query), ..) => on_element(call, &request.window, query, action, observe).await?,
        (_, Some(point), _) => {
            let at_point = move |context: Arc<ActionContext>| async move {
                let typing = match action {
                    ElementAction::Type(it) => Some(Keys::new(Some(it.text), it.key, it.confirm)?),
                    _ => None,
                };
                context.act_at(point, action).await?;
                context.note_input().await;
                if let Some(keys) = typing {
                    keys.send(call, &context).await?;
                }
                Ok(make!(Done { mechanism: Mechanism::RealInput }))
            };
            run(call, on_window, observe, at_point).await?
        }
        (.., ElementAction::Scroll(Some(direction))) => {
            let scroll =
                move |it: Arc<ActionContext>| async move { it.scroll_window(direction).await };
            run(call, on_window, observe, scroll).await?
        }
        _ => run(call, on_window, observe, focus_window).await?,
    };
    done.key_effect_verified = request.key.as_ref().map(|_| false);
    done.verified = request.confirm.filter(|&it| !it);
    Ok(done)
}

/// Also refuses a request that lacks what its intent needs.
pub(super) fn action_of(request: &Act) -> Result<ElementAction<'_>> {
    request.check_complete()?;
    let held = HeldKeys {
        ctrl: matches!(request.modifiers, Some(Modifiers::Ctrl | Modifiers::CtrlShift)),
        shift: matches!(request.modifiers, Some(Modifiers::Shift | Modifiers::CtrlShift)),
    };
    let press = Press { held, ..Press::default() };
    Ok(match request.intent {
        Intent::Type => ElementAction::Type(Typing {
            text: request.text.as_deref().unwrap_or_default(),
            key: request.key.as_deref().map(Chord::parse).transpose()?,
            confirm: request.confirm != Some(false),
        }),
        Intent::Select => ElementAction::Select(request.option.as_deref().unwrap_or_default()),
        Intent::DoubleClick => ElementAction::Press(Press { twice: true, ..press }),
        Intent::RightClick => ElementAction::Press(Press { button: Button::Secondary, ..press }),
        Intent::Hover => ElementAction::Hover,
        Intent::Check | Intent::Uncheck => ElementAction::Check(request.intent == Intent::Check),
        Intent::Expand | Intent::Collapse => {
            ElementAction::Expand(request.intent == Intent::Expand)
        }
        Intent::Focus => ElementAction::Focus,
        Intent::Scroll => ElementAction::Scroll(request.direction),
        _ if request.modifiers.is_some() => ElementAction::Press(press),
        _ => ElementAction::Click,
    })
}

/// `None` for an action on a point, or on the window as a whole.
pub(super) fn element_of(request: &Act) -> Option<ElementQuery<'_>> {
    let (element, role) = (request.element.as_ref(), request.role.as_deref());
    let query = ElementQuery {
        element,
        role,
        within: request.within.as_deref(),
        by_intent: true,
        is_step: false,
    };
    (element.is_some() || role.is_some()).then_some(query)
}

pub(crate) async fn invoke(call: Call, request: Invoke) -> Result<Done> {
    let query = ElementQuery::of(&request.element);
    on_element(&call, &request.window, query, ElementAction::Click, observing!(request)).await
}

pub(crate) async fn set_value(call: Call, request: SetValue) -> Result<Done> {
    let action = ElementAction::Type(Typing::of(&request.value));
    let query = ElementQuery::of(&request.element);
    on_element(&call, &request.window, query, action, observing!(request)).await
}

pub(crate) async fn select_option(call: Call, request: SelectOption) -> Result<Done> {
    let (query, action) =
        (ElementQuery::of(&request.element), ElementAction::Select(&request.option));
    on_element(&call, &request.window, query, action, observing!(request)).await
}

pub(crate) async fn send_keys(call: Call, request: SendKeys) -> Result<Done> {
    let (call, keys) = (&call, Keys::of(&request)?);
    let mut done = make!(Done {
        key_effect_verified: request.key.as_ref().map(|_| false),
        verified: request.confirm.filter(|&it| !it),
    });
    if let Some(terminal) = TerminalInput::find(call, &request.window, &keys).await? {
        done.observed = terminal.send(call, keys, observing!(request).is_some()).await?;
        done.ok = true;
        return Ok(done);
    }
    let action = move |context: Arc<ActionContext>| async move {
        keys.send(call, &context).await.map(|()| done)
    };
    let on_window = ActionRequest::new(&call.agent, &request.window, "send_keys");
    run(call, on_window, observing!(request), action).await
}

pub(crate) async fn drag(call: Call, request: Drag) -> Result<Done> {
    const NOTE: &str = "The pointer made the drag; only the app knows whether it took the drop.";
    let steps = request.steps.unwrap_or(Drag::DEFAULT_STEPS);
    let hold = request.hold.unwrap_or(Drag::DEFAULT_HOLD);
    let action = move |context: Arc<ActionContext>| async move {
        context.drag(request.ends, steps, hold).await?;
        context.note_input().await;
        Ok(make!(Done { note: NOTE.to_owned() }))
    };
    run(
        &call,
        ActionRequest::new(&call.agent, &request.window, "drag"),
        observing!(request),
        action,
    )
    .await
}

pub(crate) async fn focus(call: Call, request: Focus) -> Result<Done> {
    let on_window = ActionRequest::new(&call.agent, &request.window, "focus");
    run(&call, on_window, observing!(request), focus_window).await
}

async fn focus_window(context: Arc<ActionContext>) -> Result<Done> {
    context.focus().await.map(|()| Done::default())
}

async fn on_element(
    call: &Call,
    window: &Window,
    query: ElementQuery<'_>,
    action: ElementAction<'_>,
    observe: Option<TreeFormat>,
) -> Result<Done> {
    let (agent, role, name) = (&*call.agent, query.role, query.name());
    let request = ActionRequest { agent, window, action: action.name(), role, name };
    let perform =
        move |context: Arc<ActionContext>| async move { context.perform(query, action).await };
    run(call, request, observe, perform).await
}

/// The ledger has the action's outcome before its effect is observed.
async fn run<F>(
    call: &Call,
    request: ActionRequest<'_>,
    observe: Option<TreeFormat>,
    action: impl FnOnce(Arc<ActionContext>) -> F,
) -> Result<Done>
where
    F: Future<Output = Result<Done>>,
{
    let observed_action = |context| async move {
        let context = Arc::new(context);
        let observation =
            if observe.is_some() { Some(Observation::begin(&context).await?) } else { None };
        Ok((action(context).await?, observation))
    };
    let (mut done, observation) = call.gate.perform(request, observed_action).await?;
    done.ok = true;
    if let Some((observation, format)) = observation.zip(observe) {
        done.observed = Some(observation.finish(format).await);
    }
    Ok(done)
}
