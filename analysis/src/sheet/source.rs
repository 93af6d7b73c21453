//! Where a sheet's rows come from: a text file with some delimiter, or one sheet of a workbook.

use std::{
    fs::File,
    io::{Read, Seek},
};

use encoding_rs::Encoding;

use super::{
    delimited::{self, DELIMITERS},
    header::{Header, HeaderSearch},
    read_ahead::read_ahead,
    row::RowVisitor,
    workbook::Workbook,
};
use crate::{Error, file, progress, wording};

const ZIP_SIGNATURE: &[u8] = b"PK\x03\x04";
const OLD_WORKBOOK_SIGNATURE: &[u8] = b"\xd0\xcf\x11\xe0";

#[derive(Default)]
pub struct SheetOptions {
    /// Of a text file without a BOM.
    pub encoding: Option<&'static Encoding>,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
}

pub enum Source {
    Text { file: File, encoding: Option<&'static Encoding>, delimiter: u8 },
    Workbook { workbook: Box<Workbook>, sheet: String },
}

impl Source {
    /// Also returns the header, and a note if it chose among several sheets.
    pub fn open(
        mut file: File,
        options: &SheetOptions,
        wanted: &[&str],
    ) -> Result<(Self, Header, Option<String>), Error> {
        let mut signature = Vec::new();
        file.rewind()?;
        (&file).take(4).read_to_end(&mut signature)?;
        match signature.as_slice() {
            ZIP_SIGNATURE => Self::open_workbook(Workbook::open(file)?, options.sheet.as_deref(), wanted),
            OLD_WORKBOOK_SIGNATURE => Err(Error::OldWorkbook),
            _ if options.sheet.is_some() => Err(Error::NotAWorkbook),
            _ => {
                Self::open_text(file, options.encoding, wanted).map(|(source, header)| (source, header, None))
            }
        }
    }

    /// The delimiter is the one that gives the best header.
    fn open_text(
        mut file: File,
        encoding: Option<&'static Encoding>,
        wanted: &[&str],
    ) -> Result<(Self, Header), Error> {
        let (mut best, mut delimiter, mut fault) = (HeaderSearch::new(wanted), DELIMITERS[0], None);
        for candidate in DELIMITERS {
            let mut search = HeaderSearch::new(wanted);
            file.rewind()?;
            let read = delimited::read_rows(file::decode(&file, encoding), candidate, &mut |row| {
                Ok(search.consider(row))
            });
            fault = fault.or(read.err());
            if search.rank() > best.rank() {
                (best, delimiter) = (search, candidate);
            }
        }
        match (best.rank(), fault) {
            // A fault below a good header is reported when the leads are read.
            (None | Some((0, _)), Some(fault)) => Err(fault),
            _ => Ok((Self::Text { file, encoding, delimiter }, best.finish()?)),
        }
    }

    /// The sheet is the first of those whose header has most of the wanted names.
    fn open_workbook(
        mut workbook: Workbook,
        name: Option<&str>,
        wanted: &[&str],
    ) -> Result<(Self, Header, Option<String>), Error> {
        let mut sheets = workbook.sheets(name)?;
        let names = |search: &HeaderSearch| search.rank().map(|(names, width)| (names, width > 1));
        let (mut best, mut position) = (HeaderSearch::new(wanted), 0);
        for (candidate, sheet) in sheets.iter().enumerate() {
            let mut search = HeaderSearch::new(wanted);
            workbook.read_rows(sheet, None, &mut |row| Ok(search.consider(row)))?;
            if names(&search) > names(&best) {
                (best, position) = (search, candidate);
            }
        }
        let (header, sheet) = (best.finish()?, sheets.remove(position));
        let note = (!sheets.is_empty()).then(|| {
            let others = wording::quoted_list(sheets.iter().map(String::as_str));
            format!("the leads are read from sheet \"{sheet}\", and not from {others}. Choose another with --sheet")
        });
        Ok((Self::Workbook { workbook: Box::new(workbook), sheet }, header, note))
    }

    pub fn delimiter(&self) -> Option<u8> {
        if let Self::Text { delimiter, .. } = self { Some(*delimiter) } else { None }
    }

    /// Reads from the start, and may return a note.
    pub fn read_rows(&mut self, task: &'static str, visit: RowVisitor) -> Result<Option<String>, Error> {
        match self {
            Self::Text { file, encoding, delimiter } => {
                file.rewind()?;
                let bytes = progress::for_file(task, file.metadata()?.len()).wrap_read(&*file);
                let read = |visit: RowVisitor| {
                    delimited::read_rows(file::decode(bytes, *encoding), *delimiter, visit)
                };
                read_ahead(read, visit).map(|()| None)
            }
            Self::Workbook { workbook, sheet } => workbook.read_rows(sheet, Some(task), visit),
        }
    }
}
