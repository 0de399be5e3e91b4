use super::{Node, WindowInfo};
use crate::{ElementIndex, Error, Hwnd, Rect, Role};

string_enum! {
    /// How an action was carried out.
    Mechanism {
        /// Through the app's accessibility, without focus or pointer.
        Accessibility = "uia",
        /// With synthetic keyboard or pointer input.
        RealInput = "fisico",
    }
}

reply! {
    /// The answer to an action that happened.
    Done {
        /// True: an action that did not happen is an error.
        ok: bool [always],
        /// How [`Act`](super::Act) did it.
        mechanism: Option<Mechanism> as "mecanismo",
        /// The element acted on.
        element_index: Option<ElementIndex>,
        /// Its name, when that is not exactly the one asked for.
        element_name: Option<String>,
        /// What the field or the list now holds, when that is not exactly the text asked for.
        value: Option<String>,
        /// False after a key press, whose effect only the app knows.
        key_effect_verified: Option<bool>,
        /// False when text was typed without `confirm`.
        verified: Option<bool>,
        /// After a scroll in a direction: whether it can go further. `None` when that is unknown.
        more: Option<bool>,
        /// After a hover: the element's tooltip, or else its description.
        tooltip: Option<String>,
        /// What could not be confirmed.
        note: Option<String>,
        /// The windows and dialogs that it opened. With `observe`, they are in `observed` instead.
        opened: Vec<OpenedWindow>,
        /// What the app's pages have announced since the last action, such as a toast.
        announced: Vec<String>,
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
        /// How many elements were drawn again just as they were. Those have new indexes.
        redrawn: u64,
        /// In place of the three lists, when asked for: lines as in
        /// [`Tree::outline`](super::Tree::outline), after `+` (added), `-` (removed) or `~`.
        outline: Option<String>,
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

    /// A window or a dialog that has opened.
    OpenedWindow {
        /// Its id.
        hwnd: Hwnd,
        /// Its title.
        title: String,
        /// Its elements as in [`Tree::outline`](super::Tree::outline), when they are few.
        outline: Option<String>,
    }

    /// One of the windows or elements that a target may have meant.
    Candidate {
        /// The window's id.
        hwnd: Option<Hwnd>,
        /// The window's title.
        title: Option<String>,
        /// The element's id.
        element_index: Option<ElementIndex>,
        /// The element's role.
        role: Option<Role>,
        /// The element's name.
        name: Option<String>,
        /// What holds the element and then its name, such as `Edit > Copy`. It serves as a name.
        path: Option<String>,
        /// Where it is.
        rect: Option<Rect>,
    }
}

impl Error {
    /// What an [ambiguous](crate::ErrorKind::Ambiguous) target could have meant, or the near misses
    /// of a name that was not found.
    pub fn candidates(&self) -> Vec<Candidate> {
        let listed = self.details().get("candidates").cloned();
        listed.and_then(|list| serde_json::from_value(list).ok()).unwrap_or_default()
    }

    /// The dialog that stopped a list of steps, because none of them had opened it.
    pub fn dialog(&self) -> Option<OpenedWindow> {
        serde_json::from_value(self.details().get("dialog")?.clone()).ok()
    }
}
