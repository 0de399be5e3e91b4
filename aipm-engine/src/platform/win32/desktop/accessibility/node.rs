//! What an element is on Windows, and the one way to ask each kind.

use std::ops::Range;

use aipm_client::{Hwnd, Rect, Result};
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::{GW_OWNER, WS_MINIMIZE, WS_SIZEBOX};

use super::classic::{Control, Kind};
use super::patterns;
use super::uia::{self, Client};
use crate::model::{Element, NodeId, Presence, Role};
use crate::platform::win32::desktop::window_handle::Handle;
use crate::platform::{Action, NumberRange, Transcript};

#[derive(Clone, Debug)]
pub(super) enum Node {
    Frame(Handle),
    Control(Control),
    /// The list of a combo box.
    Options(Control),
    /// An item of a list box or a combo box, by its position.
    Item(Control, usize),
    Automation(IUIAutomationElement),
}

/// Every id names its top-level window, and has an empty path if it is that window.
pub(super) fn id_in(frame: Handle, path: &str) -> NodeId {
    NodeId { provider: frame.hwnd().0.to_string().into(), path: path.into() }
}

pub(super) fn frame_of(id: &NodeId) -> Handle {
    Handle::of(Hwnd(id.provider.parse().unwrap_or(0)))
}

/// The app is not asked.
pub(super) fn frame_element(frame: Handle) -> Element {
    let modal = frame.related(GW_OWNER).is_some_and(|owner| !owner.is_enabled());
    let role = if modal || frame.class() == "#32770" { Role::Dialog } else { Role::Window };
    let mut element = Element::new(id_in(frame, ""), role, frame.title());
    element.states.modal = modal;
    element.traits.active = Handle::foreground() == Some(frame);
    element.traits.minimized = frame.has_style(WS_MINIMIZE);
    element.traits.resizable = frame.has_style(WS_SIZEBOX);
    element
}

/// A field may have its label elsewhere than beside it, as the file's name has in Save As.
pub(super) fn control_element(control: Control, client: &Client, id: NodeId) -> Result<Element> {
    let mut element = control.element(id)?;
    let is_plain_field = matches!(control.kind, Kind::Edit | Kind::ComboBox)
        && !(element.traits.multiline || element.states.password);
    if is_plain_field
        && element.label.is_empty()
        && let Some(it) = client.of_window(control.window)?
    {
        // What it holds is no name.
        let (name, text) = (uia::text(&it, UIA_NamePropertyId)?, control.text()?);
        element.label = name.filter(|name| *name != text).unwrap_or_default();
    }
    Ok(element)
}

impl Node {
    /// `None` when it is gone.
    pub(super) fn element(&self, client: &Client, id: NodeId) -> Result<Option<Element>> {
        let (element, window) = match *self {
            Self::Frame(frame) => (Some(frame_element(frame)), frame),
            Self::Control(control) => (Some(control_element(control, client, id)?), control.window),
            Self::Item(list, index) => (list.item(index, id)?, list.window),
            Self::Options(list) => {
                let presence = if list.is_open()? { Presence::Shown } else { Presence::Closed };
                let element = Element::new(id, Role::List, String::new());
                (Some(Element { presence, ..element }), list.window)
            }
            Self::Automation(ref it) => {
                return Ok(client.read(it)?.map(|it| it.properties.element(id)));
            }
        };
        Ok(element.filter(|_| window.is_visible()))
    }

    pub(super) fn rect(&self) -> Result<Option<Rect>> {
        match self {
            Self::Frame(frame) => Ok(frame.content()),
            Self::Control(control) => Ok(control.window.bounds()),
            Self::Options(list) => Ok(list.list_window()?.and_then(Handle::content)),
            Self::Item(list, index) => list.item_rect(*index),
            Self::Automation(element) => uia::bounds(element),
        }
    }

    /// With `\n` for each line break.
    pub(super) fn text(&self) -> Result<Option<String>> {
        let text = match self {
            Self::Control(control) if control.window.exists() => Some(control.text()?),
            Self::Automation(element) => patterns::text(element)?,
            _ => None,
        };
        Ok(text.map(|text| text.replace("\r\n", "\n").replace('\r', "\n")))
    }

    pub(super) fn history(&self) -> Result<Option<Transcript>> {
        self.ask(|_| Ok(None), patterns::history)
    }

    pub(super) fn selected_text(&self) -> Result<Option<Range<usize>>> {
        self.ask(Control::selected_text, |_| Ok(None))
    }

    pub(super) fn number(&self) -> Result<Option<f64>> {
        self.ask(Control::number, |it| uia::number(it, UIA_RangeValueValuePropertyId))
    }

    pub(super) fn number_range(&self) -> Result<Option<NumberRange>> {
        let range = self.ask(Control::number_range, |it| {
            let low = uia::number(it, UIA_RangeValueMinimumPropertyId)?;
            let high = uia::number(it, UIA_RangeValueMaximumPropertyId)?;
            Ok(low.zip(high).map(|(low, high)| low..=high))
        })?;
        Ok(range.filter(|it| it.start() < it.end()))
    }

    pub(super) fn number_step(&self) -> Result<Option<f64>> {
        let step =
            self.ask(|_| Ok(None), |it| uia::number(it, UIA_RangeValueSmallChangePropertyId));
        Ok(step?.filter(|&step| step > 0.0))
    }

    pub(super) fn chosen_option(&self) -> Result<Option<String>> {
        match self.text()? {
            None => self.ask(|_| Ok(None), patterns::selected_name),
            shown => Ok(shown),
        }
    }

    /// The first of these properties that says something.
    pub(super) fn first_text(&self, properties: &[UIA_PROPERTY_ID]) -> Result<Option<String>> {
        let Self::Automation(element) = self else { return Ok(None) };
        let mut texts = properties.iter().filter_map(|&id| uia::text(element, id).transpose());
        texts.find(|it| !it.as_ref().is_ok_and(|text| text.trim().is_empty())).transpose()
    }

    /// Says whether it took the action. A new value counts as taken, until it is read back.
    pub(super) fn perform(&self, client: &Client, frame: Handle, action: Action) -> Result<bool> {
        let sets_value =
            matches!(action, Action::SetText(_) | Action::InsertText(_) | Action::SetNumber(_));
        let is_taken = match self {
            Self::Control(control) => control.perform(action)?,
            Self::Item(list, index) => list.perform_on_item(*index, action)?,
            Self::Automation(element) => patterns::perform(element, client, frame, action)?,
            Self::Frame(_) | Self::Options(_) => false,
        };
        Ok(is_taken || sets_value)
    }

    /// The other kinds give nothing.
    fn ask<T: Default>(
        &self,
        of_control: impl FnOnce(Control) -> Result<T>,
        of_element: impl FnOnce(&IUIAutomationElement) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Control(control) => of_control(*control),
            Self::Automation(element) => of_element(element),
            _ => Ok(T::default()),
        }
    }
}
