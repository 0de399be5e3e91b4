//! One process, in the engine's neutral terms. Each has a thread, so a hung one holds up no other.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use aipm_client::{Hwnd, Point, Rect, Result};
use async_trait::async_trait;
use tokio::sync::watch;
use tracing::instrument;
use windows::Win32::UI::Accessibility::{
    UIA_AutomationIdPropertyId, UIA_ClassNamePropertyId, UIA_FullDescriptionPropertyId,
    UIA_HelpTextPropertyId,
};
use windows::Win32::UI::WindowsAndMessaging::GW_OWNER;

use super::node::{Node, frame_element, frame_of, id_in};
use super::reader::Reader;
use super::walk::NO_PAGE;
use crate::model::{Element, NodeId, Role, Tree};
use crate::platform::win32::desktop::com_thread::{ComThread, once};
use crate::platform::win32::desktop::elevation::check_not_elevated;
use crate::platform::win32::desktop::errors::blocked;
use crate::platform::win32::desktop::events::Listener;
use crate::platform::win32::desktop::stack;
use crate::platform::win32::desktop::window_handle::Handle;
use crate::platform::{
    AccessibleApp, Action, Answer, NumberRange, Owner, Permit, Scope, Snapshot, Transcript,
};
use crate::util::lock;

/// A call may wait its turn behind the read of a large window.
const CALL_TIMEOUT: Duration = Duration::from_secs(13);
/// A browser begins to expose a page when it is first asked for it.
const WAKE_DELAY: Duration = Duration::from_millis(600);

#[derive(Debug)]
pub(super) struct App {
    owner: Owner,
    thread: OnceLock<ComThread<Reader>>,
    changed: watch::Sender<u64>,
    listener: OnceLock<Option<Listener>>,
    /// Whether it has been seen to have more than classic controls.
    has_automation: AtomicBool,
    /// The frames whose page has been waited for, and has not come.
    asleep: Mutex<HashSet<NodeId>>,
}

impl App {
    pub(super) fn new(owner: Owner) -> Self {
        let (thread, changed, listener, has_automation, asleep) = Default::default();
        Self { owner, thread, changed, listener, has_automation, asleep }
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Reader) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.thread.get_or_init(ComThread::start).run(CALL_TIMEOUT, work).await
    }

    /// An element that is gone gives nothing.
    async fn ask<T: Default + Send + 'static>(
        &self,
        id: &NodeId,
        question: impl FnOnce(&Node) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let id = id.clone();
        self.run(move |reader| reader.node(&id)?.as_ref().map_or(Ok(T::default()), question)).await
    }

    /// Topmost first.
    async fn windows(&self) -> Result<Vec<Handle>> {
        let pid = self.owner.pid;
        once(move || Ok(stack::windows_of(pid).collect())).await
    }
}

#[async_trait]
impl AccessibleApp for App {
    fn owner(&self) -> &Owner {
        &self.owner
    }

    fn is_connected(&self) -> bool {
        true
    }

    async fn prepare(&self) -> Result<()> {
        check_not_elevated(Some(self.owner.pid))
    }

    async fn ping(&self) -> Result<()> {
        let Some(&window) = self.windows().await?.first() else { return Ok(()) };
        self.run(move |_| window.ping()).await
    }

    async fn changes(&self) -> Result<watch::Receiver<u64>> {
        let changed = self.changed.clone();
        let count = move || changed.send_modify(|count| *count += 1);
        self.listener.get_or_init(|| Listener::of_app(self.owner.pid, count));
        Ok(self.changed.subscribe())
    }

    /// A classic control changes at once, and its app is told a moment later.
    fn reporting_delay(&self) -> Duration {
        Duration::from_millis(if self.has_inner_dialogs() { 350 } else { 30 })
    }

    async fn frames(&self) -> Result<Vec<Element>> {
        Ok(self.windows().await?.into_iter().rev().map(frame_element).collect())
    }

    fn frame_of(&self, window: Hwnd) -> Option<NodeId> {
        Some(id_in(Handle::of(window), ""))
    }

    /// A modal dialog disables the windows that it blocks.
    async fn modal_frames(&self, except: &NodeId) -> Result<Vec<Element>> {
        let frame = frame_of(except);
        if frame.is_enabled() {
            return Ok(Vec::new());
        }
        let free = self.windows().await?.into_iter().filter(|it| it.is_enabled());
        let dialog = free.min_by_key(|it| it.related(GW_OWNER) != Some(frame));
        // Another program may be showing it.
        let unknown = || Element::new(NodeId::default(), Role::Dialog, String::new());
        Ok(vec![dialog.map_or_else(unknown, frame_element)])
    }

    fn has_inner_dialogs(&self) -> bool {
        self.has_automation.load(Ordering::Relaxed)
    }

    async fn is_open(&self, frame: &NodeId) -> Result<bool> {
        Ok(frame_of(frame).is_visible())
    }

    async fn own_rect(&self, node: &NodeId) -> Result<Option<Rect>> {
        self.ask(node, Node::rect).await
    }

    fn knows_screen_places(&self) -> bool {
        true
    }

    #[instrument(level = "debug", skip_all, fields(count = ids.len()))]
    async fn rects(&self, _: Rect, tree: &Tree, ids: &[usize]) -> Result<Vec<Option<Rect>>> {
        let nodes: Vec<_> = ids.iter().map(|&id| tree[id].node.clone()).collect();
        self.run(move |reader| {
            nodes.iter().map(|id| reader.node(id)?.map_or(Ok(None), |it| it.rect())).collect()
        })
        .await
    }

    #[instrument(level = "debug", skip_all)]
    async fn node_at(&self, _: Rect, tree: &Tree, _: usize, at: Point) -> Result<Option<NodeId>> {
        let frame = frame_of(&tree[0].node);
        self.run(move |reader| reader.node_at(frame, at)).await
    }

    #[instrument(level = "debug", skip(self, root))]
    async fn snapshot(
        &self,
        root: &NodeId,
        scope: Scope,
        with_popups: bool,
    ) -> Result<Option<Arc<Snapshot>>> {
        loop {
            let id = root.clone();
            let read = self.run(move |reader| reader.snapshot(&id, scope, with_popups)).await?;
            let Some((snapshot, has_automation)) = read else { return Ok(None) };
            self.has_automation.fetch_or(has_automation, Ordering::Relaxed);
            let is_empty = |it: &Element| it.traits.web_page && it.children.is_empty();
            if snapshot.incomplete != Some(NO_PAGE) && !snapshot.tree.elements().any(is_empty) {
                lock(&self.asleep).remove(root);
                return Ok(Some(Arc::new(snapshot)));
            } else if !lock(&self.asleep).insert(root.clone()) {
                return Ok(Some(Arc::new(snapshot)));
            }
            tokio::time::sleep(WAKE_DELAY).await;
        }
    }

    #[instrument(level = "trace", skip_all)]
    async fn element(&self, node: &NodeId) -> Result<Option<Element>> {
        let id = node.clone();
        self.run(move |reader| match reader.node(&id)? {
            Some(node) => node.element(reader.client()?, id),
            None => Ok(None),
        })
        .await
    }

    async fn text_length(&self, node: &NodeId) -> Result<Option<usize>> {
        self.ask(node, |it| Ok(it.text()?.map(|text| text.chars().count()))).await
    }

    #[instrument(level = "trace", skip_all)]
    async fn text(&self, node: &NodeId, chars: Range<usize>) -> Result<Option<String>> {
        let part = move |text: String| text.chars().take(chars.end).skip(chars.start).collect();
        self.ask(node, move |it| Ok(it.text()?.map(part))).await
    }

    async fn history(&self, terminal: &Element) -> Result<Option<Transcript>> {
        self.ask(&terminal.node, Node::history).await
    }

    async fn number(&self, node: &NodeId) -> Result<Option<f64>> {
        self.ask(node, Node::number).await
    }

    async fn selected_text(&self, node: &NodeId) -> Result<Option<Range<usize>>> {
        self.ask(node, Node::selected_text).await
    }

    async fn number_range(&self, node: &NodeId) -> Result<Option<NumberRange>> {
        self.ask(node, Node::number_range).await
    }

    async fn number_step(&self, node: &NodeId) -> Result<Option<f64>> {
        self.ask(node, Node::number_step).await
    }

    async fn chosen_option(&self, combo_box: &Element) -> Result<Option<String>> {
        self.ask(&combo_box.node, Node::chosen_option).await
    }

    async fn hint(&self, node: &NodeId) -> Result<Option<String>> {
        let sources = [UIA_HelpTextPropertyId, UIA_AutomationIdPropertyId, UIA_ClassNamePropertyId];
        self.ask(node, move |it| it.first_text(&sources)).await
    }

    async fn description(&self, node: &NodeId) -> Result<Option<String>> {
        let sources = [UIA_HelpTextPropertyId, UIA_FullDescriptionPropertyId];
        self.ask(node, move |it| it.first_text(&sources)).await
    }

    #[instrument(level = "debug", skip_all)]
    async fn perform(&self, _: &Permit, element: &Element, action: Action) -> Result<Answer> {
        let id = element.node.clone();
        let frame = frame_of(&id);
        let is_accepted = self.run(move |reader| {
            // A hung app would carry a message out long after its refusal.
            frame.ping()?;
            let Some(node) = reader.node(&id)? else { return Ok(false) };
            // Messages reach a window that a person cannot.
            if !frame.is_enabled() {
                return Err(blocked());
            }
            node.perform(reader.client()?, frame, action)
        });
        is_accepted.await.map(Answer::accepted_if)
    }
}
