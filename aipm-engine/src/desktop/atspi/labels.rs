//! Names for the controls that have none of their own.

use std::collections::HashMap;

use aipm_client::Result;
use atspi::RelationType;

use super::app::{App, optional, pipelined};
use super::raw::{ACCESSIBLE, Raw, Toolkit};
use super::walk::Snapshot;
use crate::ui::{Element, Presence, Role};

/// Chromium does this itself.
pub(super) async fn name_controls(app: &App, snapshot: &mut Snapshot) -> Result<()> {
    if app.toolkit() == Toolkit::Chromium {
        return Ok(());
    }
    let Snapshot { tree, raws, .. } = snapshot;
    let unnamed: Vec<usize> = tree.ids().filter(|&id| wants_label(&tree[id])).collect();
    let labels = pipelined(&unnamed, |&id| label(app, &raws[id])).await?;
    for (id, label) in unnamed.into_iter().zip(labels) {
        if let Some(label) = label.filter(|label| !label.trim().is_empty()) {
            tree[id].name = label.trim().to_owned();
        }
    }
    Ok(())
}

fn wants_label(element: &Element) -> bool {
    element.presence != Presence::Closed
        && match element.role {
            // GTK and Qt name one after its value.
            Role::ComboBox => true,
            Role::DataItem => false,
            role => (role.is_control() || role == Role::ProgressBar) && element.name.is_empty(),
        }
}

/// The label beside it, or else its placeholder, or else its tool tip.
async fn label(app: &App, raw: &Raw) -> Result<Option<String>> {
    if let Some(label) = app.related(&raw.object, RelationType::LabelledBy).await? {
        return optional(app.property(&label, ACCESSIBLE, "Name").await);
    }
    let (attributes, tip) = tokio::join!(
        app.call::<HashMap<String, String>>(&raw.object, ACCESSIBLE, "GetAttributes", &()),
        app.property(&raw.object, ACCESSIBLE, "Description"),
    );
    let placeholder = optional(attributes)?.and_then(|mut all| all.remove("placeholder-text"));
    Ok(placeholder.or(optional(tip)?.filter(|_| raw.name.is_empty())))
}
