//! Reads a tree of objects.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use aipm_client::Result;
use atspi::State;
use futures_util::future::try_join_all;

use super::app::{App, IN_FLIGHT, Reference, optional, pipelined};
use super::bulk::{Bulk, Listed};
use super::raw::{ACCESSIBLE, Object, Raw, Toolkit};
use super::roles;
use crate::ui::{Element, Presence, Role, Tree};

const MOST_NODES: usize = 50_000;
const DEEPEST: usize = 200;
/// What fits in the client's 15 s, after a bulk read that took long.
const LONGEST: Duration = Duration::from_secs(10);

/// A window, or a part of one, as it was read.
#[derive(Debug, Default)]
pub(crate) struct Snapshot {
    pub(crate) tree: Tree,
    /// Why some of it is missing, if any is.
    pub(crate) incomplete: Option<&'static str>,
    /// Parallel to the tree's elements.
    pub(super) raws: Vec<Raw>,
}

struct Pending {
    object: Object,
    parent: Option<usize>,
    depth: usize,
}

/// Reads `root` and all below it, or gives `None` when it is gone. The walk is depth first, so a
/// cut loses the end of a document and not the leaves of all of it.
pub(super) async fn walk(
    app: &App,
    root: &Object,
    mut bulk: Bulk,
    started: Instant,
) -> Result<Option<Snapshot>> {
    let mut snapshot = Snapshot::default();
    let mut seen = HashSet::from([root.clone()]);
    let mut pending = vec![Pending { object: root.clone(), parent: None, depth: 0 }];
    while !pending.is_empty() {
        if snapshot.raws.len() >= MOST_NODES || started.elapsed() > LONGEST {
            snapshot.incomplete = Some("the window has more elements than one read takes");
            break;
        }
        let size = IN_FLIGHT.min(MOST_NODES - snapshot.raws.len());
        let batch: Vec<_> = pending.drain(pending.len().saturating_sub(size)..).rev().collect();
        let mut asked = Vec::with_capacity(batch.len());
        for it in &batch {
            asked.push(complete(app, &it.object, bulk.take(&it.object)));
        }
        let read = try_join_all(asked).await?;

        let mut next = Vec::new();
        for (Pending { parent, depth, .. }, read) in batch.into_iter().zip(read) {
            let Some((raw, children, sampled)) = read else { continue };
            let Some(id) = snapshot.add(raw, parent, app.toolkit()) else { continue };
            if sampled || depth == DEEPEST && !children.is_empty() {
                snapshot.incomplete = Some("part of the window is too large or too deep to read");
            }
            let unseen =
                children.into_iter().filter(|child| depth < DEEPEST && seen.insert(child.clone()));
            next.extend(unseen.map(|object| Pending {
                object,
                parent: Some(id),
                depth: depth + 1,
            }));
        }
        pending.extend(next.into_iter().rev());
        // With a full bulk list nothing above ever waits, and other requests share this thread.
        tokio::task::yield_now().await;
    }
    snapshot.name_by_labels(app).await?;
    Ok((!snapshot.raws.is_empty()).then_some(snapshot))
}

/// Asks for what the bulk list did not say of an object.
async fn complete(
    app: &App,
    object: &Object,
    listed: Option<Listed>,
) -> Result<Option<(Raw, Vec<Object>, bool)>> {
    let (raw, (children, sampled)) = match listed {
        Some(Listed { raw, children: Some(children) }) => (Some(raw), (children, false)),
        Some(Listed { raw, children: None }) => (Some(raw), Box::pin(app.children(object)).await?),
        None => {
            Box::pin(async { tokio::try_join!(app.read(object), app.children(object)) }).await?
        }
    };
    Ok(raw.filter(|raw| !raw.is(State::Defunct)).map(|raw| (raw, children, sampled)))
}

impl Snapshot {
    /// One object without its children.
    pub(super) async fn of_one(app: &App, raw: Raw) -> Result<Self> {
        let mut snapshot = Self::default();
        snapshot.add(raw, None, app.toolkit());
        snapshot.name_by_labels(app).await?;
        Ok(snapshot)
    }

    fn add(&mut self, raw: Raw, parent: Option<usize>, toolkit: Toolkit) -> Option<usize> {
        let presence = match parent {
            Some(at) => roles::presence(&raw, (&self.raws[at], self.tree[at].presence), toolkit)?,
            None => Presence::Shown,
        };
        let element = Element { parent, ..roles::element(&raw, presence, toolkit) };
        self.raws.push(raw);
        Some(self.tree.push(element))
    }

    /// Names a control after its label, its placeholder or its tool tip. GTK and Qt name a combo box
    /// after its value.
    async fn name_by_labels(&mut self, app: &App) -> Result<()> {
        const LABELLED_BY: u32 = 2;
        if app.toolkit() == Toolkit::Chromium {
            return Ok(());
        }
        let wants_label = |element: &Element| match element.role {
            Role::ComboBox => true,
            Role::ProgressBar => element.name.is_empty(),
            role => role.is_control() && role != Role::DataItem && element.name.is_empty(),
        };
        let unnamed: Vec<usize> =
            self.tree.ids().filter(|&id| wants_label(&self.tree[id])).collect();
        let raws = &self.raws;
        let labels = pipelined(&unnamed, async |&id| {
            let object = &raws[id].object;
            let relations: Option<Vec<(u32, Vec<Reference>)>> =
                optional(app.call(object, ACCESSIBLE, "GetRelationSet", &()).await)?;
            let label = relations.into_iter().flatten().find(|(kind, _)| *kind == LABELLED_BY);
            match label
                .and_then(|(_, to)| to.first().and_then(|(bus, path)| Object::new(bus, path)))
            {
                Some(label) => optional(app.property::<String>(&label, ACCESSIBLE, "Name").await),
                None => {
                    let attributes: Option<HashMap<String, String>> =
                        optional(app.call(object, ACCESSIBLE, "GetAttributes", &()).await)?;
                    match attributes.and_then(|mut all| all.remove("placeholder-text")) {
                        None if raws[id].name.is_empty() => {
                            optional(app.property(object, ACCESSIBLE, "Description").await)
                        }
                        placeholder => Ok(placeholder),
                    }
                }
            }
        });
        for (id, label) in unnamed.iter().zip(labels.await?) {
            if let Some(label) = label.filter(|label| !label.trim().is_empty()) {
                self.tree[*id].name = label.trim().to_owned();
            }
        }
        Ok(())
    }
}
