//! The symbols by which X11 and Wayland know keys.

use xkeysym::{Keysym, key};

use crate::model::{Chord, Key};

impl Chord {
    pub(super) fn keysym(self) -> u32 {
        match self.key {
            Key::Char(c) => Keysym::from_char(c).raw(),
            Key::Function(number) => key::F1 + u32::from(number) - 1,
            Key::Enter => key::Return,
            Key::Tab => key::Tab,
            Key::Escape => key::Escape,
            Key::Backspace => key::BackSpace,
            Key::Delete => key::Delete,
            Key::Home => key::Home,
            Key::End => key::End,
            Key::Left => key::Left,
            Key::Up => key::Up,
            Key::Right => key::Right,
            Key::Down => key::Down,
            Key::PageUp => key::Page_Up,
            Key::PageDown => key::Page_Down,
            Key::Insert => key::Insert,
            Key::Menu => key::Menu,
        }
    }
}
