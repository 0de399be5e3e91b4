use super::{Done, TreeFormat};
use crate::param::{Args, Field, Param, Source};
use crate::request::capability;
use crate::{Element, Error, ErrorKind, Point, Result, Window};

/// What an engine lists to be sent the intents that the vendor's lacks.
const MORE_INTENTS: &str = "/ui/act?intencao";

string_enum! {
    /// What [`Act`] should bring about. All but the first three are *extensions*.
    Intent {
        /// Click the element.
        Click = "clicar" | "click",
        /// Replace the element's text. A slider takes a number, and a date or time ISO 8601.
        Type = "escrever" | "type",
        /// Pick an option of the element.
        Select = "escolher" | "select",
        /// Click it twice with the real pointer.
        DoubleClick = "double_click",
        /// Open its context menu with the real pointer.
        RightClick = "right_click",
        /// Rest the real pointer on it.
        Hover = "hover",
        /// Put its mark on, unless it is on.
        Check = "check",
        /// Take its mark off, unless it is off.
        Uncheck = "uncheck",
        /// Open it, unless it is open.
        Expand = "expand",
        /// Close it, unless it is closed.
        Collapse = "collapse",
        /// Give the keyboard to the window, and to the element if one is named.
        Focus = "focus",
        /// With a direction, scroll the element, what holds it, or else the window's main view.
        /// Without, bring the element into view.
        Scroll = "scroll",
    }
}

string_enum! {
    /// The keys that are held during a click.
    Modifiers {
        /// Control, which adds to a selection.
        Ctrl = "ctrl",
        /// Shift, which extends a selection.
        Shift = "shift",
        /// Both.
        CtrlShift = "ctrl+shift",
    }
}

string_enum! {
    /// Where [`Intent::Scroll`] goes.
    Direction {
        /// At most a screenful up.
        Up = "up",
        /// At most a screenful down.
        Down = "down",
        /// At most a screenful to the left.
        Left = "left",
        /// At most a screenful to the right.
        Right = "right",
        /// To the top.
        Start = "start",
        /// To the bottom.
        End = "end",
    }
}

action! {
    /// Does what a person would with an element: through accessibility where the element allows
    /// it, else with real input. A name that fits several elements is refused, not guessed.
    Act: Post "/ui/act" -> Done, 45 s {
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
        /// Narrows the element to the row, group or dialog that has this text. *Extension.*
        within: String [extension()],
        /// A point of the screen in place of an element. It must lie in the window. *Extension.*
        point: Point,
        /// For [`Intent::Type`]: a key such as `enter`, then pressed in that field. *Extension.*
        key: String [extension()],
        /// For a click: the keys to hold. *Extension.*
        modifiers: Modifiers [extension()],
        /// For [`Intent::Scroll`]: where to. *Extension.*
        direction: Direction [extension()],
        /// For [`Intent::Type`]: false does not read the text back. *Extension.*
        confirm: bool [extension(), on_by_default()],
        /// For [`Intent::Type`], in place of `text`: the name of a secret in the person's keyring. It
        /// goes only into a password field of the app and the site that it was stored for. *Extension.*
        secret: String [extension()],
        /// Refuses an element whose name has more than was asked for. *Extension.*
        exact: bool [extension()],
    }
    impl Request {
        fn needs_capability(&self) -> Option<&'static str> {
            let is_vendors = matches!(self.intent, Intent::Click | Intent::Type | Intent::Select);
            (!is_vendors).then_some(MORE_INTENTS)
        }

        fn capabilities() -> Vec<String> {
            let options = <Self as crate::param::Fields>::params();
            let options = options.iter().filter_map(|param| capability(Self::PATH, param));
            options.chain([MORE_INTENTS.to_owned()]).collect()
        }

        fn check(&self) -> Result<()> {
            use Intent::*;
            let is_click = matches!(self.intent, Click | DoubleClick | RightClick);
            let is_named = self.element.is_some() || self.role.is_some();
            let problem = if self.key.is_some() && self.intent != Type {
                "`key` goes with the intent type"
            } else if self.confirm == Some(false) && self.intent != Type {
                "`confirm` goes with the intent type"
            } else if self.secret.is_some() && (self.intent != Type || !is_named) {
                "`secret` goes with the intent type, and a field"
            } else if self.secret.is_some() && self.text.as_ref().is_some_and(|it| !it.is_empty()) {
                "give `text` or `secret`, not both"
            } else if self.modifiers.is_some() && !is_click {
                "`modifiers` goes with click, double_click and right_click"
            } else if self.direction.is_some() && self.intent != Scroll {
                "`direction` goes with the intent scroll"
            } else if self.within.is_some() && !is_named {
                "`within` goes with `name_contains` or `role`"
            } else if self.within.is_some() && matches!(self.element, Some(Element::Index(_))) {
                "`within` does not go with `element_index`, which is exact by itself"
            } else if self.point.is_some() && is_named {
                "give an element or `x` and `y`, not both"
            } else if self.point.is_some()
                && !(is_click || matches!(self.intent, Hover | Type) || self.direction.is_some())
            {
                "`x` and `y` go with a click, hover, type, or a scroll in a direction"
            } else {
                return Ok(());
            };
            Err(Error::new(ErrorKind::InvalidParams, problem))
        }
    }
}

impl Act {
    /// Refuses a request that lacks what its intent needs. A client leaves this to the engine,
    /// since the vendor's has rules of its own.
    #[doc(hidden)]
    pub fn check_complete(&self) -> Result<()> {
        let has_target = self.element.is_some() || self.role.is_some() || self.point.is_some();
        let (kind, problem) = match self.intent {
            Intent::Type if self.text.is_none() && self.secret.is_none() => {
                (ErrorKind::MissingText, "typing needs `text`")
            }
            Intent::Select if self.option.is_none() => {
                (ErrorKind::MissingOption, "selecting needs `option`")
            }
            _ if has_target || self.intent == Intent::Focus || self.direction.is_some() => {
                return Ok(());
            }
            _ => {
                (ErrorKind::InvalidParams, "`element_index`, `name_contains` or `role` is required")
            }
        };
        Err(Error::new(kind, problem))
    }
}

const AXES: [Param; 2] = [Param::new("x").extension(), Param::new("y").extension()];

impl Field for Point {
    fn write(&self, _: Param, args: &mut Args) -> Result<()> {
        AXES.into_iter().zip([self.x, self.y]).try_for_each(|(axis, n)| args.put(axis, Some(&n)))
    }

    fn read(_: Param, source: &Source<'_>) -> Result<Option<Self>> {
        let [x, y] = AXES.map(|axis| source.get(axis));
        match (x?, y?) {
            (Some(x), Some(y)) => Ok(Some(Self { x, y })),
            (None, None) => Ok(None),
            _ => Err(Error::new(ErrorKind::InvalidParams, "`x` and `y` go together")),
        }
    }

    fn params(_: Param) -> Vec<Param> {
        AXES.into_iter().flat_map(i32::params).collect()
    }
}
