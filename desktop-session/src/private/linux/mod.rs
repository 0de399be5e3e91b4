//! A private desktop on Linux: starting one, and joining one by its name.

mod keeper;
mod programs;
mod site;
mod variables;
mod wrappers;

use std::{
    env,
    ffi::OsStr,
    fs::{self, DirBuilder, File},
    os::unix::fs::DirBuilderExt,
    path::PathBuf,
    process::Command,
};

use self::{keeper::Lease, programs::Display, site::Site};
use super::options::Options;
use crate::{
    Result, Session,
    parts::{self, cannot_start},
    session::Mark,
};

/// Below `HOME`, the one variable that both servers are sure to agree on.
const NAMES: &str = ".local/state/aipm/desktops";
const RUNNING_PREFIX: &str = "running-";

#[derive(Debug)]
pub(in crate::private) struct Running {
    mark: Mark,
    lease: Option<Lease>,
}

impl Running {
    pub(in crate::private) fn start(options: Options) -> Result<Self> {
        let display = programs::choose(options)?;
        let host = options.is_shown.then(|| host(display)).transpose()?;
        let mark = Mark::new(u64::from_ne_bytes(parts::random()?));
        // From here on, an error drops the lease, which ends what has been started.
        let lease = Lease::create(mark).map_err(failed)?;
        let mut site = Site::new(mark).map_err(failed)?;
        match display {
            Display::X11 => start_x11(&mut site, &lease, host.as_ref())?,
            Display::Sway => start_sway(&mut site, host.as_ref())?,
        }
        parts::switch_on_accessibility(&site)?;
        site.publish().map_err(failed)?;
        Ok(Self { mark, lease: Some(lease) })
    }

    pub(in crate::private) fn named(name: &str) -> Result<Self> {
        let home = env::home_dir().ok_or_else(|| failed("HOME is not set"))?;
        let folder = home.join(NAMES).join(name);
        let unusable = |error| failed(format!("{}: {error}", folder.display()));
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).map_err(unusable)?;
        // Servers start together. The first starts the desktop, and the others wait here.
        let turn = File::open(&folder).map_err(unusable)?;
        turn.lock().map_err(unusable)?;

        let entries = fs::read_dir(&folder).map_err(unusable)?.flatten();
        let mut marks = entries.filter_map(|entry| {
            Mark::parse(entry.file_name().to_str()?.strip_prefix(RUNNING_PREFIX)?)
        });
        let join = |mark| Some(Self { mark, lease: Some(Lease::join(mark)?) });
        if let Some(joined) = marks.find_map(join) {
            return Ok(joined);
        }
        let running = Self::start(Options::default())?;
        let sign = folder.join(format!("{RUNNING_PREFIX}{}", running.mark));
        running.lease.iter().try_for_each(|lease| lease.remove_at_end(&sign)).map_err(unusable)?;
        File::create(&sign).map_err(unusable)?;
        Ok(running)
    }

    pub(in crate::private) fn current() -> Option<Self> {
        Mark::of_this_process().map(|mark| Self { mark, lease: None })
    }

    pub(in crate::private) fn command(&self, program: &OsStr) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os().filter(|(name, _)| variables::leads_to_the_person(name)) {
            command.env_remove(name);
        }
        command.envs(self.mark.variables().unwrap_or_default());
        command.env("PATH", wrappers::search_path(self.mark));
        Mark::put(Some(self.mark), &mut command);
        command
    }

    pub(in crate::private) fn session(&self) -> Session {
        Session::of_private(self.mark)
    }

    pub(in crate::private) fn data_dir(&self) -> PathBuf {
        variables::data_dir(self.mark)
    }
}

#[cfg(feature = "x11")]
fn start_x11(site: &mut Site, lease: &Lease, host: Option<&Session>) -> Result<()> {
    use parts::Stage as _;

    parts::start_x_server(site, &[], host)?;
    // The server removes its socket itself, unless it is killed.
    let display = site.variable("DISPLAY").unwrap_or_default();
    let socket = format!("/tmp/.X11-unix/{}", display.to_string_lossy().replace(':', "X"));
    lease.remove_at_end(socket.as_ref()).map_err(failed)?;
    parts::start_buses(site)?;
    parts::start_window_manager(site, parts::OPENBOX).map(drop)
}

#[cfg(not(feature = "x11"))]
fn start_x11(_: &mut Site, _: &Lease, _: Option<&Session>) -> Result<()> {
    Err(failed("this build has no `x11` feature"))
}

fn start_sway(site: &mut Site, host: Option<&Session>) -> Result<()> {
    let config = if host.is_some() { "" } else { "output * mode 1920x1080\n" };
    let folder = site.runtime_dir();
    parts::start_sway(site, &folder, 1, config, host)?;
    parts::start_buses(site).map(drop)
}

/// The desktop that is to show the new one.
fn host(display: Display) -> Result<Session> {
    let nowhere = |cause: &str| failed(format!("there is no desktop to show it on: {cause}"));
    let own = Session::from_env().discover().map_err(|error| nowhere(&error.to_string()))?;
    let host = if display == Display::X11 { own.xwayland().unwrap_or(own) } else { own };
    match host.get("DISPLAY").or(host.get("WAYLAND_DISPLAY")) {
        Some(_) => Ok(host),
        None => Err(nowhere("DISPLAY is not set")),
    }
}

fn failed(cause: impl std::fmt::Display) -> crate::Error {
    cannot_start("a private desktop", cause)
}
