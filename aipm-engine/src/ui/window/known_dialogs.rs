//! Which dialogs are no surprise to agents: those that they have read, waited for or opened.

use std::collections::VecDeque;
use std::sync::Mutex;

use aipm_client::{Error, ErrorKind, Hwnd, Result};

use super::modal::InnerDialog;
use crate::model::{NodeId, Tree};
use crate::util::lock;

const KEPT: usize = 64;
const JUST_OPENED: &str = "a dialog opened just before the action, so nothing was done";

/// A window, or the modal dialog inside one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dialog {
    pub(crate) hwnd: Hwnd,
    /// With its name, since a page may use one element for all its dialogs.
    pub(crate) inner: Option<(NodeId, String)>,
}

impl Dialog {
    pub(crate) fn window(hwnd: Hwnd) -> Self {
        Self { hwnd, inner: None }
    }

    pub(crate) fn inside(hwnd: Hwnd, tree: &Tree) -> Option<Self> {
        let element = &tree[InnerDialog::of(tree)?.id];
        Some(Self { hwnd, inner: Some((element.node.clone(), element.name().to_owned())) })
    }
}

#[derive(Debug, Default)]
pub(crate) struct KnownDialogs(Mutex<VecDeque<Dialog>>);

impl KnownDialogs {
    pub(crate) fn has(&self, dialog: &Dialog) -> bool {
        lock(&self.0).contains(dialog)
    }

    /// The latest first.
    pub(crate) fn all(&self) -> Vec<Dialog> {
        lock(&self.0).iter().cloned().collect()
    }

    /// Refuses a window that has an unknown dialog inside. See [`is_new_dialog`].
    pub(crate) fn check_inside(&self, hwnd: Hwnd, tree: &Tree) -> Result<()> {
        match Dialog::inside(hwnd, tree).is_none_or(|dialog| self.has(&dialog)) {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::TargetCovered, JUST_OPENED)
                .with_next_action("Look at the window, then send the remaining steps again.")),
        }
    }

    pub(crate) fn add(&self, dialog: Dialog) {
        let mut known = lock(&self.0);
        known.retain(|other| *other != dialog);
        known.push_front(dialog);
        known.truncate(KEPT);
    }

    pub(crate) fn forget(&self, dialog: &Dialog) {
        lock(&self.0).retain(|other| other != dialog);
    }

    /// An app may show a closed dialog again, with another question.
    pub(crate) fn forget_closed(&self, is_open: impl Fn(Hwnd) -> bool) {
        lock(&self.0).retain(|dialog| is_open(dialog.hwnd));
    }

    /// The same for the dialogs inside a window that has none now.
    pub(crate) fn forget_inside(&self, hwnd: Hwnd) {
        lock(&self.0).retain(|dialog| dialog.hwnd != hwnd || dialog.inner.is_none());
    }
}

/// Whether an action was refused because a dialog had just opened.
pub(crate) fn is_new_dialog(error: &Error) -> bool {
    error.message() == JUST_OPENED
}
