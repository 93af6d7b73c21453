//! Writing scores as CSV, JSON Lines or a workbook. No cell can become a formula.

use std::{fs::File, io::Write};

use rust_xlsxwriter::{Format, Workbook};

use super::ScoredLead;
use crate::{Error, words::shorten};

const HEADER: [&str; 3] = ["id", "score", "reasons"];
/// The most characters that Excel allows in a cell.
const MAX_CELL_CHARS: usize = 32_767;

pub trait ScoreWriter {
    fn write(&mut self, lead: &ScoredLead) -> Result<(), Error>;
    fn finish(&mut self) -> Result<(), Error>;
}

/// Each of them writes nothing before the first lead.
pub fn csv_writer<'a>(out: impl Write + 'a) -> Box<dyn ScoreWriter + 'a> {
    Box::new(CsvScores { csv: csv::Writer::from_writer(out), has_header: false })
}

pub fn json_writer<'a>(out: impl Write + 'a) -> Box<dyn ScoreWriter + 'a> {
    Box::new(JsonScores(std::io::BufWriter::new(out)))
}

pub fn workbook_writer(file: File) -> Result<Box<dyn ScoreWriter>, Error> {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet_with_constant_memory()?;
    sheet.set_name("Scores")?.set_column_width(0, 20)?.set_column_width(2, 100)?.set_freeze_panes(1, 0)?;
    sheet.write_row_with_format(0, 0, HEADER, &Format::new().set_bold())?;
    Ok(Box::new(WorkbookScores { workbook, rows: 0, file }))
}

struct CsvScores<W: Write> {
    csv: csv::Writer<W>,
    has_header: bool,
}

impl<W: Write> ScoreWriter for CsvScores<W> {
    fn write(&mut self, lead: &ScoredLead) -> Result<(), Error> {
        if !std::mem::replace(&mut self.has_header, true) {
            self.csv.write_record(HEADER)?;
        }
        Ok(self.csv.write_record([
            as_text(lead.id),
            lead.score.to_string(),
            as_text(&lead.reasons.join("; ")),
        ])?)
    }

    fn finish(&mut self) -> Result<(), Error> {
        Ok(self.csv.flush()?)
    }
}

/// Puts an apostrophe before whatever a spreadsheet would take for a formula, and a space for each control character.
/// Where the list separator is a semicolon, a spreadsheet starts a new cell after one, so that counts as a start too.
fn as_text(cell: &str) -> String {
    let (mut text, mut at_start) = (String::with_capacity(cell.len()), true);
    for next in cell.chars().map(|c| if c.is_control() { ' ' } else { c }) {
        if at_start && matches!(next, '=' | '+' | '-' | '@' | '＝' | '＋' | '－' | '＠') {
            text.push('\'');
        }
        at_start = next == ';' || (at_start && (next.is_whitespace() || next == '"'));
        text.push(next);
    }
    text
}

struct JsonScores<W>(W);

impl<W: Write> ScoreWriter for JsonScores<W> {
    fn write(&mut self, lead: &ScoredLead) -> Result<(), Error> {
        serde_json::to_writer(&mut self.0, lead).map_err(std::io::Error::from)?;
        Ok(writeln!(self.0)?)
    }

    fn finish(&mut self) -> Result<(), Error> {
        Ok(self.0.flush()?)
    }
}

struct WorkbookScores {
    workbook: Workbook,
    rows: u32,
    file: File,
}

impl ScoreWriter for WorkbookScores {
    fn write(&mut self, lead: &ScoredLead) -> Result<(), Error> {
        self.rows += 1;
        let sheet = self.workbook.worksheet_from_index(0)?;
        sheet.write_string(self.rows, 0, shorten(lead.id, MAX_CELL_CHARS))?;
        sheet.write_number(self.rows, 1, lead.score)?;
        sheet.write_string(self.rows, 2, shorten(&lead.reasons.join("; "), MAX_CELL_CHARS))?;
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.workbook.worksheet_from_index(0)?.autofilter(0, 0, self.rows, 2)?;
        Ok(self.workbook.save_to_writer(&mut self.file)?)
    }
}
