//! Replacing a field's text with the real keyboard.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};

use super::context::ActionContext;
use super::dates::{date_pieces, highest_by_name};
use super::perform::Outcome;
use super::refusals::{check_writable, with_remedy};
use super::typed::{Held, Landing, read_back};
use crate::model::{Chord, Role};
use crate::platform::{Action, InputDevice, Press};
use crate::ui::window::{AccessibleWindow, Target};
use crate::util::deadline::Deadline;
use crate::util::sync::pipelined;

const SHOW_TIMEOUT: Duration = Duration::from_secs(3);
const FOCUS_TIMEOUT: Duration = Duration::from_millis(1500);
const MAX_TYPED: usize = 4000;

impl ActionContext {
    pub(super) async fn retype(
        &self,
        target: &Target,
        text: &str,
        confirm: bool,
    ) -> Result<Landing> {
        let window = self.accessible().await?;
        check_writable(&target.element)?;
        if target.element.traits.sheet_cell {
            return self.fill_cell(target, text, confirm).await;
        }
        let mut typing = Vec::new();
        for (field, text) in share_out(window, target, text).await? {
            check_writable(&field.element)?;
            typing.push((replacing_keys(&field, &text)?, field, text));
        }
        let device = self.input_device().await?;
        let mut landing = Landing::Exact;
        for (keys, field, text) in typing {
            if !self.give_focus(&field).await? {
                self.click_into(&*device, &field).await?;
            }
            self.type_keys(&*device, keys).await?;
            if confirm {
                landing =
                    read_back(window, &field, &text, SHOW_TIMEOUT).await?.map_err(not_verified)?;
            }
        }
        Ok(if target.element.traits.has_parts { Landing::Exact } else { landing })
    }

    /// A sheet's cell takes its text when Enter moves the cursor on.
    async fn fill_cell(&self, cell: &Target, text: &str, confirm: bool) -> Result<Landing> {
        let window = self.accessible().await?;
        // Delete drops what the sheet suggests from the cells above.
        let keys = [typing_keys(text, false)?, vec![Chord::DELETE, Chord::ENTER]].concat();
        let device = self.input_device().await?;
        self.click_into(&*device, cell).await?;
        self.type_keys(&*device, keys).await?;
        let is_left =
            || async { Ok(window.is_now(cell, |it| it.states.focused).await? != Some(true)) };
        let is_entered = Deadline::after(FOCUS_TIMEOUT).until(is_left).await?;
        let is_formula = is_entered && text.starts_with('=');
        let limit = if is_formula { Duration::ZERO } else { FOCUS_TIMEOUT };
        match read_back(window, cell, text, limit).await? {
            Err(Held(Some(result))) if is_formula => Ok(Landing::As(result)),
            Err(_) if !confirm => Ok(Landing::Exact),
            reading => reading.map_err(not_verified),
        }
    }

    /// Asks the app to focus an element, and says whether it did. No point is pressed for it.
    pub(super) async fn give_focus(&self, target: &Target) -> Result<bool> {
        let window = self.accessible().await?;
        Ok(window.app.perform(&self.permit, &target.element, Action::Focus).await?.is_accepted()
            && takes_focus(window, target, FOCUS_TIMEOUT).await?)
    }

    /// Gives an element the keyboard, in a window that is in front.
    pub(super) async fn focus_element(&self, target: &Target) -> Result<Outcome> {
        let (window, element) = (self.accessible().await?, &target.element);
        // Asking again would select all of a field's text.
        if window.is_now(target, |it| it.states.focused).await? == Some(true) {
            return Ok(Outcome::default());
        }
        // A document or a group never counts as focused, so the app's word is all there is.
        let is_focused = match element.role.is_control() {
            true => !element.traits.sheet_cell && self.give_focus(target).await?,
            false => window.app.perform(&self.permit, element, Action::Focus).await?.is_accepted(),
        };
        if is_focused {
            return Ok(Outcome::through_app(None));
        }
        // A click on anything else would also work it.
        if !element.role.holds_text() && !element.traits.sheet_cell {
            return Err(Error::new(
                ErrorKind::FocusNotApplied,
                "the element did not take the keyboard",
            )
            .with_next_action("Click it, or move to it with the key tab."));
        }
        self.click_into(&*self.input_device().await?, target).await.map(|()| Outcome::real(None))
    }

    async fn click_into(&self, device: &dyn InputDevice, field: &Target) -> Result<()> {
        self.press_on(device, &self.locate(field, None).await?, Press::default()).await?;
        if takes_focus(self.accessible().await?, field, SHOW_TIMEOUT).await? {
            return Ok(());
        }
        let message = "the field did not take the keyboard when clicked, so nothing was typed";
        Err(Error::new(ErrorKind::FocusNotApplied, message)
            .with_next_action("The click may have opened something: look with get_ui_tree."))
    }
}

async fn takes_focus(window: &AccessibleWindow, target: &Target, limit: Duration) -> Result<bool> {
    let has_focus =
        || async { Ok(window.is_now(target, |it| it.states.focused).await? == Some(true)) };
    Deadline::after(limit).until(has_focus).await
}

fn not_verified(held: Held) -> Error {
    let message = "the text was typed, but the field now holds something else";
    held.add_to(Error::new(ErrorKind::WriteNotVerified, message))
}

fn typing_keys(text: &str, takes_lines: bool) -> Result<Vec<Chord>> {
    let keys = Chord::typing(text, true)?;
    let leaves_field = text.contains('\t') || text.contains('\n') && !takes_lines;
    if leaves_field || keys.len() > MAX_TYPED {
        let message = "this field takes text only as real typing, in which a tab or a line \
                       break would leave it, and at most 4,000 characters";
        return Err(Error::new(ErrorKind::InvalidParams, message)
            .with_next_action("Send text without them, or less of it."));
    }
    Ok(keys)
}

fn replacing_keys(Target { element, .. }: &Target, text: &str) -> Result<Vec<Chord>> {
    let keys = typing_keys(text, element.traits.multiline)?;
    let replacement = if keys.is_empty() { vec![Chord::BACKSPACE] } else { keys };
    // Typing replaces a date's part by itself, and there Select All would select the page.
    let select_all = element.traits.editable.then_some(Chord::SELECT_ALL);
    Ok(select_all.into_iter().chain(replacement).collect())
}

/// The fields that take the text: the element, the field of a combo box, or the parts of a date.
async fn share_out(
    window: &AccessibleWindow,
    target: &Target,
    text: &str,
) -> Result<Vec<(Target, String)>> {
    let element = &target.element;
    let is_field =
        element.role.holds_text() || element.role == Role::ComboBox && element.traits.editable;
    if is_field && !element.traits.has_parts {
        return Ok(vec![(target.clone(), text.to_owned())]);
    }
    let tree = &window.subtree(target).await?.tree;
    let parts = tree.below(0).filter(|&id| tree[id].role.holds_text());
    let parts: Vec<_> = parts.map(|id| window.target(&tree[id])).collect();
    let is_date = element.traits.has_parts
        || element.traits.editable && parts.iter().any(|it| it.element.role == Role::Spinner);
    match &parts[..] {
        [field] if element.role == Role::ComboBox => Ok(vec![(field.clone(), text.to_owned())]),
        [] if is_field => Ok(vec![(target.clone(), text.to_owned())]),
        [_, ..] if is_date => {
            let ranges = pipelined(&parts, |it| window.app.number_range(&it.element.node)).await?;
            let highest = parts.iter().zip(ranges).map(|(part, range)| {
                range.map(|it| *it.end()).or_else(|| highest_by_name(part.element.name()))
            });
            let highest: Vec<_> = highest.collect();
            let pieces = date_pieces(text, &highest).ok_or_else(|| {
                let names: Vec<_> = parts.iter().map(|it| it.element.name()).collect();
                Error::new(
                    ErrorKind::InvalidParams,
                    "the text does not fit the parts of this field",
                )
                .with_next_action(
                    "Send 2031-04-05, 21:30 or 2031-04-05T21:30, or one piece for each of `parts`, in order.",
                )
                .with_detail("parts", names)
            })?;
            Ok(parts.into_iter().zip(pieces).collect())
        }
        _ => {
            let remedy = match element.role {
                Role::ComboBox => "Call ui_act with the intent select.",
                _ => "Call ui_find with role Edit to see the fields.",
            };
            Err(with_remedy(
                Error::new(ErrorKind::CannotSetValue, "the element takes no typing"),
                remedy,
            ))
        }
    }
}
