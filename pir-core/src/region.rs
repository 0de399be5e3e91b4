use serde::{Deserialize, Serialize};

use crate::{Error, Rect, Result, WindowId};

pub(crate) const MAX_REGIONS: usize = 1024;
const MAX_SIDE: u32 = 16_384;
pub(crate) const MAX_MASKS: usize = 32;
const MAX_NAME: usize = 64;

/// What to watch: a rectangle of the screen or a window, less its masks.
///
/// # Example
///
/// ```
/// use pir_core::{Rect, Region};
///
/// let bar = Region::rect(0, 0, 1920, 26).mask(Rect::new(1690, 0, 110, 26));
/// let status_line = Region::window("0x2a00007".parse()?).anchor(Rect::new(0, 580, 800, 20));
/// # Ok::<(), pir_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    pub(crate) target: Target,
    pub(crate) anchor: Option<Rect>,
    pub(crate) masks: Vec<Rect>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Screen(Rect),
    Window(WindowId),
}

impl Region {
    /// A fixed rectangle in global layout coordinates, at most 16,384 units a side.
    pub fn rect(x: i32, y: i32, w: u32, h: u32) -> Self {
        Rect::new(x, y, w, h).into()
    }

    /// A window, wherever it goes: a move is no change, and a resize scores 1.
    pub fn window(id: WindowId) -> Self {
        Self { target: Target::Window(id), anchor: None, masks: Vec::new() }
    }

    /// Narrows a window region to a part of it, measured from the window's top left corner.
    /// A resize is then no change in itself, as long as the part still fits.
    #[must_use]
    pub fn anchor(mut self, part: Rect) -> Self {
        self.anchor = Some(part);
        self
    }

    /// Ignores the cells whose centre lies in `mask`, which is measured from the region's top left
    /// corner. A region takes up to 32.
    #[must_use]
    pub fn mask(self, mask: Rect) -> Self {
        self.masks([mask])
    }

    /// Adds each of `masks` as [`Self::mask`] does.
    #[must_use]
    pub fn masks(mut self, masks: impl IntoIterator<Item = Rect>) -> Self {
        self.masks.extend(masks);
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        match (&self.target, self.anchor) {
            (Target::Screen(rect), None) => check_size("the region", *rect)?,
            (Target::Screen(_), Some(_)) => {
                return Err(Error::invalid("an anchor needs a window to be part of"));
            }
            (Target::Window(_), Some(anchor)) if anchor.x < 0 || anchor.y < 0 => {
                return Err(Error::invalid(format!(
                    "the anchor {anchor} starts outside the window, whose corner is 0,0"
                )));
            }
            (Target::Window(_), Some(anchor)) => check_size("the anchor", anchor)?,
            (Target::Window(_), None) => {}
        }
        if self.masks.len() > MAX_MASKS {
            let count = self.masks.len();
            return Err(Error::invalid(format!("{count} masks are more than {MAX_MASKS}")));
        }
        self.masks.iter().try_for_each(|&mask| check_size("a mask", mask))
    }
}

impl From<Rect> for Region {
    fn from(rect: Rect) -> Self {
        Self { target: Target::Screen(rect), anchor: None, masks: Vec::new() }
    }
}

pub(crate) fn check_size(what: &str, Rect { w, h, .. }: Rect) -> Result<()> {
    if [w, h].iter().all(|side| (1..=MAX_SIDE).contains(side)) {
        return Ok(());
    }
    Err(Error::invalid(format!("{what} is {w}x{h}, but each side must be from 1 to {MAX_SIDE}")))
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    match name.chars().count() {
        1..=MAX_NAME => Ok(()),
        length => Err(Error::invalid(format!(
            "a region's name has 1 to {MAX_NAME} characters, not {length}"
        ))),
    }
}

/// A region as a [`Sensor`](crate::Sensor) holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegionInfo {
    /// The name it was defined under.
    pub name: String,
    /// Where it is. For a window, where it was last seen: `None` before the first look.
    #[serde(flatten)]
    pub area: Option<Rect>,
    /// The parts that are ignored, measured from the region's corner.
    pub masks: Vec<Rect>,
    /// The window that it follows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<WindowId>,
    /// The part of that window.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<Rect>,
}
