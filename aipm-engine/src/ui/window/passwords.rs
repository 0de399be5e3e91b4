//! The fields that were seen to hold a password, and stay secret when an app reveals them.

use std::collections::HashSet;

use crate::model::{Element, NodeId};

#[derive(Debug, Default)]
pub(crate) struct Passwords {
    nodes: HashSet<NodeId>,
    /// By frame and name, since a page may build the field anew to reveal it.
    names: HashSet<(NodeId, String)>,
}

impl Passwords {
    pub(crate) fn add(&mut self, frame: &NodeId, field: &Element) {
        if self.nodes.insert(field.node.clone()) && !field.name().is_empty() {
            self.names.insert((frame.clone(), field.name().to_owned()));
        }
    }

    pub(crate) fn has(&self, frame: &NodeId, field: &Element) -> bool {
        let has_name = || self.names.contains(&(frame.clone(), field.name().to_owned()));
        field.states.password
            || !self.nodes.is_empty()
                && (self.nodes.contains(&field.node) || field.role.holds_text() && has_name())
    }
}
