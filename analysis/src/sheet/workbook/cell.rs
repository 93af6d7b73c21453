//! One cell of a workbook, as text.

use std::{borrow::Cow, ops::ControlFlow};

use calamine::{DataRef, ExcelDateTime};
use chrono::{NaiveDate, NaiveDateTime, TimeDelta};

use super::format::Format;
use crate::sheet::{Error, row::Kind};

pub type CellVisitor<'a> = &'a mut dyn FnMut(Cell) -> Result<ControlFlow<()>, Error>;

/// Excel has no date after 9999-12-31.
const LAST_SERIAL_DAY: f64 = 2_958_465.0;

pub struct Cell<'a> {
    /// Rows and columns are counted from 0.
    pub row: u32,
    pub column: u32,
    pub text: Cow<'a, str>,
    pub kind: Kind,
}

impl<'a> Cell<'a> {
    /// Returns `None` for an empty cell.
    pub fn of((row, column): (u32, u32), value: &'a DataRef, format: &Format) -> Option<Self> {
        let owned = |(text, kind): (String, Kind)| (Cow::Owned(text), kind);
        let (text, kind) = match value {
            DataRef::Empty => return None,
            DataRef::SharedString(text) => (Cow::Borrowed(*text), Kind::Text),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                (text.into(), Kind::Text)
            }
            DataRef::Bool(flag) => (if *flag { "TRUE" } else { "FALSE" }.into(), Kind::Text),
            DataRef::Error(error) => (error.to_string().into(), Kind::Text),
            DataRef::Int(number) => owned(format.number(*number as f64)),
            DataRef::Float(number) => owned(format.number(*number)),
            // The D of a format such as `#,##0 VND` passes for a day.
            DataRef::DateTime(time) if format.is_for_numbers() || time.as_f64() > LAST_SERIAL_DAY => {
                owned(format.number(time.as_f64()))
            }
            DataRef::DateTime(time) => owned(time_text(time, format)),
        };
        Some(Self { row, column, text, kind })
    }
}

fn time_text(time: &ExcelDateTime, format: &Format) -> (String, Kind) {
    let days = time.as_f64();
    match date_and_time(time) {
        Some(time) if days >= 1.0 && *format != Format::Clock => (format.date(time), Kind::Date),
        // Excel shows this for a formula that points at an empty date.
        _ if days == 0.0 && matches!(format, Format::Date { .. }) => ("1900-01-00".into(), Kind::Text),
        _ => {
            let seconds = (if time.is_duration() { days } else { days.fract() } * 86_400.0).round() as i64;
            (format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60), Kind::Text)
        }
    }
}

/// Rounds to the second.
fn date_and_time(time: &ExcelDateTime) -> Option<NaiveDateTime> {
    let (year, month, day, hour, minute, second, millis) = time.to_ymd_hms_milli();
    let date =
        NaiveDate::from_ymd_opt(year.into(), month.into(), day.into()).filter(|_| time.is_datetime())?;
    let seconds =
        3600 * i64::from(hour) + 60 * i64::from(minute) + i64::from(second) + i64::from(millis >= 500);
    Some(date.and_hms_opt(0, 0, 0)? + TimeDelta::seconds(seconds))
}
