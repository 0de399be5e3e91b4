//! What a dialog says.

use std::sync::Arc;

use aipm_client::Result;
use aipm_client::api::OpenedWindow;
use aipm_client::naming::{Fit, Name};

use super::{Limits, View, nested_nodes, outline, read_text, window_notes, with_texts};
use crate::model::{Element, Tree};
use crate::platform::{Scope, Snapshot};
use crate::ui::window::{AccessibleWindow, Desktop, Dialog, window_closed};
use crate::util::Keep;

/// How much of a dialog is shown unasked.
pub(crate) const OUTLINED: Limits = Limits { depth: 30, nodes: 40 };

/// Whether a dialog of this window has these words, in its name or in its text.
pub(crate) async fn dialog_says(
    window: &AccessibleWindow,
    dialog: &Dialog,
    words: &str,
) -> Result<bool> {
    let (snapshot, words) = (contents_of(window, dialog).await?, Name::new(words));
    let lines = read_text(window, &snapshot, Keep::Start).await?.lines;
    let captions = snapshot.tree.elements().map(Element::caption);
    let mut texts = captions.chain(lines.iter().map(String::as_str));
    Ok(texts.any(|text| words.fit(text) >= Some(Fit::Words)))
}

/// A dialog of this window, with as many of its elements as are shown unasked.
pub(crate) async fn describe_dialog(
    window: &AccessibleWindow,
    dialog: &Dialog,
) -> Result<OpenedWindow> {
    let tree = &contents_of(window, dialog).await?.tree;
    let nodes = nested_nodes(window, tree, &View::of(tree, OUTLINED, false)).await?;
    let title = dialog.inner.as_ref().map_or(&window.window.title, |(_, name)| name);
    Ok(make!(OpenedWindow { hwnd: dialog.hwnd, title: title.clone(), outline: outline(&nodes) }))
}

async fn contents_of(window: &AccessibleWindow, dialog: &Dialog) -> Result<Arc<Snapshot>> {
    let snapshot = match &dialog.inner {
        Some((node, _)) => window.app.snapshot(node, Scope::Subtree, false).await?,
        None => Some(window.snapshot(Scope::Window).await?),
    };
    with_texts(window, snapshot.ok_or_else(window_closed)?).await
}

/// To call when an agent is given a window's contents, whose dialogs are then no surprise to it.
/// Gives what the reply must say besides.
pub(crate) async fn hand_over(
    desktop: &Desktop,
    window: &AccessibleWindow,
    tree: &Tree,
) -> Result<Option<String>> {
    desktop.known_dialogs.add(Dialog::window(window.hwnd()));
    if let Some(dialog) = Dialog::inside(window.hwnd(), tree) {
        desktop.known_dialogs.add(dialog);
    }
    window_notes(window, tree).await
}
