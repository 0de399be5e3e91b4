//! From text and key names to keysyms.

use aipm_client::{Error, ErrorKind, Result};

/// A key with the modifiers that are held around it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Chord {
    pub(super) keysym: u32,
    pub(super) shift: bool,
    pub(super) ctrl: bool,
    pub(super) alt: bool,
}

const ENTER: u32 = 0xff0d;
const TAB: u32 = 0xff09;
const ESCAPE: u32 = 0xff1b;
const BACKSPACE: u32 = 0xff08;
const SPACE: u32 = 0x20;
const F1: u32 = 0xffbe;
const F12: u32 = F1 + 11;

/// Names, keysym and evdev code.
const NAMED: [(&[&str], u32, u32); 14] = [
    (&["enter", "return"], ENTER, 28),
    (&["tab"], TAB, 15),
    (&["escape", "esc"], ESCAPE, 1),
    (&["backspace"], BACKSPACE, 14),
    (&["delete", "del"], 0xffff, 111),
    (&["space"], SPACE, 57),
    (&["home"], 0xff50, 102),
    (&["end"], 0xff57, 107),
    (&["left", "arrowleft"], 0xff51, 105),
    (&["up", "arrowup"], 0xff52, 103),
    (&["right", "arrowright"], 0xff53, 106),
    (&["down", "arrowdown"], 0xff54, 108),
    (&["pageup", "pgup"], 0xff55, 104),
    (&["pagedown", "pgdn"], 0xff56, 109),
];

impl Chord {
    pub(crate) const SELECT_ALL: Self = Self { ctrl: true, ..Self::plain(b'a' as u32) };
    pub(crate) const BACKSPACE: Self = Self::plain(BACKSPACE);

    const fn plain(keysym: u32) -> Self {
        Self { keysym, shift: false, ctrl: false, alt: false }
    }

    /// Reads a key such as `enter` or `ctrl+shift+s`.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let text = text.to_lowercase().replace([' ', '_'], "");
        let mut parts = text.split('+');
        let key = parts.next_back().unwrap_or_default();
        let mut chord = Self::plain(keysym_named(key).ok_or_else(unknown_key)?);
        for modifier in parts {
            match modifier {
                "ctrl" | "control" => chord.ctrl = true,
                "shift" => chord.shift = true,
                "alt" => chord.alt = true,
                "super" | "win" | "meta" | "cmd" => return Err(desktops_own()),
                _ => return Err(unknown_key()),
            }
        }
        let leaves_the_app = chord.ctrl || matches!(chord.keysym, TAB | ESCAPE | SPACE | F1..=F12);
        if chord.alt && leaves_the_app { Err(desktops_own()) } else { Ok(chord) }
    }

    /// The keys that type this text. `soft_breaks` makes a line break shift+enter, which chat
    /// boxes do not take as "send".
    pub(crate) fn typing(text: &str, soft_breaks: bool) -> Result<Vec<Self>> {
        let chord = |c: char| match c {
            '\n' => Ok(Self { shift: soft_breaks, ..Self::plain(ENTER) }),
            '\t' => Ok(Self::plain(TAB)),
            _ if c.is_control() => {
                Err(Error::new(ErrorKind::InvalidParams, "the text holds a control character")
                    .with_next_action("Leave it out, and press keys with `key`."))
            }
            ..='\u{ff}' => Ok(Self::plain(c.into())),
            _ => Ok(Self::plain(0x0100_0000 | u32::from(c))),
        };
        text.replace("\r\n", "\n").chars().map(chord).collect()
    }

    /// Where the key is on every keyboard, unless that depends on the layout.
    #[cfg(target_os = "linux")]
    pub(super) fn evdev_code(self) -> Option<u32> {
        match self.keysym.checked_sub(F1) {
            Some(number @ 0..10) => Some(59 + number),
            Some(number @ 10..12) => Some(77 + number),
            _ => NAMED.iter().find(|(_, keysym, _)| *keysym == self.keysym).map(|&(.., code)| code),
        }
    }
}

fn keysym_named(name: &str) -> Option<u32> {
    match name.as_bytes() {
        [single] if single.is_ascii_alphanumeric() => Some((*single).into()),
        [b'f', b'1'..=b'9', ..] => {
            name[1..].parse().ok().filter(|&n: &u32| n <= 12).map(|n| F1 + n - 1)
        }
        _ => NAMED.iter().find(|(names, ..)| names.contains(&name)).map(|&(_, keysym, _)| keysym),
    }
}

fn unknown_key() -> Error {
    let names: Vec<_> = NAMED.iter().map(|(names, ..)| names[0]).collect();
    Error::new(ErrorKind::InvalidParams, "`key` is not a known key").with_next_action(format!(
        "Use a letter, a digit, f1 to f12 or one of {}, after any of ctrl+, shift+ and alt+.",
        names.join(", ")
    ))
}

fn desktops_own() -> Error {
    Error::new(
        ErrorKind::InvalidParams,
        "the desktop takes that chord for itself, so it would not reach the app",
    )
    .with_next_action("Use the app's menu through ui_act, or focus_window to change windows.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_loosely() {
        assert_eq!(Chord::parse("Control + A").unwrap(), Chord::SELECT_ALL);
        assert_eq!(Chord::parse("F12").unwrap().keysym, F12);
        assert_eq!(
            Chord::parse("shift+Page_Down").unwrap(),
            Chord { shift: true, ..Chord::plain(0xff56) }
        );
    }

    #[test]
    fn unknown_keys_and_the_desktops_own_are_refused() {
        for key in ["", "f0", "f13", "ctrl+", "é", "hyper+a"] {
            assert!(Chord::parse(key).unwrap_err().message().contains("not a known key"), "{key}");
        }
        for key in ["super+l", "ctrl+alt+t", "alt+tab", "alt+shift+tab", "alt+f4"] {
            assert!(Chord::parse(key).unwrap_err().message().contains("desktop takes"), "{key}");
        }
    }

    #[test]
    fn text_is_literal() {
        assert_eq!(Chord::typing("{ENTER}", false).unwrap().len(), 7);
        let keysyms: Vec<_> =
            Chord::typing("ë日\r\n", false).unwrap().iter().map(|it| it.keysym).collect();
        assert_eq!(keysyms, [0xeb, 0x0100_65e5, ENTER]);
        assert!(Chord::typing("\u{1b}[A", false).is_err());
    }
}
