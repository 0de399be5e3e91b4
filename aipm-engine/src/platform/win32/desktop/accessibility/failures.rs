//! What the errors of UI Automation mean. Only some say that an element is no more.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Remedy, Result};
use windows::Win32::Foundation::*;
use windows::Win32::System::Rpc::RPC_S_SERVER_UNAVAILABLE;
use windows::Win32::UI::Accessibility::{
    UIA_E_ELEMENTNOTAVAILABLE, UIA_E_NOTSUPPORTED, UIA_E_TIMEOUT,
};
use windows::core::HRESULT;

use crate::platform::win32::desktop::errors::hung;
use crate::util::Deadline;

const BUSY_TIMEOUT: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Failure {
    /// The app cannot take the call just now.
    Busy,
    /// The element is no more, or its app. Qt also says so of one that is there.
    Gone,
    TimedOut,
    /// The element has no such pattern or property.
    Unsupported,
    Other(HRESULT),
}

impl From<windows::core::Error> for Failure {
    fn from(error: windows::core::Error) -> Self {
        let code = error.code();
        match (code, code.0.cast_unsigned()) {
            (RPC_E_CALL_REJECTED | RPC_E_SERVERCALL_RETRYLATER, _)
            | (RPC_E_CANTCALLOUT_ININPUTSYNCCALL, _) => Self::Busy,
            (RPC_E_DISCONNECTED | CO_E_OBJNOTCONNECTED, _) | (_, UIA_E_ELEMENTNOTAVAILABLE) => {
                Self::Gone
            }
            _ if code == RPC_S_SERVER_UNAVAILABLE.to_hresult() => Self::Gone,
            (_, UIA_E_TIMEOUT) => Self::TimedOut,
            // A success is an error here when it comes without the object that was asked for.
            (S_OK | E_NOTIMPL, _) | (_, UIA_E_NOTSUPPORTED) => Self::Unsupported,
            _ => Self::Other(code),
        }
    }
}

/// Makes a call that does no harm twice: again while the app is busy, and once more for "gone".
pub(super) fn retried<T>(mut call: impl FnMut() -> windows::core::Result<T>) -> Result<T, Failure> {
    let (mut deadline, mut was_gone) = (Deadline::after(BUSY_TIMEOUT).every(INTERVAL), false);
    loop {
        match call().map_err(Failure::from) {
            Err(Failure::Busy) if deadline.pause_blocking() => {}
            Err(Failure::Gone) if !std::mem::replace(&mut was_gone, true) => {}
            outcome => return outcome,
        }
    }
}

/// `None` when one element refused or is gone, and an error only when the whole app failed.
pub(super) fn optional<T>(call: impl FnMut() -> windows::core::Result<T>) -> Result<Option<T>> {
    match retried(call) {
        Err(Failure::Busy | Failure::TimedOut) => Err(hung()),
        outcome => Ok(outcome.ok()),
    }
}

/// `None` only when the element is gone, since that may be taken for the effect of an action.
pub(super) fn unless_gone<T>(call: impl FnMut() -> windows::core::Result<T>) -> Result<Option<T>> {
    match retried(call) {
        Ok(answer) => Ok(Some(answer)),
        Err(Failure::Gone | Failure::Unsupported) => Ok(None),
        Err(Failure::Busy | Failure::TimedOut) => Err(hung()),
        Err(Failure::Other(code)) => Err(answered_with(code)
            .with_remedy(Remedy::GetTree, "Look at the window before trying again.")),
    }
}

pub(super) fn answered_with(code: HRESULT) -> Error {
    Error::new(ErrorKind::Accessibility, format!("the app answered with the error {code}"))
}

/// A list of answers stands in for an app.
#[cfg(test)]
mod tests {
    use super::*;

    const NOT_AVAILABLE: HRESULT = HRESULT(UIA_E_ELEMENTNOTAVAILABLE.cast_signed());

    fn element_after(errors: &[HRESULT]) -> Result<Option<()>, ErrorKind> {
        let mut errors = errors.iter();
        unless_gone(|| errors.next().map_or(Ok(()), |it| it.ok())).map_err(|it| it.kind())
    }

    #[test]
    fn only_an_element_that_is_gone_reads_as_gone() {
        let busy =
            [RPC_E_CALL_REJECTED, RPC_E_SERVERCALL_RETRYLATER, RPC_E_CANTCALLOUT_ININPUTSYNCCALL];
        assert_eq!(element_after(&busy), Ok(Some(())));
        assert_eq!(element_after(&[NOT_AVAILABLE]), Ok(Some(())));
        assert_eq!(element_after(&[NOT_AVAILABLE; 2]), Ok(None));
        assert_eq!(element_after(&[RPC_E_DISCONNECTED; 2]), Ok(None));
        assert_eq!(element_after(&[E_FAIL]), Err(ErrorKind::Accessibility));
        assert_eq!(element_after(&[RPC_E_CALL_REJECTED; 1000]), Err(ErrorKind::AppTimeout));
    }
}
