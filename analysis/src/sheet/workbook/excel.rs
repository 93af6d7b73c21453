//! The cells of Excel's two binary formats, .xls and .xlsb.

use std::{
    fs::File,
    io::{BufReader, Seek},
};

use calamine::{Data, DataRef, Reader as _, SheetType, SheetVisible, XlsError};

use super::{
    Merges, Reader, SheetName,
    biff::CellFormats,
    cell::{Cell, CellVisitor},
    format::Format,
    unreadable,
};
use crate::sheet::{Error, progress::Progress};

pub struct Xls {
    book: calamine::Xls<BufReader<File>>,
    formats: CellFormats,
}

impl Xls {
    pub fn open(mut file: &File) -> Result<Self, Error> {
        let formats = CellFormats::read(file)?;
        file.rewind()?;
        match calamine::Xls::new(BufReader::new(file.try_clone()?)) {
            Ok(book) => Ok(Self { book, formats }),
            Err(XlsError::Password) => Err(Error::Password),
            Err(error) => Err(unreadable(error)),
        }
    }
}

impl Reader for Xls {
    fn sheets(&self) -> Vec<SheetName> {
        sheet_names(self.book.sheets_metadata())
    }

    fn read_cells(&mut self, sheet: &str, _: &Progress, visit: CellVisitor) -> Result<(), Error> {
        let index = self.book.sheets_metadata().iter().position(|it| it.name == sheet).unwrap_or_default();
        let range = self.book.worksheet_range(sheet).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let (position, value) = ((top + row as u32, left + column as u32), borrowed(value));
            if let Some(cell) = Cell::of(position, &value, self.formats.of(index, position))
                && visit(cell)?.is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn prepare(&mut self, sheet: &str) -> Result<Merges, Error> {
        self.book.merge_cells_by_sheet_name(sheet).map(Merges::new).map_err(unreadable)
    }
}

pub struct Xlsb(calamine::Xlsb<BufReader<File>>);

impl Xlsb {
    pub fn open(mut file: &File) -> Result<Self, Error> {
        file.rewind()?;
        calamine::Xlsb::new(BufReader::new(file.try_clone()?)).map(Self).map_err(unreadable)
    }
}

impl Reader for Xlsb {
    fn sheets(&self) -> Vec<SheetName> {
        sheet_names(self.0.sheets_metadata())
    }

    fn read_cells(&mut self, sheet: &str, progress: &Progress, visit: CellVisitor) -> Result<(), Error> {
        let mut cells = self.0.worksheet_cells_reader(sheet).map_err(unreadable)?;
        let rows = cells.dimensions().end.0;
        while let Some(stored) = cells.next_cell().map_err(unreadable)? {
            let position @ (row, column) = stored.get_position();
            if column == 0 {
                progress.set(row.into(), u64::from(rows.max(row)) + 1);
            }
            if let Some(cell) = Cell::of(position, stored.get_value(), &Format::General)
                && visit(cell)?.is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn prepare(&mut self, sheet: &str) -> Result<Merges, Error> {
        self.0.merge_cells_by_sheet_name(sheet).map(Merges::new).map_err(unreadable)
    }
}

pub fn sheet_names(sheets: &[calamine::Sheet]) -> Vec<SheetName> {
    let worksheets = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    worksheets
        .map(|it| SheetName { name: it.name.clone(), is_visible: it.visible == SheetVisible::Visible })
        .collect()
}

fn borrowed(value: &Data) -> DataRef<'_> {
    match value {
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => DataRef::SharedString(text),
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::Bool(flag) => DataRef::Bool(*flag),
        Data::DateTime(time) => DataRef::DateTime(*time),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}
