//! Masks every value of a query that is not declared safe to keep.

use crate::model::Keystrokes;
use crate::store::Reason;

/// These name a control, a program, a path or a record, and are never typed or read from a screen.
const NAMES: &str = "action agent allowed app direction element_name element_role file_exists \
    file_stable format intencao job kind modifiers name name_contains observe_format para path \
    process_ended process_started q range role save_as since subject task type";
/// These are kept while they hold a number or a switch.
const NUMBERS: &str = "after_seq command_ended confirm context depth duration_s element_index \
    event_after_seq exact for from_index from_x from_y h hold_ms hwnd in_order include_headless limit \
    main max_chars max_nodes ms note_after_seq observe offset ok output_idle page_loaded pid_ended root \
    screenshots_avoided steps success tail_lines timeout to_index to_x to_y tokens_estimated \
    value_chars w window_closed x y";
const TITLE: &str = "title_contains";
const MASK: &str = "***";

pub(crate) fn for_memory(query: &str) -> String {
    mask(query, |name, value| name == TITLE || is_safe(name, value))
}

/// A title on disk would outlast the person's decision to hide its app.
pub(crate) fn for_disk(query: &str) -> String {
    mask(query, is_safe)
}

fn mask(query: &str, is_safe: impl Fn(&str, &str) -> bool) -> String {
    let mut masked = form_urlencoded::Serializer::new(String::new());
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        // After an `&` that was not encoded, the rest of a typed text passes for a name.
        let is_name =
            !value.is_empty() && name.bytes().all(|b| b.is_ascii_lowercase() || b == b'_');
        match is_safe(&name, &value) {
            true => masked.append_pair(&name, &value),
            false => masked.append_pair(if is_name { &name } else { MASK }, MASK),
        };
    }
    masked.finish()
}

fn is_safe(name: &str, value: &str) -> bool {
    let is_in = |names: &str| names.split(' ').any(|it| it == name);
    match name {
        // A `+` that was not encoded arrives as a space.
        "key" => {
            Keystrokes::parse(&value.replace(' ', "+")).is_ok_and(|it| it.chord.prints_nothing())
        }
        "reason" => Reason::parse(value).is_some(),
        _ if is_in(NUMBERS) => {
            value.parse::<f64>().is_ok() || ["true", "false", "now"].contains(&value)
        }
        _ => is_in(NAMES),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_not_declared_safe_is_masked() {
        for name in ["text", "TEXT", "%74ext", "%2574ext", "text[0]", "+value", "opção", "txt", "x"]
        {
            let masked = for_memory(&format!("hwnd=7&{name}=secret&{name}=secret"));
            assert!(masked.starts_with("hwnd=7&") && !masked.contains("secret"), "{masked}");
        }
        assert_eq!(for_disk("txt=secret&secret&my+secret=1"), "txt=***&***=***&***=***");
    }

    #[test]
    fn only_what_cannot_be_text_stays_readable() {
        for kept in ["key=Enter", "key=ctrl%2Bs", "key=shift+f5", "reason=ui_timeout", "role=a%0Ab"]
        {
            assert_eq!(for_disk(kept), kept);
        }
        for private in ["key=a", "key=shift%2Ba", "key=secret", "key=secret+tab", "reason=secret"] {
            assert!(for_memory(private).ends_with("=***"), "{private}");
        }
        assert_eq!(for_memory("title_contains=Mail"), "title_contains=Mail");
        assert_eq!(for_disk("title_contains=Mail"), "title_contains=***");
    }
}
