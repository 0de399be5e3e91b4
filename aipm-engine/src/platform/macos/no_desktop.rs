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
use crate::platform::clipboard::{Clipboard, ClipboardLoan, OfferCheck};
use crate::platform::input::{Input, InputDevice};
use crate::platform::launcher::{Document, InstalledApp, Launcher, StartedApp};
use crate::platform::windows::{Existence, Window, WindowChange, WindowSystem};
use crate::platform::{
    Dialog, Dialogs, IconUse, ItemId, Notice, Notification, Notifications, OpenDialog, Os, Permit,
    Pressed, Tray, TrayView, Trays,
};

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

/// Implements a trait with async methods that all give one error, and any others as they are written.
macro_rules! refuse {
    ($name:ident with $error:ident { $($method:ident($($arg:tt)*) -> $output:ty;)* } $($other:tt)*) => {
        #[async_trait]
        impl $name for NoDesktop {
            $(async fn $method(&self, $($arg)*) -> Result<$output> { Err($error()) })*
            $($other)*
        }
    };
}

refuse! {
    WindowSystem with no_desktop {
        name() -> &'static str;
        list() -> Option<Vec<Window>>;
        existence(_: Hwnd) -> Existence;
        displays() -> Vec<Display>;
        window_at(_: Point) -> Option<Hwnd>;
        popup_owner_at(_: Point) -> Option<Pid>;
        has_keyboard(_: Hwnd) -> bool;
        activate(_: &Permit, _: Hwnd) -> ();
        change(_: &Permit, _: Hwnd, _: WindowChange) -> ();
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }
}

refuse! {
    Accessibility with no_desktop {
        name() -> &'static str;
        enable() -> ();
        follow_windows() -> ();
        roots() -> Vec<NodeId>;
        app(_: &NodeId) -> Option<Arc<dyn AccessibleApp>>;
    }

    fn inaccessible(&self, _: &Window) -> Error {
        no_desktop()
    }
}

refuse!(Input with unsupported {
    name() -> &'static str;
    acquire(_: &Permit, _: Hwnd) -> Box<dyn InputDevice>;
});

refuse!(Clipboard with unsupported {
    read(_: &Permit, _: OfferCheck) -> Option<String>;
    write(_: &Permit, _: String) -> ();
    lend(_: &Permit, _: String) -> Box<dyn ClipboardLoan>;
});

refuse!(Launcher with no_desktop {
    installed() -> Vec<InstalledApp>;
    start(_: &Permit, _: &InstalledApp, _: Option<&Document>) -> Box<dyn StartedApp>;
});

refuse!(Notifications with no_desktop { listen() -> BoxStream<'static, Notification>; });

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
    async fn open_tray(_: TrayView, _: IconUse, _: UnboundedSender<ItemId>) -> Result<impl Tray> {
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
