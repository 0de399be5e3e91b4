//! Which app a process belongs to.

use std::io::read_to_string;
use std::path::{Path, PathBuf};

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
    let snap = || snap_of(&process.exe().ok()?);
    let verified_name = flatpak_id.or_else(snap).or(executable);
    let verified = verified_name.is_some();
    let app = verified_name.or_else(|| names.first().cloned())?;
    Some(Owner { pid, app, verified, is_sandboxed, names })
}

/// The way to a file of a sandbox, which only that sandbox's own processes see.
pub(in crate::platform::linux) fn in_sandbox(file: &Path) -> Option<PathBuf> {
    let below = file.strip_prefix("/").ok()?;
    let seen_by = |pid| Path::new(&format!("/proc/{pid}/root")).join(below);
    table::pids().ok()?.into_iter().map(seen_by).find(|path| path.exists())
}

/// The snap that a file is in, or that a command in `/snap/bin` starts.
pub(in crate::platform::linux) fn snap_of(file: &Path) -> Option<String> {
    let folders = ["/snap", "/var/lib/snapd/snap"];
    let mut parts = folders.iter().find_map(|folder| file.strip_prefix(folder).ok())?.iter();
    let name = match parts.next()?.to_str()? {
        "bin" => parts.next()?.to_str()?.split('.').next()?,
        // The programs of a base serve every snap that is built on it.
        name if name.trim_end_matches(char::is_numeric) == "core" => return None,
        name => name,
    };
    Some(name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snap_has_one_name_for_its_command_and_its_program() {
        for (file, snap) in [
            ("/snap/bin/chromium", Some("chromium")),
            ("/snap/chromium/3203/usr/lib/chromium-browser/chrome", Some("chromium")),
            ("/var/lib/snapd/snap/bin/libreoffice.writer", Some("libreoffice")),
            ("/snap/core24/888/usr/bin/python3.12", None),
            ("/home/zoe/snap/chromium/chrome", None),
        ] {
            assert_eq!(snap_of(Path::new(file)).as_deref(), snap, "{file}");
        }
    }
}
