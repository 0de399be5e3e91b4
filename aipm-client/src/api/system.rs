use crate::{Rect, Seconds};

request! {
    /// Reads the machine's load and hardware.
    GetSystem: Get "/system" -> System {}
}

reply! {
    /// The answer to [`GetSystem`]. A list is `None` when the engine could name nothing for it.
    System {
        /// Recent use of all cores together, from 0 to 100.
        cpu_percent: Option<f64>,
        /// How many logical cores there are.
        cores: Option<u32>,
        /// Memory in use, in MiB.
        ram_used_mb: Option<u64>,
        /// All memory, in MiB.
        ram_total_mb: Option<u64>,
        /// The graphics cards that report on themselves.
        gpus: Option<Vec<Gpu>>,
        /// The mounted disks.
        disks: Option<Vec<Disk>>,
        /// Recent traffic over all interfaces but loopback.
        network: Option<Network>,
        /// The time since boot.
        uptime: Option<Seconds> as "uptime_s",
        /// The monitors in use.
        displays: Option<Vec<Display>>,
        /// What could not be found out.
        note: Option<String>,
    }

    /// A graphics card.
    Gpu {
        /// Its model or driver.
        name: String,
        /// How busy it is, from 0 to 100.
        usage_percent: Option<f64>,
        /// Its memory in use, in MiB.
        ram_used_mb: Option<u64>,
        /// All its memory, in MiB.
        ram_total_mb: Option<u64>,
    }

    /// A mounted disk.
    Disk {
        /// Where it is mounted.
        mount: String,
        /// The space left, in GiB.
        free_gb: Option<f64>,
        /// Its size, in GiB.
        total_gb: Option<f64>,
    }

    /// Network traffic.
    Network {
        /// Received, in KiB a second.
        down_kb_s: Option<f64>,
        /// Sent, in KiB a second.
        up_kb_s: Option<f64>,
    }

    /// A monitor.
    Display {
        /// Its connector's name.
        name: String,
        /// Its place in screen coordinates.
        rect: Option<Rect>,
        /// Pixels to a unit, when that is not 1.
        scale: Option<f64>,
    }
}
