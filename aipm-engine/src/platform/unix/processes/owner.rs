//! Which app a process belongs to.

use aipm_client::Pid;

use super::table;
use crate::platform::processes::Owner;

#[cfg(target_os = "linux")]
pub(in crate::platform) fn owner(pid: Pid) -> Option<Owner> {
    use std::io::read_to_string;

    let process = procfs::process::Process::new(pid.0.try_into().ok()?).ok()?;
    let text = |file| read_to_string(process.open_relative(file).ok()?).ok();
    let own_name = match text("comm") {
        Some(line) if line.len() <= table::KERNEL_NAME_BYTES => line.trim_end_matches('\n').into(),
        _ => table::among(&[pid]).ok()?.pop()?.name,
    };
    let flatpak_id = text("root/.flatpak-info").and_then(|info| {
        let mut section = info.lines().skip_while(|line| *line != "[Application]");
        section.find_map(|line| line.strip_prefix("name=")).map(str::to_owned)
    });
    let executable = || {
        let path = process.exe().ok()?;
        // An upgrade replaces the file under a running program.
        Some(path.file_name()?.to_string_lossy().trim_end_matches(" (deleted)").to_owned())
    };
    let is_sandboxed = flatpak_id.is_some();
    let verified_name = flatpak_id.or_else(executable);
    let verified = verified_name.is_some();
    let app = verified_name.unwrap_or_else(|| own_name.clone());
    Some(Owner { pid, app, verified, is_sandboxed, own_name })
}

#[cfg(not(target_os = "linux"))]
pub(in crate::platform) fn owner(pid: Pid) -> Option<Owner> {
    let own_name = table::among(&[pid]).ok()?.pop()?.name;
    Some(Owner { pid, app: own_name.clone(), verified: false, is_sandboxed: false, own_name })
}
