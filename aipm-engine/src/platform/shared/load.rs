//! The machine's load and hardware.

use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use aipm_client::Seconds;
use aipm_client::api::{Disk, Gpu, Network, System};
use sysinfo::{DiskRefreshKind, Disks, MINIMUM_CPU_UPDATE_INTERVAL, Networks};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::util::lock;

/// A dead network mount or a wedged driver must not cost the rest of the answer.
const PROBE_TIMEOUT: Duration = Duration::from_secs(3);
/// An average over a longer time would not be "now".
const MAX_SAMPLE_AGE: Duration = Duration::from_secs(5);

/// Gives the percentage of the processors' time that was used since the last call, and their number.
pub(crate) type CpuMeter = fn() -> Option<(f64, u32)>;

/// Everything but the displays.
pub(crate) async fn status(cpu: CpuMeter, gpus: fn() -> Vec<Gpu>) -> System {
    let (load, disks, gpus) =
        tokio::join!(probe(move || load(cpu)), probe(disks), probe(move || Some(gpus())));
    let silent = [("load", load.is_none()), ("disks", disks.is_none()), ("GPUs", gpus.is_none())];
    let silent: Vec<_> =
        silent.iter().filter(|(_, silent)| *silent).map(|(what, _)| *what).collect();

    let mut system = load.unwrap_or_default();
    system.disks = disks.filter(|disks| !disks.is_empty());
    system.gpus = gpus.filter(|gpus| !gpus.is_empty());
    system.note =
        (!silent.is_empty()).then(|| format!("Could not be read: {}.", silent.join(", ")));
    system
}

async fn probe<T: Send + 'static>(read: impl FnOnce() -> Option<T> + Send + 'static) -> Option<T> {
    timeout(PROBE_TIMEOUT, spawn_blocking(read)).await.ok()?.ok()?
}

/// Counters as they last stood. A rate takes two readings.
struct Meter {
    networks: Networks,
    read_at: Instant,
}

impl Meter {
    /// Takes the first reading, and waits until a second can tell something.
    fn start(cpu: CpuMeter) -> Option<Self> {
        cpu()?;
        let (networks, read_at) = (Networks::new_with_refreshed_list().ok()?, Instant::now());
        thread::sleep(MINIMUM_CPU_UPDATE_INTERVAL);
        Some(Self { networks, read_at })
    }
}

fn load(cpu: CpuMeter) -> Option<System> {
    static METER: Mutex<Option<(Meter, System)>> = Mutex::new(None);
    let mut kept = lock(&METER);
    let age = kept.as_ref().map_or(Duration::MAX, |(meter, _)| meter.read_at.elapsed());
    if age < MINIMUM_CPU_UPDATE_INTERVAL {
        return kept.as_ref().map(|(_, fresh)| fresh.clone());
    }
    let recent = kept.take().filter(|_| age < MAX_SAMPLE_AGE).map(|(meter, _)| meter);
    let mut meter = recent.or_else(|| Meter::start(cpu))?;
    let Meter { networks, read_at } = &mut meter;
    let ((cpu_percent, cores), mut machine) = (cpu()?, sysinfo::System::new().ok()?);
    machine.refresh_memory();
    networks.refresh(true);
    let seconds = std::mem::replace(read_at, Instant::now()).elapsed().as_secs_f64();

    let outward = || networks.iter().filter(|(name, _)| *name != "lo" && *name != "lo0");
    let rate = |bytes: u64| tenths(bytes as f64 / 1024.0 / seconds);
    let system = make!(System {
        cpu_percent: tenths(cpu_percent),
        cores,
        ram_used_mb: machine.used_memory() >> 20,
        ram_total_mb: machine.total_memory() >> 20,
        network: make!(Network {
            down_kb_s: rate(outward().map(|(_, traffic)| traffic.received()).sum()),
            up_kb_s: rate(outward().map(|(_, traffic)| traffic.transmitted()).sum()),
        }),
        uptime: sysinfo::System::uptime().ok().map(Duration::from_secs).map(Seconds::from),
    });
    *kept = Some((meter, system.clone()));
    Some(system)
}

/// Each file system once, under its shortest mount point.
fn disks() -> Option<Vec<Disk>> {
    let mounted =
        Disks::new_with_refreshed_list_specifics(DiskRefreshKind::nothing().with_storage()).ok()?;
    let mut disks: Vec<_> =
        mounted.iter().filter(|d| d.total_space() > 0 && d.mount_point().is_dir()).collect();
    disks.sort_by_key(|disk| {
        (disk.name(), disk.total_space(), disk.mount_point().as_os_str().len())
    });
    disks.dedup_by_key(|disk| (disk.name().to_owned(), disk.total_space()));
    disks.sort_by_key(|disk| disk.mount_point());

    let gib = |bytes: u64| tenths(bytes as f64 / f64::from(1 << 30));
    let describe = |disk: &sysinfo::Disk| {
        make!(Disk {
            mount: disk.mount_point().display().to_string(),
            free_gb: gib(disk.available_space()),
            total_gb: gib(disk.total_space()),
        })
    };
    Some(disks.into_iter().map(describe).collect())
}

fn tenths(n: f64) -> f64 {
    (n * 10.0).round() / 10.0
}
