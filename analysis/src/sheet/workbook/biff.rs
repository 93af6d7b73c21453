//! The number format of each cell of an .xls workbook, which calamine reads past.
//!
//! The file is a list of records, each with a type, a length and a body, as [MS-XLS] describes them.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufReader, Read},
    iter,
};

use super::{archive::MAX_UNPACKED_MIB, format::Format, unreadable};
use crate::sheet::Error;

const FORMULA: u16 = 0x0006;
const SHEET: u16 = 0x0085;
const NUMBERS_IN_A_ROW: u16 = 0x00bd;
const STYLE: u16 = 0x00e0;
const NUMBER: u16 = 0x0203;
const SHORT_NUMBER: u16 = 0x027e;
const FORMAT: u16 = 0x041e;
const TEXTS_AND_FLAGS: [u16; 3] = [0x00fd, 0x0204, 0x0205];

/// Calamine gives each sheet a slot of this size for every cell up to the last row and column that are used.
const BYTES_PER_SLOT: u64 = 32;

#[derive(Default)]
pub struct CellFormats {
    /// The format of each style.
    formats: Vec<Format>,
    /// The row, column and style of each sheet's numbers, in order.
    sheets: Vec<Vec<((u16, u16), u16)>>,
}

impl CellFormats {
    pub fn read(file: &File) -> Result<Self, Error> {
        if file.metadata()?.len() > MAX_UNPACKED_MIB << 20 {
            return Err(Error::WorkbookTooLarge(MAX_UNPACKED_MIB));
        }
        let mut parts = cfb::CompoundFile::open(BufReader::new(file)).map_err(unreadable)?;
        // An .xlsx workbook with a password is wrapped in the container of an .xls one.
        if parts.is_stream("EncryptedPackage") {
            return Err(Error::Password);
        }
        // Excel 95 and older call the stream `Book`, and lay out their formats in another way.
        let Ok(stream) = parts.open_stream("Workbook") else { return Ok(Self::default()) };
        let mut bytes = Vec::new();
        stream.take(MAX_UNPACKED_MIB << 20).read_to_end(&mut bytes).map_err(unreadable)?;
        Self::parse(&bytes)
    }

    pub fn of(&self, sheet: usize, (row, column): (u32, u32)) -> &Format {
        let find = || {
            let (cells, position) =
                (self.sheets.get(sheet)?, (row.try_into().ok()?, column.try_into().ok()?));
            let found = cells.binary_search_by_key(&position, |&(position, _)| position).ok()?;
            self.formats.get(usize::from(cells[found].1))
        };
        find().unwrap_or(&Format::General)
    }

    fn parse(stream: &[u8]) -> Result<Self, Error> {
        let (mut all, mut codes, mut slots) = (Self::default(), HashMap::new(), 0);
        for (kind, body) in records(stream) {
            match (kind, word(body, 0), word(body, 2)) {
                (FORMAT, Some(id), _) => {
                    codes.extend(format_code(body).map(|code| (id, Format::parse(&code))))
                }
                (STYLE, _, Some(id)) => {
                    all.formats.push(codes.get(&id).cloned().unwrap_or_else(|| built_in(id)))
                }
                (SHEET, Some(low), Some(high)) => {
                    let start = usize::from(high) << 16 | usize::from(low);
                    let (numbers, extent) = numbers_of(stream.get(start..).unwrap_or_default());
                    slots += extent;
                    if slots * BYTES_PER_SLOT > MAX_UNPACKED_MIB << 20 {
                        return Err(Error::WorkbookTooLarge(MAX_UNPACKED_MIB));
                    }
                    all.sheets.push(numbers);
                }
                _ => {}
            }
        }
        Ok(all)
    }
}

/// A cell's row and column, and the index of its style.
type StyledCell = ((u16, u16), u16);

/// Returns the style of each number of a sheet, and how many slots its cells need.
fn numbers_of(sheet: &[u8]) -> (Vec<StyledCell>, u64) {
    let (mut numbers, mut last, mut cells) = (Vec::new(), (0, 0), 0);
    for (kind, body) in records(sheet) {
        let Some((row, column)) = word(body, 0).zip(word(body, 2)) else { continue };
        let count = match kind {
            NUMBER | SHORT_NUMBER | FORMULA => 1,
            NUMBERS_IN_A_ROW => (body.len() / 6).saturating_sub(1),
            _ if TEXTS_AND_FLAGS.contains(&kind) => 0,
            _ => continue,
        };
        let columns = (column..=u16::MAX).zip(0..count);
        numbers.extend(columns.filter_map(|(column, nth)| Some(((row, column), word(body, 4 + 6 * nth)?))));
        last = (last.0.max(u64::from(row)), last.1.max(u64::from(column) + count as u64));
        cells += 1;
    }
    numbers.sort_unstable();
    (numbers, ((last.0 + 1) * (last.1 + 1)).max(cells))
}

/// Returns the type and body of each record, up to the one that ends the workbook's own part or a sheet.
fn records(mut bytes: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    const END: u16 = 0x000a;
    iter::from_fn(move || {
        let (kind, length) = (word(bytes, 0).filter(|&kind| kind != END)?, word(bytes, 2)?);
        let body;
        (body, bytes) = bytes[4..].split_at_checked(length.into())?;
        Some((kind, body))
    })
}

fn word(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// After its id and its length, a flag says whether the code is in UTF-16 or in Latin-1.
fn format_code(body: &[u8]) -> Option<String> {
    let (&flags, text) = body.get(4..)?.split_first()?;
    let encoding = if flags & 1 == 1 { encoding_rs::UTF_16LE } else { encoding_rs::WINDOWS_1252 };
    Some(encoding.decode_without_bom_handling(text).0.into_owned())
}

/// Returns one of the formats that a workbook names only by their id.
fn built_in(id: u16) -> Format {
    Format::parse(match id {
        1 | 3 | 5 | 6 | 37 | 38 | 41 | 42 => "0",
        2 | 4 | 7 | 8 | 39 | 40 | 43 | 44 => "0.00",
        9 => "0%",
        10 => "0.00%",
        14..=17 => "d/m/yyyy",
        18..=21 | 45..=47 => "h:mm:ss",
        22 => "d/m/yyyy h:mm",
        _ => "General",
    })
}
