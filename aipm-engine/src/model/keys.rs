//! Keys, from their names and from text.

use aipm_client::{Error, ErrorKind, Key, Remedy, Result};

/// A key with the modifiers that are held around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Chord {
    pub(crate) key: Key,
    pub(crate) shift: bool,
    pub(crate) ctrl: bool,
    pub(crate) alt: bool,
}

/// A chord, and how often it is pressed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Keystrokes {
    pub(crate) chord: Chord,
    count: usize,
}

impl Keystrokes {
    const MAX_COUNT: usize = 500;
    pub(crate) const ENTER: Self = Self { chord: Chord::ENTER, count: 1 };

    /// Reads a key such as `ctrl+s` or `down*19`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let is_count = |(key, count): &(&str, &str)| {
            !key.is_empty() && !count.is_empty() && count.trim().bytes().all(|b| b.is_ascii_digit())
        };
        let (key, count) = text.trim_end().rsplit_once('*').filter(is_count).unwrap_or((text, "1"));
        let count = count.trim().parse().ok().filter(|it| (1..=Self::MAX_COUNT).contains(it));
        let count = count.ok_or_else(|| {
            let message = format!("the count in `key` must be from 1 to {}", Self::MAX_COUNT);
            Error::new(ErrorKind::InvalidParams, message)
        })?;
        Ok(Self { chord: Chord::parse(key)?, count })
    }

    pub(crate) fn chords(self) -> Vec<Chord> {
        vec![self.chord; self.count]
    }
}

impl Chord {
    pub(crate) const SELECT_ALL: Self = Self { ctrl: true, ..Self::plain(Key::Char('a')) };
    pub(crate) const COPY: Self = Self { ctrl: true, ..Self::plain(Key::Char('c')) };
    pub(crate) const PASTE: Self = Self { ctrl: true, ..Self::plain(Key::Char('v')) };
    pub(crate) const PASTE_IN_TERMINAL: Self = Self { shift: true, ..Self::PASTE };
    pub(crate) const TAB: Self = Self::plain(Key::Tab);
    pub(crate) const SPACE: Self = Self::plain(Key::Char(' '));
    pub(crate) const OPEN_LIST: Self = Self { alt: true, ..Self::DOWN };
    pub(crate) const BACKSPACE: Self = Self::plain(Key::Backspace);
    pub(crate) const DELETE: Self = Self::plain(Key::Delete);
    pub(crate) const ENTER: Self = Self::plain(Key::Enter);
    pub(crate) const ESCAPE: Self = Self::plain(Key::Escape);
    pub(crate) const LEFT: Self = Self::plain(Key::Left);
    pub(crate) const SELECT_LEFT: Self = Self { shift: true, ..Self::LEFT };
    pub(crate) const RIGHT: Self = Self::plain(Key::Right);
    pub(crate) const UP: Self = Self::plain(Key::Up);
    pub(crate) const DOWN: Self = Self::plain(Key::Down);

    const fn plain(key: Key) -> Self {
        Self { key, shift: false, ctrl: false, alt: false }
    }

    /// Reads a key such as `enter` or `ctrl+shift+s`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let text = text.to_lowercase().replace(' ', "");
        // The last character belongs to the key, even if it is a plus.
        let last = text.char_indices().next_back().map_or(0, |(at, _)| at);
        let (modifiers, key) = text.split_at(text[..last].rfind('+').map_or(0, |at| at + 1));
        let key = Key::named(key).or_else(|| Key::named(&key.replace('_', "")));
        let mut chord = Self::plain(key.ok_or_else(unknown_key)?);
        for modifier in modifiers.split_terminator('+') {
            match modifier {
                "ctrl" | "control" => chord.ctrl = true,
                "shift" => chord.shift = true,
                "alt" => chord.alt = true,
                "super" | "win" | "meta" | "cmd" => return Err(reserved_by_desktop()),
                _ => return Err(unknown_key()),
            }
        }
        // These never reach a desktop: they switch consoles, or end the session.
        let is_for_system = matches!(chord.key, Key::Function(_) | Key::Backspace | Key::Delete);
        if chord.ctrl && chord.alt && is_for_system {
            Err(reserved_by_desktop())
        } else {
            Ok(chord)
        }
    }

    /// Whether desktops commonly keep it for themselves. This stands in where one cannot be asked.
    pub(crate) fn is_commonly_reserved(self) -> bool {
        self.alt
            && (self.ctrl
                || matches!(self.key, Key::Tab | Key::Escape | Key::Char(' ') | Key::Function(_)))
    }

    /// The keys that type this text. `soft_breaks` makes a line break shift+enter, which chat
    /// boxes do not take as "send".
    pub(crate) fn typing(text: &str, soft_breaks: bool) -> Result<Vec<Self>> {
        let chord = |c: char| match c {
            '\n' => Ok(Self { shift: soft_breaks, ..Self::plain(Key::Enter) }),
            '\t' => Ok(Self::plain(Key::Tab)),
            _ if c.is_control() => {
                Err(Error::new(ErrorKind::InvalidParams, "the text holds a control character")
                    .with_next_action("Leave it out, and press keys with `key`."))
            }
            _ => Ok(Self::plain(Key::Char(c))),
        };
        text.replace("\r\n", "\n").chars().map(chord).collect()
    }

    /// The character that it types, unless it is a named key or a shortcut.
    pub(crate) fn character(self) -> Option<char> {
        match self {
            Self { key: Key::Char(c), shift: false, ctrl: false, alt: false } => Some(c),
            _ => None,
        }
    }

    /// Whether it is a named key or a shortcut, and so can be no part of a typed text.
    pub(crate) fn prints_nothing(self) -> bool {
        self.ctrl || !matches!(self.key, Key::Char(_))
    }
}

fn unknown_key() -> Error {
    let names: Vec<_> = Key::NAMED.iter().map(|(names, ..)| names[0]).collect();
    Error::new(ErrorKind::InvalidParams, "`key` is not a known key").with_next_action(format!(
        "Use one character, f1 to f12 or one of {}, after any of ctrl+, shift+ and alt+. A count \
         may follow, as in down*3.",
        names.join(", ")
    ))
}

pub(crate) fn reserved_by_desktop() -> Error {
    let message = "the desktop takes that chord for itself, so it would not reach the app";
    Error::new(ErrorKind::InvalidParams, message)
        .with_remedy(Remedy::Act, "Use the app's menu. To change windows, focus the other one.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_loosely() {
        assert_eq!(Chord::parse("Control + A").unwrap(), Chord::SELECT_ALL);
        assert_eq!(Chord::parse("F12").unwrap().key, Key::Function(12));
        assert_eq!(
            Chord::parse("shift+Page_Down").unwrap(),
            Chord { shift: true, ..Chord::plain(Key::PageDown) }
        );
    }

    #[test]
    fn unknown_keys_and_the_desktops_own_are_refused() {
        for key in ["", "f0", "f13", "ctrl+", "\u{1b}", "hyper+a", "++"] {
            assert!(Chord::parse(key).unwrap_err().message().contains("not a known key"), "{key}");
        }
        for key in ["super+l", "ctrl+alt+f2", "ctrl+alt+delete"] {
            assert!(Chord::parse(key).unwrap_err().message().contains("desktop takes"), "{key}");
        }
    }

    #[test]
    fn punctuation_is_a_key_and_any_key_takes_a_count() {
        let ctrl = |c| Chord { ctrl: true, ..Chord::plain(Key::Char(c)) };
        for (text, chord, count) in [
            ("ctrl+,", ctrl(','), 1),
            ("ctrl+Comma", ctrl(','), 1),
            ("ctrl++", ctrl('+'), 1),
            ("ctrl+_", ctrl('_'), 1),
            ("ctrl+*", ctrl('*'), 1),
            ("ctrl+**2", ctrl('*'), 2),
            ("+", Chord::plain(Key::Char('+')), 1),
            ("Down * 19", Chord::DOWN, 19),
            ("Context_Menu", Chord::plain(Key::Menu), 1),
        ] {
            assert_eq!(Keystrokes::parse(text).unwrap(), Keystrokes { chord, count }, "{text}");
        }
        for text in ["down*0", "down*501", "down*99999999999999999999999"] {
            assert!(Keystrokes::parse(text).unwrap_err().message().contains("count"), "{text}");
        }
    }

    #[test]
    fn text_is_literal() {
        assert_eq!(Chord::typing("{ENTER}", false).unwrap().len(), 7);
        let keys: Vec<_> =
            Chord::typing("ë日\r\n", false).unwrap().iter().map(|it| it.key).collect();
        assert_eq!(keys, [Key::Char('ë'), Key::Char('日'), Key::Enter]);
        assert!(Chord::typing("\u{1b}[A", false).is_err());
    }
}
