//! The programs that a desktop without a screen is made of.
//!
//! [`PrivateDesktop`](crate::PrivateDesktop) puts them together, and is what most programs want. A
//! test harness that restarts the display, or has an environment of its own, starts them on its
//! own [`Stage`]. Each call returns when its part is ready for apps.

mod buses;
mod stage;
mod sway;
#[cfg(feature = "x11")]
mod x11;

#[cfg(feature = "x11")]
pub use self::x11::{OPENBOX, start_window_manager, start_x_server};
pub use self::{
    buses::start_buses,
    stage::{Process, Stage},
    sway::start_sway,
};
pub(crate) use self::{
    buses::switch_on_accessibility,
    stage::{cannot_start, random},
};
