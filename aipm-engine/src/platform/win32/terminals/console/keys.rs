//! Keys, put into a console's input without the focus.

use std::io;

use windows::Win32::System::Console::{
    CTRL_C_EVENT, ENABLE_LINE_INPUT, ENABLE_PROCESSED_INPUT, GenerateConsoleCtrlEvent,
    INPUT_RECORD, INPUT_RECORD_0, KEY_EVENT, KEY_EVENT_RECORD, KEY_EVENT_RECORD_0,
    LEFT_ALT_PRESSED, LEFT_CTRL_PRESSED, SHIFT_PRESSED, WriteConsoleInputW,
};
use windows::Win32::UI::Input::KeyboardAndMouse::{
    MAPVK_VK_TO_VSC, MapVirtualKeyW, VK_A, VK_BACK, VK_CONTROL, VK_ESCAPE, VK_MENU, VK_RETURN,
    VK_SHIFT, VK_SPACE, VK_TAB, VK_Z,
};

use super::protocol::KeyPress;
use crate::model::Chord;
use crate::platform::win32::desktop::{Stroke, strokes};
use crate::platform::win32::handle::raw;
use crate::platform::win32::terminals::own_console;

const INTERRUPT: u16 = 3;

pub(super) fn of(chord: Chord) -> impl Iterator<Item = KeyPress> {
    let held = [
        (chord.shift, SHIFT_PRESSED),
        (chord.ctrl, LEFT_CTRL_PRESSED),
        (chord.alt, LEFT_ALT_PRESSED),
    ];
    let modifiers = held.into_iter().filter(|it| it.0).map(|it| it.1).sum();
    let downs = strokes(chord, |_| None).into_iter().filter(|(_, is_down)| *is_down);
    downs.filter_map(move |(stroke, _)| {
        let (key, unit) = match stroke {
            Stroke::Unit(unit) => (0, unit),
            Stroke::Key(VK_SHIFT | VK_CONTROL | VK_MENU) => return None,
            // The numbers of these keys are those of their characters.
            Stroke::Key(key @ (VK_RETURN | VK_TAB | VK_ESCAPE | VK_BACK | VK_SPACE)) => {
                (key.0, key.0)
            }
            Stroke::Key(key) if (VK_A.0..=VK_Z.0).contains(&key.0) => {
                (key.0, if chord.ctrl { key.0 & 0x1f } else { key.0 | 0x20 })
            }
            Stroke::Key(key) => (key.0, 0),
        };
        Some(KeyPress { key, unit, modifiers })
    })
}

pub(super) fn press(presses: &[KeyPress]) -> io::Result<()> {
    let keyboard = own_console::keyboard()?;
    let mode = own_console::mode(&keyboard)?;
    let write = |press| {
        let (records, mut written) = ([true, false].map(|is_down| record(press, is_down)), 0);
        // SAFETY: it takes plain values, and a place for a count.
        unsafe { WriteConsoleInputW(raw(&keyboard), &records, &raw mut written) }
    };
    for &press in presses {
        if press.unit != INTERRUPT || !mode.contains(ENABLE_PROCESSED_INPUT) {
            write(press)?;
            continue;
        }
        // Only a real keyboard's Ctrl+C is turned into a signal, and drops a half-typed line.
        // SAFETY: plain values.
        unsafe { GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0) }?;
        if mode.contains(ENABLE_LINE_INPUT) {
            write(KeyPress { key: VK_ESCAPE.0, unit: VK_ESCAPE.0, modifiers: 0 })?;
        }
    }
    Ok(())
}

fn record(KeyPress { key, unit, modifiers }: KeyPress, is_down: bool) -> INPUT_RECORD {
    let event = KEY_EVENT_RECORD {
        bKeyDown: is_down.into(),
        wRepeatCount: 1,
        wVirtualKeyCode: key,
        // SAFETY: plain values.
        wVirtualScanCode: unsafe { MapVirtualKeyW(key.into(), MAPVK_VK_TO_VSC) } as u16,
        uChar: KEY_EVENT_RECORD_0 { UnicodeChar: unit },
        dwControlKeyState: modifiers,
    };
    INPUT_RECORD { EventType: KEY_EVENT as u16, Event: INPUT_RECORD_0 { KeyEvent: event } }
}
