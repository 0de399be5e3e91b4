//! What can be done to an element.

use aipm_client::api::Direction;

use crate::model::{Keystrokes, Secret};
use crate::platform::{Button, Press};
use crate::ui::select::Purpose;

#[derive(Clone, Copy)]
pub(crate) enum ElementAction<'a> {
    Click,
    /// A click that only the real pointer can make.
    Press(Press),
    Hover,
    Type(Typing<'a>),
    Select(&'a str),
    Check(bool),
    Expand(bool),
    Focus,
    /// Without a direction, into view.
    Scroll(Option<Direction>),
}

#[derive(Clone, Copy)]
pub(crate) struct Typing<'a> {
    pub(crate) text: &'a str,
    /// Pressed afterwards, in the same field.
    pub(crate) key: Option<Keystrokes>,
    /// Whether the text must be read back.
    pub(crate) confirm: bool,
    /// Entered in place of `text`.
    pub(crate) secret: Option<&'a Secret>,
}

impl ElementAction<'_> {
    /// Its name in the ledger.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Press(Press { twice: true, .. }) => "double_click",
            Self::Press(Press { button: Button::Secondary, .. }) => "right_click",
            Self::Click | Self::Press(_) => "invoke",
            Self::Hover => "hover",
            Self::Type(_) => "set_value",
            Self::Select(_) => "select_option",
            Self::Check(true) => "check",
            Self::Check(false) => "uncheck",
            Self::Expand(true) => "expand",
            Self::Expand(false) => "collapse",
            Self::Focus => "focus",
            Self::Scroll(_) => "scroll",
        }
    }

    /// Whether only the app knows its effect, which may therefore be yet to come when it ends.
    pub(crate) fn is_open_ended(self) -> bool {
        matches!(self, Self::Click | Self::Press(_) | Self::Type(Typing { key: Some(_), .. }))
    }

    /// Whether a dialog that follows it is its effect.
    pub(crate) fn may_open_dialog(self) -> bool {
        self.is_open_ended() || matches!(self, Self::Select(_) | Self::Check(_) | Self::Expand(_))
    }

    pub(crate) fn purpose(self) -> Purpose {
        match self {
            Self::Type(_) => Purpose::Type,
            Self::Select(_) => Purpose::Select,
            Self::Check(_) => Purpose::Check,
            Self::Expand(_) => Purpose::Expand,
            Self::Click | Self::Press(_) => Purpose::Click,
            Self::Focus => Purpose::Focus,
            Self::Hover | Self::Scroll(_) => Purpose::Reach,
        }
    }
}
