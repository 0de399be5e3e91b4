//! Asking an app about one object.

use std::collections::HashMap;
use std::ops::Range;

use aipm_client::{Point, Rect, Result};
use atspi::RelationType;
use desktop_session::atspi::{CHILDREN, NAME, ROLE, STATES, extents};

use super::peer::{Peer, optional};
use super::protocol::{
    ACCESSIBLE, Accessible, COMPONENT, Reference, States, TABLE, TEXT, referred_to,
};
use crate::model::NodeId;
use crate::platform::linux::desktop::rect;
use crate::util::pipelined;

/// How many levels a search for what is at a point goes down, or back up.
pub(super) const MAX_POINT_DEPTH: usize = 64;
/// An app may claim billions, and would try to make them all.
pub(super) const MAX_CHILDREN: i32 = 50_000;

impl Peer {
    pub(super) async fn role(&self, object: &NodeId) -> Result<u32> {
        self.ask(object, ROLE).await
    }

    pub(super) async fn name(&self, object: &NodeId) -> Result<Option<String>> {
        optional(self.ask(object, NAME).await)
    }

    /// Its tooltip's text, unless that is blank.
    pub(super) async fn description(&self, object: &NodeId) -> Result<Option<String>> {
        // Plasma describes its Clipboard button with what was last copied.
        if self.shell().is_some() {
            return Ok(None);
        }
        let text = self.property::<String>(object, ACCESSIBLE, "Description").await?;
        Ok(text.filter(|text| !text.trim().is_empty()))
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
            self.ask(object, NAME),
            self.ask(object, STATES),
            self.call::<Vec<String>>(object, ACCESSIBLE, "GetInterfaces", &()),
        );
        let raw = optional(read)?.map(|(role, name, states, interfaces)| {
            Accessible::new(object.clone(), role, name, States::of(states), &interfaces)
        });
        Ok(raw.filter(|raw| !raw.is(atspi::State::Defunct)))
    }

    /// Empty for an object that is gone.
    pub(super) async fn states(&self, object: &NodeId) -> Result<States> {
        Ok(States::of(optional(self.ask(object, STATES).await)?.unwrap_or(0)))
    }

    /// The app's windows and popups, but for one.
    pub(super) async fn top_levels(&self, except: &NodeId) -> Result<Vec<NodeId>> {
        let mut all = self.counted_children(&self.root, 1).await?;
        all.retain(|it| it != except);
        Ok(all)
    }

    /// Empty for an object that is gone.
    pub(super) async fn attributes(&self, object: &NodeId) -> Result<HashMap<String, String>> {
        Ok(optional(self.call(object, ACCESSIBLE, "GetAttributes", &()).await)?.unwrap_or_default())
    }

    pub(super) async fn has_attribute(
        &self,
        object: &NodeId,
        name: &str,
        value: &str,
    ) -> Result<bool> {
        Ok(self.attributes(object).await?.get(name).is_some_and(|found| found == value))
    }

    /// How deep a row says that it lies in its tree.
    pub(super) async fn level(&self, row: &NodeId) -> Result<Option<i32>> {
        Ok(self.attributes(row).await?.get("level").and_then(|level| level.parse().ok()))
    }

    pub(super) async fn text_length(&self, object: &NodeId) -> Result<Option<usize>> {
        let count = self.property::<i32>(object, TEXT, "CharacterCount").await?;
        Ok(count.map(|count| count.try_into().unwrap_or(0)))
    }

    pub(super) async fn text(
        &self,
        object: &NodeId,
        chars: Range<usize>,
    ) -> Result<Option<String>> {
        optional(self.call(object, TEXT, "GetText", &(chars.start as i32, chars.end as i32)).await)
    }

    pub(super) async fn whole_text(&self, object: &NodeId) -> Result<Option<String>> {
        const TO_THE_END: i32 = -1;
        optional(self.call(object, TEXT, "GetText", &(0, TO_THE_END)).await)
    }

    /// Adds the row of a table's child to those that are selected.
    pub(super) async fn select_row(&self, table: &NodeId, child: i32) -> Result<()> {
        let row: i32 = self.call(table, TABLE, "GetRowAtIndex", &child).await?;
        self.call::<bool>(table, TABLE, "AddRowSelection", &row).await.map(drop)
    }

    /// What the toolkit calls an object's place.
    pub(super) async fn extents(&self, object: &NodeId) -> Result<Option<Rect>> {
        let own = optional(self.ask(object, extents(self.quirks().has_only_window_places)).await)?;
        Ok(own.map(rect).filter(|own| own.w > 0 && own.h > 0))
    }

    pub(super) async fn character_extents(
        &self,
        object: &NodeId,
        at: usize,
    ) -> Result<Option<Rect>> {
        let question = (at as i32, u32::from(self.quirks().has_only_window_places));
        let own = optional(self.call(object, TEXT, "GetCharacterExtents", &question).await)?;
        let own = own.and_then(|(x, y, w, h): (i32, i32, i32, i32)| {
            Some(Rect { x, y, w: w.try_into().ok()?, h: h.try_into().ok()? })
        });
        Ok(own.filter(|own| own.h > 0))
    }

    pub(super) async fn child_at(&self, object: &NodeId, point: Point) -> Result<Option<NodeId>> {
        let question = (point.x, point.y, u32::from(self.quirks().has_only_window_places));
        let child = self.call(object, COMPONENT, "GetAccessibleAtPoint", &question).await;
        Ok(optional(child)?.and_then(referred_to))
    }

    pub(super) async fn deepest_at(&self, root: &NodeId, point: Point) -> Result<NodeId> {
        let mut deepest = root.clone();
        for _ in 0..MAX_POINT_DEPTH {
            match self.child_at(&deepest, point).await? {
                Some(child) if child != deepest => deepest = child,
                _ => break,
            }
        }
        Ok(deepest)
    }

    /// Whether its places count from the corner of the screen, those in its popups too.
    pub(super) fn knows_screen_places(&self) -> bool {
        self.on_x11 && !self.quirks().has_only_window_places
    }

    pub(super) async fn parent(&self, object: &NodeId) -> Result<Option<NodeId>> {
        Ok(self.property(object, ACCESSIBLE, "Parent").await?.and_then(referred_to))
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
        Ok(wanted.flat_map(|(_, to)| to).find_map(referred_to))
    }

    pub(super) async fn index_in_parent(&self, object: &NodeId) -> Result<Option<usize>> {
        let index = optional(self.call::<i32>(object, ACCESSIBLE, "GetIndexInParent", &()).await)?;
        Ok(index.and_then(|index| index.try_into().ok()))
    }

    pub(super) async fn child_count(&self, object: &NodeId) -> Result<i32> {
        Ok(self.property(object, ACCESSIBLE, "ChildCount").await?.unwrap_or(0))
    }

    pub(super) async fn children(&self, object: &NodeId) -> Result<Vec<NodeId>> {
        self.counted_children(object, self.child_count(object).await?).await
    }

    /// Of more than [`MAX_CHILDREN`], only the first few.
    pub(super) async fn counted_children(
        &self,
        object: &NodeId,
        count: i32,
    ) -> Result<Vec<NodeId>> {
        const SAMPLE: i32 = 1000;
        Ok(match count {
            ..=0 => Vec::new(),
            1..=MAX_CHILDREN => {
                let listed: Option<Vec<Reference>> = optional(self.ask(object, CHILDREN).await)?;
                listed.into_iter().flatten().filter_map(referred_to).collect()
            }
            _ => {
                let first = Vec::from_iter(0..SAMPLE);
                pipelined(&first, |&at| self.child(object, at))
                    .await?
                    .into_iter()
                    .flatten()
                    .collect()
            }
        })
    }

    pub(super) async fn child(&self, object: &NodeId, at: i32) -> Result<Option<NodeId>> {
        Ok(optional(self.call(object, ACCESSIBLE, "GetChildAtIndex", &at).await)?
            .and_then(referred_to))
    }
}
