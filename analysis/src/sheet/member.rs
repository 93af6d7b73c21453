//! Reading one column as one member of a `lead_profile`.

use chrono::{DateTime, Utc};
use domain::{
    rules::ScoringConfig,
    values::{decimal::Decimal, json::Json},
};

use super::{DateReader, Row, reading::Reading};
use crate::wording::excerpt;

pub struct Member {
    /// As the rules spell it.
    pub path: String,
    /// In the profile that the engine gets.
    pub key: String,
    pub column: usize,
    pub reading: Reading,
    pub dates: Option<DateReader>,
    /// The first cell that a live request could not send as it is.
    pub lenient_example: Option<String>,
}

/// How the dates that rules measure ages from lie around the as-of time.
#[derive(Clone, Copy, Default)]
pub struct AgeRange {
    pub dates: u64,
    pub after_as_of: u64,
    pub latest: Option<DateTime<Utc>>,
}

impl AgeRange {
    pub(super) fn include(&mut self, other: Self) {
        self.dates += other.dates;
        self.after_as_of += other.after_as_of;
        self.latest = self.latest.max(other.latest);
    }
}

impl Member {
    pub fn read(
        &mut self,
        row: &Row,
        config: &ScoringConfig,
        as_of: DateTime<Utc>,
        ages: &mut AgeRange,
    ) -> Json {
        let (cell, written, notation) =
            (row.cell(self.column), row.as_written(self.column), config.notation());
        let is_first = self.lenient_example.is_none();
        let mut is_lenient = is_first && cell.len() != written.len() && !config.is_blank(written);
        let value = match (self.reading, self.dates) {
            (Reading::Boolean, _) => read_letter(cell)
                .filter(|_| !config.is_blank(cell))
                .inspect(|_| is_lenient = true)
                .map(Json::Bool),
            (_, Some(dates)) => dates.read(cell).filter(|_| !config.is_blank(cell)).map(|moment| {
                is_lenient |= is_first && notation.moment(cell) != Ok(moment);
                if self.reading == Reading::Age {
                    let time = moment.end_in(config.timezone);
                    ages.dates += 1;
                    ages.after_as_of += u64::from((time - as_of).num_days() > 0);
                    ages.latest = ages.latest.max(Some(time));
                }
                Json::Text(moment.to_string().into())
            }),
            _ => row.is_number(self.column).then(|| Decimal::parse_plain(cell).map(Json::Number)).flatten(),
        };
        if is_lenient && is_first {
            self.lenient_example = Some(excerpt(written));
        }
        value.unwrap_or_else(|| Json::Text(cell.into()))
    }
}

fn read_letter(cell: &str) -> Option<bool> {
    match cell.trim() {
        "t" | "T" => Some(true),
        "f" | "F" => Some(false),
        _ => None,
    }
}
