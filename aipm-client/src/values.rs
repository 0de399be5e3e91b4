//! Ids, geometry and time.

use std::convert::Infallible;
use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

macro_rules! display_as_inner {
    ($($name:ident),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

display_as_inner!(Hwnd, Pid, ElementIndex, Seq, Cursor, Timestamp);

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($inner:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub $inner);

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                text.parse().map(Self)
            }
        }
    )*};
}

ids! {
    /// A window: its Win32 handle, X11 id, Sway container id or Hyprland address.
    Hwnd(u64);
    /// A process id.
    Pid(u32);
    /// An element of a window. On `aipm-engine` it names that element for as long as it lives; on
    /// the vendor's engine only until the window is next drawn.
    ElementIndex(u64);
    /// A position among events or among notes. Later ones are greater.
    Seq(u64);
}

/// Names what a reply showed, so that a later call can ask for only what differs from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cursor(String);

impl From<String> for Cursor {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl FromStr for Cursor {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.to_owned()))
    }
}

/// A point in screen coordinates, which may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    /// Rightwards.
    pub x: i32,
    /// Downwards.
    pub y: i32,
}

/// A rectangle in screen coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rect {
    /// The left edge.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// The width.
    pub w: u32,
    /// The height.
    pub h: u32,
}

impl Rect {
    /// The point in the middle.
    pub fn center(self) -> Point {
        Point {
            x: self.x.saturating_add_unsigned(self.w / 2),
            y: self.y.saturating_add_unsigned(self.h / 2),
        }
    }

    /// Whether the point lies inside. The right and bottom edges are outside.
    pub fn contains(self, point: Point) -> bool {
        (self.x..self.x.saturating_add_unsigned(self.w)).contains(&point.x)
            && (self.y..self.y.saturating_add_unsigned(self.h)).contains(&point.y)
    }
}

/// A moment, kept as the engine wrote it. `aipm-engine` writes RFC 3339 in UTC.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Timestamp(String);

impl Timestamp {
    /// The moment, or `None` when the text is not RFC 3339.
    pub fn to_system_time(&self) -> Option<SystemTime> {
        self.0.parse::<jiff::Timestamp>().ok()?.try_into().ok()
    }
}

impl From<SystemTime> for Timestamp {
    /// Rounds down to a whole second, which costs a model the fewest tokens.
    fn from(time: SystemTime) -> Self {
        let beyond =
            if time < SystemTime::UNIX_EPOCH { jiff::Timestamp::MIN } else { jiff::Timestamp::MAX };
        Self(format!("{:.0}", jiff::Timestamp::try_from(time).unwrap_or(beyond)))
    }
}

/// A length of time that travels as a number of seconds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct Seconds(f64);

impl From<Duration> for Seconds {
    /// Rounds to a hundredth of a second.
    fn from(duration: Duration) -> Self {
        Self((duration.as_secs_f64() * 100.0).round() / 100.0)
    }
}

impl From<Seconds> for Duration {
    fn from(seconds: Seconds) -> Self {
        Duration::try_from_secs_f64(seconds.0.max(0.0)).unwrap_or(Duration::MAX)
    }
}
