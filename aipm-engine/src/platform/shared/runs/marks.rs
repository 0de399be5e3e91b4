//! What a terminal shows only by colour: a menu's highlighted row, and a shell's dim suggestion.

use std::collections::BTreeMap;

use alacritty_terminal::grid::{Dimensions, Grid};
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{Color, NamedColor};

pub(in crate::platform) const SUGGESTED: &str = "[suggested: ";

/// What to write before some of a row's columns.
pub(super) type Marks = BTreeMap<usize, &'static str>;

/// Puts `«` and `»` around words whose background is neither that above them nor that below.
pub(super) fn highlights(grid: &Grid<Cell>, row: Line) -> Marks {
    let background = |row: Line, column: usize| {
        let cell = &grid[row][Column(column)];
        if cell.flags.contains(Flags::INVERSE) { cell.fg } else { cell.bg }
    };
    let columns = Vec::from_iter(0..grid.columns());
    let neighbours = [row - 1, row + 1];
    let neighbours =
        neighbours.iter().filter(|&&it| (Line(0)..=grid.bottommost_line()).contains(&it));
    let mut marks = Marks::new();
    for band in columns.chunk_by(|&a, &b| background(row, a) == background(row, b)) {
        let own = background(row, band[0]);
        let is_on_own =
            |&&other: &&Line| band.iter().any(|&column| background(other, column) == own);
        // A box has one colour over several rows. Reversed text is no box.
        let stands_out = own != Color::Named(NamedColor::Background)
            && (neighbours.clone().all(|other| !is_on_own(&other))
                || grid[row][Column(band[0])].flags.contains(Flags::INVERSE));
        let mut words = band.iter().filter(|&&column| grid[row][Column(column)].c != ' ');
        let has_words = band.iter().any(|&column| grid[row][Column(column)].c.is_alphanumeric());
        if let Some(&first) = words.next().filter(|_| stands_out && has_words) {
            let start = if marks.contains_key(&first) { "»«" } else { "«" };
            marks.extend([(first, start), (words.next_back().unwrap_or(&first) + 1, "»")]);
        }
    }
    marks
}

/// Marks grey text that runs on from the cursor, which a shell offers and nobody has typed.
pub(super) fn suggestion(grid: &Grid<Cell>, row: Line) -> Marks {
    let cursor = grid.cursor.point;
    let is_text = |column: usize| grid[row][Column(column)].c != ' ';
    let grey = (cursor.column.0..grid.columns()).take_while(|&it| is_grey(&grid[row][Column(it)]));
    let follows_typing =
        cursor.column.0.checked_sub(1).is_some_and(|it| !is_grey(&grid[row][Column(it)]));
    match grey.filter(|&column| is_text(column)).last() {
        Some(last) if row == cursor.line && follows_typing => {
            Marks::from([(cursor.column.0, SUGGESTED), (last + 1, "]")])
        }
        _ => Marks::new(),
    }
}

fn is_grey(cell: &Cell) -> bool {
    cell.flags.contains(Flags::DIM)
        || match cell.fg {
            Color::Named(NamedColor::BrightBlack) | Color::Indexed(8 | 236..=248) => true,
            Color::Spec(rgb) => rgb.r == rgb.g && rgb.g == rgb.b && (0x30..0xb0).contains(&rgb.r),
            _ => false,
        }
}
