//! The apps that have a shortcut in the Start menu.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use windows::Win32::System::ApplicationInstallationAndServicing::{
    MsiGetComponentPathW, MsiGetShortcutTargetW,
};
use windows::Win32::System::Com::{
    CLSCTX_INPROC_SERVER, CoCreateInstance, IPersistFile, STGM_READ,
};
use windows::Win32::UI::Shell::*;
use windows::core::{GUID, HSTRING, Interface, PCWSTR, PWSTR};

use super::environment::UserEnvironment;
use super::programs::{is_console, is_runner, program_name, stem_if};
use crate::platform::win32::text::{MAX_UNITS, read_text, take_text};
use crate::platform::{Argument, InstalledApp};

/// Of two with one name, that of all users counts: this user could have made the other. The thread
/// must have COM.
pub(super) fn installed(variables: &UserEnvironment) -> Vec<InstalledApp> {
    let (mut apps, mut ids) = (Vec::new(), HashSet::new());
    for (folder, is_users) in [(FOLDERID_CommonPrograms, false), (FOLDERID_Programs, true)] {
        let walk = |folder| WalkDir::new(folder).max_depth(4).sort_by_file_name();
        let files = known_folder(&folder).into_iter().flat_map(walk).flatten();
        let found = files.filter_map(|file| read(file.path(), is_users, variables));
        apps.extend(found.filter(|app| ids.insert(app.id.to_lowercase())));
    }
    apps
}

fn read(shortcut: &Path, is_users: bool, variables: &UserEnvironment) -> Option<InstalledApp> {
    let name = stem_if(shortcut, "lnk")?;
    // SAFETY: the thread has COM, and each call writes only to the buffer that it is given.
    let [target, options, folder] = unsafe {
        let link: IShellLinkW = CoCreateInstance(&ShellLink, None, CLSCTX_INPROC_SERVER).ok()?;
        link.cast::<IPersistFile>().ok()?.Load(&HSTRING::from(shortcut), STGM_READ).ok()?;
        [
            read_text(MAX_UNITS, |it| link.GetPath(it, std::ptr::null_mut(), SLGP_RAWPATH.0 as _)),
            read_text(MAX_UNITS, |it| link.GetArguments(it)),
            read_text(MAX_UNITS, |it| link.GetWorkingDirectory(it)),
        ]
    }
    .map(|it| variables.expand(&it));
    let executable = PathBuf::from(advertised_program(shortcut).unwrap_or(target));
    let program =
        program_name(&executable).filter(|_| executable.is_file() && !is_console(&executable))?;
    let is_runner = is_runner(&program);
    // Windows gives a program its command line whole, so the options stay as they were written.
    let options = (!options.is_empty()).then_some(Argument::Literal(options));
    Some(InstalledApp {
        translated_names: Vec::new(),
        is_unlisted: false,
        is_packaged: false,
        id: name.to_owned(),
        name: name.to_owned(),
        program: (!is_runner || options.is_none()).then_some(program),
        arguments: options.into_iter().chain((!is_runner).then_some(Argument::PathOrUrl)).collect(),
        working_folder: Some(PathBuf::from(folder)).filter(|it| it.is_absolute() && it.is_dir()),
        is_editable: is_users || File::options().write(true).open(shortcut).is_ok(),
        executable,
    })
}

/// A shortcut of Windows Installer's names a part of a product, and its own path is only an icon's.
fn advertised_program(shortcut: &Path) -> Option<String> {
    // Each has at most 38 characters.
    let mut names = [[0_u16; 39]; 3];
    let [product, feature, part] = names.each_mut().map(|it| PWSTR(it.as_mut_ptr()));
    // SAFETY: the names have the size that the first call needs, and the second is told the path's.
    let path = unsafe {
        let shortcut = HSTRING::from(shortcut);
        let status = MsiGetShortcutTargetW(&shortcut, Some(product), Some(feature), Some(part));
        (status == 0).then_some(())?;
        read_text(MAX_UNITS, |path| {
            let (mut size, path) = (path.len() as u32, Some(PWSTR(path.as_mut_ptr())));
            MsiGetComponentPathW(PCWSTR(product.0), PCWSTR(part.0), path, Some(&raw mut size))
        })
    };
    Some(path)
}

fn known_folder(id: &GUID) -> Option<PathBuf> {
    // SAFETY: the text is ours to free.
    Some(unsafe { take_text(SHGetKnownFolderPath(id, KF_FLAG_DEFAULT, None).ok()?) }.into())
}
