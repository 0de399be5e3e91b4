//! Clicking an element.

use std::sync::OnceLock;

use aipm_client::{Error, ErrorKind, Result};

use super::aim::is_truly_covered;
use super::effect::Effect;
use super::face::is_shown_as_choice;
use super::menus::{click_through_menus, pick_from_open_menu, pick_with_keys};
use super::pointer::press_on;
use super::timeouts::{APPLY_TIMEOUT, SHORT_TIMEOUT};
use super::{Attempt, LiveElement, Means, Outcome, Plan, RealInput, decline_if_unsent};
use crate::model::{Element, Role, Tree};
use crate::platform::{Action, Answer, Press, Scope};
use crate::ui::select::needs_its_menu_open;
use crate::ui::window::{controls_digest, outer_refusal};
use crate::util::Deadline;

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
    let list_is_open =
        live.is_in_page() && live.as_seen().is_some_and(|(tree, _)| tree.has_open_list());
    if action_is_a_click(live, list_is_open) {
        plan = plan.app(click_through_app(live, Some(&told)));
        plan = plan.real_input(async { by_pointer(*told.get().unwrap_or(&usual)).await });
    } else {
        // The app's action closes a field's list first, and only an option tells whether it was taken.
        let would_be_lost = list_is_open && !live.element.role.is_option();
        plan = plan.real_input(async move {
            match by_pointer(usual).await? {
                Attempt::Declined(error)
                    if would_be_lost || is_truly_covered(&live.element, &error) =>
                {
                    Err(error)
                }
                attempt => Ok(attempt),
            }
        });
        plan = plan.app(click_through_app(live, (live.means == Means::AppOnly).then_some(&told)));
    }
    plan.real_input(pick_with_keys(live)).run().await
}

/// Whether the app's own action, if it has one, is known to do all that a click does.
fn action_is_a_click(live: &LiveElement<'_>, list_is_open: bool) -> bool {
    use Role::*;
    let element @ Element { role, traits, .. } = &live.element;
    match live.is_in_page() {
        _ if element.is_closed() => true,
        // What it opens takes the keyboard, and only real input gives that back to the person.
        _ if live.context.window.is_shell => false,
        false => !traits.prefers_real_input,
        // A page's scripts make all else of the pointer's own events.
        true => {
            matches!(role, Button | Hyperlink | CheckBox | RadioButton)
                && !traits.has_popup
                && !list_is_open
        }
    }
}

/// A double click, a right click, or one with keys held, which only the pointer can make.
pub(super) async fn special_click(live: &LiveElement<'_>, press: Press) -> Result<Outcome> {
    let effect = Effect::of_press_on(&live.element, press);
    live.plan().real_input(click_with_pointer(live, press, effect)).run().await
}

/// `told` is `None` when the pointer has declined already, whose reason is then the better one.
async fn click_through_app(
    live: &LiveElement<'_>,
    told: Option<&OnceLock<Effect>>,
) -> Result<Attempt> {
    let element = &live.element;
    if needs_its_menu_open(element) {
        return click_through_menus(live).await.map(|()| Attempt::done());
    }
    match live.ask(Action::Click).await? {
        // A browser calls every cell of a grid selectable, whatever a click does to it.
        Answer::Accepted if element.role == Role::DataItem => {}
        Answer::Accepted => {
            let effect = Effect::of_click_on(element);
            if let Err(error) = effect.confirm(live.window, &[element]).await {
                return if has_done_nothing(live).await? {
                    Ok(Attempt::Declined(error))
                } else {
                    Err(error)
                };
            } else if effect == Effect::Selected && element.role == Role::ListItem {
                check_not_lost(live).await?;
            }
        }
        // Selecting turns to a tab, but only highlights a row.
        Answer::Unsupported if element.role == Role::TabItem && turn_to_tab(live).await? => {}
        answer => {
            let Some(told) = told else { return Ok(Attempt::NotApplicable) };
            if answer == Answer::MarkNeedsPointer && element.role != Role::RadioButton {
                told.get_or_init(|| Effect::Toggled);
            }
            let message = "the element takes only real clicks";
            return Ok(Attempt::Declined(Error::new(ErrorKind::CannotInvoke, message)));
        }
    }
    Ok(Attempt::done())
}

/// Whether the window is just as it was, so that a real click would not be a second one. A page has
/// had its click, whatever it made of that, and only a radio button is no worse for another.
async fn has_done_nothing(live: &LiveElement<'_>) -> Result<bool> {
    if live.is_in_page() {
        return Ok(live.element.role == Role::RadioButton);
    }
    let Some(before) = &live.seen else { return Ok(false) };
    let now = live.window.snapshot(Scope::Window).await?;
    Ok(controls_digest(&before.tree) == controls_digest(&now.tree)
        && outer_refusal(live.window).await?.is_none())
}

/// An option also vanishes when its list closes before the click arrives.
async fn check_not_lost(option: &LiveElement<'_>) -> Result<()> {
    let is_taken = || async {
        Ok(option.is_now(|_| true).await?.is_some()
            || is_shown_as_choice(option.window, option.element.name()).await?)
    };
    if Deadline::after(APPLY_TIMEOUT).until(is_taken).await? {
        return Ok(());
    }
    Err(Error::new(ErrorKind::SelectionNotApplied, "the option has gone, and no field shows it"))
}

pub(super) async fn click_with_pointer(
    live: &LiveElement<'_>,
    press: Press,
    effect: Effect,
) -> Result<Attempt> {
    let click = async {
        let (input, located) = (RealInput::acquire(live.context).await?, live.locate().await?);
        press_on(&input, &located, press).await?;
        let tree = located.tree();
        // What a click on a row does is up to its page, and may be anything.
        if tree.page_of(located.id).is_some() && effect.is_of_row(&live.element) {
            return Ok(());
        }
        // A click on a cell may select its row.
        let holders = tree.above(located.id).map(|id| &tree[id]);
        let rows = holders.filter(|holder| effect != Effect::Toggled && holder.role == Role::Row);
        let changing: Vec<_> = [&live.element].into_iter().chain(rows).collect();
        effect.confirm(live.window, &changing).await
    };
    click.await.map(|()| Attempt::done()).or_else(decline_if_unsent)
}

/// An app with two rows of tabs swaps them, so that another element is the tab afterwards.
async fn turn_to_tab(tab: &LiveElement<'_>) -> Result<bool> {
    let fronts = |tree: &Tree| {
        let is_front = |it: &&Element| {
            it.role == Role::TabItem && it.states.selected && it.name() == tab.element.name()
        };
        tree.elements().filter(is_front).count()
    };
    let before = tab.as_seen().map_or(0, |(tree, _)| fronts(tree));
    Ok(select_item(tab, true).await?
        || tab.context.has_sent() && fronts(&tab.window.current_snapshot().await?.tree) > before)
}

/// Selects a row or a tab through what holds it, and says whether it then is selected.
pub(super) async fn select_item(item: &LiveElement<'_>, alone: bool) -> Result<bool> {
    let Element { traits, states, .. } = &item.element;
    Ok(traits.selectable
        && (item.ask(Action::Select { alone }).await?.is_accepted() || states.selected)
        && item.comes_to(SHORT_TIMEOUT, |now| now.states.selected).await? == Some(true))
}
