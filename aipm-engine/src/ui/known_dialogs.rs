//! Which dialogs are no surprise to agents: those that they have read, waited for or opened.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use aipm_client::api::OpenedWindow;
use aipm_client::naming::{Fit, Name};
use aipm_client::{Error, ErrorKind, Hwnd, Result};

use super::modal::InnerDialog;
use super::outline::outline;
use super::view::{Limits, View};
use super::window::{AccessibleWindow, window_closed};
use crate::model::{NodeId, Tree};
use crate::platform::{Scope, Snapshot};
use crate::util::sync::lock;
use crate::util::text::Keep;

const KEPT: usize = 64;
const JUST_OPENED: &str = "a dialog opened just before the action, so nothing was done";
/// How much of a dialog is shown unasked.
pub(super) const OUTLINED: Limits = Limits { depth: 30, nodes: 40 };

/// A window, or the modal dialog inside one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Dialog {
    hwnd: Hwnd,
    /// With its name, since a page may use one element for all its dialogs.
    inner: Option<(NodeId, String)>,
}

impl Dialog {
    pub(crate) fn window(hwnd: Hwnd) -> Self {
        Self { hwnd, inner: None }
    }

    pub(crate) fn inside(hwnd: Hwnd, tree: &Tree) -> Option<Self> {
        let element = &tree[InnerDialog::of(tree)?.id()];
        Some(Self { hwnd, inner: Some((element.node.clone(), element.name().to_owned())) })
    }
}

#[derive(Debug, Default)]
pub(crate) struct KnownDialogs(Mutex<VecDeque<Dialog>>);

impl KnownDialogs {
    pub(crate) fn has(&self, dialog: &Dialog) -> bool {
        lock(&self.0).contains(dialog)
    }

    /// Refuses a window that has an unknown dialog inside. See [`is_new_dialog`].
    pub(super) fn check_inside(&self, hwnd: Hwnd, tree: &Tree) -> Result<()> {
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

    /// Notes that an agent is given this window's contents.
    pub(crate) fn note_read(&self, hwnd: Hwnd, tree: &Tree) {
        self.add(Dialog::window(hwnd));
        Dialog::inside(hwnd, tree).into_iter().for_each(|dialog| self.add(dialog));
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

impl AccessibleWindow {
    /// The window as it is now, if it can have a dialog inside.
    pub(crate) async fn snapshot_for_dialogs(&self) -> Result<Option<Arc<Snapshot>>> {
        match self.app.has_inner_dialogs() {
            true => self.current_snapshot().await.map(Some),
            false => Ok(None),
        }
    }

    /// Whether a dialog of this window has these words, in its name or in its text.
    pub(crate) async fn dialog_says(&self, dialog: &Dialog, words: &str) -> Result<bool> {
        let (snapshot, words) = (self.contents_of(dialog).await?, Name::new(words));
        let lines = self.text(&snapshot, Keep::Start).await?.lines;
        let captions = snapshot.tree.ids().map(|id| snapshot.tree[id].caption());
        let mut texts = captions.chain(lines.iter().map(String::as_str));
        Ok(texts.any(|text| words.fit(text) >= Some(Fit::Words)))
    }

    /// A dialog of this window, with as many of its elements as are shown unasked.
    pub(crate) async fn describe(&self, dialog: &Dialog) -> Result<OpenedWindow> {
        let tree = &self.contents_of(dialog).await?.tree;
        let nodes = self.nested_nodes(tree, &View::of(tree, OUTLINED, false)).await?;
        let title = dialog.inner.as_ref().map_or(&self.window.title, |(_, name)| name);
        Ok(make!(OpenedWindow {
            hwnd: dialog.hwnd,
            title: title.clone(),
            outline: outline(&nodes)
        }))
    }

    async fn contents_of(&self, dialog: &Dialog) -> Result<Arc<Snapshot>> {
        let snapshot = match &dialog.inner {
            Some((node, _)) => self.app.snapshot(node, Scope::Subtree, false).await?,
            None => Some(self.snapshot(Scope::Window).await?),
        };
        self.with_texts(snapshot.ok_or_else(window_closed)?).await
    }
}
