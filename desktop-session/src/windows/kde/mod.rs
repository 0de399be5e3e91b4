//! Windows on KDE's Wayland session, from a script that KWin runs for us.

mod script;

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde::Deserialize;

use self::script::Script;
use super::{
    backend::{Backend, OnChange},
    stack::{Request, Role, Stack, edges, parse},
    x11::X11,
    xwayland::{Xwayland, common_pid},
};
use crate::{
    Error, ErrorKind, Modifiers, Output, Placement, Rect, Result, Session, Window, WindowChange,
    WindowId,
    bus::{Bus, Object, call, is_locked},
    lock,
};

/// It is there only while the key map has several layouts.
const LAYOUTS: Object<'_> = ("org.kde.KWin", "/Layouts", "org.kde.KeyboardLayouts");
const SERVER: &str = "KWin";

pub(super) struct Kde {
    session: Session,
    timeout: Duration,
    on_change: Option<OnChange>,
    /// Made again after a failure, since a script that missed an answer asks no more.
    link: Mutex<Option<Arc<Link>>>,
    xwayland: Xwayland,
}

/// A connection of its own for each script tells its calls from an earlier one's.
struct Link {
    bus: Bus,
    script: Script,
}

#[derive(Deserialize)]
struct Screen {
    name: String,
    #[serde(with = "edges")]
    rect: Rect,
    scale: f64,
}

impl Kde {
    /// `None` without a session bus, and on KWin 5.
    pub(super) fn connect(session: &Session, timeout: Duration) -> Result<Option<Self>> {
        let (session, link, xwayland) =
            (session.clone(), None.into(), Xwayland::new(session, timeout));
        let kde = Self { session, timeout, on_change: None, link, xwayland };
        Ok(kde.link()?.map(|_| kde))
    }

    fn link(&self) -> Result<Option<Arc<Link>>> {
        let mut link = lock(&self.link);
        if let (None, Some(address)) = (&*link, self.session.bus_address()) {
            let bus = Bus::connect(address, SERVER, self.timeout)?;
            let folder = self.session.runtime_dir().map_or_else(std::env::temp_dir, Into::into);
            let script = Script::load(&bus, &folder, self.on_change.clone())?;
            *link = script.map(|script| Arc::new(Link { bus, script }));
        }
        Ok(link.clone())
    }

    fn unlink(&self) {
        *lock(&self.link) = None;
    }

    /// The script's answer, and whether the screen is locked.
    fn ask(&self, request: Request) -> Result<(String, bool)> {
        let link =
            self.link()?.ok_or_else(|| Error::new(ErrorKind::NoDesktop, "KWin was replaced"))?;
        let script = link.script.clone();
        let asked = link.bus.run(|bus| async move {
            let (answer, locked) = tokio::join!(script.ask(request.to_json()), is_locked(&bus));
            Ok((answer?, locked))
        });
        asked.inspect_err(|_| self.unlink())
    }

    fn stack(&self, point: Option<[i32; 2]>) -> Result<Stack> {
        let (answer, is_locked) = self.ask(Request::List { point })?;
        let mut stack: Stack = parse(&answer)?;
        stack.surfaces.retain(|surface| !is_locked || surface.role != Role::Shell);
        Ok(Stack { grabbed: stack.grabbed || is_locked, ..stack })
    }

    /// KWin believes what an X11 window says of its process, so the X server is asked instead.
    fn with_true_pids(&self, mut stack: Stack) -> Stack {
        let mut x11_windows = None;
        for surface in stack.surfaces.iter_mut().filter(|it| it.claims_pid) {
            let all = x11_windows
                .get_or_insert_with(|| self.xwayland.ask(X11::windows).unwrap_or_default());
            let titled = || all.iter().filter(|it| it.title.trim() == surface.title.trim());
            surface.pid = common_pid(titled())
                .or_else(|| common_pid(titled().filter(|it| it.rect == surface.rect)));
        }
        stack
    }
}

impl Backend for Kde {
    fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.with_true_pids(self.stack(None)?).windows())
    }

    fn outputs(&self) -> Result<Vec<Output>> {
        let screens: Vec<Screen> = parse(&self.ask(Request::Outputs)?.0)?;
        let output = |Screen { name, rect, scale }| Output { name, rect, scale };
        Ok(screens.into_iter().map(output).collect())
    }

    fn activate(&self, WindowId(id): WindowId) -> Result<()> {
        parse(&self.ask(Request::Activate { id })?.0)
    }

    fn change(&self, window: WindowId, change: WindowChange) -> Result<()> {
        parse(&self.ask(Request::change(window, change))?.0)
    }

    fn watch(&mut self, on_change: OnChange) -> Result<()> {
        self.on_change = Some(on_change);
        self.unlink();
        self.link().map(drop)
    }

    fn has_keyboard(&self, window: WindowId) -> Result<bool> {
        Ok(self.stack(None)?.has_keyboard(window))
    }

    /// KWin tells Wayland clients only while they have the focus, but tells Xwayland at all times.
    fn modifiers(&self) -> Result<Option<Modifiers>> {
        Ok(self.xwayland.ask(X11::modifiers).ok().flatten())
    }

    fn pointer(&self) -> Result<Option<(i32, i32)>> {
        parse(&self.ask(Request::Pointer)?.0)
    }

    fn keyboard_layout(&self) -> Result<Option<usize>> {
        let Some(link) = self.link()? else { return Ok(None) };
        let ask = |bus| async move { Ok(call::<u32>(&bus, LAYOUTS, "getLayout", &()).await.ok()) };
        Ok(link.bus.run(ask)?.map(|layout| layout as usize))
    }

    fn window_at(&self, x: i32, y: i32) -> Result<Option<WindowId>> {
        Ok(self.stack(Some([x, y]))?.window_hit())
    }

    fn popup_owner_at(&self, x: i32, y: i32) -> Result<Option<u32>> {
        Ok(self.with_true_pids(self.stack(Some([x, y]))?).popup_owner_hit())
    }

    fn placement(&self, window: WindowId) -> Result<Option<Placement>> {
        self.stack(None)?.placement(window)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.script.unload(&self.bus);
    }
}
