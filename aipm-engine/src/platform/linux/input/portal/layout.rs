//! Which keys give which symbol on the person's keyboard. libxkbcommon, which both compositors
//! run on, reads the key map.

use std::collections::HashMap;
use std::ptr::null;

use xkbcommon_dl::{
    xkb_context_flags, xkb_keymap_compile_flags, xkb_keymap_format, xkbcommon_option,
};
use xkeysym::{Keysym, key};

use crate::model::{Chord, Key};
use crate::platform::linux::input::device::PRINTING_KEYS;

/// XKB's key codes are evdev's plus this.
const OFFSET: u32 = 8;
/// The last key that X11 apps can be given.
const MAX_CODE: u32 = 255 - OFFSET;
const SPACE_BAR: u32 = 57;
const BESIDE_LEFT_SHIFT: u32 = 86;
const RIGHT_ALT: u32 = 100;

/// The evdev code and the level of each symbol. Levels 1 and 3 take Shift, and 2 and 3 AltGr.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Layout(HashMap<u32, (u32, u32)>);

impl Layout {
    /// The layouts of a key map. There are none if it cannot be read.
    #[allow(unsafe_code, reason = "it calls a C library")]
    pub(super) fn all_in(keymap: &[u8]) -> Vec<Self> {
        let (Some(xkb), Some(text)) = (xkbcommon_option(), keymap.split(|&byte| byte == 0).next())
        else {
            return Vec::new();
        };
        // SAFETY: both objects are checked for null, and the symbols are read while the map lives.
        unsafe {
            let context = (xkb.xkb_context_new)(xkb_context_flags::XKB_CONTEXT_NO_DEFAULT_INCLUDES);
            if context.is_null() {
                return Vec::new();
            }
            let format = xkb_keymap_format::XKB_KEYMAP_FORMAT_TEXT_V1;
            let flags = xkb_keymap_compile_flags::XKB_KEYMAP_COMPILE_NO_FLAGS;
            let compile = &xkb.xkb_keymap_new_from_buffer;
            let map = compile(context, text.as_ptr().cast(), text.len(), format, flags);
            (xkb.xkb_context_unref)(context);
            if map.is_null() {
                return Vec::new();
            }
            let symbols_at = &xkb.xkb_keymap_key_get_syms_by_level;
            let layouts = (0..(xkb.xkb_keymap_num_layouts)(map)).map(|layout| {
                Self::new(|code, level| {
                    let mut symbols = null();
                    let count = symbols_at(map, code + OFFSET, layout, level, &mut symbols);
                    (count == 1).then(|| *symbols)
                })
            });
            let layouts = layouts.collect();
            (xkb.xkb_keymap_unref)(map);
            layouts
        }
    }

    fn new(symbol_at: impl Fn(u32, u32) -> Option<u32>) -> Self {
        let has_alt_gr = symbol_at(RIGHT_ALT, 0) == Some(key::ISO_Level3_Shift);
        let printing = || PRINTING_KEYS.into_iter().flatten().chain([SPACE_BAR]);
        let levels = || 0..if has_alt_gr { 4 } else { 2 };
        // Not every app knows the key beside the left Shift, so it comes last.
        let places = levels().flat_map(|level| printing().map(move |code| (code, level)));
        let mut keys = HashMap::new();
        for (code, level) in places.chain(levels().map(|level| (BESIDE_LEFT_SHIFT, level))) {
            // One character may have an old symbol and a Unicode one.
            if let Some(c) = symbol_at(code, level).and_then(|it| Keysym::new(it).key_char()) {
                keys.entry(Keysym::from_char(c).raw()).or_insert((code, level));
            }
        }
        for code in 1..=MAX_CODE {
            if let Some(symbol) = symbol_at(code, 0).filter(|it| (0xff00..=0xffff).contains(it)) {
                keys.entry(symbol).or_insert((code, 0));
            }
        }
        Self(keys)
    }

    /// What is the same in all of them, for when it is not known which is in use.
    pub(super) fn common_to(all: &[Self]) -> Self {
        let mut common = all.first().cloned().unwrap_or_default();
        common.0.retain(|symbol, place| all.iter().all(|it| it.0.get(symbol) == Some(place)));
        common
    }

    pub(super) fn key(&self, symbol: u32) -> Option<u32> {
        self.0.get(&symbol).map(|&(code, _)| code)
    }

    /// The keys to hold down for a chord, in order. On a layout without Latin letters, apps take a
    /// shortcut's letter from the `others`.
    pub(super) fn keys_for(&self, chord: Chord, others: &[Self]) -> Option<Vec<u32>> {
        let is_shortcut = matches!(chord.key, Key::Char(_)) && (chord.ctrl || chord.alt);
        let mut layouts = [self].into_iter().chain(others.iter().filter(|_| is_shortcut));
        let &(code, level) = layouts.find_map(|it| it.0.get(&chord.keysym()))?;
        let held = [
            (chord.ctrl, self.key(key::Control_L)),
            (chord.alt, self.key(key::Alt_L)),
            (chord.shift || level & 1 != 0, self.key(key::Shift_L)),
            (level & 2 != 0, Some(RIGHT_ALT)),
        ];
        held.into_iter()
            .filter(|(is_held, _)| *is_held)
            .map(|(_, code)| code)
            .chain([Some(code)])
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(key_16: [u32; 3]) -> Layout {
        Layout::new(|code, level| match (code, level) {
            (16, _) => key_16.get(level as usize).copied(),
            (29, 0) => Some(key::Control_L),
            (42, 0) => Some(key::Shift_L),
            (RIGHT_ALT, 0) => Some(key::ISO_Level3_Shift),
            _ => None,
        })
    }

    #[test]
    fn a_character_takes_its_modifiers_and_only_a_shortcut_borrows_a_letter() {
        let all = [
            layout([key::q, key::Q, key::at]),
            layout([key::Cyrillic_shorti, key::Cyrillic_SHORTI, key::at]),
        ];
        let keys =
            |layout: &Layout, text| layout.keys_for(Chord::typing(text, false).unwrap()[0], &all);
        assert_eq!(
            [keys(&all[0], "Q"), keys(&all[0], "@")],
            [Some(vec![42, 16]), Some(vec![RIGHT_ALT, 16])]
        );
        assert_eq!([keys(&all[1], "й"), keys(&all[1], "q")], [Some(vec![16]), None]);
        assert_eq!(all[1].keys_for(Chord::parse("ctrl+q").unwrap(), &all), Some(vec![29, 16]));
        let common = Layout::common_to(&all);
        assert_eq!([keys(&common, "q"), keys(&common, "@")], [None, Some(vec![RIGHT_ALT, 16])]);
    }
}
