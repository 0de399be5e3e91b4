//! Names for the controls that have none of their own.

use std::collections::HashMap;

use aipm_client::Result;

use super::app::{App, Reference, optional, pipelined};
use super::raw::{ACCESSIBLE, Object, Raw, Toolkit};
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
    const LABELLED_BY: u32 = 2;
    let (relations, attributes, tip) = tokio::join!(
        app.call::<Vec<(u32, Vec<Reference>)>>(&raw.object, ACCESSIBLE, "GetRelationSet", &()),
        app.call::<HashMap<String, String>>(&raw.object, ACCESSIBLE, "GetAttributes", &()),
        app.property(&raw.object, ACCESSIBLE, "Description"),
    );
    let labels =
        optional(relations)?.into_iter().flatten().filter(|(kind, _)| *kind == LABELLED_BY);
    if let Some(label) =
        labels.flat_map(|(_, to)| to).find_map(|(bus, path)| Object::new(&bus, &path))
    {
        return optional(app.property(&label, ACCESSIBLE, "Name").await);
    }
    let placeholder = optional(attributes)?.and_then(|mut all| all.remove("placeholder-text"));
    Ok(placeholder.or(optional(tip)?.filter(|_| raw.name.is_empty())))
}
