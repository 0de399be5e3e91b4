//! What the accessibility bus tells of GNOME's windows. The shell says where it draws something,
//! without saying whose it is. Each app names its frames, without knowing where they are.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use futures_util::future::join_all;
use serde::Serialize;
use tokio::time::timeout;
use zbus::{Connection, zvariant::Type};

use crate::{
    Rect, Result, Session,
    atspi::{self, CHILDREN, NAME, Question, ROLE, Reference as Node, STATES},
    bus::Bus,
    lock,
    windows::backend::IsSpared,
};

/// How long a listing waits for a new app, and for one that it has asked before.
const FIRST_TIMEOUT: Duration = Duration::from_secs(1);
const LATER_TIMEOUT: Duration = Duration::from_millis(250);
const MAX_FRAME_CHILDREN: usize = 8;
/// X11's ids never have this bit.
const FRAME_BIT: u32 = 1 << 31;

const ACTIVE: u64 = 1 << 1;
const ICONIFIED: u64 = 1 << 15;
const SHOWING: u64 = 1 << 25;
const VISIBLE: u64 = 1 << 30;

#[derive(Debug, Default)]
pub(super) struct Scene {
    /// Topmost first.
    pub(super) actors: Vec<Actor>,
    pub(super) frames: Vec<Frame>,
    /// Whether the overview or the lock screen stands in for the windows.
    pub(super) is_replaced: bool,
    /// Whether the shell does not say what it draws, as before GNOME 47.
    pub(super) is_undescribed: bool,
}

/// A window or a menu, as the shell draws it.
#[derive(Clone, Debug, Default)]
pub(super) struct Actor {
    pub(super) path: String,
    /// With its shadow. `None` if it is not shown.
    pub(super) buffer: Option<Rect>,
    pub(super) is_x11: bool,
}

/// A window, as its app sees it.
#[derive(Clone, Debug, Default)]
pub(super) struct Frame {
    pub(super) id: u64,
    pub(super) pid: u32,
    pub(super) title: String,
    /// Only its size is right.
    pub(super) rect: Rect,
    /// The box around its children, in the same terms.
    pub(super) contents: Option<Rect>,
    pub(super) is_active: bool,
    node: Node,
}

#[derive(Debug)]
pub(super) struct Accessibility {
    bus: Bus,
    shell_pid: Option<u32>,
    known: Mutex<Known>,
}

#[derive(Clone, Debug, Default)]
struct Known {
    /// The shell's groups of windows and of menus, once looked for. An older shell has none.
    groups: Option<Vec<Node>>,
    roots: Vec<Node>,
    /// What each app last said, by its connection's name.
    apps: HashMap<String, App>,
}

#[derive(Clone, Debug, Default)]
struct App {
    pid: u32,
    frames: Vec<Frame>,
}

pub(super) fn is_frame_id(id: u64) -> bool {
    id & u64::from(FRAME_BIT) != 0
}

impl Accessibility {
    pub(super) fn connect(session: &Session, session_bus: &Bus, limit: Duration) -> Result<Self> {
        let address = match session.accessibility_bus_address() {
            Some(address) => address.to_owned(),
            None => session_bus.run(|bus| async move { atspi::address(&bus).await })?,
        };
        let bus = Bus::connect(address, "GNOME's accessibility bus", limit)?;
        Ok(Self { bus, shell_pid: session.compositor_pid(), known: Mutex::default() })
    }

    pub(super) fn scene(&self, is_spared: IsSpared) -> Result<Scene> {
        let (known, shell_pid) = (lock(&self.known).clone(), self.shell_pid);
        let (scene, known) = self.bus.run(|bus| read_scene(bus, known, shell_pid, is_spared))?;
        *lock(&self.known) = known;
        Ok(scene)
    }

    /// Whether the app says now that this frame of the last scene has the keyboard.
    pub(super) fn is_active(&self, id: u64) -> Result<bool> {
        let frame = lock(&self.known)
            .apps
            .values()
            .flat_map(|app| &app.frames)
            .find(|it| it.id == id)
            .cloned();
        let Some(Frame { node, .. }) = frame else { return Ok(false) };
        self.bus.run(|bus| async move {
            Ok(ask(&bus, &node, STATES).await.is_ok_and(|it| it & ACTIVE != 0))
        })
    }
}

async fn read_scene(
    bus: Connection,
    known: Known,
    shell_pid: Option<u32>,
    is_spared: IsSpared,
) -> zbus::Result<(Scene, Known)> {
    let roots = atspi::roots_keeping(&bus, &known.roots).await?;
    let is_skipped = |pid| Some(pid) == shell_pid || is_spared(pid);
    let apps = roots.iter().map(|root| read_app(&bus, root, known.apps.get(&root.0), &is_skipped));
    let apps = join_all(apps.collect::<Vec<_>>()).await;
    let apps: Vec<_> =
        roots.into_iter().zip(apps).filter_map(|(root, app)| Some((root, app?))).collect();

    let groups = match apps.iter().find(|(_, app)| Some(app.pid) == shell_pid) {
        Some((shell, _)) if known.groups.is_none() => Some(find_groups(&bus, shell).await?),
        _ => known.groups,
    };
    let mut scene =
        Scene { is_undescribed: groups.as_ref().is_none_or(Vec::is_empty), ..Scene::default() };
    for group in groups.iter().flatten() {
        let (states, nodes) =
            tokio::try_join!(ask(&bus, group, STATES), ask(&bus, group, CHILDREN))?;
        let actors =
            join_all(nodes.iter().map(|node| read_actor(&bus, node)).collect::<Vec<_>>()).await;
        scene.actors.extend(actors.into_iter().flatten());
        scene.is_replaced |= states & SHOWING == 0;
    }
    scene.actors.reverse();
    scene.frames = apps.iter().flat_map(|(_, app)| app.frames.clone()).collect();
    let roots = apps.iter().map(|(root, _)| root.clone()).collect();
    let apps = apps.into_iter().map(|(root, app)| (root.0, app)).collect();
    Ok((scene, Known { groups, roots, apps }))
}

/// An app that is not asked, or does not answer, keeps the frames that it had, but not the keyboard.
async fn read_app(
    bus: &Connection,
    root: &Node,
    known: Option<&App>,
    is_skipped: &impl Fn(u32) -> bool,
) -> Option<App> {
    let (mut app, limit) = match known {
        Some(app) => (app.clone(), LATER_TIMEOUT),
        None => {
            let pid = atspi::pid_of(bus, &root.0).await?;
            (App { pid, frames: Vec::new() }, FIRST_TIMEOUT)
        }
    };
    if is_skipped(app.pid) {
        app.frames.iter_mut().for_each(|frame| frame.is_active = false);
        return Some(app);
    }
    let read = async {
        // That one draws the title bars of X11 windows, as frames of its own.
        if ask(bus, root, NAME).await? == "mutter-x11-frames" {
            return Ok(Vec::new());
        }
        let frames =
            ask(bus, root, CHILDREN).await?.into_iter().map(|node| read_frame(bus, node, app.pid));
        zbus::Result::Ok(join_all(frames.collect::<Vec<_>>()).await.into_iter().flatten().collect())
    };
    match timeout(limit, read).await {
        Ok(frames) => app.frames = frames.unwrap_or_default(),
        Err(_) => app.frames.iter_mut().for_each(|frame| frame.is_active = false),
    }
    Some(app)
}

async fn read_frame(bus: &Connection, node: Node, pid: u32) -> Option<Frame> {
    let (role, title, states, rect, children) = tokio::try_join!(
        ask(bus, &node, ROLE),
        ask(bus, &node, NAME),
        ask(bus, &node, STATES),
        ask(bus, &node, atspi::extents(true)),
        ask(bus, &node, CHILDREN)
    )
    .ok()?;
    if atspi::is_popup(role, &title) || states & (SHOWING | VISIBLE | ICONIFIED) == 0 {
        return None;
    }
    let parts =
        children.iter().take(MAX_FRAME_CHILDREN).map(|child| ask(bus, child, atspi::extents(true)));
    let parts = join_all(parts.collect::<Vec<_>>()).await.into_iter().flatten();
    let contents =
        parts.filter(|&it| it.w > 1 && rect.intersect(it) == Some(it)).reduce(Rect::union);
    Some(Frame {
        id: id_of(&node),
        pid,
        title,
        rect,
        contents,
        is_active: states & ACTIVE != 0,
        node,
    })
}

/// FNV-1a, which unlike the standard hasher is the same in every program.
fn id_of((connection, path): &Node) -> u64 {
    let bytes = connection.bytes().chain(path.bytes());
    let hash = bytes
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash | FRAME_BIT).into()
}

/// They are children of the first group on the shell's stage.
async fn find_groups(bus: &Connection, shell: &Node) -> zbus::Result<Vec<Node>> {
    let mut level = vec![shell.clone()];
    for _ in 0..3 {
        let below =
            join_all(level.iter().map(|node| ask(bus, node, CHILDREN)).collect::<Vec<_>>()).await;
        level = below.into_iter().flatten().flatten().collect();
    }
    let names = join_all(level.iter().map(|node| ask(bus, node, NAME)).collect::<Vec<_>>()).await;
    let is_group = |name: &zbus::Result<String>| {
        matches!(name.as_deref(), Ok("Window group" | "Top window group"))
    };
    Ok(level
        .into_iter()
        .zip(names)
        .filter(|(_, name)| is_group(name))
        .map(|(node, _)| node)
        .collect())
}

async fn read_actor(bus: &Connection, node: &Node) -> Option<Actor> {
    let (name, states, rect) = tokio::try_join!(
        ask(bus, node, NAME),
        ask(bus, node, STATES),
        ask(bus, node, atspi::extents(true))
    )
    .ok()?;
    let buffer = (states & SHOWING != 0 && rect.w > 0).then_some(rect);
    let is_x11 = name == "X11 window";
    (is_x11 || name == "Wayland window").then(|| Actor { path: node.1.to_string(), buffer, is_x11 })
}

async fn ask<Answer>(
    bus: &Connection,
    (service, path): &Node,
    question: Question<impl Serialize + Type, Answer>,
) -> zbus::Result<Answer> {
    question.ask(bus, service, path).await
}
