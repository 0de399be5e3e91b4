//! A system bus of the desktop's own, with python-dbusmock's stand-in for logind.

use super::Desktop;
use crate::{Process, Sandbox, until};

const LOGIND: &str = "org.freedesktop.login1";

impl Desktop {
    /// Gives the programs that start from now on a logind, with a session `id` of this user's.
    pub fn log_in(&mut self, id: &str) {
        if !self.path("run/system").exists() {
            name_system_bus(&mut self.sandbox);
            self.buses.extend(start(&self.sandbox));
        }
        let (id, user) = (format!("'{id}'"), rustix::process::geteuid().as_raw().to_string());
        self.call_logind(
            "",
            "org.freedesktop.DBus.Mock.AddSession",
            &[&id, "seat0", &user, "person", "true"],
        );
    }

    /// Does what a locker does as it locks or unlocks the session `id`.
    pub fn set_locked_hint(&self, id: &str, is_locked: bool) {
        let (path, method) = (format!("/session/{id}"), format!("{LOGIND}.Session.SetLockedHint"));
        self.call_logind(&path, &method, &[&is_locked.to_string()]);
    }

    /// Whether a locker has told logind that the session `id` is locked.
    pub fn has_locked_hint(&self, id: &str) -> bool {
        let (get, session) = ("org.freedesktop.DBus.Properties.Get", format!("{LOGIND}.Session"));
        self.call_logind(&format!("/session/{id}"), get, &[&session, "LockedHint"]).contains("true")
    }

    /// Whether a locker has subscribed to the signals of the session `id`.
    pub fn has_locker(&self, id: &str) -> bool {
        let ask = "gdbus call --system -t 120 -d org.freedesktop.DBus -o /org/freedesktop/DBus \
            -m org.freedesktop.DBus.Debug.Stats.GetAllMatchRules";
        self.run(&ask.split_whitespace().collect::<Vec<_>>()).contains(&format!("/session/{id}"))
    }

    fn call_logind(&self, below: &str, method: &str, arguments: &[&str]) -> String {
        let path = format!("/org/freedesktop/login1{below}");
        let call =
            ["gdbus", "call", "--system", "-t", "120", "-d", LOGIND, "-o", &path, "-m", method];
        self.run(&[&call, arguments].concat())
    }
}

pub(super) fn name_system_bus(sandbox: &mut Sandbox) {
    let address = format!("unix:path={}", sandbox.path("run/system").display());
    sandbox.set("DBUS_SYSTEM_BUS_ADDRESS", address);
}

pub(super) fn start(sandbox: &Sandbox) -> [Process; 2] {
    let address = &sandbox.vars()["DBUS_SYSTEM_BUS_ADDRESS"];
    let rules = r#"<allow own="*"/><allow send_type="*"/><allow receive_type="*"/>"#;
    let config = format!(
        r#"<busconfig><listen>{address}</listen><policy context="default">{rules}</policy></busconfig>"#
    );
    sandbox.write("system-bus.conf", config);
    let bus = sandbox.spawn(&["dbus-daemon", "--nofork", "--config-file", "system-bus.conf"]);
    until("the system bus", || sandbox.path("run/system").exists());
    let logind = sandbox.spawn(&["/usr/bin/python3", "-m", "dbusmock", "--template", "logind"]);
    sandbox.run(&["gdbus", "wait", "--system", "--timeout", "120", LOGIND]);
    [logind, bus]
}
