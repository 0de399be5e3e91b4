//! One app on the bus, in the engine's neutral terms.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use aipm_client::{Rect, Result};
use async_trait::async_trait;
use atspi::{Role as At, State};
use tokio::sync::watch;
use tracing::instrument;
use zbus::zvariant::Value;

use super::bus::CALL_TIMEOUT;
use super::chromium::Chromium;
use super::events::{EventCounter, Registration};
use super::peer::{Peer, Reference, optional};
use super::protocol::{
    ACCESSIBLE, Accessible, COMPONENT, EDITABLE_TEXT, PROPERTIES, SELECTION, States, TABLE, TEXT,
    Toolkit, VALUE, object_at,
};
use super::{actions, chromium, geometry, labels, roles, walk};
use crate::platform::accessibility::{AccessibleApp, NumberRange, Scope, Snapshot};
use crate::platform::element::{Element, NodeId, Presence, Role};
use crate::platform::permit::Permit;
use crate::platform::processes::Owner;
use crate::util::sync::pipelined;

#[derive(Debug)]
pub(super) struct AtspiApp {
    peer: Peer,
    events: EventCounter,
    chromium: Chromium,
    on_x11: bool,
}

impl AtspiApp {
    pub(super) fn new(peer: Peer, registration: Arc<Registration>, on_x11: bool) -> Self {
        Self {
            peer,
            events: EventCounter::new(registration),
            chromium: Chromium::default(),
            on_x11,
        }
    }

    async fn read_number(&self, node: &NodeId, property: &str) -> Result<Option<f64>> {
        optional(self.peer.property(node, VALUE, property).await)
    }

    async fn read_count(&self, node: &NodeId, of: &str, property: &str) -> Result<Option<usize>> {
        let count = optional(self.peer.property::<i32>(node, of, property).await)?;
        Ok(count.map(|count| count.try_into().unwrap_or(0)))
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
            chromium::wake(&self.peer).await?;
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
        Duration::from_millis(if self.peer.toolkit() == Toolkit::Chromium { 350 } else { 0 })
    }

    #[instrument(level = "debug", skip_all)]
    async fn frames(&self) -> Result<Vec<Element>> {
        let (children, _) = self.peer.children(&self.peer.root).await?;
        let frames = pipelined(&children, |child| self.peer.read(child)).await?;
        let is_popup = |frame: &Accessible| {
            matches!(frame.role, At::ToolTip | At::Menu | At::PopupMenu)
                || frame.role == At::Window && frame.name.is_empty()
        };
        let open = frames.iter().flatten().filter(|it| is_open(it.states) && !is_popup(it));
        Ok(open.map(|it| roles::element(it, Presence::Shown, self.peer.toolkit())).collect())
    }

    async fn is_open(&self, frame: &NodeId) -> Result<bool> {
        let states =
            optional(self.peer.call::<Vec<u32>>(frame, ACCESSIBLE, "GetState", &()).await)?;
        Ok(states.is_some_and(|states| is_open(States::of(&states))))
    }

    async fn own_rect(&self, node: &NodeId) -> Result<Option<Rect>> {
        geometry::extents(&self.peer, node).await
    }

    fn knows_screen_places(&self) -> bool {
        self.on_x11 && self.peer.toolkit() != Toolkit::Gtk4
    }

    #[instrument(level = "debug", skip_all, fields(count = nodes.len()))]
    async fn rects(
        &self,
        frame: &NodeId,
        window: Rect,
        nodes: &[&NodeId],
    ) -> Result<Vec<Option<Rect>>> {
        geometry::rects(&self.peer, self.on_x11, frame, window, nodes).await
    }

    #[instrument(level = "debug", skip(self, root))]
    async fn snapshot(&self, root: &NodeId, scope: Scope) -> Result<Option<Arc<Snapshot>>> {
        if self.peer.toolkit() == Toolkit::Chromium && scope != Scope::Subtree {
            return self.chromium.snapshot(&self.peer, &self.events, root).await;
        }
        let walked = walk::walk(&self.peer, root, scope, Instant::now()).await?;
        Ok(walked.map(|walked| Arc::new(walked.snapshot)))
    }

    async fn unchanged_snapshot(&self, frame: &NodeId) -> Result<Option<Arc<Snapshot>>> {
        self.chromium.unchanged_snapshot(&self.peer, &self.events, frame).await
    }

    #[instrument(level = "trace", skip_all)]
    async fn element(&self, node: &NodeId) -> Result<Option<Element>> {
        let Some(read) = self.peer.read(node).await? else { return Ok(None) };
        let presence = if read.is(State::Showing) { Presence::Shown } else { Presence::Offscreen };
        let mut element = roles::element(&read, presence, self.peer.toolkit());
        if let Some(label) = labels::label(&self.peer, &element).await? {
            element.label = label;
        }
        Ok(Some(element))
    }

    async fn text_length(&self, node: &NodeId) -> Result<Option<usize>> {
        self.read_count(node, TEXT, "CharacterCount").await
    }

    #[instrument(level = "trace", skip_all)]
    async fn text(&self, node: &NodeId, chars: Range<usize>) -> Result<Option<String>> {
        let range = (chars.start as i32, chars.end as i32);
        optional(self.peer.call(node, TEXT, "GetText", &range).await)
    }

    /// GTK 4.8 gives an entry with hidden text the plain role, but takes its lines from what it draws.
    async fn drawn_text(&self, field: &Element) -> Result<Option<String>> {
        const LINE: u32 = 3;
        if self.peer.toolkit() != Toolkit::Gtk4
            || field.traits.multiline
            || !field.role.holds_text()
        {
            return Ok(None);
        }
        let line: Option<(String, i32, i32)> =
            optional(self.peer.call(&field.node, TEXT, "GetStringAtOffset", &(0, LINE)).await)?;
        Ok(line.map(|(line, ..)| line))
    }

    async fn number(&self, node: &NodeId) -> Result<Option<f64>> {
        self.read_number(node, "CurrentValue").await
    }

    async fn number_range(&self, node: &NodeId) -> Result<Option<NumberRange>> {
        let (low, high) = tokio::try_join!(
            self.read_number(node, "MinimumValue"),
            self.read_number(node, "MaximumValue")
        )?;
        Ok(low.zip(high).filter(|(low, high)| low < high).map(|(low, high)| low..=high))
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

    async fn column_count(&self, table: &NodeId) -> Result<Option<usize>> {
        self.read_count(table, TABLE, "NColumns").await
    }

    #[instrument(level = "debug", skip_all)]
    async fn click(&self, _: &Permit, element: &Element) -> Result<bool> {
        actions::click(&self.peer, element).await
    }

    #[instrument(level = "debug", skip_all)]
    async fn select(&self, _: &Permit, node: &NodeId) -> Result<bool> {
        Ok(optional(actions::select_in_parent(&self.peer, node).await)?.unwrap_or(false))
    }

    #[instrument(level = "debug", skip_all)]
    async fn set_text(&self, _: &Permit, node: &NodeId, text: &str) -> Result<()> {
        optional(self.peer.call::<bool>(node, EDITABLE_TEXT, "SetTextContents", &text).await)
            .map(drop)
    }

    #[instrument(level = "debug", skip_all)]
    async fn set_number(&self, _: &Permit, node: &NodeId, number: f64) -> Result<()> {
        let set = (VALUE, "CurrentValue", Value::from(number));
        optional(self.peer.send(node, PROPERTIES, "Set", &set, CALL_TIMEOUT).await).map(drop)
    }

    #[instrument(level = "debug", skip_all)]
    async fn scroll_into_view(&self, _: &Permit, node: &NodeId) -> Result<()> {
        const ANYWHERE: u32 = 6;
        optional(self.peer.call::<bool>(node, COMPONENT, "ScrollTo", &ANYWHERE).await).map(drop)
    }
}
