//! The key events that make a chord.

use windows::Win32::System::SystemServices::{
    LANG_CHINESE, LANG_JAPANESE, LANG_KOREAN, LANG_VIETNAMESE,
};
use windows::Win32::UI::Input::KeyboardAndMouse::*;

use crate::model::{Chord, Key};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::platform) enum Stroke {
    Key(VIRTUAL_KEY),
    /// Half or all of a character, which arrives whatever the layout and the locks are.
    Unit(u16),
}

/// What goes down (`true`) and up, in order. `key_typing` gives the key that would type a character
/// now, and whether that takes Shift.
pub(in crate::platform) fn strokes(
    chord: Chord,
    key_typing: impl Fn(char) -> Option<(VIRTUAL_KEY, bool)>,
) -> Vec<(Stroke, bool)> {
    let Chord { key, mut shift, ctrl, alt } = chord;
    let tap = |stroke| [(stroke, true), (stroke, false)];
    let key = match key {
        Key::Char(' ') => VK_SPACE,
        Key::Char(c)
            if c.is_ascii_alphanumeric() && (ctrl || alt || shift && c.is_ascii_digit()) =>
        {
            VIRTUAL_KEY(c.to_ascii_uppercase() as u16)
        }
        Key::Char(c)
            if (ctrl || alt)
                && let Some((key, takes_shift)) = key_of(c) =>
        {
            shift |= takes_shift;
            key
        }
        Key::Char(c) => {
            let c = if shift { c.to_ascii_uppercase() } else { c };
            let Some((key, takes_shift)) = key_typing(c) else {
                let mut units = [0; 2];
                let units = c.encode_utf16(&mut units).iter().copied();
                return units.map(Stroke::Unit).flat_map(tap).collect();
            };
            shift = takes_shift;
            key
        }
        Key::Function(number) => VIRTUAL_KEY(VK_F1.0 + u16::from(number) - 1),
        Key::Enter => VK_RETURN,
        Key::Tab => VK_TAB,
        Key::Escape => VK_ESCAPE,
        Key::Backspace => VK_BACK,
        Key::Delete => VK_DELETE,
        Key::Home => VK_HOME,
        Key::End => VK_END,
        Key::Left => VK_LEFT,
        Key::Up => VK_UP,
        Key::Right => VK_RIGHT,
        Key::Down => VK_DOWN,
        Key::PageUp => VK_PRIOR,
        Key::PageDown => VK_NEXT,
        Key::Insert => VK_INSERT,
        Key::Menu => VK_APPS,
    };
    let modifiers = [(ctrl, VK_CONTROL), (shift, VK_SHIFT), (alt, VK_MENU)];
    let held = modifiers.into_iter().filter(|it| it.0).map(|it| Stroke::Key(it.1));
    let (down, up) = (held.clone().map(|it| (it, true)), held.rev().map(|it| (it, false)));
    down.chain(tap(Stroke::Key(key))).chain(up).collect()
}

/// The key that has a character on the layout, and whether that takes Shift.
fn key_of(character: char) -> Option<(VIRTUAL_KEY, bool)> {
    // SAFETY: a plain value.
    let [key, modifiers] = unsafe { VkKeyScanW(u16::try_from(character).ok()?) }.to_le_bytes();
    (modifiers <= 1).then_some((VIRTUAL_KEY(key.into()), modifiers == 1))
}

/// Like [`key_of`] on a window's layout, unless a dead key or Caps Lock would change what it types.
pub(super) fn key_typing(character: char, layout: HKL) -> Option<(VIRTUAL_KEY, bool)> {
    const KEEP_STATE: u32 = 4;
    let unit = u16::try_from(character).ok()?;
    let (mut held, mut typed) = ([0; 256], [0; 4]);
    // SAFETY: plain values, and it writes only to `typed`.
    unsafe {
        let [key, modifiers] = VkKeyScanExW(unit, layout).to_le_bytes();
        held[usize::from(VK_SHIFT.0)] = modifiers << 7;
        let count = ToUnicodeEx(key.into(), 0, &held, &mut typed, KEEP_STATE, Some(layout));
        let is_locked = GetKeyState(VK_CAPITAL.0.into()) & 1 != 0;
        (modifiers <= 1 && count == 1 && typed[0] == unit && !is_locked)
            .then_some((VIRTUAL_KEY(key.into()), modifiers == 1))
    }
}

/// Whether an input method may make other letters of a layout's keys.
pub(super) fn may_compose(layout: HKL) -> bool {
    let language = layout.0 as u32 & 0x3ff;
    [LANG_CHINESE, LANG_JAPANESE, LANG_KOREAN, LANG_VIETNAMESE].contains(&language)
}

pub(super) fn event((stroke, is_down): (Stroke, bool)) -> INPUT {
    let mut ki = KEYBDINPUT::default();
    match stroke {
        Stroke::Unit(unit) => (ki.wScan, ki.dwFlags) = (unit, KEYEVENTF_UNICODE),
        Stroke::Key(key) => {
            ki.wVk = key;
            // SAFETY: plain values.
            ki.wScan = unsafe { MapVirtualKeyW(key.0.into(), MAPVK_VK_TO_VSC) } as u16;
            // These are the number pad's otherwise.
            if (VK_PRIOR.0..=VK_DELETE.0).contains(&key.0) || key == VK_APPS {
                ki.dwFlags = KEYEVENTF_EXTENDEDKEY;
            }
        }
    }
    if !is_down {
        ki.dwFlags |= KEYEVENTF_KEYUP;
    }
    INPUT { r#type: INPUT_KEYBOARD, Anonymous: INPUT_0 { ki } }
}

#[cfg(test)]
mod tests {
    use super::Stroke::{Key, Unit};
    use super::*;

    fn downs(chord: Chord, has_key: bool) -> Vec<Stroke> {
        // SAFETY: a plain value.
        let layout = unsafe { GetKeyboardLayout(0) };
        let all = strokes(chord, |it| key_typing(it, layout).filter(|_| has_key));
        assert_eq!(all.iter().map(|it| if it.1 { 1 } else { -1 }).sum::<i32>(), 0);
        all.into_iter().filter(|it| it.1).map(|it| it.0).collect()
    }

    #[test]
    fn only_what_no_key_would_type_is_sent_as_a_character() {
        let parsed = |name| Chord::parse(name).unwrap();
        assert_eq!(downs(parsed("ctrl+shift+s"), false), [VK_CONTROL, VK_SHIFT, VK_S].map(Key));
        assert_eq!(downs(parsed("f12"), false), [Key(VK_F12)]);
        assert_eq!(downs(parsed("j"), true), [Key(VK_J)]);
        assert_eq!(downs(Chord::typing("J", false).unwrap()[0], true), [VK_SHIFT, VK_J].map(Key));
        // As with Caps Lock on.
        assert_eq!(downs(parsed("j"), false), [Unit(b'j'.into())]);
        assert_eq!(downs(parsed("shift+j"), false), [Unit(b'J'.into())]);
        assert_eq!(downs(Chord::typing("🙂", false).unwrap()[0], true), [0xd83d, 0xde42].map(Unit));
    }
}
