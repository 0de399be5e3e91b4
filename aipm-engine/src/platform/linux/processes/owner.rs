//! Which app a process belongs to.

use std::io::read_to_string;

use aipm_client::Pid;

use super::table;
use crate::platform::Owner;

pub(in crate::platform) fn owner(pid: Pid) -> Option<Owner> {
    let process = procfs::process::Process::new(pid.0.try_into().ok()?).ok()?;
    let text = |file| read_to_string(process.open_relative(file).ok()?).ok();
    let executable = table::executable(&process);
    let listed = text("comm").or_else(|| Some(process.stat().ok()?.comm))?;
    let names = table::names_of(&process, listed.trim_end_matches('\n'), executable.as_deref());
    let flatpak_id = text("root/.flatpak-info").and_then(|info| {
        let mut section = info.lines().skip_while(|line| *line != "[Application]");
        section.find_map(|line| line.strip_prefix("name=")).map(str::to_owned)
    });
    let is_sandboxed = flatpak_id.is_some();
    let verified_name = flatpak_id.or(executable);
    let verified = verified_name.is_some();
    let app = verified_name.or_else(|| names.first().cloned())?;
    Some(Owner { pid, app, verified, is_sandboxed, names })
}
