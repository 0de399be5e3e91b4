//! Konsole, whose text offsets count cells from the start of its history, and whose length is that
//! of one screen.

use aipm_client::{Error, ErrorKind, Result};

use crate::model::NodeId;
use crate::platform::accessibility::AccessibleApp;
use crate::platform::terminals::Transcript;

/// Asked for in turn. The first holds the thousand lines that Konsole keeps by default.
const CELLS: [usize; 3] = [1 << 19, 1 << 22, 1 << 25];

pub(super) async fn history(app: &impl AccessibleApp, node: &NodeId) -> Result<Option<Transcript>> {
    let Some(screenful) = app.text_length(node).await? else { return Ok(None) };
    let rows = app.text(node, 0..screenful).await?.unwrap_or_default().lines().count();
    let mut last_length = None;
    for cells in CELLS {
        let text = app.text(node, 0..cells).await?.unwrap_or_default();
        // Another terminal's text ends where it says.
        if last_length.replace(text.len()) == Some(text.len()) {
            return Ok(None);
        }
        // Rows beyond the end come as blank lines.
        let written = text.trim_end();
        if text[written.len()..].lines().count() > 2 * rows {
            let transcript = Transcript::of(written, rows);
            let has_dropped = transcript.screen > 0;
            return Ok(Some(Transcript { hides_covers: true, has_dropped, ..transcript }));
        }
    }
    Err(Error::new(ErrorKind::LimitReached, "Konsole's history is too long to find its end")
        .with_next_action("Ask the person to clear the scrollback, or to use `aipm run` or tmux."))
}
