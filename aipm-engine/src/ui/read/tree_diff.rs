//! The difference between two trees.

use std::collections::HashMap;

use aipm_client::api::{Node, TreeChanges};

use super::view::Limits;
use crate::terminal::Remembered;

/// A tree as an earlier reply gave it.
#[derive(Debug, PartialEq)]
pub(crate) struct SeenTree {
    pub(crate) root: Node,
    pub(crate) limits: Limits,
}

impl Remembered for SeenTree {
    fn bytes(&self) -> usize {
        fn of(node: &Node) -> usize {
            let text = node.name.len() + node.value.as_ref().map_or(0, String::len);
            size_of::<Node>() + text + node.children.iter().map(of).sum::<usize>()
        }
        of(&self.root)
    }
}

/// What turns `old` into `new`, which have the same root.
pub(crate) fn tree_changes(old: &Node, new: &Node) -> TreeChanges {
    let mut changes = TreeChanges::default();
    compare(old, new, &mut changes);
    changes
}

fn compare(old: &Node, new: &Node, changes: &mut TreeChanges) {
    if (&old.role, &old.name, &old.value, &old.states)
        != (&new.role, &new.name, &new.value, &new.states)
    {
        changes.changed.push(make!(Node {
            element_index: new.element_index,
            role: new.role,
            name: new.name.clone(),
            hint: new.hint.clone(),
            value: new.value.clone(),
            min: new.min,
            max: new.max,
            states: new.states.clone(),
        }));
    }
    let places: HashMap<_, _> =
        old.children.iter().enumerate().map(|(at, it)| (it.element_index, at)).collect();
    let stayed =
        in_order(new.children.iter().filter_map(|it| places.get(&it.element_index).copied()));
    let left = old.children.iter().enumerate().filter(|(at, _)| stayed.binary_search(at).is_err());
    changes.removed.extend(left.map(|(_, child)| child.element_index));

    let mut previous = None;
    for child in &new.children {
        match places.get(&child.element_index).filter(|at| stayed.binary_search(at).is_ok()) {
            Some(&at) => compare(&old.children[at], child, changes),
            None => {
                let mut added = child.clone();
                (added.parent, added.after) = (Some(new.element_index), previous);
                changes.added.push(added);
            }
        }
        previous = Some(child.element_index);
    }
}

/// The longest rising subsequence: the most children that need not move.
fn in_order(places: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut ends: Vec<usize> = Vec::new();
    let mut before = HashMap::new();
    for place in places {
        let length = ends.partition_point(|&end| end < place);
        before.insert(place, length.checked_sub(1).map(|at| ends[at]));
        match ends.get_mut(length) {
            Some(end) => *end = place,
            None => ends.push(place),
        }
    }
    let mut rising: Vec<_> =
        std::iter::successors(ends.last().copied(), |place| before[place]).collect();
    rising.reverse();
    rising
}

#[cfg(test)]
mod tests {
    use aipm_client::ElementIndex;
    use proptest::prelude::*;

    use super::*;

    /// Does what the documentation of `TreeChanges` tells a caller to.
    fn apply(root: &mut Node, changes: &TreeChanges) {
        fn visit(node: &mut Node, work: &mut impl FnMut(&mut Node)) {
            work(node);
            node.children.iter_mut().for_each(|child| visit(child, work));
        }
        visit(root, &mut |node| {
            node.children.retain(|it| !changes.removed.contains(&it.element_index))
        });
        for added in &changes.added {
            visit(root, &mut |node| {
                if added.parent == Some(node.element_index) {
                    let after =
                        node.children.iter().position(|it| Some(it.element_index) == added.after);
                    let mut child = added.clone();
                    (child.parent, child.after) = (None, None);
                    node.children.insert(after.map_or(0, |at| at + 1), child);
                }
            });
        }
        visit(root, &mut |node| {
            if let Some(now) =
                changes.changed.iter().find(|it| it.element_index == node.element_index)
            {
                node.name.clone_from(&now.name);
            }
        });
    }

    /// Trees over the same few indexes, so that two of them share, move and rename nodes.
    fn trees() -> impl Strategy<Value = Node> {
        let order = Just((1..12u64).collect::<Vec<_>>()).prop_shuffle();
        (order, prop::collection::vec((0..3usize, "[ab]"), 0..11)).prop_map(|(order, placed)| {
            let mut root = Node::default();
            for (index, (depth, name)) in order.into_iter().zip(placed) {
                let mut parent = &mut root;
                for _ in 0..depth {
                    if let Some(last) = parent.children.len().checked_sub(1) {
                        parent = &mut parent.children[last];
                    }
                }
                parent.children.push(make!(Node { element_index: ElementIndex(index), name }));
            }
            root
        })
    }

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn applying_the_changes_rebuilds_the_tree(mut old in trees(), new in trees()) {
            prop_assert_eq!(tree_changes(&new, &new), TreeChanges::default());
            let changes = tree_changes(&old, &new);
            apply(&mut old, &changes);
            prop_assert_eq!(old, new);
        }
    }

    #[test]
    fn moving_the_last_child_first_moves_only_it() {
        assert_eq!(in_order([3, 0, 1, 2].into_iter()), [0, 1, 2]);
    }
}
