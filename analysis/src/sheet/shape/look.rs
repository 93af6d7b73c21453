//! What a cell looks like, as far as that tells a lead from a total or a remark.

use domain::values::blank::is_error;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    Blank,
    /// It is a number, with or without a unit: `79`, `26%`, `$1,200`, `300 leads`.
    Figure,
    Phone,
    /// It is a date, a time or an e-mail address. No total has one.
    Detail,
    Words,
}

impl Look {
    /// `cell` must be trimmed.
    pub fn of(cell: &str) -> Self {
        let unsigned = cell.trim_start_matches(['-', '+', '(', '$', '€', '£', '₫']);
        if matches!(cell, "" | "-" | "NULL" | "\\N") {
            return Self::Blank;
        }
        if !unsigned.starts_with(|c: char| c.is_ascii_digit()) {
            return match cell.as_bytes() {
                [b'#', ..] if is_error(cell) => Self::Figure,
                bytes if bytes.contains(&b'@') && !bytes.contains(&b' ') => Self::Detail,
                _ => Self::Words,
            };
        }
        let count = |wanted: fn(&u8) -> bool| unsigned.bytes().filter(wanted).count();
        let is_date = count(|byte| matches!(byte, b'/' | b'-')) >= 2 || unsigned.contains([':', '@']);
        let may_be_phone = cell.starts_with(['+', '0']) || cell.starts_with("(0") || cell.starts_with("(+");
        if may_be_phone
            && count(u8::is_ascii_digit) >= 9
            && !unsigned.contains([',', ':'])
            && !cell.starts_with("0.")
        {
            Self::Phone
        } else if is_date {
            Self::Detail
        } else {
            Self::Figure
        }
    }

    /// Returns true if no column would have it as its name.
    pub fn is_data(self) -> bool {
        !matches!(self, Self::Blank | Self::Words)
    }
}
