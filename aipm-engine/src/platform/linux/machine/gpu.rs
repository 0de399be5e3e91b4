//! Graphics cards: NVIDIA's through NVML where its library is installed, others from DRM's sysfs.

use std::fs;
use std::path::Path;

use aipm_client::api::Gpu;

pub(super) fn all() -> Vec<Gpu> {
    let mut gpus = nvml().unwrap_or_default();
    let nvml_answered = !gpus.is_empty();
    let others = drm(Path::new("/sys/class/drm")).into_iter();
    gpus.extend(others.filter(|gpu| !(nvml_answered && gpu.name == "nvidia")));
    gpus
}

/// NVML is closed again after each call: held open, it keeps a laptop's card awake.
fn nvml() -> Option<Vec<Gpu>> {
    // The name without a version comes only with development packages.
    let nvml = nvml_wrapper::Nvml::builder().lib_path("libnvidia-ml.so.1".as_ref()).init().ok()?;
    let devices = (0..nvml.device_count().ok()?).filter_map(|i| nvml.device_by_index(i).ok());
    let gpus = devices.map(|device| {
        let memory = device.memory_info().ok();
        make!(Gpu {
            name: device.name().unwrap_or_else(|_| "nvidia".into()),
            usage_percent: device.utilization_rates().ok().map(|rates| f64::from(rates.gpu)),
            ram_used_mb: memory.as_ref().map(|memory| memory.used >> 20),
            ram_total_mb: memory.as_ref().map(|memory| memory.total >> 20),
        })
    });
    Some(gpus.collect())
}

fn drm(class: &Path) -> Vec<Gpu> {
    // `card0-HDMI-A-1` is a connector.
    let is_card = |name: &str| name.strip_prefix("card").is_some_and(|n| n.parse::<u32>().is_ok());
    let entries = fs::read_dir(class).into_iter().flatten().flatten();
    let mut cards: Vec<_> =
        entries.filter(|e| e.file_name().to_str().is_some_and(is_card)).collect();
    cards.sort_by_key(fs::DirEntry::file_name);
    cards.iter().filter_map(|card| drm_device(&card.path().join("device"))).collect()
}

fn drm_device(device: &Path) -> Option<Gpu> {
    let text = |file| Some(fs::read_to_string(device.join(file)).ok()?.trim().to_owned());
    let mib = |file| Some(text(file)?.parse::<u64>().ok()? >> 20);
    let driver = text("uevent")?.lines().find_map(|l| l.strip_prefix("DRIVER="))?.to_owned();
    Some(make!(Gpu {
        name: text("product_name").filter(|name| !name.is_empty()).unwrap_or(driver),
        usage_percent: text("gpu_busy_percent").and_then(|percent| percent.parse::<f64>().ok()),
        ram_used_mb: mib("mem_info_vram_used"),
        ram_total_mb: mib("mem_info_vram_total"),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_gives_what_its_driver_publishes() {
        let class = tempfile::tempdir().unwrap();
        for (card, file, text) in [
            ("card0", "uevent", "DRIVER=i915\nPCI_CLASS=30000\n"),
            ("card0-eDP-1", "uevent", "DRIVER=i915\n"),
            ("card1", "uevent", "DRIVER=amdgpu\n"),
            ("card1", "gpu_busy_percent", "37\n"),
            ("card1", "mem_info_vram_used", "1073741824\n"),
        ] {
            let device = class.path().join(card).join("device");
            fs::create_dir_all(&device).unwrap();
            fs::write(device.join(file), text).unwrap();
        }
        assert_eq!(
            serde_json::to_string(&drm(class.path())).unwrap(),
            r#"[{"name":"i915"},{"name":"amdgpu","usage_percent":37.0,"ram_used_mb":1024}]"#
        );
    }
}
