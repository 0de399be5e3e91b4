//! The tray's menu.

use windows::Win32::Foundation::{HWND, LPARAM, POINT, WPARAM};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::HSTRING;

use crate::platform::{ItemId, ItemKind, MenuItem};

/// Shows the menu at the pointer, until an item is chosen or it is dismissed.
pub(super) fn choose(window: HWND, items: &[MenuItem]) -> Option<ItemId> {
    let (menu, mut pointer) = (build(items).ok()?, POINT::default());
    let flags = TPM_RETURNCMD | TPM_NONOTIFY | TPM_RIGHTBUTTON;
    // SAFETY: the point outlives the call, and the menu is not used after it is destroyed.
    unsafe {
        let _ = GetCursorPos(&mut pointer);
        // Without this and the message below, a click elsewhere does not close the menu.
        let _ = SetForegroundWindow(window);
        let chosen = TrackPopupMenu(menu, flags, pointer.x, pointer.y, None, window, None);
        let _ = PostMessageW(Some(window), WM_NULL, WPARAM(0), LPARAM(0));
        let _ = DestroyMenu(menu);
        ItemId::try_from(chosen.0).ok().filter(|&id| id != 0)
    }
}

fn build(items: &[MenuItem]) -> windows::core::Result<HMENU> {
    // SAFETY: it takes nothing.
    let menu = unsafe { CreatePopupMenu() }?;
    for MenuItem { id, label, kind } in items {
        let (flags, id) = match kind {
            ItemKind::Command | ItemKind::Check(false) => (MF_STRING, usize::from(*id)),
            ItemKind::Check(true) => (MF_CHECKED, usize::from(*id)),
            ItemKind::Caption => (MF_GRAYED, 0),
            ItemKind::Separator => (MF_SEPARATOR, 0),
            ItemKind::Submenu(items) => (MF_POPUP, build(items)?.0 as usize),
        };
        // A single `&` would mark a mnemonic.
        let label = HSTRING::from(label.replace('&', "&&"));
        // SAFETY: the system copies the text, and the menu takes a submenu over.
        unsafe { AppendMenuW(menu, flags, id, &label) }?;
    }
    Ok(menu)
}
