//! The numbers by which agents name an app's elements.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use aipm_client::ElementIndex;

use crate::model::{Element, NodeId};
use crate::store::Counter;

/// Beyond this the oldest are forgotten, and answer as elements that are gone.
const CAPACITY: usize = 65_536;

#[derive(Debug)]
pub(crate) struct Indexes {
    ids: Arc<Counter>,
    by_identity: HashMap<Identity, ElementIndex>,
    by_index: BTreeMap<ElementIndex, Identity>,
}

/// Toolkits reuse a node for another row or command, so the node alone is not enough.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    pub(crate) frame: NodeId,
    pub(crate) node: NodeId,
    meaning: u64,
    /// For one of many same-named controls, a digest of its row.
    pub(crate) row: Option<u64>,
}

impl Identity {
    pub(crate) fn new(frame: &NodeId, element: &Element, row: Option<u64>) -> Self {
        let mut meaning = DefaultHasher::new();
        let (role, name) = (element.role, element.name());
        // A block of text is that same block whatever it says.
        (role.is_control().then_some(role), role.is_identified_by_name().then_some(name))
            .hash(&mut meaning);
        Self { frame: frame.clone(), node: element.node.clone(), meaning: meaning.finish(), row }
    }
}

impl Indexes {
    pub(crate) fn new(ids: Arc<Counter>) -> Self {
        Self { ids, by_identity: HashMap::new(), by_index: BTreeMap::new() }
    }

    pub(crate) fn index(&mut self, identity: Identity) -> ElementIndex {
        if let Some(&known) = self.by_identity.get(&identity) {
            return known;
        }
        if self.by_index.len() >= CAPACITY
            && let Some((_, oldest)) = self.by_index.pop_first()
        {
            self.by_identity.remove(&oldest);
        }
        let index = ElementIndex(self.ids.next());
        self.by_index.insert(index, identity.clone());
        self.by_identity.insert(identity, index);
        index
    }

    pub(crate) fn identity(&self, index: ElementIndex) -> Option<Identity> {
        self.by_index.get(&index).cloned()
    }
}
