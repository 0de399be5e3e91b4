//! Which element an index means.

use aipm_client::{ElementIndex, Error, ErrorKind, Result};

use crate::ui::read::with_texts;
use crate::ui::window::{AccessibleWindow, Identity, Target, element_gone, row_digest};
use crate::util::lock;

/// The element that an index was given to, if it is still that and still in this window.
pub(crate) async fn target_at(window: &AccessibleWindow, index: ElementIndex) -> Result<Target> {
    let gone = || element_gone(index);
    let identity = lock(&window.app.indexes).identity(index);
    let identity = identity.filter(|it| it.frame == window.frame).ok_or_else(gone)?;
    let mut element = window.app.element(&identity.node).await?.ok_or_else(gone)?;
    let mut row = None;
    // Only the whole window tells a closed menu's item from one that was taken out.
    if !element.is_shown() || element.traits.sheet_cell || identity.row.is_some() {
        let mut snapshot = window.current_snapshot().await?;
        if identity.row.is_some() {
            snapshot = with_texts(window, snapshot).await?;
        }
        let missing = || if element.traits.sheet_cell { cell_out_of_view() } else { gone() };
        let id = snapshot.tree.position(&identity.node).ok_or_else(missing)?;
        row = identity.row.map(|_| row_digest(&snapshot.tree, id));
        element = snapshot.tree[id].clone();
    }
    let is_same = Identity::new(&window.frame, &element, row) == identity;
    is_same.then_some(Target { element, index }).ok_or_else(gone)
}

fn cell_out_of_view() -> Error {
    Error::new(ErrorKind::ElementNotFound, "the cell is not in view")
        .with_next_action("Type its address into the sheet's Name Box, with the key enter.")
}
