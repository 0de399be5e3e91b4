//! When the desktop's keyboard or pointer was last used. No source tells which key, or where.

mod gnome;
mod wayland;
mod x11;

pub(super) use self::x11::Counters;

use std::fmt::Debug;
use std::time::Instant;

use aipm_client::Result;
use desktop_session::{Session, WindowSystemKind};

/// Its calls block.
pub(super) trait LastUse: Debug + Send + Sync {
    /// Never later than it really was. `None` if no use is known.
    fn ask(&self) -> Result<Option<Instant>>;
}

/// A desktop that does not tell.
#[derive(Debug)]
struct Untold;

impl LastUse for Untold {
    fn ask(&self) -> Result<Option<Instant>> {
        Ok(None)
    }
}

pub(super) fn connect(session: &Session, kind: WindowSystemKind) -> Box<dyn LastUse> {
    let source: Option<Box<dyn LastUse>> = match kind {
        WindowSystemKind::X11 => x11::Counters::find(session).map(|it| Box::new(it) as _),
        WindowSystemKind::Gnome => gnome::IdleMonitor::connect(session).map(|it| Box::new(it) as _),
        _ => wayland::IdleEvents::listen(session).map(|it| Box::new(it) as _),
    };
    source.unwrap_or_else(|| Box::new(Untold))
}
