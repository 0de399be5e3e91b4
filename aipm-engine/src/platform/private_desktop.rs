//! Private desktops, which start only on Linux.

use std::io;
use std::path::Path;

use aipm_client::{Error, ErrorKind};
pub(crate) use desktop_session::DesktopName;
pub use desktop_session::PrivateDesktop;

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
