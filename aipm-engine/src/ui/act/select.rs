//! Picking an option: through the app where it can be, or else as a person would.

use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::click::{click_with_pointer, select_item};
use super::drop_down::pick_from_drop_down;
use super::effect::Effect;
use super::face::is_chosen;
use super::timeouts::APPLY_TIMEOUT;
use super::{Attempt, LiveElement, Means, Outcome};
use crate::model::{Role, Tree};
use crate::platform::{Action, Press};
use crate::ui::select::{Options, check_enabled};
use crate::util::{Deadline, SearchText};

const NOT_SELECTED: &str = "the option was picked but is not selected";

pub(super) async fn select_option(list: &LiveElement<'_>, wanted: &str) -> Result<Outcome> {
    let list = &drop_down_in(list).unwrap_or_else(|| list.clone());
    let through_app = pick_through_app(list, wanted);
    let plan = match list.element.role {
        _ if list.element.may_drop_down() => {
            list.plan().app(through_app).real_input(pick_from_drop_down(list, wanted))
        }
        // Selecting a row may only highlight it.
        Role::List | Role::Table | Role::Tree if list.means == Means::Any => {
            list.plan().real_input(click_option(list, wanted)).app(through_app)
        }
        _ => list.plan().app(through_app).real_input(click_option(list, wanted)),
    };
    let mut outcome = plan.run().await?;
    outcome.value.take_if(|option| SearchText::new(wanted).equals(option));
    Ok(outcome)
}

/// The one drop-down in a cell or a group, which may be all that has a name.
fn drop_down_in<'a>(holder: &LiveElement<'a>) -> Option<LiveElement<'a>> {
    let is_holder =
        |&(tree, id): &(&Tree, usize)| matches!(tree[id].role, Role::DataItem | Role::Group);
    let (tree, id) = holder.as_seen().filter(is_holder)?;
    match Vec::from_iter(tree.below(id).filter(|&it| tree[it].drops_down()))[..] {
        [only] => Some(holder.beside(&tree[only])),
        _ => None,
    }
}

async fn pick_through_app(list: &LiveElement<'_>, wanted: &str) -> Result<Attempt> {
    let decline = |kind, message| {
        let advice = "Use the intent select. That falls back to real input by itself.";
        Ok(Attempt::Declined(Error::new(kind, message).with_remedy(Remedy::Act, advice)))
    };
    let cannot = |message| decline(ErrorKind::CannotSelect, message);
    let is_drop_down = list.element.may_drop_down();
    let options = Options::of(list.window, list, wanted).await?;
    // A page's script draws any others, and may have more than it shows.
    let has_own_options = options.all.iter().any(|it| it.element.role == Role::MenuItem)
        || !options.all.is_empty() && !list.is_in_page();
    if is_drop_down && !has_own_options {
        return cannot("the list has its options only while it is open");
    }
    let option = &options.all[options.find(list.window, wanted).await?];
    check_enabled(&option.element)?;
    if is_drop_down && list.element.traits.prefers_real_input {
        return match is_chosen(list, option).await? {
            true => Ok(Attempt::with_value(Some(option.text.clone()))),
            false => cannot("this list takes no choice through accessibility"),
        };
    }
    let item = list.other(&option.element);
    if !item.ask(Action::Click).await?.is_accepted() && !select_item(&item, false).await? {
        return cannot("the option cannot be picked through accessibility");
    }
    match Deadline::after(APPLY_TIMEOUT).until(|| is_chosen(list, option)).await? {
        true => Ok(Attempt::with_value(Some(option.text.clone()))),
        false => decline(ErrorKind::SelectionNotApplied, NOT_SELECTED),
    }
}

async fn click_option(list: &LiveElement<'_>, wanted: &str) -> Result<Attempt> {
    let options = Options::of(list.window, list, wanted).await?;
    let option = &options.all[options.find(list.window, wanted).await?];
    check_enabled(&option.element)?;
    let item = list.other(&option.element);
    Ok(match click_with_pointer(&item, Press::default(), Effect::Selected).await? {
        Attempt::Done(_) => Attempt::with_value(Some(option.text.clone())),
        declined => declined,
    })
}
