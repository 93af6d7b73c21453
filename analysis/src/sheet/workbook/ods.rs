//! The cells of an OpenDocument spreadsheet.
//!
//! Calamine reads these too, but it holds them all in memory, and tells neither how a cell is shown nor which are merged.

use std::{
    io::{BufRead, BufReader},
    ops::ControlFlow,
};

use calamine::Dimensions;
use domain::values::{decimal::Decimal, notation::Notation};
use quick_xml::{
    escape::{resolve_xml_entity, unescape},
    events::{BytesStart, Event},
};

use super::{
    Merges, Reader, SheetName,
    archive::{Archive, MAX_UNPACKED_MIB},
    cell::{Cell, CellVisitor},
    format::Format,
    unreadable,
};
use crate::sheet::{
    Error,
    progress::Progress,
    row::{Kind, MAX_COLUMNS, MAX_ROW_BYTES},
};

/// A repeated cell counts as this many bytes beside its text, which is about what it would take written out.
const BYTES_PER_CELL: u64 = 32;

pub struct Ods {
    archive: Archive,
    sheets: Vec<SheetName>,
}

/// A cell that holds something, and how often it is repeated to the right.
struct StoredCell {
    column: u32,
    repeats: u32,
    /// How many rows and columns it covers.
    span: (u32, u32),
    text: String,
    kind: Kind,
}

impl Ods {
    pub fn open(mut archive: Archive) -> Result<Self, Error> {
        let mut xml = Xml::new(BufReader::new(archive.read("content.xml")?.0));
        let (mut sheets, mut hidden_styles, mut style) = (Vec::new(), Vec::new(), None);
        while let Some(element) = xml.next_element()? {
            match element.name().0 {
                "style:style" => style = attribute(&element, "style:name"),
                "style:table-properties"
                    if attribute(&element, "table:display").is_some_and(|it| it == "false") =>
                {
                    hidden_styles.push(style.take());
                }
                "table:table" => sheets.push(SheetName {
                    name: attribute(&element, "table:name").unwrap_or_default(),
                    is_visible: !hidden_styles.contains(&attribute(&element, "table:style-name")),
                }),
                _ => {}
            }
        }
        drop(xml);
        Ok(Self { archive, sheets })
    }

    /// Visits each row that holds something, with its position.
    fn read_rows(
        &mut self,
        sheet: &str,
        progress: &Progress,
        mut visit: impl FnMut(u32, &[StoredCell]) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let (content, size) = self.archive.read("content.xml")?;
        let mut xml = Xml::new(BufReader::new(progress.counting(content, size)));
        let (mut is_in_sheet, mut next_row, mut unpacked) = (false, 0_u32, 0_u64);
        while let Some(element) = xml.next_element()? {
            match element.name().0 {
                "table:table" if is_in_sheet => break,
                "table:table" => is_in_sheet = attribute(&element, "table:name").unwrap_or_default() == sheet,
                "table:table-row" if is_in_sheet => {
                    let rows =
                        next_row..next_row.saturating_add(count(&element, "table:number-rows-repeated"));
                    let cells = xml.cells_of_row()?;
                    let bytes = cells
                        .iter()
                        .map(|it| u64::from(it.repeats) * (it.text.len() as u64 + BYTES_PER_CELL));
                    unpacked = unpacked.saturating_add(bytes.sum::<u64>().saturating_mul(rows.len() as u64));
                    if unpacked > MAX_UNPACKED_MIB << 20 {
                        return Err(Error::WorkbookTooLarge(MAX_UNPACKED_MIB));
                    }
                    next_row = rows.end;
                    for row in rows.take_while(|_| !cells.is_empty()) {
                        if visit(row, &cells)?.is_break() {
                            return Ok(());
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Reader for Ods {
    fn sheets(&self) -> Vec<SheetName> {
        self.sheets.clone()
    }

    fn read_cells(&mut self, sheet: &str, progress: &Progress, visit: CellVisitor) -> Result<(), Error> {
        self.read_rows(sheet, progress, |row, cells| {
            for stored in cells {
                for column in stored.column..stored.column + stored.repeats {
                    if visit(Cell { row, column, text: stored.text.as_str().into(), kind: stored.kind })?
                        .is_break()
                    {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn prepare(&mut self, sheet: &str) -> Result<Merges, Error> {
        let mut ranges = Vec::new();
        self.read_rows(sheet, &Progress::hidden(), |row, cells| {
            for &StoredCell { column, span, .. } in cells.iter().filter(|cell| cell.span != (1, 1)) {
                let end = (row.saturating_add(span.0 - 1), column.saturating_add(span.1 - 1));
                ranges.push(Dimensions::new((row, column), end));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(Merges::new(ranges))
    }
}

struct Xml<R> {
    reader: quick_xml::Reader<R>,
    buffer: Vec<u8>,
}

impl<R: BufRead> Xml<R> {
    fn new(text: R) -> Self {
        let mut reader = quick_xml::Reader::from_reader(text);
        reader.config_mut().expand_empty_elements = true;
        Self { reader, buffer: Vec::new() }
    }

    fn next(&mut self) -> Result<Event<'_>, Error> {
        self.buffer.clear();
        self.reader.read_event_into(&mut self.buffer).map_err(unreadable)
    }

    fn next_element(&mut self) -> Result<Option<BytesStart<'static>>, Error> {
        loop {
            match self.next()? {
                Event::Start(element) => return Ok(Some(element.into_owned())),
                Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    fn cells_of_row(&mut self) -> Result<Vec<StoredCell>, Error> {
        let (mut cells, mut column) = (Vec::new(), 0_u32);
        loop {
            let element = match self.next()? {
                Event::Start(element) => element.into_owned(),
                Event::End(_) | Event::Eof => return Ok(cells),
                _ => continue,
            };
            let repeats = count(&element, "table:number-columns-repeated");
            let (text, kind) = value_of(&element, self.shown_text()?);
            let end = column.saturating_add(repeats);
            if !text.is_empty() {
                if end as usize > MAX_COLUMNS {
                    return Err(Error::TooManyColumns(MAX_COLUMNS));
                }
                let span = (
                    count(&element, "table:number-rows-spanned"),
                    count(&element, "table:number-columns-spanned"),
                );
                cells.push(StoredCell { column, repeats, span, text, kind });
            }
            column = end;
        }
    }

    /// Reads to the end of a cell, and returns its paragraphs. A comment's paragraphs lie deeper, and are left out.
    fn shown_text(&mut self) -> Result<String, Error> {
        let (mut text, mut depth, mut is_in_paragraph) = (String::new(), 0, false);
        loop {
            match self.next()? {
                Event::Start(element) => {
                    depth += 1;
                    match element.name().0 {
                        name if depth == 1 => is_in_paragraph = name == "text:p",
                        "text:s" | "text:tab" if is_in_paragraph => text.push(' '),
                        "text:line-break" if is_in_paragraph => text.push('\n'),
                        _ => {}
                    }
                }
                Event::End(_) if depth > 0 => {
                    depth -= 1;
                    text.extend((depth == 0 && std::mem::take(&mut is_in_paragraph)).then_some('\n'));
                }
                Event::End(_) | Event::Eof => return Ok(text.trim_end().to_owned()),
                Event::Text(piece) if is_in_paragraph => text.push_str(&piece),
                Event::GeneralRef(entity) if is_in_paragraph => {
                    match entity.resolve_char_ref().map_err(unreadable)? {
                        Some(character) => text.push(character),
                        None => text.push_str(resolve_xml_entity(&entity).unwrap_or_default()),
                    }
                }
                _ => {}
            }
            if text.len() > MAX_ROW_BYTES {
                return Err(Error::RowTooLong);
            }
        }
    }
}

/// Returns the text that is `shown`, unless the stored value says the same more clearly.
fn value_of(cell: &BytesStart, shown: String) -> (String, Kind) {
    let stored = |name| attribute(cell, name);
    match stored("office:value-type").as_deref() {
        Some("float" | "currency")
            if let Some(number) = stored("office:value").and_then(|it| it.parse().ok()) =>
        {
            number_as_shown(number, shown)
        }
        Some("percentage")
            if shown.is_empty()
                && let Some(share) = stored("office:value").and_then(|it| it.parse().ok()) =>
        {
            Format::Fixed { decimals: 10, is_percent: true }.number(share)
        }
        Some("date") if let Some(date) = stored("office:date-value") => {
            let time = date.parse().or_else(|_| format!("{date}T00:00:00").parse());
            let is_year_first =
                shown.get(..4).is_some_and(|start| start == &date[..date.floor_char_boundary(4)]);
            let format = match shown.matches(':').count() {
                _ if shown.is_empty() => Format::General,
                colons => Format::Date { shows_time: colons > 0, shows_seconds: colons > 1, is_year_first },
            };
            time.map_or((shown, Kind::Text), |time| (format.date(time), Kind::Date))
        }
        Some("boolean") if let Some(flag) = stored("office:boolean-value") => (flag, Kind::Text),
        _ if shown.is_empty() => (stored("office:string-value").unwrap_or_default(), Kind::Text),
        _ => (shown, Kind::Text),
    }
}

fn number_as_shown(stored: f64, shown: String) -> (String, Kind) {
    let is_padded = matches!(shown.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let is_rounding =
        |read: &Decimal| read.to_string().parse().is_ok_and(|read: f64| (read - stored).abs() < 1.0);
    match Notation::default().number(&shown).ok().filter(is_rounding) {
        _ if is_padded => (shown, Kind::Text),
        Some(rounded) => (rounded.to_string(), Kind::Number),
        None => Format::General.number(stored),
    }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    Some(unescape(&element.try_get_attribute(name).ok()??.value).ok()?.into_owned())
}

/// Reads an attribute that counts something, and is 1 unless it says otherwise.
fn count(element: &BytesStart, name: &str) -> u32 {
    attribute(element, name).and_then(|count| count.parse().ok()).unwrap_or(1).max(1)
}
