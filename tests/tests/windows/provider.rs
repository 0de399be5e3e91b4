//! A window of this process that tells UI Automation whatever a test gives it. It stands in for the
//! apps that cannot run under Wine.

#![allow(unsafe_code, reason = "it is an app, built on the system's own calls")]

use std::ptr::null_mut;
use std::sync::{Mutex, mpsc};
use std::thread;

use windows::Win32::Foundation::{E_NOTIMPL, HWND, LPARAM, LRESULT, S_OK, WPARAM};
use windows::Win32::System::Com::{COINIT_APARTMENTTHREADED, CoInitializeEx, SAFEARRAY};
use windows::Win32::System::Ole::SafeArrayCreateVector;
use windows::Win32::System::Variant::{VARIANT, VT_I4};
use windows::Win32::UI::Accessibility::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::*;

/// One test has the desktop at a time.
static LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub(crate) struct StandIn(pub(crate) u64);

impl StandIn {
    pub(crate) fn open(class: &str, elements: &str) -> Self {
        Self::show(elements);
        let (class, (opened, window)) = (HSTRING::from(class), mpsc::channel());
        // SAFETY: the class's name outlives the calls, and the window is this thread's.
        thread::spawn(move || unsafe {
            let (name, style) = (PCWSTR(class.as_ptr()), WS_OVERLAPPEDWINDOW | WS_VISIBLE);
            let class =
                WNDCLASSW { lpfnWndProc: Some(answer), lpszClassName: name, ..Default::default() };
            CoInitializeEx(None, COINIT_APARTMENTTHREADED).unwrap();
            RegisterClassW(&class);
            let (plain, title) = (WINDOW_EX_STYLE(0), w!("Stand-in"));
            let window = CreateWindowExW(
                plain, name, title, style, 50, 50, 400, 300, None, None, None, None,
            );
            opened.send(window.unwrap().0 as u64).unwrap();
            let mut message = MSG::default();
            while GetMessageW(&mut message, None, 0, 0).as_bool() {
                DispatchMessageW(&message);
            }
        });
        Self(window.recv().unwrap())
    }

    /// Each line is an element, indented below its holder: `Type|name|AriaRole|AriaProperties`. A `-`
    /// before the type means that it is no control. The first line names the toolkit.
    pub(crate) fn show(elements: &str) {
        *LINES.lock().unwrap() = elements.lines().map(str::to_owned).collect();
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        // SAFETY: the message holds no pointer.
        unsafe { SendMessageW(HWND(self.0 as _), WM_CLOSE, None, None) };
    }
}

extern "system" fn answer(window: HWND, message: u32, first: WPARAM, second: LPARAM) -> LRESULT {
    // SAFETY: the message's own values are passed on.
    unsafe {
        if message == WM_GETOBJECT && second.0 as i32 == UiaRootObjectId {
            let root = Simple::from(Line { window: window.0 as _, at: 0 });
            let root: IRawElementProviderSimple = root.cast().unwrap();
            return UiaReturnRawElementProvider(window, first, second, &root);
        } else if message == WM_DESTROY {
            PostQuitMessage(0);
        }
        DefWindowProcW(window, message, first, second)
    }
}

// `IRawElementProviderSimple` and `IRawElementProviderFragment`. The crate's own have no way to
// answer with no element.
#[interface("d6dd68d1-86fd-4332-8666-9abedea2d24c")]
unsafe trait Simple: IUnknown {
    fn options(&self, out: *mut ProviderOptions) -> HRESULT;
    fn pattern(&self, id: UIA_PATTERN_ID, out: *mut Option<IUnknown>) -> HRESULT;
    fn property(&self, id: UIA_PROPERTY_ID, out: *mut VARIANT) -> HRESULT;
    fn host(&self, out: *mut Option<IRawElementProviderSimple>) -> HRESULT;
}

#[interface("f7063da8-8359-439c-9297-bbc5299a7d87")]
unsafe trait Fragment: IUnknown {
    fn navigate(&self, direction: NavigateDirection, out: *mut Option<Fragment>) -> HRESULT;
    fn runtime_id(&self, out: *mut *mut SAFEARRAY) -> HRESULT;
    fn bounds(&self, out: *mut UiaRect) -> HRESULT;
    fn embedded_roots(&self, out: *mut *mut SAFEARRAY) -> HRESULT;
    fn set_focus(&self) -> HRESULT;
    fn root(&self, out: *mut Option<IRawElementProviderFragmentRoot>) -> HRESULT;
}

#[implement(Simple, Fragment, IRawElementProviderFragmentRoot)]
#[derive(Clone, Copy)]
struct Line {
    window: usize,
    at: usize,
}

impl Line {
    fn value(&self, id: UIA_PROPERTY_ID) -> VARIANT {
        let lines = LINES.lock().unwrap();
        let line = lines.get(self.at).filter(|_| self.at > 0);
        let Some(line) = line.map(|it| it.trim_start()) else { return VARIANT::default() };
        let part = |at| line.split('|').nth(at).unwrap_or_default();
        let kinds = [
            ("Button", UIA_ButtonControlTypeId),
            ("DataItem", UIA_DataItemControlTypeId),
            ("Document", UIA_DocumentControlTypeId),
            ("Group", UIA_GroupControlTypeId),
            ("Hyperlink", UIA_HyperlinkControlTypeId),
            ("ListItem", UIA_ListItemControlTypeId),
            ("Table", UIA_TableControlTypeId),
            ("Text", UIA_TextControlTypeId),
            ("TitleBar", UIA_TitleBarControlTypeId),
        ];
        let kind = kinds.iter().find(|it| it.0 == part(0).trim_start_matches('-')).unwrap().1;
        let values = [
            (UIA_ControlTypePropertyId, kind.0.into()),
            (UIA_IsControlElementPropertyId, (!line.starts_with('-')).into()),
            (UIA_IsEnabledPropertyId, true.into()),
            (UIA_FrameworkIdPropertyId, lines[0].as_str().into()),
            (UIA_NamePropertyId, part(1).into()),
            (UIA_AriaRolePropertyId, part(2).into()),
            (UIA_AriaPropertiesPropertyId, part(3).into()),
        ];
        values.into_iter().find(|it| it.0 == id).map(|it| it.1).unwrap_or_default()
    }

    fn neighbour(&self, direction: NavigateDirection) -> Option<usize> {
        let lines = LINES.lock().unwrap().clone();
        let depth = |at: usize| lines.get(at).map_or(0, |it| it.len() - it.trim_start().len());
        let parent = |at: usize| (0..at).rfind(|&it| depth(it) < depth(at));
        let below = |holder| (1..lines.len()).filter(move |&it| parent(it) == holder);
        let (mut children, mut siblings) = (below(Some(self.at)), below(parent(self.at)));
        let found = [
            (NavigateDirection_Parent, parent(self.at)),
            (NavigateDirection_FirstChild, children.clone().next()),
            (NavigateDirection_LastChild, children.next_back()),
            (NavigateDirection_NextSibling, siblings.clone().find(|&it| it > self.at)),
            (NavigateDirection_PreviousSibling, siblings.rfind(|&it| it < self.at)),
        ];
        found.into_iter().find(|it| it.0 == direction)?.1
    }
}

fn give<T>(out: *mut T, value: T) -> HRESULT {
    // SAFETY: each comes from UI Automation, which has room for the answer.
    unsafe { out.write(value) };
    S_OK
}

impl Simple_Impl for Line_Impl {
    unsafe fn options(&self, out: *mut ProviderOptions) -> HRESULT {
        give(out, ProviderOptions_ServerSideProvider)
    }

    unsafe fn pattern(&self, _: UIA_PATTERN_ID, out: *mut Option<IUnknown>) -> HRESULT {
        give(out, None)
    }

    unsafe fn property(&self, id: UIA_PROPERTY_ID, out: *mut VARIANT) -> HRESULT {
        give(out, self.value(id))
    }

    unsafe fn host(&self, out: *mut Option<IRawElementProviderSimple>) -> HRESULT {
        // SAFETY: any handle may be asked about.
        let host = || unsafe { UiaHostProviderFromHwnd(HWND(self.window as _)) }.unwrap();
        give(out, (self.at == 0).then(host))
    }
}

impl Fragment_Impl for Line_Impl {
    unsafe fn navigate(&self, to: NavigateDirection, out: *mut Option<Fragment>) -> HRESULT {
        give(out, self.neighbour(to).map(|at| Line { at, ..**self }.into()))
    }

    unsafe fn runtime_id(&self, out: *mut *mut SAFEARRAY) -> HRESULT {
        // SAFETY: the array has room for both numbers.
        let id = || unsafe {
            let id = SafeArrayCreateVector(VT_I4, 0, 2);
            (*id).pvData.cast::<[u32; 2]>().write([UiaAppendRuntimeId, self.at as u32]);
            id
        };
        give(out, if self.at == 0 { null_mut() } else { id() })
    }

    unsafe fn bounds(&self, out: *mut UiaRect) -> HRESULT {
        give(out, UiaRect::default())
    }

    unsafe fn embedded_roots(&self, out: *mut *mut SAFEARRAY) -> HRESULT {
        give(out, null_mut())
    }

    unsafe fn set_focus(&self) -> HRESULT {
        S_OK
    }

    unsafe fn root(&self, out: *mut Option<IRawElementProviderFragmentRoot>) -> HRESULT {
        give(out, Some(Line { at: 0, ..**self }.into()))
    }
}

impl IRawElementProviderFragmentRoot_Impl for Line_Impl {
    fn ElementProviderFromPoint(&self, _: f64, _: f64) -> Result<IRawElementProviderFragment> {
        Err(E_NOTIMPL.into())
    }

    fn GetFocus(&self) -> Result<IRawElementProviderFragment> {
        Err(E_NOTIMPL.into())
    }
}
