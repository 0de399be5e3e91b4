//! Windows, processes and input in memory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use aipm_client::{Hwnd, Pid, Point, Rect, Result, api};
use async_trait::async_trait;
use tokio::sync::watch;

use super::world::World;
use crate::model::{Chord, Key, Role};
use crate::platform::input::{Input, InputDevice, Press, Wheel};
use crate::platform::shared::no_terminals::NoTerminals;
use crate::platform::system::{Machine, Platform};
use crate::platform::windows::{Existence, Window, WindowChange, WindowSystem};
use crate::platform::{Owner, Permit, PermitIssuer, Process, Processes, Usage};
use crate::util::lock;

type Change = Box<dyn FnOnce(&mut World) + Send>;

/// Clones share one world.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    world: Arc<Mutex<World>>,
    scheduled: Arc<Mutex<Vec<(&'static str, Change)>>>,
    pub(super) app_changed: watch::Sender<u64>,
    windows_changed: watch::Sender<()>,
    /// Set in a clone that stands for another app than the usual one.
    pub(super) other_app: Option<Owner>,
}

impl std::fmt::Debug for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.world.fmt(f)
    }
}

impl Memory {
    pub(crate) fn platform(&self) -> (Platform, PermitIssuer) {
        let it = Arc::new(self.clone());
        let (machine, processes, windows) = (it.clone(), it.clone(), it.clone());
        let (accessibility, clipboard, launcher) = (it.clone(), it.clone(), it.clone());
        let platform = Platform {
            machine,
            processes,
            windows,
            accessibility,
            clipboard,
            launcher,
            notifications: it.clone(),
            terminals: Arc::new(NoTerminals::default()),
            input: it,
        };
        (platform, PermitIssuer::new())
    }

    pub(crate) fn world(&self) -> MutexGuard<'_, World> {
        lock(&self.world)
    }

    /// Changes the world, and sends the events that a desktop would.
    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        let outcome = change(&mut self.world());
        self.app_changed.send_modify(|count| *count += 1);
        self.windows_changed.send_replace(());
        outcome
    }

    /// Forces a race: changes the world just before the next platform call of this name.
    pub(crate) fn before(
        &self,
        call: &'static str,
        change: impl FnOnce(&mut World) + Send + 'static,
    ) {
        lock(&self.scheduled).push((call, Box::new(change)));
    }

    /// The world as a platform call finds it.
    pub(super) fn enter(&self, call: &str) -> MutexGuard<'_, World> {
        let due = lock(&self.scheduled).extract_if(.., |(name, _)| *name == call).next();
        if let Some((_, change)) = due {
            self.change(change);
        }
        self.world()
    }
}

#[async_trait]
impl WindowSystem for Memory {
    async fn name(&self) -> Result<&'static str> {
        Ok("memory")
    }

    async fn list(&self) -> Result<Option<Vec<Window>>> {
        Ok(Some(self.enter("list").windows.clone()))
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.windows_changed.subscribe()
    }

    async fn existence(&self, window: Hwnd) -> Result<Existence> {
        Ok(self.world().unlisted.get(&window).copied().unwrap_or(Existence::Gone))
    }

    async fn displays(&self) -> Result<Vec<api::Display>> {
        Ok(Vec::new())
    }

    async fn window_at(&self, point: Point) -> Result<Option<Hwnd>> {
        // A window's frame reaches up to the top of the screen.
        let framed = |rect: Rect| Rect { y: 0, h: rect.h.saturating_add_signed(rect.y), ..rect };
        let holds = |it: &&Window| it.rect.is_some_and(|rect| framed(rect).contains(point));
        Ok(self.enter("window_at").windows.iter().find(holds).map(|window| window.hwnd))
    }

    async fn popup_owner_at(&self, _: Point) -> Result<Option<Pid>> {
        Ok(None)
    }

    async fn has_keyboard(&self, window: Hwnd) -> Result<bool> {
        Ok(self.enter("has_keyboard").windows.iter().any(|it| it.hwnd == window && it.focused))
    }

    async fn activate(&self, _: &Permit, window: Hwnd) -> Result<()> {
        let mut world = self.enter("activate");
        if !world.ignores_actions {
            world.windows.iter_mut().for_each(|it| it.focused = it.hwnd == window);
        }
        Ok(())
    }

    async fn change(&self, _: &Permit, hwnd: Hwnd, change: WindowChange) -> Result<()> {
        let mut world = self.enter("change");
        world.log.push(format!("{change:?}"));
        let obeys = !world.ignores_actions;
        let Some(it) = world.windows.iter_mut().find(|it| obeys && it.hwnd == hwnd) else {
            return Ok(());
        };
        match change {
            WindowChange::Close => world.close(hwnd),
            WindowChange::Minimize => it.minimized = true,
            WindowChange::Maximize => (it.minimized, it.maximized) = (false, true),
            WindowChange::Restore => (it.minimized, it.maximized) = (false, false),
            WindowChange::Move(rect) => it.rect = Some(rect),
        }
        Ok(())
    }
}

#[async_trait]
impl Input for Memory {
    async fn name(&self) -> Result<&'static str> {
        Ok("memory")
    }

    async fn acquire(&self, _: &Permit, _: Hwnd) -> Result<Box<dyn InputDevice>> {
        Ok(Box::new(self.clone()))
    }
}

#[async_trait]
impl InputDevice for Memory {
    fn is_new(&self) -> bool {
        false
    }

    async fn press(&self, chords: Vec<Chord>) -> Result<()> {
        let mut world = self.enter("press");
        let field = world.elements().find(|it| it.states.focused).map(|it| it.node.clone());
        let Some(field) = field.filter(|field| world.act("type in", field).is_some()) else {
            return Ok(());
        };
        let text = world.texts.entry(field).or_default();
        for chord in chords {
            match chord.key {
                _ if chord == Chord::SELECT_ALL => text.clear(),
                Key::Char(c) => text.push(c),
                _ => {}
            }
        }
        Ok(())
    }

    async fn click(&self, point: Point, press: Press) -> Result<()> {
        let mut world = self.enter("real click");
        if press != Press::default() {
            world.log.push(format!("{press:?}"));
        }
        if let Some(element) = world.node_at(point).and_then(|it| world.act("press", &it)) {
            element.states.checked ^= element.role == Role::CheckBox;
            element.states.selected |= element.traits.selectable;
            element.states.focused = true;
        }
        Ok(())
    }

    async fn hover(&self, point: Point) -> Result<()> {
        self.enter("hover").log.push(format!("hover at {}", point.y));
        Ok(())
    }

    async fn turn_wheel(&self, _: Point, wheel: Wheel, notches: u32) -> Result<()> {
        self.enter("turn_wheel").log.push(format!("wheel {wheel:?} by {notches}"));
        Ok(())
    }

    async fn drag(&self, from: Point, to: Point, _: u32, hold: Duration) -> Result<()> {
        tokio::time::sleep(hold).await;
        self.enter("drag").log.push(format!("drag from {} to {}", from.y, to.y));
        Ok(())
    }
}

#[async_trait]
impl Processes for Memory {
    fn all(&self) -> Result<Vec<Process>> {
        Ok(self.world().processes.clone())
    }

    fn among(&self, pids: &[Pid]) -> Result<Vec<Process>> {
        Ok(self
            .enter("among")
            .processes
            .clone()
            .into_iter()
            .filter(|it| pids.contains(&it.pid))
            .collect())
    }

    fn pids(&self) -> Result<Vec<Pid>> {
        Ok(self.all()?.iter().map(|it| it.pid).collect())
    }

    fn usage(&self, _: &[Pid]) -> Result<HashMap<Pid, Usage>> {
        Ok(HashMap::new())
    }

    fn owner(&self, _: Pid) -> Option<Owner> {
        Some(World::owner())
    }

    fn parent(&self, pid: Pid) -> Option<Pid> {
        self.world().parents.get(&pid).copied()
    }

    fn writer_below(&self, path: &Path) -> Option<(Pid, PathBuf)> {
        self.world().writers.iter().find(|(_, file)| file.starts_with(path)).cloned()
    }

    async fn exit_of(&self, _: Pid) {
        drop(self.enter("exit_of"));
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

#[async_trait]
impl Machine for Memory {
    async fn status(&self) -> api::System {
        api::System::default()
    }
}
