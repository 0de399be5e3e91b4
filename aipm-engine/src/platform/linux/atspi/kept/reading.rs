//! Reading the parts of a large page, in as few calls as may be.

use aipm_client::Result;
use atspi::{Role, State};
use serde::Deserialize;
use zbus::zvariant::{Type, as_value};

use super::super::collection_scan::USUAL_ROLES;
use super::super::peer::{Peer, optional};
use super::super::protocol::{ACTION, Accessible, TEXT};
use super::objects::{KeptObjects, Known, Unread};
use crate::model::NodeId;
use crate::util::pipelined;

/// With this many objects below it, a part is read level by level.
const LARGE_PART: u16 = 300;
/// More children than this are asked for one by one, so that those in view can come first.
const LONG_LIST: i32 = 200;
/// A page may claim any number.
const MAX_SLOTS: i32 = 1_000_000;
/// One round of reading holds up every other read of the page, so it ends after about so many objects.
const OBJECTS_A_ROUND: usize = 1000;
const PARTS_AT_ONCE: usize = 16;

#[derive(Deserialize, Type)]
#[serde(rename_all = "PascalCase")]
#[zvariant(signature = "dict", crate = "zbus::zvariant")]
struct Properties {
    #[serde(with = "as_value")]
    name: String,
    #[serde(with = "as_value")]
    child_count: i32,
    #[serde(rename = "Text.CharacterCount", with = "as_value::optional", default)]
    characters: Option<i32>,
}

/// An object of a part, before its role and its states are known.
struct Sketch {
    object: NodeId,
    properties: Properties,
    children: Vec<NodeId>,
    /// Its only child, if that is a run of text which repeats its name.
    echo: Option<NodeId>,
}

impl KeptObjects {
    /// Reads some of what is unread.
    pub(super) async fn read_round(&mut self, peer: &Peer, unread: Unread) -> Result<()> {
        let Unread { objects, mut items, slots, .. } = unread;
        let children = pipelined(&slots, |(list, at)| peer.child(list, *at as i32)).await?;
        for ((object, at), child) in slots.into_iter().zip(children) {
            match (self.lists.get_mut(&object), child) {
                (Some(list), Some(child)) => {
                    list.fill(at, child.clone());
                    items.extend(Some(child).filter(|child| self.fresh(child).is_none()));
                }
                // The list has become shorter.
                _ => self.make_stale(&object, None),
            }
        }
        let mut count = 0;
        for parts in objects.chunks(PARTS_AT_ONCE) {
            let small = self.read_large(peer, parts).await?;
            count += self.read_small(peer, &small).await?;
            count += (parts.len() - small.len()) * usize::from(LARGE_PART) / 10;
            if count > OBJECTS_A_ROUND {
                return Ok(());
            }
        }
        for parts in items.chunks(2 * PARTS_AT_ONCE) {
            count += self.read_small(peer, parts).await?;
            if count > OBJECTS_A_ROUND {
                break;
            }
        }
        Ok(())
    }

    /// Reads those of the objects that are large, without what they hold, and gives the others.
    pub(super) async fn read_large(
        &mut self,
        peer: &Peer,
        objects: &[NodeId],
    ) -> Result<Vec<NodeId>> {
        let read = pipelined(objects, async |object| {
            if !peer.holds_at_least(object, LARGE_PART).await? {
                return Ok(None);
            }
            let (accessible, count) =
                tokio::try_join!(peer.read(object), peer.child_count(object))?;
            let listed = if count > LONG_LIST { 0 } else { count };
            Ok(Some((accessible, count, peer.counted_children(object, listed).await?)))
        });
        let mut small = Vec::new();
        for (object, read) in objects.iter().cloned().zip(read.await?) {
            let Some((accessible, count, children)) = read else {
                small.push(object);
                continue;
            };
            if count > LONG_LIST {
                self.lists
                    .entry(object.clone())
                    .or_default()
                    .recount(count.min(MAX_SLOTS) as usize);
            } else {
                self.lists.remove(&object);
            }
            self.known
                .insert(object, Known { accessible, children, is_large: true, is_stale: false });
        }
        Ok(small)
    }

    /// Reads objects with all that they hold, and says how many that were.
    pub(super) async fn read_small(&mut self, peer: &Peer, roots: &[NodeId]) -> Result<usize> {
        const PROPERTIES: [&str; 3] = ["Name", "ChildCount", "Text.CharacterCount"];
        let trees = pipelined(roots, async |root| optional(peer.tree(root, &PROPERTIES).await));
        let mut sketches = Vec::new();
        for tree in trees.await? {
            sketch(&mut tree.into_iter().flatten().peekable(), self.page(), &mut sketches);
        }
        let read = pipelined(&sketches, |sketch| complete(peer, sketch)).await?;
        // Only now, since a read may be given up at any wait. A root that was not sketched is gone.
        for root in roots {
            self.known.insert(root.clone(), Known::default());
            self.lists.remove(root);
        }
        let count = sketches.len();
        for (Sketch { object, mut children, echo, .. }, accessible) in
            sketches.into_iter().zip(read)
        {
            // It reads the same without the run, and a table has half as many objects.
            let speaks_for_it = accessible.as_ref().is_some_and(|it| is_named_by_text(it.role));
            children.extend(echo.filter(|_| !speaks_for_it));
            self.known
                .insert(object, Known { accessible, children, is_large: false, is_stale: false });
        }
        Ok(count)
    }
}

fn is_named_by_text(role: Role) -> bool {
    matches!(role, Role::TableCell | Role::Link | Role::Button)
}

/// Adds the first of some objects in reading order to `sketches`, and all that it holds.
fn sketch(
    objects: &mut std::iter::Peekable<impl Iterator<Item = (NodeId, Properties)>>,
    page: &NodeId,
    sketches: &mut Vec<Sketch>,
) {
    // The holders that still lack children, each with how many.
    let mut open: Vec<(usize, i32)> = Vec::new();
    while let Some((NodeId { path, .. }, properties)) = objects.next() {
        let object = NodeId { provider: page.provider.clone(), path };
        if let Some((holder, lacking)) = open.last_mut() {
            sketches[*holder].children.push(object.clone());
            *lacking -= 1;
        }
        open.pop_if(|&mut (_, lacking)| lacking == 0);
        // Any other kind of child would be one character of its holder's text.
        let is_echo = |(_, child): &(NodeId, Properties)| {
            (properties.child_count, child.child_count) == (1, 0)
                && child.name == properties.name
                && child.characters == properties.characters
                && child.characters > Some(1)
        };
        let echo = objects.next_if(is_echo).map(|(child, _)| child);
        if echo.is_none() && properties.child_count > 0 {
            open.push((sketches.len(), properties.child_count));
        }
        sketches.push(Sketch { object, properties, children: Vec::new(), echo });
    }
}

/// `None` for one that is gone.
async fn complete(peer: &Peer, sketch: &Sketch) -> Result<Option<Accessible>> {
    let Sketch { object, properties: Properties { name, child_count, characters }, .. } = sketch;
    let (role, states) = tokio::join!(peer.role(object), peer.states(object));
    let (Some(role), states) = (optional(role)?, states?) else { return Ok(None) };
    if states.has(State::Editable) || USUAL_ROLES.iter().all(|&usual| usual as u32 != role) {
        return peer.read_as(object, async { Ok(role) }).await;
    }
    // Its text is not worth a call where its name or its children say all of it.
    let is_all_children = *child_count > 0 && *characters == Some(*child_count);
    let is_all_name = *child_count == 0
        && Role::try_from(role).is_ok_and(is_named_by_text)
        && *characters == name.chars().count().try_into().ok();
    let interfaces: &[_] = if characters.is_none() || is_all_children || is_all_name {
        &[ACTION]
    } else {
        &[ACTION, TEXT]
    };
    let accessible = Accessible::new(object.clone(), role, name.clone(), states, interfaces);
    Ok(Some(accessible).filter(|accessible| !accessible.is(State::Defunct)))
}
