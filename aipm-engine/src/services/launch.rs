//! Starting an app.

use aipm_client::Result;
use aipm_client::api::{GetTree, LaunchApp, Launched};

use super::windows::info;
use super::{Call, tree};
use crate::ui::Shown;
use crate::util::joined;

const UNREADABLE: &str = "The window cannot be read so far: read_window says why.";
const RETITLED: &str = "The app was running already, and this window of it changed its title.";
const NO_WINDOW: &str = "It was started, but no new window was seen. Look with list_windows before \
                         you start it again.";
const MAY_END: &str = "The app may be ended when your MCP client exits, so save its work before.";

pub(crate) async fn app(call: Call, request: LaunchApp) -> Result<Launched> {
    let wants_outline = request.observe == Some(true);
    let (app, launch) = call.gate.launch(&call.agent, request).await?;
    let (window, note) = match launch.shown {
        Shown::Opened(window) => (Some(window), None),
        Shown::Unreadable(window) => (Some(window), Some(UNREADABLE)),
        Shown::Retitled(window) => (Some(window), Some(RETITLED)),
        Shown::NoWindow => (None, Some(NO_WINDOW)),
    };
    window.iter().for_each(|window| call.desktop.note_shown(window));
    let notes = [note, launch.may_end_with_client.then_some(MAY_END)];
    let (mut outline, mut note) = (None, joined(notes.map(|it| it.map(str::to_owned))));
    if let Some(window) = window.as_ref().filter(|_| wants_outline) {
        // The app has started, so failing to read it is no failure of the call.
        let more = match tree::first_look(call, GetTree::new(window.hwnd)).await {
            Ok(tree) => {
                outline = tree.outline;
                joined([tree.note, tree.next_action])
            }
            Err(error) => Some(format!("It has no outline: {}.", error.message())),
        };
        note = joined([note, more]);
    }
    Ok(make!(Launched { app, window: window.map(info), outline, note }))
}
