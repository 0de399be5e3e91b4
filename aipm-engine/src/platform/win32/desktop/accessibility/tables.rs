//! The rows and cells of a table, which each toolkit lays out in its own way.

use crate::model::{CellPlace, DrawnRows, Role, Tree};

/// Call it once an element's children are read. `places` has the place in a grid of each.
pub(super) fn arrange(tree: &mut Tree, id: usize, places: &[Option<CellPlace>]) {
    if tree[id].role == Role::Table {
        place_cells(tree, id, places);
    } else if is_row(tree, id, places) {
        tree[id].role = Role::Row;
    }
}

/// A row may have the type of a cell, or no type at all.
fn is_row(tree: &Tree, id: usize, places: &[Option<CellPlace>]) -> bool {
    let is_in_table = tree[id].parent.is_some_and(|it| tree[it].role == Role::Table);
    let is_cell = |&it: &usize| match tree[it].role {
        Role::DataItem | Role::HeaderItem => true,
        role => role == Role::Edit && is_in_table,
    };
    let may_be_row = match tree[id].role {
        Role::Custom | Role::DataItem => true,
        role => role == Role::Group && is_in_table,
    };
    let rows = Vec::from_iter(places.iter().flatten().map(|place| place.0));
    may_be_row && tree[id].children.iter().any(is_cell) && rows.iter().all(|&it| it == rows[0])
}

/// For a table whose children are a row of headers and then its cells.
fn place_cells(tree: &mut Tree, table: usize, places: &[Option<CellPlace>]) {
    let children = tree[table].children.clone();
    let headers = children.iter().take_while(|&&it| tree[it].role == Role::HeaderItem).count();
    let cells: Option<Vec<_>> = places.iter().skip(headers).copied().collect();
    let Some(cells) = cells.filter(|_| children.iter().all(|&it| tree[it].role != Role::Row))
    else {
        return;
    };
    let below = cells.into_iter().map(|(row, column)| (row.saturating_add(1), column));
    let all = (0..headers as u32).map(|it| (0, it)).chain(below);
    for (id, place) in children.into_iter().zip(all) {
        tree[id].cell = Some(place);
    }
}

/// Of a list that makes elements only for the rows in view.
pub(super) fn drawn_rows(tree: &Tree, list: usize, total: Option<u32>) -> Option<Box<DrawnRows>> {
    let is_row = |&&it: &&usize| {
        matches!(tree[it].role, Role::Row | Role::ListItem) && tree[it].traits.selectable
    };
    let count = tree[list].children.iter().filter(is_row).count();
    (count > 0 && total? as usize > count).then(|| Box::new(DrawnRows { count, last: None, total }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_holds_the_cells_of_one_row_is_a_row() {
        for (holder, places, is_row) in [
            ("Custom", [None, None], true),
            ("DataItem", [Some((3, 0)), Some((3, 1))], true),
            ("Custom", [Some((3, 0)), Some((4, 0))], false),
            ("Pane", [None, None], false),
        ] {
            let mut tree = Tree::sketch(&format!("Table\n {holder}\n  DataItem a\n  DataItem b"));
            arrange(&mut tree, 1, &places);
            assert_eq!(tree[1].role == Role::Row, is_row, "{holder} with {places:?}");
        }
    }

    #[test]
    fn a_list_says_how_many_of_its_rows_are_drawn() {
        let mut tree = Tree::sketch("List\n ListItem a\n ListItem b\n ScrollBar");
        (1..=2).for_each(|id| tree[id].traits.selectable = true);
        let counts = [Some(90), Some(2), None].map(|all| Some(drawn_rows(&tree, 0, all)?.count));
        assert_eq!(counts, [Some(2), None, None]);
    }
}
