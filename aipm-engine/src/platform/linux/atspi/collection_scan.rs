//! A Chromium page in a few calls, where the bulk list lacks it.
//!
//! Only the page that is open when the bulk list is first filled gets into it. For a later one,
//! `Collection` gives names and nesting in one call, but neither roles nor states. It does say
//! which objects match a rule, so those are pieced together from a dozen such sets. An object with
//! anything unusual about it is left for the walk to ask.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use aipm_client::Result;
use atspi::{Role, State};
use serde::Deserialize;
use zbus::zvariant::{OwnedValue, Type, as_value};

use super::bulk::{Children, Listed};
use super::collection::{ANY, NONE, Rule};
use super::peer::{Peer, optional};
use super::protocol::{ACTION, Accessible, Reference, States, TEXT, object_at};
use crate::model::NodeId;

/// The whole scan, of which any one call may take most.
const SCAN_TIMEOUT: Duration = Duration::from_secs(7);
/// The app's time for a set grows with the square of its size.
const MAX_NODES: usize = 30_000;

/// A role's place here, scanned from 1, is spelled out by four sets, one for each bit.
pub(super) const USUAL_ROLES: [Role; 15] = [
    Role::Button,
    Role::ColumnHeader,
    Role::Heading,
    Role::Image,
    Role::Label,
    Role::Link,
    Role::List,
    Role::ListItem,
    Role::MenuItem,
    Role::Panel,
    Role::Paragraph,
    Role::Section,
    Role::Static,
    Role::TableCell,
    Role::TableRow,
];

/// The states that vary among usual objects, and whether most have them.
const USUAL_STATES: [(State, bool); 6] = [
    (State::Enabled, true),
    (State::Sensitive, true),
    (State::Visible, true),
    (State::Showing, false),
    (State::Focusable, false),
    (State::Selectable, false),
];

#[derive(Deserialize, Type)]
#[serde(rename_all = "PascalCase")]
#[zvariant(signature = "dict", crate = "zbus::zvariant")]
struct Properties {
    #[serde(with = "as_value")]
    name: String,
    #[serde(with = "as_value")]
    parent: Reference,
    #[serde(with = "as_value")]
    child_count: i32,
}

/// The objects below `root`. None, if the app cannot list them or they are too many.
pub(super) async fn scan(peer: &Peer, root: &NodeId) -> Result<Vec<(NodeId, Listed)>> {
    let scanned = tokio::time::timeout(SCAN_TIMEOUT, Scan { peer, root }.run()).await;
    Ok(scanned.map_or(Ok(None), optional)?.flatten().unwrap_or_default())
}

struct Scan<'a> {
    peer: &'a Peer,
    root: &'a NodeId,
}

impl Scan<'_> {
    async fn run(&self) -> Result<Option<Vec<(NodeId, Listed)>>> {
        // The sets say nothing reliable of an object that came or went while they were drawn up.
        let at_start = self.peer.tree::<HashMap<String, OwnedValue>>(self.root, &["none"]).await?;
        if at_start.len() > MAX_NODES {
            return Ok(None);
        }
        let mut usual: HashSet<_> = at_start.into_iter().map(|(object, _)| object).collect();
        usual.remove(self.root);
        let is_unusual = |state: &State| USUAL_STATES.iter().all(|(usual, _)| usual != state);
        for rule in [
            Rule::states(ANY, States::OF_INTEREST.into_iter().filter(is_unusual)),
            Rule::interfaces(ANY, &["editabletext", "selection", "table", "value"]),
        ] {
            let unusual = self.matches(rule).await?;
            usual.retain(|object| !unusual.contains(object));
        }
        let sets = self.sets().await?;
        let tree =
            self.peer.tree::<Properties>(self.root, &["Name", "Parent", "ChildCount"]).await?;

        let mut families: HashMap<NodeId, Vec<NodeId>> = HashMap::new();
        for (object, Properties { parent: (bus, path), .. }) in &tree {
            if let Some(parent) = object_at(bus, path) {
                families.entry(parent).or_default().push(object.clone());
            }
        }
        let listed = tree.into_iter().map(|(object, Properties { name, child_count, .. })| {
            let children = match families.remove(&object).unwrap_or_default() {
                family if family.len().try_into() == Ok(child_count) => Children::All(family),
                _ => Children::Counted(child_count),
            };
            let raw = usual.contains(&object).then(|| sets.describe(&object, name)).flatten();
            (object, Listed { raw, children })
        });
        Ok(Some(listed.collect()))
    }

    async fn sets(&self) -> Result<Sets> {
        let textless = self.matches(Rule::interfaces(NONE, &["text"])).await?;
        let mut sets = Sets { textless, role_bits: Vec::new(), exceptions: Vec::new() };
        for bit in 0..4 {
            let roles = USUAL_ROLES.into_iter().zip(1..).filter(|(_, place)| place >> bit & 1 == 1);
            sets.role_bits.push(self.matches(Rule::roles(roles.map(|(role, _)| role))).await?);
        }
        for (state, most_have_it) in USUAL_STATES {
            let exception = Rule::states(if most_have_it { NONE } else { ANY }, [state]);
            sets.exceptions.push(self.matches(exception).await?);
        }
        Ok(sets)
    }

    async fn matches(&self, rule: Rule) -> Result<HashSet<NodeId>> {
        Ok(HashSet::from_iter(self.peer.matches(self.root, rule, 0).await?))
    }
}

struct Sets {
    role_bits: Vec<HashSet<NodeId>>,
    /// For each of [`USUAL_STATES`], the objects that differ from most.
    exceptions: Vec<HashSet<NodeId>>,
    textless: HashSet<NodeId>,
}

impl Sets {
    fn describe(&self, object: &NodeId, name: String) -> Option<Accessible> {
        let bits = self.role_bits.iter().map(|set| usize::from(set.contains(object)));
        let place = bits.rev().fold(0, |place, bit| place << 1 | bit);
        let role = *USUAL_ROLES.get(place.checked_sub(1)?)?;
        let states = (USUAL_STATES.into_iter().zip(&self.exceptions))
            .filter(|((_, most_have_it), differing)| *most_have_it != differing.contains(object))
            .map(|((state, _), _)| state);
        // In Chromium every object has actions, if only its context menu.
        let interfaces: &[_] =
            if self.textless.contains(object) { &[ACTION] } else { &[ACTION, TEXT] };
        Some(Accessible::new(object.clone(), role as u32, name, states.collect(), interfaces))
    }
}
