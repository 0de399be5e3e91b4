//! What Windows tells of a file beyond its metadata.

use std::cmp::Reverse;
use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use aipm_client::Pid;
use walkdir::WalkDir;
use windows::Wdk::Storage::FileSystem::{
    FileProcessIdsUsingFileInformation, NtQueryInformationFile,
};
use windows::Win32::Foundation::ERROR_SHARING_VIOLATION;
use windows::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_OFFLINE, FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS,
    FILE_ATTRIBUTE_RECALL_ON_OPEN, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS,
    FILE_READ_ATTRIBUTES, FILE_SHARE_DELETE, FILE_SHARE_READ, FileBasicInfo,
    GetFileInformationByHandle, GetFileInformationByHandleEx,
};
use windows::Win32::System::IO::IO_STATUS_BLOCK;
use windows::Win32::UI::Shell::AssocIsDangerous;
use windows::core::HSTRING;

use super::handle::raw;
use crate::platform::FileVersion;

/// Of a folder's files, only so many of the latest are tried for a writer.
const LATEST_FILES: usize = 100;

/// Programs, scripts, shortcuts and installers, whatever the system says of them.
const RUNNABLE: &str = "appinstaller application appref-ms appx appxbundle bat chm cmd com cpl \
    diagcab exe hta inf jar js jse library-ms lnk msc msi msix msixbundle msp pif ps1 psc1 psm1 py \
    pyc pyw pyz reg scf scr searchconnector-ms settingcontent-ms url vb vbe vbs ws wsc wsf wsh xll";

/// This keeps nobody from using, moving or deleting it.
fn open_for_facts(path: &Path) -> io::Result<File> {
    let (facts, folders_too) = (FILE_READ_ATTRIBUTES.0, FILE_FLAG_BACKUP_SEMANTICS.0);
    File::options().access_mode(facts).custom_flags(folders_too).open(path)
}

/// The file itself is asked, since its folder's listing lags while it is written.
pub(super) fn version(path: &Path, listed: &Metadata) -> FileVersion {
    let asked = open_for_facts(path).and_then(|file| {
        let (mut facts, mut times) =
            (BY_HANDLE_FILE_INFORMATION::default(), FILE_BASIC_INFO::default());
        let size = size_of_val(&times) as u32;
        // SAFETY: each call fills a value of the type that it names.
        unsafe {
            GetFileInformationByHandle(raw(&file), &raw mut facts)?;
            GetFileInformationByHandleEx(raw(&file), FileBasicInfo, (&raw mut times).cast(), size)?;
        }
        let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        Ok(FileVersion {
            id: join(facts.nFileIndexHigh, facts.nFileIndexLow),
            len: join(facts.nFileSizeHigh, facts.nFileSizeLow),
            // FAT keeps only the second of these.
            changed_ns: (i128::from(times.ChangeTime) + i128::from(times.LastWriteTime)) * 100,
        })
    });
    asked.unwrap_or_else(|_| FileVersion {
        id: listed.creation_time(),
        len: listed.len(),
        changed_ns: i128::from(listed.last_write_time()) * 100,
    })
}

pub(super) fn is_runnable(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // Windows ignores dots and spaces at the end, and a colon begins the name of a stream.
    name.split(':').filter_map(|part| part.trim_end_matches(['.', ' ']).rsplit_once('.')).any(
        |(_, extension)| {
            RUNNABLE.split_whitespace().any(|it| it == extension)
                // SAFETY: the text outlives the call.
                || unsafe { AssocIsDangerous(&HSTRING::from(format!(".{extension}"))) }.as_bool()
        },
    )
}

/// As [`Processes::holder_of`](crate::platform::Processes::holder_of).
pub(super) fn holder_of(path: &Path, file: &Metadata) -> Option<Option<Pid>> {
    let users = users_of(path);
    if users.as_ref().is_some_and(Vec::is_empty) {
        return Some(None);
    }
    Some(is_held(path, file)?.then(|| only(users)))
}

pub(super) fn writer_below(path: &Path) -> Option<(Pid, PathBuf)> {
    let entries = WalkDir::new(path).into_iter().flatten();
    let mut files: Vec<_> =
        entries.filter_map(|it| Some((it.metadata().ok()?, it.into_path()))).collect();
    files.retain(|(file, _)| file.is_file());
    files.sort_unstable_by_key(|(file, _)| Reverse(file.last_write_time()));
    let mut latest = files.into_iter().take(LATEST_FILES);
    latest.find_map(|(file, path)| Some((holder_of(&path, &file)??, path)))
}

/// Of several that have a file open, it is not known which writes.
fn only(users: Option<Vec<Pid>>) -> Pid {
    if let Some(&[pid]) = users.as_deref() { pid } else { Pid(0) }
}

/// Whether it is open for writing, or closed to readers. The only way to ask is to open it with
/// writers shut out, so it is closed again at once.
fn is_held(path: &Path, file: &Metadata) -> Option<bool> {
    let in_the_cloud = FILE_ATTRIBUTE_OFFLINE
        | FILE_ATTRIBUTE_RECALL_ON_OPEN
        | FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS;
    if file.file_attributes() & in_the_cloud.0 != 0 {
        return None;
    }
    let sharing = FILE_SHARE_READ | FILE_SHARE_DELETE;
    match File::options().read(true).share_mode(sharing.0).open(path) {
        Ok(_) => Some(false),
        Err(error) => {
            (error.raw_os_error() == Some(ERROR_SHARING_VIOLATION.0.cast_signed())).then_some(true)
        }
    }
}

/// The other processes that have it open. `None` where the file system does not tell.
fn users_of(path: &Path) -> Option<Vec<Pid>> {
    let file = open_for_facts(path).ok()?;
    // A count of 32 bits, and then the pids.
    let (mut list, mut status) = ([0_usize; 256], IO_STATUS_BLOCK::default());
    let (size, class) = (size_of_val(&list) as u32, FileProcessIdsUsingFileInformation);
    // SAFETY: it writes at most `size` bytes, and is done when it returns.
    unsafe {
        NtQueryInformationFile(raw(&file), &raw mut status, list.as_mut_ptr().cast(), size, class)
    }
    .ok()
    .ok()?;
    let pids = list[1..].iter().take(list[0] as u32 as usize).map(|&pid| Pid(pid as u32));
    Some(pids.filter(|pid| pid.0 != std::process::id()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_known_however_its_name_is_dressed() {
        for name in ["a.EXE", "report.pdf.bat", "a.lnk. ", "a.cmd::$DATA", "notes.txt:a.exe"] {
            assert!(is_runnable(&Path::new(r"\\?\C:\files").join(name)), "{name}");
        }
        for name in ["notes.txt", "exe", "a.exe.txt"] {
            assert!(!is_runnable(&Path::new(r"\\?\C:\files").join(name)), "{name}");
        }
    }
}
