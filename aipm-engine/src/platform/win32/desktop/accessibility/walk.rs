//! Reads a window's tree: from UI Automation in bulk, with classic controls read by message.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use aipm_client::{ErrorKind, Result};
use windows::Win32::UI::WindowsAndMessaging::{ES_PASSWORD, WS_CHILD, WS_TABSTOP};

use super::classic::{Control, Kind};
use super::node::{Node, control_element, frame_element, id_in};
use super::pages::{PAGE_WINDOW, lacks_page, mark_runs};
use super::properties::Properties;
use super::tables;
use super::uia::{Client, Read};
use crate::model::{Element, NodeId, Presence, Role};
use crate::platform::accessibility::{MAX_DEPTH, MAX_NODES, Scope, Snapshot, TOO_LARGE};
use crate::platform::win32::desktop::stack::{self, Surface};
use crate::platform::win32::desktop::window_handle::Handle;

/// Of a list whose items each cost a call, or several messages.
const MAX_ITEMS: usize = 2000;
/// What fits in the client's 15 s.
const WALK_TIMEOUT: Duration = Duration::from_secs(9);

const LONG_LIST: &str = "of a huge list, only the items around those in view are read";
const BLOCKED: &str = "until its dialog closes, the app tells only of its plain controls";
pub(super) const NO_PAGE: &str = "a browser keeps its page back while the window is covered or \
                                  minimized, so bring the window to the front";
const CHANGED: &str = "part of the window changed or failed while it was read";
const NO_MENU_BAR: &str = "the menu bar cannot be read: work it with the keys";
const NO_VALUES: &str = "the app does not tell what its fields hold";
const OPAQUE: &str = "a view in the window exposes none of its contents";

pub(super) struct Walk<'a> {
    client: &'a Client,
    frame: Handle,
    started: Instant,
    /// Whether it reads a part of a web page.
    starts_in_page: bool,
    pub(super) snapshot: Snapshot,
    pub(super) nodes: HashMap<NodeId, Node>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(client: &'a Client, frame: Handle) -> Self {
        let (snapshot, nodes) = Default::default();
        Self { client, frame, started: Instant::now(), starts_in_page: false, snapshot, nodes }
    }

    /// Reads the frame, and adds these menus and tooltips below it.
    pub(super) fn whole(mut self, scope: Scope, popups: &[Handle]) -> Result<Self> {
        let root = Element { role: Role::Window, ..frame_element(self.frame) };
        self.push(root, Node::Frame(self.frame), None);
        // They come first, since an app may also list one below what opened it.
        for &popup in popups {
            self.window(popup, 0)?;
        }
        let tree = &mut self.snapshot.tree;
        tree.ids().skip(1).for_each(|id| tree[id].traits.in_popup = true);
        let floating = std::mem::take(&mut tree[0].children);

        // A plain dialog has nothing that messages do not tell.
        let is_classic = self.frame.class() == "#32770"
            && !self.frame.has_menu_bar()
            && self.frame.children().all(|it| Control::plain(it).is_some());
        if !is_classic && let Some(read) = self.read_window(self.frame)? {
            self.children(&read, 0)?;
        }
        if lacks_page(self.frame, &self.snapshot.tree) {
            self.ask_for_pages()?;
        }
        self.child_windows_if_empty(self.frame, 0)?;

        let tree = &mut self.snapshot.tree;
        let has_menu_bar = tree.ids().any(|id| tree[id].role == Role::MenuBar);
        let is_empty = tree[0].children.is_empty();
        tree[0].children.extend(floating);
        if lacks_page(self.frame, tree) {
            self.cut(NO_PAGE);
        } else if self.client.slow.is_blocked() && !is_classic {
            self.snapshot.incomplete = Some(BLOCKED);
        } else if is_empty {
            self.cut(OPAQUE);
        } else if scope == Scope::Window && self.frame.has_menu_bar() && !has_menu_bar {
            self.cut(NO_MENU_BAR);
        }
        Ok(self)
    }

    /// The window that answers for a page may do so when the frame does not, a level at a time.
    fn ask_for_pages(&mut self) -> Result<()> {
        for window in self.frame.children().filter(|it| it.class() == PAGE_WINDOW) {
            if let Some(page) = self.client.of_window(window)?
                && let Some(read) = self.client.read(&page)?
            {
                self.child(read, 0)?;
            }
        }
        Ok(())
    }

    /// Reads one element and all below it. The tree stays empty if that is gone.
    pub(super) fn part(mut self, id: &NodeId, node: Node) -> Result<Self> {
        match node {
            Node::Frame(_) => return self.whole(Scope::Subtree, &[]),
            Node::Control(control) if control.window.is_visible() => self.control(control, None)?,
            Node::Automation(element) => {
                if let Some(read) = self.client.read_subtree(self.frame, &element)? {
                    self.starts_in_page = read.properties.toolkit().is_browser();
                    self.automation(read, id.clone(), None)?;
                }
            }
            other => {
                if let Some(element) = other.element(self.client, id.clone())? {
                    let at = self.push(element, other.clone(), None);
                    if let Node::Options(list) = other {
                        self.items(list, at)?;
                    }
                }
            }
        }
        Ok(self)
    }

    fn read_window(&self, window: Handle) -> Result<Option<Read>> {
        let Some(element) = self.client.of_window(window)? else { return Ok(None) };
        match self.client.read_subtree(self.frame, &element) {
            // The rest of the frame may still be read.
            Err(error) if error.kind() == ErrorKind::Accessibility => Ok(None),
            read => read,
        }
    }

    /// A window that UI Automation did not list.
    fn window(&mut self, window: Handle, parent: usize) -> Result<()> {
        if let Some(control) = Control::any(window)? {
            return self.control(control, Some(parent));
        }
        match self.read_window(window)? {
            Some(read) => self.child(read, parent)?,
            None if self.client.slow.is_blocked() => {
                window.children().try_for_each(|child| self.window(child, parent))?;
            }
            None if window.is_visible() => self.cut(CHANGED),
            None => {}
        }
        Ok(())
    }

    fn child_windows_if_empty(&mut self, window: Handle, at: usize) -> Result<()> {
        if self.snapshot.tree[at].children.is_empty() {
            for child in window.children() {
                if self.has_room(at) {
                    self.window(child, at)?;
                }
            }
        }
        Ok(())
    }

    fn children(&mut self, read: &Read, at: usize) -> Result<()> {
        let (is_in_page, mut places) = (self.is_in_page(at), Vec::new());
        let mut pending = self.read_children(read)?;
        let total = pending.iter().find_map(|it| it.properties.set_size());
        pending.reverse();
        while let Some(child) = pending.pop().filter(|_| self.has_room(at)) {
            if child.properties.is_left_out() {
                continue;
            } else if child.properties.is_mere_part(is_in_page) {
                pending.extend(self.read_children(&child)?.into_iter().rev());
                continue;
            }
            let place = child.properties.grid_place();
            self.child(child, at)?;
            places.resize(self.snapshot.tree[at].children.len(), place);
        }
        let tree = &mut self.snapshot.tree;
        tables::arrange(tree, at, &places);
        if read.properties.keeps_rows_back() {
            tree[at].drawn_rows =
                tables::drawn_rows(tree, at, read.properties.row_count().or(total));
        }
        if is_in_page {
            mark_runs(tree, at);
        }
        Ok(())
    }

    fn is_in_page(&self, at: usize) -> bool {
        let tree = &self.snapshot.tree;
        self.starts_in_page || tree.path(at).any(|it| tree[it].traits.web_page)
    }

    fn read_children(&mut self, parent: &Read) -> Result<Vec<Read>> {
        if !(parent.properties.is_list() && self.client.slow.is_large(self.frame)) {
            let children = self.client.children(parent)?;
            if children.is_none() {
                self.cut(CHANGED);
            }
            return Ok(children.unwrap_or_default());
        }
        // Half the time is left for what is in these, and for the rest of the window.
        let (mut first, limit) = (Vec::new(), WALK_TIMEOUT.saturating_sub(self.started.elapsed()));
        let began = Instant::now();
        while let Some(child) = self.client.next_child(parent, first.last())? {
            first.push(child);
            if first.len() == MAX_ITEMS || began.elapsed() > limit / 2 {
                self.cut(TOO_LARGE);
                break;
            }
        }
        Ok(first)
    }

    fn child(&mut self, read: Read, parent: usize) -> Result<()> {
        if let Some(control) = classic_control(&read.properties)? {
            return self.control(control, Some(parent));
        }
        let path = read.properties.runtime_id().map(automation_path).unwrap_or_else(|| {
            let holder = &self.snapshot.tree[parent];
            format!("{}/{}", holder.node.path, holder.children.len())
        });
        let id = id_in(self.frame, &path);
        match self.nodes.contains_key(&id) {
            true => Ok(()),
            false => self.automation(read, id, Some(parent)),
        }
    }

    fn automation(&mut self, read: Read, id: NodeId, parent: Option<usize>) -> Result<()> {
        let window = read.properties.native_window();
        // A window lists those that it owns, which may be another app's.
        let is_other_frame = |it: Handle| {
            !it.has_style(WS_CHILD)
                && it != self.frame
                && stack::surface(it) == Some(Surface::Window)
        };
        if parent.is_some() && window.is_some_and(is_other_frame) {
            return Ok(());
        }
        let element = read.properties.element(id);
        if read.properties.keeps_rows_back() {
            self.cut(LONG_LIST);
        }
        if read.properties.keeps_its_text() {
            self.cut(NO_VALUES);
        }
        let is_secret = element.states.password;
        let at = self.push(element, Node::Automation(read.element.clone()), parent);
        // A browser may list a password's characters as the field's children.
        if !is_secret {
            self.children(&read, at)?;
        }
        if let Some(window) = window {
            self.child_windows_if_empty(window, at)?;
        }
        let element = &mut self.snapshot.tree[at];
        let is_blank = element.children.is_empty() && element.name().is_empty();
        element.traits.loading |= element.traits.web_page && element.children.is_empty();
        let is_view = matches!(element.role, Role::Pane | Role::Group | Role::Custom);
        if is_blank && is_view && window.is_some_and(|it| it.has_style(WS_TABSTOP | WS_CHILD)) {
            self.cut(OPAQUE);
        }
        Ok(())
    }

    fn control(&mut self, control: Control, parent: Option<usize>) -> Result<()> {
        let id = id_in(self.frame, &control_path(control.window));
        if self.nodes.contains_key(&id) {
            return Ok(());
        }
        let at =
            self.push(control_element(control, self.client, id)?, Node::Control(control), parent);
        match control.kind {
            Kind::ListBox => self.items(control, at),
            Kind::ComboBox => {
                let mut parts = control.window.children().filter_map(Control::plain);
                if let Some(field) = parts.find(|it| it.kind == Kind::Edit) {
                    self.control(field, Some(at))?;
                }
                let id = id_in(self.frame, &format!("{}/list", control_path(control.window)));
                let Some(list) = Node::Options(control).element(self.client, id)? else {
                    return Ok(());
                };
                let list = self.push(list, Node::Options(control), Some(at));
                self.items(control, list)
            }
            // Some apps make a label or a group box the parent of other controls.
            _ => self.child_windows_if_empty(control.window, at),
        }
    }

    fn items(&mut self, list: Control, at: usize) -> Result<()> {
        let (count, mut first) = (list.item_count()?, 0);
        if count > MAX_ITEMS {
            first = list.first_item_in_view()?.saturating_sub(MAX_ITEMS / 2).min(count - MAX_ITEMS);
            self.cut(LONG_LIST);
        }
        for index in (first..count).take(MAX_ITEMS) {
            let id = id_in(self.frame, &item_path(list.window, index));
            if self.has_room(at)
                && let Some(item) = list.item(index, id)?
            {
                self.push(item, Node::Item(list, index), Some(at));
            }
        }
        Ok(())
    }

    fn push(&mut self, mut element: Element, node: Node, parent: Option<usize>) -> usize {
        if let Some(holder) = parent.map(|it| &self.snapshot.tree[it]) {
            let is_list = matches!(element.role, Role::List | Role::ListItem | Role::Menu);
            let is_shut = match holder.role {
                Role::ComboBox => is_list && !holder.states.expanded,
                Role::MenuItem => holder.traits.expandable && !holder.states.expanded,
                _ => false,
            };
            if is_shut || holder.presence == Presence::Closed {
                element.presence = Presence::Closed;
            }
        }
        self.nodes.insert(element.node.clone(), node);
        self.snapshot.tree.push(Element { parent, ..element })
    }

    fn has_room(&mut self, parent: usize) -> bool {
        let has_room = self.nodes.len() < MAX_NODES
            && self.started.elapsed() < WALK_TIMEOUT
            && self.snapshot.tree.above(parent).count() < MAX_DEPTH;
        if !has_room {
            self.snapshot.incomplete = Some(TOO_LARGE);
        }
        has_room
    }

    fn cut(&mut self, why: &'static str) {
        self.snapshot.incomplete.get_or_insert(why);
    }
}

/// A password field of any class counts, since UI Automation may give its text as its name.
fn classic_control(properties: &Properties) -> Result<Option<Control>> {
    let Some(window) = properties.native_window() else { return Ok(None) };
    Ok(match Control::plain(window) {
        None if window.style() & ES_PASSWORD.cast_unsigned() != 0 => {
            Control::any(window)?.filter(|it| it.kind == Kind::Edit)
        }
        plain => plain,
    })
}

pub(super) fn control_path(window: Handle) -> String {
    format!("w{}", window.hwnd().0)
}

pub(super) fn item_path(list: Handle, index: usize) -> String {
    format!("{}/{index}", control_path(list))
}

pub(super) fn automation_path(runtime_id: &[i32]) -> String {
    format!("{runtime_id:?}")
}

#[cfg(test)]
mod tests {
    use windows::Win32::UI::WindowsAndMessaging::{CreateWindowExW, WS_VISIBLE};
    use windows::core::w;

    use super::*;
    use crate::platform::win32::desktop::com_thread::with_com;
    use crate::platform::win32::desktop::window_handle::{TEST_WINDOWS, test_window};
    use crate::util::lock;

    /// Wine's calls never time out, so the client is told that one has.
    #[test]
    fn the_dialog_of_an_app_that_a_click_blocks_is_read_by_messages() {
        let _turn = lock(&TEST_WINDOWS);
        let (dialog, plain, style) = (test_window(), Default::default(), WS_CHILD | WS_VISIBLE);
        let (class, name, parent) = (w!("Button"), w!("OK"), Some(dialog.raw()));
        // SAFETY: a window of a system class.
        unsafe {
            CreateWindowExW(plain, class, name, style, 0, 0, 50, 20, parent, None, None, None)
        }
        .unwrap();
        let Snapshot { tree, incomplete, .. } = with_com(|| {
            let client = Client::new().unwrap();
            client.slow.note_dialog_in_click(dialog);
            client.slow.note_timeout();
            Walk::new(&client, dialog).whole(Scope::Window, &[]).unwrap().snapshot
        });
        assert!(tree[1].name() == "OK" && tree[1].can_invoke());
        assert_eq!(incomplete, Some(BLOCKED));
    }
}
