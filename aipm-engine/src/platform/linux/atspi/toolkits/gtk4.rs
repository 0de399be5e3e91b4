//! GTK 4 and libadwaita.
//!
//! - It counts places from its window's corner. Asked what is at a point, 4.8 names parts that are
//!   not in its tree, and later ones only compare rectangles.
//! - 4.8 never reports the state `Showing`. It gives a field with hidden text the plain role, and
//!   would give that text away, so the engine first checks whether the field draws bullets.
//! - libadwaita draws a dialog inside its window and calls neither that nor an alert modal.
//! - With 4.18, libadwaita's rows that hold a number are in no tree at all.

use std::collections::BTreeSet;
use std::time::Duration;

use aipm_client::{Rect, Result};
use async_trait::async_trait;
use atspi::Role as At;

use super::{APPLICATION, Accessible, BulkList, Frame, Peer, Placing, Quirks, Toolkit};
use crate::model::{Element, NodeId, Role, Tree, union};
use crate::platform::linux::atspi::geometry::extents_by_id;
use crate::platform::linux::atspi::placement::{Placement, padding};

#[derive(Debug)]
pub(super) enum Gtk4 {
    Before4_10,
    /// These add places up from each widget's place in its parent.
    Later,
}

#[async_trait]
impl Toolkit for Gtk4 {
    fn quirks(&self) -> Quirks {
        Quirks {
            names: &["GTK"],
            switched_off_by: Some("GTK_A11Y"),
            // It shows a button as pressed for 250 ms before it clicks it.
            reporting_delay: Duration::from_millis(350),
            bulk_list: BulkList::MiscountsChildren,
            roles: &[(At::Menu, Role::Menu), (At::Alert, Role::Dialog)],
            visible_means_showing: true,
            has_inner_dialogs: true,
            has_unmarked_passwords: true,
            has_table_rows: true,
            has_only_window_places: true,
            misses_points: true,
            ..Quirks::default()
        }
    }

    async fn recognises(&self, peer: &Peer) -> Result<bool> {
        let Self::Before4_10 = self else { return Ok(true) };
        let version = peer.property::<String>(&peer.root, APPLICATION, "Version").await?;
        let minor = version.and_then(|version| version.split('.').nth(1)?.parse::<u32>().ok());
        Ok(minor.is_some_and(|minor| minor < 10))
    }

    /// 4.8 names a widget that has no label after its class, and says some buttons' labels twice.
    fn correct(&self, Accessible { role, name, .. }: &Accessible, element: &mut Element) {
        let half = name.get(..name.len() / 2).filter(|_| *role == At::Button);
        if *role != At::Label && is_class_name(name) {
            element.label.clear();
        } else if let Some(once) = half.filter(|half| *name == format!("{half} {half}")) {
            element.label.truncate(once.len());
        }
        // Picking an option through accessibility changes nothing.
        element.traits.prefers_real_input |= element.role == Role::ComboBox;
    }

    async fn correct_labelled_tree(&self, peer: &Peer, tree: &mut Tree) -> Result<()> {
        for id in tree.ids().skip(1) {
            if wraps_its_namesake(tree, id) || repeats_its_cell(tree, id) {
                make_wrapper(&mut tree[id]);
            } else if shows_choice(tree, id) {
                for part in Vec::from_iter(tree.subtree(id)) {
                    match tree[part].role {
                        Role::Text => tree[part].states.selected = true,
                        _ => make_wrapper(&mut tree[part]),
                    }
                }
            } else if tree[id].role == Role::Dialog && !tree[id].states.modal {
                tree[id].states.modal = fills_its_holder(peer, tree, id).await?;
            }
        }
        Ok(())
    }

    /// The label of a menu's item has a text, and in later versions no name.
    async fn read_label(
        &self,
        peer: &Peer,
        control: &Element,
        label: &NodeId,
    ) -> Result<Option<String>> {
        let text = match control.role {
            Role::MenuItem => {
                peer.text(label, 0..peer.text_length(label).await?.unwrap_or(0)).await?
            }
            _ => peer.name(label).await?,
        };
        Ok(text.filter(|text| !is_class_name(text)))
    }

    /// It counts the room that a leaf keeps free for an arrow.
    async fn depth(&self, peer: &Peer, head: &Element) -> Result<Option<i32>> {
        let spare = i32::from(!head.traits.expandable);
        Ok(peer.level(&head.node).await?.and_then(|level| level.checked_sub(spare)))
    }

    /// The frame's own place is its border, which its children's places then lack twice.
    async fn place_frame(&self, peer: &Peer, frame: Frame<'_>) -> Result<Option<Placement>> {
        let Frame { own, window, .. } = frame;
        let scale = if peer.on_x11 { Placement::whole_scale(own, window) } else { 1.0 };
        Ok(Some(Placement::centred(Rect { x: 2 * own.x, y: 2 * own.y, ..own }, window, scale)))
    }

    /// Later versions leave every ancestor's padding out of a place, so that is added back.
    async fn place_elements(&self, placing: Placing<'_>) -> Result<Vec<Option<Placement>>> {
        let Placing { peer, frame, tree, ids } = placing;
        let Self::Later = self else { return Ok(vec![Some(frame); ids.len()]) };
        // What a table's columns leave free is no padding.
        let may_be_padded =
            |&id: &usize| id != 0 && !matches!(tree[id].role, Role::Table | Role::Tree);
        let holders_of = |id| tree.above(id).filter(may_be_padded);
        let ends_of = |holder: usize| {
            let children = tree[holder].children.iter().copied();
            let mut shown = children.filter(|&it| !tree[it].is_closed());
            // A grid's last child need not be in its last column.
            let first: Vec<_> = shown.by_ref().take(8).collect();
            first.into_iter().chain(shown.next_back())
        };
        let holders = BTreeSet::from_iter(ids.iter().flat_map(|&id| holders_of(id)));
        let wanted: Vec<_> = holders.iter().flat_map(|&it| ends_of(it).chain([it])).collect();
        let rects = extents_by_id(peer, tree, wanted).await?;
        let padding_of = |holder| {
            let contents =
                ends_of(holder).filter_map(|it| rects.get(&it).copied()).reduce(union)?;
            Some(padding(*rects.get(&holder)?, contents))
        };
        let placement =
            |&id: &usize| holders_of(id).filter_map(padding_of).fold(frame, Placement::moved);
        Ok(ids.iter().map(placement).map(Some).collect())
    }
}

fn is_class_name(name: &str) -> bool {
    name.strip_prefix("Gtk").or(name.strip_prefix("Adw")).is_some_and(|rest| {
        rest.starts_with(char::is_uppercase) && rest.chars().all(|c| c.is_ascii_alphanumeric())
    })
}

fn make_wrapper(element: &mut Element) {
    (element.role, element.label) = (Role::Group, String::new());
}

/// A menu button, and a row with a switch, only hold the control that works.
fn wraps_its_namesake(tree: &Tree, id: usize) -> bool {
    let outer = &tree[id];
    let is_namesake = |it: &Element| it.role == outer.role && it.name() == outer.name();
    matches!(outer.role, Role::Button | Role::CheckBox)
        && tree.below(id).map(|it| &tree[it]).any(|it| it.traits.checkable && is_namesake(it))
}

/// libadwaita's drop-down row draws what is chosen as a list of one. A list of options is in a
/// pane that scrolls, or holds one.
fn shows_choice(tree: &Tree, id: usize) -> bool {
    let holder = || tree.above(id).map(|it| tree[it].role).find(|&role| role != Role::Group);
    tree[id].role == Role::List
        && holder() == Some(Role::ComboBox)
        && tree.below(id).all(|it| tree[it].role != Role::Pane)
}

/// Nautilus calls the contents of a cell a cell too, but only the outer one can be selected.
fn repeats_its_cell(tree: &Tree, id: usize) -> bool {
    let (inner, outer) = (&tree[id], &tree[tree[id].parent.unwrap_or(0)]);
    [inner.role, outer.role] == [Role::DataItem; 2] && inner.name() == outer.name()
}

/// libadwaita lays a dialog over the whole of its window, and does not call it modal.
async fn fills_its_holder(peer: &Peer, tree: &Tree, id: usize) -> Result<bool> {
    let holder = &tree[tree[id].parent.unwrap_or(0)];
    let (own, whole) = tokio::try_join!(peer.extents(&tree[id].node), peer.extents(&holder.node))?;
    Ok(own.is_some() && own == whole)
}
