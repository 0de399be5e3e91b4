//! Which of several same-named elements goes with a text: "Delete" within "Invoice 7".

use std::collections::HashSet;

use aipm_client::naming::Fit;

use super::branches::is_under;
use super::paths::NameOrPath;
use crate::model::{Role, Tree};
use crate::ui::window::marked_row;

/// Those of `candidates` that are in the row, branch, group or dialog that has `text`.
pub(super) fn within(tree: &Tree, text: &NameOrPath, candidates: &[usize]) -> HashSet<usize> {
    let fit = |id: usize| text.fit(tree, id);
    let is_title = |id: usize| id == 0 || tree[id].traits.web_page;
    let has_text = |&id: &usize| {
        (!tree[id].is_closed() || !tree[id].children.is_empty()) && fit(id) >= Some(Fit::Words)
    };
    let (titles, anchors): (Vec<_>, Vec<_>) =
        tree.ids().filter(has_text).partition(|&id| is_title(id));
    let (exact, loose): (Vec<_>, Vec<_>) =
        anchors.iter().partition(|&&id| fit(id).is_some_and(Fit::is_exact));
    let near = |anchors: &[usize]| -> HashSet<usize> {
        anchors.iter().flat_map(|&anchor| near(tree, anchor, candidates)).collect()
    };
    match near(&exact) {
        _ if anchors.is_empty() => near(&titles),
        // The row "Invoice 7" may lack the button, and "Invoice 7 (copy)" is then no stand-in.
        none if none.is_empty() && exact.iter().all(|&id| marked_row(tree, id).is_none()) => {
            near(&loose)
        }
        found => found,
    }
}

/// Those that go with the text itself, or else those in the rows of a tree that lie under its row.
fn near(tree: &Tree, anchor: usize, candidates: &[usize]) -> Vec<usize> {
    let mut found = beside(tree, anchor, candidates);
    let is_the_text = |&id: &usize| tree.is_within(anchor, &[id]);
    if let Some(row) = marked_row(tree, anchor).filter(|_| found.iter().all(is_the_text)) {
        found.extend(candidates.iter().filter(|&&id| is_under(tree, id, &row)));
    }
    found
}

fn beside(tree: &Tree, anchor: usize, candidates: &[usize]) -> Vec<usize> {
    let held_by = |holders: &[usize]| -> Vec<usize> {
        candidates.iter().copied().filter(|&id| tree.is_within(id, holders)).collect()
    };
    let row = marked_row(tree, anchor);
    let Some((holder, held)) =
        tree.path(anchor).map(|it| (it, held_by(&[it]))).find(|(_, held)| !held.is_empty())
    else {
        return Vec::new();
    };
    // A whole page may be one cell of a table.
    let is_inside = |row: &[usize]| tree.above(holder).any(|it| row.contains(&it));
    match row {
        Some(row) if !is_inside(&row) => held_by(&row),
        _ if holder == anchor || tree[holder].role == Role::Dialog => held,
        _ => Unmarked::new(tree, holder, anchor).pick(&held, candidates),
    }
}

/// A holder whose rows or sections nothing marks, so that they show only in how it repeats itself.
struct Unmarked<'a> {
    tree: &'a Tree,
    holder: usize,
    /// Which child of the holder has the text.
    anchor_at: usize,
    /// For each child, whether it has a text in the same place: the start of another row.
    is_counterpart: Vec<bool>,
}

impl<'a> Unmarked<'a> {
    fn new(tree: &'a Tree, holder: usize, anchor: usize) -> Self {
        let shape = |id: usize| {
            let path = tree.path(id).take_while(move |&it| it != holder);
            path.map(|it| (tree[it].role, tree[it].traits.inline))
        };
        // The label of a radio button starts no row.
        let radios = tree.below(holder).filter(|&it| tree[it].role == Role::RadioButton);
        let labels: HashSet<_> = radios.map(|it| tree[it].name()).collect();
        let is_label = |id: usize| labels.contains(tree[id].caption());
        let is_alike = |id: usize| {
            !tree[id].caption().is_empty()
                && is_label(id) == is_label(anchor)
                && shape(id).eq(shape(anchor))
        };
        let has_alike = |&child: &usize| is_alike(child) || tree.below(child).any(is_alike);
        let is_counterpart = tree[holder].children.iter().map(has_alike).collect();
        let mut this = Self { tree, holder, anchor_at: 0, is_counterpart };
        this.anchor_at = this.child_with(anchor);
        this
    }

    fn child_with(&self, id: usize) -> usize {
        let branch = self.tree.path(id).take_while(|&it| it != self.holder).last();
        self.tree[self.holder].children.iter().position(|&it| Some(it) == branch).unwrap_or(0)
    }

    fn pick(&self, held: &[usize], all: &[usize]) -> Vec<usize> {
        let key = |id: usize| (self.tree[id].role, self.tree[id].name());
        let has_twin = |id: usize, among: &[usize]| {
            among.iter().any(|&other| other != id && key(other) == key(id))
        };
        if held.iter().any(|&id| has_twin(id, held)) {
            return self.in_section(held);
        }
        let is_of_other_row = |id: usize| {
            let at = self.child_with(id);
            self.is_counterpart[at]
                || at < self.anchor_at && self.is_counterpart[..at].contains(&true)
        };
        // With a twin elsewhere, the holder is itself one of the rows.
        held.iter().copied().filter(|&id| has_twin(id, all) || !is_of_other_row(id)).collect()
    }

    /// Those between the text and the next of its kind, on the side where rows have their controls.
    fn in_section(&self, held: &[usize]) -> Vec<usize> {
        let places: Vec<_> = held.iter().map(|&id| self.child_with(id)).collect();
        let reached = |side: fn(usize, usize) -> bool| -> Vec<usize> {
            let is_reached = |at: usize| {
                let between = at.min(self.anchor_at + 1)..self.anchor_at.max(at + 1);
                side(at, self.anchor_at) && !self.is_counterpart[between].contains(&true)
            };
            held.iter().zip(&places).filter(|(_, at)| is_reached(**at)).map(|(&id, _)| id).collect()
        };
        let (after, before) = (reached(|at, text| at > text), reached(|at, text| at < text));
        let (first, last) = (places.iter().min(), places.iter().max());
        let starts_with_text = first.is_some_and(|&at| self.is_counterpart[..at].contains(&true));
        let ends_with_text = last.is_some_and(|&at| self.is_counterpart[at + 1..].contains(&true));
        match (starts_with_text, ends_with_text) {
            // A question comes before its answers.
            _ if held.iter().any(|&id| self.tree[id].role == Role::RadioButton)
                && !after.is_empty() =>
            {
                after
            }
            (true, false) => after,
            (false, true) => before,
            // Either side may be meant, which an action then refuses as ambiguous.
            _ if after.is_empty() => after,
            _ => [before, after].concat(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of the buttons named Delete, counted from 0, are within the text.
    fn deletes(sketch: &str, text: &str) -> Vec<usize> {
        let tree = Tree::sketch(&format!("Window Mail\n{sketch}"));
        let all: Vec<_> = tree.ids().filter(|&id| tree[id].name() == "Delete").collect();
        let found = within(&tree, &NameOrPath::new(text), &all);
        (0..all.len()).filter(|&nth| found.contains(&all[nth])).collect()
    }

    const LAYOUTS: [&str; 6] = [
        " ListItem\n  Text NAME\n  Text 9 EUR\n  BUTTON\n",
        " Row\n  DataItem NAME\n  DataItem\n   BUTTON\n",
        " Group\n  Text NAME\n  Text 9 EUR\n  Group\n   BUTTON\n",
        " Group NAME\n  BUTTON\n",
        " Text NAME\n BUTTON\n",
        " BUTTON\n Text NAME\n",
    ];

    fn rows(layout: &str, rows: &[(&str, &str)]) -> String {
        let row = |(name, control)| layout.replace("NAME", name).replace("BUTTON", control);
        rows.iter().copied().map(row).collect()
    }

    #[test]
    fn each_row_has_its_own_button_in_every_layout() {
        let names = ["Invoice 70", "Invoice 7", "Invoice 7 (copy)"];
        for layout in LAYOUTS {
            let list = rows(layout, &names.map(|name| (name, "Button Delete")));
            for (nth, name) in names.into_iter().enumerate() {
                assert_eq!(deletes(&list, name), [nth], "{name} in {layout}");
            }
            assert_eq!(deletes(&list, "Invoice"), [0, 1, 2], "{layout}");
            assert_eq!(deletes(&list, "Invoice 8"), [0; 0], "{layout}");
        }
    }

    #[test]
    fn a_row_without_the_button_gets_no_other_rows() {
        let (with, without) = (("Draft", "Button Delete"), ("Paid", "Button Print"));
        for layout in &LAYOUTS[..4] {
            for list in [&[with, without][..], &[without, with], &[with, without, with]] {
                assert_eq!(deletes(&rows(layout, list), "Paid"), [0; 0], "{list:?} in {layout}");
            }
        }
        for list in [&[with, without][..], &[with, without, with]] {
            assert_eq!(deletes(&rows(LAYOUTS[4], list), "Paid"), [0; 0], "{list:?}");
        }
    }

    #[test]
    fn a_dialog_and_a_title_hold_all_that_is_in_them() {
        let asking = " Button Delete\n Dialog\n  Text Sure?\n  Text It is final\n  Button Delete";
        assert_eq!(deletes(asking, "sure"), [1]);
        assert_eq!(deletes(asking, "Mail"), [0, 1]);
    }

    #[test]
    fn a_text_between_two_buttons_means_both_when_the_ends_do_not_tell() {
        let list = " Text Files\n Button Delete\n Text a\n Button Delete\n Text b";
        assert_eq!(deletes(list, "a"), [0, 1]);
    }
}
