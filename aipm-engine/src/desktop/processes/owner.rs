use std::fs;

use aipm_client::Pid;

use crate::controls::Settings;

/// The app that a process belongs to.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Owner {
    pub(crate) pid: Pid,
    /// Its Flatpak id or the name of its executable; failing both, what it calls itself.
    pub(crate) app: String,
    /// Whether the kernel vouches for `app`. Password managers keep their executable from others.
    pub(crate) verified: bool,
    pub(crate) is_flatpak: bool,
    /// What it calls itself, which for a script is not its interpreter.
    own_name: String,
}

impl Owner {
    pub(crate) fn of(pid: Pid) -> Option<Self> {
        let own_name = match fs::read(format!("/proc/{pid}/comm")) {
            Ok(name) if name.len() <= super::KERNEL_NAME_BYTES => {
                String::from_utf8_lossy(name.strip_suffix(b"\n").unwrap_or(&name)).into_owned()
            }
            _ => super::among(&[pid]).ok()?.pop()?.name,
        };
        let flatpak = flatpak_id(pid);
        let is_flatpak = flatpak.is_some();
        let vouched = flatpak.or_else(|| executable(pid));
        let verified = vouched.is_some();
        Some(Self {
            pid,
            app: vouched.unwrap_or_else(|| own_name.clone()),
            verified,
            is_flatpak,
            own_name,
        })
    }

    /// The name under which the person hid this app, if they did.
    pub(crate) fn hidden_as(&self, settings: &Settings) -> Option<&str> {
        [&self.app, &self.own_name]
            .into_iter()
            .map(String::as_str)
            .find(|name| settings.hides(name))
    }
}

fn executable(pid: Pid) -> Option<String> {
    let path = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    // An upgrade replaces the file under a running program.
    Some(path.file_name()?.to_string_lossy().trim_end_matches(" (deleted)").to_owned())
}

fn flatpak_id(pid: Pid) -> Option<String> {
    let info = fs::read_to_string(format!("/proc/{pid}/root/.flatpak-info")).ok()?;
    let mut section = info.lines().skip_while(|line| *line != "[Application]");
    section.find_map(|line| line.strip_prefix("name=")).map(str::to_owned)
}
