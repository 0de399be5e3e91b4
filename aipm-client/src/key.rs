//! The keys that can be pressed.

use std::fmt;

/// A key. Every `key` option takes one, or a text with modifiers or a count, such as
/// `"ctrl+s"` or `"down*19"`.
///
/// # Example
///
/// ```
/// use aipm_client::{Hwnd, Key, Request, api::SendKeys};
///
/// let request = SendKeys::new(Hwnd(7)).key(Key::PageDown);
/// assert_eq!(request.path_and_query()?, "/ui/send_keys?hwnd=7&key=pagedown");
/// # Ok::<(), aipm_client::Error>(())
/// ```
// Exhaustive, so that a platform that lacks a new key does not compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the name of a key says it all")]
pub enum Key {
    /// The key that types this character.
    Char(char),
    /// F1 to F12.
    Function(u8),
    Enter,
    Tab,
    Escape,
    Backspace,
    Delete,
    Home,
    End,
    Left,
    Up,
    Right,
    Down,
    PageUp,
    PageDown,
    Insert,
    /// The key that opens a context menu.
    Menu,
}

impl Key {
    /// The keys that have names. The first name is the one that is sent.
    #[doc(hidden)]
    pub const NAMED: [(&[&str], Self); 16] = [
        (&["enter", "return"], Self::Enter),
        (&["tab"], Self::Tab),
        (&["escape", "esc"], Self::Escape),
        (&["backspace"], Self::Backspace),
        (&["delete", "del"], Self::Delete),
        (&["space"], Self::Char(' ')),
        (&["home"], Self::Home),
        (&["end"], Self::End),
        (&["left", "arrowleft"], Self::Left),
        (&["up", "arrowup"], Self::Up),
        (&["right", "arrowright"], Self::Right),
        (&["down", "arrowdown"], Self::Down),
        (&["pageup", "pgup"], Self::PageUp),
        (&["pagedown", "pgdn"], Self::PageDown),
        (&["insert", "ins"], Self::Insert),
        (&["menu", "contextmenu", "apps"], Self::Menu),
    ];

    /// The key with this name in lower case, such as `a`, `,`, `comma`, `f5` or `esc`.
    pub fn named(name: &str) -> Option<Self> {
        const SIGNS: [(&str, char); 12] = [
            ("comma", ','),
            ("period", '.'),
            ("slash", '/'),
            ("backslash", '\\'),
            ("semicolon", ';'),
            ("quote", '\''),
            ("backquote", '`'),
            ("bracketleft", '['),
            ("bracketright", ']'),
            ("minus", '-'),
            ("plus", '+'),
            ("equal", '='),
        ];
        if let Ok(single) = name.parse::<char>() {
            return (!single.is_control()).then_some(Self::Char(single));
        }
        if let [b'f', b'1'..=b'9', ..] = name.as_bytes() {
            return name[1..].parse().ok().filter(|&number| number <= 12).map(Self::Function);
        }
        let sign = SIGNS.iter().find(|it| it.0 == name).map(|it| Self::Char(it.1));
        sign.or(Self::NAMED.iter().find(|(names, _)| names.contains(&name)).map(|it| it.1))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (Self::NAMED.iter().find(|(_, key)| key == self), self) {
            (Some((names, _)), _) => f.write_str(names[0]),
            (None, Self::Char(character)) => write!(f, "{character}"),
            (None, Self::Function(number)) => write!(f, "f{number}"),
            (None, unnamed) => write!(f, "{unnamed:?}"),
        }
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_read_back_from_its_name() {
        for key in
            Key::NAMED.map(|(_, key)| key).into_iter().chain([Key::Char('f'), Key::Function(12)])
        {
            assert_eq!(Key::named(&key.to_string()), Some(key));
        }
    }
}
