use std::fs;

use e2e::{Sandbox, json};

#[test]
fn system_status_agrees_with_the_kernel() {
    let sandbox = Sandbox::new();
    let system = sandbox.aipm().call("get_system_status", json!({}));
    let memory = fs::read_to_string("/proc/meminfo").unwrap();
    let total_kib: u64 = memory.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert_eq!(system["ram_total_mb"], total_kib / 1024);
    assert!((0.0..=100.0).contains(&system["cpu_percent"].as_f64().unwrap()));
    assert!(
        system["uptime_s"].as_f64() > Some(0.0) && system["cores"].as_u64() > Some(0),
        "{system}"
    );
}

#[cfg(feature = "desktop")]
#[test]
fn pinned_apps_come_from_the_settings_of_gnome_and_of_kde() {
    const SCHEMA: &str = r#"<schemalist><schema id="org.gnome.shell" path="/org/gnome/shell/">
        <key name="favorite-apps" type="as"><default>['firefox.desktop', 'org.gnome.Nautilus.desktop']</default></key>
        </schema></schemalist>"#;
    const APPLETS: &str = "[Containments][2][Applets][5][Configuration][General]\n\
        launchers=applications:org.kde.dolphin.desktop,preferred://browser,file:///opt/x.desktop,\
        applications:org.keepassxc.KeePassXC.desktop\n";

    let mut desktop = e2e::Desktop::x11();
    desktop.write("schemas/shell.gschema.xml", SCHEMA);
    desktop.run(&["glib-compile-schemas", "schemas"]);
    desktop.write("home/.config/plasma-org.kde.plasma.desktop-appletsrc", APPLETS);
    let schemas = desktop.path("schemas");
    desktop.set("GSETTINGS_SCHEMA_DIR", schemas);

    for (name, pinned) in [
        ("ubuntu:GNOME", json!(["firefox", "org.gnome.Nautilus"])),
        ("KDE", json!(["org.kde.dolphin", "browser", "x"])),
        ("XFCE", json!([])),
    ] {
        desktop.set("XDG_CURRENT_DESKTOP", name);
        assert_eq!(desktop.aipm().call("get_taskbar", json!({}))["pinned"], pinned);
    }
    desktop.set("XDG_CURRENT_DESKTOP", "KDE");
    let taskbar = desktop.aipm().call("get_taskbar", json!({}));
    assert_eq!(taskbar["note"], "Password managers are left out.");
}
