//! The machine's load and taskbar, and its notifications, which Windows keeps to itself.

use std::path::Path;
use std::sync::Mutex;
use std::{env, fs, mem, thread};

use aipm_client::api::System;
use aipm_client::{Error, ErrorKind, Result};
use async_trait::async_trait;
use futures_util::stream::BoxStream;
use tracing::instrument;
use windows::Win32::Foundation::FILETIME;
use windows::Win32::System::Threading::GetSystemTimes;

use crate::platform::shared::load;
use crate::platform::system::Machine;
use crate::platform::{Notification, Notifications};
use crate::util::lock;

const PINNED_SHORTCUTS: &str = r"Microsoft\Internet Explorer\Quick Launch\User Pinned\TaskBar";

#[derive(Debug)]
pub(super) struct ThisMachine;

#[async_trait]
impl Machine for ThisMachine {
    fn unproven(&self) -> Option<&'static str> {
        Some("This engine is experimental on Windows: it has been tested only under Wine.")
    }

    #[instrument(level = "debug", name = "machine_status", skip_all)]
    async fn status(&self) -> System {
        let mut system = load::status(cpu_load, Vec::new).await;
        let others = system.note.map(|note| format!("{note} ")).unwrap_or_default();
        system.note = Some(format!("{others}GPUs are not read on Windows."));
        system
    }

    /// By name, and without Store apps: only Explorer knows those, and the order.
    async fn pinned_apps(&self) -> Vec<String> {
        let folder = env::var_os("APPDATA").map(|it| Path::new(&it).join(PINNED_SHORTCUTS));
        let files = folder.and_then(|it| fs::read_dir(it).ok()).into_iter().flatten().flatten();
        let name =
            |file: fs::DirEntry| Some(file.file_name().to_str()?.strip_suffix(".lnk")?.into());
        let mut apps: Vec<_> = files.filter_map(name).collect();
        apps.sort();
        apps
    }
}

/// From the kernel's own times, since the performance counters can be switched off or broken.
fn cpu_load() -> Option<(f64, u32)> {
    static LAST: Mutex<(u64, u64)> = Mutex::new((0, 0));
    let [mut idle, mut kernel, mut user] = [FILETIME::default(); 3];
    // SAFETY: it fills the three.
    unsafe { GetSystemTimes(Some(&raw mut idle), Some(&raw mut kernel), Some(&raw mut user)) }
        .ok()?;
    let cores = thread::available_parallelism().ok()?.get() as u32;
    let ticks = |it: FILETIME| u64::from(it.dwHighDateTime) << 32 | u64::from(it.dwLowDateTime);
    // The kernel's time includes the idle time.
    let (idle, all) = (ticks(idle), ticks(kernel) + ticks(user));
    let before = mem::replace(&mut *lock(&LAST), (idle, all));
    let (idle, all) = (idle.saturating_sub(before.0), all.saturating_sub(before.1));
    Some((100.0 * all.saturating_sub(idle) as f64 / all.max(1) as f64, cores))
}

#[derive(Debug)]
pub(super) struct NoNotifications;

#[async_trait]
impl Notifications for NoNotifications {
    async fn listen(&self) -> Result<BoxStream<'static, Notification>> {
        let cause = "Windows shows other apps' notifications only to packaged apps";
        Err(Error::new(ErrorKind::Unsupported, cause)
            .with_next_action("Wait for a change in the app's window instead."))
    }
}
