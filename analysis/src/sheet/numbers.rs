//! Catching a column in which `1.313` is no decimal.
//!
//! With no option set that text is read as a decimal, because databases write it so. Beside `1.500.000` or `6,5`,
//! that reading would be wrong, and no warning would show it.

use domain::values::notation::{Notation, ThousandsSeparator};

use super::{Error, Row};
use crate::words::excerpt;

#[derive(Default)]
pub struct NumberSurvey {
    /// This is the first cell that a dot as the separator would read as another number, with its line.
    at_risk: Option<(u64, String)>,
    /// This is the first cell whose marks show that the dot is no decimal point.
    proof: Option<String>,
}

impl NumberSurvey {
    pub fn observe(&mut self, row: &Row, column: usize) {
        let cell = row.cell(column);
        let Some(last_mark) = cell.rfind(['.', ',']).filter(|_| !row.is_number(column)) else { return };
        let (before, after) = (&cell[..last_mark], &cell[last_mark..]);
        let by_default = || Notation::default().number(cell).ok();
        let in_thousands = after.bytes().skip(1).take_while(u8::is_ascii_digit).count() == 3;
        if before.contains('.') || (after.starts_with(',') && !in_thousands) {
            if self.proof.is_none() && by_default().is_some() {
                self.proof = Some(excerpt(cell));
            }
        } else if in_thousands && self.at_risk.is_none() {
            let with_dots =
                Notation { thousands_separator: Some(ThousandsSeparator::Dot), ..Notation::default() };
            if after.starts_with('.')
                && by_default().is_some_and(|number| with_dots.number(cell) != Ok(number))
            {
                self.at_risk = Some((row.line, excerpt(cell)));
            }
        }
    }

    pub fn check(self, column: &str) -> Result<(), Error> {
        let Some(((line, example), proof)) = self.at_risk.zip(self.proof) else { return Ok(()) };
        Err(Error::MixedNumbers { column: column.to_owned(), example, proof }.at(line))
    }
}
