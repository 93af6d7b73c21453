//! The cells of an .xlsx workbook.

use std::{
    fs::File,
    io::{BufReader, Seek},
};

use calamine::{DataRef, Reader as _};

use super::{
    Merges, Reader, SheetName,
    archive::Marks,
    cell::{Cell, CellVisitor},
    excel::sheet_names,
    format::Format,
    unreadable,
};
use crate::sheet::{Error, progress::Progress, row::Kind};

pub struct Xlsx {
    book: calamine::Xlsx<BufReader<File>>,
    marks: Marks,
    /// The positions, in order, of the prepared sheet's formulas that have no saved value.
    uncalculated: Vec<(u32, u32)>,
}

impl Xlsx {
    pub fn open(mut file: &File, marks: Marks) -> Result<Self, Error> {
        file.rewind()?;
        let book = calamine::Xlsx::new(BufReader::new(file.try_clone()?)).map_err(unreadable)?;
        Ok(Self { book, marks, uncalculated: Vec::new() })
    }

    /// A program that writes formulas cannot work them out. It saves no value for them, or a 0 for every one.
    fn find_uncalculated(&mut self, sheet: &str) -> Result<Vec<(u32, u32)>, Error> {
        let mut cells = self.book.worksheet_cells_reader(sheet).map_err(unreadable)?;
        let (mut empty, mut zeros) = (Vec::new(), self.marks.recalculation.then(Vec::new));
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
            let is_zero = match &cell.value {
                DataRef::Float(number) => *number == 0.0,
                DataRef::Int(number) => *number == 0,
                DataRef::DateTime(time) => time.as_f64() == 0.0,
                _ => false,
            };
            match (&cell.value, &mut zeros) {
                _ if cell.formula.is_none() => {}
                (DataRef::Empty, _) => empty.push(cell.pos),
                (_, Some(zeros)) if is_zero => zeros.push(cell.pos),
                _ => zeros = None,
            }
        }
        empty.extend(zeros.into_iter().flatten());
        empty.sort_unstable();
        Ok(empty)
    }
}

impl Reader for Xlsx {
    fn sheets(&self) -> Vec<SheetName> {
        sheet_names(self.book.sheets_metadata())
    }

    fn read_cells(&mut self, sheet: &str, progress: &Progress, visit: CellVisitor) -> Result<(), Error> {
        let mut cells = self.book.worksheet_cells_reader(sheet).map_err(unreadable)?;
        let formats: Vec<Format> = (cells.styles().iter())
            .map(|style| {
                style.number_format.as_ref().map_or(Format::General, |it| Format::parse(&it.format_code))
            })
            .collect();
        let (rows, mut reported_row) = (cells.dimensions().end.0, 0);
        while let Some((stored, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
            let position @ (row, column) = stored.get_position();
            if row / 100 != reported_row / 100 {
                reported_row = row;
                progress.set(row.into(), u64::from(rows.max(row)) + 1);
            }
            let cell = match self.uncalculated.binary_search(&position) {
                Ok(_) => Some(Cell { row, column, text: "#CALC!".into(), kind: Kind::Uncalculated }),
                Err(_) => {
                    Cell::of(position, stored.get_value(), formats.get(style).unwrap_or(&Format::General))
                }
            };
            if let Some(cell) = cell
                && visit(cell)?.is_break()
            {
                break;
            }
        }
        Ok(())
    }

    fn prepare(&mut self, sheet: &str) -> Result<Merges, Error> {
        if self.marks.formulas {
            self.uncalculated = self.find_uncalculated(sheet)?;
        }
        match self.marks.merges {
            true => self.book.merge_cells_by_sheet_name(sheet).map(Merges::new).map_err(unreadable),
            false => Ok(Merges::default()),
        }
    }
}
