//! Which row of a tree lies under which. Most apps list a tree's rows side by side.

use std::sync::Arc;

use aipm_client::Result;

use super::places::screen_rects;
use crate::model::{Role, Tree};
use crate::platform::Snapshot;
use crate::ui::window::{AccessibleWindow, is_row, marked_row};
use crate::util::pipelined;

/// One row of a tree.
struct Row {
    /// The row itself, or its cells where they are the tree's children.
    parts: Vec<usize>,
    /// The element in it that opens and closes, or would if the row were a branch.
    head: usize,
}

/// Fills in the `branch` of each row that lies under another.
pub(crate) async fn with_branches(
    window: &AccessibleWindow,
    mut snapshot: Arc<Snapshot>,
) -> Result<Arc<Snapshot>> {
    let trees = Vec::from_iter(snapshot.tree.ids().filter_map(|id| rows(&snapshot.tree, id)));
    for rows in trees {
        let depths = depths(window, &snapshot.tree, &rows).await?;
        let tree = &mut Arc::make_mut(&mut snapshot).tree;
        let mut open: Vec<(usize, i32)> = Vec::new();
        for (Row { parts, head }, depth) in rows.into_iter().zip(depths) {
            open.retain(|&(_, outer)| Some(outer) < depth);
            for part in parts {
                tree[part].branch = open.last().map(|&(branch, _)| branch);
            }
            open.extend(depth.filter(|_| tree[head].states.expanded).map(|depth| (head, depth)));
        }
    }
    Ok(snapshot)
}

/// For each row, a number that grows with its depth. A page may only indent its rows' words.
async fn depths(window: &AccessibleWindow, tree: &Tree, rows: &[Row]) -> Result<Vec<Option<i32>>> {
    let told = pipelined(rows, |row| window.app.depth(&tree[row.head])).await?;
    let words_of = |row: &Row| {
        let is_in_page = tree[row.head].role == Role::TreeItem && tree.page_of(row.head).is_some();
        tree.below(row.head).find(|&it| {
            is_in_page && tree[it].role != Role::Image && !tree[it].caption().is_empty()
        })
    };
    match rows.iter().map(words_of).collect::<Option<Vec<_>>>() {
        Some(words) if told.iter().all(|depth| *depth == told[0]) => {
            let places = screen_rects(window, tree, &words).await?;
            Ok(places.into_iter().map(|place| Some(place?.x)).collect())
        }
        _ => Ok(told),
    }
}

/// The rows that an element's row lies under, nearest first.
pub(super) fn branches_above(tree: &Tree, id: usize) -> impl Iterator<Item = usize> {
    let branch_of = |&id: &usize| {
        let row = tree.path(id).find(|&it| is_row(&tree[it]))?;
        let holds_rows = |&it: &usize| matches!(tree[it].role, Role::TreeItem | Role::ListItem);
        tree.path(row).find_map(|it| tree[it].branch).or_else(|| tree.above(row).find(holds_rows))
    };
    std::iter::successors(branch_of(&id), branch_of)
}

/// Whether an element's row lies under the row of `branch`, at any depth.
pub(super) fn is_under(tree: &Tree, id: usize, branch: &[usize]) -> bool {
    branches_above(tree, id).any(|head| tree.is_within(head, branch))
}

/// `None` unless `list` has rows, and one of them is open.
fn rows(tree: &Tree, list: usize) -> Option<Vec<Row>> {
    // A tree that is a window of its own has a window's role.
    let has_cells =
        |id: usize| tree[id].children.first().is_some_and(|&it| tree[it].cell.is_some());
    let is_list =
        |id: usize| matches!(tree[id].role, Role::Tree | Role::Table | Role::List) || has_cells(id);
    if !is_list(list) {
        return None;
    }
    let is_own = |&id: &usize| tree.above(id).find(|&it| is_list(it)) == Some(list);
    let is_open = |&id: &usize| tree[id].states.expanded && tree[id].role != Role::ComboBox;
    let open = tree.below(list).filter(is_open).find(is_own)?;

    let members = tree.below(list).filter(|&id| is_row(&tree[id])).filter(is_own);
    let members: Vec<_> = members.collect();
    let number = |id: usize| tree[id].cell.map(|(row, _)| row);
    let rows = members.chunk_by(|&a, &b| number(a).is_some() && number(a) == number(b));

    // Every row has its head where the open one has.
    let sample = marked_row(tree, open)?;
    let part = tree.path(open).find(|it| sample.contains(it))?;
    let way = tree.path(open).take_while(|&it| it != part).map(|id| tree.siblings(id).1);
    let way: Vec<_> = way.collect();
    let column = sample.iter().position(|&it| it == part)?;
    let row = |parts: &[usize]| {
        let step = |id: usize, &at: &usize| tree[id].children.get(at).copied();
        let head = way.iter().rev().try_fold(*parts.get(column)?, step)?;
        Some(Row { parts: parts.to_vec(), head })
    };
    Some(rows.filter_map(row).collect())
}
