//! The seven actions.

use std::sync::Arc;

use aipm_client::api::{Act, Done, Drag, Focus, Intent, Invoke, SelectOption, SendKeys, SetValue};
use aipm_client::{Error, ErrorKind, Result, Window};

use super::echo::while_typing;
use super::state::Call;
use crate::platform::Chord;
use crate::policy::ActionRequest;
use crate::ui::act::{ActionContext, ElementAction, ElementQuery, Observation};

pub(super) async fn by_intent(call: Call, request: Act) -> Result<Done> {
    let action = match (request.intent, &request.text, &request.option) {
        (Intent::Type, Some(text), _) => ElementAction::Type(text),
        (Intent::Type, None, _) => {
            return Err(Error::new(ErrorKind::MissingText, "typing needs `text`"));
        }
        (Intent::Select, _, Some(option)) => ElementAction::Select(option),
        (Intent::Select, _, None) => {
            return Err(Error::new(ErrorKind::MissingOption, "selecting needs `option`"));
        }
        _ => ElementAction::Click,
    };
    let (element, role) = (request.element.as_ref(), request.role.as_deref());
    if element.is_none() && role.is_none() {
        let message = "`element_index`, `name_contains` or `role` is required";
        return Err(Error::new(ErrorKind::InvalidParams, message));
    }
    let query = ElementQuery { element, role, by_intent: true };
    on_element(&call, &request.window, query, action, request.observe).await
}

pub(super) async fn invoke(call: Call, request: Invoke) -> Result<Done> {
    let query = ElementQuery::of(&request.element);
    on_element(&call, &request.window, query, ElementAction::Click, request.observe).await
}

pub(super) async fn set_value(call: Call, request: SetValue) -> Result<Done> {
    let (query, action) = (ElementQuery::of(&request.element), ElementAction::Type(&request.value));
    on_element(&call, &request.window, query, action, request.observe).await
}

pub(super) async fn select_option(call: Call, request: SelectOption) -> Result<Done> {
    let (query, action) =
        (ElementQuery::of(&request.element), ElementAction::Select(&request.option));
    on_element(&call, &request.window, query, action, request.observe).await
}

pub(super) async fn send_keys(call: Call, request: SendKeys) -> Result<Done> {
    let key = request.key.as_deref().map(Chord::parse).transpose()?;
    let text =
        request.text.as_deref().map(|text| Ok((text, Chord::typing(text, false)?))).transpose()?;
    let (call, typed) = (&call, request.text.as_deref());
    let action = move |context: Arc<ActionContext>| async move {
        let sent = while_typing(call, &context, typed, context.send_keys(text, key)).await;
        context.note_input().await;
        sent?;
        Ok(make!(Done { key_effect_verified: key.map(|_| false) }))
    };
    run(
        call,
        ActionRequest::new(&call.agent, &request.window, "send_keys"),
        request.observe,
        action,
    )
    .await
}

pub(super) async fn drag(call: Call, request: Drag) -> Result<Done> {
    const NOTE: &str = "The pointer made the drag; only the app knows whether it took the drop.";
    let steps = request.steps.unwrap_or(Drag::DEFAULT_STEPS);
    let hold = request.hold.unwrap_or(Drag::DEFAULT_HOLD);
    let action = move |context: Arc<ActionContext>| async move {
        context.drag(request.ends, steps, hold).await?;
        context.note_input().await;
        Ok(make!(Done { note: NOTE.to_owned() }))
    };
    run(&call, ActionRequest::new(&call.agent, &request.window, "drag"), request.observe, action)
        .await
}

pub(super) async fn focus(call: Call, request: Focus) -> Result<Done> {
    let action =
        async |context: Arc<ActionContext>| context.focus().await.map(|()| Done::default());
    run(&call, ActionRequest::new(&call.agent, &request.window, "focus"), request.observe, action)
        .await
}

async fn on_element(
    call: &Call,
    window: &Window,
    query: ElementQuery<'_>,
    action: ElementAction<'_>,
    observe: Option<bool>,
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
    observe: Option<bool>,
    action: impl FnOnce(Arc<ActionContext>) -> F,
) -> Result<Done>
where
    F: Future<Output = Result<Done>>,
{
    let observed_action = |context| async move {
        let context = Arc::new(context);
        let observation =
            if observe == Some(true) { Some(Observation::begin(&context).await?) } else { None };
        Ok((action(context.clone()).await?, context, observation))
    };
    let (mut done, context, observation) = call.gate.perform(request, observed_action).await?;
    done.ok = true;
    if let Some(observation) = observation {
        done.observed = Some(observation.finish(&context).await);
    }
    Ok(done)
}
