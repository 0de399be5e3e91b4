//! Describes a tree's elements to [`choose`], which says which of them a name means.

use std::cmp::Reverse;
use std::collections::HashSet;

use aipm_client::naming::{Control, Fit, Kind, Name, Usage, choose};

use crate::model::{Element, Presence, Role, Tree};
use crate::ui::read::Filter;
use crate::ui::window::InnerDialog;
use crate::util::{fold, letters};

/// What an element is wanted for, which tells a field from the label of the same name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    Click,
    Type,
    Select,
    Check,
    Expand,
    Focus,
    /// To hover over it or scroll to it.
    Reach,
}

/// What a filter means for an action.
pub(super) struct Meaning {
    /// Several are a tie.
    pub(super) meant: Vec<usize>,
    /// What is known of the first of those.
    pub(super) control: Option<Control>,
    /// The others that have the text, best first.
    pub(super) near: Vec<usize>,
}

impl Meaning {
    /// `hints` stand in for the names of the elements that have none.
    pub(super) fn of(
        filter: &Filter,
        tree: &Tree,
        hints: &[(usize, String)],
        purpose: Purpose,
    ) -> Self {
        let dialog = InnerDialog::of(tree);
        let describe = |id: usize, fit: Fit, is_hint: bool| {
            let Element { role, presence, states, .. } = tree[id];
            let mut control = Control::new(kind(tree, id, filter.name(), fit), fit);
            control.suits = purpose.suits(tree, id);
            control.is_hint = is_hint;
            control.is_blocked = dialog.is_some_and(|dialog| dialog.blocks(id));
            // No scrolling shows a menu bar that an app hides.
            let is_hidden =
                presence != Presence::Shown && role == Role::MenuItem && tree.page_of(id).is_none();
            control.is_out_of_reach = presence == Presence::Closed
                || is_hidden
                || purpose == Purpose::Type && states.read_only;
            ((id, control), control)
        };
        let by_name = filter.find(tree).into_iter().map(|id| {
            let wanted = filter.name().filter(|_| !purpose.suits(tree, id));
            if let Some((setting, fit)) = wanted.and_then(|it| setting_in(tree, id, it)) {
                return describe(setting, fit, false);
            }
            let labelled = labelled_control(tree, id).filter(|&it| filter.fits_role(tree[it].role));
            describe(labelled.unwrap_or(id), filter.fit(tree, id).unwrap_or(Fit::Identical), false)
        });
        let by_hint = filter.hint_fits(tree, hints).into_iter();
        let controls = by_name.chain(by_hint.map(|(id, fit)| describe(id, fit, true)));
        let mut choice = choose(controls, purpose.usage());

        let mut seen = HashSet::new();
        choice.meant.retain(|&(id, _)| seen.insert(id));
        drop_repeats(tree, &mut choice.meant);
        choice.others.retain(|&(id, _)| seen.insert(id));
        choice.others.sort_by_key(|(_, control)| Reverse(control.fit));
        Self {
            meant: choice.meant.iter().map(|&(id, _)| id).collect(),
            control: choice.meant.first().map(|&(_, control)| control),
            near: choice.others.into_iter().map(|(id, _)| id).collect(),
        }
    }

    /// Means a control in the place of its caption.
    pub(super) fn pass_on_to(&mut self, id: usize) {
        self.meant = vec![id];
        self.control = self.control.map(|caption| Control::new(Kind::Field, caption.fit));
    }

    pub(super) fn is_certain(&self) -> bool {
        self.control.is_some_and(|control| control.is_certain())
    }

    /// Whether it is one control with the very name, which no text and no hint could beat.
    pub(super) fn is_plain(&self) -> bool {
        self.meant.len() == 1 && self.control.is_some_and(|it| it.is_certain() && !it.is_hint)
    }
}

impl Purpose {
    pub(super) fn suits(self, tree: &Tree, id: usize) -> bool {
        use Role::*;
        let element @ Element { role, traits, .. } = &tree[id];
        match self {
            Self::Click | Self::Focus | Self::Reach => true,
            Self::Check => traits.checkable,
            // A page may open a menu under the pointer without saying so.
            Self::Expand => traits.expandable || is_command(*role) && tree.page_of(id).is_some(),
            Self::Type => {
                role.holds_text()
                    || *role == Slider
                    || *role == ComboBox && traits.editable
                    || tree.holds_parts(id)
            }
            Self::Select => element.may_drop_down() || matches!(role, List | Tab | Table | Tree),
        }
    }

    fn usage(self) -> Usage {
        match self {
            Self::Click | Self::Check | Self::Expand => Usage::Press,
            Self::Type | Self::Select | Self::Focus | Self::Reach => Usage::Reach,
        }
    }
}

fn is_command(role: Role) -> bool {
    matches!(role, Role::Button | Role::Hyperlink | Role::MenuItem)
}

fn kind(tree: &Tree, id: usize, wanted: Option<&Name>, fit: Fit) -> Kind {
    use Role::*;
    let element = &tree[id];
    // A cell is named after the buttons inside it, and pressing it may press them.
    let has_text_from = |inner: usize| {
        let rest = element.name().replacen(tree[inner].name(), " ", 1);
        is_command(tree[inner].role) && wanted.is_some_and(|name| name.fit(&rest).is_none())
    };
    let is_in_row =
        || tree.above(id).any(|it| tree[it].role.is_option() && tree[it].traits.selectable);
    match element.role {
        DataItem | HeaderItem | ListItem | Row | TreeItem if tree.below(id).any(has_text_from) => {
            Kind::Command
        }
        // Many a row has no name but the texts in it.
        Text if fit == Fit::Words && is_in_row() => Kind::Field,
        Group if element.traits.interactive => Kind::Caption,
        role => role.reported().into(),
    }
}

/// Of one thing that is in the tree twice under one name, keeps the element that takes the action.
fn drop_repeats(tree: &Tree, meant: &mut Vec<(usize, Control)>) {
    // A date that is labelled "Day" has a part of that name.
    let dates = Vec::from_iter(meant.iter().map(|it| it.0).filter(|&id| tree[id].traits.has_parts));
    meant.retain(|&(id, _)| !tree.above(id).any(|it| dates.contains(&it)));
    // A cell is named after the button inside it. A branch and its namesake below are two things.
    let is_branch_of = |outer: usize, id: usize| {
        tree[outer].role == tree[id].role
            && matches!(tree[id].role, Role::TreeItem | Role::MenuItem)
    };
    // A toolkit names what is in a marked group after that group.
    let is_group_of = |outer: usize, id: usize| {
        tree[outer].role == Role::CheckBox
            && !tree[id].traits.checkable
            && tree.page_of(id).is_none()
    };
    let holders_of = |&(id, _): &(usize, _)| {
        tree.above(id).filter(move |&it| !is_branch_of(it, id) && !is_group_of(it, id))
    };
    let holders: HashSet<_> = meant.iter().flat_map(holders_of).collect();
    meant.retain(|(id, _)| !holders.contains(id));
    // A toolkit names a field after the box that switches it on. A click on those words is the box's.
    if let [mark] =
        Vec::from_iter(meant.iter().map(|it| it.0).filter(|&id| !tree[id].is_field()))[..]
        && matches!(tree[mark].role, Role::CheckBox | Role::RadioButton)
        && tree.page_of(mark).is_none()
        && meant.iter().all(|&(id, _)| tree[id].name() == tree[mark].name())
    {
        meant.retain(|&(id, _)| id == mark);
    }
}

/// The control that a text is the label of: one inside or beside it that is named after it, or on a
/// web page the unnamed field that follows it.
fn labelled_control(tree: &Tree, text: usize) -> Option<usize> {
    let label = Some(&tree[text]).filter(|it| it.role == Role::Text)?;
    let (siblings, at) = tree.siblings(text);
    let previous = at.checked_sub(1).map(|at| siblings[at]);
    let next = siblings.get(at + 1).copied();
    let words = Name::new(label.caption().trim_end_matches([':', '*', ' ']));
    let is_label = |it: &Element| it.role == Role::Text && it.traits.inline && !it.traits.text_run;
    let is_marked = is_label(label) || is_label(&tree[label.parent?]);
    let is_its = |&id: &usize| match tree[id].role {
        // Beside a plain text, a button with more words in its name is another thing.
        role if is_command(role) => is_marked && words.fit(tree[id].name()) >= Some(Fit::Beginning),
        role => role.is_control() && words.fit(tree[id].name()) >= Some(Fit::Words),
    };
    let is_unnamed_field = |&id: &usize| {
        let field = &tree[id];
        field.name().is_empty()
            && (field.role.holds_text() || field.role == Role::ComboBox)
            && tree.above(id).any(|it| tree[it].traits.web_page)
    };
    // The next control's name may begin with the words that label this one.
    let around = label.children.iter().copied().chain(next).chain(previous).filter(is_its);
    let best = around.min_by_key(|&id| Reverse(words.fit(tree[id].name())));
    best.or(next.filter(is_unnamed_field))
}

/// A row of settings that is named "Font Size. In pixels." has that title for its control, if that is
/// named by the setting's key, `editor.fontSize`. Other words of the row may be about another setting.
fn setting_in(tree: &Tree, row: usize, wanted: &Name) -> Option<(usize, Fit)> {
    let is_row = matches!(tree[row].role, Role::ListItem | Role::TreeItem);
    let title = tree[row].name().split('.').next().filter(|_| is_row)?;
    let fit = wanted.fit(title).filter(|&fit| fit >= Fit::Words)?;
    let title = letters(&fold(title));
    let has_key = |&id: &usize| {
        // Only whole parts of the key count: `mail.noEmail` is not the setting "Email".
        let key = tree[id].name();
        let mut tails = [key].into_iter().chain(key.match_indices('.').map(|(at, _)| &key[at..]));
        (tree[id].is_field() || tree[id].traits.checkable)
            && !key.contains(' ')
            && tails.any(|tail| letters(&fold(tail)) == title)
    };
    tree.below(row).find(has_key).map(|id| (id, fit))
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: &str = "\
Window App
 DataItem Order 1
  Button Order 1
 DataItem Do not send Later
  Button Do not send
  Button Later
 Text Name
 Edit Name:
 CheckBox Call me
 Text Call me
 CheckBox Call me daily
 Button Save as
 Button Save
 MenuItem Save~
 MenuItem Quit~
 TreeItem src
  TreeItem src
 ListItem
  Text Re: the budget
 CheckBox Auto save
  Spinner Auto save
 CheckBox Own order
 ComboBox Own order
 TreeItem Editor Font Size. In pixels.
  Spinner editor.fontSize
 TreeItem Email. Where to write.
  Edit mail.noEmail";

    #[test]
    fn an_action_takes_what_a_person_would() {
        let tree = Tree::sketch(WINDOW);
        let meant = |name, purpose| {
            let Meaning { meant, .. } =
                Meaning::of(&Filter::new(Some(name), None).unwrap(), &tree, &[], purpose);
            Vec::from_iter(
                meant.iter().map(|&id| format!("{:?} {}", tree[id].role, tree[id].name())),
            )
        };
        assert_eq!(meant("name", Purpose::Type), ["Edit Name:"]);
        assert_eq!(meant("save", Purpose::Click), ["Button Save"]);
        assert_eq!(meant("call me", Purpose::Click), ["CheckBox Call me"]);
        assert_eq!(meant("sav", Purpose::Click), [""; 0]);
        assert_eq!(meant("quit", Purpose::Click), ["MenuItem Quit"]);
        assert_eq!(meant("order 1", Purpose::Click), ["Button Order 1"]);
        assert_eq!(meant("send", Purpose::Click), [""; 0]);
        assert_eq!(meant("src", Purpose::Click), ["TreeItem src"; 2]);
        assert_eq!(meant("budget", Purpose::Click), ["Text Re: the budget"]);
        assert_eq!(meant("auto save", Purpose::Click), ["CheckBox Auto save"]);
        assert_eq!(meant("auto save", Purpose::Type), ["Spinner Auto save"]);
        assert_eq!(meant("own order", Purpose::Click), ["CheckBox Own order"]);
        assert_eq!(meant("font size", Purpose::Type), ["Spinner editor.fontSize"]);
        assert_eq!(meant("email", Purpose::Type), ["TreeItem Email. Where to write."]);
        assert_eq!(meant("pixels", Purpose::Type), ["TreeItem Editor Font Size. In pixels."]);
    }
}
