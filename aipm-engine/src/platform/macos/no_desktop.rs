//! All that needs a desktop, which the engine cannot reach on this system.

use std::convert::Infallible;
use std::ffi::OsString;
use std::sync::Arc;

use aipm_client::api::Display;
use aipm_client::{Error, ErrorKind, Hwnd, Pid, Point, Result};
use async_trait::async_trait;
use futures_util::stream::BoxStream;
use tokio::sync::{mpsc::UnboundedSender, watch};

use crate::model::NodeId;
use crate::platform::accessibility::{Accessibility, AccessibleApp};
use crate::platform::clipboard::{Clipboard, OfferCheck};
use crate::platform::dialog::{Dialog, Dialogs, OpenDialog, Pressed};
use crate::platform::input::{Input, InputDevice};
use crate::platform::launcher::{Document, InstalledApp, Launcher, StartedApp};
use crate::platform::notifications::{Notification, Notifications};
use crate::platform::permit::Permit;
use crate::platform::processes::Owner;
use crate::platform::system::Os;
use crate::platform::tray::{ItemId, Notice, Tray, TrayView, Trays};
use crate::platform::windows::{Existence, Window, WindowChange, WindowSystem};

#[derive(Debug, Default)]
pub(super) struct NoDesktop(watch::Sender<()>);

fn refusal(kind: ErrorKind) -> Error {
    Error::new(kind, "aipm has no desktop support on this system: no windows, controls or input")
        .with_next_action("Processes, files, system status and notes work without it.")
}

fn no_desktop() -> Error {
    refusal(ErrorKind::NoDesktop)
}

fn unsupported() -> Error {
    refusal(ErrorKind::Unsupported)
}

#[async_trait]
impl WindowSystem for NoDesktop {
    async fn name(&self) -> Result<&'static str> {
        Err(no_desktop())
    }

    async fn list(&self) -> Result<Option<Vec<Window>>> {
        Err(no_desktop())
    }

    async fn existence(&self, _: Hwnd) -> Result<Existence> {
        Err(no_desktop())
    }

    async fn displays(&self) -> Result<Vec<Display>> {
        Err(no_desktop())
    }

    async fn window_at(&self, _: Point) -> Result<Option<Hwnd>> {
        Err(no_desktop())
    }

    async fn popup_owner_at(&self, _: Point) -> Result<Option<Pid>> {
        Err(no_desktop())
    }

    async fn has_keyboard(&self, _: Hwnd) -> Result<bool> {
        Err(no_desktop())
    }

    async fn activate(&self, _: &Permit, _: Hwnd) -> Result<()> {
        Err(no_desktop())
    }

    async fn change(&self, _: &Permit, _: Hwnd, _: WindowChange) -> Result<()> {
        Err(no_desktop())
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }
}

#[async_trait]
impl Accessibility for NoDesktop {
    async fn name(&self) -> Result<&'static str> {
        Err(no_desktop())
    }

    async fn enable(&self) -> Result<()> {
        Err(no_desktop())
    }

    async fn follow_windows(&self) -> Result<()> {
        Err(no_desktop())
    }

    async fn roots(&self) -> Result<Vec<NodeId>> {
        Err(no_desktop())
    }

    async fn app(&self, _: &NodeId) -> Result<Option<Arc<dyn AccessibleApp>>> {
        Err(no_desktop())
    }

    fn needs_restart(&self, _: &Owner) -> bool {
        false
    }

    fn inaccessible(&self, _: &Window) -> Error {
        no_desktop()
    }
}

#[async_trait]
impl Input for NoDesktop {
    async fn name(&self) -> Result<&'static str> {
        Err(unsupported())
    }

    async fn acquire(&self, _: &Permit, _: Hwnd) -> Result<Box<dyn InputDevice>> {
        Err(unsupported())
    }
}

#[async_trait]
impl Clipboard for NoDesktop {
    async fn read(&self, _: &Permit, _: OfferCheck) -> Result<Option<String>> {
        Err(unsupported())
    }

    async fn write(&self, _: &Permit, _: String) -> Result<()> {
        Err(unsupported())
    }

    async fn lend(&self, _: &Permit, _: String) -> Result<Box<dyn Send + Sync>> {
        Err(unsupported())
    }
}

#[async_trait]
impl Launcher for NoDesktop {
    async fn installed(&self) -> Result<Vec<InstalledApp>> {
        Err(no_desktop())
    }

    async fn start(
        &self,
        _: &Permit,
        _: &InstalledApp,
        _: Option<&Document>,
    ) -> Result<Box<dyn StartedApp>> {
        Err(no_desktop())
    }
}

#[async_trait]
impl Notifications for NoDesktop {
    async fn listen(&self) -> Result<BoxStream<'static, Notification>> {
        Err(no_desktop())
    }
}

impl Dialogs for Os {
    fn open_dialog(_: &Dialog) -> Result<impl OpenDialog> {
        Err::<Infallible, _>(unsupported())
    }
}

impl OpenDialog for Infallible {
    fn next_press(&mut self) -> Option<Pressed> {
        match *self {}
    }

    fn say(&mut self, _: &str) {}
}

impl Trays for Os {
    async fn open_tray(_: TrayView, _: UnboundedSender<ItemId>) -> Result<impl Tray> {
        Err::<Infallible, _>(unsupported())
    }

    fn start_tray_at_login(_: &[OsString], _: bool) -> Result<String> {
        Err(unsupported())
    }
}

impl Tray for Infallible {
    async fn show(&mut self, _: TrayView) -> Result<()> {
        match *self {}
    }

    async fn notify(&mut self, _: Notice) -> Result<()> {
        match *self {}
    }

    fn hindrance(&self) -> Option<&'static str> {
        match *self {}
    }
}
