//! Sets the person's clipboard aside for a paste, and puts it back.

use aipm_client::{Error, ErrorKind, Pid, Result};
use async_trait::async_trait;
use windows::Win32::System::DataExchange::GetClipboardSequenceNumber;
use windows::Win32::System::Ole::{CF_BITMAP, CF_DIB, CF_DIBV5, CF_HDROP, CF_LOCALE, CF_PALETTE};
use windows::Win32::System::Ole::{CF_OEMTEXT, CF_TEXT, CF_UNICODETEXT};
use windows::core::w;

use super::open::{Open, format};
use crate::platform::clipboard::ClipboardLoan;
use crate::platform::win32::desktop::com_thread::once;
use crate::platform::win32::desktop::window_handle::Handle;

const MAX_BYTES: usize = 1 << 20;
/// Those that programs have named for themselves.
const FIRST_NAMED: u32 = 0xc000;

pub(super) struct Loan {
    /// Each format with its bytes.
    persons: Vec<(u32, Vec<u8>)>,
    /// The app in front, which may copy in the meantime.
    app: Option<Pid>,
    /// Changes with the contents.
    sequence: u32,
}

impl Loan {
    pub(super) fn take(text: &str) -> Result<Self> {
        let clipboard = Open::new()?;
        let offer = clipboard.offer();
        let persons = (offer.is_ours || !offer.is_secret).then(|| copy_all(&clipboard)).flatten();
        let Some(persons) = persons else {
            let message = "what is on the clipboard could not be put back, so it is not borrowed";
            return Err(Error::new(ErrorKind::Unsupported, message)
                .with_next_action("Send less text at a time, so that it can be typed."));
        };
        if let Err(error) = clipboard.write_text(text) {
            return clipboard.replace(&persons).and(Err(error));
        }
        drop(clipboard);
        Ok(Self { persons, app: Handle::foreground().and_then(Handle::pid), sequence: sequence() })
    }

    fn is_apps_copy(&self, clipboard: &Open) -> bool {
        sequence() != self.sequence && clipboard.owner().is_some_and(|it| Some(it) == self.app)
    }
}

#[async_trait]
impl ClipboardLoan for Loan {
    async fn take_copy_of(&self, app: Option<Pid>) -> Result<Option<String>> {
        if app.is_none() || sequence() == self.sequence {
            return Ok(None);
        }
        once(move || {
            let clipboard = Open::new()?;
            if clipboard.owner() == app { clipboard.text() } else { Ok(None) }
        })
        .await
    }
}

impl Drop for Loan {
    /// What the person has copied elsewhere since then stays.
    fn drop(&mut self) {
        if let Ok(clipboard) = Open::new()
            && (clipboard.offer().is_ours || self.is_apps_copy(&clipboard))
        {
            _ = clipboard.replace(&self.persons);
        }
    }
}

/// `None` if they are too large, or if some are more than bytes, as a drawing or an attachment is.
fn copy_all(clipboard: &Open) -> Option<Vec<(u32, Vec<u8>)>> {
    let plain = [CF_TEXT, CF_OEMTEXT, CF_UNICODETEXT, CF_LOCALE, CF_HDROP, CF_DIB, CF_DIBV5];
    let plain = plain.map(|it| u32::from(it.0));
    // Windows makes the first two from a picture's bytes. The others lead to the app that copied.
    let needless = [
        CF_BITMAP.0.into(),
        CF_PALETTE.0.into(),
        format(w!("DataObject")),
        format(w!("Ole Private Data")),
    ];
    let formats = Vec::from_iter(clipboard.formats().filter(|it| !needless.contains(it)));
    let is_bytes =
        |it: &u32| plain.contains(it) || *it >= FIRST_NAMED && *it != format(w!("FileContents"));
    formats.iter().all(is_bytes).then_some(())?;
    let mut size = 0;
    let copy = |format| {
        let bytes = clipboard.get(format, MAX_BYTES + 1)?;
        size += bytes.len();
        (size <= MAX_BYTES).then_some((format, bytes))
    };
    formats.into_iter().map(copy).collect()
}

fn sequence() -> u32 {
    // SAFETY: it takes nothing.
    unsafe { GetClipboardSequenceNumber() }
}
