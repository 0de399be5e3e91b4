//! Firefox.
//!
//! - It gathers each kind of fact only after it was first asked for, and answers that question with
//!   nothing.
//! - It accepts text for a field and then drops it, and selects an option without telling the page.
//! - A list that a page's script draws for a combo box is a menu to it, like that of a `<select>`.
//! - It was not seen to report all changes around its pages, so no whole tree of it is used twice.

use std::time::Duration;

use aipm_client::{Point, Result};
use async_trait::async_trait;
use atspi::{Role as At, State};

use super::{Child, FirstPage, Peer, Placement, Quirks, Toolkit, optional};
use crate::model::{Element, NodeId, Presence, Role, Tree};
use crate::platform::linux::atspi::browser::WAKE_TIMEOUT;
use crate::platform::linux::atspi::bus::CALL_TIMEOUT;
use crate::platform::linux::atspi::protocol::{ACCESSIBLE, ACTION, Accessible};
use crate::util::{Deadline, pipelined};

/// How long after its first facts about a page it is given for the rest. They arrive kind by kind,
/// and no event tells of the last.
const FACTS_DELAY: Duration = Duration::from_millis(300);
/// It finds nothing at any point of a page until some time after it was first asked.
const HIT_TEST_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Firefox;

#[async_trait]
impl Toolkit for Firefox {
    fn quirks(&self) -> Quirks {
        Quirks {
            names: &["Gecko"],
            switched_on_by: Some("GNOME_ACCESSIBILITY"),
            loaded_files: &["libxul"],
            is_browser: true,
            reporting_delay: Duration::from_millis(350),
            has_inner_dialogs: true,
            has_table_rows: true,
            selects_only_tabs: true,
            takes_points_in_pixels: true,
            ..Quirks::default()
        }
    }

    /// Asks for every kind of fact, and waits until the page has its text and its places.
    async fn wake_page(&self, peer: &Peer, tree: &Tree) -> Result<FirstPage> {
        const SAMPLE: usize = 32;
        let page = tree.first_page().unwrap_or(0);
        let leaves = tree.below(page).filter(|&id| tree[id].children.is_empty());
        let sample: Vec<_> = leaves.chain([page]).take(SAMPLE).map(|id| &tree[id].node).collect();
        let facts = async |&node: &&NodeId| {
            for method in ["GetAttributes", "GetRelationSet"] {
                optional(peer.send(node, ACCESSIBLE, method, &(), CALL_TIMEOUT).await)?;
            }
            peer.property::<i32>(node, ACTION, "NActions").await?;
            let length = peer.text_length(node).await?;
            let is_named = peer.read(node).await?.is_some_and(|it| !it.name.is_empty());
            Ok((peer.extents(node).await?.is_some(), length > Some(0) || is_named))
        };
        let is_filled = || async {
            let facts = pipelined(&sample, facts).await?;
            Ok(facts.iter().any(|it| it.0) && facts.iter().any(|it| it.1))
        };
        Deadline::after(WAKE_TIMEOUT).until(is_filled).await?;
        tokio::time::sleep(FACTS_DELAY).await;
        Ok(FirstPage::MustBeReadAgain)
    }

    fn correct(&self, object: &Accessible, Element { role, states, traits, .. }: &mut Element) {
        states.checked |= object.is(State::Pressed);
        // It offers to take text on everything.
        traits.takes_text &= traits.editable;
        traits.prefers_real_input |= *role == Role::ComboBox || traits.editable;
        traits.text_run = false;
    }

    async fn correct_alone(&self, peer: &Peer, element: &mut Element) -> Result<()> {
        if matches!(element.role, Role::Group | Role::Button) {
            let attributes = peer.attributes(&element.node).await?;
            // A button keeps its plain role if it was met before `aria-pressed` was asked for.
            element.traits.checkable |= attributes.contains_key("pressed");
            if attributes.get("xml-roles").is_some_and(|it| it == "dialog") {
                element.role = Role::Dialog;
            }
            if attributes.get("text-input-type").is_some_and(|it| it == "time") {
                make_time_field(element);
            }
        } else if element.role == Role::MenuItem && element.traits.selectable {
            let is_scripted = peer.has_attribute(&element.node, "xml-roles", "option").await?;
            element.role = if is_scripted { Role::ListItem } else { Role::MenuItem };
        }
        Ok(())
    }

    fn presence(&self, child: &Child<'_>) -> Option<Presence> {
        let is_other_tab =
            child.object.role == At::ScrollPane && child.is_on_another_page(&[At::DocumentWeb]);
        (!is_other_tab).then_some(child.presence)
    }

    async fn correct_tree(&self, peer: &Peer, tree: &mut Tree) -> Result<()> {
        make_scripted_lists(peer, tree).await?;
        // A time field is a plain group around its parts.
        for id in tree.ids() {
            let is_part = |&it: &usize| tree[it].is_date_part();
            if let [hours, minutes, ..] = &tree[id].children[..]
                && tree[id].role == Role::Group
                && [hours, minutes].into_iter().all(is_part)
            {
                make_time_field(&mut tree[id]);
            }
        }
        Ok(())
    }

    async fn mark_own_questions(&self, peer: &Peer, tree: &mut Tree) -> Result<()> {
        let is_inner_frame = |id: usize| id != 0 && tree[id].role == Role::Window;
        let may_ask =
            |id: usize| tree[id].role == Role::Group && tree[id].parent.is_some_and(is_inner_frame);
        // A question has its buttons, and blocks the page, a moment before it is said to show.
        let has_button = |id: usize| tree.below(id).any(|it| tree[it].role == Role::Button);
        let is_there = |id: usize| tree[id].is_shown() || !tree[id].is_closed() && has_button(id);
        let own =
            tree.ids().filter(|&id| may_ask(id) && is_there(id) && tree.page_of(id).is_none());
        for id in Vec::from_iter(own) {
            if peer.has_attribute(&tree[id].node, "xml-roles", "dialog").await? {
                (tree[id].role, tree[id].presence) = (Role::Dialog, Presence::Shown);
                tree[id].states.modal = true;
            }
        }
        Ok(())
    }

    async fn object_at(&self, peer: &Peer, tree: &Tree, root: usize, at: Point) -> Result<NodeId> {
        let point = if peer.on_x11 { at } else { in_pixels(peer, &tree[0].node, at).await? };
        let root = &tree[root].node;
        let ask = || peer.deepest_at(root, point);
        Deadline::after(HIT_TEST_TIMEOUT).poll(ask, |found| found != root).await?;
        ask().await
    }
}

async fn make_scripted_lists(peer: &Peer, tree: &mut Tree) -> Result<()> {
    let is_open_menu = |&id: &usize| {
        let has_options = || {
            tree.below(id).any(|it| tree[it].role == Role::MenuItem && tree[it].traits.selectable)
        };
        let is_closed =
            tree[id].parent.is_some_and(|it| tree[it].drops_down() && !tree[it].states.expanded);
        matches!(tree[id].role, Role::Menu | Role::MenuItem)
            && !is_closed
            && has_options()
            && tree.page_of(id).is_some()
    };
    let menus = Vec::from_iter(tree.ids().filter(is_open_menu));
    let is_list = |&id: &usize| peer.has_attribute(&tree[id].node, "xml-roles", "listbox");
    let are_lists = pipelined(&menus, is_list).await?;
    for (list, _) in menus.into_iter().zip(are_lists).filter(|&(_, is_list)| is_list) {
        tree[list].role = Role::List;
        for id in Vec::from_iter(tree.subtree(list)) {
            let Element { role, presence, .. } = &mut tree[id];
            *presence = Presence::Offscreen.min(*presence);
            if *role == Role::MenuItem {
                *role = Role::ListItem;
            }
        }
    }
    Ok(())
}

fn make_time_field(group: &mut Element) {
    (group.role, group.traits.has_parts) = (Role::Edit, true);
}

/// On GNOME and KDE too, it gives places in scaled units but takes points in pixels. The scale shows
/// in how far to the right its frame still finds something.
async fn in_pixels(peer: &Peer, frame: &NodeId, point: Point) -> Result<Point> {
    const MAX_SCALE: i32 = 4;
    let Some(own) = peer.extents(frame).await? else { return Ok(point) };
    let (right, y) = (own.x.saturating_add_unsigned(own.w), MAX_SCALE * own.y + 8);
    let is_inside =
        async |x| peer.child_at(frame, Point { x, y }).await.map(|child| child.is_some());
    let (mut inside, mut outside) = (right + right / 16, MAX_SCALE * right);
    if !is_inside(inside).await? {
        return Ok(point);
    }
    while outside - inside > 1 {
        let middle = inside.midpoint(outside);
        *if is_inside(middle).await? { &mut inside } else { &mut outside } = middle;
    }
    Ok(Placement::scaled(f64::from(right) / f64::from(outside)).invert(point))
}
