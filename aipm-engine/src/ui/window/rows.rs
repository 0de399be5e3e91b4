//! What tells one of many same-named controls from the others: the text of its row.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::model::{Element, Role, Tree};

/// For each of `ids` that shares its name with another control, a digest of its row.
pub(super) fn row_digests(tree: &Tree, ids: &[usize]) -> Vec<Option<u64>> {
    let mut counts: HashMap<_, usize> =
        ids.iter().filter_map(|&id| Some((key(&tree[id])?, 0))).collect();
    for key in tree.elements().filter_map(key) {
        counts.entry(key).and_modify(|count| *count += 1);
    }
    let is_tied = |id: usize| {
        let has_twin = key(&tree[id]).is_some_and(|key| counts[&key] > 1);
        // Unnamed fields of a form are no twins, and the labels around them may change.
        has_twin
            && (!tree[id].name().is_empty()
                || tree.above(id).any(|it| is_row(&tree[it]))
                || tree[id].cell.is_some())
    };
    ids.iter().map(|&id| is_tied(id).then(|| row_digest(tree, id))).collect()
}

pub(crate) fn row_digest(tree: &Tree, id: usize) -> u64 {
    let mut digest = DefaultHasher::new();
    let parts = row(tree, id).into_iter().flat_map(|it| tree.subtree(it));
    let is_read = |it: &&Element| !it.is_closed() && it.role != Role::ComboBox;
    let captions = parts.map(|it| &tree[it]).filter(is_read).map(Element::caption);
    captions.filter(|it| !it.is_empty()).for_each(|it| it.hash(&mut digest));
    digest.finish()
}

fn key(element: &Element) -> Option<(Role, &str)> {
    let is_listed = element.role.is_identified_by_name()
        && !matches!(element.role, Role::MenuItem | Role::TabItem | Role::HeaderItem)
        && !element.is_closed();
    is_listed.then(|| (element.role, element.name()))
}

pub(crate) fn is_row(element: &Element) -> bool {
    element.cell.is_some() || matches!(element.role, Role::Row | Role::ListItem | Role::TreeItem)
}

/// The elements that make up the row of `id`, where the app says what its rows are.
pub(crate) fn marked_row(tree: &Tree, id: usize) -> Option<Vec<usize>> {
    let row = tree.path(id).find(|&it| is_row(&tree[it]))?;
    let Some((number, _)) = tree[row].cell else { return Some(vec![row]) };
    let is_beside = |it: &usize| tree[*it].cell.is_some_and(|(other, _)| other == number);
    Some(tree.siblings(row).0.iter().copied().filter(is_beside).collect())
}

/// The elements that make up the row of `id`.
pub(crate) fn row(tree: &Tree, id: usize) -> Vec<usize> {
    if let Some(row) = marked_row(tree, id) {
        return row;
    }
    // Without marked rows, it is the nearest text that lies between this control and its twins.
    let holds = |outer: usize, test: &dyn Fn(&Element) -> bool| {
        tree.subtree(outer).any(|it| test(&tree[it]))
    };
    let has_twin = |outer: &usize| holds(*outer, &|it| key(it) == key(&tree[id]));
    let has_text = |&outer: &usize| {
        !tree[outer].role.is_clicked()
            && holds(outer, &|it| it.role == Role::Text && !it.caption().is_empty())
            || tree[outer].role == Role::Hyperlink
    };
    for branch in tree.path(id) {
        let (all, at) = tree.siblings(branch);
        let text_comes_first = all.iter().take_while(|it| !has_twin(it)).any(has_text);
        let beside: Vec<usize> = match text_comes_first {
            true => all[..at].iter().rev().copied().take_while(|it| !has_twin(it)).collect(),
            false => all.iter().skip(at + 1).copied().take_while(|it| !has_twin(it)).collect(),
        };
        if !tree[branch].text.is_empty() {
            return vec![branch];
        } else if beside.iter().any(has_text) {
            return beside;
        }
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The digests of the buttons named Remove.
    fn digests(sketch: &str) -> Vec<Option<u64>> {
        let tree = Tree::sketch(sketch);
        let ids: Vec<_> = tree.ids().filter(|&id| tree[id].name() == "Remove").collect();
        row_digests(&tree, &ids)
    }

    #[test]
    fn a_twin_follows_its_row_in_every_layout() {
        for row in [
            " ListItem\n  Text NAME\n  Button Remove\n",
            " Group\n  Text NAME\n  Group\n   Button Edit\n   Button Remove\n",
            " Text NAME\n Button Remove\n",
            " Button Remove\n Text NAME\n",
        ] {
            let list = |names: [&str; 2]| {
                digests(&format!("Window\n{}", names.map(|it| row.replace("NAME", it)).concat()))
            };
            let (before, after) = (list(["a", "b"]), list(["b", "c"]));
            assert!(before[0].is_some() && before[0] != before[1], "{row}");
            assert!(after[0] == before[1] && after[1] != before[1], "{row}");
        }
        assert_eq!(digests("Window\n Text a\n Button Remove"), [None]);
    }
}
