//! Noticing that a list's rows change places, and whether they do so by themselves.
//!
//! A row that moves between a look and a press makes the press hit another row. Every look at a
//! window is therefore compared with the one before, and [`act`](super::act) watches a list that
//! is unsteady before it presses.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::time::Instant;

use crate::model::{Element, NodeId, Tree};
use crate::platform::Snapshot;

/// An action may cause one shift this much later, as a search does.
const LATE_EFFECT: Duration = Duration::from_secs(5);
/// For this long after an action, it may be the cause of any number.
const EFFECTS: Duration = Duration::from_millis(1500);
const WINDOWS_KEPT: usize = 8;

/// What is remembered of one app's lists.
#[derive(Debug, Default)]
pub(crate) struct Shifts {
    /// The window that was seen last comes last.
    windows: VecDeque<Seen>,
    action: Option<Action>,
    /// Numbers the shifts.
    count: u64,
}

/// Where a control is in its window's tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place(u64);

/// What is known of a place whose control has been seen to change.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Unsteady {
    /// The number of its last shift.
    pub(crate) last_shift: u64,
    /// How often no action was the cause. With none, it has yet to be watched.
    pub(crate) times_by_itself: u32,
    /// Until when its next shift is not due.
    pub(crate) steady_until: Option<Instant>,
}

#[derive(Debug)]
struct Seen {
    frame: NodeId,
    snapshot: Weak<Snapshot>,
    at: Instant,
    controls: HashMap<Place, Control>,
    unsteady: HashMap<Place, Unsteady>,
    /// The places that were watched, and did not change by themselves.
    steady: HashSet<Place>,
}

/// Digests of a control's handle, and of what tells it from the others.
#[derive(Clone, Copy, Debug)]
struct Control {
    node: u64,
    meaning: u64,
}

#[derive(Debug)]
struct Action {
    ended: Instant,
    place: Option<Place>,
    is_real_input: bool,
    has_shifted: bool,
}

impl Shifts {
    /// Takes in a look at a whole window.
    pub(super) fn see(&mut self, snapshot: &Arc<Snapshot>) {
        let (tree, snapshot, at) = (&snapshot.tree, Arc::downgrade(snapshot), Instant::now());
        if let Some(same) = self.windows.back_mut().filter(|seen| seen.snapshot.ptr_eq(&snapshot)) {
            return same.at = at;
        } else if tree.elements().any(|element| element.traits.loading) {
            return;
        }
        let (frame, controls) = (tree[0].node.clone(), controls(tree));
        let known = self.windows.iter().position(|seen| seen.frame == frame);
        let (unsteady, steady) = match known.and_then(|at| self.windows.remove(at)) {
            Some(mut before) => {
                self.compare(&mut before, &controls);
                (before.unsteady, before.steady)
            }
            None => Default::default(),
        };
        self.windows.push_back(Seen { frame, snapshot, at, controls, unsteady, steady });
        if self.windows.len() > WINDOWS_KEPT {
            self.windows.pop_front();
        }
    }

    fn compare(&mut self, before: &mut Seen, now: &HashMap<Place, Control>) {
        let moved = moved(&before.controls, now);
        if moved.is_empty() {
            return;
        }
        self.count += 1;
        let cause = self.action.as_mut().filter(|action| match action.has_shifted {
            false => before.at < action.ended + LATE_EFFECT,
            true => action.ended.elapsed() < EFFECTS,
        });
        let is_by_itself = cause.is_none();
        // An action hides whether its list also shifts by itself. That matters where the same
        // control stands for another row afterwards, or where the pointer goes by place.
        let is_suspect = cause.is_some_and(|action| {
            action.has_shifted = true;
            let place = action.place.filter(|it| moved.contains(it) && !before.steady.contains(it));
            place.is_some_and(|it| {
                action.is_real_input || before.controls[&it].node == now[&it].node
            })
        });
        before.unsteady.retain(|place, _| now.contains_key(place));
        for place in moved {
            if is_by_itself || is_suspect || before.unsteady.contains_key(&place) {
                let unsteady = before.unsteady.entry(place).or_default();
                unsteady.last_shift = self.count;
                unsteady.times_by_itself += u32::from(is_by_itself);
                unsteady.steady_until.take_if(|_| is_by_itself);
            }
        }
    }

    /// `place` is that of the element that was acted on.
    pub(crate) fn note_action(&mut self, place: Option<Place>, is_real_input: bool) {
        self.action =
            Some(Action { ended: Instant::now(), place, is_real_input, has_shifted: false });
    }

    /// Where a control was when its window was last seen.
    pub(crate) fn place_of(&self, frame: &NodeId, node: &NodeId) -> Option<Place> {
        let (controls, node) = (&self.window(frame)?.controls, digest(node));
        controls.iter().find(|(_, control)| control.node == node).map(|(&place, _)| place)
    }

    pub(crate) fn unsteady(&self, frame: &NodeId, place: Place) -> Option<Unsteady> {
        self.window(frame)?.unsteady.get(&place).copied()
    }

    /// Notes that the places that moved in or after the shift of this number will stay for a while.
    pub(crate) fn expect_rest(&mut self, frame: &NodeId, shift: u64, until: Instant) {
        let places = self.window_mut(frame).into_iter().flat_map(|seen| seen.unsteady.values_mut());
        for unsteady in places.filter(|unsteady| unsteady.last_shift >= shift) {
            unsteady.times_by_itself += 1;
            unsteady.steady_until = Some(until);
        }
    }

    /// Notes that the places that have not moved since the shift of this number were watched in vain.
    pub(crate) fn note_steady(&mut self, frame: &NodeId, shift: u64) {
        let Some(Seen { controls, unsteady, steady, .. }) = self.window_mut(frame) else { return };
        unsteady.retain(|_, unsteady| unsteady.last_shift > shift);
        *steady = controls.keys().filter(|place| !unsteady.contains_key(place)).copied().collect();
    }

    /// The number of the latest shift.
    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    fn window(&self, frame: &NodeId) -> Option<&Seen> {
        self.windows.iter().find(|seen| seen.frame == *frame)
    }

    fn window_mut(&mut self, frame: &NodeId) -> Option<&mut Seen> {
        self.windows.iter_mut().find(|seen| seen.frame == *frame)
    }
}

/// The places that show what another showed, or whose own has gone to another. A name that only
/// changes, as a countdown does, has not moved.
fn moved(before: &HashMap<Place, Control>, now: &HashMap<Place, Control>) -> HashSet<Place> {
    let both = now.iter().filter_map(|(place, new)| Some((*place, before.get(place)?, new)));
    let changed: Vec<_> = both.filter(|(_, old, new)| old.meaning != new.meaning).collect();
    if changed.is_empty() {
        return HashSet::new();
    }
    let [were, are] =
        [before, now].map(|all| HashSet::<_>::from_iter(all.values().map(|it| it.meaning)));
    let is_move =
        |old: &Control, new: &Control| are.contains(&old.meaning) || were.contains(&new.meaning);
    changed.into_iter().filter(|(_, old, new)| is_move(old, new)).map(|(place, ..)| place).collect()
}

/// A control means its name. A twin, such as each row's "Remove", also means the first words that
/// follow the twin before it.
fn controls(tree: &Tree) -> HashMap<Place, Control> {
    let mut places = vec![0; tree.ids().len()];
    for id in tree.ids() {
        for (at, &child) in tree[id].children.iter().enumerate() {
            places[child] = digest((places[id], at));
        }
    }
    let is_there = |&id: &usize| !tree[id].is_closed() && !tree[id].traits.sheet_cell;
    let shown: Vec<_> = tree.below(0).filter(is_there).collect();
    let name = |element: &Element| digest((element.role, element.caption()));
    let mut counts: HashMap<u64, usize> = HashMap::new();
    shown.iter().for_each(|&id| *counts.entry(name(&tree[id])).or_default() += 1);

    let mut last_twin: HashMap<u64, usize> = HashMap::new();
    let mut controls = HashMap::new();
    for (at, &id) in shown.iter().enumerate() {
        let (element, name) = (&tree[id], name(&tree[id]));
        if !element.role.is_identified_by_name() {
            continue;
        }
        let row = (counts[&name] > 1).then(|| {
            let since = last_twin.insert(name, at + 1).unwrap_or(0);
            let mut captions = shown[since..at].iter().map(|&id| tree[id].caption());
            captions.find(|it| *it != element.caption() && it.contains(char::is_alphabetic))
        });
        let control = Control { node: digest(&element.node), meaning: digest((name, row)) };
        controls.insert(Place(places[id]), control);
    }
    controls
}

fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
