//! What a drop-down shows as its choice.

use aipm_client::Result;

use super::LiveElement;
use crate::model::{Element, Role, Tree};
use crate::ui::read::{read_value, with_texts};
use crate::ui::select::Choice;
use crate::ui::window::AccessibleWindow;
use crate::util::fold;

/// The texts in a drop-down's box. A page may draw the choice beside the element that takes input.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Face {
    pub(super) texts: Vec<String>,
    pub(super) is_open: bool,
    /// Whether the first text is in a field, and so may have been typed without being chosen.
    pub(super) is_typed: bool,
}

impl Face {
    /// `tree` has its texts filled in. `rows` are those of the open list, which are not the choice.
    pub(super) async fn of(
        window: &AccessibleWindow,
        tree: &Tree,
        id: usize,
        rows: &[usize],
    ) -> Result<Self> {
        let is_option = |it: &Element| it.role.is_option() && it.traits.selectable;
        let is_label = |&it: &usize| {
            let (is_itself, role) = (it == id, tree[it].role);
            // A chip may be a button.
            (role == Role::Text
                || role == Role::Button && (is_itself || tree[it].children.is_empty()))
                && !tree.path(it).any(|holder| is_option(&tree[holder]) || rows.contains(&holder))
                && !tree.above(it).any(|holder| tree[holder].traits.editable)
        };
        let labels = tree.subtree(tree.box_of(id)).filter(is_label).map(|it| tree[it].caption());
        let value = match tree[id].role {
            Role::Button => None,
            _ => read_value(window, tree, id, usize::MAX).await?,
        };
        let is_typed = tree[id].traits.editable && value.as_ref().is_some_and(|it| !it.is_empty());
        let texts = value.as_deref().map(str::trim).into_iter().chain(labels);
        let texts = texts.filter(|text| !text.is_empty()).map(str::to_owned).collect();
        Ok(Self { texts, is_open: tree[id].states.expanded, is_typed })
    }

    /// How often it shows an option, alone, in a row of several, or at the end of a path.
    pub(super) fn count(&self, option: &str) -> usize {
        let option = fold(option);
        let shows = |text: &String| {
            *text == option
                || text.split(", ").any(|it| it == option)
                || text.rsplit(" / ").next() == Some(&option)
        };
        self.texts.iter().map(|text| fold(text)).filter(shows).count()
    }

    /// A new text that is another way to write an option, such as its first words.
    pub(super) fn rewording_of(&self, option: &str, before: &Self) -> Option<&str> {
        let option = fold(option);
        let is_akin = |text: &str| text.contains(&option) || option.contains(text);
        let new = self.texts.iter().filter(|text| !before.texts.contains(text));
        new.map(String::as_str).find(|text| is_akin(&fold(text)))
    }
}

/// Whether any drop-down or field of the window shows this option.
pub(super) async fn is_shown_as_choice(window: &AccessibleWindow, option: &str) -> Result<bool> {
    let tree = &with_texts(window, window.current_snapshot().await?).await?.tree;
    for id in tree.ids().filter(|&id| tree[id].drops_down()) {
        if Face::of(window, tree, id, &[]).await?.count(option) > 0 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// For a list whose options are its own parts.
pub(super) async fn is_chosen(list: &LiveElement<'_>, option: &Choice) -> Result<bool> {
    if list.element.role != Role::ComboBox {
        let now = list.window.app.element(&option.element.node).await?;
        return Ok(now.is_some_and(|now| now.states.selected || now.states.checked));
    }
    let tree = &list.window.subtree(list).await?.tree;
    let is_namesake = |&id: &usize| tree[id].role.is_option() && tree[id].name() == option.text;
    let selected = tree.below(0).filter(is_namesake).position(|id| tree[id].states.selected);
    if selected.is_some_and(|selected| selected != option.namesakes_before) {
        return Ok(false);
    }
    let shown = read_value(list.window, tree, 0, usize::MAX).await?;
    if shown.is_none() && tree[0].children.is_empty() {
        // It tells nothing of its choice, so only the row can, once the list has closed.
        let row = list.window.app.element(&option.element.node).await?;
        return Ok(!tree[0].states.expanded && row.is_none_or(|row| row.states.selected));
    }
    // Some draw the choice as a label among others.
    let is_label = |id: usize| {
        tree[id].role == Role::Text && !tree.above(id).any(|holder| tree[holder].role.is_option())
    };
    Ok(shown.is_some_and(|shown| shown.trim() == option.text)
        || tree.below(0).any(|id| is_label(id) && tree[id].name() == option.text))
}
