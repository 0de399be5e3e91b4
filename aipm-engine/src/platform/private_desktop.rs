//! Private desktops, which start only on Linux.

use std::io;
use std::path::Path;

use aipm_client::{Error, ErrorKind, Result};
pub(crate) use desktop_session::DesktopName;
pub use desktop_session::PrivateDesktop;

// What the person may choose on the command line. A doc comment here would be the command's help.
#[derive(clap::Args)]
pub(crate) struct DesktopKind {
    /// Put the desktop in a window
    #[arg(long)]
    show: bool,
    /// Run Sway in place of an X server
    #[arg(long)]
    wayland: bool,
}

impl DesktopKind {
    pub(crate) fn start(&self) -> Result<PrivateDesktop> {
        let desktop = PrivateDesktop::builder();
        let desktop = if self.show { desktop.show() } else { desktop };
        let desktop = if self.wayland { desktop.wayland() } else { desktop };
        desktop.start().map_err(|cause| {
            Error::new(ErrorKind::Other, cause.to_string())
                .with_next_action("Mend that, and try again.")
        })
    }
}

pub(crate) fn no_private_desktop(cause: desktop_session::Error) -> Error {
    Error::new(ErrorKind::NoDesktop, cause.to_string())
        .with_next_action("Ask the person to mend that, and then try again.")
}

/// Makes `link` lead to a folder, unless something of that name is there.
pub(crate) fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(std::path::absolute(folder)?, link);
    #[cfg(windows)]
    let linked = std::os::windows::fs::symlink_dir(std::path::absolute(folder)?, link);
    match linked {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        linked => linked,
    }
}
