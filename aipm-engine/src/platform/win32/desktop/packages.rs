//! Store apps, which have no shortcut. On Windows 11, Notepad and Calculator are among them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use aipm_client::Pid;
use windows::Win32::Foundation::PROPERTYKEY;
use windows::Win32::Storage::EnhancedStorage::PKEY_AppUserModel_ID;
use windows::Win32::System::Com::{CLSCTX_LOCAL_SERVER, CoCreateInstance};
use windows::Win32::UI::Shell::*;
use windows::core::{HSTRING, Interface, Result};

use super::programs::{is_console, is_runner, program_name};
use crate::platform::win32::text::take_text;
use crate::platform::{Argument, InstalledApp};

/// `System.AppUserModel.PackageInstallPath`.
const PACKAGE_FOLDER: PROPERTYKEY = PROPERTYKEY { pid: 15, ..PKEY_AppUserModel_ID };

/// Those that the Start menu lists. The thread must have COM.
pub(super) fn installed() -> Result<Vec<InstalledApp>> {
    // SAFETY: plain values, and each text is ours to free.
    unsafe {
        let apps: IShellItem = SHGetKnownFolderItem(&FOLDERID_AppsFolder, KF_FLAG_DEFAULT, None)?;
        let items: IEnumShellItems = apps.BindToHandler(None, &BHID_EnumItems)?;
        let next = || {
            let mut one = [None];
            items.Next(&mut one, None).ok()?;
            one[0].take()
        };
        let read = |item: IShellItem| {
            let property =
                |key| Some(take_text(item.cast::<IShellItem2>().ok()?.GetString(key).ok()?));
            let folder = PathBuf::from(property(&PACKAGE_FOLDER)?);
            let id = property(&PKEY_AppUserModel_ID)?.into_string().ok()?;
            let name = take_text(item.GetDisplayName(SIGDN_NORMALDISPLAY).ok()?);
            describe(id, name.into_string().ok()?, &folder)
        };
        Ok(std::iter::from_fn(next).filter_map(read).collect())
    }
}

/// The person allows a program, and only its package's manifest says which one an app runs.
fn describe(id: String, name: String, folder: &Path) -> Option<InstalledApp> {
    let path = folder.join("AppxManifest.xml");
    let text = fs::read_to_string(&path).ok()?;
    let manifest = roxmltree::Document::parse(&text).ok()?;
    let (_, own_id) = id.split_once('!')?;
    let mut apps = manifest.descendants().filter(|it| it.has_tag_name("Application"));
    let app = apps.find(|it| it.attribute("Id") == Some(own_id))?;
    let executable = folder.join(app.attribute("Executable")?);
    let program = program_name(&executable).filter(|_| !is_console(&executable))?;
    // Only a desktop program gets its arguments as a command line.
    let opens_files = app.attribute("EntryPoint") == Some("Windows.FullTrustApplication")
        && app.descendants().any(|it| it.has_tag_name("FileTypeAssociation"))
        && !is_runner(&program);
    Some(InstalledApp {
        arguments: Vec::from_iter(opens_files.then_some(Argument::Path)),
        program: Some(program),
        is_editable: File::options().write(true).open(path).is_ok(),
        is_packaged: true,
        id,
        name,
        executable,
        ..InstalledApp::default()
    })
}

/// The thread must have COM.
pub(super) fn activate(id: &str, arguments: &str) -> Result<Pid> {
    let (id, arguments) = (HSTRING::from(id), HSTRING::from(arguments));
    // SAFETY: both texts outlive the call.
    unsafe {
        let manager: IApplicationActivationManager =
            CoCreateInstance(&ApplicationActivationManager, None, CLSCTX_LOCAL_SERVER)?;
        manager.ActivateApplication(&id, &arguments, AO_NOERRORUI).map(Pid)
    }
}

/// Wine has no packages, so a manifest of the same shape stands in.
#[cfg(test)]
mod tests {
    use super::*;

    const MANIFEST: &str = "\u{feff}<?xml version='1.0' encoding='utf-8'?>
        <Package xmlns='urn:foundation' xmlns:uap='urn:uap'><Applications>
          <Application Id='Editor' Executable='Notepad\\Notepad.exe' EntryPoint='Windows.FullTrustApplication'>
            <Extensions><uap:Extension><uap:FileTypeAssociation Name='text'/></uap:Extension></Extensions>
          </Application>
          <Application Id='App' Executable='CalculatorApp.exe' EntryPoint='CalculatorApp.App'/>
          <Application Id='Site' StartPage='https://example.org'/>
        </Applications></Package>";

    #[test]
    fn an_app_runs_the_program_that_its_manifest_names() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("AppxManifest.xml"), MANIFEST).unwrap();
        let app = |id| {
            let app = describe(format!("Maker.Pack_1!{id}"), "Name".into(), folder.path())?;
            assert!(app.is_packaged && app.is_editable);
            Some((app.program?, app.arguments))
        };
        assert_eq!(app("Editor"), Some(("notepad".into(), vec![Argument::Path])));
        assert_eq!(app("App"), Some(("calculatorapp".into(), vec![])));
        assert_eq!([app("Site"), app("Other")], [None, None]);
    }
}
