//! What is known of a large page's objects, and what is yet to be read. No call is made here.

use std::collections::{HashMap, HashSet};

use atspi::{Role, State};

use super::super::changes::{Changes, Edit};
use super::super::protocol::Accessible;
use super::long_list::LongList;
use crate::model::NodeId;

/// This leaves room in a snapshot for what is in view further down, and for the browser itself.
pub(super) const MAX_KEPT: usize = 45_000;
/// Objects that are gone, or that were in view once, are dropped when there are this many.
const MAX_SPARE: usize = 2000;

#[derive(Debug)]
pub(in super::super) struct KeptObjects {
    page: NodeId,
    pub(super) known: HashMap<NodeId, Known>,
    pub(super) lists: HashMap<NodeId, LongList>,
}

#[derive(Debug, Default)]
pub(super) struct Known {
    /// `None` for one that is gone.
    pub(super) accessible: Option<Accessible>,
    /// Empty for a long list.
    pub(super) children: Vec<NodeId>,
    /// Whether it holds too much to be read with all of that at once.
    pub(super) is_large: bool,
    pub(super) is_stale: bool,
}

/// Where in the page an object is.
#[derive(Clone, Copy)]
enum Place<'a> {
    Object(&'a NodeId),
    /// Among the children of a long list.
    Slot(&'a NodeId, usize, Option<&'a NodeId>),
}

/// The first of what is not known.
#[derive(Default)]
pub(super) struct Unread {
    pub(super) objects: Vec<NodeId>,
    /// The children of long lists, which are taken to be small.
    pub(super) items: Vec<NodeId>,
    pub(super) slots: Vec<(NodeId, usize)>,
    /// How many objects are known, up to the last of those.
    pub(super) known: usize,
}

impl Unread {
    pub(super) fn len(&self) -> usize {
        self.objects.len() + self.items.len() + self.slots.len()
    }
}

impl<'a> Place<'a> {
    fn object(self) -> Option<&'a NodeId> {
        match self {
            Self::Object(object) => Some(object),
            Self::Slot(.., object) => object,
        }
    }
}

impl KeptObjects {
    pub(super) fn new(page: NodeId) -> Self {
        Self { page, known: HashMap::new(), lists: HashMap::new() }
    }

    pub(in super::super) fn page(&self) -> &NodeId {
        &self.page
    }

    /// Those that are known as they are now.
    pub(in super::super) fn children(&self, object: &NodeId) -> impl Iterator<Item = &Accessible> {
        self.all_children(object).filter_map(|child| self.fresh(child)?.accessible.as_ref())
    }

    /// Those that were ever listed.
    fn all_children(&self, object: &NodeId) -> impl Iterator<Item = &NodeId> {
        self.places_in(object).filter_map(Place::object)
    }

    fn places_in(&self, object: &NodeId) -> impl DoubleEndedIterator<Item = Place<'_>> {
        let known = self.known.get(object);
        let list =
            known.filter(|known| known.is_large).and_then(|_| self.lists.get_key_value(object));
        let slots = list.into_iter().flat_map(|(object, list)| {
            list.slots()
                .iter()
                .enumerate()
                .map(move |(at, it)| Place::Slot(object, at, it.as_ref()))
        });
        known.into_iter().flat_map(|known| &known.children).map(Place::Object).chain(slots)
    }

    /// An object's children, each with its place.
    pub(super) fn indexes_in(&self, object: &NodeId) -> impl Iterator<Item = (&NodeId, usize)> {
        self.places_in(object).enumerate().filter_map(|(at, place)| Some((place.object()?, at)))
    }

    pub(super) fn fresh(&self, object: &NodeId) -> Option<&Known> {
        self.known.get(object).filter(|known| !known.is_stale)
    }

    pub(super) fn has_state(&self, object: &NodeId, state: State) -> bool {
        let accessible = self.known.get(object).and_then(|known| known.accessible.as_ref());
        accessible.is_some_and(|accessible| accessible.is(state))
    }

    /// In reading order, and within the limit.
    pub(super) fn unread(&self, most: usize) -> Unread {
        let (mut unread, mut pending) = (Unread::default(), vec![Place::Object(&self.page)]);
        while let Some(place) =
            pending.pop().filter(|_| unread.len() < most && unread.known < MAX_KEPT)
        {
            match place {
                _ if let Some(object) = place.object().filter(|it| self.fresh(it).is_some()) => {
                    unread.known += 1;
                    pending.extend(self.places_in(object).rev());
                }
                Place::Object(object) => unread.objects.push(object.clone()),
                Place::Slot(.., Some(item)) => unread.items.push(item.clone()),
                Place::Slot(list, at, None) => unread.slots.push((list.clone(), at)),
            }
        }
        unread
    }

    /// `reached` is how many objects the page had, within the limit, when it was last all read.
    pub(super) fn drop_spare(&mut self, reached: usize) {
        if self.known.len() > reached + MAX_SPARE {
            let needed = HashSet::<_>::from_iter(self.subtree(&self.page).take(MAX_KEPT).cloned());
            self.known.retain(|object, _| needed.contains(object));
            self.lists.retain(|object, _| needed.contains(object));
        }
    }

    fn subtree<'a>(&'a self, root: &'a NodeId) -> impl Iterator<Item = &'a NodeId> {
        let mut pending = vec![root];
        let all = std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(self.places_in(next).rev().filter_map(Place::object));
            Some(next)
        });
        // Lists that were read at different times may form a circle.
        all.take(2 * MAX_KEPT)
    }

    /// About how many objects the page has, or fewer.
    pub(super) fn likely_size(&self) -> usize {
        const OBJECTS_AN_ITEM: usize = 4;
        let items: usize = self.lists.values().map(|list| list.slots().len()).sum();
        self.known.len().max(OBJECTS_AN_ITEM * items)
    }

    pub(super) fn clear(&mut self) {
        *self = Self::new(self.page.clone());
    }

    pub(super) fn make_stale(&mut self, object: &NodeId, edit: Option<Edit>) {
        if let Some(known) = self.known.get_mut(object) {
            known.is_stale = true;
        }
        if let Some((list, edit)) = self.lists.get_mut(object).zip(edit) {
            list.note(edit);
        }
    }

    /// Takes in all that the app has reported up to now.
    pub(super) fn take_in(&mut self, changes: &Changes) {
        if changes.are_too_many {
            return self.clear();
        }
        for (object, &edit) in &changes.objects {
            self.make_stale(object, edit);
        }
        if changes.moved.iter().any(|object| self.known.contains_key(object)) {
            let has_lost =
                |parent: &&NodeId| self.all_children(parent).any(|it| changes.moved.contains(it));
            for parent in Vec::from_iter(self.known.keys().filter(has_lost).cloned()) {
                self.make_stale(&parent, Some(Edit::ANYWHERE));
            }
        }
        for object in Vec::from_iter(changes.added.iter().flat_map(|it| self.subtree(it)).cloned())
        {
            self.known.remove(&object);
            self.lists.remove(&object);
        }
        self.lists.values_mut().for_each(LongList::settle);
    }

    /// To call when all reports are in `changes`, and have yet to be taken in.
    pub(super) fn settle_unedited(&mut self, changes: &Changes) {
        for (object, list) in &mut self.lists {
            if changes.objects.get(object).is_none_or(Option::is_none) {
                list.settle();
            }
        }
    }

    /// A browser may not report that a frame in a page has a new document, or that one has loaded.
    pub(super) fn distrust_documents(&mut self) {
        let is_document =
            |it: &Accessible| matches!(it.role, Role::InternalFrame | Role::DocumentWeb);
        for known in self.known.values_mut() {
            known.is_stale |= known.accessible.as_ref().is_some_and(is_document);
        }
    }
}
