//! Starting an app.

use aipm_client::Result;
use aipm_client::api::{LaunchApp, Launched};

use crate::services::Call;
use crate::services::windows::info;
use crate::ui::Launch;

const UNREADABLE: &str = "The window cannot be read so far: read_window says why.";
const RETITLED: &str = "The app was running already, and this window of it changed its title.";
const NO_WINDOW: &str = "It was started, but no new window was seen. Look with list_windows before \
                         you start it again.";

pub(super) async fn app(call: Call, request: LaunchApp) -> Result<Launched> {
    let (app, launch) = call.gate.launch(&call.agent, request).await?;
    let (window, note) = match launch {
        Launch::Opened(window) => (Some(window), None),
        Launch::Unreadable(window) => (Some(window), Some(UNREADABLE)),
        Launch::Retitled(window) => (Some(window), Some(RETITLED)),
        Launch::NoWindow => (None, Some(NO_WINDOW)),
    };
    window.iter().for_each(|window| call.desktop.note_shown(window));
    Ok(make!(Launched { app, window: window.map(info), note: note.map(str::to_owned) }))
}
