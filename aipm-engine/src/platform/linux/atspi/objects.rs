//! Asking an app about one object.

use std::collections::HashMap;

use aipm_client::Result;
use atspi::RelationType;

use super::peer::{Peer, Reference, optional};
use super::protocol::{ACCESSIBLE, Accessible, States, object_at};
use crate::model::NodeId;
use crate::util::sync::pipelined;

impl Peer {
    pub(super) async fn role(&self, object: &NodeId) -> Result<u32> {
        self.call(object, ACCESSIBLE, "GetRole", &()).await
    }

    /// An object as it is now, or `None` when it is gone.
    pub(super) async fn read(&self, object: &NodeId) -> Result<Option<Accessible>> {
        self.read_as(object, self.role(object)).await
    }

    /// Like [`read`](Self::read), for an object whose role may be known.
    pub(super) async fn read_as(
        &self,
        object: &NodeId,
        role: impl Future<Output = Result<u32>>,
    ) -> Result<Option<Accessible>> {
        let read = tokio::try_join!(
            role,
            self.property(object, ACCESSIBLE, "Name"),
            self.call::<Vec<u32>>(object, ACCESSIBLE, "GetState", &()),
            self.call::<Vec<String>>(object, ACCESSIBLE, "GetInterfaces", &()),
        );
        let raw = optional(read)?.map(|(role, name, states, interfaces)| {
            Accessible::new(object.clone(), role, name, States::of(&states), &interfaces)
        });
        Ok(raw.filter(|raw| !raw.is(atspi::State::Defunct)))
    }

    /// Empty for an object that is gone.
    pub(super) async fn states(&self, object: &NodeId) -> Result<States> {
        let words = optional(self.call::<Vec<u32>>(object, ACCESSIBLE, "GetState", &()).await)?;
        Ok(States::of(&words.unwrap_or_default()))
    }

    /// The app's windows and popups, but for one.
    pub(super) async fn top_levels(&self, except: &NodeId) -> Result<Vec<NodeId>> {
        let (mut all, _) = self.counted_children(&self.root, 1).await?;
        all.retain(|it| it != except);
        Ok(all)
    }

    /// Empty for an object that is gone.
    pub(super) async fn attributes(&self, object: &NodeId) -> Result<HashMap<String, String>> {
        Ok(optional(self.call(object, ACCESSIBLE, "GetAttributes", &()).await)?.unwrap_or_default())
    }

    pub(super) async fn parent(&self, object: &NodeId) -> Result<Option<NodeId>> {
        let parent = optional(self.property::<Reference>(object, ACCESSIBLE, "Parent").await)?;
        Ok(parent.and_then(|(bus, path)| object_at(&bus, &path)))
    }

    /// The first object to which this one has that relation.
    pub(super) async fn related(
        &self,
        object: &NodeId,
        by: RelationType,
    ) -> Result<Option<NodeId>> {
        let relations: Option<Vec<(u32, Vec<Reference>)>> =
            optional(self.call(object, ACCESSIBLE, "GetRelationSet", &()).await)?;
        let wanted = relations.into_iter().flatten().filter(|(kind, _)| *kind == by as u32);
        Ok(wanted.flat_map(|(_, to)| to).find_map(|(bus, path)| object_at(&bus, &path)))
    }

    pub(super) async fn child_count(&self, object: &NodeId) -> Result<i32> {
        Ok(optional(self.property(object, ACCESSIBLE, "ChildCount").await)?.unwrap_or(0))
    }

    /// An object's children, and whether there were too many to ask for.
    pub(super) async fn children(&self, object: &NodeId) -> Result<(Vec<NodeId>, bool)> {
        self.counted_children(object, self.child_count(object).await?).await
    }

    pub(super) async fn counted_children(
        &self,
        object: &NodeId,
        count: i32,
    ) -> Result<(Vec<NodeId>, bool)> {
        // An app may claim billions, and would try to make them all.
        const MAX_AT_ONCE: i32 = 50_000;
        const SAMPLE: i32 = 1000;
        let listed: Vec<Reference> = match count {
            ..=0 => Vec::new(),
            1..=MAX_AT_ONCE => optional(self.call(object, ACCESSIBLE, "GetChildren", &()).await)?
                .unwrap_or_default(),
            _ => {
                let first: Vec<_> = (0..SAMPLE).collect();
                let one = async |at: &i32| {
                    optional(self.call(object, ACCESSIBLE, "GetChildAtIndex", at).await)
                };
                pipelined(&first, one).await?.into_iter().flatten().collect()
            }
        };
        Ok((
            listed.iter().filter_map(|(bus, path)| object_at(bus, path)).collect(),
            count > MAX_AT_ONCE,
        ))
    }
}
