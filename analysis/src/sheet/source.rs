//! Where a sheet's rows come from: a text file with some delimiter, or one sheet of a workbook.

use std::{
    fs::File,
    io::{Read, Seek},
    ops::ControlFlow,
};

use encoding_rs::Encoding;

use super::{
    Error,
    delimited::{self, DELIMITERS},
    header::{Header, HeaderSearch},
    progress::{OnProgress, Progress},
    read_ahead::read_ahead,
    row::RowVisitor,
    workbook::{Merges, Workbook},
};
use crate::{file, words};

/// Many systems export a web page or XML under the name `.xls`. These are the ways in which one starts.
const MARKUP_STARTS: [&str; 9] =
    ["<html", "<!doctype", "<?xml", "<table", "<meta", "<style", "<head", "<div", "mime-version"];

#[derive(Default)]
pub struct SheetOptions {
    /// The encoding of a text file without a BOM.
    pub encoding: Option<&'static Encoding>,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
}

pub struct Source {
    content: Content,
    file_bytes: u64,
    pub on_progress: Box<OnProgress>,
}

enum Content {
    Text { file: File, encoding: Option<&'static Encoding>, delimiter: u8 },
    Workbook { workbook: Workbook, sheet: String, merges: Merges },
}

impl Source {
    /// Opens the file. Returns the source, its header, and a note if it chose among several sheets.
    pub fn open(
        file: File,
        options: &SheetOptions,
        wanted: &[&str],
    ) -> Result<(Self, Header, Option<String>), Error> {
        let file_bytes = file.metadata()?.len();
        let (content, header, note) = match Workbook::open(&file)? {
            Some(workbook) => open_workbook(workbook, options.sheet.as_deref(), wanted)?,
            None if options.sheet.is_some() => return Err(Error::NotAWorkbook),
            None => {
                open_text(file, options.encoding, wanted).map(|(content, header)| (content, header, None))?
            }
        };
        Ok((Self { content, file_bytes, on_progress: Box::new(|_, _, _| {}) }, header, note))
    }

    pub fn delimiter(&self) -> Option<u8> {
        if let Content::Text { delimiter, .. } = self.content { Some(delimiter) } else { None }
    }

    /// Reads the rows below the header, with merged cells filled.
    pub fn read_body(&mut self, header: &Header, task: &'static str, visit: RowVisitor) -> Result<(), Error> {
        let progress = Progress::new(&*self.on_progress, task, self.file_bytes);
        match &mut self.content {
            Content::Text { file, encoding, delimiter } => {
                file.rewind()?;
                let bytes = progress.counting(&*file, self.file_bytes);
                let read = |visit: RowVisitor| {
                    delimited::read_rows(file::decode(bytes, *encoding), *delimiter, visit)
                };
                read_ahead(read, &mut |row| {
                    if row.line > header.line { visit(row) } else { Ok(ControlFlow::Continue(())) }
                })
            }
            Content::Workbook { workbook, sheet, merges } => {
                let mut filler = merges.filler(header);
                workbook.read_rows(sheet, &progress, &mut |row| {
                    if row.line > header.line {
                        visit(filler.fill(row)?)
                    } else {
                        Ok(ControlFlow::Continue(()))
                    }
                })
            }
        }
    }
}

/// The delimiter is the one that gives the best header.
fn open_text(
    mut file: File,
    encoding: Option<&'static Encoding>,
    wanted: &[&str],
) -> Result<(Content, Header), Error> {
    let mut start = Vec::new();
    file.rewind()?;
    file::decode(&file, encoding).take(200).read_to_end(&mut start)?;
    let start = start.trim_ascii_start().to_ascii_lowercase();
    if MARKUP_STARTS.iter().any(|markup| start.starts_with(markup.as_bytes())) {
        return Err(Error::Markup);
    }
    if matches!(start.as_slice(), [b'{' | b'[', rest @ ..] if matches!(rest.trim_ascii_start(), [b'"' | b'{', ..]))
    {
        return Err(Error::Json);
    }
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
        _ => Ok((Content::Text { file, encoding, delimiter }, best.finish()?)),
    }
}

/// The sheet is the first of those whose header has most of the wanted names.
fn open_workbook(
    mut workbook: Workbook,
    name: Option<&str>,
    wanted: &[&str],
) -> Result<(Content, Header, Option<String>), Error> {
    let mut sheets = workbook.sheets(name)?;
    let names = |search: &HeaderSearch| search.rank().map(|(names, width)| (names, width > 1));
    let (mut best, mut position) = (HeaderSearch::new(wanted), 0);
    for (candidate, sheet) in sheets.iter().enumerate() {
        let mut search = HeaderSearch::new(wanted);
        workbook.read_rows(sheet, &Progress::hidden(), &mut |row| Ok(search.consider(row)))?;
        if names(&search) > names(&best) {
            (best, position) = (search, candidate);
        }
    }
    let (header, sheet) = (best.finish()?, sheets.remove(position));
    let note = (!sheets.is_empty()).then(|| {
        let others = words::quoted_list(sheets.iter().map(String::as_str));
        format!("the leads are read from sheet \"{sheet}\", and not from {others}")
    });
    let merges = workbook.prepare(&sheet)?;
    Ok((Content::Workbook { workbook, sheet, merges }, header, note))
}
