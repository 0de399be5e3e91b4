//! Giving the keyboard to a window, and to an element in it.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Remedy, Result};
use tokio::time::Instant;

use super::pointer::press_on;
use super::timeouts::{APPLY_TIMEOUT, SHOW_TIMEOUT};
use super::{ActionContext, Attempt, LiveElement, Outcome, RealInput};
use crate::model::Element;
use crate::platform::{Action, Press, Scope};
use crate::ui::window::{InnerDialog, snapshot_for_dialogs};
use crate::util::Deadline;

const NOT_RAISED: &str =
    "The person is at work, so it was not left in front. Actions get the keyboard by themselves.";

/// Raises a window for the person to see.
pub(crate) async fn show_window(context: &ActionContext) -> Result<()> {
    context.check_is_apps_window()?;
    context.desktop.turns.show(&context.turn, &context.permit, &context.window).await
}

/// Gives a window the keyboard: for good, unless the person is at work in another. That gives a note.
pub(crate) async fn focus_window(context: &ActionContext) -> Result<Option<String>> {
    context.check_is_apps_window()?;
    let is_theirs = context.is_in_front().await
        && context.desktop.turns.borrowed_for(&context.turn).await.is_none();
    if is_theirs || !context.desktop.turns.person_is_at_work().await {
        return show_window(context).await.map(|()| None);
    }
    RealInput::acquire(context).await.map(|_| Some(NOT_RAISED.to_owned()))
}

/// Its window must have a keyboard.
pub(super) async fn focus_element(live: &LiveElement<'_>) -> Result<Outcome> {
    let Element { role, traits, .. } = &live.element;
    // Asking again would select all of a field's text.
    if live.is_now(|now| now.states.focused).await? == Some(true) {
        return Ok(Outcome::default());
    }
    let through_app = async {
        // A document or a group never counts as focused, so the app's word is all there is.
        let is_focused = match role.is_control() {
            true => !traits.sheet_cell && ask_for_focus(live).await?,
            false => live.ask(Action::Focus).await?.is_accepted(),
        };
        let refusal =
            Error::new(ErrorKind::FocusNotApplied, "the element did not take the keyboard")
                .with_next_action("Click it, or move to it with the key tab.");
        Ok(if is_focused { Attempt::done() } else { Attempt::Declined(refusal) })
    };
    let by_pointer = async {
        // A click on anything else would also work it.
        if !role.holds_text() && !traits.sheet_cell {
            return Ok(Attempt::NotApplicable);
        }
        click_into(&RealInput::acquire(live.context).await?, live).await.map(|()| Attempt::done())
    };
    live.plan().app(through_app).real_input(by_pointer).run().await
}

/// Says whether the element then has the focus. No point is pressed for it.
pub(super) async fn ask_for_focus(live: &LiveElement<'_>) -> Result<bool> {
    Ok(live.ask(Action::Focus).await?.is_accepted() && gets_keyboard(live, APPLY_TIMEOUT).await?)
}

/// Gives a field the keyboard, with a click if it must.
pub(super) async fn enter_field(input: &RealInput<'_>, field: &LiveElement<'_>) -> Result<()> {
    if ask_for_focus(field).await? { Ok(()) } else { click_into(input, field).await }
}

/// A field keeps the keyboard while the app says that an option of its list has the focus.
async fn gets_keyboard(field: &LiveElement<'_>, limit: Duration) -> Result<bool> {
    let (window, began) = (field.window, Instant::now());
    let has_keyboard = || async {
        let is_focused = field.is_now(|now| now.states.focused).await?;
        // Until then, an option may have the keyboard itself.
        if is_focused != Some(false) || began.elapsed() < window.reporting_delay() {
            return Ok(is_focused);
        }
        let Some(list) = window.app.list_of(&field.element.node).await? else {
            return Ok(is_focused);
        };
        let list = window.app.snapshot(&list, Scope::Subtree, false).await?;
        Ok(Some(list.is_some_and(|list| list.tree.elements().any(|it| it.states.focused))))
    };
    Ok(Deadline::after(limit).poll(has_keyboard, |has| *has != Some(false)).await? == Some(true))
}

pub(super) async fn click_into(input: &RealInput<'_>, field: &LiveElement<'_>) -> Result<()> {
    press_on(input, &field.locate_now().await?, Press::default()).await?;
    if gets_keyboard(field, SHOW_TIMEOUT).await? {
        return Ok(());
    }
    // A question that was only just opening may have taken the click.
    if let Some(now) = snapshot_for_dialogs(field.window).await?
        && let Some(dialog) = InnerDialog::of(&now.tree)
        && now.tree.position(&field.element.node).is_none_or(|id| dialog.blocks(id))
    {
        return Err(dialog.refusal());
    }
    let message = "the field did not take the keyboard when clicked, so nothing was typed";
    Err(Error::new(ErrorKind::FocusNotApplied, message)
        .with_remedy(Remedy::GetTree, "The click may have opened something: look at the window."))
}
