//! Finding elements by name and role.

use std::cmp::Reverse;

use aipm_client::naming::{Fit, Name};
use aipm_client::{Error, ErrorKind, Result};

use super::paths::NameOrPath;
use super::view::is_informative;
use super::within::within;
use crate::model::{Element, Role, Tree};
use crate::ui::window::InnerDialog;

#[derive(Debug)]
pub(crate) struct Filter {
    name: Option<NameOrPath>,
    role: Option<&'static str>,
    within: Option<NameOrPath>,
    in_order: bool,
}

impl Filter {
    /// An unknown role is refused, since it would pass for "not found".
    pub(crate) fn new(name: Option<&str>, role: Option<&str>) -> Result<Self> {
        let names = || Role::ALL.iter().filter(|&&it| it != Role::Row).map(|it| it.as_str());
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
        let role = role.map(known).transpose()?;
        Ok(Self { name: name.map(NameOrPath::new), role, within: None, in_order: false })
    }

    /// Keeps to the row, group or dialog that has this text.
    pub(crate) fn within(self, text: Option<&str>) -> Self {
        Self { within: text.map(NameOrPath::new), ..self }
    }

    /// The same, for texts in the place of its role, if it has one.
    pub(crate) fn for_captions(self) -> Option<Self> {
        self.role.map(|_| Self { role: Some(Role::Text.as_str()), ..self })
    }

    /// Gives the matches in reading order.
    pub(crate) fn in_order(self, in_order: bool) -> Self {
        Self { in_order, ..self }
    }

    /// Whether what holds an element, or stands around it, decides if it matches.
    pub(crate) fn is_scoped(&self) -> bool {
        self.within.is_some() || self.is_path()
    }

    pub(super) fn has_role(&self) -> bool {
        self.role.is_some()
    }

    pub(crate) fn is_path(&self) -> bool {
        self.name().is_some_and(Name::is_path)
    }

    /// Drops the items whose elements are outside the scope.
    pub(super) fn keep_in_scope<T>(&self, tree: &Tree, items: &mut Vec<T>, id: fn(&T) -> usize) {
        if let Some(text) = &self.within {
            let kept = within(tree, text, &Vec::from_iter(items.iter().map(id)));
            items.retain(|item| kept.contains(&id(item)));
        }
    }

    pub(crate) fn name(&self) -> Option<&Name> {
        self.name.as_ref().map(|wanted| &wanted.name)
    }

    /// The matches: controls, then other things, then grid cells, each with those that can be
    /// reached first. Without a name or a role, the controls that are not in a closed menu.
    pub(crate) fn find(&self, tree: &Tree) -> Vec<usize> {
        let fits = |id: usize| {
            let element = &tree[id];
            match (&self.name, self.role) {
                (None, None) => {
                    (element.role.is_control() || element.traits.interactive)
                        && !element.is_closed()
                }
                (None, _) => self.fits_role(element.role),
                _ => self.fits_role(element.role) && self.fit(tree, id).is_some(),
            }
        };
        // An empty cell is left out of a tree, but its address still finds it.
        let is_addressed =
            |id: usize| tree[id].traits.sheet_cell && self.fit(tree, id).is_some_and(Fit::is_exact);
        let mut found: Vec<_> = tree
            .below(0)
            .filter(|&id| fits(id) && (is_informative(tree, id) || is_addressed(id)))
            .collect();
        self.keep_in_scope(tree, &mut found, |&id| id);
        if self.in_order {
            return found;
        }
        let dialog = InnerDialog::of(tree);
        found.sort_by_cached_key(|&id| {
            let Element { role, presence, .. } = tree[id];
            let is_cell = matches!(role, Role::DataItem | Role::Row);
            let is_blocked = dialog.is_some_and(|it| it.blocks(id));
            let is_inexact = !self.fit(tree, id).is_some_and(Fit::is_exact);
            (is_cell, !role.is_control(), is_blocked, presence, is_inexact)
        });
        found
    }

    /// Those of the elements with these hints that match by them, best first.
    pub(super) fn find_by_hint(&self, tree: &Tree, hints: &[(usize, String)]) -> Vec<usize> {
        let mut found = self.hint_fits(tree, hints);
        found.sort_by_key(|&(_, fit)| (!self.in_order).then_some(Reverse(fit)));
        found.into_iter().map(|(id, _)| id).collect()
    }

    pub(super) fn fits_line(&self, line: &str, role: Role) -> bool {
        self.fits_role(role) && self.name().is_some_and(|name| name.fit(line).is_some())
    }

    pub(crate) fn hint_fits(&self, tree: &Tree, hints: &[(usize, String)]) -> Vec<(usize, Fit)> {
        let fit = |(id, hint): &(usize, String)| {
            let wanted = self.name.as_ref().filter(|_| self.fits_role(tree[*id].role))?;
            // In an id or an icon's name, hyphens stand for spaces.
            let by_words = wanted.name.fit(&hint.replace('-', " "));
            Some((*id, wanted.name.fit(hint).max(by_words).max(wanted.fit_path(tree, *id, hint))?))
        };
        let mut fits = hints.iter().filter_map(fit).collect();
        self.keep_in_scope(tree, &mut fits, |&(id, _)| id);
        fits
    }

    pub(crate) fn fit(&self, tree: &Tree, id: usize) -> Option<Fit> {
        self.name.as_ref()?.fit(tree, id)
    }

    /// A dialog is also a window.
    pub(crate) fn fits_role(&self, role: Role) -> bool {
        self.role.is_none_or(|wanted| {
            wanted == role.as_str() || (wanted, role) == ("Window", Role::Dialog)
        })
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
    fn controls_come_before_cells_and_a_wrong_role_is_an_error() {
        assert_eq!(Filter::new(None, None).unwrap().find(&Tree::sketch(WINDOW)), [2, 4, 5, 6, 1]);
        assert!(Filter::new(None, Some("buton")).unwrap_err().next_action().contains("Button"));
    }
}
