use std::time::Duration;

use super::{Done, TreeFormat};
use crate::param::{Args, Field, Param, Source, Unit};
use crate::{Element, ElementIndex, Error, ErrorKind, Point, Result, Window};

const MAX_TYPED_CHARS: u32 = 4000;

action! {
    /// Clicks an element as [`Act`](super::Act) does, but never with real input.
    Invoke: Post "/ui/invoke" -> Done, 35 s {
        /// The window.
        window: Window,
        /// The element. A name that fits several is refused.
        element: Element,
    }
}

action! {
    /// Replaces a field's text as [`Act`](super::Act) does, but never with real input.
    SetValue: Post "/ui/set_value" -> Done, 35 s {
        /// The window.
        window: Window,
        /// The element. A name that fits several is refused.
        element: Element,
        /// The new value, which may be empty.
        value: String [may_be_empty()],
    }
}

action! {
    /// Picks an option as [`Act`](super::Act) does, but never with real input.
    SelectOption: Post "/ui/select_option" -> Done, 40 s {
        /// The window.
        window: Window,
        /// The element. A name that fits several is refused.
        element: Element,
        /// The option's visible text.
        option: String,
    }
}

action! {
    /// Types text, presses a key, or both in that order, in a window.
    SendKeys: Post "/ui/send_keys" -> Done, 40 s {
        /// The window.
        window: Window,
    }
    optional {
        /// Literal text of up to 4,000 characters.
        text: String [range(0, MAX_TYPED_CHARS)],
        /// A key with modifiers, such as `enter` or `ctrl+s`, pressed once the text is confirmed.
        key: String,
        /// False types without looking for the text, as a prompt that does not echo needs.
        /// *Extension.*
        confirm: bool [extension(), on_by_default()],
    }
    impl Request {
        fn check(&self) -> Result<()> {
            if self.text.is_none() && self.key.is_none() {
                return Err(Error::new(ErrorKind::InvalidParams, "`text` or `key` is required"));
            }
            Ok(())
        }
    }
}

action! {
    /// Drags with the real pointer, starting in a window.
    Drag: Post "/ui/drag" -> Done, 35 s {
        /// The window.
        window: Window,
        /// From where to where.
        ends: DragEnds,
    }
    optional {
        /// How many moves lie between the ends, from 4 to 200.
        steps: u32 [range(4, 200), default(Self::DEFAULT_STEPS)],
        /// How long the button is held at each end, up to 2 s.
        hold: Duration [
            named("hold_ms"),
            unit(Unit::Millis),
            range(0, 2000),
            default(Self::DEFAULT_HOLD.as_millis() as u32)
        ],
    }
}

impl Drag {
    /// What `steps` is when left out.
    pub const DEFAULT_STEPS: u32 = 45;
    /// What `hold` is when left out.
    pub const DEFAULT_HOLD: Duration = Duration::from_millis(120);
}

action! {
    /// Brings a window to the front and confirms that it has the keyboard.
    Focus: Post "/ui/focus" -> Done, 35 s {
        /// The window.
        window: Window,
    }
}

/// The start and the end of a [`Drag`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DragEnds {
    /// From the middle of one element to the middle of another.
    Elements(ElementIndex, ElementIndex),
    /// From one point of the screen to another.
    Points(Point, Point),
}

const INDEXES: [Param; 2] = [Param::new("from_index"), Param::new("to_index")];
const COORDINATES: [Param; 4] =
    [Param::new("from_x"), Param::new("from_y"), Param::new("to_x"), Param::new("to_y")];

impl Field for DragEnds {
    fn write(&self, _: Param, args: &mut Args) -> Result<()> {
        match *self {
            Self::Elements(from, to) => {
                INDEXES.into_iter().zip([from, to]).try_for_each(|(p, i)| args.put(p, Some(&i)))
            }
            Self::Points(from, to) => COORDINATES
                .into_iter()
                .zip([from.x, from.y, to.x, to.y])
                .try_for_each(|(p, n)| args.put(p, Some(&n))),
        }
    }

    fn read(_: Param, source: &Source<'_>) -> Result<Option<Self>> {
        let [from, to] = INDEXES.map(|param| source.get(param));
        if let (Some(from), Some(to)) = (from?, to?) {
            return Ok(Some(Self::Elements(from, to)));
        }
        let [x0, y0, x1, y1] = COORDINATES.map(|param| source.get(param));
        let point = |x: Option<i32>, y: Option<i32>| Some(Point { x: x?, y: y? });
        Ok(point(x0?, y0?).zip(point(x1?, y1?)).map(|(from, to)| Self::Points(from, to)))
    }

    fn params(_: Param) -> Vec<Param> {
        INDEXES.into_iter().chain(COORDINATES).flat_map(i32::params).collect()
    }

    fn missing(_: Param, _: &Source<'_>) -> Error {
        let message = "give `from_index` and `to_index`, or `from_x`, `from_y`, `to_x` and `to_y`";
        Error::new(ErrorKind::InvalidParams, message)
    }
}
