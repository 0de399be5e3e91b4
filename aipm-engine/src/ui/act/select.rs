//! Picking an option: through the app where it can be, or else as a person would.

use std::collections::HashSet;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::click::{click_with_pointer, select_item};
use super::effect::Effect;
use super::focus::ask_for_focus;
use super::highlight::highlight;
use super::pointer::press_on;
use super::timeouts::{APPLY_TIMEOUT, SHOW_TIMEOUT};
use super::{Attempt, LiveElement, Outcome, RealInput};
use crate::model::{Chord, NodeId, Role, Tree};
use crate::platform::{Action, Press, Scope};
use crate::ui::read::read_value;
use crate::ui::select::{Choice, Options, check_enabled};
use crate::util::{Deadline, SearchText};

const NOT_SELECTED: &str = "the option was picked but is not selected";
const FILL_PAUSE: Duration = Duration::from_millis(100);

pub(super) async fn select_option(list: &LiveElement<'_>, wanted: &str) -> Result<Outcome> {
    let plan = list.plan().app(pick_through_app(list, wanted));
    let plan = match list.element.role {
        Role::ComboBox => plan.real_input(pick_from_drop_down(list, wanted)),
        _ => plan.real_input(click_option(list, wanted)),
    };
    let mut outcome = plan.run().await?;
    outcome.value.take_if(|option| SearchText::new(wanted).equals(option));
    Ok(outcome)
}

async fn pick_through_app(list: &LiveElement<'_>, wanted: &str) -> Result<Attempt> {
    let decline = |kind, message| {
        let advice = "Use the intent select. That falls back to real input by itself.";
        Ok(Attempt::Declined(Error::new(kind, message).with_remedy(Remedy::Act, advice)))
    };
    let cannot = |message| decline(ErrorKind::CannotSelect, message);
    let is_drop_down = list.element.role == Role::ComboBox;
    let options = Options::of(list.window, list, wanted).await?;
    if is_drop_down && options.all.is_empty() {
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
    let item = list.other(&option.element);
    Ok(match click_with_pointer(&item, Press::default(), Effect::Selected).await? {
        Attempt::Done(_) => Attempt::with_value(Some(option.text.clone())),
        declined => declined,
    })
}

async fn pick_from_drop_down(list: &LiveElement<'_>, wanted: &str) -> Result<Attempt> {
    let input = RealInput::acquire(list.context).await?;
    let options = open_list(&input, list, wanted).await?;
    let pick = async {
        let at = options.find(list.window, wanted).await?;
        let option = &options.all[at];
        check_enabled(&option.element)?;
        if list.context.ask(&option.element, Action::Click).await?.is_accepted() {
            return Ok(option);
        }
        let elements = Vec::from_iter(options.all.iter().map(|option| &option.element));
        if !highlight(&input, &elements, at).await? {
            let message = "the open list would not move to the option";
            return Err(Error::new(ErrorKind::SelectionNotApplied, message)
                .with_remedy(Remedy::Act, "Open the list with a click, then click the option."));
        }
        input.press(vec![Chord::ENTER]).await.map(|()| option)
    };
    let option = match pick.await {
        Ok(option) => option,
        Err(error) => return input.press(vec![Chord::ESCAPE]).await.and(Err(error)),
    };
    match Deadline::after(APPLY_TIMEOUT).until(|| is_chosen(list, option)).await? {
        true => Ok(Attempt::with_value(Some(option.text.clone()))),
        false => Err(Error::new(ErrorKind::SelectionNotApplied, NOT_SELECTED)
            .with_remedy(Remedy::GetTree, "Look at the list.")),
    }
}

/// Opens a combo box, and gives the options that then show. They may be anywhere in the window.
async fn open_list(input: &RealInput<'_>, list: &LiveElement<'_>, wanted: &str) -> Result<Options> {
    let located = list.locate_now().await?;
    let (before, was_open) = (located.tree(), list.element.states.expanded);
    let is_its_own = |id| before.is_within(id, &[located.id]) || before.popup_of(id).is_some();
    let others = open_options(before).filter(|&id| !(was_open && is_its_own(id)));
    let others: HashSet<&NodeId> = others.map(|id| &before[id].node).collect();
    // A click on one that can also be typed in would reach its field.
    let field = before.below(located.id).find(|&id| before[id].role.holds_text());
    let focused = field.map_or_else(|| list.clone(), |id| list.other(&before[id]));
    if was_open {
        // Another key or click would close it.
    } else if ask_for_focus(&focused).await? {
        input.press(vec![Chord::OPEN_LIST]).await?;
    } else {
        press_on(input, &located, Press::default()).await?;
    }

    // A list fills in steps, so only an exact match ends the wait before it holds still.
    let mut earlier = Vec::new();
    let is_filled = |options: &Options| {
        let texts = Vec::from_iter(options.all.iter().map(|option| option.text.clone()));
        let is_still = texts == earlier && texts.iter().any(|text| !text.is_empty());
        earlier = texts;
        is_still || options.has_exactly(wanted)
    };
    let deadline = Deadline::after(SHOW_TIMEOUT).every(FILL_PAUSE);
    let options = deadline.poll(|| shown_options(list, &others), is_filled).await?;
    if !options.all.is_empty() {
        return Ok(options);
    }
    let error =
        Error::new(ErrorKind::CannotSelect, "the list showed no options when it was opened");
    Err(error.with_remedy(Remedy::Act, "If it offers them as you type, use the intent type."))
}

/// The options of an open combo box. `others` showed before it opened.
async fn shown_options(list: &LiveElement<'_>, others: &HashSet<&NodeId>) -> Result<Options> {
    let snapshot = list.window.snapshot(Scope::Window).await?;
    let tree = &snapshot.tree;
    let new = Vec::from_iter(open_options(tree).filter(|&id| !others.contains(&tree[id].node)));
    let inside = tree.position(&list.element.node).into_iter().flat_map(|id| tree.below(id));
    let own = Vec::from_iter(inside.filter(|&id| tree[id].role.is_option()));
    // Not every app says that its list is open, but then the list has a place.
    let holder = own.first().and_then(|&id| tree[id].parent).map(|id| &tree[id]);
    let are_own = own.iter().any(|id| new.contains(id))
        || match holder.filter(|holder| holder.role == Role::List) {
            Some(holder) => list.window.app.own_rect(&holder.node).await?.is_some(),
            None => false,
        };
    Ok(Options::among(snapshot.clone(), if are_own { own } else { new }))
}

fn open_options(tree: &Tree) -> impl Iterator<Item = usize> {
    tree.below(0).filter(|&id| {
        matches!(tree[id].role, Role::ListItem | Role::MenuItem) && !tree[id].is_closed()
    })
}

async fn is_chosen(list: &LiveElement<'_>, option: &Choice) -> Result<bool> {
    if list.element.role != Role::ComboBox {
        let now = list.window.app.element(&option.element.node).await?;
        return Ok(now.is_some_and(|now| now.states.selected || now.states.checked));
    }
    let tree = &list.window.subtree(list).await?.tree;
    let is_namesake = |&id: &usize| tree[id].role.is_option() && tree[id].name() == option.text;
    let selected = tree.below(0).filter(is_namesake).position(|id| tree[id].states.selected);
    if selected.is_some_and(|selected| selected != option.namesakes_before) {
        return Ok(false);
    }
    let shown = read_value(list.window, tree, 0, usize::MAX).await?;
    // Some draw the choice as a label among others.
    let is_label = |id: usize| {
        tree[id].role == Role::Text && !tree.above(id).any(|holder| tree[holder].role.is_option())
    };
    Ok(shown.is_some_and(|shown| shown.trim() == option.text)
        || tree.below(0).any(|id| is_label(id) && tree[id].name() == option.text))
}
