//! Accessibility in memory.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Pid, Point, Rect, Result};
use async_trait::async_trait;
use tokio::sync::watch;

use super::desktop::Memory;
use super::world::World;
use crate::model::{Element, NodeId, Role, Tree};
use crate::platform::accessibility::{
    Accessibility, AccessibleApp, Action, Answer, NumberRange, Scope, Snapshot,
};
use crate::platform::{Owner, Permit, Window};

#[async_trait]
impl Accessibility for Memory {
    async fn name(&self) -> Result<&'static str> {
        Ok("memory")
    }

    async fn enable(&self) -> Result<()> {
        Ok(())
    }

    async fn follow_windows(&self) -> Result<()> {
        Ok(())
    }

    async fn roots(&self) -> Result<Vec<NodeId>> {
        let root = |pid: Pid| NodeId { path: pid.to_string().into(), ..NodeId::default() };
        let others = Vec::from_iter(self.world().of_others.iter().map(|(_, it)| root(it.pid)));
        Ok([NodeId::default()].into_iter().chain(others).collect())
    }

    async fn app(&self, root: &NodeId) -> Result<Option<Arc<dyn AccessibleApp>>> {
        let mut app = self.clone();
        let mut others = self.world().of_others.clone().into_iter().map(|(_, owner)| owner);
        app.other_app = others.find(|owner| *root.path == owner.pid.to_string());
        Ok(Some(Arc::new(app)))
    }

    fn inaccessible(&self, _: &Window) -> Error {
        Error::new(ErrorKind::NoAccessibility, "the window has no frame")
    }
}

#[async_trait]
impl AccessibleApp for Memory {
    fn owner(&self) -> &Owner {
        static OWNER: LazyLock<Owner> = LazyLock::new(World::owner);
        self.other_app.as_ref().unwrap_or(&OWNER)
    }

    fn is_connected(&self) -> bool {
        true
    }

    async fn prepare(&self) -> Result<()> {
        Ok(())
    }

    async fn ping(&self) -> Result<()> {
        Ok(())
    }

    async fn changes(&self) -> Result<watch::Receiver<u64>> {
        Ok(self.app_changed.subscribe())
    }

    fn reporting_delay(&self) -> Duration {
        self.world().reporting_delay
    }

    async fn frames(&self) -> Result<Vec<Element>> {
        Ok(self.enter("frames").frames_of(AccessibleApp::owner(self).pid).cloned().collect())
    }

    fn shell_root(&self) -> Option<NodeId> {
        let world = self.world();
        let mut frames = world.frames_of(AccessibleApp::owner(self).pid);
        frames.next().map(|frame| frame.node.clone())
    }

    async fn modal_frames(&self, except: &NodeId) -> Result<Vec<Element>> {
        let world = self.world();
        let frames = world.frames_of(AccessibleApp::owner(self).pid);
        Ok(frames.filter(|it| it.states.modal && it.node != *except).cloned().collect())
    }

    fn has_inner_dialogs(&self) -> bool {
        true
    }

    async fn is_open(&self, frame: &NodeId) -> Result<bool> {
        Ok(self.enter("is_open").element(frame).is_some())
    }

    async fn own_rect(&self, node: &NodeId) -> Result<Option<Rect>> {
        Ok(Some(self.world().rect(node)))
    }

    fn knows_screen_places(&self) -> bool {
        true
    }

    async fn rects(&self, _: Rect, tree: &Tree, ids: &[usize]) -> Result<Vec<Option<Rect>>> {
        let world = self.enter("rects");
        Ok(ids.iter().map(|&id| Some(world.rect(&tree[id].node))).collect())
    }

    async fn node_at(&self, _: Rect, _: &Tree, _: usize, point: Point) -> Result<Option<NodeId>> {
        let mut world = self.enter("node_at");
        let skips_items = world.hit_test_skips_items;
        let hit = world.node_at(point).filter(|_| !world.lacks_hit_test);
        Ok(hit.and_then(|node| world.locate(&node)).map(|(tree, id)| {
            let list = tree[id].parent.filter(|_| skips_items && tree[id].role == Role::ListItem);
            tree[list.unwrap_or(id)].node.clone()
        }))
    }

    async fn snapshot(&self, root: &NodeId, _: Scope, _: bool) -> Result<Option<Arc<Snapshot>>> {
        if self.world().is_busy {
            return Err(Error::new(ErrorKind::AppTimeout, "the app does not answer"));
        }
        let time = self.world().snapshot_time;
        if !time.is_zero() {
            tokio::time::sleep(time).await;
        }
        let incomplete = self.world().incomplete;
        Ok(self.enter("snapshot").locate(root).map(|(whole, root)| {
            let (mut tree, mut new_ids) = (Tree::default(), HashMap::new());
            for id in std::iter::once(root).chain(whole.below(root)) {
                let parent = whole[id].parent.and_then(|parent| new_ids.get(&parent).copied());
                let element = Element { parent, children: Vec::new(), ..whole[id].clone() };
                new_ids.insert(id, tree.push(element));
            }
            Arc::new(Snapshot { tree, incomplete, kept: None })
        }))
    }

    async fn unchanged_snapshot(&self, _: &NodeId) -> Result<Option<Arc<Snapshot>>> {
        Ok(None)
    }

    async fn element(&self, node: &NodeId) -> Result<Option<Element>> {
        Ok(self.enter("element").element(node).cloned())
    }

    async fn text_length(&self, node: &NodeId) -> Result<Option<usize>> {
        let world = self.world();
        let length = world.texts.get(node).map_or(0, |text| text.chars().count());
        Ok((!world.hides_lengths).then_some(length))
    }

    async fn text(&self, node: &NodeId, chars: Range<usize>) -> Result<Option<String>> {
        let mut world = self.enter("text");
        world.act("read", node);
        Ok(world
            .texts
            .get(node)
            .map(|text| text.chars().take(chars.end).skip(chars.start).collect()))
    }

    async fn drawn_text(&self, field: &Element) -> Result<Option<String>> {
        Ok(self.world().masks.get(&field.node).cloned())
    }

    async fn number(&self, node: &NodeId) -> Result<Option<f64>> {
        Ok(self.world().texts.get(node).and_then(|text| text.parse().ok()))
    }

    async fn selected_text(&self, _: &NodeId) -> Result<Option<Range<usize>>> {
        Ok(self.world().selected_text.clone())
    }

    async fn number_range(&self, _: &NodeId) -> Result<Option<NumberRange>> {
        Ok(Some(0.0..=100.0))
    }

    async fn number_step(&self, _: &NodeId) -> Result<Option<f64>> {
        Ok(Some(5.0))
    }

    async fn chosen_option(&self, _: &Element) -> Result<Option<String>> {
        Ok(None)
    }

    async fn hint(&self, node: &NodeId) -> Result<Option<String>> {
        Ok(self.world().hints.get(node).cloned())
    }

    async fn description(&self, node: &NodeId) -> Result<Option<String>> {
        self.hint(node).await
    }

    async fn perform(&self, _: &Permit, element: &Element, action: Action) -> Result<Answer> {
        let (call, deed) = match action {
            Action::Click if !element.traits.has_action => return Ok(Answer::Unsupported),
            Action::Click => ("click", "click"),
            Action::Select { .. } => ("select", "select"),
            Action::ToggleBranch => ("toggle_branch", "toggle"),
            Action::SetText(_) | Action::SetNumber(_) => ("set_text", "set"),
            Action::InsertText(_) => return Ok(Answer::Unsupported),
            Action::ScrollIntoView(_) => ("scroll_into_view", "scroll to"),
            Action::Focus => ("focus", "focus"),
            Action::CloseMenu => ("close_menu", "close"),
        };
        let mut world = self.enter(call);
        if action == Action::Focus && !world.gives_focus {
            return Ok(Answer::Unsupported);
        }
        let Some(now) = world.act(deed, &element.node) else { return Ok(Answer::Accepted) };
        match action {
            Action::Click => now.states.checked ^= now.role == Role::CheckBox || now.traits.toggles,
            Action::Select { .. } => now.states.selected = true,
            Action::ToggleBranch => now.states.expanded ^= true,
            Action::Focus => now.states.focused = true,
            Action::SetText(text) => _ = world.texts.insert(element.node.clone(), text),
            Action::SetNumber(number) => {
                world.texts.insert(element.node.clone(), number.to_string());
            }
            _ => {}
        }
        Ok(Answer::Accepted)
    }
}
