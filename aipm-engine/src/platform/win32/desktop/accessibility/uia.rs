//! Reads elements through UI Automation.

use aipm_client::{Point, Rect, Result};
use windows::Win32::Foundation::POINT;
use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance, SAFEARRAY};
use windows::Win32::System::Variant::*;
use windows::Win32::UI::Accessibility::*;

use super::failures::{optional, unless_gone};
use super::properties::{Properties, Value, WANTED};
use super::slow_calls::SlowCalls;
use crate::platform::win32::desktop::window_handle::Handle;

/// For one call, which may be the read of a whole window.
const CALL_TIMEOUT_MS: u32 = 5000;

/// It stays on the thread that made it, which has COM.
#[derive(Debug)]
pub(super) struct Client {
    automation: IUIAutomation2,
    anything: IUIAutomationCondition,
    one: IUIAutomationCacheRequest,
    /// `None` where a whole tree cannot be had in one call.
    subtree: Option<IUIAutomationCacheRequest>,
    pub(super) slow: SlowCalls,
}

/// An element with what was read of it.
#[derive(Clone)]
pub(super) struct Read {
    pub(super) element: IUIAutomationElement,
    pub(super) properties: Properties,
    /// Whether all below it was read with it.
    has_subtree: bool,
}

impl Client {
    pub(super) fn new() -> windows::core::Result<Self> {
        // SAFETY: the thread has COM, and the calls take plain values.
        unsafe {
            let automation: IUIAutomation2 =
                CoCreateInstance(&CUIAutomation8, None, CLSCTX_INPROC_SERVER)?;
            _ = automation.SetTransactionTimeout(CALL_TIMEOUT_MS);
            // It would give an element the focus before each action.
            _ = automation.SetAutoSetFocus(false);
            let anything = automation.CreateTrueCondition()?;
            let request = |scope| {
                let request = automation.CreateCacheRequest()?;
                // The usual view, of controls alone, lacks much of a web page's text.
                request.SetTreeFilter(&anything)?;
                WANTED.into_iter().try_for_each(|id| request.AddProperty(id))?;
                request.SetTreeScope(scope).map(|()| request)
            };
            let (one, subtree) = (request(TreeScope_Element)?, request(TreeScope_Subtree).ok());
            Ok(Self { automation, anything, one, subtree, slow: SlowCalls::default() })
        }
    }

    pub(super) fn of_window(&self, window: Handle) -> Result<Option<IUIAutomationElement>> {
        if self.slow.is_blocked() {
            return Ok(None);
        }
        // SAFETY: any handle may be asked about.
        optional(|| unsafe { self.automation.ElementFromHandle(window.raw()) })
    }

    pub(super) fn at(&self, Point { x, y }: Point) -> Result<Option<Read>> {
        // SAFETY: a plain point, and a request of this client's.
        let at =
            || unsafe { self.automation.ElementFromPointBuildCache(POINT { x, y }, &self.one) };
        Ok(optional(at)?.map(|it| Read::of(it, false)))
    }

    /// The element as it is now. `None` only if it is gone.
    pub(super) fn read(&self, element: &IUIAutomationElement) -> Result<Option<Read>> {
        // SAFETY: a request of this client's.
        let read = unless_gone(|| unsafe { element.BuildUpdatedCache(&self.one) })?;
        Ok(read.map(|it| Read::of(it, false)))
    }

    /// Like [`read`](Self::read), and with all below it if that can be had in one call.
    pub(super) fn read_subtree(
        &self,
        frame: Handle,
        element: &IUIAutomationElement,
    ) -> Result<Option<Read>> {
        // SAFETY: a request of this client's.
        let whole = |it| self.slow.in_bulk(frame, || unsafe { element.BuildUpdatedCache(it) });
        match self.subtree.as_ref().and_then(whole) {
            Some(whole) => Ok(Some(Read::of(whole, true))),
            None => self.read(element),
        }
    }

    /// They cost a call, unless they came with their parent. `None` if that call failed.
    pub(super) fn children(&self, parent: &Read) -> Result<Option<Vec<Read>>> {
        let Read { element, has_subtree, .. } = parent;
        // SAFETY: a condition and a request of this client's, and indexes below the length.
        unsafe {
            let found = optional(|| {
                if_any(match has_subtree {
                    true => element.GetCachedChildren(),
                    false => {
                        element.FindAllBuildCache(TreeScope_Children, &self.anything, &self.one)
                    }
                })
            })?;
            let items = |list: IUIAutomationElementArray| {
                (0..list.Length().unwrap_or(0)).filter_map(move |at| list.GetElement(at).ok())
            };
            let all = found.map(|list| list.into_iter().flat_map(items));
            Ok(all.map(|all| all.map(|it| Read::of(it, *has_subtree)).collect()))
        }
    }

    /// The child that follows another, or the first. It is for more of them than one call can give.
    pub(super) fn next_child(&self, parent: &Read, after: Option<&Read>) -> Result<Option<Read>> {
        // SAFETY: a request of this client's.
        let next = || unsafe {
            let walker = self.automation.RawViewWalker()?;
            match after {
                Some(it) => walker.GetNextSiblingElementBuildCache(&it.element, &self.one),
                None => walker.GetFirstChildElementBuildCache(&parent.element, &self.one),
            }
        };
        Ok(unless_gone(next)?.map(|it| Read::of(it, false)))
    }
}

/// Having no children is a success without a list.
fn if_any<T>(found: windows::core::Result<T>) -> windows::core::Result<Option<T>> {
    found.map(Some).or_else(|error| error.code().ok().map(|()| None))
}

impl Read {
    fn of(element: IUIAutomationElement, has_subtree: bool) -> Self {
        // SAFETY: a plain value, and the app is not called.
        let cached = |id| unsafe { element.GetCachedPropertyValueEx(id, false) }.ok();
        let found = WANTED.into_iter().filter_map(|id| Some((id, value(&cached(id)?)?)));
        Self { properties: Properties(found.collect()), element, has_subtree }
    }
}

/// Asks the app. `None` if the element does not have it.
pub(super) fn property(
    element: &IUIAutomationElement,
    id: UIA_PROPERTY_ID,
) -> Result<Option<Value>> {
    // SAFETY: a plain value.
    let found = optional(|| unsafe { element.GetCurrentPropertyValueEx(id, true) })?;
    Ok(found.as_ref().and_then(value))
}

pub(super) fn text(element: &IUIAutomationElement, id: UIA_PROPERTY_ID) -> Result<Option<String>> {
    Ok(if let Some(Value::Text(text)) = property(element, id)? { Some(text) } else { None })
}

pub(super) fn number(element: &IUIAutomationElement, id: UIA_PROPERTY_ID) -> Result<Option<f64>> {
    Ok(if let Some(Value::Number(number)) = property(element, id)? { Some(number) } else { None })
}

pub(super) fn bounds(element: &IUIAutomationElement) -> Result<Option<Rect>> {
    let Some(Value::Numbers(sides)) = property(element, UIA_BoundingRectanglePropertyId)? else {
        return Ok(None);
    };
    let &[x, y, w, h] = &sides[..] else { return Ok(None) };
    let rect = Rect { x: x as i32, y: y as i32, w: w as u32, h: h as u32 };
    Ok((rect.w > 0 && rect.h > 0).then_some(rect))
}

fn value(variant: &VARIANT) -> Option<Value> {
    // SAFETY: the tag says which field is set, and what an array holds.
    unsafe {
        let fields = &variant.Anonymous.Anonymous.Anonymous;
        Some(match variant.vt() {
            VT_BOOL => Value::Flag(fields.boolVal.as_bool()),
            VT_I4 => Value::Integer(fields.lVal),
            VT_R8 => Value::Number(fields.dblVal),
            VT_BSTR => Value::Text(String::from_utf16_lossy(&fields.bstrVal)),
            tag if tag == VT_ARRAY | VT_I4 => Value::Integers(items(fields.parray.as_ref()?)),
            tag if tag == VT_ARRAY | VT_R8 => Value::Numbers(items(fields.parray.as_ref()?)),
            _ => return None,
        })
    }
}

/// # Safety
///
/// The array must hold `T`s.
unsafe fn items<T: Copy>(array: &SAFEARRAY) -> Vec<T> {
    if array.cDims != 1 || array.pvData.is_null() {
        return Vec::new();
    }
    let count = array.rgsabound[0].cElements as usize;
    // SAFETY: an array of one dimension has that many items in a row.
    unsafe { std::slice::from_raw_parts(array.pvData.cast(), count) }.to_vec()
}
