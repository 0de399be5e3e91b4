//! The apps that have a shortcut in the Start menu.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use windows::Win32::System::Com::{
    CLSCTX_INPROC_SERVER, CoCreateInstance, CoTaskMemFree, IPersistFile, STGM_READ,
};
use windows::Win32::UI::Shell::*;
use windows::core::{GUID, HSTRING, Interface};

use super::com_thread::with_com;
use crate::platform::win32::text::read_text;
use crate::platform::{Argument, InstalledApp};

/// Programs that run whatever their arguments name.
const RUNNERS: &str = "cmd conhost control explorer javaw mmc mshta msiexec powershell pwsh pythonw \
    pyw rundll32 update wscript wsl wslg wt";
const MAX_UNITS: usize = 32_768;

/// Of two with one name, that of all users counts: this user could have made the other.
pub(super) fn installed() -> Vec<InstalledApp> {
    let (mut apps, mut ids) = (Vec::new(), HashSet::new());
    with_com(|| {
        for (folder, is_users) in [(FOLDERID_CommonPrograms, false), (FOLDERID_Programs, true)] {
            let walk = |folder| WalkDir::new(folder).max_depth(4).sort_by_file_name();
            let files = known_folder(&folder).into_iter().flat_map(walk).flatten();
            let found = files.filter_map(|file| read(file.path(), is_users));
            apps.extend(found.filter(|app| ids.insert(app.id.to_lowercase())));
        }
    });
    apps
}

fn read(shortcut: &Path, is_users: bool) -> Option<InstalledApp> {
    let name = stem_if(shortcut, "lnk")?;
    // SAFETY: the thread has COM, and each call writes only to the buffer that it is given.
    let (target, options, folder) = unsafe {
        let link: IShellLinkW = CoCreateInstance(&ShellLink, None, CLSCTX_INPROC_SERVER).ok()?;
        link.cast::<IPersistFile>().ok()?.Load(&HSTRING::from(shortcut), STGM_READ).ok()?;
        (
            read_text(MAX_UNITS, |it| link.GetPath(it, std::ptr::null_mut(), 0)),
            read_text(MAX_UNITS, |it| link.GetArguments(it)),
            read_text(MAX_UNITS, |it| link.GetWorkingDirectory(it)),
        )
    };
    let executable = PathBuf::from(target);
    let program = stem_if(&executable, "exe").filter(|_| has_windows(&executable))?.to_lowercase();
    let is_runner = RUNNERS.split_whitespace().any(|it| it == program);
    // Windows gives a program its command line whole, so the options stay as they were written.
    let options = (!options.is_empty()).then_some(Argument::Literal(options));
    Some(InstalledApp {
        translated_names: Vec::new(),
        is_unlisted: false,
        id: name.to_owned(),
        name: name.to_owned(),
        program: (!is_runner || options.is_none()).then_some(program),
        arguments: options.into_iter().chain((!is_runner).then_some(Argument::PathOrUrl)).collect(),
        working_folder: Some(PathBuf::from(folder)).filter(|it| it.is_absolute() && it.is_dir()),
        is_editable: is_users || File::options().write(true).open(shortcut).is_ok(),
        executable,
    })
}

fn stem_if<'a>(path: &'a Path, extension: &str) -> Option<&'a str> {
    let fits = path.extension()?.eq_ignore_ascii_case(extension);
    path.file_stem().and_then(OsStr::to_str).filter(|_| fits)
}

/// A console program names no version of Windows.
fn has_windows(program: &Path) -> bool {
    let path = HSTRING::from(program);
    // SAFETY: this question takes no buffer.
    let kind = unsafe { SHGetFileInfoW(&path, Default::default(), None, 0, SHGFI_EXETYPE) };
    kind >> 16 != 0
}

fn known_folder(id: &GUID) -> Option<PathBuf> {
    // SAFETY: the text ends with a NUL, and is ours to free.
    unsafe {
        let text = SHGetKnownFolderPath(id, KF_FLAG_DEFAULT, None).ok()?;
        let path = text.to_hstring().to_os_string();
        CoTaskMemFree(Some(text.as_ptr().cast()));
        Some(path.into())
    }
}
