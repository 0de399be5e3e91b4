//! The programs through which a desktop asks the person, and which only the person may answer.

use super::processes::Owner;

/// Parts of the names of lock screens, of prompts for a password, and of the shell that has both.
/// Of that, only the panels are acted on.
const PROMPTS: &str = "gnome-shell kscreenlocker swaylock hyprlock gtklock i3lock xsecurelock \
    screensaver light-locker polkit policykit gcr-prompter pinentry askpass kwalletd ksecretd kdesu";

/// The whole names of Windows' own: for elevation, signing in, passwords and unknown programs.
const WINDOWS_PROMPTS: &str = "consent credentialuibroker logonui lockapp winlogon smartscreen \
    chxsmartscreen sechealthui useraccountcontrolsettings";

/// Whether this app draws the desktop's own panels.
pub(crate) fn is_shell(app: &str) -> bool {
    matches!(app, "gnome-shell" | "plasmashell")
}

impl Owner {
    pub(crate) fn is_prompt(&self) -> bool {
        // One that a snap or a Flatpak carries has that app's name too.
        let names = || self.names.iter().chain([&self.app]);
        PROMPTS.split_whitespace().any(|part| names().any(|name| name.contains(part)))
            || WINDOWS_PROMPTS.split_whitespace().any(|name| self.app == name)
    }

    /// A portal shows the consent dialogs, but also other apps' file choosers.
    pub(crate) fn is_portal(&self) -> bool {
        self.app.starts_with("xdg-desktop-portal") || self.app == "hyprland-share-picker"
    }

    /// GNOME's portal has its file manager show them.
    pub(crate) fn shows_choosers_for_portal(&self) -> bool {
        self.app == "nautilus"
    }
}
