//! An icon in the desktop's panel, with a menu and notifications.

use std::ffi::OsString;

use aipm_client::Result;
use tokio::sync::mpsc::UnboundedSender;

/// Names a menu item or a notification. It is never 0, and means the same while the tray runs.
pub(crate) type ItemId = u16;

/// An icon is this many pixels wide and high.
pub(crate) const ICON_SIZE: usize = 32;

/// All text is shown as it is, never as markup or with a mnemonic.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TrayView {
    /// Alpha, red, green and blue, not premultiplied, in rows from the top.
    pub(crate) icon: Vec<[u8; 4]>,
    pub(crate) tooltip: &'static str,
    pub(crate) menu: Vec<MenuItem>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct MenuItem {
    pub(crate) id: ItemId,
    pub(crate) label: String,
    pub(crate) kind: ItemKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ItemKind {
    Command,
    Check(bool),
    /// It cannot be chosen.
    Caption,
    Separator,
    Submenu(Vec<MenuItem>),
}

#[derive(Debug)]
pub(crate) struct Notice {
    pub(crate) summary: String,
    pub(crate) body: String,
    /// What a click on it chooses.
    pub(crate) item: Option<ItemId>,
    /// Not every desktop shows them.
    #[cfg_attr(windows, expect(dead_code, reason = "its notifications have none"))]
    pub(crate) buttons: Vec<(&'static str, ItemId)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum IconUse {
    Shown,
    /// It is shown only on a system whose notices come from an icon.
    ForNotices,
}

/// Dropping it takes the icon away.
pub(crate) trait Tray {
    async fn show(&mut self, view: TrayView) -> Result<()>;

    /// Replaces the notice before it, if that is still shown.
    async fn notify(&mut self, notice: Notice) -> Result<()>;

    /// Takes the last notice off the screen, where it would otherwise stay.
    async fn withdraw_notice(&mut self) {}

    /// Why the icon cannot be seen for now. It appears when that changes.
    fn hindrance(&self) -> Option<&'static str>;

    /// Returns when the person has logged out, on a system that does not end the process then.
    async fn desktop_ended(&self) {
        std::future::pending().await
    }
}

pub(crate) trait Trays {
    /// `chosen` gets what the menu or a notice is clicked for.
    async fn open_tray(
        view: TrayView,
        icon: IconUse,
        chosen: UnboundedSender<ItemId>,
    ) -> Result<impl Tray>;

    /// Sets whether this command starts when this user logs in, and says where that is kept.
    fn start_tray_at_login(command: &[OsString], on: bool) -> Result<String>;
}
