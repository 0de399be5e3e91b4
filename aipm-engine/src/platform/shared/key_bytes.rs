//! The bytes that a terminal sends for keys.

use aipm_client::{Error, ErrorKind, Remedy, Result};

use crate::model::{Chord, Key};

/// `application_keys` is the mode in which full-screen programs want their arrows.
pub(crate) fn encode(keys: &[Chord], application_keys: bool) -> Result<String> {
    keys.iter().map(|&chord| one(chord, application_keys).ok_or_else(no_bytes)).collect()
}

/// Marks text as pasted, for a program that has asked for that.
pub(crate) fn bracketed(bytes: &str) -> String {
    format!("\x1b[200~{bytes}\x1b[201~")
}

fn one(Chord { key, shift, ctrl, alt }: Chord, application_keys: bool) -> Option<String> {
    let modifiers = 1 + u8::from(shift) + 2 * u8::from(alt) + 4 * u8::from(ctrl);
    let lettered = |letter: char, is_application: bool| match modifiers {
        1 if is_application => format!("\x1bO{letter}"),
        1 => format!("\x1b[{letter}"),
        _ => format!("\x1b[1;{modifiers}{letter}"),
    };
    let numbered = |number: u8| match modifiers {
        1 => format!("\x1b[{number}~"),
        _ => format!("\x1b[{number};{modifiers}~"),
    };
    let plain = |c: char| format!("{}{c}", if alt { "\x1b" } else { "" });
    Some(match key {
        // These belong to the terminal's own window, as ctrl+shift+c does.
        Key::Char(_) if ctrl && shift => return None,
        Key::Char(c @ ('a'..='z' | ' ' | '@' | '['..='_')) if ctrl => {
            plain(char::from(c as u8 & 0x1f))
        }
        Key::Char(c) if shift && c.is_ascii_lowercase() => plain(c.to_ascii_uppercase()),
        Key::Tab if shift => "\x1b[Z".into(),
        Key::Char(_) | Key::Enter | Key::Tab | Key::Escape | Key::Backspace if ctrl || shift => {
            return None;
        }
        Key::Char(c) => plain(c),
        Key::Enter => plain('\r'),
        Key::Tab => plain('\t'),
        Key::Escape => plain('\x1b'),
        Key::Backspace => plain('\x7f'),
        Key::Up => lettered('A', application_keys),
        Key::Down => lettered('B', application_keys),
        Key::Right => lettered('C', application_keys),
        Key::Left => lettered('D', application_keys),
        Key::Home => lettered('H', application_keys),
        Key::End => lettered('F', application_keys),
        Key::Insert => numbered(2),
        Key::Menu => numbered(29),
        Key::Delete => numbered(3),
        Key::PageUp => numbered(5),
        Key::PageDown => numbered(6),
        Key::Function(n @ 1..=4) => lettered(char::from(b'O' + n), true),
        Key::Function(n) => numbered(*[15, 17, 18, 19, 20, 21, 23, 24].get(usize::from(n) - 5)?),
    })
}

fn no_bytes() -> Error {
    Error::new(ErrorKind::InvalidParams, "a terminal does not pass that key to its program")
        .with_remedy(Remedy::Focus, "For a shortcut of the window itself, bring the window to the front. Then send the key alone.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_sent_as_xterm_sends_them() {
        let bytes = |name, mode| encode(&[Chord::parse(name).unwrap()], mode).ok();
        for (name, expected) in [
            ("ctrl+c", "\x03"),
            ("ctrl+]", "\x1d"),
            ("insert", "\x1b[2~"),
            ("alt+b", "\x1bb"),
            ("shift+g", "G"),
            ("up", "\x1b[A"),
            ("ctrl+left", "\x1b[1;5D"),
            ("f1", "\x1bOP"),
            ("f12", "\x1b[24~"),
        ] {
            assert_eq!(bytes(name, false).as_deref(), Some(expected), "{name}");
        }
        assert_eq!(bytes("up", true).as_deref(), Some("\x1bOA"));
        assert_eq!(bytes("ctrl+shift+c", false), None);
    }
}
