//! A desktop that nobody sits at.

mod desktop;
#[cfg(target_os = "linux")]
mod linux;
mod name;
mod options;
#[cfg(not(target_os = "linux"))]
mod unsupported;

pub use self::{
    desktop::{PrivateDesktop, PrivateDesktopBuilder},
    name::DesktopName,
};
