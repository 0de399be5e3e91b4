//! The variables that the user gets at signing in. This process has only what an MCP client passes.

use std::ffi::c_void;
use std::ptr::null_mut;

use windows::Win32::Foundation::HANDLE;
use windows::Win32::Security::{TOKEN_DUPLICATE, TOKEN_QUERY};
use windows::Win32::System::Environment::{CreateEnvironmentBlock, DestroyEnvironmentBlock};
use windows::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};
use windows::core::{PCWSTR, Result};

use crate::platform::win32::handle::{own, raw};

/// In the form that a new process takes.
pub(super) struct UserEnvironment(pub(super) *mut c_void);

impl UserEnvironment {
    pub(super) fn new() -> Result<Self> {
        let (mut token, mut block) = (HANDLE::default(), null_mut());
        // SAFETY: each call fills its one local, with what is then ours to free.
        unsafe {
            OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY | TOKEN_DUPLICATE, &raw mut token)?;
            let token = own(token);
            CreateEnvironmentBlock(&raw mut block, Some(raw(&token)), false)?;
        }
        Ok(Self(block))
    }

    /// Puts its value in the place of each `%NAME%` that has one.
    pub(super) fn expand(&self, text: &str) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('%') {
            let known = after.split_once('%').and_then(|it| Some((self.value(it.0)?, it.1)));
            let (value, after) = known.unwrap_or(("%".into(), after));
            expanded.extend([before, &value]);
            rest = after;
        }
        expanded + rest
    }

    fn value(&self, name: &str) -> Option<String> {
        // SAFETY: the block is a row of texts that each end with a NUL, and the last is empty.
        let mut lines = unsafe {
            let next = |line: &PCWSTR| Some(PCWSTR(line.0.add(line.len() + 1)));
            let lines = std::iter::successors(Some(PCWSTR(self.0.cast())), next);
            lines.take_while(|it| !it.is_empty()).map(|it| String::from_utf16_lossy(it.as_wide()))
        };
        lines.find_map(|line| {
            let (own, value) = line.split_once('=')?;
            (!own.is_empty() && own.eq_ignore_ascii_case(name)).then(|| value.to_owned())
        })
    }
}

impl Drop for UserEnvironment {
    fn drop(&mut self) {
        // SAFETY: the block is ours, and is freed only here.
        _ = unsafe { DestroyEnvironmentBlock(self.0) };
    }
}
