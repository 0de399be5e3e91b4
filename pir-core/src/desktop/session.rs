use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
};

/// The variables that say where a desktop is.
const VARIABLES: [&str; 7] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "SWAYSOCK",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
];

/// The address of a desktop, as the variables that its programs are given.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Session(BTreeMap<&'static str, OsString>);

impl Session {
    pub(crate) fn new(lookup: impl Fn(&str) -> Option<OsString>) -> Self {
        Self(VARIABLES.iter().filter_map(|&name| Some((name, lookup(name)?))).collect())
    }

    /// The value of a variable. An empty one means "none".
    pub(crate) fn get(&self, name: &str) -> Option<&OsStr> {
        self.0.get(name).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// Whether a variable is set at all, if only to say "none".
    pub(super) fn mentions(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(super) fn set_if_unset(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.0.entry(name).or_insert_with(|| value.into());
    }

    pub(crate) fn vars(&self) -> impl Iterator<Item = (&'static str, &OsStr)> {
        VARIABLES.into_iter().filter_map(|name| Some((name, self.get(name)?)))
    }

    /// Points a child at this desktop and at no other.
    pub(crate) fn export(&self, command: &mut tokio::process::Command) {
        for name in VARIABLES {
            command.env_remove(name);
        }
        command.envs(&self.0);
    }
}
