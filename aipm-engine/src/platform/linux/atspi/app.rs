//! One app on the bus, in the engine's neutral terms.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use aipm_client::{Point, Rect, Result};
use async_trait::async_trait;
use atspi::{RelationType, State};
use tokio::sync::watch;
use tracing::instrument;

use super::announcements::Announcements;
use super::browser::{Browser, Request};
use super::events::{EventCounter, Registration};
use super::kept::Patience;
use super::peer::{Peer, optional};
use super::protocol::{
    ACCESSIBLE, SELECTION, States, TEXT, VALUE, referred_to, sheet_cell, sheet_place,
};
use super::quirks::ChosenOption;
use super::toolkit::Toolkit;
use super::walk::Shortcuts;
use super::{
    actions, flow, formats, geometry, grid, labels, page_facts, popups, roles, toolkits, walk,
};
use crate::model::{CellPlace, Element, NodeId, Presence, Role, Run, Tree, cell_address};
use crate::platform::{
    AccessibleApp, Action, Answer, NumberRange, Offers, OtherPages, Owner, Permit, Scope, Snapshot,
    Transcript,
};
use crate::util::pipelined;

#[derive(Debug)]
pub(super) struct AtspiApp {
    peer: Arc<Peer>,
    toolkit: OnceLock<&'static dyn Toolkit>,
    events: EventCounter,
    browser: Browser,
}

impl AtspiApp {
    pub(super) fn new(peer: Peer, registration: Arc<Registration>) -> Self {
        let peer = Arc::new(peer);
        let events = EventCounter::new(registration, Announcements::new(Arc::downgrade(&peer)));
        Self { peer, toolkit: OnceLock::new(), events, browser: Browser::default() }
    }

    fn toolkit(&self) -> &'static dyn Toolkit {
        self.toolkit.get().copied().unwrap_or(&toolkits::Unknown)
    }
}

fn is_open(frame: States) -> bool {
    frame.has(State::Showing) || frame.has(State::Visible)
}

#[async_trait]
impl AccessibleApp for AtspiApp {
    fn owner(&self) -> &Owner {
        &self.peer.owner
    }

    fn is_connected(&self) -> bool {
        !self.peer.bus.is_closed()
    }

    async fn prepare(&self) -> Result<()> {
        if self.toolkit.get().is_none() {
            let toolkit = toolkits::recognise(&self.peer).await?;
            self.peer.learn_quirks(toolkit.quirks());
            _ = self.toolkit.set(toolkit);
        }
        self.toolkit().prepare(&self.peer).await?;
        if self.peer.quirks().has_unlisted_popups {
            self.events.subscribe(&self.peer).await?;
        }
        self.peer.connect_directly().await
    }

    async fn ping(&self) -> Result<()> {
        self.peer.ping().await
    }

    async fn changes(&self) -> Result<watch::Receiver<u64>> {
        Ok(self.events.subscribe(&self.peer).await?.events)
    }

    async fn take_announcements(&self) -> Vec<String> {
        self.events.announcements.take().await
    }

    fn hit_test_delay(&self) -> Duration {
        self.peer.quirks().hit_test_delay
    }

    fn reporting_delay(&self) -> Duration {
        self.peer.quirks().reporting_delay
    }

    #[instrument(level = "debug", skip_all)]
    async fn frames(&self) -> Result<Vec<Element>> {
        let children = self.peer.children(&self.peer.root).await?;
        let frames = pipelined(&children, |child| self.peer.read(child)).await?;
        let open = frames.iter().flatten().filter(|it| is_open(it.states) && !popups::is_popup(it));
        Ok(open
            .map(|it| roles::element(it, Presence::Shown, self.toolkit(), &self.peer.root))
            .collect())
    }

    async fn open_menus(&self) -> Result<Vec<NodeId>> {
        if self.peer.on_x11 || !self.peer.quirks().has_unlisted_popups {
            return Ok(Vec::new());
        }
        let announced = self.events.announced_popups(&self.peer).await?;
        popups::open_popups(&self.peer, &self.peer.root, &announced).await
    }

    fn shell_root(&self) -> Option<NodeId> {
        self.peer.shell().map(|_| self.peer.root.clone())
    }

    async fn modal_frames(&self, except: &NodeId) -> Result<Vec<Element>> {
        let others = self.peer.top_levels(except).await?;
        let modal = pipelined(&others, async |frame| {
            let states = self.peer.states(frame).await?;
            if states.has(State::Modal) && is_open(states) {
                self.element(frame).await
            } else {
                Ok(None)
            }
        });
        Ok(modal.await?.into_iter().flatten().filter(|it| it.states.modal).collect())
    }

    fn has_inner_dialogs(&self) -> bool {
        self.peer.quirks().has_inner_dialogs
    }

    async fn is_open(&self, frame: &NodeId) -> Result<bool> {
        self.peer.states(frame).await.map(is_open)
    }

    async fn own_rect(&self, node: &NodeId) -> Result<Option<Rect>> {
        self.peer.extents(node).await
    }

    fn knows_screen_places(&self) -> bool {
        self.peer.knows_screen_places()
    }

    #[instrument(level = "debug", skip_all, fields(count = ids.len()))]
    async fn rects(&self, window: Rect, tree: &Tree, ids: &[usize]) -> Result<Vec<Option<Rect>>> {
        geometry::rects(&self.peer, self.toolkit(), window, tree, ids).await
    }

    #[instrument(level = "debug", skip_all)]
    async fn node_at(
        &self,
        window: Rect,
        tree: &Tree,
        root: usize,
        point: Point,
    ) -> Result<Option<NodeId>> {
        geometry::node_at(&self.peer, self.toolkit(), window, tree, root, point).await
    }

    #[instrument(level = "debug", skip(self, root))]
    async fn snapshot(
        &self,
        root: &NodeId,
        scope: Scope,
        with_popups: bool,
    ) -> Result<Option<Arc<Snapshot>>> {
        let Self { peer, events, .. } = self;
        let toolkit = self.toolkit();
        if peer.quirks().is_browser && scope != Scope::Subtree {
            let request = Request { frame: root, with_popups, patience: Patience::ForAll };
            return self.browser.snapshot(peer, toolkit, events, request).await;
        }
        let popups = match with_popups {
            true => Some(events.announced_popups(peer).await?),
            false => None,
        };
        let walked =
            walk::walk(peer, toolkit, root, scope, popups.as_deref(), Shortcuts::USUAL).await?;
        Ok(walked.map(|walked| Arc::new(walked.snapshot)))
    }

    async fn wake_hidden(&self, frame: &NodeId) -> Result<()> {
        self.browser.wake_hidden(&self.peer, frame).await
    }

    async fn quick_snapshot(
        &self,
        frame: &NodeId,
        scope: Scope,
        with_popups: bool,
    ) -> Result<Option<Arc<Snapshot>>> {
        if !self.peer.quirks().is_browser {
            return self.snapshot(frame, scope, with_popups).await;
        }
        let request = Request { frame, with_popups, patience: Patience::ForView };
        self.browser.snapshot(&self.peer, self.toolkit(), &self.events, request).await
    }

    async fn confirm_order(&self, tree: &Tree, ids: &[usize]) -> Result<bool> {
        self.browser.confirm_order(&self.peer, tree, ids).await
    }

    async fn unchanged_snapshot(&self, frame: &NodeId) -> Result<Option<Arc<Snapshot>>> {
        self.browser.unchanged_snapshot(&self.peer, &self.events, frame).await
    }

    #[instrument(level = "trace", skip_all)]
    async fn element(&self, node: &NodeId) -> Result<Option<Element>> {
        let Some(read) = self.peer.read(node).await? else { return Ok(None) };
        let presence = if read.is(State::Showing) { Presence::Shown } else { Presence::Offscreen };
        let mut element = roles::element(&read, presence, self.toolkit(), &self.peer.root);
        if let Some((_, place)) = sheet_place(node) {
            element.label = cell_address(place);
        } else if let Some(label) = labels::label(&self.peer, self.toolkit(), &element).await? {
            element.label = label;
        }
        self.toolkit().correct_alone(&self.peer, &mut element).await?;
        if self.peer.quirks().is_browser {
            page_facts::add_to_one(&self.peer, &mut element).await?;
        }
        Ok(Some(element))
    }

    async fn surely_keeps_name(&self, element: &Element) -> Result<bool> {
        // A browser's object outlives its element, and only its states say so.
        if self.peer.quirks().is_browser || element.label.is_empty() {
            return Ok(false);
        }
        Ok(self.peer.name(&element.node).await?.as_ref() == Some(&element.label))
    }

    async fn depth(&self, head: &Element) -> Result<Option<i32>> {
        self.toolkit().depth(&self.peer, head).await
    }

    async fn text_length(&self, node: &NodeId) -> Result<Option<usize>> {
        self.peer.text_length(node).await
    }

    #[instrument(level = "trace", skip_all)]
    async fn text(&self, node: &NodeId, chars: Range<usize>) -> Result<Option<String>> {
        self.peer.text(node, chars).await
    }

    async fn runs(&self, node: &NodeId, length: usize) -> Result<Vec<Run>> {
        formats::runs(&self.peer, node, length).await
    }

    #[instrument(level = "debug", skip_all)]
    async fn other_pages(&self, tree: &Tree, document: usize) -> Result<OtherPages> {
        flow::other_pages(&self.peer, tree, document).await
    }

    async fn offers(&self, node: &NodeId) -> Result<Offers> {
        page_facts::offers(&self.peer, node).await
    }

    async fn page_address(&self, page: &NodeId) -> Result<Option<String>> {
        page_facts::address(&self.peer, page).await
    }

    async fn only_looks_secret(&self, field: &NodeId) -> Result<bool> {
        page_facts::only_looks_secret(&self.peer, field).await
    }

    async fn is_site_wide(&self, landmark: &NodeId) -> Result<bool> {
        page_facts::is_site_wide(&self.peer, landmark).await
    }

    async fn history(&self, terminal: &Element) -> Result<Option<Transcript>> {
        self.toolkit().history(&self.peer, &terminal.node).await
    }

    async fn drawn_text(&self, field: &Element) -> Result<Option<String>> {
        const LINE: u32 = 3;
        let is_field = field.role.holds_text() || field.traits.takes_text;
        if !self.peer.quirks().has_unmarked_passwords || field.traits.multiline || !is_field {
            return Ok(None);
        }
        let line: Option<(String, i32, i32)> =
            optional(self.peer.call(&field.node, TEXT, "GetStringAtOffset", &(0, LINE)).await)?;
        Ok(line.map(|(line, ..)| line))
    }

    async fn number(&self, node: &NodeId) -> Result<Option<f64>> {
        self.peer.property(node, VALUE, "CurrentValue").await
    }

    async fn number_text(&self, node: &NodeId) -> Result<Option<String>> {
        Ok(self.peer.attributes(node).await?.remove("valuetext"))
    }

    async fn selected_text(&self, node: &NodeId) -> Result<Option<Range<usize>>> {
        let ends: Option<(i32, i32)> =
            optional(self.peer.call(node, TEXT, "GetSelection", &0).await)?;
        Ok(ends.and_then(|(a, b)| Some(a.min(b).try_into().ok()?..a.max(b).try_into().ok()?)))
    }

    async fn number_range(&self, node: &NodeId) -> Result<Option<NumberRange>> {
        let (low, high) = tokio::try_join!(
            self.peer.property::<f64>(node, VALUE, "MinimumValue"),
            self.peer.property(node, VALUE, "MaximumValue")
        )?;
        Ok(low.zip(high).filter(|(low, high)| low < high).map(|(low, high)| low..=high))
    }

    async fn number_step(&self, node: &NodeId) -> Result<Option<f64>> {
        let step = self.peer.property::<f64>(node, VALUE, "MinimumIncrement").await?;
        Ok(step.filter(|&step| step > 0.0))
    }

    fn sheet_cell(&self, sheet: &NodeId, place: CellPlace) -> Option<Element> {
        let cell = grid::assumed_sheet_cell(&sheet_cell(sheet, place), place);
        let element = roles::element(&cell, Presence::Offscreen, self.toolkit(), &self.peer.root);
        Some(Element { cell: Some(place), ..element })
    }

    async fn chosen_option(&self, Element { node, role, .. }: &Element) -> Result<Option<String>> {
        debug_assert_eq!(*role, Role::ComboBox);
        match self.peer.quirks().chosen_option {
            // One that is empty takes its label's name.
            ChosenOption::OwnName => {
                let (name, label) = tokio::try_join!(
                    self.peer.name(node),
                    self.peer.related(node, RelationType::LabelledBy)
                )?;
                let label = match label {
                    Some(label) => self.peer.name(&label).await?,
                    None => None,
                };
                Ok(if name.is_some() && name == label { Some(String::new()) } else { name })
            }
            ChosenOption::Untold => Ok(None),
            ChosenOption::SelectedChild => {
                let child = self.peer.call(node, SELECTION, "GetSelectedChild", &0).await;
                let Some(child) = optional(child)?.and_then(referred_to) else { return Ok(None) };
                self.peer.name(&child).await
            }
        }
    }

    async fn list_of(&self, field: &NodeId) -> Result<Option<NodeId>> {
        self.peer.related(field, RelationType::ControllerFor).await
    }

    async fn character_rect(&self, node: &NodeId, at: usize) -> Result<Option<Rect>> {
        self.peer.character_extents(node, at).await
    }

    async fn hint(&self, node: &NodeId) -> Result<Option<String>> {
        labels::hint(&self.peer, node).await
    }

    async fn description(&self, node: &NodeId) -> Result<Option<String>> {
        self.peer.description(node).await
    }

    #[instrument(level = "debug", skip_all)]
    async fn perform(&self, _: &Permit, element: &Element, action: Action) -> Result<Answer> {
        if action == Action::Click {
            self.browser.wait_until_dialog_takes_clicks().await;
        }
        actions::perform(&self.peer, self.toolkit(), element, action).await
    }

    async fn is_file_chooser(&self, frame: &NodeId) -> Result<bool> {
        let role = optional(self.peer.role(frame).await)?;
        let id = self.peer.property::<String>(frame, ACCESSIBLE, "AccessibleId").await?;
        // Qt has no such role, but makes its ids of class names.
        Ok(role == Some(atspi::Role::FileChooser as u32)
            || id.is_some_and(|id| id.ends_with("FileDialog")))
    }
}
