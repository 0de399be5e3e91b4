//! Clicking an element.

use std::sync::OnceLock;

use aipm_client::{Error, ErrorKind, Result};

use super::effect::Effect;
use super::menus::{click_through_menus, pick_from_open_menu};
use super::pointer::press_on;
use super::timeouts::SHORT_TIMEOUT;
use super::{Attempt, LiveElement, Outcome, Plan, RealInput, decline_if_unsent};
use crate::model::{Element, Role};
use crate::platform::{Action, Answer, Press};
use crate::ui::select::needs_its_menu_open;

/// Adds the ways to click to a plan, and runs it.
pub(super) async fn click(live: &LiveElement<'_>, plan: Plan<'_>) -> Result<Outcome> {
    let usual = Effect::of_click_on(&live.element);
    let by_pointer = |effect| click_with_pointer(live, Press::default(), effect);
    // The app may know better what a real click will do.
    let told = OnceLock::new();
    let mut plan = plan;
    if live.element.traits.leaves_menu_open {
        plan = plan.real_input(pick_from_open_menu(live));
    }
    if live.prefers_real_input().await {
        plan = plan.real_input(by_pointer(usual));
    }
    plan.app(click_through_app(live, &told))
        .real_input(async { by_pointer(*told.get().unwrap_or(&usual)).await })
        .run()
        .await
}

/// A double click, a right click, or one with keys held, which only the pointer can make.
pub(super) async fn special_click(live: &LiveElement<'_>, press: Press) -> Result<Outcome> {
    let effect = Effect::of_press_on(&live.element, press);
    live.plan().real_input(click_with_pointer(live, press, effect)).run().await
}

async fn click_through_app(live: &LiveElement<'_>, told: &OnceLock<Effect>) -> Result<Attempt> {
    let element = &live.element;
    if needs_its_menu_open(element) {
        return click_through_menus(live).await.map(|()| Attempt::done());
    }
    match live.ask(Action::Click).await? {
        // A browser calls every cell of a grid selectable, whatever a click does to it.
        Answer::Accepted if element.role == Role::DataItem => {}
        Answer::Accepted => Effect::of_click_on(element).confirm(live.window, &[element]).await?,
        Answer::Unsupported if select_item(live, true).await? => {}
        answer => {
            if answer == Answer::MarkNeedsPointer {
                told.get_or_init(|| Effect::Toggled);
            }
            let message = "the element takes only real clicks";
            return Ok(Attempt::Declined(Error::new(ErrorKind::CannotInvoke, message)));
        }
    }
    Ok(Attempt::done())
}

pub(super) async fn click_with_pointer(
    live: &LiveElement<'_>,
    press: Press,
    effect: Effect,
) -> Result<Attempt> {
    let click = async {
        let (input, located) = (RealInput::acquire(live.context).await?, live.locate().await?);
        press_on(&input, &located, press).await?;
        // A click on a cell may select its row.
        let tree = located.tree();
        let holders = tree.above(located.id).map(|id| &tree[id]);
        let rows = holders.filter(|holder| effect != Effect::Toggled && holder.role == Role::Row);
        let changing: Vec<_> = [&live.element].into_iter().chain(rows).collect();
        effect.confirm(live.window, &changing).await
    };
    click.await.map(|()| Attempt::done()).or_else(decline_if_unsent)
}

/// Selects a row or a tab through what holds it, and says whether it then is selected.
pub(super) async fn select_item(item: &LiveElement<'_>, alone: bool) -> Result<bool> {
    let Element { traits, states, .. } = &item.element;
    Ok(traits.selectable
        && (item.ask(Action::Select { alone }).await?.is_accepted() || states.selected)
        && item.comes_to(SHORT_TIMEOUT, |now| now.states.selected).await? == Some(true))
}
