//! Takes what was typed, or waited for, out of a query.

use crate::store::Reason;

const TYPED: [&str; 6] = ["value", "api_key", "text", "texto", "option", "opcao"];
const AWAITED: [&str; 5] =
    ["text_contains", "text_matches", "element_appears", "element_gone", "window_title_contains"];
const SILENT_KEYS: &str = "ctrl control shift alt enter return tab escape esc backspace delete home \
    end up down left right pageup pagedown page_up page_down f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12";

pub(super) fn for_audit(query: &str) -> String {
    mask(query, is_private)
}

/// A title on disk would outlast the person's decision to hide its app.
pub(super) fn for_disk(query: &str) -> String {
    mask(query, |name, value| name == "title_contains" || is_private(name, value))
}

fn mask(query: &str, is_private: impl Fn(&str, &str) -> bool) -> String {
    let mut masked = form_urlencoded::Serializer::new(String::new());
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        masked.append_pair(&name, if is_private(&plain(&name), &value) { "***" } else { &value });
    }
    masked.finish()
}

/// A name without further layers of encoding, capitals, accents or brackets.
fn plain(name: &str) -> String {
    let mut name = name.to_owned();
    for _ in 0..4 {
        name = form_urlencoded::parse(name.as_bytes()).map(|(decoded, _)| decoded).collect();
    }
    let letters = unicode_normalization::UnicodeNormalization::nfkd(&*name);
    letters
        .filter(|&c| c.is_ascii_alphabetic() || c == '_')
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

fn is_private(name: &str, value: &str) -> bool {
    match name {
        "key" => !prints_nothing(&value.to_lowercase()),
        "reason" => Reason::parse(value).is_none(),
        _ => TYPED.contains(&name) || AWAITED.contains(&name),
    }
}

/// Whether a chord is a named key, or a shortcut such as `ctrl+s`.
fn prints_nothing(chord: &str) -> bool {
    let is_silent = |key| SILENT_KEYS.split(' ').any(|silent| silent == key);
    let mut keys = chord.rsplit(['+', ' ']);
    let last = keys.next().unwrap_or_default();
    let is_shortcut = last.len() == 1 && keys.clone().any(|key| key == "ctrl");
    keys.all(is_silent) && (is_shortcut || is_silent(last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_text_is_masked_however_its_name_is_encoded() {
        for name in
            ["text", "TEXT", "%74ext", "%2574ext", "text[0]", "+value", "opção", "text_matches"]
        {
            let masked = for_audit(&format!("hwnd=7&{name}=secret&{name}=secret"));
            assert!(masked.starts_with("hwnd=7&") && !masked.contains("secret"), "{masked}");
        }
    }

    #[test]
    fn only_what_cannot_be_text_stays_readable() {
        for kept in ["key=Enter", "key=ctrl%2Bs", "key=shift+f5", "reason=ui_timeout", "role=a%0Ab"]
        {
            assert_eq!(for_disk(kept), kept);
        }
        for private in ["key=a", "key=shift%2Ba", "key=secret", "key=secret+tab", "reason=secret"] {
            assert!(for_audit(private).ends_with("=***"), "{private}");
        }
        assert_eq!(for_audit("title_contains=Mail"), "title_contains=Mail");
        assert_eq!(for_disk("title_contains=Mail"), "title_contains=***");
    }
}
