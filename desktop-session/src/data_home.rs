//! The folder in which the desktop looks for the user's own files.

use std::{
    env,
    path::{Path, PathBuf},
};

/// `XDG_DATA_HOME`, or else `~/.local/share`.
///
/// The terminal of an editor that is a Snap or a Flatpak points the variable into that editor's own
/// folder, where the desktop does not look and an update may delete it. Such a value is ignored.
pub fn data_home() -> Option<PathBuf> {
    Some(choose(env::var_os("XDG_DATA_HOME").map(PathBuf::from), &env::home_dir()?))
}

fn choose(given: Option<PathBuf>, home: &Path) -> PathBuf {
    let is_an_apps =
        |folder: &Path| ["snap", ".var/app"].iter().any(|it| folder.starts_with(home.join(it)));
    let given = given.filter(|folder| folder.has_root() && !is_an_apps(folder));
    given.unwrap_or_else(|| home.join(".local/share"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packaged_editors_own_folder_is_not_the_desktops() {
        let chosen = |given: &str| choose(Some(given.into()), Path::new("/home/zoe"));
        for ignored in ["/home/zoe/snap/code/187/.local/share", "/home/zoe/.var/app/a.b.C/data", ""]
        {
            assert_eq!(chosen(ignored), Path::new("/home/zoe/.local/share"));
        }
        assert_eq!(chosen("/home/zoe/snapshots"), Path::new("/home/zoe/snapshots"));
    }
}
