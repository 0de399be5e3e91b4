//! An action on an element: which element, by which means, and what came of it.

use aipm_client::Result;
use aipm_client::api::{Done, Mechanism};
use tokio::time::Instant;

use super::aim::bring_into_view;
use super::check::set_mark;
use super::click::{click, special_click};
use super::expand::set_open;
use super::fill::fill_and_press;
use super::focus::{focus_element, focus_window};
use super::hover::hover;
use super::scroll::scroll;
use super::select::select_option;
use super::settle::settle;
use super::{ActionContext, ElementAction, LiveElement, Means, Outcome, RealInput, Typing};
use crate::model::{Element, Role, Tree};
use crate::ui::select::{Chosen, ElementQuery, Look, choose, place_of};
use crate::ui::window::LastAction;
use crate::util::lock;

pub(crate) async fn perform(
    context: &ActionContext,
    query: ElementQuery<'_>,
    action: ElementAction<'_>,
    means: Means,
) -> Result<Done> {
    let window = context.accessible().await?;
    let app = &window.app;
    if means == Means::Any
        && matches!(action, ElementAction::Click)
        && !context.has_input_at_hand().await
    {
        context.desktop.turns.prefer_pause().await;
    }
    let mut last_action = app.last_action.lock().await;
    let seen = settle(context, last_action.as_ref()).await?;
    let look = Look { window, query, purpose: action.purpose(), seen };
    let Chosen { target, other_name, snapshot } = choose(&context.desktop, look).await?;

    snapshot.iter().for_each(|it| _ = context.chosen_in.set(it.clone()));
    let live = LiveElement { context, window, target, means, seen: snapshot };
    let before = live.seen.as_ref().map(|snapshot| (&snapshot.tree, &live.element));
    if before.is_some_and(|(tree, element)| is_outside_page(tree, element)) {
        *lock(&app.aimed_outside_page) = Some(Instant::now());
    }
    let place = place_of(window, &live);
    // A wait that runs meanwhile may see the effect before the action ends.
    lock(&app.shifts).note_action(None, false);
    let outcome = carry_out(&live, action).await;

    let mechanism = outcome.as_ref().ok().and_then(|outcome| outcome.mechanism);
    lock(&app.shifts).note_action(place, mechanism == Some(Mechanism::RealInput));
    // Typed text has been read back, so the tree shows it already.
    let is_reported = matches!(action, ElementAction::Type(Typing { key: None, .. }));
    *last_action = (!is_reported).then(|| LastAction::new(app.reporting_delay(), before));
    let Outcome { value, more, tooltip, note, .. } = outcome?;
    Ok(make!(Done {
        mechanism: mechanism.filter(|_| means == Means::Any),
        element_index: query.name().map(|_| live.index),
        element_name: other_name,
        value,
        more,
        tooltip,
        note,
    }))
}

async fn carry_out(live: &LiveElement<'_>, action: ElementAction<'_>) -> Result<Outcome> {
    match action {
        ElementAction::Click => click(live, live.plan()).await,
        ElementAction::Press(press) => special_click(live, press).await,
        ElementAction::Hover => live.plan().real_input(hover(live)).run().await,
        ElementAction::Type(typing) => fill_and_press(live, typing).await,
        ElementAction::Select(option) => select_option(live, option).await,
        ElementAction::Check(on) => set_mark(live, on).await,
        ElementAction::Expand(open) => set_open(live, open).await,
        ElementAction::Focus => {
            let note = match live.context.has_own_devices && live.context.window.is_shown() {
                true => RealInput::acquire(live.context).await.map(|_| None)?,
                false => focus_window(live.context).await?,
            };
            Ok(Outcome { note, ..focus_element(live).await? })
        }
        ElementAction::Scroll(None) => live.plan().app(bring_into_view(live)).run().await,
        ElementAction::Scroll(Some(to)) => scroll(live.context, Some(&live.element), to).await,
    }
}

/// A browser's dialog, such as a `confirm()`, counts as its page's.
fn is_outside_page(tree: &Tree, element: &Element) -> bool {
    let is_of_page = |id: usize| tree[id].traits.web_page || tree[id].role == Role::Dialog;
    tree.position(&element.node).is_some_and(|id| !tree.path(id).any(is_of_page))
}
