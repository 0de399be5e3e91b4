//! A range of a spreadsheet's cells, in view or not.

use std::ops::RangeInclusive;
use std::sync::Arc;

use aipm_client::{Error, ErrorKind, Result};

use super::finding::with_texts;
use crate::model::{CellPlace, Element, Tree, cell_place};
use crate::platform::{Scope, Snapshot};
use crate::ui::window::AccessibleWindow;

const MAX_CELLS: u64 = 2000;

#[derive(Debug, PartialEq)]
pub(crate) struct CellRange {
    rows: RangeInclusive<u32>,
    columns: RangeInclusive<u32>,
}

impl CellRange {
    /// Reads `A1:C20`, or one cell's address.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let text = text.to_ascii_uppercase().replace(['$', ' '], "");
        let (from, to) = text.split_once(':').unwrap_or((&text, &text));
        let Some((from, to)) = cell_place(from).zip(cell_place(to)) else {
            let message = "`range` must name cells of the sheet that is shown, as A1:C20 does";
            return Err(Error::new(ErrorKind::InvalidParams, message));
        };
        let count = u64::from(from.0.abs_diff(to.0) + 1) * u64::from(from.1.abs_diff(to.1) + 1);
        if count > MAX_CELLS {
            let message = format!("`range` has {count} cells, and one call reads {MAX_CELLS}");
            return Err(Error::new(ErrorKind::LimitReached, message));
        }
        let span = |a: u32, b: u32| a.min(b)..=a.max(b);
        Ok(Self { rows: span(from.0, to.0), columns: span(from.1, to.1) })
    }

    fn places(&self) -> impl Iterator<Item = CellPlace> {
        self.rows.clone().flat_map(|row| self.columns.clone().map(move |column| (row, column)))
    }

    pub(crate) fn holds(&self, element: &Element) -> bool {
        let is_in = |(row, column)| self.rows.contains(&row) && self.columns.contains(&column);
        element.traits.sheet_cell && element.cell.is_some_and(is_in)
    }

    /// A line for each row up to the last that has anything, with tabs between its cells.
    pub(crate) fn lines(&self, tree: &Tree) -> Vec<String> {
        let mut cells: Vec<_> = tree.elements().filter(|it| self.holds(it)).collect();
        cells.sort_by_key(|it| it.cell);
        let line = |row: &[&Element]| {
            let texts: Vec<_> = row.iter().map(|it| it.text.as_str()).collect();
            texts.join("\t").trim_end().to_owned()
        };
        let mut lines: Vec<_> = cells.chunks(self.columns.clone().count()).map(line).collect();
        while lines.pop_if(|line| line.is_empty()).is_some() {}
        lines
    }
}

/// The window with all these cells and their texts, and without the sheet's other cells.
pub(crate) async fn snapshot_of_range(
    window: &AccessibleWindow,
    range: &CellRange,
) -> Result<Arc<Snapshot>> {
    let no_sheet = || {
        Error::new(ErrorKind::InvalidParams, "`range` needs a spreadsheet, and none is shown")
            .with_next_action("Call again without `range`.")
    };
    let shown = &window.snapshot(Scope::Window).await?.tree;
    let cell = shown.elements().find(|element| element.traits.sheet_cell);
    let sheet = cell.and_then(|cell| cell.parent).ok_or_else(no_sheet)?;

    let (mut tree, mut parent) = (Tree::default(), None);
    let mut holders: Vec<_> = shown.path(sheet).collect();
    while let Some(id) = holders.pop() {
        parent = Some(tree.push(Element { parent, children: Vec::new(), ..shown[id].clone() }));
    }
    for place in range.places() {
        let cell = match shown[sheet].children.iter().find(|&&id| shown[id].cell == Some(place)) {
            Some(&id) => shown[id].clone(),
            None => window.app.sheet_cell(&shown[sheet].node, place).ok_or_else(no_sheet)?,
        };
        tree.push(Element { parent, children: Vec::new(), ..cell });
    }
    with_texts(window, Arc::new(Snapshot { tree, ..Snapshot::default() })).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_read_as_people_write_it() {
        for text in ["B2:C20", "b2 : c20", "$B$2:$C$20", "C20:B2", "B20:C2"] {
            assert_eq!(CellRange::parse(text).unwrap(), CellRange { rows: 1..=19, columns: 1..=2 });
        }
        assert_eq!(CellRange::parse("B2").unwrap().places().count(), 1);
        for text in ["B", "B:C", "Sheet2.A1:B2", "A1:B2:C3", "A0"] {
            assert_eq!(CellRange::parse(text).unwrap_err().kind(), ErrorKind::InvalidParams);
        }
        assert_eq!(CellRange::parse("A1:XFD1048576").unwrap_err().kind(), ErrorKind::LimitReached);
    }
}
