//! What a modal dialog keeps the person, and so the agent, from reaching.

use aipm_client::{Error, ErrorKind, Result};

use super::window::AccessibleWindow;
use crate::model::{Element, Role, Tree};
use crate::util::text::clip;

const MAX_NAME_CHARS: usize = 80;
const ANSWER_IT: &str = "Answer the dialog first: its controls are in this window.";

/// The modal dialog in front, of those that are part of a window's own tree.
#[derive(Clone, Copy, Debug)]
pub(super) struct InnerDialog<'a> {
    tree: &'a Tree,
    id: usize,
}

impl<'a> InnerDialog<'a> {
    pub(super) fn of(tree: &'a Tree) -> Option<Self> {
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
    pub(super) fn blocks(self, id: usize) -> bool {
        let tree = self.tree;
        let page = tree.above(self.id).find(|&it| tree[it].traits.web_page);
        // Firefox draws its own question in a frame beside the page that it is about.
        let frame = tree[self.id].parent.filter(|&it| tree[it].role == Role::Window);
        let page = page.or_else(|| tree[frame?].parent).unwrap_or(0);
        let is_within = |outer: usize| id == outer || tree.above(id).any(|it| it == outer);
        // A menu or a list of options that the dialog opened is often put after it, not in it.
        let floats = || {
            let Element { role, traits, .. } = tree[id];
            let is_choice = role == Role::MenuItem || role == Role::ListItem && traits.selectable;
            traits.in_popup
                || is_choice
                    && page != 0
                    && tree.below(page).skip_while(|&it| it != self.id).any(|it| it == id)
        };
        is_within(page) && !is_within(self.id) && !floats()
    }

    pub(super) fn id(self) -> usize {
        self.id
    }

    /// Whether one of its buttons has the keyboard, and a typed space would press that.
    pub(super) fn takes_keys_as_answer(self) -> bool {
        let mut inside = self.tree.below(self.id).map(|id| &self.tree[id]);
        inside.any(|element| element.states.focused && element.role == Role::Button)
    }

    pub(super) fn name(self) -> String {
        describe(self.tree[self.id].name())
    }

    pub(super) fn refusal(self) -> Error {
        blocked(&self.name(), ANSWER_IT)
    }
}

impl AccessibleWindow {
    /// Another window that is modal, and so blocks this one.
    async fn outer_dialog(&self) -> Result<Option<String>> {
        if let Some(title) = &self.foreign_dialog {
            return Ok(Some(describe(title)));
        }
        let mut dialogs = self.app.modal_frames(&self.frame).await?;
        dialogs.retain(|it| !self.unrelated_dialogs.contains(&it.label));
        let Some(dialog) = dialogs.pop() else { return Ok(None) };
        // Of a dialog and the one that it opened, the one on top is free.
        let is_free = self.is_apps_topmost
            && self.app.element(&self.frame).await?.is_some_and(|own| own.states.modal);
        Ok((!is_free).then(|| describe(dialog.name())))
    }

    pub(super) async fn check_not_blocked(&self) -> Result<()> {
        match self.outer_dialog().await? {
            Some(name) => {
                Err(blocked(&name, "Answer the dialog first: list_windows gives its hwnd."))
            }
            None => Ok(()),
        }
    }

    /// Text must not answer a question that was not meant to get it.
    pub(super) async fn check_takes_text(&self) -> Result<()> {
        let snapshot = self.snapshot_for_dialogs().await?;
        let dialog = snapshot.as_ref().and_then(|snapshot| InnerDialog::of(&snapshot.tree));
        let Some(dialog) = dialog.filter(|it| it.takes_keys_as_answer()) else { return Ok(()) };
        let message = format!("the text would go to a button of {}", dialog.name());
        Err(Error::new(ErrorKind::TargetCovered, message).with_next_action(ANSWER_IT))
    }

    /// What a read says when a modal dialog is open.
    pub(super) async fn dialog_note(&self, tree: &Tree) -> Result<Option<String>> {
        let may_be_blocked = self.has_siblings || self.foreign_dialog.is_some();
        let outer = if may_be_blocked { self.outer_dialog().await? } else { None };
        Ok(match (outer, InnerDialog::of(tree)) {
            (Some(name), _) => {
                Some(format!("This window is blocked by {name}, a window of its own."))
            }
            (_, Some(inner)) => {
                Some(format!("What is behind {} cannot be acted on.", inner.name()))
            }
            _ => None,
        })
    }
}

fn describe(name: &str) -> String {
    match name {
        "" => "a modal dialog".to_owned(),
        name => format!("the modal dialog {:?}", clip(name, MAX_NAME_CHARS)),
    }
}

fn blocked(dialog: &str, next_action: &str) -> Error {
    Error::new(ErrorKind::TargetCovered, format!("the element is behind {dialog}"))
        .with_next_action(next_action)
}
