//! The password managers, which are hidden until the person unhides them.

use super::syntax::app_key;

/// The names of each one's programs and packages, the usual one first. With `*`, how they begin.
const PRODUCTS: &[&[&str]] = &[
    &["1password", "1password*", "onepassword*"],
    &["authpass"],
    &["bitwarden", "bitwarden*"],
    &["buttercup"],
    &["dashlane", "dashlane*"],
    &["enpass", "enpass*"],
    &["keepassxc", "keepassxc*"],
    &["keepass", "keepass*"],
    &["keeperpasswordmanager"],
    &["keeweb"],
    &["kwalletmanager", "kwalletmanager*"],
    &["lastpass", "lastpass*"],
    &["nordpass", "nordpass*"],
    &["padloc"],
    &["proton-pass", "proton pass", "proton.pass", "protonpass"],
    &["pwsafe"],
    &["qtpass"],
    &["roboform", "roboform*"],
    &["seahorse", "seahorse.application"],
    &["secrets", "gnome-passwordsafe", "passwordsafe"],
];

/// The usual name of the password manager that an app is, if it is one.
pub(crate) fn password_manager(app: &str) -> Option<&'static str> {
    let app = app_key(app);
    // A Flatpak id has its maker in front, and a program that Nix wrapped has a dot.
    let mut tails = [0].into_iter().chain(app.match_indices('.').map(|(at, _)| at + 1));
    tails.find_map(|start| {
        let tail = &app[start..];
        let fits =
            |name: &&str| name.strip_suffix('*').map_or(tail == *name, |it| tail.starts_with(it));
        PRODUCTS.iter().find(|names| names.iter().any(fits)).map(|names| names[0])
    })
}
