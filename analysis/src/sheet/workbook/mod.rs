//! The rows of a workbook, with each cell as the CSV that Excel would save has it.

mod archive;
mod biff;
mod cell;
mod excel;
mod format;
mod merges;
mod ods;
mod xlsx;

use std::{
    fmt::Display,
    fs::File,
    io::{Read, Seek},
    ops::ControlFlow,
};

use domain::values::text::fold;

pub use self::merges::Merges;
use self::{
    archive::Archive,
    cell::{Cell, CellVisitor},
    excel::{Xls, Xlsb},
    ods::Ods,
    xlsx::Xlsx,
};
use super::{
    Error,
    progress::Progress,
    row::{Kind, MAX_COLUMNS, Row, RowVisitor},
};
use crate::words;

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

pub struct Workbook(Box<dyn Reader>);

/// What each file format has to provide.
trait Reader {
    fn sheets(&self) -> Vec<SheetName>;

    /// Visits the cells that hold something, row by row.
    fn read_cells(&mut self, sheet: &str, progress: &Progress, visit: CellVisitor) -> Result<(), Error>;

    /// Does what is only worth doing for the sheet that has the leads, and returns its merged cells.
    fn prepare(&mut self, sheet: &str) -> Result<Merges, Error>;
}

#[derive(Clone)]
struct SheetName {
    name: String,
    is_visible: bool,
}

impl Workbook {
    /// Returns `None` if the file does not start as a workbook does. Its name says too little.
    pub fn open(mut file: &File) -> Result<Option<Self>, Error> {
        let mut signature = Vec::new();
        file.rewind()?;
        file.take(4).read_to_end(&mut signature)?;
        let reader: Box<dyn Reader> = match signature.as_slice() {
            ZIP_SIGNATURE => match Archive::check(file)? {
                archive if archive.has("content.xml") => Box::new(Ods::open(archive)?),
                archive if archive.has("xl/workbook.bin") => Box::new(Xlsb::open(&archive.file)?),
                archive => Box::new(Xlsx::open(&archive.file, archive.marks)?),
            },
            COMPOUND_FILE_SIGNATURE => Box::new(Xls::open(file)?),
            _ => return Ok(None),
        };
        Ok(Some(Self(reader)))
    }

    /// Returns the sheet called `name`, or else all that are visible.
    pub fn sheets(&self, name: Option<&str>) -> Result<Vec<String>, Error> {
        let all = self.0.sheets();
        let Some(name) = name else {
            return Ok(all.into_iter().filter(|sheet| sheet.is_visible).map(|sheet| sheet.name).collect());
        };
        let sheet =
            all.iter().find(|sheet| fold(&sheet.name) == fold(name)).ok_or_else(|| Error::NoSheet {
                name: name.to_owned(),
                sheets: words::quoted_list(all.iter().map(|sheet| sheet.name.as_str())),
            })?;
        Ok(vec![sheet.name.clone()])
    }

    pub fn prepare(&mut self, sheet: &str) -> Result<Merges, Error> {
        self.0.prepare(sheet)
    }

    pub fn read_rows(&mut self, sheet: &str, progress: &Progress, visit: RowVisitor) -> Result<(), Error> {
        let (mut row, mut last_visited, mut flow) = (Row::default(), 0, ControlFlow::Continue(()));
        self.0.read_cells(sheet, progress, &mut |Cell { row: index, column, text, kind }| {
            let (line, column) = (u64::from(index) + 1, column as usize);
            if (line, column) < (row.line, row.width()) {
                return Err(unreadable("its cells are out of order").at(line));
            }
            if line > row.line {
                if !row.is_blank() {
                    (flow, last_visited) = (visit(&row)?, row.line);
                }
                row.start(line, line > last_visited + 1);
            }
            if column >= MAX_COLUMNS {
                return Err(Error::TooManyColumns(MAX_COLUMNS).at(line));
            }
            (row.width()..column).for_each(|_| row.push("", Kind::Text));
            row.push_checked(&text, kind, false).map(|()| flow)
        })?;
        if flow.is_continue() && !row.is_blank() { visit(&row).map(drop) } else { Ok(()) }
    }
}

fn unreadable(cause: impl Display) -> Error {
    Error::Workbook(cause.to_string())
}
