//! AT-SPI's `Collection`, which answers for all that is below an object in one call.
//!
//! Chromium finds a child by counting from the first. So a call that passes 5,000 siblings takes it
//! half a second, and one that passes 50,000 hangs it for most of a minute.

use std::collections::HashMap;
use std::time::Duration;

use aipm_client::Result;
use atspi::{Role, State};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zbus::zvariant::Type;

use super::peer::{Peer, decode, optional};
use super::protocol::{Reference, referred_to};
use crate::model::NodeId;

const COLLECTION: &str = "org.a11y.atspi.Collection";
const TIMEOUT: Duration = Duration::from_secs(10);

const ALL: i32 = 1;
pub(super) const ANY: i32 = 2;
pub(super) const NONE: i32 = 3;

/// AT-SPI's `MatchRule`: four criteria, each with how many of its items must match.
#[derive(Serialize, Type)]
#[zvariant(crate = "zbus::zvariant")]
pub(super) struct Rule {
    states: Vec<i32>,
    of_states: i32,
    attributes: HashMap<String, String>,
    of_attributes: i32,
    roles: Vec<i32>,
    of_roles: i32,
    interfaces: Vec<&'static str>,
    of_interfaces: i32,
    invert: bool,
}

impl Peer {
    /// `root` and all below it in reading order. An empty list of properties would give them all.
    pub(super) async fn tree<P: DeserializeOwned + Type>(
        &self,
        root: &NodeId,
        properties: &[&str],
    ) -> Result<Vec<(NodeId, P)>> {
        let question = (Rule::any(), properties);
        let reply = self.send(root, COLLECTION, "GetTree", &question, TIMEOUT).await?;
        let tree: Vec<(Reference, P)> = decode("GetTree", &reply)?;
        let named = |(object, found)| Some((referred_to(object)?, found));
        Ok(tree.into_iter().filter_map(named).collect())
    }

    /// The first `most` objects below `root` that match, or all of them if that is 0.
    pub(super) async fn matches(
        &self,
        root: &NodeId,
        rule: Rule,
        most: i32,
    ) -> Result<Vec<NodeId>> {
        const IN_READING_ORDER: u32 = 1;
        const ALL_LEVELS: bool = true;
        let question = (rule, IN_READING_ORDER, most, ALL_LEVELS);
        let reply = self.send(root, COLLECTION, "GetMatches", &question, TIMEOUT).await?;
        let found: Vec<Reference> = decode("GetMatches", &reply)?;
        Ok(found.into_iter().filter_map(referred_to).collect())
    }

    /// Whether at least this many objects are below `root`. It takes no longer if there are more.
    pub(super) async fn holds_at_least(&self, root: &NodeId, count: u16) -> Result<bool> {
        let found = optional(self.matches(root, Rule::any(), count.into()).await)?;
        Ok(found.is_some_and(|found| found.len() >= usize::from(count)))
    }
}

impl Rule {
    pub(super) fn any() -> Self {
        Self {
            states: Vec::new(),
            of_states: ALL,
            attributes: HashMap::new(),
            of_attributes: ALL,
            roles: Vec::new(),
            of_roles: ALL,
            interfaces: Vec::new(),
            of_interfaces: ALL,
            invert: false,
        }
    }

    pub(super) fn states(of_states: i32, states: impl IntoIterator<Item = State>) -> Self {
        let numbers = states.into_iter().map(|state| (state as u64).trailing_zeros());
        Self { states: bit_set(numbers), of_states, ..Self::any() }
    }

    pub(super) fn roles(roles: impl Iterator<Item = Role>) -> Self {
        Self { roles: bit_set(roles.map(|role| role as u32)), of_roles: ANY, ..Self::any() }
    }

    pub(super) fn interfaces(of_interfaces: i32, interfaces: &[&'static str]) -> Self {
        Self { interfaces: interfaces.to_vec(), of_interfaces, ..Self::any() }
    }
}

fn bit_set(numbers: impl Iterator<Item = u32>) -> Vec<i32> {
    let mut words = vec![0; 4];
    numbers.for_each(|number| words[number as usize / 32] |= 1 << (number % 32));
    words
}
