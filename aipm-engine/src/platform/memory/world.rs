//! The state of the desktop in memory: an app, its windows, and what was done to them.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use aipm_client::{Hwnd, Pid, Point, Rect};
use tokio::sync::mpsc::UnboundedSender;

use crate::model::{Element, NodeId, Presence, Role, States, Traits, Tree};
use crate::platform::{
    ClipboardOffer, Existence, InstalledApp, Notification, Owner, Process, Window,
};

/// The name of the app that owns a window, unless it was opened as another's.
pub(crate) const APP: &str = "editor";

const ROW_HEIGHT: u32 = 20;

#[derive(Debug, Default)]
pub(crate) struct World {
    /// Topmost first.
    pub(crate) windows: Vec<Window>,
    /// Windows that exist, though they are not in `windows`.
    pub(crate) unlisted: HashMap<Hwnd, Existence>,
    /// Makes each snapshot time out.
    pub(crate) is_busy: bool,
    pub(crate) snapshot_time: Duration,
    /// Why each snapshot is not the whole.
    pub(crate) incomplete: Option<&'static str>,
    /// What the app exposes, which need not agree with `windows`.
    pub(crate) frames: Vec<Tree>,
    pub(crate) texts: HashMap<NodeId, String>,
    pub(crate) hints: HashMap<NodeId, String>,
    /// What a field draws in place of its text.
    pub(crate) masks: HashMap<NodeId, String>,
    pub(crate) reporting_delay: Duration,
    pub(crate) processes: Vec<Process>,
    /// The windows that other apps opened.
    pub(super) of_others: Vec<(Hwnd, Owner)>,
    /// The process that started each.
    pub(crate) parents: HashMap<Pid, Pid>,
    /// The files that are open for writing, and by whom.
    pub(crate) writers: Vec<(Pid, PathBuf)>,
    /// Whoever listened to notifications last.
    pub(crate) listener: Option<UnboundedSender<Notification>>,
    pub(crate) clipboard: Option<(ClipboardOffer, String)>,
    pub(crate) installed: Vec<InstalledApp>,
    /// Whether an app that is started ends well, if it ends.
    pub(crate) launch_succeeds: Option<bool>,
    /// Makes the app accept actions and carry none out.
    pub(crate) ignores_actions: bool,
    /// Makes the app focus an element when it is asked to.
    pub(crate) gives_focus: bool,
    /// Makes the app keep even the length of a text to itself.
    pub(crate) hides_lengths: bool,
    /// Makes the app unable to say what is at a point.
    pub(crate) lacks_hit_test: bool,
    /// Makes the app name a list in place of its item at a point.
    pub(crate) hit_test_skips_items: bool,
    /// Where elements are that have left their own rows.
    pub(crate) places: HashMap<NodeId, Rect>,
    pub(crate) selected_text: Option<Range<usize>>,
    /// Each action, as `click Save`, and each read of a text, as `read Name`.
    pub(crate) log: Vec<String>,
    opened: u64,
}

impl World {
    pub(super) fn owner() -> Owner {
        let (app, names) = (APP.into(), vec![APP.into(), "notes.py".into()]);
        Owner { pid: Pid(7), app, names, verified: true, is_sandboxed: false }
    }

    /// Opens a window in front, with the elements of a [sketch](Tree::sketch).
    pub(crate) fn open(&mut self, sketch: &str) -> Hwnd {
        self.opened += 1;
        let (hwnd, mut tree) = (Hwnd(self.opened), Tree::sketch(sketch));
        tree.ids().for_each(|id| tree[id].node.provider = hwnd.to_string().into());
        self.windows.iter_mut().for_each(|window| window.focused = false);
        let window = Window {
            hwnd,
            title: tree[0].label.clone(),
            owner: Some(Self::owner()),
            rect: Some(Rect { x: 0, y: 0, w: 400, h: 1000 }),
            focused: true,
            ..Window::default()
        };
        self.windows.insert(0, window);
        self.frames.push(tree);
        hwnd
    }

    /// The same for another app, which has this pid.
    pub(crate) fn open_of(&mut self, app: &str, pid: Pid, sketch: &str) -> Hwnd {
        let hwnd = self.open(sketch);
        let owner = Owner { pid, app: app.into(), names: vec![app.into()], ..Self::owner() };
        self.windows[0].owner = Some(owner.clone());
        self.of_others.push((hwnd, owner));
        hwnd
    }

    /// The frames of this process's windows.
    pub(super) fn frames_of(&self, pid: Pid) -> impl Iterator<Item = &Element> {
        self.frames.iter().map(|tree| &tree[0]).filter(move |frame| {
            let mut others = self.of_others.iter();
            let other = others.find(|(hwnd, _)| *frame.node.provider == hwnd.to_string());
            other.map_or(Self::owner().pid, |(_, owner)| owner.pid) == pid
        })
    }

    pub(crate) fn close(&mut self, hwnd: Hwnd) {
        self.windows.retain(|window| window.hwnd != hwnd);
        self.frames.retain(|tree| *tree[0].node.provider != hwnd.to_string());
    }

    /// The first element with this name.
    pub(crate) fn named(&mut self, name: &str) -> &mut Element {
        let node = self.elements().find(|it| it.name() == name).unwrap().node.clone();
        self.element(&node).unwrap()
    }

    pub(crate) fn set_text(&mut self, name: &str, text: &str) {
        let node = self.named(name).node.clone();
        self.texts.insert(node, text.to_owned());
    }

    pub(super) fn elements(&self) -> impl Iterator<Item = &Element> {
        self.frames.iter().flat_map(|tree| tree.ids().map(move |id| &tree[id]))
    }

    pub(super) fn locate(&mut self, node: &NodeId) -> Option<(&mut Tree, usize)> {
        self.frames.iter_mut().find_map(|tree| {
            let id = tree.ids().find(|&id| tree[id].node == *node)?;
            Some((tree, id))
        })
    }

    pub(super) fn element(&mut self, node: &NodeId) -> Option<&mut Element> {
        self.locate(node).map(|(tree, id)| &mut tree[id])
    }

    /// Moves an element onto another. Of the two, the one that is later in the tree lies on top.
    pub(crate) fn lay_over(&mut self, name: &str, other: &str) {
        let (node, other) = (self.named(name).node.clone(), self.named(other).node.clone());
        self.places.insert(node, self.rect(&other));
    }

    /// Each element has a row of its own, unless it was moved.
    pub(super) fn rect(&self, node: &NodeId) -> Rect {
        let row: u32 = node.path.parse().unwrap();
        let own = Rect { x: 0, y: (row * ROW_HEIGHT) as i32, w: 400, h: ROW_HEIGHT };
        self.places.get(node).copied().unwrap_or(own)
    }

    pub(super) fn node_at(&self, point: Point) -> Option<NodeId> {
        self.elements()
            .filter(|it| self.rect(&it.node).contains(point))
            .last()
            .map(|it| it.node.clone())
    }

    /// Logs an action, and gives the element if the app is to carry it out.
    pub(super) fn act(&mut self, action: &str, node: &NodeId) -> Option<&mut Element> {
        let line = format!("{action} {}", self.element(node)?.name());
        self.log.push(line);
        let obeys = !self.ignores_actions;
        self.element(node).filter(|_| obeys)
    }
}

impl Tree {
    /// Reads lines of `Role name`, indented a space a level. A last `~` makes one closed.
    pub(crate) fn sketch(lines: &str) -> Self {
        let (mut tree, mut path) = (Self::default(), Vec::new());
        for (id, line) in lines.lines().enumerate() {
            path.truncate(line.len() - line.trim_start().len());
            let words = line.trim().trim_end_matches('~');
            let (role, name) = words.split_once(' ').unwrap_or((words, ""));
            let role = *Role::ALL.iter().find(|it| format!("{it:?}") == role).unwrap();
            let is_field = role.holds_text();
            path.push(tree.push(Element {
                drawn_rows: None,
                node: NodeId { provider: "".into(), path: id.to_string().into() },
                role,
                label: name.to_owned(),
                text: String::new(),
                cell: None,
                branch: None,
                presence: if line.ends_with('~') { Presence::Closed } else { Presence::Shown },
                states: States { modal: role == Role::Dialog, ..States::default() },
                traits: Traits {
                    has_action: role.is_clicked(),
                    has_text: is_field || role == Role::Document,
                    editable: is_field,
                    takes_text: is_field,
                    checkable: matches!(role, Role::CheckBox | Role::RadioButton),
                    expandable: role == Role::TreeItem,
                    selectable: role == Role::ListItem,
                    ..Traits::default()
                },
                parent: path.last().copied(),
                children: Vec::new(),
            }));
        }
        tree
    }
}
