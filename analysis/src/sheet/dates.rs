//! Settling the order of day and month. One cell cannot say whether `03/04/2026` is in March, but its column often can.

use chrono::{Datelike, NaiveDate};
use domain::values::{
    blank,
    moment::Moment,
    notation::{
        DateOrder::{self, DayFirst, MonthFirst},
        Notation,
    },
};

use super::{Error, Row, row::Kind};
use crate::words::excerpt;

/// A line, and the start of the cell on it.
type Example = Option<(u64, String)>;

/// What the dates of one column say about their order. It keeps the first example of each kind.
#[derive(Default)]
pub struct DateSurvey {
    day_first: Example,
    month_first: Example,
    ambiguous: Example,
    /// This is a workbook's date cell that would be another date with its day and month swapped.
    swappable_cell: Example,
    has_unswappable_cell: bool,
}

impl DateSurvey {
    fn observe_text(&mut self, line: u64, cell: &str) {
        // A year-first date says nothing, and most dates are year first.
        let is_year_first = cell.len() > 4 && cell.bytes().take(4).all(|byte| byte.is_ascii_digit());
        if is_year_first || (self.day_first.is_some() && self.month_first.is_some()) {
            return;
        }
        let read = |order| Notation { date_order: Some(order), ..Notation::default() }.moment(cell).ok();
        let example = match (read(DayFirst), read(MonthFirst)) {
            _ if blank::is_blank(cell) => return,
            (Some(_), None) => &mut self.day_first,
            (None, Some(_)) => &mut self.month_first,
            (one, other) if one != other => &mut self.ambiguous,
            _ => return,
        };
        example.get_or_insert_with(|| (line, excerpt(cell)));
    }

    pub fn observe(&mut self, row: &Row, column: usize) {
        let cell = row.cell(column);
        if row.kind(column) != Kind::Date {
            return self.observe_text(row.line, cell);
        }
        if !self.has_unswappable_cell
            && let Some(day) = day_of(cell)
        {
            self.has_unswappable_cell = day.day() > 12;
            if day.day() != day.month() {
                self.swappable_cell.get_or_insert_with(|| (row.line, day.to_string()));
            }
        }
    }

    /// Returns the notation to read the column with, and a note if its order is not that of the locale.
    pub fn settle(self, column: &str, notation: Notation) -> Result<(Notation, Option<String>), Error> {
        self.check_for_swaps(column)?;
        let (column, given) = (column.to_owned(), notation.date_order());
        let (order, (line, proof)) = match (self.day_first, self.month_first, self.ambiguous) {
            (Some(proof), None, _) => (DayFirst, proof),
            (None, Some(proof), _) => (MonthFirst, proof),
            (Some((line, day_first)), Some((other_line, month_first)), _) if given.is_none() => {
                return Err(Error::MixedDates { column, day_first, month_first }.at(line.max(other_line)));
            }
            (None, None, Some((line, example))) if given.is_none() && notation.moment(&example).is_err() => {
                return Err(Error::AmbiguousDates { column, example }.at(line));
            }
            _ => return Ok((notation, None)),
        };
        let note = notation.locale.filter(|_| given != Some(order)).map(|locale| {
            format!(
                "column \"{column}\" is read with the {} first, as in \"{proof}\" on line {line}, although the locale is {locale}",
                first_part(order)
            )
        });
        Ok((Notation { date_order: Some(order), ..notation }, note))
    }

    /// A spreadsheet that expects the other order turns `05/09/2026` into a wrong date, and leaves `25/09/2026` as text.
    fn check_for_swaps(&self, column: &str) -> Result<(), Error> {
        match (self.day_first.as_ref().or(self.month_first.as_ref()), &self.swappable_cell) {
            (Some((_, text)), Some((line, date)))
                if !self.has_unswappable_cell && self.ambiguous.is_none() =>
            {
                Err(Error::SwappedDates { column: column.to_owned(), text: text.clone(), date: date.clone() }
                    .at(*line))
            }
            _ => Ok(()),
        }
    }
}

fn day_of(cell: &str) -> Option<NaiveDate> {
    Some(match Moment::parse(cell)? {
        Moment::Day(day) => day,
        Moment::Instant(time) => time.date_naive(),
    })
}

fn first_part(order: DateOrder) -> &'static str {
    if order == DayFirst { "day" } else { "month" }
}
