//! Where a cell is in its table, and its address in a spreadsheet.

/// A row and a column, from 0. Headers count as a row.
pub(crate) type CellPlace = (u32, u32);

pub(crate) fn cell_address((row, column): CellPlace) -> String {
    let digits = std::iter::successors(Some(column), |&rest| (rest / 26).checked_sub(1));
    let mut letters: Vec<_> = digits.map(|rest| char::from(b'A' + (rest % 26) as u8)).collect();
    letters.reverse();
    format!("{}{}", String::from_iter(letters), u64::from(row) + 1)
}

/// Reads an address such as `B3`.
pub(crate) fn cell_place(address: &str) -> Option<CellPlace> {
    let (letters, digits) = address.split_at(address.find(|c: char| !c.is_ascii_uppercase())?);
    if letters.len() > 3 || !digits.bytes().all(|it| it.is_ascii_digit()) {
        return None;
    }
    let column = letters.bytes().fold(0, |n, c| n * 26 + u32::from(c - b'A') + 1);
    let row = digits.parse::<u32>().ok().filter(|&row| row <= 1 << 30)?;
    Some((row.checked_sub(1)?, column.checked_sub(1)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_and_places_agree() {
        for (name, place) in
            [("A1", (0, 0)), ("Z9", (8, 25)), ("AA1", (0, 26)), ("XFD1048576", (1_048_575, 16_383))]
        {
            assert_eq!((&*cell_address(place), cell_place(name)), (name, Some(place)));
        }
        for name in ["Sheet", "A", "7", "A0", "A+1", "ABCDEFGH1", "A99999999999"] {
            assert_eq!(cell_place(name), None, "{name}");
        }
    }
}
