//! Chromium and Electron, which need the most care.
//!
//! - It builds its tree when it is first asked. The first read waits up to 6 s for that.
//! - It fills its bulk list once, when it is first asked for its socket or hears of a listener. So
//!   it is woken before that, and a page that is open by then gets into the list.
//! - A page that loads later is pieced together by `collection_scan`, which is a few times slower.
//!   A large one is read piece by piece, and `kept`.
//! - An empty page looks the same as one that has yet to load. So for two minutes it is reported as
//!   incomplete too.
//! - It reports every change, though late, except scrolling and siblings that change places. So
//!   `ui_find` reuses the last tree as long as no event has come. It confirms each match with the
//!   app, and reads again before it says that there is none.
//! - While its window is covered, it reports nothing of a page until it is asked what is at a point.
//! - A page measures in pixels, but the window around it in scaled units.

use std::time::Duration;

use aipm_client::{Rect, Result};
use async_trait::async_trait;
use atspi::RelationType;

use super::{Accessible, BulkList, ChosenOption, Frame, Peer, Placement, Placing, Quirks, Toolkit};
use crate::model::{Element, NodeId, Role, Tree};
use crate::platform::linux::atspi::browser::{WAKE_TIMEOUT, keep_awake};
use crate::platform::linux::atspi::geometry::embedded;
use crate::util::{Deadline, pipelined};

#[derive(Debug)]
pub(super) struct Chromium;

#[async_trait]
impl Toolkit for Chromium {
    fn quirks(&self) -> Quirks {
        Quirks {
            names: &["Chromium"],
            switched_on_by: Some("ACCESSIBILITY_ENABLED"),
            loaded_files: &["resources.pak"],
            is_browser: true,
            reporting_delay: Duration::from_millis(350),
            hit_test_delay: Duration::from_millis(150),
            reports_all_changes: true,
            hides_moves: true,
            rests_when_hidden: true,
            bulk_list: BulkList::LacksLaterPages,
            has_inner_dialogs: true,
            chosen_option: ChosenOption::Untold,
            has_table_rows: true,
            has_menus_in_frames: true,
            activate_is_click: true,
            ..Quirks::default()
        }
    }

    async fn prepare(&self, peer: &Peer) -> Result<()> {
        if peer.knows_socket() {
            return Ok(());
        }
        let frames = peer.children(&peer.root).await?;
        let embeds_page = async |frame: &NodeId| {
            keep_awake(peer, frame).await?;
            Ok(peer.related(frame, RelationType::Embeds).await?.is_some())
        };
        let is_awake = || async { Ok(pipelined(&frames, embeds_page).await?.contains(&true)) };
        Deadline::after(WAKE_TIMEOUT).until(is_awake).await.map(drop)
    }

    /// Every run of text is a named leaf, which saves asking for it.
    fn correct(&self, _: &Accessible, element: &mut Element) {
        element.traits.has_text &= element.role.holds_text() || element.role == Role::ComboBox;
    }

    async fn correct_tree(&self, _: &Peer, tree: &mut Tree) -> Result<()> {
        let pdfs = tree.ids().filter(|&id| is_unfinished_pdf(tree, id));
        for page in Vec::from_iter(pdfs.filter_map(|id| tree.page_of(id))) {
            tree[page].traits.loading = true;
        }
        Ok(())
    }

    /// A bubble is in the way only while it has the keyboard, and a question always.
    async fn mark_own_questions(&self, peer: &Peer, tree: &mut Tree) -> Result<()> {
        let dialogs = tree.ids().filter(|&id| tree[id].role == Role::Dialog && tree[id].is_shown());
        for id in Vec::from_iter(dialogs.filter(|&id| tree.page_of(id).is_none())) {
            tree[id].states.modal |= tree[id].traits.active || is_question(peer, tree, id).await?;
        }
        Ok(())
    }

    async fn place_frame(&self, peer: &Peer, frame: Frame<'_>) -> Result<Option<Placement>> {
        let Frame { own, window, .. } = frame;
        // Its own shadow, which it draws on GNOME.
        if !peer.on_x11 && (own.w, own.h) == (window.w + 32, window.h + 42) {
            return Ok(Placement::onto(Rect { x: own.x + 16, y: own.y + 10, ..window }, window));
        }
        Ok(Placement::of_frame(own, window, peer.on_x11))
    }

    /// A page is in the pixels that it is drawn with, which on X11 are the screen's.
    async fn place_elements(&self, placing: Placing<'_>) -> Result<Vec<Option<Placement>>> {
        let Placing { peer, frame, tree, ids } = placing;
        let pages = ids.iter().map(|&id| tree.page_of(id));
        if peer.on_x11 {
            let place = |page: Option<usize>| page.map_or(frame, |_| Placement::IDENTITY);
            return Ok(pages.map(place).map(Some).collect());
        }
        embedded(placing, &Vec::from_iter(pages)).await
    }
}

/// A PDF has the number of its pages in its name, and gets them one by one after a status.
fn is_unfinished_pdf(tree: &Tree, id: usize) -> bool {
    let Element { role, traits, children, .. } = &tree[id];
    let has_status = || tree.below(id).take(2).any(|it| tree[it].role == Role::StatusBar);
    let pages = || tree[id].name().replace(|c: char| !c.is_ascii_digit(), "").parse().unwrap_or(0);
    *role == Role::Document && !traits.web_page && has_status() && children.len() <= pages()
}

async fn is_question(peer: &Peer, tree: &Tree, dialog: usize) -> Result<bool> {
    let groups = Vec::from_iter(tree.below(dialog).filter(|&id| tree[id].role == Role::Group));
    let is_message = |&id: &usize| peer.has_attribute(&tree[id].node, "class", "MessageBoxView");
    Ok(pipelined(&groups, is_message).await?.contains(&true))
}
