//! The seven actions.

mod contents;
mod observe;
mod real_input;
mod stage;

use std::sync::Arc;
use std::time::Duration;

use aipm_client::api::{
    Act, Done, Drag, Focus, Intent, Invoke, Mechanism, SelectOption, SendKeys, SetValue,
};
use aipm_client::{Element, Error, ErrorKind, Result, Window};

use self::observe::Before;
use self::stage::{Aim, Stage};
use crate::desktop::Chord;
use crate::gate::{self, Wish};
use crate::state::Call;
use crate::sync::holds_within;
use crate::ui::Purpose;

const TIME_TO_FOCUS: Duration = Duration::from_secs(2);

/// What is to be done to an element.
#[derive(Clone, Copy)]
enum Deed<'a> {
    Click,
    Type(&'a str),
    Select(&'a str),
}

impl Deed<'_> {
    fn describe(self) -> (&'static str, Purpose) {
        match self {
            Self::Click => ("invoke", Purpose::Click),
            Self::Type(_) => ("set_value", Purpose::Type),
            Self::Select(_) => ("select_option", Purpose::Select),
        }
    }
}

pub(super) async fn by_intent(call: Call, request: Act) -> Result<Done> {
    let deed = match (request.intent, &request.text, &request.option) {
        (Intent::Type, Some(text), _) => Deed::Type(text),
        (Intent::Type, None, _) => {
            return Err(Error::new(ErrorKind::MissingText, "typing needs `text`"));
        }
        (Intent::Select, _, Some(option)) => Deed::Select(option),
        (Intent::Select, _, None) => {
            return Err(Error::new(ErrorKind::MissingOption, "selecting needs `option`"));
        }
        _ => Deed::Click,
    };
    if request.element.is_none() && request.role.is_none() {
        return Err(Error::new(
            ErrorKind::InvalidParams,
            "`element_index`, `name_contains` or `role` is required",
        ));
    }
    let aim =
        Aim { element: request.element.as_ref(), role: request.role.as_deref(), by_intent: true };
    on_element(&call, &request.window, aim, deed, request.observe).await
}

pub(super) async fn invoke(call: Call, request: Invoke) -> Result<Done> {
    on_element(&call, &request.window, Aim::at(&request.element), Deed::Click, request.observe)
        .await
}

pub(super) async fn set_value(call: Call, request: SetValue) -> Result<Done> {
    on_element(
        &call,
        &request.window,
        Aim::at(&request.element),
        Deed::Type(&request.value),
        request.observe,
    )
    .await
}

pub(super) async fn select_option(call: Call, request: SelectOption) -> Result<Done> {
    on_element(
        &call,
        &request.window,
        Aim::at(&request.element),
        Deed::Select(&request.option),
        request.observe,
    )
    .await
}

pub(super) async fn send_keys(call: Call, request: SendKeys) -> Result<Done> {
    let key = request.key.as_deref().map(Chord::parse).transpose()?;
    let text =
        request.text.as_deref().map(|text| Ok((text, Chord::typing(text, false)?))).transpose()?;
    let action = move |stage: Arc<Stage>| async move {
        stage.send_keys(text, key).await?;
        Ok(make!(Done { key_effect_verified: key.map(|_| false) }))
    };
    run(&call, whole(&request.window, "send_keys"), request.observe, action).await
}

pub(super) async fn drag(call: Call, request: Drag) -> Result<Done> {
    let (steps, hold) =
        (request.steps.unwrap_or(Drag::DEFAULT_STEPS), request.hold.unwrap_or(Drag::DEFAULT_HOLD));
    let action = move |stage: Arc<Stage>| async move {
        stage.drag(request.ends, steps, hold).await?;
        Ok(make!(Done {
            note: "The pointer made the drag; only the app knows whether it took the drop."
                .to_owned()
        }))
    };
    run(&call, whole(&request.window, "drag"), request.observe, action).await
}

pub(super) async fn focus(call: Call, request: Focus) -> Result<Done> {
    let action = |stage: Arc<Stage>| async move {
        let (desktop, window) = (&stage.call.desktop, stage.permit.window().hwnd);
        desktop.activate(&stage.permit).await?;
        match holds_within(TIME_TO_FOCUS, || desktop.has_keyboard(window)).await? {
            true => Ok(Done::default()),
            false => Err(Error::new(
                ErrorKind::FocusNotApplied,
                "the desktop did not give the window the keyboard",
            )),
        }
    };
    run(&call, whole(&request.window, "focus"), request.observe, action).await
}

async fn on_element(
    call: &Call,
    window: &Window,
    aim: Aim<'_>,
    deed: Deed<'_>,
    observe: Option<bool>,
) -> Result<Done> {
    let (action, purpose) = deed.describe();
    let name = match aim.element {
        Some(Element::Named(name)) => Some(name.as_str()),
        _ => None,
    };
    let act = move |stage: Arc<Stage>| async move {
        let (target, matches) = stage.aim(aim, purpose).await?;
        let target = stage.once_enabled(target).await?;
        let (surface, permit) = (stage.surface().await?, &stage.permit);
        let by_element = match deed {
            Deed::Click => surface.invoke(permit, &target).await,
            Deed::Type(text) => surface.set_value(permit, &target, text).await,
            Deed::Select(option) => surface.select(permit, &target, option).await,
        };
        let falls_back = aim.by_intent && by_element.as_ref().is_err_and(Error::is_mechanism);
        let mechanism = match deed {
            Deed::Click if falls_back => stage.click(&target).await.map(|()| Mechanism::RealInput),
            Deed::Type(text) if falls_back => {
                stage.retype(&target, text).await.map(|()| Mechanism::RealInput)
            }
            _ => by_element.map(|()| Mechanism::Accessibility),
        }?;
        Ok(make!(Done {
            mechanism: aim.by_intent.then_some(mechanism),
            element_index: name.map(|_| target.index),
            matches: Some(matches as u64).filter(|&matches| matches > 1),
        }))
    };
    run(call, Wish { window, action, role: aim.role, name }, observe, act).await
}

fn whole<'a>(window: &'a Window, action: &'static str) -> Wish<'a> {
    Wish { window, action, role: None, name: None }
}

async fn run<F>(
    call: &Call,
    wish: Wish<'_>,
    observe: Option<bool>,
    action: impl FnOnce(Arc<Stage>) -> F,
) -> Result<Done>
where
    F: Future<Output = Result<Done>>,
{
    let staged = |permit| async move {
        let stage = Arc::new(Stage::new(call.clone(), permit));
        let before = if observe == Some(true) { Some(Before::look(&stage).await?) } else { None };
        Ok((action(stage.clone()).await?, stage, before))
    };
    let (mut done, stage, before) = gate::perform(call, wish, staged).await?;
    done.ok = true;
    if let Some(before) = before {
        done.observed = Some(before.changes(&stage).await);
    }
    Ok(done)
}
