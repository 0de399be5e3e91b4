//! The patterns of UI Automation, through which an element gives its text and is worked.
//! An element that lacks one gives `None` or `false`, and the engine goes on to real input.

use std::sync::mpsc;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Result};
use windows::Win32::Foundation::E_NOTIMPL;
use windows::Win32::UI::Accessibility::*;
use windows::core::BSTR;

use super::properties::{Value, Verb};
use super::uia::{self, Client, optional};
use crate::platform::win32::desktop::com_thread::with_com;
use crate::platform::win32::desktop::window_handle::Handle;
use crate::platform::{Action, Edge, Transcript};

/// After this long, a click that has not returned may be running a modal dialog.
const CLICK_TIMEOUT: Duration = Duration::from_millis(300);

type Node = IUIAutomationElement;
type Item = IUIAutomationSelectionItemPattern;

/// Asks for a pattern and makes one call on it.
macro_rules! call {
    ($element:expr, $id:ident as $pattern:ty, $($call:tt)+) => {
        // SAFETY: the id is that of the interface, and the call takes plain values.
        unsafe { $element.GetCurrentPatternAs::<$pattern>($id).and_then(|it| it.$($call)+) }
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
    let click = |verb| click(element, verb, frame);
    match action {
        Action::Click => {
            client.read(element)?.and_then(|read| read.properties.click()).map_or(Ok(false), click)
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
            was_taken(call!(element, UIA_ValuePatternId as Field, SetValue(&BSTR::from(text))))
        }
        Action::SetNumber(number) => {
            was_taken(call!(element, UIA_RangeValuePatternId as Range, SetValue(number)))
        }
        Action::ScrollIntoView(Edge::Nearest) => {
            was_taken(call!(element, UIA_ScrollItemPatternId as Scrolled, ScrollIntoView()))
        }
        // SAFETY: it takes nothing.
        Action::Focus => was_taken(unsafe { element.SetFocus() }),
        // UI Automation has no such calls.
        Action::InsertText(_) | Action::ScrollIntoView(_) => Ok(false),
    }
}

/// Says whether the element took the click.
fn click(element: &Node, verb: Verb, window: Handle) -> Result<bool> {
    struct Shared(Node);
    // SAFETY: an element may be used from any thread of COM's multithreaded apartment.
    unsafe impl Send for Shared {}

    let (shared, (done, outcome)) = (Shared(element.clone()), mpsc::channel());
    let work = move || {
        let element = shared;
        _ = done.send(call_verb(&element.0, verb).map_err(|error| error.code()));
    };
    std::thread::spawn(|| with_com(work));
    let late = |error: Error| {
        error.with_next_action("The click may still happen: look before you click again.")
    };
    match outcome.recv_timeout(CLICK_TIMEOUT) {
        Ok(Ok(())) => Ok(true),
        // As after a click on Close.
        Ok(Err(_)) if !window.is_visible() => Ok(true),
        Ok(Err(code)) if code.is_ok() || code == E_NOTIMPL => Ok(false),
        Ok(Err(code)) if code.0.cast_unsigned() == UIA_E_NOTSUPPORTED => Ok(false),
        Ok(Err(code)) => {
            let message = format!("the app answered the click with the error {code}");
            Err(late(Error::new(ErrorKind::Accessibility, message)))
        }
        Err(_) => window.ping().map(|()| true).map_err(late),
    }
}

fn call_verb(element: &Node, verb: Verb) -> windows::core::Result<()> {
    type Branch = IUIAutomationExpandCollapsePattern;
    match verb {
        Verb::Invoke => call!(element, UIA_InvokePatternId as IUIAutomationInvokePattern, Invoke()),
        Verb::Toggle => call!(element, UIA_TogglePatternId as IUIAutomationTogglePattern, Toggle()),
        Verb::Select => call!(element, UIA_SelectionItemPatternId as Item, Select()),
        Verb::Expand => call!(element, UIA_ExpandCollapsePatternId as Branch, Expand()),
        Verb::Collapse => call!(element, UIA_ExpandCollapsePatternId as Branch, Collapse()),
    }
}

fn was_taken(result: windows::core::Result<()>) -> Result<bool> {
    Ok(optional(result)?.is_some())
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

fn text_of(range: windows::core::Result<IUIAutomationTextRange>) -> Result<Option<String>> {
    // SAFETY: a plain value.
    let text = optional(range.and_then(|it| unsafe { it.GetText(-1) }))?;
    Ok(text.map(|text| String::from_utf16_lossy(&text)))
}

/// All the lines of a pane of Windows Terminal.
pub(super) fn history(pane: &Node) -> Result<Option<Transcript>> {
    let in_view = call!(pane, UIA_TextPatternId as IUIAutomationTextPattern, GetVisibleRanges());
    // SAFETY: an index that the list lacks is an error.
    let screen = text_of(in_view.and_then(|it| unsafe { it.GetElement(0) }))?;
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
    let first = optional(selected.and_then(|it| unsafe { it.GetElement(0) }))?;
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
