//! Making a window of our own.

use aipm_client::{Error, ErrorKind};
use windows::Win32::Foundation::HWND;
use windows::Win32::Graphics::Gdi::{COLOR_BTNFACE, GetSysColorBrush};
use windows::Win32::System::LibraryLoader::GetModuleHandleW;
use windows::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, IDC_ARROW, LoadCursorW, RegisterClassW, WINDOW_EX_STYLE, WINDOW_STYLE,
    WNDCLASSW, WNDPROC,
};
use windows::core::{HSTRING, PCWSTR};

/// A top-level window that is not shown yet, and has no size.
pub(super) fn create(
    class: PCWSTR,
    procedure: WNDPROC,
    title: &str,
    (style, extended): (WINDOW_STYLE, WINDOW_EX_STYLE),
) -> windows::core::Result<HWND> {
    // SAFETY: the class's name and procedure are static, and the system copies the rest.
    unsafe {
        let instance = GetModuleHandleW(None)?.into();
        // This fails the second time, when the class is there already.
        RegisterClassW(&WNDCLASSW {
            lpfnWndProc: procedure,
            hInstance: instance,
            hCursor: LoadCursorW(None, IDC_ARROW)?,
            hbrBackground: GetSysColorBrush(COLOR_BTNFACE),
            lpszClassName: class,
            ..WNDCLASSW::default()
        });
        let (title, instance) = (HSTRING::from(title), Some(instance));
        CreateWindowExW(extended, class, &title, style, 0, 0, 0, 0, None, None, instance, None)
    }
}

pub(super) fn cannot_show(error: windows::core::Error) -> Error {
    Error::new(ErrorKind::NoDesktop, format!("cannot open a window: {}", error.message()))
}
