//! Apps that run with more rights than the engine. Windows drops messages and input to those in
//! silence, so they are refused beforehand.

use aipm_client::{Pid, Result};
use windows::Win32::Foundation::{E_ACCESSDENIED, HANDLE};
use windows::Win32::Security::{
    GetSidSubAuthority, GetTokenInformation, TOKEN_MANDATORY_LABEL, TOKEN_QUERY,
    TokenIntegrityLevel,
};
use windows::Win32::System::Threading::{OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION};

use super::errors::elevated;
use crate::platform::win32::handle::{open_process, own, raw};

pub(super) fn check_not_elevated(app: Option<Pid>) -> Result<()> {
    let ours = integrity(Pid(std::process::id())).unwrap_or(0);
    app.map_or(Ok(()), |app| compare(integrity(app), ours))
}

fn compare(apps: windows::core::Result<u32>, ours: u32) -> Result<()> {
    match apps {
        Ok(level) if level > ours => Err(elevated()),
        // As when another account's password was given at the prompt.
        Err(error) if error.code() == E_ACCESSDENIED => Err(elevated()),
        _ => Ok(()),
    }
}

fn integrity(pid: Pid) -> windows::core::Result<u32> {
    let process = open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION)?;
    // Room for the label and the SID that it points to, aligned for both.
    let (mut label, mut token, mut length) = ([0_usize; 16], HANDLE::default(), 0);
    // SAFETY: the token is ours to close. The call fills `label` within its size, and the SID of
    // an integrity level has one part.
    unsafe {
        OpenProcessToken(raw(&process), TOKEN_QUERY, &mut token)?;
        let (token, size) = (own(token), size_of_val(&label) as u32);
        let buffer = Some(label.as_mut_ptr().cast());
        GetTokenInformation(raw(&token), TokenIntegrityLevel, buffer, size, &mut length)?;
        Ok(*GetSidSubAuthority((*label.as_ptr().cast::<TOKEN_MANDATORY_LABEL>()).Label.Sid, 0))
    }
}

#[cfg(test)]
mod tests {
    use windows::Win32::Foundation::E_INVALIDARG;

    use super::*;

    #[test]
    fn only_an_app_with_more_rights_is_refused() {
        let ours = integrity(Pid(std::process::id())).unwrap();
        assert!((0x1000..=0x4000).contains(&ours), "{ours:#x}");
        for apps in [Ok(ours + 0x1000), Err(E_ACCESSDENIED.into())] {
            assert!(compare(apps, ours).unwrap_err().message().contains("as administrator"));
        }
        // The last has ended.
        for apps in [Ok(ours), Ok(ours - 0x1000), Err(E_INVALIDARG.into())] {
            compare(apps, ours).unwrap();
        }
    }
}
