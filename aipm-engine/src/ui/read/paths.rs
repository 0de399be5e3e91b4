//! The path of an element, such as `Edit > Select Same > Fill`, which tells it from its namesakes.

use aipm_client::naming::{Fit, LEVEL_SEPARATOR, Name};

use super::branches::branches_above;
use crate::model::{Role, Tree};
use crate::ui::window::{marked_row, row};
use crate::util::clip;

const MAX_LEVEL_CHARS: usize = 200;

/// A text that names an element by its own name or by its path.
#[derive(Debug)]
pub(crate) struct NameOrPath {
    pub(crate) name: Name,
    /// If it may be a path, what follows its last separator.
    last_level: Option<Name>,
}

impl NameOrPath {
    pub(crate) fn new(text: &str) -> Self {
        let name = Name::new(text);
        let last_level = text.rsplit('>').next().filter(|_| name.is_path()).map(Name::new);
        Self { name, last_level }
    }

    pub(crate) fn fit(&self, tree: &Tree, id: usize) -> Option<Fit> {
        let element = &tree[id];
        let by_text = if element.text.is_empty() { None } else { self.name.fit(&element.text) };
        let by_name = self.name.fit(element.name());
        let by_name = by_name.filter(|fit| fit.is_exact() || !element.traits.sheet_cell);
        by_name.max(by_text).max(self.fit_path(tree, id, element.caption()))
    }

    /// `name` is what the element goes by.
    pub(crate) fn fit_path(&self, tree: &Tree, id: usize, name: &str) -> Option<Fit> {
        // Finding its levels costs far more than this.
        self.last_level.as_ref()?.fit(name)?;
        self.name.fit_path(&levels(tree, id, name))
    }
}

/// `None` for an element that nothing with a name holds.
pub(super) fn path(tree: &Tree, id: usize, name: &str) -> Option<String> {
    let levels = levels(tree, id, name).into_iter().map(|level| clip(level, MAX_LEVEL_CHARS));
    let levels: Vec<_> = levels.collect();
    (levels.len() > 1).then(|| levels.join(LEVEL_SEPARATOR))
}

/// Outermost first, and its own `name` last.
fn levels<'a>(tree: &'a Tree, id: usize, name: &'a str) -> Vec<&'a str> {
    let mut levels = vec![name];
    if tree[id].role == Role::MenuItem {
        levels.extend(menus_above(tree, id));
    } else if let Some(row) = marked_row(tree, id) {
        levels.extend(title(tree, &row).filter(|&title| title != name));
        levels.extend(branches_above(tree, id).filter_map(|branch| title(tree, &[branch])));
        if levels.len() == 1 {
            levels.extend(holder_of_no_twin(tree, id));
        }
    } else {
        let by_row = || title(tree, &row(tree, id)).filter(|_| has_twin_in(tree, id, 0));
        levels.extend(holder_of_no_twin(tree, id).or_else(by_row));
    }
    levels.reverse();
    levels
}

/// The items that open its menus, or else those menus, and its group among a list's options.
fn menus_above(tree: &Tree, item: usize) -> impl Iterator<Item = &str> {
    let is_in = |id: usize, role| tree[id].parent.is_some_and(|parent| tree[parent].role == role);
    let is_level = move |&id: &usize| match tree[id].role {
        Role::MenuItem => !is_in(id, Role::ComboBox),
        Role::Menu => !is_in(id, Role::MenuItem) && !is_in(id, Role::ComboBox),
        Role::Group => tree.above(id).take(2).any(|it| tree[it].role == Role::ComboBox),
        _ => false,
    };
    tree.above(item).filter(is_level).map(|id| tree[id].name()).filter(|name| !name.is_empty())
}

/// The first words in a row.
fn title<'a>(tree: &'a Tree, row: &[usize]) -> Option<&'a str> {
    let parts = row.iter().flat_map(|&part| tree.subtree(part));
    // A browser names a row after all its cells.
    let mut captions = parts.filter(|&id| tree[id].role != Role::Row).map(|id| own_words(tree, id));
    captions.find(|caption| caption.contains(char::is_alphanumeric))
}

/// A browser names a row after its bullet or its arrow, its text and its buttons.
fn own_words(tree: &Tree, id: usize) -> &str {
    let buttons = tree[id].children.iter().rev().filter(|&&it| tree[it].role == Role::Button);
    let icon = tree.leading_icon(id).map_or("", |it| tree[it].name());
    let caption =
        tree[id].caption().trim_start_matches(icon).trim_start_matches(['•', '◦', '▪', ' ']);
    buttons.fold(caption, |rest, &it| rest.strip_suffix(tree[it].name()).unwrap_or(rest).trim_end())
}

/// The nearest group, tab, bar or dialog that has a name, unless a twin is in there too.
fn holder_of_no_twin(tree: &Tree, id: usize) -> Option<&str> {
    use Role::*;
    let is_level = |&holder: &usize| {
        matches!(tree[holder].role, Group | Pane | TabItem | ToolBar | Dialog)
            && !tree[holder].name().is_empty()
    };
    let holder = tree.above(id).take_while(|&it| !tree[it].traits.web_page).find(is_level)?;
    (!has_twin_in(tree, id, holder)).then(|| tree[holder].name())
}

fn has_twin_in(tree: &Tree, id: usize, holder: usize) -> bool {
    let key = |id: usize| (tree[id].role, tree[id].caption());
    tree.below(holder).any(|other| other != id && key(other) == key(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_namesakes_apart_and_names_its_element() {
        for (sketch, paths) in [
            (
                " MenuItem Edit\n  Menu Edit\n   MenuItem Same\n    MenuItem X\n Menu File\n  MenuItem X",
                ["Edit > Same > X", "File > X"],
            ),
            (
                " Tree\n  TreeItem A\n   TreeItem X\n   TreeItem B\n    TreeItem X",
                ["A > X", "A > B > X"],
            ),
            (
                " ListItem\n  Text •\n  Text A\n  Button X\n Row B X\n  DataItem B\n  Button X",
                ["A > X", "B > X"],
            ),
            (" Group A\n  Edit X\n Dialog B\n  Edit X", ["A > X", "B > X"]),
            (" Group All\n  Text A\n  Button X\n  Text B\n  Button X", ["A > X", "B > X"]),
        ] {
            let tree = Tree::sketch(&format!("Window App\n{sketch}"));
            let twins = Vec::from_iter(tree.ids().filter(|&id| tree[id].name() == "X"));
            for (&id, expected) in twins.iter().zip(paths) {
                assert_eq!(path(&tree, id, "X").as_deref(), Some(expected));
                let fits =
                    twins.iter().filter(|&&it| NameOrPath::new(expected).fit(&tree, it).is_some());
                assert_eq!(Vec::from_iter(fits), [&id], "{expected}");
            }
        }
    }
}
