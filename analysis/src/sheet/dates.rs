//! Reading a column of dates. One cell cannot say whether `03/04/2026` is in March, but its column often can.

use domain::values::{
    moment::Moment,
    notation::{DateOrder, Locale, Notation},
};

use crate::{
    Error,
    wording::{bare_words, excerpt, has_phrase},
};

/// What the dates of one column say about their order: the first example of each kind, with its line.
#[derive(Default)]
pub struct DateSurvey {
    day_first: Option<(u64, String)>,
    month_first: Option<(u64, String)>,
    ambiguous: Option<(u64, String)>,
}

impl DateSurvey {
    pub fn observe(&mut self, line: u64, cell: &str) {
        let example = match day_and_month(cell) {
            Some((13..=31, 1..=12)) => &mut self.day_first,
            Some((1..=12, 13..=31)) => &mut self.month_first,
            Some((first @ 1..=12, second @ 1..=12)) if first != second => &mut self.ambiguous,
            _ => return,
        };
        example.get_or_insert_with(|| (line, excerpt(cell)));
    }

    pub fn settle(self, column: &str, notation: Notation) -> Result<(Notation, Option<String>), Error> {
        let (reader, note) = self.reader(column, notation)?;
        let order = if reader.is_day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst };
        Ok((Notation { date_order: Some(order), ..notation }, note))
    }

    /// Also returns a note if the column's order is not that of the locale.
    pub fn reader(self, column: &str, notation: Notation) -> Result<(DateReader, Option<String>), Error> {
        let column = column.to_owned();
        let locale_has_day_first = notation.locale.map(|locale| locale != Locale::EnUs);
        let (is_day_first, proof) = match (self.day_first, self.month_first, locale_has_day_first) {
            (Some((line, day_first)), Some((other_line, month_first)), None) => {
                return Err(Error::MixedDates { column, day_first, month_first }.at(line.max(other_line)));
            }
            (Some(proof), None, _) => (true, Some(proof)),
            (None, Some(proof), _) => (false, Some(proof)),
            (_, _, Some(is_day_first)) => (is_day_first, None),
            (None, None, None) => match self.ambiguous {
                Some((line, example)) => return Err(Error::AmbiguousDates { column, example }.at(line)),
                None => (true, None),
            },
        };
        let note = proof.zip(notation.locale).filter(|_| locale_has_day_first != Some(is_day_first)).map(|((line, example), locale)| {
            let first = if is_day_first { "day" } else { "month" };
            format!("column \"{column}\" is read with the {first} first, as in \"{example}\" on line {line}, although the locale is {locale}")
        });
        Ok((DateReader { notation, is_day_first }, note))
    }
}

/// The first two numbers of a date such as `25/09/2026`, which may have a time before or after it.
fn day_and_month(cell: &str) -> Option<(u8, u8)> {
    cell.split([' ', ',', '\u{a0}']).find_map(|word| {
        let mut parts = word.split(['/', '.', '-']);
        let (first, second, year) = (parts.next()?, parts.next()?, parts.next()?);
        let has_year = year.get(..4).or(year.get(..2)).is_some_and(|year| year.parse::<u16>().is_ok());
        has_year.then(|| first.parse().ok().zip(second.parse().ok()))?
    })
}

#[derive(Clone, Copy)]
pub struct DateReader {
    notation: Notation,
    is_day_first: bool,
}

impl DateReader {
    pub fn read(self, cell: &str) -> Option<Moment> {
        let order = if self.is_day_first { DateOrder::DayFirst } else { DateOrder::MonthFirst };
        Notation { date_order: Some(order), ..self.notation }.moment(cell.trim()).ok()
    }
}

/// Dates of birth are long ago on any day, so they say nothing about when a file was exported.
pub fn is_birth_date(column: &str) -> bool {
    has_phrase(&bare_words(column), "birth, birthday, birthdate, dob, born, ngay sinh, sinh nhat")
}
