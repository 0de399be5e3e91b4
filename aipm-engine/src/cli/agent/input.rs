//! The words of a command line that stand for more: a window, a named value, and standard input.

use std::convert::Infallible;
use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};

use aipm_client::{Hwnd, MAX_BODY_BYTES, Values, Window};

use super::failure::{Failure, wrong};

pub(super) const STANDARD_INPUT: &str = "-";

pub(super) fn window(word: &str) -> Result<Window, Infallible> {
    let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
    Ok(word
        .parse()
        .ok()
        .filter(|_| is_number)
        .map_or_else(|| Window::titled(word), |id| Hwnd(id).into()))
}

/// Each word is `NAME=VALUE`.
pub(super) fn named_values(words: &[String]) -> Result<Values, Failure> {
    let mut values = Values::new();
    for word in words {
        // The word is not repeated, since it may be a part of a text to type.
        let (name, value) =
            word.split_once('=').ok_or_else(|| wrong("a value needs a name: write NAME=VALUE"))?;
        let value = if value == STANDARD_INPUT { standard_input()? } else { value.to_owned() };
        if values.insert(name.to_owned(), value).is_some() {
            return Err(wrong(format!("`{name}` is given twice")));
        }
    }
    Ok(values)
}

/// All of it, without the line end that `echo` adds.
pub(super) fn standard_input() -> Result<String, Failure> {
    static WAS_READ: AtomicBool = AtomicBool::new(false);
    if WAS_READ.swap(true, Ordering::Relaxed) {
        return Err(wrong("only one argument can come from standard input"));
    }
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| wrong(format!("cannot read standard input: {error}")))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        _ if bytes.len() > MAX_BODY_BYTES => {
            Err(wrong(format!("standard input is over {} KiB", MAX_BODY_BYTES >> 10)))
        }
        (.., true) => Err(wrong("standard input is not UTF-8")),
        (text, ..) => {
            let text = text.strip_suffix('\n').unwrap_or(&text);
            Ok(text.strip_suffix('\r').unwrap_or(text).to_owned())
        }
    }
}
