//! Tables whose cells are their direct children: where each cell is, and which are in view.

use std::collections::BTreeSet;

use aipm_client::Result;
use atspi::{Role, State};

use super::peer::{Peer, optional};
use super::protocol::{ACCESSIBLE, Accessible, COMPONENT, TABLE, TEXT, referred_to, sheet_cell};
use crate::model::{CellPlace, DrawnRows, NodeId, Tree, cell_address, cell_place};
use crate::util::pipelined;

/// Of a table with more cells than this, only the rows in view are read.
const MAX_CELLS: i32 = 5000;
const MAX_ROWS_IN_VIEW: u32 = 200;
const MAX_COLUMNS_IN_VIEW: u32 = 64;
const WINDOW_COORDINATES: u32 = 1;

pub(super) struct Cells {
    pub(super) cells: Vec<(NodeId, CellPlace)>,
    pub(super) is_whole: bool,
    /// Of a list that is not whole. A sheet's rows are mostly empty.
    pub(super) drawn_rows: Option<DrawnRows>,
}

pub(super) async fn cells(peer: &Peer, table: &NodeId) -> Result<Cells> {
    let size = async |name| {
        let size = peer.property::<i32>(table, TABLE, name).await?;
        Ok::<_, aipm_client::Error>(size.unwrap_or(0).max(0).unsigned_abs())
    };
    let (count, rows, columns) =
        tokio::try_join!(peer.child_count(table), size("NRows"), size("NColumns"))?;
    if count > MAX_CELLS {
        let is_sheet = columns > 1000;
        let cells = cells_in_view(peer, table, (rows, columns), is_sheet).await?;
        // Row 0 has the headers.
        let drawn =
            BTreeSet::from_iter(cells.iter().map(|(_, (row, _))| *row).filter(|&row| row > 0));
        let drawn =
            DrawnRows { count: drawn.len(), last: drawn.last().copied(), total: Some(rows) };
        return Ok(Cells { cells, is_whole: false, drawn_rows: (!is_sheet).then_some(drawn) });
    }
    let children = peer.counted_children(table, count).await?;
    // Qt adds a column of row headers, which it does not count.
    let has_row_headers = children.len() as u64 == (u64::from(rows) + 1) * (u64::from(columns) + 1);
    let width = (columns + u32::from(has_row_headers)).max(1);
    let cells = children.into_iter().zip(0..).map(|(cell, at)| (cell, (at / width, at % width)));
    Ok(Cells { cells: cells.collect(), is_whole: true, drawn_rows: None })
}

/// The cell in `tree` that `cell` is another handle on.
pub(super) async fn same_cell(
    peer: &Peer,
    tree: &Tree,
    table: &NodeId,
    cell: &NodeId,
) -> Result<Option<NodeId>> {
    let Some(id) = tree.position(table).filter(|_| peer.quirks().remakes_cells) else {
        return Ok(None);
    };
    let (at, columns) =
        tokio::join!(peer.index_in_parent(cell), peer.property::<i32>(table, TABLE, "NColumns"),);
    let place = at?.zip(columns?).and_then(|(at, columns)| {
        let (at, columns) = (u32::try_from(at).ok()?, u32::try_from(columns).ok()?);
        Some((at.checked_div(columns)?, at % columns))
    });
    let mut cells = tree[id].children.iter().map(|&it| &tree[it]);
    Ok(cells.find(|it| place.is_some() && it.cell == place).map(|it| it.node.clone()))
}

async fn cells_in_view(
    peer: &Peer,
    table: &NodeId,
    (rows, columns): CellPlace,
    is_sheet: bool,
) -> Result<Vec<(NodeId, CellPlace)>> {
    let (first, last) = corners(peer, table, is_sheet).await?;
    let (top, left) = first.unwrap_or((0, 0));
    let (bottom, right) = last.filter(|last| last.0 > top).unwrap_or((top + 100, left + 25));
    let rows = top..(bottom + 1).min(top + MAX_ROWS_IN_VIEW).min(rows);
    let (left, right) = if is_sheet { (left, right + 1) } else { (0, columns) };
    let columns = left..right.min(left + MAX_COLUMNS_IN_VIEW).min(columns);
    let places = rows.flat_map(|row| columns.clone().map(move |column| (row, column)));
    if is_sheet {
        return Ok(places.map(|place| (sheet_cell(table, place), place)).collect());
    }
    let headers = columns.clone().map(|column| (0, column));
    let places: Vec<_> = headers.chain(places.map(|(row, column)| (row + 1, column))).collect();
    let objects = pipelined(&places, async |&(row, column)| {
        let (row, column) = (row as i32, column as i32);
        let found = match row {
            0 => peer.call(table, TABLE, "GetColumnHeader", &column).await,
            _ => peer.call(table, TABLE, "GetAccessibleAt", &(row - 1, column)).await,
        };
        Ok(optional(found)?.and_then(referred_to))
    });
    let placed = objects.await?.into_iter().zip(places);
    Ok(placed.filter_map(|(cell, place)| Some((cell?, place))).collect())
}

/// The first and the last cell in view. Headers and scroll bars may lie at the very corners.
async fn corners(
    peer: &Peer,
    table: &NodeId,
    is_sheet: bool,
) -> Result<(Option<CellPlace>, Option<CellPlace>)> {
    let extents = peer.call(table, COMPONENT, "GetExtents", &WINDOW_COORDINATES).await;
    let Some((x, y, w, h)): Option<(i32, i32, i32, i32)> = optional(extents)? else {
        return Ok((None, None));
    };
    let (right, bottom) = (x.saturating_add(w), y.saturating_add(h));
    let points = [3, 25, 50].map(|inset: i32| {
        let top_left = (x.saturating_add(3), y.saturating_add(inset));
        [top_left, (right.saturating_sub(inset), bottom.saturating_sub(inset))]
    });
    let found = pipelined(points.as_flattened(), async |&point| {
        Ok(optional(place_at(peer, table, point, is_sheet).await)?.flatten())
    });
    let found = found.await?.into_iter().flatten();
    Ok((found.clone().min(), found.max()))
}

async fn place_at(
    peer: &Peer,
    table: &NodeId,
    (x, y): (i32, i32),
    is_sheet: bool,
) -> Result<Option<CellPlace>> {
    let found =
        peer.call(table, COMPONENT, "GetAccessibleAtPoint", &(x, y, WINDOW_COORDINATES)).await?;
    let Some(cell) = referred_to(found) else { return Ok(None) };
    // Far down a sheet, a cell's index no longer fits the protocol's numbers.
    if is_sheet {
        // Older versions say `Cell B3`.
        let name: String = peer.property(&cell, ACCESSIBLE, "Name").await?.unwrap_or_default();
        return Ok(name.split_whitespace().find_map(cell_place));
    }
    let index: i32 = peer.call(&cell, ACCESSIBLE, "GetIndexInParent", &()).await?;
    let row: i32 = peer.call(table, TABLE, "GetRowAtIndex", &index).await?;
    Ok(row.try_into().ok().map(|row| (row, 0)))
}

/// What is known of a sheet's cell without asking, since a screenful has a thousand.
pub(super) fn assumed_sheet_cell(cell: &NodeId, place: CellPlace) -> Accessible {
    use State::{Editable, Enabled, Selectable, Showing, Visible};
    let states = [Editable, Enabled, Selectable, Showing, Visible].into_iter().collect();
    Accessible::new(cell.clone(), Role::TableCell as u32, cell_address(place), states, &[TEXT])
}
