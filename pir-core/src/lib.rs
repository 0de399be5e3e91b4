//! A motion sensor for the screen. It says that a region changed, or stopped changing, and never
//! what is in it.
//!
//! ```no_run
//! use std::time::Duration;
//! use pir_core::{Rect, Region, Sensor, Wait};
//!
//! #[tokio::main]
//! async fn main() -> pir_core::Result<()> {
//!     let sensor = Sensor::from_env()?;
//!     let clock = Rect::new(700, 0, 100, 20);
//!     sensor.define("build", Region::rect(0, 0, 800, 600).mask(clock))?;
//!
//!     let wait = Wait::default().settle(Duration::from_millis(300));
//!     let outcome = sensor.wait_for_change("build", wait).await?;
//!     println!("changed: {}, after {:?}", outcome.changed, outcome.report.elapsed);
//!     Ok(())
//! }
//! ```
//!
//! # Regions
//!
//! A [`Sensor`] holds named [`Region`]s. One is a fixed rectangle, or a window that it follows,
//! less any masks for parts that move for no reason. The person at the screen can choose one with
//! [`Sensor::pick_region`] or [`Sensor::pick_window`].
//!
//! # Questions
//!
//! | to learn | call |
//! |---|---|
//! | whether it differs from the last look | [`Sensor::sample`] |
//! | when it next changes | [`Sensor::wait_for_change`] |
//! | when it has stopped, or that it is frozen | [`Sensor::wait_for_stillness`] |
//! | each change, as a stream | [`Sensor::changes`] |
//!
//! A [`Wait`] holds the options of both waits. Running out of time is an answer and not an error.
//! An answer's [`Warning`]s name the usual causes of a wrong one.
//!
//! To see the effect of your own action, take the baseline before it. A wait that takes its own may
//! start after the screen has already changed.
//!
//! ```no_run
//! # use pir_core::{Since, Wait};
//! # fn press_enter() {}
//! # async fn run(sensor: pir_core::Sensor) -> pir_core::Result<()> {
//! sensor.sample("form").await?;
//! press_enter();
//! let outcome = sensor.wait_for_change("form", Wait::default().since(Since::Last)).await?;
//! # Ok(()) }
//! ```
//!
//! Without an async runtime, use [`blocking::Sensor`], which has the same methods.
//!
//! # A whole example, without a screen
//!
//! Frames and windows can come from your own program: see [`backend`]. This one watches a lamp.
//!
//! ```
//! use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
//! use pir_core::backend::{Backend, Frame, Grid, PixelFormat, Request};
//! use pir_core::{Region, Sensor, Settings, Since, Wait};
//!
//! static BRIGHTNESS: AtomicU8 = AtomicU8::new(0);
//!
//! struct Lamp;
//!
//! impl Backend for Lamp {
//!     async fn capture(&self, request: Request) -> pir_core::Result<Grid> {
//!         request.reduce(&Frame::new(&[BRIGHTNESS.load(Relaxed); 3], PixelFormat::Rgb, 1, 1)?)
//!     }
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> pir_core::Result<()> {
//! let sensor = Sensor::with_backend(Settings::default(), Lamp)?;
//! sensor.define("lamp", Region::rect(0, 0, 1, 1))?;
//! sensor.sample("lamp").await?;
//!
//! let mut changes = sensor.changes_with("lamp", Wait::default().since(Since::Last));
//! for brightness in [255, 0] {
//!     BRIGHTNESS.store(brightness, Relaxed);
//!     let change = changes.try_next().await?.expect("the region is still defined");
//!     assert_eq!(change.vs_baseline.map(|score| score.rmse), Some(1.0));
//! }
//! # Ok(()) }
//! ```
//!
//! # The measure
//!
//! A wait counts every change but a blinking caret, down to one character on a full screen. That is
//! [`Metric::Auto`].
//!
//! Each frame is at once reduced to the mean colours and checksums of at most 64 cells a side. Two
//! such grids give a [`Score`] of two numbers from 0 to 1: `rmse` over all cells, and the `peak` in
//! any one. To count only large changes, give a [`Wait::threshold`], which is held against `rmse`.
//! A dialog that opens passes 0.05. A digit that ticks in a wide status bar shows only on
//! [`Metric::Peak`], where a small one needs a threshold of about 0.01.
//!
//! # Promises
//!
//! 1. **No pixels leave.** No function, error, log line or `Debug` output gives an image or a
//!    cell's value, and a score always compares two captures of one region under the same masks.
//!    Many tiny regions together do tell the shape of what changed, and any change tells that
//!    something, or someone, is there.
//! 2. **No frame reaches the disk.** A frame lives until it is reduced.
//! 3. **Nothing is captured or observed outside a call**, or the polling of a stream.
//! 4. **What cannot be seen is never called still.** A region on no output, a closed window and a
//!    failing capture are errors. So is a locked screen, wherever logind or a screen saver can tell.
//!    Elsewhere it can look like a steady picture, so a verdict on one flat colour carries
//!    [`Warning::FlatFrame`].
//!
//! # Desktops and features
//!
//! | desktop | feature | capture | woken by | windows |
//! |---|---|---|---|---|
//! | X11 | `x11` | MIT-SHM, or `GetImage` if remote | DAMAGE | native |
//! | Sway, Hyprland, other wlroots | `wayland` | `wlr-screencopy` | its damage | the compositor's IPC |
//! | GNOME, KDE | `portal` | the ScreenCast portal and PipeWire | its frames | native |
//! | Windows | `gdi` | GDI | polling | native |
//! | macOS, or any | none | [a command](Settings::capture_command) | polling | by command |
//!
//! All four features are on by default, do nothing on other systems, and need no C library. The
//! feature `schemars` derives JSON schemas for the option enums.
//!
//! On Linux, if none of `DISPLAY`, `WAYLAND_DISPLAY` and `DBUS_SESSION_BUS_ADDRESS` is set, the
//! sensor looks for the calling user's own desktop. Set one to the empty string to forbid that.

// The back ends share helpers, some of which a build without one of them does not use.
#![cfg_attr(not(all(target_os = "linux", feature = "x11", feature = "wayland")), allow(dead_code))]

pub mod backend;
pub mod blocking;
mod desktop;
mod detect;
mod error;
mod measure;
mod outcome;
mod rect;
mod region;
mod sensor;
mod settings;
mod shell;
#[cfg(test)]
mod testing;
mod wait;
mod window;
mod window_id;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use desktop_session::PrivateDesktop;

pub use crate::{
    desktop::{Abilities, Setup},
    error::{Error, ErrorKind, Result},
    measure::{Metric, Score},
    outcome::{Change, Occlusion, Report, Sample, Size, Stillness, Visibility, Warning},
    rect::Rect,
    region::{Region, RegionInfo},
    sensor::{Changes, Sensor},
    settings::Settings,
    wait::{OnOcclusion, Since, Wait},
    window_id::WindowId,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

type BoxFuture<'a, T> = std::pin::Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Runs blocking work on Tokio's thread pool.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| {
        Error::new(ErrorKind::CaptureFailed, format!("a call to the desktop stopped: {error}"))
    })
}

/// Ignores poisoning: no update under these locks can be left half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
