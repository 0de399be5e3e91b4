//! Reads elements through UI Automation.

use aipm_client::{Point, Rect, Result};
use windows::Win32::Foundation::POINT;
use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, CoCreateInstance, SAFEARRAY};
use windows::Win32::System::Variant::*;
use windows::Win32::UI::Accessibility::*;

use super::properties::{Properties, Value, WANTED};
use crate::platform::win32::desktop::errors::hung;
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
            let request = |scope| {
                let request = automation.CreateCacheRequest()?;
                WANTED.into_iter().try_for_each(|id| request.AddProperty(id))?;
                request.SetTreeScope(scope).map(|()| request)
            };
            let (one, subtree) = (request(TreeScope_Element)?, request(TreeScope_Subtree).ok());
            Ok(Self { anything: automation.CreateTrueCondition()?, one, subtree, automation })
        }
    }

    pub(super) fn of_window(&self, window: Handle) -> Result<Option<IUIAutomationElement>> {
        // SAFETY: any handle may be asked about.
        optional(unsafe { self.automation.ElementFromHandle(window.raw()) })
    }

    pub(super) fn at(&self, Point { x, y }: Point) -> Result<Option<Read>> {
        // SAFETY: a plain point, and a request of this client's.
        let found =
            unsafe { self.automation.ElementFromPointBuildCache(POINT { x, y }, &self.one) };
        Ok(optional(found)?.map(|it| Read::of(it, false)))
    }

    /// The element as it is now.
    pub(super) fn read(&self, element: &IUIAutomationElement) -> Result<Option<Read>> {
        // SAFETY: a request of this client's.
        let read = optional(unsafe { element.BuildUpdatedCache(&self.one) })?;
        Ok(read.map(|it| Read::of(it, false)))
    }

    /// Like [`read`](Self::read), and with all below it if that can be had in one call.
    pub(super) fn read_subtree(&self, element: &IUIAutomationElement) -> Result<Option<Read>> {
        // SAFETY: a request of this client's.
        match self.subtree.as_ref().and_then(|it| unsafe { element.BuildUpdatedCache(it) }.ok()) {
            Some(whole) => Ok(Some(Read::of(whole, true))),
            None => self.read(element),
        }
    }

    /// They cost a call, unless they came with their parent. `None` if that call failed.
    pub(super) fn children(&self, parent: &Read) -> Result<Option<Vec<Read>>> {
        let Read { element, has_subtree, .. } = parent;
        // SAFETY: a condition and a request of this client's, and indexes below the length.
        unsafe {
            let found = match has_subtree {
                true => element.GetCachedChildren(),
                false => element.FindAllBuildCache(TreeScope_Children, &self.anything, &self.one),
            };
            // Having none is a success without a list.
            if found.as_ref().is_err_and(|error| error.code().is_ok()) {
                return Ok(Some(Vec::new()));
            }
            Ok(optional(found)?.map(|list| {
                let all = (0..list.Length().unwrap_or(0)).filter_map(|at| list.GetElement(at).ok());
                all.map(|it| Read::of(it, *has_subtree)).collect()
            }))
        }
    }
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
    Ok(optional(unsafe { element.GetCurrentPropertyValueEx(id, true) })?.as_ref().and_then(value))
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

/// `None` when one element refused or is gone, and an error only when the whole app failed.
pub(super) fn optional<T>(result: windows::core::Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code().0.cast_unsigned() == UIA_E_TIMEOUT => Err(hung()),
        result => Ok(result.ok()),
    }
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
