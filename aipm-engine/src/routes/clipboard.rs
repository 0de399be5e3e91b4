//! Reading and writing the clipboard.

use aipm_client::Result;
use aipm_client::api::{Clipboard, ClipboardText};

use crate::services::Call;
use crate::util::{Keep, cut};

const MAX_CHARS: usize = 20_000;

pub(super) async fn read_or_write(call: Call, request: Clipboard) -> Result<ClipboardText> {
    if let Some(text) = request.text {
        call.gate.write_clipboard(&call.agent, text).await?;
        return Ok(make!(ClipboardText { ok: true }));
    }
    let mut text = call.gate.read_clipboard(&call.agent).await?;
    let truncated = text.as_mut().and_then(|text| cut(text, MAX_CHARS, Keep::Start)).is_some();
    let next_action = truncated.then(|| "Copy less, or use read_window.".to_owned());
    Ok(make!(ClipboardText { ok: true, text, truncated, next_action }))
}
