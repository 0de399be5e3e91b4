//! The seven actions, each through the gate.

use aipm_client::api::{
    Act, Direction, Done, Drag, Focus, Intent, Invoke, Mechanism, Modifiers, Observed,
    OpenedWindow, SelectOption, SendKeys, SetValue, TreeFormat,
};
use aipm_client::{Element, Error, Point, Result, Window};

use super::colour_watch::ColourWatch;
use super::keys::Keys;
use super::state::Call;
use super::terminal_input::TerminalInput;
use crate::model::Keystrokes;
use crate::platform::{Button, HeldKeys, Press};
use crate::store::Action;
use crate::ui::ElementQuery;
use crate::ui::act::{
    self, ActionContext, ElementAction, Lookout, Means, News, Observation, Sequel, Typing,
};
use crate::util::joined;

/// The format in which an action's effect is wanted, if it is.
macro_rules! observing {
    ($request:expr) => {
        $request.observe_format.or($request.observe.filter(|&it| it).map(|_| TreeFormat::Json))
    };
}

/// What is to be done in a window.
enum Task<'a> {
    OnElement(ElementQuery<'a>, ElementAction<'a>, Means),
    /// With the secret's name.
    EnterSecret(ElementQuery<'a>, Typing<'a>, &'a str),
    AtPoint(Point, ElementAction<'a>),
    Scroll(Direction),
    Focus,
    /// Raising the window for the person.
    Show,
    Keys(Keys<'a>),
    Drag(&'a Drag),
}

pub(crate) async fn by_intent(call: Call, request: Act) -> Result<Done> {
    carry_out(call, request, false).await
}

pub(super) async fn carry_out(call: Call, request: Act, is_step: bool) -> Result<Done> {
    let done = task_of(&request, is_step)?.run(&call, &request.window, observing!(request)).await?;
    Ok(with_doubts(done, request.key.is_some(), request.confirm))
}

/// A step's action as the ledger has it.
pub(super) fn record_of(call: &Call, request: &Act) -> Result<Action> {
    task_of(request, true).map(|task| task.record(call))
}

fn task_of(request: &Act, is_step: bool) -> Result<Task<'_>> {
    let query = element_of(request).map(|query| ElementQuery { is_step, ..query });
    Ok(match (query, request.point, action_of(request)?) {
        (Some(query), _, ElementAction::Type(typing)) if let Some(name) = &request.secret => {
            Task::EnterSecret(query, typing, name)
        }
        (Some(query), _, action) => Task::OnElement(query, action, Means::Any),
        (_, Some(point), action) => Task::AtPoint(point, action),
        (.., ElementAction::Scroll(Some(direction))) => Task::Scroll(direction),
        _ => Task::Focus,
    })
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
            key: request.key.as_deref().map(Keystrokes::parse).transpose()?,
            confirm: request.confirm != Some(false),
            secret: None,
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
    let (within, is_exact) = (request.within.as_deref(), request.exact == Some(true));
    let query = ElementQuery { element, role, within, is_exact, is_step: false };
    (element.is_some() || role.is_some()).then_some(query)
}

pub(crate) async fn invoke(call: Call, request: Invoke) -> Result<Done> {
    let task = Task::through_app(&request.element, ElementAction::Click);
    task.run(&call, &request.window, observing!(request)).await
}

pub(crate) async fn set_value(call: Call, request: SetValue) -> Result<Done> {
    let typing = Typing { text: &request.value, key: None, confirm: true, secret: None };
    let task = Task::through_app(&request.element, ElementAction::Type(typing));
    task.run(&call, &request.window, observing!(request)).await
}

pub(crate) async fn select_option(call: Call, request: SelectOption) -> Result<Done> {
    let task = Task::through_app(&request.element, ElementAction::Select(&request.option));
    task.run(&call, &request.window, observing!(request)).await
}

pub(crate) async fn send_keys(call: Call, request: SendKeys) -> Result<Done> {
    let (keys, observe) = (Keys::of(&request)?, observing!(request));
    let done = match TerminalInput::find(&call, &request.window, &keys).await? {
        Some(terminal) => {
            make!(Done { ok: true, observed: terminal.send(&call, keys, observe.is_some()).await? })
        }
        None => {
            let colours = match observe {
                Some(_) => ColourWatch::begin(&call, &request.window).await,
                None => None,
            };
            let mut done = Task::Keys(keys).run(&call, &request.window, observe).await?;
            if let Some((colours, observed)) = colours.zip(done.observed.as_mut()) {
                colours.add_to(&call, &request.window, observed).await;
            }
            done
        }
    };
    Ok(with_doubts(done, request.key.is_some(), request.confirm))
}

pub(crate) async fn drag(call: Call, request: Drag) -> Result<Done> {
    Task::Drag(&request).run(&call, &request.window, observing!(request)).await
}

pub(crate) async fn focus(call: Call, request: Focus) -> Result<Done> {
    Task::Show.run(&call, &request.window, observing!(request)).await
}

/// For a person who came back when all input had been sent.
pub(super) fn cut_note(cut: &Error) -> String {
    format!("It was done, but {}. {}", cut.message(), cut.advice())
}

/// Adds what an app has done to the error of an action, or of a list of them.
pub(super) fn with_changes(
    mut error: Error,
    opened: &[OpenedWindow],
    announced: &[String],
    observed: &Option<Observed>,
) -> Error {
    if !opened.is_empty() {
        error = error.with_detail("opened", opened);
    }
    if !announced.is_empty() {
        error = error.with_detail("announced", announced);
    }
    observed.iter().fold(error, |error, observed| error.with_detail("observed", observed))
}

/// Says what was not checked.
fn with_doubts(mut done: Done, has_key: bool, confirm: Option<bool>) -> Done {
    done.key_effect_verified = has_key.then_some(false);
    done.verified = confirm.filter(|&confirm| !confirm);
    done
}

impl<'a> Task<'a> {
    fn through_app(element: &'a Element, action: ElementAction<'a>) -> Self {
        let query = ElementQuery { element: Some(element), ..ElementQuery::default() };
        Self::OnElement(query, action, Means::AppOnly)
    }

    fn record(&self, call: &Call) -> Action {
        let named = |action| Action::new(&call.agent, action);
        let on_element = |action, query: &ElementQuery<'_>| {
            named(action).on_element(query.role, call.written_name.as_deref().or(query.name()))
        };
        match self {
            Self::OnElement(query, action, _) => on_element(action.name(), query),
            Self::EnterSecret(query, ..) => on_element("enter_secret", query),
            Self::AtPoint(_, action) => named(action.name()),
            Self::Scroll(_) => named("scroll"),
            Self::Focus | Self::Show => named("focus"),
            Self::Keys(_) => named("send_keys"),
            Self::Drag(_) => named("drag"),
        }
    }

    /// The ledger has the action's outcome before its effect is observed.
    async fn run(self, call: &Call, window: &Window, observe: Option<TreeFormat>) -> Result<Done> {
        let record = self.record(call);
        let turn = &call.list_turn.clone().unwrap_or_default();
        // A list tells the news of all its steps.
        let (is_alone, sequel) = (call.list_turn.is_none(), self.sequel());
        let (mut lookout, mut observation) = (None, None);
        let watched_action = async |context: ActionContext| {
            let context = context.beside_the_person(turn.clone()).await?;
            if observe.is_some() {
                observation = Some(Observation::begin(&context).await?);
            }
            if is_alone && sequel.is_some() {
                let lookout = lookout.insert(Lookout::before(&context).await);
                if observe.is_none() && !matches!(self, Self::OnElement(..) | Self::EnterSecret(..))
                {
                    lookout.look_first().await;
                }
            }
            let done = self.perform(call, &context).await;
            done.map_err(|error| if context.has_sent() { error.with_input_sent() } else { error })
        };
        let outcome = call.gate.perform(&call.turn, record, window, watched_action).await;
        let is_sent = outcome.as_ref().err().is_none_or(Error::input_sent);
        let cut = if is_alone { act::end_turn(&call.desktop, turn).await.err() } else { None };
        let observed = match observation.zip(observe).filter(|_| is_sent) {
            Some((observation, format)) => Some(observation.finish(format).await),
            None => None,
        };
        let name = outcome.as_ref().ok().and_then(|done| done.element_name.as_deref());
        let News { opened, announced } = match lookout.zip(sequel) {
            Some((lookout, _)) if observed.is_some() || !is_sent => lookout.earlier_news().await,
            Some((lookout, Sequel::Anything)) if let Some(name) = name => {
                lookout.news(Sequel::of_click_on(name)).await
            }
            Some((lookout, sequel)) => lookout.news(sequel).await,
            None => News::default(),
        };
        let mut done =
            outcome.map_err(|error| with_changes(error, &opened, &announced, &observed))?;
        done.note = joined([done.note, cut.map(|cut| cut_note(&cut))]);
        (done.ok, done.opened, done.announced, done.observed) = (true, opened, announced, observed);
        Ok(done)
    }

    /// `None` for one that opens nothing.
    fn sequel(&self) -> Option<Sequel> {
        match self {
            Self::OnElement(query, action, _) if action.is_open_ended() => {
                Some(Sequel::of_click_on(query.name().unwrap_or_default()))
            }
            Self::EnterSecret(_, Typing { key: Some(_), .. }, _) => Some(Sequel::Anything),
            Self::OnElement(..) | Self::EnterSecret(..) => Some(Sequel::Nothing),
            Self::Keys(keys) if keys.key.is_none() => Some(Sequel::Nothing),
            Self::AtPoint(..) | Self::Keys(_) | Self::Drag(_) => Some(Sequel::Anything),
            Self::Scroll(_) | Self::Focus | Self::Show => None,
        }
    }

    async fn perform(self, call: &Call, context: &ActionContext) -> Result<Done> {
        const DRAGGED: &str =
            "The pointer made the drag; only the app knows whether it took the drop.";
        match self {
            Self::OnElement(query, action, means) => {
                act::perform(context, query, action, means).await
            }
            Self::EnterSecret(query, typing, name) => {
                let secret = call.secrets.take_out(name).await?;
                let typing = Typing { secret: Some(&secret), ..typing };
                act::perform(context, query, ElementAction::Type(typing), Means::Any).await
            }
            Self::AtPoint(point, action) => {
                let keys = match action {
                    ElementAction::Type(Typing { text, key, confirm, .. }) => {
                        Some(Keys::new(Some(text), key, confirm)?)
                    }
                    _ => None,
                };
                act::act_at(context, point, action).await?;
                if let Some(keys) = keys {
                    keys.send(call, context).await?;
                }
                Ok(make!(Done { mechanism: Mechanism::RealInput }))
            }
            Self::Scroll(direction) => act::scroll_window(context, direction).await,
            Self::Focus => Ok(make!(Done { note: act::focus_window(context).await? })),
            Self::Show => act::show_window(context).await.map(|()| Done::default()),
            Self::Keys(keys) => keys.send(call, context).await.map(|()| Done::default()),
            Self::Drag(request) => {
                let steps = request.steps.unwrap_or(Drag::DEFAULT_STEPS);
                let hold = request.hold.unwrap_or(Drag::DEFAULT_HOLD);
                act::drag(context, request.ends, steps, hold).await?;
                Ok(make!(Done { note: DRAGGED.to_owned() }))
            }
        }
    }
}
