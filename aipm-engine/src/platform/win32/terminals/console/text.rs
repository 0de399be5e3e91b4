//! The lines in the buffer of the console that this process is on.

use std::fs::File;
use std::io;
use std::ops::RangeInclusive;

use windows::Win32::System::Console::{
    CHAR_INFO, COMMON_LVB_TRAILING_BYTE, COORD, ReadConsoleOutputW, SMALL_RECT,
};

use crate::platform::win32::handle::raw;
use crate::platform::win32::terminals::own_console;
use crate::platform::{Job, Transcript};

/// The screen is where the cursor is, wherever the person has scrolled to.
pub(super) fn transcript(job: Job) -> io::Result<Transcript> {
    let screen = own_console::screen()?;
    let layout = own_console::layout(&screen)?;
    let (size, view, cursor) = (layout.dwSize, layout.srWindow, layout.dwCursorPosition.Y);
    let height = view.Bottom - view.Top + 1;
    let is_cursor_in_view = (view.Top..=view.Bottom).contains(&cursor);
    let top = if is_cursor_in_view { view.Top } else { (cursor - height + 1).max(0) };
    let rows = rows(&screen, size.X, 0..=(top + height).min(size.Y) - 1)?;
    // A full-screen program's buffer has no history, and its rows are no lines.
    let has_history = size.Y > height;
    Ok(Transcript {
        hides_covers: true,
        has_dropped: cursor == size.Y - 1,
        job: Some(job),
        ..join(&rows, top.unsigned_abs().into(), has_history)
    })
}

pub(super) fn before_cursor() -> io::Result<String> {
    let screen = own_console::screen()?;
    let COORD { X: column, Y: row } = own_console::layout(&screen)?.dwCursorPosition;
    Ok(if column == 0 { String::new() } else { rows(&screen, column, row..=row)?.concat() })
}

/// In one call, so that nothing scrolls between two of them.
fn rows(screen: &File, width: i16, rows: RangeInclusive<i16>) -> io::Result<Vec<String>> {
    let mut area =
        SMALL_RECT { Left: 0, Top: *rows.start(), Right: width - 1, Bottom: *rows.end() };
    let (size, width) =
        (COORD { X: width, Y: area.Bottom - area.Top + 1 }, usize::from(width.unsigned_abs()));
    let mut cells = vec![CHAR_INFO::default(); width * usize::from(size.Y.unsigned_abs())];
    // SAFETY: `cells` has that size.
    unsafe {
        ReadConsoleOutputW(raw(screen), cells.as_mut_ptr(), size, COORD::default(), &raw mut area)
    }?;
    let text = |row: &[CHAR_INFO]| {
        // A wide character is in both of its cells.
        let cells = row.iter().filter(|it| it.Attributes & COMMON_LVB_TRAILING_BYTE.0 == 0);
        // SAFETY: the call for Unicode filled this member.
        let units = cells.map(|it| unsafe { it.Char.UnicodeChar });
        let chars = char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER));
        chars.map(|c| if c.is_control() { ' ' } else { c }).collect()
    };
    Ok(cells.chunks(width.max(1)).map(text).collect())
}

/// A console does not tell which rows were wrapped. One that is full is taken to go on, and so is
/// one that lacks only a space before the next word.
fn join(rows: &[String], first_in_view: usize, wraps: bool) -> Transcript {
    let (mut text, mut line) = (Transcript::default(), String::new());
    for (at, row) in rows.iter().enumerate() {
        if at == first_in_view {
            text.screen = text.lines.len();
        }
        line += row;
        let goes_on = rows.get(at + 1).is_some_and(|next| match row.strip_suffix(' ') {
            None => !next.trim().is_empty(),
            Some(rest) => !rest.ends_with(' ') && !next.starts_with(' '),
        });
        if !(wraps && goes_on) {
            text.lines.push(std::mem::take(&mut line).trim_end().to_owned());
        }
    }
    while text.lines.len() > text.screen && text.lines.pop_if(|it| it.is_empty()).is_some() {}
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_rows_are_one_line() {
        let rows = ["ab    ", "a long", "er    ", "split ", "here  ", "filled", "      ", "      "];
        let text = join(&rows.map(str::to_owned), 4, true);
        assert_eq!(text.lines, ["ab", "a longer", "split here", "filled"]);
        assert_eq!(text.shown(), ["split here", "filled"]);
        assert_eq!(join(&rows.map(str::to_owned), 0, false).lines.len(), 6);
    }
}
