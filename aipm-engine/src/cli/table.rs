//! Aligned columns for a terminal.

/// Rows of cells. An agent writes some of them, so they cannot move the cursor or start a line.
#[derive(Default)]
pub(super) struct Table(Vec<Vec<String>>);

impl Table {
    pub(super) fn row<const N: usize>(&mut self, cells: [&str; N]) -> &mut Self {
        self.0.push(cells.map(|cell| cell.replace(char::is_control, "\u{fffd}")).into());
        self
    }

    pub(super) fn render(&self) -> String {
        let columns = self.0.iter().map(Vec::len).max().unwrap_or(0);
        let width = |i| {
            self.0.iter().filter_map(|row| row.get(i)).map(|c: &String| c.chars().count()).max()
        };
        let widths: Vec<_> = (0..columns).filter_map(width).collect();
        let line = |row: &Vec<String>| {
            let cells: String =
                row.iter().zip(&widths).map(|(cell, &w)| format!("{cell:w$}  ")).collect();
            cells.trim_end().to_owned() + "\n"
        };
        self.0.iter().map(line).collect()
    }
}
