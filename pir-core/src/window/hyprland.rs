use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Stacked, WindowSource};
use crate::{BoxFuture, Rect, Result, shell::Shell};

const CLIENTS: &str = "hyprctl -j clients";
const MONITORS: &str = "hyprctl -j monitors";

pub(crate) struct Hyprland(pub(crate) Shell);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Client {
    address: String,
    at: (i32, i32),
    size: (i32, i32),
    workspace: Option<Workspace>,
    hidden: bool,
    floating: bool,
    pinned: bool,
    /// A boolean in older releases, a mode in newer ones.
    fullscreen: Value,
    #[serde(rename = "focusHistoryID")]
    focus_age: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Monitor {
    active_workspace: Option<Workspace>,
    special_workspace: Option<Workspace>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
struct Workspace {
    id: i64,
}

impl Hyprland {
    async fn ask<T: DeserializeOwned>(&self, line: &str) -> Result<Vec<T>> {
        let command = self.0.command("hyprctl", "PIR_WINDOW_GEOMETRY_CMD", line);
        command.parse("a JSON list", |text| serde_json::from_str(text).ok()).await
    }
}

impl WindowSource for Hyprland {
    fn stack(&self) -> BoxFuture<'_, Result<Vec<Stacked>>> {
        Box::pin(async {
            let (clients, monitors) = tokio::try_join!(self.ask(CLIENTS), self.ask(MONITORS))?;
            Ok(stack(clients, &monitors))
        })
    }

    fn command(&self) -> Option<&'static str> {
        Some(CLIENTS)
    }
}

/// Hyprland does not report its stacking order, so this follows its rules: a special workspace
/// over the others, then pinned, full-screen, floating and tiled windows, the latest focused first.
fn stack(mut clients: Vec<Client>, monitors: &[Monitor]) -> Vec<Stacked> {
    let is_special = |c: &Client| monitors.iter().any(|m| m.special_workspace == c.workspace);
    let is_active = |c: &Client| monitors.iter().any(|m| m.active_workspace == c.workspace);
    clients.sort_by_key(|c| {
        let fullscreen = c.fullscreen == true || c.fullscreen.as_u64().is_some_and(|mode| mode > 0);
        (!is_special(c), !c.pinned, !fullscreen, !c.floating, c.focus_age)
    });
    let window = |c: &Client| {
        let rect = Rect::new(c.at.0, c.at.1, c.size.0.try_into().ok()?, c.size.1.try_into().ok()?);
        let shown = !c.hidden && (c.pinned || is_active(c) || is_special(c));
        Some(Stacked { id: c.address.parse().ok()?, rect, footprint: shown.then_some(rect) })
    };
    clients.iter().filter_map(window).collect()
}
