//! What a modal dialog keeps the person, and so the agent, from reaching.

use std::sync::Arc;

use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::accessible::AccessibleWindow;
use crate::model::{Role, Tree};
use crate::platform::Snapshot;
use crate::util::clip;

const MAX_NAME_CHARS: usize = 80;
const ANSWER_IT: &str = "Answer the dialog first: its controls are in this window.";

/// The modal dialog in front, of those that are part of a window's own tree.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InnerDialog<'a> {
    tree: &'a Tree,
    pub(super) id: usize,
}

impl<'a> InnerDialog<'a> {
    pub(crate) fn of(tree: &'a Tree) -> Option<Self> {
        // A page may park a closed dialog off the screen. In a minimised window everything is.
        let is_open = |id: usize| {
            let page = || tree.above(id).find(|&it| tree[it].traits.web_page).unwrap_or(0);
            tree[id].states.modal && tree[id].presence <= tree[page()].presence
        };
        if !tree.ids().skip(1).any(is_open) {
            return None;
        }
        let has_focus = |id| tree.below(id).any(|it| tree[it].states.focused);
        // Of several, the last that has the keyboard.
        let id = tree.below(0).filter(|&id| is_open(id)).max_by_key(|&id| has_focus(id))?;
        Some(Self { tree, id })
    }

    /// A page's dialog blocks that page, and not the browser around it.
    pub(crate) fn blocks(self, id: usize) -> bool {
        let tree = self.tree;
        let page = tree.above(self.id).find(|&it| tree[it].traits.web_page);
        // Firefox draws its own question in a frame beside the page that it is about.
        let frame = tree[self.id].parent.filter(|&it| tree[it].role == Role::Window);
        let page = page.or_else(|| tree[frame?].parent).unwrap_or(0);
        // A menu or a list of options that the dialog opened is often put after it, not in it.
        let floats = || {
            tree[id].traits.in_popup
                || tree[id].is_list_item()
                    && page != 0
                    && tree.below(page).skip_while(|&it| it != self.id).any(|it| it == id)
        };
        tree.is_within(id, &[page]) && !tree.is_within(id, &[self.id]) && !floats()
    }

    /// Whether one of its buttons has the keyboard, and a typed space would press that.
    pub(super) fn takes_keys_as_answer(self) -> bool {
        let mut inside = self.tree.below(self.id).map(|id| &self.tree[id]);
        inside.any(|element| element.states.focused && element.role == Role::Button)
    }

    pub(crate) fn name(self) -> String {
        describe(self.tree[self.id].name())
    }

    pub(crate) fn refusal(self) -> Error {
        blocked(&self.name()).with_next_action(ANSWER_IT)
    }
}

/// Another window that is modal, and so blocks this one.
async fn outer_dialog(window: &AccessibleWindow) -> Result<Option<String>> {
    if let Some(title) = &window.foreign_dialog {
        return Ok(Some(describe(title)));
    }
    let mut dialogs = window.app.modal_frames(&window.frame).await?;
    dialogs.retain(|it| !window.unrelated_dialogs.contains(&it.label));
    let Some(dialog) = dialogs.pop() else { return Ok(None) };
    // Of a dialog and the one that it opened, the one on top is free.
    let is_free = window.is_apps_topmost
        && window.app.element(&window.frame).await?.is_some_and(|own| own.states.modal);
    Ok((!is_free).then(|| describe(dialog.name())))
}

/// What an action gets if a window of its own blocks this one.
pub(crate) async fn outer_refusal(window: &AccessibleWindow) -> Result<Option<Error>> {
    let dialog = outer_dialog(window).await?;
    Ok(dialog.map(|name| {
        blocked(&name).with_remedy(Remedy::ListWindows, "Find the dialog's hwnd. Answer it first.")
    }))
}

pub(crate) async fn check_not_blocked(window: &AccessibleWindow) -> Result<()> {
    outer_refusal(window).await?.map_or(Ok(()), Err)
}

/// The window as it is now, if it can have a dialog inside.
pub(crate) async fn snapshot_for_dialogs(
    window: &AccessibleWindow,
) -> Result<Option<Arc<Snapshot>>> {
    match window.app.has_inner_dialogs() {
        true => window.current_snapshot().await.map(Some),
        false => Ok(None),
    }
}

/// Text must not answer a question that was not meant to get it.
pub(crate) async fn check_takes_text(window: &AccessibleWindow) -> Result<()> {
    let snapshot = snapshot_for_dialogs(window).await?;
    let dialog = snapshot.as_ref().and_then(|snapshot| InnerDialog::of(&snapshot.tree));
    let Some(dialog) = dialog.filter(|it| it.takes_keys_as_answer()) else { return Ok(()) };
    let message = format!("the text would go to a button of {}", dialog.name());
    Err(Error::new(ErrorKind::TargetCovered, message).with_next_action(ANSWER_IT))
}

/// What a read says when a modal dialog is open.
pub(crate) async fn dialog_note(window: &AccessibleWindow, tree: &Tree) -> Result<Option<String>> {
    let may_be_blocked = window.has_siblings || window.foreign_dialog.is_some();
    let outer = if may_be_blocked { outer_dialog(window).await? } else { None };
    Ok(match (outer, InnerDialog::of(tree)) {
        (Some(name), _) => Some(format!("This window is blocked by {name}, a window of its own.")),
        (_, Some(inner)) => Some(format!("What is behind {} cannot be acted on.", inner.name())),
        _ => None,
    })
}

fn describe(name: &str) -> String {
    match name {
        "" => "a modal dialog".to_owned(),
        name => format!("the modal dialog {:?}", clip(name, MAX_NAME_CHARS)),
    }
}

fn blocked(dialog: &str) -> Error {
    Error::new(ErrorKind::TargetCovered, format!("the element is behind {dialog}"))
}
