//! The apps pinned to GNOME's dash or KDE's panel.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use tokio::process::Command;

/// Desktop file ids without `.desktop`, in the order shown.
pub(super) async fn pinned_apps() -> Vec<String> {
    // MCP hosts strip this variable. Then whichever desktop has settings counts.
    let desktop = env::var("XDG_CURRENT_DESKTOP").unwrap_or_default().to_lowercase();
    let may_be = |name| desktop.is_empty() || desktop.contains(name);
    let mut apps = if may_be("kde") { kde().unwrap_or_default() } else { Vec::new() };
    if apps.is_empty() && may_be("gnome") {
        apps = gnome().await.unwrap_or_default();
    }
    apps
}

fn kde() -> Option<Vec<String>> {
    let chosen = env::var_os("XDG_CONFIG_HOME").filter(|dir| !dir.is_empty()).map(PathBuf::from);
    let config = chosen.or_else(|| Some(env::home_dir()?.join(".config")))?;
    let applets =
        fs::read_to_string(config.join("plasma-org.kde.plasma.desktop-appletsrc")).ok()?;
    let lists = applets.lines().filter_map(|line| line.strip_prefix("launchers="));
    Some(app_ids(lists.flat_map(|list| list.split(','))))
}

/// `gsettings` knows the distribution's defaults, which the user's own database lacks.
async fn gnome() -> Option<Vec<String>> {
    let mut gsettings = Command::new("gsettings");
    gsettings
        .args(["get", "org.gnome.shell", "favorite-apps"])
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let output =
        tokio::time::timeout(Duration::from_secs(3), gsettings.output()).await.ok()?.ok()?;
    // It prints `['a.desktop', 'b.desktop']`.
    Some(app_ids(String::from_utf8_lossy(&output.stdout).split('\'').skip(1).step_by(2)))
}

/// Reads `a.desktop`, `applications:a.desktop`, `file:///…/a.desktop` and `preferred://browser`.
fn app_ids<'a>(launchers: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut ids = Vec::new();
    for launcher in launchers.filter_map(|launcher| launcher.split('?').next()) {
        let id = launcher.rsplit([':', '/']).next().unwrap_or(launcher).trim();
        let id = id.strip_suffix(".desktop").unwrap_or(id).to_owned();
        if !id.is_empty() && !ids.contains(&id) {
            ids.push(id);
        }
    }
    ids
}
