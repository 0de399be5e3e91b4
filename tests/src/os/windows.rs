//! Processes, their environment and the one desktop on Windows.

#![allow(unsafe_code, reason = "this calls the system")]

use std::{
    env, fs,
    ops::{Deref, DerefMut},
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    path::Path,
    process::{Child, Command},
    sync::{Mutex, MutexGuard, PoisonError},
};

use windows::{
    Win32::{
        Foundation::{HANDLE, WAIT_TIMEOUT},
        System::{
            JobObjects::{
                AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
                JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
                SetInformationJobObject, TerminateJobObject,
            },
            Threading::{OpenProcess, PROCESS_SYNCHRONIZE, WaitForSingleObject},
        },
        UI::WindowsAndMessaging::GetDesktopWindow,
    },
    core::Owned,
};

use crate::Sandbox;

/// Windows has one way to end a process from outside.
#[derive(Clone, Copy, Debug)]
pub struct Signal(());

impl Signal {
    /// `TerminateProcess`.
    pub const KILL: Self = Self(());
}

pub(crate) const GENTLE_SIGNALS: &[Signal] = &[Signal::KILL];

pub(crate) fn send(child: &mut Child, _: Signal) {
    // It may exit at any moment, which is no failure.
    let _ = child.kill();
}

/// Makes a sandbox's folders, and returns its programs' environment. They need much of ours.
pub(crate) fn furnish(sandbox: &Path) -> Vec<(String, String)> {
    // Wine starts the desktop's own process for whoever needs it first. As a child of a sandbox's
    // program it would end with that job, and later apps would crash on its stale X window.
    // SAFETY: it takes nothing.
    unsafe { GetDesktopWindow() };
    let ours = env::vars().map(|(name, value)| (name.to_uppercase(), value));
    let mut vars: Vec<_> = ours.filter(|(name, _)| !name.starts_with("AIPM_")).collect();
    for (name, folder) in [
        ("USERPROFILE", "home"),
        ("APPDATA", r"home\AppData\Roaming"),
        ("LOCALAPPDATA", r"home\AppData\Local"),
        ("TEMP", "tmp"),
        ("TMP", "tmp"),
    ] {
        fs::create_dir_all(sandbox.join(folder)).unwrap();
        vars.push((name.into(), sandbox.join(folder).display().to_string()));
    }
    vars
}

/// A job, whose processes end when it is dropped, and also when the test itself is killed.
#[derive(Debug)]
pub(crate) struct Group(OwnedHandle);

impl Group {
    pub(crate) fn new() -> Self {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the handle is new, and `limits` is of the class that is named.
        unsafe {
            let job = CreateJobObjectW(None, None).unwrap();
            SetInformationJobObject(job, class, (&raw const limits).cast(), size).unwrap();
            Self(OwnedHandle::from_raw_handle(job.0))
        }
    }

    /// A process can join only once it runs.
    pub(crate) fn adopt(&self, _: &mut Command) {}

    pub(crate) fn enlist(&self, child: &Child) {
        let (job, process) = (HANDLE(self.0.as_raw_handle()), HANDLE(child.as_raw_handle()));
        // SAFETY: both handles are open. It fails for a process that has ended.
        let _ = unsafe { AssignProcessToJobObject(job, process) };
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        let _ = unsafe { TerminateJobObject(HANDLE(self.0.as_raw_handle()), 1) };
    }
}

/// Whether `pid` exists and has not ended.
pub fn is_running(pid: u32) -> bool {
    // SAFETY: the handle is new, and is closed after the wait.
    unsafe {
        let process = OpenProcess(PROCESS_SYNCHRONIZE, false, pid).map(|it| Owned::new(it));
        process.is_ok_and(|process| WaitForSingleObject(*process, 0) == WAIT_TIMEOUT)
    }
}

/// A [`Sandbox`], and this test's turn on the desktop, which all tests share.
#[derive(Debug)]
pub struct Desktop {
    sandbox: Sandbox,
    _turn: MutexGuard<'static, ()>,
}

impl Desktop {
    /// Waits until no other test has windows open.
    pub fn windows() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Self { sandbox: Sandbox::new(), _turn: turn }
    }
}

impl Deref for Desktop {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl DerefMut for Desktop {
    fn deref_mut(&mut self) -> &mut Sandbox {
        &mut self.sandbox
    }
}
