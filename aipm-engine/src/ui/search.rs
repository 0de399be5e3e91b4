//! Finding elements by name and role.

use aipm_client::{Error, ErrorKind, Result};

use super::view::is_informative;
use crate::platform::{Element, Presence, Role, Tree};
use crate::util::matching::SearchText;

#[derive(Debug)]
pub(crate) struct Filter {
    name: Option<SearchText>,
    role: Option<&'static str>,
}

/// What an element is wanted for, which tells a field from the label of the same name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Purpose {
    Click,
    Type,
    Select,
}

impl Filter {
    /// An unknown role is refused, since it would pass for "not found".
    pub(crate) fn new(name: Option<&str>, role: Option<&str>) -> Result<Self> {
        let names = || Role::ALL.iter().filter(|&&it| it != Role::Row).map(|it| it.name());
        let known = |role: &str| {
            let role = match &*role.to_ascii_lowercase().replace([' ', '_', '-'], "") {
                "link" => "hyperlink".to_owned(),
                "textbox" | "entry" | "input" => "edit".to_owned(),
                "label" => "text".to_owned(),
                "cell" | "row" => "dataitem".to_owned(),
                "datagrid" => "table".to_owned(),
                "splitbutton" => "button".to_owned(),
                other => other.to_owned(),
            };
            names().find(|name| name.eq_ignore_ascii_case(&role)).ok_or_else(|| {
                Error::new(ErrorKind::InvalidParams, "`role` is not a known role").with_next_action(
                    format!("Use one of {}.", names().collect::<Vec<_>>().join(", ")),
                )
            })
        };
        Ok(Self { name: name.map(SearchText::new), role: role.map(known).transpose()? })
    }

    /// The matches: controls, then other things, then grid cells, each with those on the screen
    /// first. Without a name or a role, the controls that are not in a closed menu.
    pub(crate) fn find(&self, tree: &Tree) -> Vec<usize> {
        let fits = |element: &Element| match (&self.name, self.role) {
            (None, None) => element.role.is_control() && element.presence != Presence::Closed,
            (name, role) => {
                role.is_none_or(|role| role == element.role.name())
                    && name.as_ref().is_none_or(|it| it.is_in(element.name()))
            }
        };
        let mut found: Vec<_> =
            tree.below(0).filter(|&id| fits(&tree[id]) && is_informative(tree, id)).collect();
        found.sort_by_key(|&id| {
            let Element { role, presence, .. } = tree[id];
            (matches!(role, Role::DataItem | Role::Row), !role.is_control(), presence)
        });
        found
    }

    /// The matches that an action could equally mean, best first.
    pub(super) fn best(&self, tree: &Tree, purpose: Purpose) -> Vec<usize> {
        let mut found = self.find(tree);
        let mut prefer = |better: &dyn Fn(&Element) -> bool| {
            if found.iter().any(|&id| better(&tree[id])) {
                found.retain(|&id| better(&tree[id]));
            }
        };
        match purpose {
            Purpose::Click => {}
            Purpose::Type => prefer(&|it| it.role.holds_text() || it.role == Role::Slider),
            Purpose::Select => prefer(&|it| {
                matches!(
                    it.role,
                    Role::ComboBox | Role::List | Role::Tab | Role::Table | Role::Tree
                )
            }),
        }
        prefer(&|it| self.name.as_ref().is_some_and(|name| name.equals(it.name())));
        prefer(&|it| it.role.is_control());
        prefer(&|it| it.presence != Presence::Closed);
        // A cell is named after the button inside it.
        let holders: std::collections::HashSet<_> =
            found.iter().flat_map(|&id| tree.above(id)).collect();
        found.retain(|id| !holders.contains(id));
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: &str = "\
Window App
 DataItem Order 1
  Button Order 1
 Text Name
 Edit Name:
 Button Save as
 Button Save
 MenuItem Save~
 MenuItem Quit~";

    #[test]
    fn an_action_takes_what_a_person_would() {
        let tree = Tree::sketch(WINDOW);
        let best = |name, purpose| {
            let ids = Filter::new(Some(name), None).unwrap().best(&tree, purpose);
            ids.into_iter()
                .map(|id| format!("{:?} {}", tree[id].role, tree[id].name()))
                .collect::<Vec<_>>()
        };
        assert_eq!(best("name", Purpose::Type), ["Edit Name:"]);
        assert_eq!(best("save", Purpose::Click), ["Button Save"]);
        assert_eq!(best("sav", Purpose::Click), ["Button Save as", "Button Save"]);
        assert_eq!(best("quit", Purpose::Click), ["MenuItem Quit"]);
        assert_eq!(best("order 1", Purpose::Click), ["Button Order 1"]);
    }

    #[test]
    fn controls_come_before_cells_and_a_wrong_role_is_an_error() {
        assert_eq!(Filter::new(None, None).unwrap().find(&Tree::sketch(WINDOW)), [2, 4, 5, 6, 1]);
        assert!(Filter::new(None, Some("buton")).unwrap_err().next_action().contains("Button"));
    }
}
