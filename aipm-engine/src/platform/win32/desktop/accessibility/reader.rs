//! What an app's thread keeps: its client of UI Automation, and the elements that were last read.

use std::cell::OnceCell;
use std::collections::HashMap;

use aipm_client::{Error, ErrorKind, Point, Result};
use windows::Win32::UI::WindowsAndMessaging::WS_MINIMIZE;

use super::classic::{Control, Kind};
use super::node::{Node, frame_of, id_in};
use super::uia::Client;
use super::walk::{Walk, automation_path, control_path, item_path};
use crate::model::NodeId;
use crate::platform::win32::desktop::stack;
use crate::platform::win32::desktop::window_handle::Handle;
use crate::platform::{Scope, Snapshot};

#[derive(Debug, Default)]
pub(super) struct Reader {
    client: OnceCell<windows::core::Result<Client>>,
    nodes: HashMap<NodeId, Node>,
}

impl Reader {
    pub(super) fn client(&self) -> Result<&Client> {
        self.client.get_or_init(Client::new).as_ref().map_err(|error| {
            let message = format!("UI Automation cannot be started: {error}");
            Error::new(ErrorKind::NoAccessibility, message)
        })
    }

    /// `None` when it is gone. It fails for a hung app, where UI Automation would wait for long.
    pub(super) fn node(&self, id: &NodeId) -> Result<Option<Node>> {
        let frame = frame_of(id);
        let node =
            if id.path.is_empty() { Some(Node::Frame(frame)) } else { self.nodes.get(id).cloned() };
        if let Some(Node::Automation(_)) = node {
            frame.ping()?;
        }
        Ok(node.filter(|_| frame.exists()))
    }

    /// Also says whether UI Automation gave any of it.
    pub(super) fn snapshot(
        &mut self,
        root: &NodeId,
        scope: Scope,
        with_popups: bool,
    ) -> Result<Option<(Snapshot, bool)>> {
        let (frame, Some(node)) = (frame_of(root), self.node(root)?) else { return Ok(None) };
        frame.ping()?;
        let client = self.client()?;
        let walk = || match (Walk::new(client, frame), scope) {
            (walk, Scope::Subtree) => walk.part(root, node.clone()),
            (walk, _) if with_popups => walk.whole(scope, &popups(frame)),
            (walk, _) => walk.whole(scope, &[]),
        };
        let Walk { snapshot, nodes, .. } = match walk() {
            Err(error) if error.kind() == ErrorKind::AppTimeout && client.slow.note_timeout() => {
                walk()?
            }
            walked => walked?,
        };
        // An app may keep answering for an element that it has taken out of its window.
        let is_whole = scope != Scope::Subtree && snapshot.incomplete.is_none();
        self.nodes.retain(|id, _| match id.provider == root.provider {
            true => !is_whole,
            false => frame_of(id).exists(),
        });
        let has_automation = nodes.values().any(|it| matches!(it, Node::Automation(_)));
        let is_there = !nodes.is_empty() && frame.is_visible();
        self.nodes.extend(nodes);
        Ok(is_there.then_some((snapshot, has_automation)))
    }

    /// What a click at this point would reach in a frame or its popups, if that can be told.
    pub(super) fn node_at(&self, frame: Handle, point: Point) -> Result<Option<NodeId>> {
        let popup = stack::at(point).filter(|it| popups_and_lists(frame).any(|own| own == *it));
        let deepest =
            std::iter::successors(popup.or(Some(frame)), |&it| child_at(it, point)).last();
        let id = id_in(frame, &control_path(deepest.unwrap_or(frame)));
        match self.nodes.get(&id) {
            Some(&Node::Control(list)) if list.kind == Kind::ListBox => {
                Ok(item_at(list, point)?.map(|it| id_in(frame, &it)).or(Some(id)))
            }
            Some(_) => Ok(Some(id)),
            // UI Automation tells only of what is on top.
            None if popup.is_none() && stack::at(point) != Some(frame) => Ok(None),
            None => {
                frame.ping()?;
                let hit = self.client()?.at(point)?;
                let path = hit.and_then(|it| it.properties.runtime_id().map(automation_path));
                Ok(path.map(|path| id_in(frame, &path)))
            }
        }
    }
}

fn popups_and_lists(frame: Handle) -> impl Iterator<Item = Handle> {
    let pid = frame.pid();
    stack::popups().filter(move |it| it.pid() == pid && !it.has_style(WS_MINIMIZE))
}

/// The list of a classic combo box is read as a part of that.
fn popups(frame: Handle) -> Vec<Handle> {
    popups_and_lists(frame).filter(|it| it.class() != "ComboLBox").collect()
}

/// Clicks go through labels and group boxes to what lies under them.
fn child_at(parent: Handle, point: Point) -> Option<Handle> {
    let is_there = |it: &Handle| it.bounds().is_some_and(|bounds| bounds.contains(point));
    parent.children().filter(is_there).min_by_key(|&it| {
        match Control::plain(it).map(|it| it.kind) {
            Some(Kind::GroupBox) => 2,
            Some(Kind::Label | Kind::Picture) => 1,
            _ => 0,
        }
    })
}

fn item_at(list: Control, point: Point) -> Result<Option<String>> {
    const MAX_IN_VIEW: usize = 500;
    for index in (list.first_item_in_view()?..list.item_count()?).take(MAX_IN_VIEW) {
        if list.item_rect(index)?.is_some_and(|it| it.contains(point)) {
            return Ok(Some(item_path(list.window, index)));
        }
    }
    Ok(None)
}
