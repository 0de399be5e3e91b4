use std::time::Duration;

use super::{Node, WindowInfo};
use crate::param::{Args, Field, Param, Source, Unit};
use crate::{Element, ElementIndex, Error, ErrorKind, Hwnd, Point, Rect, Result, Window};

const MAX_TYPED_CHARS: u32 = 4000;

string_enum! {
    /// What [`Act`] should bring about.
    Intent {
        /// Click the element.
        Click = "clicar" | "click",
        /// Replace the element's text.
        Type = "escrever" | "type",
        /// Pick an option of the element.
        Select = "escolher" | "select",
    }
}

string_enum! {
    /// How an action was carried out.
    Mechanism {
        /// Through the app's accessibility, without focus or pointer.
        Accessibility = "uia",
        /// With synthetic keyboard or pointer input.
        RealInput = "fisico",
    }
}

request! {
    /// Clicks, types or selects: through accessibility where the element allows it, else with real
    /// input. A name that fits several elements is refused, not guessed.
    Act {
        /// The window.
        window: Window,
        /// What to bring about.
        intent: Intent [sent_as("intencao"), refused_as(ErrorKind::InvalidIntent)],
    }
    optional {
        /// The text for [`Intent::Type`].
        text: String [sent_as("texto"), may_be_empty()],
        /// The visible text of the option for [`Intent::Select`].
        option: String [sent_as("opcao")],
        /// The element.
        element: Element,
        /// Narrows the element to this role, or alone names the only element that has it.
        role: String,
        /// Also reports what the action changed. *Extension.*
        observe: bool [extension()],
    }
}

route!(Act: Post "/ui/act" -> Done, 25 s);

request! {
    /// Clicks an element through accessibility, also behind other windows.
    Invoke {
        /// The window.
        window: Window,
        /// The element. A name takes the exact match, or else the first.
        element: Element,
    }
    optional {
        /// Also reports what the action changed. *Extension.*
        observe: bool [extension()],
    }
}

route!(Invoke: Post "/ui/invoke" -> Done);

request! {
    /// Replaces a field's value through accessibility, and reads it back.
    SetValue {
        /// The window.
        window: Window,
        /// The element. A name takes the exact match, or else the first.
        element: Element,
        /// The new value, which may be empty.
        value: String [may_be_empty()],
    }
    optional {
        /// Also reports what the action changed. *Extension.*
        observe: bool [extension()],
    }
}

route!(SetValue: Post "/ui/set_value" -> Done);

request! {
    /// Picks an option of a combo box or list through accessibility, and reads it back.
    SelectOption {
        /// The window.
        window: Window,
        /// The element. A name takes the exact match, or else the first.
        element: Element,
        /// The option's visible text.
        option: String,
    }
    optional {
        /// Also reports what the action changed. *Extension.*
        observe: bool [extension()],
    }
}

route!(SelectOption: Post "/ui/select_option" -> Done, 20 s);

request! {
    /// Types text, presses a key, or both in that order, in the window that is in front.
    SendKeys {
        /// The window.
        window: Window,
    }
    optional {
        /// Literal text of up to 4,000 characters.
        text: String [range(0, MAX_TYPED_CHARS)],
        /// A key with modifiers, such as `enter` or `ctrl+s`, pressed once the text is confirmed.
        key: String,
        /// Also reports what the action changed. *Extension.*
        observe: bool [extension()],
    }
}

route!(SendKeys: Post "/ui/send_keys" -> Done, 20 s {
    fn check(&self) -> Result<()> {
        if self.text.is_none() && self.key.is_none() {
            return Err(Error::new(ErrorKind::InvalidParams, "`text` or `key` is required"));
        }
        Ok(())
    }
});

request! {
    /// Drags with the real pointer, starting in the window that is in front.
    Drag {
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
        /// Also reports what the action changed. *Extension.*
        observe: bool [extension()],
    }
}

impl Drag {
    /// What `steps` is when left out.
    pub const DEFAULT_STEPS: u32 = 45;
    /// What `hold` is when left out.
    pub const DEFAULT_HOLD: Duration = Duration::from_millis(120);
}

route!(Drag: Post "/ui/drag" -> Done);

request! {
    /// Brings a window to the front and confirms that it has the keyboard.
    Focus {
        /// The window.
        window: Window,
    }
    optional {
        /// Also reports what the action changed. *Extension.*
        observe: bool [extension()],
    }
}

route!(Focus: Post "/ui/focus" -> Done);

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

reply! {
    /// The answer to an action that happened.
    Done {
        /// True: an action that did not happen is an error.
        ok: bool [always],
        /// How [`Act`] did it.
        mechanism: Option<Mechanism> as "mecanismo",
        /// The element acted on.
        element_index: Option<ElementIndex>,
        /// Its name, when that is not exactly the one asked for.
        element_name: Option<String>,
        /// What the field or the list now holds, when that is not exactly the text asked for.
        value: Option<String>,
        /// How many elements fitted the name, when more than one did.
        matches: Option<u64>,
        /// False after a key press, whose effect only the app knows.
        key_effect_verified: Option<bool>,
        /// What could not be confirmed.
        note: Option<String>,
        /// With `observe`: what changed.
        observed: Option<Observed>,
    }

    /// What an action changed, once the app had settled.
    Observed {
        /// Whether anything changed at all; `None` when that could not be seen.
        changed: Option<bool>,
        /// The window's new title.
        title: Option<String>,
        /// Whether the window came to the front.
        focused: bool,
        /// New elements, with all they hold.
        added: Vec<Node>,
        /// The topmost of the elements that are gone.
        removed: Vec<Node>,
        /// Elements whose name, value or states differ, as they are now.
        updated: Vec<Node>,
        /// New lines of text that those elements do not already show.
        text: Option<String>,
        /// Windows that opened.
        windows_opened: Vec<OpenedWindow>,
        /// Windows that closed.
        windows_closed: Vec<WindowInfo>,
        /// The app's other windows that have a new title.
        windows_retitled: Vec<WindowInfo>,
        /// Whether the app was still changing when the time to watch it ran out.
        unsettled: bool,
        /// Whether changes were left out.
        truncated: bool,
        /// How to see what is not here.
        next_action: Option<String>,
    }

    /// A window that an action opened.
    OpenedWindow {
        /// Its id.
        hwnd: Hwnd,
        /// Its title.
        title: String,
        /// Its elements as in [`Tree::outline`](super::Tree::outline), when they are few.
        outline: Option<String>,
    }

    /// One of the windows or elements that an ambiguous target fits.
    Candidate {
        /// The window's id.
        hwnd: Option<Hwnd>,
        /// The window's title.
        title: Option<String>,
        /// The element's id.
        element_index: Option<ElementIndex>,
        /// The element's role.
        role: Option<String>,
        /// The element's name.
        name: Option<String>,
        /// Where it is.
        rect: Option<Rect>,
    }
}

impl Error {
    /// What an [ambiguous](ErrorKind::Ambiguous) target could have meant.
    pub fn candidates(&self) -> Vec<Candidate> {
        let listed = self.details().get("candidates").cloned();
        listed.and_then(|list| serde_json::from_value(list).ok()).unwrap_or_default()
    }
}
