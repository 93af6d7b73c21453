//! The rows of an .xlsx workbook.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufReader, Read, Seek},
};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use domain::values::text::fold;

use super::row::{Row, RowVisitor};
use crate::{Error, progress, wording};

/// A workbook's texts are held in memory, and a small file can unpack to any size.
const MAX_UNPACKED_MIB: u64 = 256;
const MAX_COLUMNS: u32 = 2_000;
/// A sheet with fewer cells is done before a progress bar could be read.
const LONG_SHEET_CELLS: u64 = 300_000;

pub struct Workbook(Xlsx<BufReader<File>>);

impl Workbook {
    pub fn open(mut file: File) -> Result<Self, Error> {
        check_size(&file)?;
        file.rewind()?;
        Xlsx::new(BufReader::new(file)).map(Self).map_err(unreadable)
    }

    /// The sheet called `name`, or else all that are visible.
    pub fn sheets(&self, name: Option<&str>) -> Result<Vec<String>, Error> {
        let all = || self.0.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let Some(name) = name else {
            return Ok(all()
                .filter(|it| it.visible == SheetVisible::Visible)
                .map(|it| it.name.clone())
                .collect());
        };
        let sheet = all().find(|sheet| fold(&sheet.name) == fold(name)).ok_or_else(|| Error::NoSheet {
            name: name.to_owned(),
            sheets: wording::quoted_list(all().map(|sheet| sheet.name.as_str())),
        })?;
        Ok(vec![sheet.name.clone()])
    }

    /// Returns a note if formulas have no saved value. With a `task`, it shows progress.
    pub fn read_rows(
        &mut self,
        sheet: &str,
        task: Option<&'static str>,
        visit: RowVisitor,
    ) -> Result<Option<String>, Error> {
        let mut cells = self.0.worksheet_cells_reader(sheet).map_err(unreadable)?;
        let (last_row, last_column) = cells.dimensions().end;
        let is_long = task.is_some() && u64::from(last_row) * u64::from(last_column) >= LONG_SHEET_CELLS;
        let progress = progress::bar(task.unwrap_or_default(), last_row.into(), is_long);
        let (mut row, mut next_line, mut uncalculated) = (Row::default(), 1, None);
        loop {
            let cell = cells.next_cell_with_formula_metadata().map_err(unreadable)?;
            let line = cell.as_ref().map(|cell| u64::from(cell.pos.0) + 1);
            if line != Some(row.line) {
                if !row.is_blank() {
                    row.follows_empty_row = row.line > std::mem::replace(&mut next_line, row.line + 1);
                    progress.set_position(row.line);
                    if visit(&row)?.is_break() {
                        break;
                    }
                }
                row.clear();
            }
            let Some((cell, line)) = cell.zip(line) else { break };
            row.line = line;
            match cell.value {
                DataRef::Empty => uncalculated = uncalculated.or(cell.formula.map(|_| line)),
                _ if cell.pos.1 >= MAX_COLUMNS => return Err(Error::TooManyColumns(MAX_COLUMNS).at(line)),
                _ if (cell.pos.1 as usize) < row.width() => {
                    return Err(unreadable("its cells are out of order"));
                }
                value => {
                    (row.width()..cell.pos.1 as usize).for_each(|_| row.push("", false));
                    push_value(&mut row, &value);
                }
            }
        }
        Ok(uncalculated.map(|line| {
            format!("formulas without a saved value are read as blank, the first on line {line}. Open the workbook and save it again")
        }))
    }
}

fn push_value(row: &mut Row, value: &DataRef) {
    match value {
        DataRef::Int(number) => row.push(&number.to_string(), true),
        DataRef::Float(number) => row.push(&as_shown(*number).to_string(), true),
        DataRef::SharedString(text) => row.push(text, false),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            row.push(text, false)
        }
        DataRef::Bool(flag) => row.push(&flag.to_string(), false),
        DataRef::DateTime(time) => row.push(&time_text(time), false),
        DataRef::Error(error) => row.push(&error.to_string(), false),
        DataRef::Empty => row.push("", false),
    }
}

/// Spreadsheets show 15 digits, so that 0.1 + 0.2 is 0.3.
fn as_shown(number: f64) -> f64 {
    if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) }
}

fn time_text(time: &ExcelDateTime) -> String {
    if time.is_duration() || time.as_f64() < 1.0 {
        let seconds = (time.as_f64() * 86_400.0).round() as i64;
        return format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

/// Adds up the sizes that the archive declares, and then checks that no part is larger than it says.
fn check_size(file: &File) -> Result<(), Error> {
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(unreadable)?;
    let mut declared: u64 = 0;
    for part in 0..archive.len() {
        declared = declared.saturating_add(archive.by_index_raw(part).map_err(unreadable)?.size());
    }
    if declared > MAX_UNPACKED_MIB << 20 {
        return Err(Error::WorkbookTooLarge(MAX_UNPACKED_MIB));
    }
    for part in 0..archive.len() {
        let part = archive.by_index(part).map_err(unreadable)?;
        let size = part.size();
        if io::copy(&mut part.take(size + 1), &mut io::sink()).map_err(unreadable)? > size {
            return Err(unreadable("a part is larger than the archive says"));
        }
    }
    Ok(())
}

fn unreadable(cause: impl Display) -> Error {
    Error::Workbook(cause.to_string())
}
