mod changes;
mod observe;
mod pick;
mod region_state;
mod sampler;
mod wait_loop;

use std::{
    fmt,
    sync::{Arc, Mutex},
};

pub use self::changes::Changes;
use self::{region_state::RegionState, sampler::Sampler};
use crate::{
    Abilities, Error, ErrorKind, PrivateDesktop, Region, RegionInfo, Result, Settings, Setup,
    backend::{Backend, DynBackend},
    desktop::Desktop,
    lock, off_thread,
    region::MAX_REGIONS,
};

/// Named regions of one desktop, and the questions that can be asked about them.
///
/// Making a sensor touches no desktop: it is found at the first call that needs it, and again after
/// it was lost. Nothing is captured or observed between calls. Clones share their regions, and any
/// number of calls may run side by side, on one region or on many.
///
/// The async methods need a Tokio runtime with its time and I/O drivers, and stop their work when
/// they are dropped.
#[derive(Clone)]
pub struct Sensor(Arc<Shared>);

struct Shared {
    settings: Settings,
    own_backend: Option<Arc<dyn DynBackend>>,
    desktop: Mutex<Option<Arc<Desktop>>>,
    /// In the order of their definition.
    regions: Mutex<Vec<Arc<RegionState>>>,
}

impl Sensor {
    /// A sensor with the [`Settings`] that the `PIR_*` variables give.
    ///
    /// # Errors
    ///
    /// If a variable or the regions file is wrong. A missing desktop is not an error yet.
    pub fn from_env() -> Result<Self> {
        Self::new(Settings::from_env()?)
    }

    /// A sensor for the desktop, with the native back end unless a capture command is set.
    ///
    /// # Errors
    ///
    /// If a setting is out of range.
    pub fn new(settings: Settings) -> Result<Self> {
        Self::build(settings, None)
    }

    /// A sensor on a new [`PrivateDesktop`], and that desktop, to start apps on. The desktop ends
    /// when both are dropped. It blocks until the desktop is up. For one that runs already, see
    /// [`Settings::desktop`].
    ///
    /// # Errors
    ///
    /// As [`Self::from_env`], and [`ErrorKind::NoDisplay`] if the desktop does not start. The
    /// message names the programs that are missing.
    ///
    /// # Example
    ///
    /// ```no_run
    /// let (sensor, desktop) = pir_core::Sensor::on_private_desktop()?;
    /// let game = desktop.command("supertux2").spawn()?;
    /// sensor.define("screen", pir_core::Region::rect(0, 0, 1920, 1080))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_private_desktop() -> Result<(Self, PrivateDesktop)> {
        let settings = Settings::from_env()?;
        let desktop = PrivateDesktop::builder().start().map_err(Error::from_session)?;
        Ok((Self::new(settings.desktop(&desktop))?, desktop))
    }

    /// A sensor that takes its frames from `backend`. The [`backend`](crate::backend) module has an
    /// example.
    ///
    /// # Errors
    ///
    /// If a setting is out of range.
    pub fn with_backend(settings: Settings, backend: impl Backend) -> Result<Self> {
        Self::build(settings, Some(Arc::new(backend)))
    }

    fn build(mut settings: Settings, own_backend: Option<Arc<dyn DynBackend>>) -> Result<Self> {
        settings.check()?;
        let initial = std::mem::take(&mut settings.regions);
        let (desktop, regions) = Default::default();
        let sensor = Self(Arc::new(Shared { settings, own_backend, desktop, regions }));
        for (name, region) in initial {
            sensor.define(&name, region)?;
        }
        Ok(sensor)
    }

    /// Gives a region a name of 1 to 64 characters, without touching the desktop.
    ///
    /// Defining a name again forgets its samples, and ends the calls that are using it with
    /// [`ErrorKind::RegionReplaced`].
    ///
    /// # Errors
    ///
    /// If the name or the region is outside its limits, or the sensor has 1,024 regions already.
    ///
    /// # Example
    ///
    /// ```
    /// use pir_core::{Rect, Region, Sensor};
    ///
    /// let sensor = Sensor::from_env()?;
    /// let clock = Rect::new(1690, 0, 110, 26);
    /// sensor.define("bar", Region::rect(0, 0, 1920, 26).mask(clock))?;
    /// assert_eq!(sensor.regions()[0].masks, [clock]);
    /// # Ok::<(), pir_core::Error>(())
    /// ```
    pub fn define(&self, name: &str, region: impl Into<Region>) -> Result<RegionInfo> {
        self.insert(RegionState::new(name.to_owned(), region.into())?)
    }

    /// Like [`Self::define`], but looks the region's window up first, so that a wrong id fails here
    /// and replaces nothing, and the answer says where the window is.
    ///
    /// # Errors
    ///
    /// As [`Self::define`], and if the window cannot be found.
    pub async fn define_and_locate(&self, name: &str, region: Region) -> Result<RegionInfo> {
        let (state, desktop) = (RegionState::new(name.to_owned(), region)?, self.desktop().await);
        let view = self
            .forget_lost_desktop(Sampler::new(self.settings(), &desktop, &state).locate().await)?;
        state.history().record_position(view.area, view.is_blocked());
        self.insert(state)
    }

    /// Forgets a region, and says whether there was one.
    pub fn remove(&self, name: &str) -> bool {
        let mut regions = lock(&self.0.regions);
        let removed = regions.extract_if(.., |state| state.name == name).next();
        removed.inspect(|state| state.invalidate("removed")).is_some()
    }

    /// The regions, in the order in which they were first defined.
    pub fn regions(&self) -> Vec<RegionInfo> {
        lock(&self.0.regions).iter().map(|state| state.info()).collect()
    }

    /// Which of the picking and window calls can work. It does not touch the desktop.
    pub fn abilities(&self) -> Abilities {
        Abilities::of(self.settings())
    }

    /// Finds the desktop, and says which back end and commands will be used for it. It captures
    /// nothing, so it does not prove that they work.
    pub async fn setup(&self) -> Setup {
        let desktop = self.desktop().await;
        let permissions = desktop.permissions.clone();
        let ask =
            move || (permissions.needs_consent(), permissions.missing_extension().map(Into::into));
        let (needs_consent, missing_extension) = off_thread(ask).await.unwrap_or_default();
        Setup { needs_consent, missing_extension, ..desktop.setup.clone() }
    }

    /// Raises the desktop's dialog for sharing the screen, whatever the person answered before, and
    /// keeps the answer in `~/.local/state/pir`. It does nothing on a desktop that has no such dialog.
    ///
    /// A sample raises the dialog too, but never after a refusal.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::ConsentRefused`], or [`ErrorKind::ConsentNeeded`] if there is no answer within
    /// [`Settings::select_timeout`].
    pub async fn ask_consent(&self) -> Result<()> {
        let (permissions, wait) =
            (self.desktop().await.permissions.clone(), self.settings().select_timeout);
        off_thread(move || permissions.ask_consent(wait)).await?
    }

    /// On GNOME, installs the shell extension that picking needs, and that gives every window a
    /// place. It loads at the next login. Ask the person first. Elsewhere this does nothing.
    ///
    /// # Errors
    ///
    /// If its files or GNOME's settings cannot be written.
    pub async fn install_extension(&self) -> Result<()> {
        let permissions = self.desktop().await.permissions.clone();
        off_thread(move || permissions.install_extension()).await?
    }

    fn settings(&self) -> &Settings {
        &self.0.settings
    }

    fn insert(&self, state: Arc<RegionState>) -> Result<RegionInfo> {
        let (info, mut regions) = (state.info(), lock(&self.0.regions));
        match regions.iter().position(|old| old.name == state.name) {
            Some(index) => {
                std::mem::replace(&mut regions[index], state).invalidate("defined again")
            }
            None if regions.len() < MAX_REGIONS => regions.push(state),
            None => {
                return Err(Error::invalid(format!("there are {MAX_REGIONS} regions already"))
                    .with_next_action("Remove a region with `Sensor::remove` first."));
            }
        }
        Ok(info)
    }

    fn region(&self, name: &str) -> Result<Arc<RegionState>> {
        const MAX_NAMES_LISTED: usize = 8;

        let regions = lock(&self.0.regions);
        regions.iter().find(|state| state.name == name).cloned().ok_or_else(|| {
            let known: Vec<_> =
                regions.iter().take(MAX_NAMES_LISTED).map(|state| &state.name).collect();
            let more = if regions.len() > MAX_NAMES_LISTED { " and more" } else { "" };
            let name = format!("{name:.64}");
            let message = format!("no region is named {name:?}; there are {known:?}{more}");
            Error::new(ErrorKind::UnknownRegion, message)
        })
    }

    async fn desktop(&self) -> Arc<Desktop> {
        if let Some(desktop) = &*lock(&self.0.desktop) {
            return desktop.clone();
        }
        let desktop = Arc::new(Desktop::find(self.settings(), self.0.own_backend.clone()).await);
        if desktop.backend.is_err() {
            return desktop;
        }
        lock(&self.0.desktop).get_or_insert(desktop).clone()
    }

    /// After a lost connection the next call searches again: the desktop may have a new address.
    fn forget_lost_desktop<T>(&self, result: Result<T>) -> Result<T> {
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::NoDisplay) {
            *lock(&self.0.desktop) = None;
        }
        result
    }
}

impl fmt::Debug for Sensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sensor").field("regions", &self.regions()).finish_non_exhaustive()
    }
}
