//! The children of an object that has too many to list in one call.

use std::iter::repeat_n;

use super::super::changes::Edit;
use crate::model::NodeId;

#[derive(Debug, Default)]
pub(super) struct LongList {
    /// `None` where it is not known which child is there.
    slots: Vec<Option<NodeId>>,
    /// What was reported since it was counted.
    edit: Option<Edit>,
    /// Whether it was read since the app's reports were last all in. A change that is reported next
    /// may then show in some of its slots already.
    is_unsettled: bool,
}

impl LongList {
    pub(super) fn slots(&self) -> &[Option<NodeId>] {
        &self.slots
    }

    pub(super) fn fill(&mut self, at: usize, child: NodeId) {
        if let Some(slot) = self.slots.get_mut(at).filter(|slot| slot.as_ref() != Some(&child)) {
            (*slot, self.is_unsettled) = (Some(child), true);
        }
    }

    pub(super) fn forget_order(&mut self) {
        self.slots.fill(None);
    }

    pub(super) fn note(&mut self, edit: Edit) {
        if self.is_unsettled { Edit::ANYWHERE } else { edit }.add_to(&mut self.edit);
    }

    /// To call when all reports are in, and noted.
    pub(super) fn settle(&mut self) {
        self.is_unsettled = false;
    }

    /// Keeps the children before and after the part that was edited.
    pub(super) fn recount(&mut self, count: usize) {
        let old = self.slots.len();
        let unreported = (count != old).then_some(Edit::ANYWHERE);
        let Some(Edit { first, last, added }) = self.edit.take().or(unreported) else { return };
        let before = first.min(old).min(count);
        let after = count.saturating_sub(last.saturating_add(added).max(before)).min(old - before);
        self.slots.splice(before..old - after, repeat_n(None, count - before - after));
        self.is_unsettled = true;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn child(number: usize) -> NodeId {
        NodeId { path: number.to_string().into(), ..NodeId::default() }
    }

    fn listed(children: &[NodeId]) -> LongList {
        LongList { slots: children.iter().cloned().map(Some).collect(), ..LongList::default() }
    }

    #[test]
    fn one_new_child_leaves_one_slot_to_ask_for_unless_the_list_was_just_read() {
        for (is_unsettled, unknown) in [(false, 1), (true, 10)] {
            let mut list = LongList { is_unsettled, ..listed(&Vec::from_iter((0..9).map(child))) };
            list.note(Edit::at(4, true));
            list.recount(10);
            assert_eq!(list.slots.iter().filter(|slot| slot.is_none()).count(), unknown);
        }
    }

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn what_is_kept_through_any_edits_is_right(edits: Vec<(bool, usize)>) {
            let mut truth = Vec::from_iter((0..20).map(child));
            let mut list = listed(&truth);
            for (nth, &(is_added, at)) in edits.iter().take(edits.len() % 6).enumerate() {
                let at = at % (truth.len() + usize::from(is_added));
                if is_added { truth.insert(at, child(100 + nth)) } else { drop(truth.remove(at)) }
                list.note(Edit::at(at, is_added));
            }
            list.recount(truth.len());
            prop_assert_eq!(list.slots.len(), truth.len());
            for (slot, child) in list.slots.iter().zip(&truth) {
                prop_assert!(slot.as_ref().is_none_or(|kept| kept == child));
            }
        }
    }
}
