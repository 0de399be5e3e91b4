//! Which objects an app has reported as changed.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, Weak};

use zbus::Message;
use zbus::zvariant::{Structure, Value};

use super::protocol::object_at;
use crate::model::NodeId;
use crate::util::lock;

/// Beyond this, reading everything again is no slower.
const MAX_OBJECTS: usize = 20_000;

#[derive(Debug, Default)]
pub(super) struct Changes {
    /// Each with the part of its children that has changed, if any has.
    pub(super) objects: HashMap<NodeId, Option<Edit>>,
    /// An object that comes back may have changed unreported while it was away.
    pub(super) added: HashSet<NodeId>,
    /// Those that have another parent, of which neither parent may tell.
    pub(super) moved: HashSet<NodeId>,
    /// So some are missing here.
    pub(super) are_too_many: bool,
}

/// Bounds on where children were added to a list, or removed from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Edit {
    pub(super) first: usize,
    pub(super) last: usize,
    pub(super) added: usize,
}

pub(super) type ChangeLog = Arc<Mutex<Changes>>;

/// The logs that one app's events go to.
#[derive(Clone, Debug, Default)]
pub(super) struct ChangeLogs(Arc<Mutex<Vec<Weak<Mutex<Changes>>>>>);

impl Edit {
    pub(super) const ANYWHERE: Self = Self { first: 0, last: usize::MAX, added: 0 };

    pub(super) fn at(index: usize, is_added: bool) -> Self {
        Self { first: index, last: index, added: is_added.into() }
    }

    /// Widens `earlier` to take this in.
    pub(super) fn add_to(self, earlier: &mut Option<Self>) {
        *earlier = Some(earlier.map_or(self, |Self { first, last, added }| Self {
            first: first.min(self.first),
            last: last.max(self.last),
            added: added + self.added,
        }));
    }
}

impl ChangeLogs {
    /// A log that fills until it is dropped, while the app is listened to.
    pub(super) fn open(&self) -> ChangeLog {
        let log = ChangeLog::default();
        lock(&self.0).push(Arc::downgrade(&log));
        log
    }

    pub(super) fn hear(&self, event: &Message) {
        lock(&self.0).retain(|log| log.upgrade().map(|log| lock(&log).note(event)).is_some());
    }
}

impl Changes {
    fn note(&mut self, event: &Message) -> Option<()> {
        self.are_too_many |= self.objects.len().max(self.added.len()) >= MAX_OBJECTS;
        let (header, body) = (event.header(), event.body());
        let source = object_at(header.sender()?, header.path()?).filter(|_| !self.are_too_many)?;
        let edit = self.objects.entry(source.clone()).or_default();
        let body = body.deserialize::<Structure<'_>>().ok()?;
        let [Value::Str(detail), Value::I32(index), _, data, ..] = body.fields() else {
            return None;
        };
        match (header.member()?.as_str(), detail.split([':', '/']).next()?) {
            ("PropertyChange", "accessible-parent") => _ = self.moved.insert(source),
            ("ChildrenChanged", how) => {
                let index = usize::try_from(*index);
                index.map_or(Edit::ANYWHERE, |index| Edit::at(index, how == "add")).add_to(edit);
                let child = data.downcast_ref::<&Structure<'_>>().ok().filter(|_| how == "add")?;
                let [_, Value::ObjectPath(path)] = child.fields() else { return None };
                self.added.extend(object_at(&source.provider, path));
            }
            _ => {}
        }
        Some(())
    }
}
