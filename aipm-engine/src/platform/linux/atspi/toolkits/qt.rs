//! Qt 5 and 6, and KDE's apps.
//!
//! - Qt 5 joins the bus outside X11 only if `IsEnabled` was set when it started, and
//!   `Properties.GetAll` crashes it. Its trees make a new object for a cell for each question.
//! - Qt 6 translates the names of its actions.
//! - An item that several context menus share, as Dolphin's "Rename" is, is exposed only in the
//!   first of them that is read.
//! - Qt Quick does not tie its fields to their labels, and does not say what is at a point.
//! - Dolphin does not say which file is at a point, so there the places of the files decide.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Rect, Result};
use async_trait::async_trait;
use atspi::State;

use super::{Accessible, BulkList, Child, ChosenOption, Frame, Peer, Placement, Quirks, Toolkit};
use crate::model::{Element, NodeId, Presence, Role, Tree};
use crate::platform::Transcript;
use crate::platform::linux::atspi::actions::do_action;
use crate::util::pipelined;

/// Asked for in turn. The first holds the thousand lines that Konsole keeps by default.
const KONSOLE_CELLS: [usize; 3] = [1 << 19, 1 << 22, 1 << 25];

#[derive(Debug)]
pub(super) struct Qt;

#[async_trait]
impl Toolkit for Qt {
    fn quirks(&self) -> Quirks {
        Quirks {
            names: &["Qt"],
            switched_on_by: Some("QT_LINUX_ACCESSIBILITY_ALWAYS_ON"),
            loaded_files: &["libQt5Gui", "libQt6Gui"],
            // It shows a button as pressed for 100 ms before it clicks it.
            reporting_delay: Duration::from_millis(200),
            bulk_list: BulkList::Unusable,
            chosen_option: ChosenOption::OwnName,
            counts_utf16: true,
            hides_cells_out_of_view: true,
            remakes_cells: true,
            has_unlisted_popups: true,
            leaves_open_menu_unselected: true,
            loses_menu_items: true,
            toggle_deselects: true,
            translates_actions: true,
            ..Quirks::default()
        }
    }

    fn correct(&self, object: &Accessible, Element { role, states, traits, .. }: &mut Element) {
        match role {
            // It never calls one editable.
            Role::Spinner => states.read_only &= object.is(State::ReadOnly),
            // Picking an option through accessibility changes nothing.
            Role::ComboBox => traits.prefers_real_input = true,
            // Selecting does not make it the current item, which is what apps go by.
            Role::DataItem | Role::ListItem | Role::TreeItem => {
                traits.prefers_real_input = !states.selected
            }
            Role::MenuItem => traits.leaves_menu_open = true,
            _ => {}
        }
    }

    /// Plasma wraps a panel's button in another of the same name.
    fn presence(&self, child: &Child<'_>) -> Option<Presence> {
        let is_twin = child.roles() == (atspi::Role::Button, atspi::Role::Button)
            && child.object.name == child.objects[child.parent].name;
        (!is_twin).then_some(child.presence)
    }

    /// In 6.8, a label of Qt Quick has its words only in its name.
    async fn correct_tree(&self, peer: &Peer, tree: &mut Tree) -> Result<()> {
        let is_label =
            |it: &Element| it.role == Role::Text && it.traits.has_text && !it.name().is_empty();
        let labels = Vec::from_iter(tree.ids().filter(|&id| is_label(&tree[id])));
        let lengths = pipelined(&labels, |&id| peer.text_length(&tree[id].node)).await?;
        for (id, length) in labels.into_iter().zip(lengths) {
            tree[id].traits.has_text = length != Some(0);
        }
        Ok(())
    }

    /// It only indents.
    async fn depth(&self, peer: &Peer, head: &Element) -> Result<Option<i32>> {
        Ok(peer.extents(&head.node).await?.map(|indented| indented.x))
    }

    /// Konsole's text offsets count cells from the start of its history, and its length is that of
    /// one screen.
    async fn history(&self, peer: &Peer, node: &NodeId) -> Result<Option<Transcript>> {
        let Some(screenful) = peer.text_length(node).await? else { return Ok(None) };
        let rows = peer.text(node, 0..screenful).await?.unwrap_or_default().lines().count();
        let mut last_length = None;
        for cells in KONSOLE_CELLS {
            let text = peer.text(node, 0..cells).await?.unwrap_or_default();
            // Another terminal's text ends where it says.
            if last_length.replace(text.len()) == Some(text.len()) {
                return Ok(None);
            }
            // Rows beyond the end come as blank lines.
            let written = text.trim_end();
            if text[written.len()..].lines().count() > 2 * rows {
                let transcript = Transcript::of(written, rows);
                let has_dropped = transcript.screen > 0;
                return Ok(Some(Transcript { hides_covers: true, has_dropped, ..transcript }));
            }
        }
        Err(Error::new(ErrorKind::LimitReached, "Konsole's history is too long to find its end")
            .with_next_action(
                "Ask the person to clear the scrollback, or to use `aipm run` or tmux.",
            ))
    }

    async fn place_frame(&self, peer: &Peer, frame: Frame<'_>) -> Result<Option<Placement>> {
        let Frame { own, window, .. } = frame;
        // On GNOME it draws a title bar and a border itself, which are not part of its frame.
        let without_decorations = || {
            let border = window.w.checked_sub(own.w).filter(|_| !peer.on_x11)? / 2;
            let title_bar = window.h.checked_sub(own.h)?.checked_sub(border)?;
            let y = window.y.saturating_add_unsigned(title_bar);
            Some(Placement::centred(own, Rect { y, h: own.h, ..window }, 1.0))
        };
        Ok(Placement::onto(own, window).or_else(without_decorations))
    }

    /// It changes a button's mark, and does not run what a click on the button would.
    fn toggles_in_vain(&self, element: &Element) -> bool {
        element.role != Role::MenuItem
    }

    async fn select(&self, peer: &Peer, item: &NodeId, list: &NodeId, place: i32) -> Result<()> {
        // In a tree, a row's own action counts from its branch, and so selects another row.
        if peer.role(list).await? == atspi::Role::Tree as u32 {
            return peer.select_row(list, place).await;
        }
        do_action(peer, item, 0, None).await.map(drop)
    }

    /// The action that opens a menu also closes it.
    async fn close_menu(&self, peer: &Peer, opener: &NodeId) -> Result<()> {
        if let Some(menu) = peer.children(opener).await?.first()
            && peer.states(menu).await?.has(State::Showing)
        {
            do_action(peer, opener, 0, None).await?;
        }
        Ok(())
    }
}
