//! An app's objects in one call, where it offers that.
//!
//! The list may lack objects, so it only saves the walk some questions: it never decides what is
//! in the tree.

use std::collections::HashMap;
use std::time::Duration;

use aipm_client::Result;
use desktop_session::atspi::state_bits;
use zbus::Message;
use zbus::zvariant::ObjectPath;

use super::peer::{Peer, optional};
use super::protocol::{Accessible, States, object_at};
use super::quirks::BulkList;
use crate::model::NodeId;
use crate::util::blocking;

/// The app has just answered a short call, and a page of 50,000 nodes takes it seconds.
const BULK_TIMEOUT: Duration = Duration::from_secs(8);

#[derive(Debug, Default)]
pub(super) struct Bulk(HashMap<NodeId, Listed>);

/// What is known of an object without asking it.
#[derive(Debug, Default)]
pub(super) struct Listed {
    pub(super) raw: Option<Accessible>,
    pub(super) children: Children,
}

#[derive(Debug, Default)]
pub(super) enum Children {
    All(Vec<NodeId>),
    /// Some of them are not in the list.
    Counted(i32),
    #[default]
    Unknown,
}

type Reference<'a> = (&'a str, ObjectPath<'a>);

/// Itself, its app, its parent, its place there, how many children it has, its interfaces, name,
/// role, description and states.
type Item<'a> = (
    Reference<'a>,
    Reference<'a>,
    Reference<'a>,
    i32,
    i32,
    Vec<&'a str>,
    &'a str,
    u32,
    &'a str,
    Vec<u32>,
);

impl Bulk {
    pub(super) async fn of(peer: &Peer) -> Result<Self> {
        let quality = peer.quirks().bulk_list;
        if quality == BulkList::Unusable {
            return Ok(Self::default());
        }
        let cache = NodeId { path: "/org/a11y/atspi/cache".into(), ..peer.root.clone() };
        let reply = peer.send(&cache, "org.a11y.atspi.Cache", "GetItems", &(), BULK_TIMEOUT).await;
        let Some(reply) = optional(reply)? else { return Ok(Self::default()) };
        blocking(move || Ok(Self::parse(&reply, quality != BulkList::MiscountsChildren))).await
    }

    pub(super) fn has(&self, object: &NodeId) -> bool {
        self.0.contains_key(object)
    }

    pub(super) fn take(&mut self, object: &NodeId) -> Listed {
        self.0.remove(object).unwrap_or_default()
    }

    pub(super) fn fill_gaps(&mut self, more: Vec<(NodeId, Listed)>) {
        for (object, listed) in more {
            self.0.entry(object).or_insert(listed);
        }
    }

    fn parse(reply: &Message, counts_children: bool) -> Self {
        let body = reply.body();
        let items: Vec<Item<'_>> = body.deserialize().unwrap_or_default();
        let mut families: HashMap<(&str, &str), Vec<(i32, NodeId)>> = HashMap::new();
        let objects: Vec<_> = items.iter().map(|((bus, path), ..)| object_at(bus, path)).collect();
        for ((_, _, (bus, path), place, ..), object) in items.iter().zip(&objects) {
            families.entry((bus, path)).or_default().extend(object.clone().map(|it| (*place, it)));
        }
        let listed = items.iter().zip(objects).filter_map(|(item, object)| {
            let ((bus, path), _, _, _, count, interfaces, name, role, _, states) = item;
            let mut family = families.remove(&(*bus, path.as_str())).unwrap_or_default();
            family.sort_unstable_by_key(|(place, _)| *place);
            let children = if !counts_children || *count < 0 {
                Children::Unknown
            } else if family.iter().map(|(place, _)| *place).eq(0..*count) {
                Children::All(family.into_iter().map(|(_, child)| child).collect())
            } else {
                Children::Counted(*count)
            };
            let states = States::of(state_bits(states));
            let raw = Accessible::new(object?, *role, (*name).to_owned(), states, interfaces);
            Some((raw.object.clone(), Listed { raw: Some(raw), children }))
        });
        Self(listed.collect())
    }
}
