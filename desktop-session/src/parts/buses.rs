//! A session bus, and the accessibility bus that it starts.

use super::stage::{Process, Stage, cannot_start, runtime_dir, start_until};
use crate::Result;

/// Starts both buses, which admit only this user, and sets `DBUS_SESSION_BUS_ADDRESS`.
///
/// An X server must be running already, since Qt 5 asks it for the accessibility bus.
///
/// # Errors
///
/// If `dbus-daemon` does not start, or cannot start the accessibility bus.
pub fn start_buses<S: Stage>(stage: &mut S) -> Result<S::Process> {
    let address = format!("unix:path={}", runtime_dir(stage)?.join("bus").display());
    stage.set_variable("DBUS_SESSION_BUS_ADDRESS", address.as_ref());
    // Keeps toolkits from starting settings daemons and portals.
    for (name, value) in
        [("GSETTINGS_BACKEND", "memory"), ("GIO_USE_VFS", "local"), ("GTK_USE_PORTAL", "0")]
    {
        if stage.variable(name).is_none() {
            stage.set_variable(name, value.as_ref());
        }
    }

    let mut bus = stage.command("dbus-daemon");
    bus.args(["--session", "--nofork", "--print-address", "--address", &address]);
    // With WAYLAND_DISPLAY set, even to nothing, the accessibility bus does not tell X its address.
    if stage.variable("WAYLAND_DISPLAY").is_some_and(|name| name.is_empty()) {
        bus.env_remove("WAYLAND_DISPLAY");
    }
    let bus = start_until(stage, &mut bus, |bus| bus.output().contains("guid="))?;
    call_accessibility(stage, &["org.a11y.Bus.GetAddress"])?;
    Ok(bus)
}

/// Tells apps to describe themselves, which browsers and Qt decide when they start.
pub(crate) fn switch_on_accessibility(stage: &impl Stage) -> Result<()> {
    let set = "org.freedesktop.DBus.Properties.Set";
    let call = [set, "string:org.a11y.Status", "string:IsEnabled", "variant:boolean:true"];
    call_accessibility(stage, &call)
}

fn call_accessibility(stage: &impl Stage, call: &[&str]) -> Result<()> {
    let failed = |cause| cannot_start("the accessibility bus", cause);
    let mut send = stage.command("dbus-send");
    send.args(["--print-reply", "--reply-timeout=100000", "--dest=org.a11y.Bus", "/org/a11y/bus"]);
    let reply = send.args(call).output().map_err(|error| failed(format!("dbus-send: {error}")))?;
    match reply.status.success() {
        true => Ok(()),
        false => Err(failed(String::from_utf8_lossy(&reply.stderr).trim().to_owned())),
    }
}
