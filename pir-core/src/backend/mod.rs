//! Bring your own frames and windows: a VNC session, an emulator, a camera.
//!
//! A [`Backend`] is asked for a rectangle, and answers by reducing a [`Frame`] through the
//! [`Request`]. A [`WindowSource`] says where windows are. The sensor does the rest.
//!
//! # Example
//!
//! ```
//! use pir_core::backend::{Backend, Frame, Grid, PixelFormat, Request};
//! use pir_core::{Region, Sensor, Settings};
//!
//! struct GreyWall;
//!
//! impl Backend for GreyWall {
//!     async fn capture(&self, request: Request) -> pir_core::Result<Grid> {
//!         let area = request.area();
//!         let pixels = vec![128; 3 * (area.w * area.h) as usize];
//!         request.reduce(&Frame::new(&pixels, PixelFormat::Rgb, area.w, area.h)?)
//!     }
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> pir_core::Result<()> {
//! let sensor = Sensor::with_backend(Settings::default(), GreyWall)?;
//! sensor.define("wall", Region::rect(0, 0, 640, 480))?;
//! assert_eq!(sensor.sample("wall").await?.size.cells, (64, 48));
//! # Ok(()) }
//! ```

mod command;
#[cfg(all(windows, feature = "gdi"))]
mod gdi;
#[cfg(all(target_os = "linux", any(feature = "x11", feature = "wayland")))]
mod shm;
mod watch;
#[cfg(all(target_os = "linux", feature = "wayland"))]
mod wayland;
mod windows;
#[cfg(all(target_os = "linux", any(feature = "x11", feature = "wayland")))]
mod worker;
#[cfg(all(target_os = "linux", feature = "x11"))]
mod x11;

pub(crate) use command::{CommandBackend, read_ppm};
#[cfg(all(windows, feature = "gdi"))]
pub(crate) use gdi::Gdi;
pub use watch::{Damage, Watch};
#[cfg(all(target_os = "linux", feature = "portal"))]
pub(crate) use wayland::ScreenCast;
#[cfg(all(target_os = "linux", feature = "wayland"))]
pub(crate) use wayland::spawn_wlroots;
pub(crate) use windows::OwnWindows;
pub use windows::{Window, WindowSource};
#[cfg(all(target_os = "linux", feature = "x11"))]
pub(crate) use x11::spawn_x11;

pub use crate::measure::{Frame, Grid, PixelFormat};
use crate::{
    BoxFuture, Error, ErrorKind, Rect, Result,
    measure::{Masks, PpmReader, Reducer},
};

/// A source of frames.
///
/// Its methods are called side by side, and their futures are dropped when a call is cancelled or
/// passes [`Settings::capture_timeout`](crate::Settings::capture_timeout).
pub trait Backend: Send + Sync + 'static {
    /// What [`Setup::backend`](crate::Setup::backend) calls it.
    fn name(&self) -> &str {
        "custom"
    }

    /// Captures [`Request::area`] and reduces it.
    ///
    /// # Errors
    ///
    /// If the area cannot be seen. A blank frame in its place would be taken for stillness.
    fn capture(&self, request: Request) -> impl Future<Output = Result<Grid>> + Send;

    /// Starts to report drawing inside `area` to `damage`, until the [`Watch`] is dropped. The
    /// default, `None`, has the sensor poll.
    ///
    /// # Errors
    ///
    /// If the source cannot be reached.
    fn watch(
        &self,
        area: Rect,
        damage: Damage,
    ) -> impl Future<Output = Result<Option<Watch>>> + Send {
        let _ = (area, damage);
        async { Ok(None) }
    }
}

/// What a sensor wants captured, and the way to turn it into a [`Grid`].
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub(crate) area: Rect,
    pub(crate) max_cells: u32,
    pub(crate) masks: Masks,
}

impl Request {
    /// The rectangle to capture, in layout units.
    pub fn area(&self) -> Rect {
        self.area
    }

    /// Reduces a frame that shows the area. It may have more pixels than the area has units.
    ///
    /// # Errors
    ///
    /// If the frame has more than 2²⁷ pixels.
    pub fn reduce(&self, frame: &Frame<'_>) -> Result<Grid> {
        let mut reducer = self.reducer(frame.width, frame.height)?;
        reducer.add(0, 0, frame);
        Ok(reducer.finish())
    }

    /// Reduces a binary PPM (P6) image that shows the area.
    ///
    /// # Errors
    ///
    /// If `ppm` is anything else, is cut short, or has more than 2²⁷ pixels.
    pub fn reduce_ppm(&self, ppm: &[u8]) -> Result<Grid> {
        let mut reader = PpmReader::new(self.max_cells, None).with_masks(&self.masks);
        reader.feed(ppm)?;
        reader.finish()
    }

    fn reducer(&self, width: u32, height: u32) -> Result<Reducer> {
        Ok(Reducer::new(width, height, self.max_cells)?.with_masks(&self.masks))
    }

    fn off_screen(&self, outputs: impl Iterator<Item = Rect>) -> Error {
        let outputs: Vec<_> = outputs.map(|output| output.to_string()).collect();
        let message = format!("{} lies on no output (outputs: {})", self.area, outputs.join("; "));
        Error::new(ErrorKind::NotVisible, message)
    }
}

/// [`Backend`] in the form that can be chosen at run time.
pub(crate) trait DynBackend: Send + Sync {
    fn name(&self) -> &str;
    fn capture(&self, request: Request) -> BoxFuture<'_, Result<Grid>>;
    fn watch(&self, area: Rect, damage: Damage) -> BoxFuture<'_, Result<Option<Watch>>>;
}

impl<B: Backend> DynBackend for B {
    fn name(&self) -> &str {
        Backend::name(self)
    }

    fn capture(&self, request: Request) -> BoxFuture<'_, Result<Grid>> {
        Box::pin(Backend::capture(self, request))
    }

    fn watch(&self, area: Rect, damage: Damage) -> BoxFuture<'_, Result<Option<Watch>>> {
        Box::pin(Backend::watch(self, area, damage))
    }
}
