//! One app on the bus, in the engine's neutral terms.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use aipm_client::{Point, Rect, Result};
use async_trait::async_trait;
use atspi::State;
use tokio::sync::watch;
use tracing::instrument;

use super::browser::Browser;
use super::events::{EventCounter, Registration};
use super::geometry::Geometry;
use super::peer::{Peer, Reference, optional};
use super::protocol::{
    ACCESSIBLE, SELECTION, States, TEXT, Toolkit, VALUE, object_at, sheet_cell, sheet_place,
};
use super::{
    actions, browser, depth, firefox, geometry, grid, konsole, labels, popups, roles, walk,
};
use crate::model::{CellPlace, Element, NodeId, Presence, Role, Tree, cell_address};
use crate::platform::accessibility::{AccessibleApp, Action, Answer, NumberRange, Scope, Snapshot};
use crate::platform::permit::Permit;
use crate::platform::processes::Owner;
use crate::platform::terminals::Transcript;
use crate::util::sync::pipelined;

#[derive(Debug)]
pub(super) struct AtspiApp {
    peer: Peer,
    events: EventCounter,
    browser: Browser,
    geometry: Geometry,
}

impl AtspiApp {
    pub(super) fn new(peer: Peer, registration: Arc<Registration>, on_x11: bool) -> Self {
        Self {
            peer,
            events: EventCounter::new(registration),
            browser: Browser::default(),
            geometry: Geometry::new(on_x11),
        }
    }

    async fn read_number(&self, node: &NodeId, property: &str) -> Result<Option<f64>> {
        optional(self.peer.property(node, VALUE, property).await)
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
        if self.peer.learn_toolkit().await? == Toolkit::Chromium && !self.peer.knows_socket() {
            browser::wake_chromium(&self.peer).await?;
        }
        if self.peer.toolkit() == Toolkit::Qt {
            // Only its events tell of a context menu.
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

    fn reporting_delay(&self) -> Duration {
        Duration::from_millis(match self.peer.toolkit() {
            // GTK 4 and Qt show a button as pressed for 250 and 100 ms before they click it.
            Toolkit::Chromium | Toolkit::Firefox | Toolkit::Gtk4 => 350,
            Toolkit::Qt => 200,
            _ => 0,
        })
    }

    #[instrument(level = "debug", skip_all)]
    async fn frames(&self) -> Result<Vec<Element>> {
        let (children, _) = self.peer.children(&self.peer.root).await?;
        let frames = pipelined(&children, |child| self.peer.read(child)).await?;
        let open = frames.iter().flatten().filter(|it| is_open(it.states) && !popups::is_popup(it));
        Ok(open.map(|it| roles::element(it, Presence::Shown, self.peer.toolkit())).collect())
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
        self.peer.toolkit().is_browser() || self.peer.toolkit() == Toolkit::Gtk4
    }

    async fn is_open(&self, frame: &NodeId) -> Result<bool> {
        self.peer.states(frame).await.map(is_open)
    }

    async fn own_rect(&self, node: &NodeId) -> Result<Option<Rect>> {
        geometry::extents(&self.peer, node).await
    }

    fn knows_screen_places(&self) -> bool {
        self.geometry.on_x11 && self.peer.toolkit() != Toolkit::Gtk4
    }

    #[instrument(level = "debug", skip_all, fields(count = ids.len()))]
    async fn rects(&self, window: Rect, tree: &Tree, ids: &[usize]) -> Result<Vec<Option<Rect>>> {
        self.geometry.rects(&self.peer, window, tree, ids).await
    }

    #[instrument(level = "debug", skip_all)]
    async fn node_at(
        &self,
        window: Rect,
        tree: &Tree,
        root: usize,
        point: Point,
    ) -> Result<Option<NodeId>> {
        self.geometry.node_at(&self.peer, window, tree, root, point).await
    }

    #[instrument(level = "debug", skip(self, root))]
    async fn snapshot(
        &self,
        root: &NodeId,
        scope: Scope,
        with_popups: bool,
    ) -> Result<Option<Arc<Snapshot>>> {
        if self.peer.toolkit().is_browser() && scope != Scope::Subtree {
            return self.browser.snapshot(&self.peer, &self.events, root, with_popups).await;
        }
        let popups = match with_popups {
            true => Some(self.events.announced_popups(&self.peer).await?),
            false => None,
        };
        let walked = walk::walk(&self.peer, root, scope, popups.as_deref(), Instant::now()).await?;
        Ok(walked.map(|walked| Arc::new(walked.snapshot)))
    }

    async fn unchanged_snapshot(&self, frame: &NodeId) -> Result<Option<Arc<Snapshot>>> {
        self.browser.unchanged_snapshot(&self.peer, &self.events, frame).await
    }

    #[instrument(level = "trace", skip_all)]
    async fn element(&self, node: &NodeId) -> Result<Option<Element>> {
        let Some(read) = self.peer.read(node).await? else { return Ok(None) };
        let presence = if read.is(State::Showing) { Presence::Shown } else { Presence::Offscreen };
        let mut element = roles::element(&read, presence, self.peer.toolkit());
        if let Some((_, place)) = sheet_place(node) {
            element.label = cell_address(place);
        } else if let Some(label) = labels::label(&self.peer, &element).await? {
            element.label = label;
        }
        if self.peer.toolkit() == Toolkit::Firefox {
            firefox::correct_element(&self.peer, &mut element).await?;
        }
        Ok(Some(element))
    }

    async fn surely_keeps_name(&self, element: &Element) -> Result<bool> {
        // A browser's object outlives its element, and only its states say so.
        if self.peer.toolkit().is_browser() || element.label.is_empty() {
            return Ok(false);
        }
        let name = optional(self.peer.property::<String>(&element.node, ACCESSIBLE, "Name").await)?;
        Ok(name.as_ref() == Some(&element.label))
    }

    async fn depth(&self, head: &Element) -> Result<Option<i32>> {
        depth::of(&self.peer, head).await
    }

    async fn text_length(&self, node: &NodeId) -> Result<Option<usize>> {
        let count = optional(self.peer.property::<i32>(node, TEXT, "CharacterCount").await)?;
        Ok(count.map(|count| count.try_into().unwrap_or(0)))
    }

    #[instrument(level = "trace", skip_all)]
    async fn text(&self, node: &NodeId, chars: Range<usize>) -> Result<Option<String>> {
        let range = (chars.start as i32, chars.end as i32);
        optional(self.peer.call(node, TEXT, "GetText", &range).await)
    }

    async fn history(&self, terminal: &Element) -> Result<Option<Transcript>> {
        match self.peer.toolkit() {
            Toolkit::Qt => konsole::history(self, &terminal.node).await,
            _ => Ok(None),
        }
    }

    /// GTK 4.8 gives an entry with hidden text the plain role, but takes its lines from what it draws.
    async fn drawn_text(&self, field: &Element) -> Result<Option<String>> {
        const LINE: u32 = 3;
        let is_field = field.role.holds_text() || field.traits.takes_text;
        if self.peer.toolkit() != Toolkit::Gtk4 || field.traits.multiline || !is_field {
            return Ok(None);
        }
        let line: Option<(String, i32, i32)> =
            optional(self.peer.call(&field.node, TEXT, "GetStringAtOffset", &(0, LINE)).await)?;
        Ok(line.map(|(line, ..)| line))
    }

    async fn number(&self, node: &NodeId) -> Result<Option<f64>> {
        self.read_number(node, "CurrentValue").await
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
            self.read_number(node, "MinimumValue"),
            self.read_number(node, "MaximumValue")
        )?;
        Ok(low.zip(high).filter(|(low, high)| low < high).map(|(low, high)| low..=high))
    }

    async fn number_step(&self, node: &NodeId) -> Result<Option<f64>> {
        Ok(self.read_number(node, "MinimumIncrement").await?.filter(|&step| step > 0.0))
    }

    fn sheet_cell(&self, sheet: &NodeId, place: CellPlace) -> Option<Element> {
        let cell = grid::assumed_sheet_cell(&sheet_cell(sheet, place), place);
        let element = roles::element(&cell, Presence::Offscreen, self.peer.toolkit());
        Some(Element { cell: Some(place), ..element })
    }

    async fn chosen_option(&self, Element { node, role, .. }: &Element) -> Result<Option<String>> {
        debug_assert_eq!(*role, Role::ComboBox);
        let named = match self.peer.toolkit() {
            Toolkit::Qt => Some(node.clone()),
            Toolkit::Chromium => None,
            _ => optional(self.peer.call(node, SELECTION, "GetSelectedChild", &0).await)?
                .and_then(|(bus, path): Reference| object_at(&bus, &path)),
        };
        match named {
            Some(named) => optional(self.peer.property(&named, ACCESSIBLE, "Name").await),
            None => Ok(None),
        }
    }

    async fn hint(&self, node: &NodeId) -> Result<Option<String>> {
        labels::hint(&self.peer, node).await
    }

    async fn description(&self, node: &NodeId) -> Result<Option<String>> {
        let text = optional(self.peer.property::<String>(node, ACCESSIBLE, "Description").await)?;
        Ok(text.filter(|text| !text.trim().is_empty()))
    }

    #[instrument(level = "debug", skip_all)]
    async fn perform(&self, _: &Permit, element: &Element, action: Action) -> Result<Answer> {
        if action == Action::Click {
            self.browser.wait_until_dialog_takes_clicks().await;
        }
        actions::perform(&self.peer, element, action).await
    }

    async fn is_file_chooser(&self, frame: &NodeId) -> Result<bool> {
        let role = optional(self.peer.role(frame).await)?;
        let id = optional(self.peer.property::<String>(frame, ACCESSIBLE, "AccessibleId").await)?;
        // Qt has no such role, but makes its ids of class names.
        Ok(role == Some(atspi::Role::FileChooser as u32)
            || id.is_some_and(|id| id.ends_with("FileDialog")))
    }
}
