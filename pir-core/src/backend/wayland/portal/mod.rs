//! GNOME, KDE and other compositors, through the ScreenCast portal and PipeWire.
//!
//! The screen is shared only while a sample or a wait holds the one *cast*, so the desktop's
//! indicator tells the truth.

mod cast;
mod feed;
mod pipewire;
mod pod;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use desktop_session::portal::Portal;

use self::cast::Cast;
use super::client::{Address, Client};
use crate::{
    Error, Rect, Result,
    backend::{Backend, Damage, Grid, Request, Watch},
    lock, off_thread,
};

/// Started by its first user. Those who wait for it meanwhile share its failure too.
type SharedCast = tokio::sync::Mutex<Option<Result<Cast>>>;

pub(crate) struct ScreenCast {
    portal: Portal,
    address: Address,
    cast: Mutex<Weak<SharedCast>>,
}

impl ScreenCast {
    /// `None` for a compositor that cannot be asked, or that lets outputs be copied. One that
    /// `asks_person` is never copied from behind their back. It blocks.
    pub(crate) fn if_needed(
        portal: Portal,
        socket: PathBuf,
        timeout: Duration,
        asks_person: bool,
    ) -> Option<Self> {
        let address = Address { socket, timeout };
        let is_needed =
            Client::connect(&address).is_ok_and(|it| asks_person || it.copier().is_err());
        is_needed.then(|| Self { portal, address, cast: Mutex::default() })
    }

    fn hold(&self) -> Arc<SharedCast> {
        let mut current = lock(&self.cast);
        let cast = current.upgrade().unwrap_or_default();
        *current = Arc::downgrade(&cast);
        cast
    }

    async fn with_cast<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Cast) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (portal, address) = (self.portal.clone(), self.address.clone());
        let mut cast = self.hold().lock_owned().await;
        off_thread(move || {
            let started = cast.get_or_insert_with(|| Cast::start(&portal, &address));
            job(started.as_mut().map_err(|error| Error::clone(error))?)
        })
        .await?
    }
}

impl Backend for ScreenCast {
    fn name(&self) -> &str {
        "portal"
    }

    async fn capture(&self, request: Request) -> Result<Grid> {
        self.with_cast(move |cast| cast.capture(request)).await
    }

    async fn watch(&self, area: Rect, damage: Damage) -> Result<Option<Watch>> {
        let (cast, damage) = (self.hold(), Arc::new(damage));
        let until_dropped = Arc::downgrade(&damage);
        self.with_cast(move |cast| {
            cast.watch(area, &until_dropped);
            Ok(())
        })
        .await?;
        Ok(Some(Watch::new((damage, cast))))
    }
}
