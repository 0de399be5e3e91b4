//! What an action must change in its element, to count as having happened.

use aipm_client::{Error, ErrorKind, Remedy, Result};

use super::LiveElement;
use super::timeouts::APPLY_TIMEOUT;
use crate::model::{Element, Role};
use crate::platform::{Button, Press};
use crate::ui::window::AccessibleWindow;
use crate::util::Deadline;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    /// Its mark goes on or off.
    Toggled,
    /// It ends up selected, whether or not it was before.
    Selected,
    /// It joins the selection, or leaves it.
    SelectionToggled,
    /// Only the app knows.
    Unknown,
}

impl Effect {
    pub(super) fn of_click_on(element: &Element) -> Self {
        use Role::*;
        match element.role {
            CheckBox => Self::Toggled,
            Button if element.traits.toggles => Self::Toggled,
            RadioButton => Self::Selected,
            DataItem | ListItem | Row | TabItem | TreeItem if element.traits.selectable => {
                Self::Selected
            }
            _ => Self::Unknown,
        }
    }

    pub(super) fn of_press_on(element: &Element, press: Press) -> Self {
        match Self::of_click_on(element) {
            _ if press.twice || press.button == Button::Secondary => Self::Unknown,
            Self::Selected if press.held.ctrl && !press.held.shift => match element.role {
                Role::RadioButton | Role::TabItem => Self::Unknown,
                _ => Self::SelectionToggled,
            },
            effect => effect,
        }
    }

    pub(super) fn is_of_row(self, element: &Element) -> bool {
        self != Self::Toggled && !matches!(element.role, Role::RadioButton | Role::TabItem)
    }

    /// Waits for the effect to show in one of these elements, given as they were before the click.
    pub(super) async fn confirm(
        self,
        window: &AccessibleWindow,
        elements: &[&Element],
    ) -> Result<()> {
        let shows = || async {
            for before in elements {
                let now = window.app.element(&before.node).await?;
                if now.is_none_or(|now| self.shows(before, &now)) {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let message = match self {
            Self::Unknown => return Ok(()),
            Self::Toggled => "the element was clicked, but its mark did not change",
            Self::Selected => "the element was clicked, but is not selected",
            Self::SelectionToggled => "the element was clicked, but the selection did not change",
        };
        match Deadline::after(APPLY_TIMEOUT).until(shows).await {
            Ok(true) => Ok(()),
            Err(error) if error.kind() == ErrorKind::AppExited => Ok(()),
            Err(error) => Err(error),
            Ok(false) => Err(Error::new(ErrorKind::Accessibility, message)
                .with_remedy(Remedy::GetTree, "Look at the window before clicking again.")),
        }
    }

    fn shows(self, before: &Element, now: &Element) -> bool {
        let (was, is) = (before.states, now.states);
        // The click may also have closed its list, opened a branch or renamed it.
        let has_left = before.is_shown() && !now.is_shown();
        let is_other = has_left || was.expanded != is.expanded || before.name() != now.name();
        is_other
            || match self {
                Self::Toggled => (was.checked, was.mixed) != (is.checked, is.mixed),
                Self::SelectionToggled => was.selected != is.selected,
                // A sheet's cursor selects nothing.
                _ => is.selected || is.checked || is.focused && now.traits.sheet_cell,
            }
    }
}

/// Waits for the state to show in the element, or in the one that has taken its place.
pub(super) async fn confirm_state(
    live: &LiveElement<'_>,
    holds: impl Fn(&Element) -> bool,
    failure: &str,
) -> Result<()> {
    let state = || async {
        match live.is_now(&holds).await? {
            None => Ok(live.successor().await?.map(|it| holds(&it.element))),
            state => Ok(state),
        }
    };
    // An item goes with its menu or its list, which is what its click does.
    let is_item = matches!(live.element.role, Role::MenuItem | Role::ListItem);
    let has_obeyed = |state: &Option<bool>| state.unwrap_or(is_item);
    let failure = match Deadline::after(APPLY_TIMEOUT).poll(state, has_obeyed).await? {
        state if has_obeyed(&state) => return Ok(()),
        Some(_) => failure,
        None => "the element was worked and has gone, so its state is not known",
    };
    Err(Error::new(ErrorKind::Accessibility, failure)
        .with_remedy(Remedy::GetTree, "Look at the window before trying again."))
}

pub(super) fn lacks_state(message: &str) -> Error {
    Error::new(ErrorKind::InvalidParams, message)
        .with_next_action("Name another element, or use the intent click.")
}
