//! The patterns of UI Automation, through which an element gives its text and is worked.
//! An element that lacks one gives `None` or `false`, and the engine goes on to real input.

use aipm_client::{Error, Result};
use windows::Win32::UI::Accessibility::*;
use windows::core::BSTR;

use super::classic::Control;
use super::failures::optional;
use super::late_click::{Click, make_click};
use super::properties::{Properties, Value, Verb};
use super::uia::{self, Client};
use crate::platform::win32::desktop::window_handle::Handle;
use crate::platform::{Action, Edge, Transcript};

type Node = IUIAutomationElement;
type TextRange = IUIAutomationTextRange;
type Item = IUIAutomationSelectionItemPattern;

/// A call that asks for a pattern and makes one call on it.
macro_rules! call {
    ($element:expr, $id:ident as $pattern:ty, $($call:tt)+) => {
        // SAFETY: the id is that of the interface, and the call takes plain values.
        || unsafe { $element.GetCurrentPatternAs::<$pattern>($id).and_then(|it| it.$($call)+) }
    };
}

/// Says whether the element took the action.
pub(super) fn perform(
    element: &Node,
    client: &Client,
    frame: Handle,
    action: Action,
) -> Result<bool> {
    type Field = IUIAutomationValuePattern;
    type Range = IUIAutomationRangeValuePattern;
    type Scrolled = IUIAutomationScrollItemPattern;
    let click = |verb| work(element, verb, client, frame);
    match action {
        Action::Click => {
            let Some(read) = client.read(element)? else { return Ok(false) };
            match button_window(&read.properties)? {
                // Its `Invoke` would not return from a dialog, and may fail in a window behind.
                Some(button) => button.perform(action),
                None if frame.was_typed_in() && read.properties.click_ends_editing() => Ok(false),
                None => read.properties.click().map_or(Ok(false), click),
            }
        }
        Action::Select { alone: true } => click(Verb::Select),
        Action::Select { alone: false } => {
            // A list that takes only one choice refuses.
            let added = call!(element, UIA_SelectionItemPatternId as Item, AddToSelection());
            Ok(was_taken(added)? || click(Verb::Select)?)
        }
        Action::ToggleBranch | Action::CloseMenu => {
            match client.read(element)?.and_then(|read| read.properties.is_expanded()) {
                Some(true) => click(Verb::Collapse),
                Some(false) if action == Action::ToggleBranch => click(Verb::Expand),
                state => Ok(state.is_some()),
            }
        }
        Action::SetText(text) => {
            let text = BSTR::from(text);
            was_taken(call!(element, UIA_ValuePatternId as Field, SetValue(&text)))
        }
        Action::SetNumber(number) => {
            was_taken(call!(element, UIA_RangeValuePatternId as Range, SetValue(number)))
        }
        Action::ScrollIntoView(Edge::Nearest) => {
            was_taken(call!(element, UIA_ScrollItemPatternId as Scrolled, ScrollIntoView()))
        }
        // SAFETY: it takes nothing.
        Action::Focus => was_taken(|| unsafe { element.SetFocus() }),
        // UI Automation has no such calls.
        Action::InsertText(_) | Action::ScrollIntoView(_) => Ok(false),
    }
}

/// The window of an element that is built on Windows' own button.
fn button_window(properties: &Properties) -> Result<Option<Control>> {
    let control = properties.native_window().map(Control::any).transpose()?.flatten();
    // A split button's click is more than a notice.
    Ok(control.filter(|it| it.is_button() && properties.is_expanded().is_none()))
}

/// Says whether the element took the click.
fn work(element: &Node, verb: Verb, client: &Client, frame: Handle) -> Result<bool> {
    struct Shared(Node);
    // SAFETY: an element may be used from any thread of COM's multithreaded apartment.
    unsafe impl Send for Shared {}

    let shared = Shared(element.clone());
    let click = make_click(frame, move || call_verb(&{ shared }.0, verb))?;
    if let Click::RunsDialog(dialog) = click {
        client.slow.note_dialog_in_click(dialog);
    }
    Ok(click != Click::Refused)
}

/// `false` if the pattern cannot be had, so that any error is the click's own.
fn call_verb(element: &Node, verb: Verb) -> windows::core::Result<bool> {
    type Branch = IUIAutomationExpandCollapsePattern;
    macro_rules! once {
        ($id:ident as $pattern:ty, $call:ident) => {
            // SAFETY: the id is that of the interface, and the call takes nothing.
            unsafe { element.GetCurrentPatternAs::<$pattern>($id).ok().map(|it| it.$call()) }
        };
    }
    let outcome = match verb {
        Verb::Invoke => once!(UIA_InvokePatternId as IUIAutomationInvokePattern, Invoke),
        Verb::Toggle => once!(UIA_TogglePatternId as IUIAutomationTogglePattern, Toggle),
        Verb::Select => once!(UIA_SelectionItemPatternId as Item, Select),
        Verb::Expand => once!(UIA_ExpandCollapsePatternId as Branch, Expand),
        Verb::Collapse => once!(UIA_ExpandCollapsePatternId as Branch, Collapse),
    };
    Ok(outcome.transpose()?.is_some())
}

fn was_taken(call: impl FnMut() -> windows::core::Result<()>) -> Result<bool> {
    Ok(optional(call)?.is_some())
}

/// A password gives a mask of its length, whatever the app would tell.
pub(super) fn text(element: &Node) -> Result<Option<String>> {
    let is = |id, value| Ok::<_, Error>(uia::property(element, id)? == Some(value));
    let value = || uia::text(element, UIA_ValueValuePropertyId);
    let either = |first: Option<String>, second: &dyn Fn() -> _| match first {
        Some(text) => Ok(Some(text)),
        None => second(),
    };
    if is(UIA_IsPasswordPropertyId, Value::Flag(true))? {
        let text = either(document(element)?, &value)?;
        Ok(text.map(|text| "*".repeat(text.chars().count())))
    } else if is(UIA_ControlTypePropertyId, Value::Integer(UIA_DocumentControlTypeId.0))? {
        // A document's value may be its address, or only its start.
        either(document(element)?, &value)
    } else {
        // An empty field's text may be its placeholder.
        either(value()?, &|| document(element))
    }
}

fn document(element: &Node) -> Result<Option<String>> {
    text_of(call!(element, UIA_TextPatternId as IUIAutomationTextPattern, DocumentRange()))
}

fn text_of(range: impl Fn() -> windows::core::Result<TextRange>) -> Result<Option<String>> {
    // SAFETY: a plain value.
    let text = optional(|| unsafe { range()?.GetText(-1) })?;
    Ok(text.map(|text| String::from_utf16_lossy(&text)))
}

/// All the lines of a pane of Windows Terminal.
pub(super) fn history(pane: &Node) -> Result<Option<Transcript>> {
    let in_view = call!(pane, UIA_TextPatternId as IUIAutomationTextPattern, GetVisibleRanges());
    // SAFETY: an index that the list lacks is an error.
    let screen = text_of(|| unsafe { in_view()?.GetElement(0) })?;
    Ok(document(pane)?.zip(screen).map(|(all, screen)| transcript(&all, &screen)))
}

/// The view may reach below the last line, or be scrolled back. Either way it has a screen's rows.
fn transcript(all: &str, in_view: &str) -> Transcript {
    let transcript = Transcript::of(all.trim_end(), in_view.trim_end().lines().count().max(1));
    Transcript { hides_covers: true, has_dropped: transcript.screen > 0, ..transcript }
}

/// The name of what is selected in a combo box that has no value.
pub(super) fn selected_name(element: &Node) -> Result<Option<String>> {
    type List = IUIAutomationSelectionPattern;
    let selected = call!(element, UIA_SelectionPatternId as List, GetCurrentSelection());
    // SAFETY: an index that the list lacks is an error.
    let first = optional(|| unsafe { selected()?.GetElement(0) })?;
    first.map_or(Ok(None), |it| uia::text(&it, UIA_NamePropertyId))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminals_padded_rows_become_its_history_and_its_screen() {
        let all = "one   \r\ntwo   \r\n\r\nC:\\>  \r\n      \r\n";
        let read = transcript(all, "\r\nC:\\>  \r\n      \r\n      \r\n");
        assert_eq!(read.lines, ["one", "two", "", "C:\\>"]);
        assert_eq!(read.shown(), ["", "C:\\>"]);
        assert!(!transcript(all, all).has_dropped);
    }
}
