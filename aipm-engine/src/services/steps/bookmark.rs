//! Where a list is between two steps, in a form that another engine can go on from. The caller
//! keeps it, and nothing in it allows anything.

use aipm_client::api::Steps;
use aipm_client::{Error, ErrorKind, Hwnd, Result};
use serde::{Deserialize, Serialize};

use crate::model::NodeId;
use crate::ui::Dialog;

/// It travels in a request line, and a page chooses the names of its dialogs.
const MAX_DIALOGS: usize = 16;
const MAX_NAME_BYTES: usize = 512;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Bookmark {
    pub(super) done: u32,
    /// The list's window, and the one to go back to when that has closed.
    pub(super) homes: Vec<Hwnd>,
    /// The windows that were open at first.
    pub(super) before: Vec<Hwnd>,
    /// The window of a click or a key whose effect may be yet to come.
    pub(super) pending: Option<Hwnd>,
    /// Whether a dialog that shows up now is the last action's.
    pub(super) is_opening: bool,
    pub(super) known_dialogs: Vec<KnownDialog>,
}

/// A window, and for a dialog inside it the two parts of its node, and its name.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct KnownDialog(Hwnd, Option<[String; 3]>);

impl Bookmark {
    pub(super) fn parse(text: &str, steps: &Steps) -> Result<Self> {
        let bookmark = serde_json::from_str::<Self>(text).ok();
        bookmark.filter(|bookmark| bookmark.done as usize <= steps.steps.len()).ok_or_else(|| {
            Error::new(ErrorKind::InvalidParams, "`resume` is not a bookmark of this list")
                .with_next_action("Send the steps that remain as a new list.")
        })
    }

    pub(super) fn to_text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl KnownDialog {
    /// One that is left out stops the list, as any surprise does.
    pub(super) fn from_latest(dialogs: Vec<Dialog>) -> Vec<Self> {
        let known = dialogs.into_iter().filter_map(|Dialog { hwnd, inner }| match inner {
            Some((_, name)) if name.len() > MAX_NAME_BYTES => None,
            Some((node, name)) => {
                Some(Self(hwnd, Some([node.provider.to_string(), node.path.to_string(), name])))
            }
            None => Some(Self(hwnd, None)),
        });
        known.take(MAX_DIALOGS).collect()
    }

    pub(super) fn dialog(&self) -> Dialog {
        let inner = self.1.clone().map(|[provider, path, name]| {
            (NodeId { provider: provider.into(), path: path.into() }, name)
        });
        Dialog { hwnd: self.0, inner }
    }
}
