//! Windows on GNOME's Wayland session: from our shell extension, or else as far as accessibility
//! and Xwayland tell.

mod accessibility;
mod extension;
mod monitors;
mod pairing;
mod seat;
mod services;
mod settings;

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::{StreamExt, stream::select};
use serde::de::DeserializeOwned;
use zbus::{MatchRule, MessageStream, message::Type};

pub use self::extension::GnomeExtension;
use self::{accessibility::Accessibility, pairing::Pairs};
use super::{
    backend::{Backend, IsSpared, OnChange},
    stack::{Request, Stack, parse},
    x11::X11,
    xwayland::Xwayland,
};
use crate::{
    Error, ErrorKind, Modifiers, Output, Placement, Result, Session, Window, WindowChange,
    WindowId,
    bus::{Bus, DAEMON, call, if_served},
    lock,
};

const SERVER: &str = "GNOME Shell";

pub(super) struct Gnome {
    is_spared: IsSpared,
    session: Session,
    timeout: Duration,
    bus: Bus,
    lacks_extension: AtomicBool,
    accessibility: Mutex<Option<Arc<Accessibility>>>,
    pairs: Mutex<Pairs>,
    xwayland: Xwayland,
}

impl Gnome {
    pub(super) fn connect(session: &Session, timeout: Duration) -> Result<Self> {
        Ok(Self {
            bus: Bus::of(session, SERVER, timeout)?,
            xwayland: Xwayland::new(session, timeout),
            session: session.clone(),
            timeout,
            is_spared: Arc::new(|_| false),
            lacks_extension: false.into(),
            accessibility: None.into(),
            pairs: Mutex::default(),
        })
    }

    /// `None` without the extension.
    fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<Option<T>> {
        let answer: Option<String> = self.bus.run(|bus| async move {
            if_served(call(&bus, extension::OBJECT, "Ask", &request.to_json()).await)
        })?;
        self.lacks_extension.store(answer.is_none(), Ordering::Relaxed);
        answer.as_deref().map(parse).transpose()
    }

    fn stack(&self, point: Option<[i32; 2]>) -> Result<Stack> {
        if let Some(mut stack) = self.ask(Request::List { point })? {
            if let Some(shell) = self.session.compositor_pid() {
                services::name_owners(&mut stack, shell, &self.bus)?;
            }
            return Ok(stack);
        }
        let scene = self.accessibility()?.scene(self.is_spared.clone())?;
        let has_x11_windows = match scene.is_undescribed {
            true => self.xwayland.is_running(),
            false => scene.actors.iter().any(|actor| actor.is_x11),
        };
        let x11_windows = match has_x11_windows {
            true => self.xwayland.ask(X11::windows).unwrap_or_default(),
            false => Vec::new(),
        };
        let mut stack = lock(&self.pairs).stack(scene, x11_windows, point);
        // Without a keyboard no app is told that it has the focus, and the topmost would get one.
        if !stack.surfaces.iter().any(|it| it.focused)
            && let Some(topmost) = stack.surfaces.iter_mut().find(|it| !it.hidden)
        {
            topmost.focused = seat::has_keyboard(&self.session) == Some(false);
        }
        Ok(stack)
    }

    fn accessibility(&self) -> Result<Arc<Accessibility>> {
        let mut kept = lock(&self.accessibility);
        let connect =
            || Accessibility::connect(&self.session, &self.bus, self.timeout).map(Arc::new);
        let accessibility = kept.take().map_or_else(connect, Ok)?;
        Ok(kept.insert(accessibility).clone())
    }

    /// Without the extension, only an X11 window can be asked for anything.
    fn command(
        &self,
        window: WindowId,
        request: Request,
        on_x11: impl Fn(&X11) -> Result<()>,
    ) -> Result<()> {
        if self.ask::<()>(request)?.is_some() {
            return Ok(());
        } else if !accessibility::is_frame_id(window.0) {
            return self.xwayland.ask(on_x11);
        } else if matches!(request, Request::Activate { .. }) && self.has_keyboard(window)? {
            return Ok(());
        }
        let state = GnomeExtension::state(&self.session).ok().filter(|it| !it.needs_install());
        let why = state.and_then(GnomeExtension::hindrance).unwrap_or("`aipm setup` offers one");
        let message =
            format!("GNOME lets only a shell extension raise, move or close a window: {why}");
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}

impl Backend for Gnome {
    fn windows(&self) -> Result<Vec<Window>> {
        Ok(self.stack(None)?.windows())
    }

    fn spare_apps(&mut self, is_spared: IsSpared) {
        self.is_spared = is_spared;
    }

    fn is_partial(&self) -> bool {
        self.lacks_extension.load(Ordering::Relaxed)
    }

    fn outputs(&self) -> Result<Vec<Output>> {
        self.bus.run(monitors::outputs)
    }

    fn activate(&self, window: WindowId) -> Result<()> {
        self.command(window, Request::Activate { id: window.0 }, |x11| x11.activate(window))
    }

    fn change(&self, window: WindowId, change: WindowChange) -> Result<()> {
        self.command(window, Request::change(window, change), |x11| x11.change(window, change))
    }

    fn watch(&mut self, on_change: OnChange) -> Result<()> {
        self.bus.run(|bus| async move {
            let (name, signal) =
                (extension::OBJECT.0, || MatchRule::builder().msg_type(Type::Signal));
            let changed = signal().interface(name)?.build();
            let came_or_went = signal().interface(DAEMON.2)?.member("NameOwnerChanged")?;
            let came_or_went = came_or_went.add_arg(name)?.build();
            let mut signals = select(
                MessageStream::for_match_rule(changed, &bus, None).await?,
                MessageStream::for_match_rule(came_or_went, &bus, None).await?,
            );
            tokio::spawn(async move {
                while let Some(Ok(_)) = signals.next().await {
                    on_change();
                }
                on_change();
            });
            Ok(())
        })
    }

    fn modifiers(&self) -> Result<Option<Modifiers>> {
        Ok(self.ask(Request::Modifiers)?.map(Modifiers::from_mask))
    }

    fn pointer(&self) -> Result<Option<(i32, i32)>> {
        Ok(self.ask(Request::Pointer)?.flatten())
    }

    fn keyboard_layout(&self) -> Result<Option<usize>> {
        self.ask(Request::Layout)?.map_or_else(|| settings::keyboard_layout(&self.session), Ok)
    }

    fn has_keyboard(&self, window: WindowId) -> Result<bool> {
        match self.ask::<Stack>(Request::List { point: None })? {
            Some(stack) => Ok(stack.has_keyboard(window)),
            // Asking the one app is quicker, and waits for it if it is busy.
            None if self.accessibility()?.is_active(window.0)? => Ok(true),
            None => Ok(self.stack(None)?.has_keyboard(window)),
        }
    }

    fn window_at(&self, x: i32, y: i32) -> Result<Option<WindowId>> {
        Ok(self.stack(Some([x, y]))?.window_hit())
    }

    fn popup_owner_at(&self, x: i32, y: i32) -> Result<Option<u32>> {
        Ok(self.stack(Some([x, y]))?.popup_owner_hit())
    }

    fn placement(&self, window: WindowId) -> Result<Option<Placement>> {
        self.stack(None)?.placement(window)
    }
}
