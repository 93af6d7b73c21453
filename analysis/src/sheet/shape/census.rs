//! The first pass over a sheet, which learns what its plain leads look like, and where its footer starts.

use domain::values::blank::is_blank;

use super::{
    Look, labels,
    suspicion::{Outline, Suspicion},
};
use crate::sheet::{Doubt, Row};

/// Qualtrics puts two more rows under the header, and the second has this in each cell.
const QUALTRICS_MARK: &str = "{\"ImportId\":";

#[derive(Default)]
pub struct Census {
    /// It counts the rows that raise no suspicion.
    pub plain_leads: u64,
    pub last_plain_line: u64,
    /// The rows up to this line continue the header.
    pub last_header_line: u64,
    pub footer_line: Option<u64>,
    pub has_suspects: bool,
    pub has_totals: bool,
    /// Some plain lead has nothing in the first column.
    pub may_lack_key: bool,
    rows: u64,
    /// The line of the last lone cell that followed an empty row, unless a plain lead has come since.
    block_line: Option<u64>,
    first_lead: Option<Row>,
    /// These leave out the first lead, which is compared with them.
    columns: Vec<Contents>,
    /// Whether some whole row has each [`start_style`].
    start_styles: [bool; 8],
}

#[derive(Clone, Copy, Default)]
struct Contents {
    with_digits: u64,
    has_only_words: bool,
}

impl Census {
    pub fn count(&mut self, outline: &Outline, suspicion: Option<Suspicion>) {
        let row = outline.row;
        self.rows += 1;
        if self.rows <= 2 && outline.start().starts_with(QUALTRICS_MARK) {
            *self =
                Self { rows: self.rows, last_header_line: row.line, has_suspects: true, ..Self::default() };
            return;
        }
        if row.width() >= outline.columns.width() {
            self.start_styles[start_style(row)] = true;
        }
        let Some(suspicion) = suspicion else { return self.count_plain_lead(outline) };
        self.has_suspects = true;
        self.has_totals |= matches!(suspicion, Suspicion::Total(_));
        if row.follows_empty_row && outline.filled.len() == 1 {
            self.block_line = Some(row.line);
        }
        if suspicion == Suspicion::Footer {
            self.footer_line = self.footer_line.or(self.block_line).or(Some(row.line));
        }
    }

    /// Returns true if the column has phones, dates, amounts or codes, and never only words.
    pub fn has_only_data(&self, column: usize) -> bool {
        self.columns.get(column).is_some_and(|it| it.with_digits > 1 && !it.has_only_words)
    }

    /// Returns true if the row starts unlike every whole row, as the rest of a cell does after an unquoted line break.
    pub fn starts_oddly(&self, row: &Row) -> bool {
        self.start_styles.contains(&true) && !self.start_styles[start_style(row)]
    }

    /// Returns the first row, if it has words wherever the other rows have data, as a header in another language does.
    pub fn doubtful_first_row(&self) -> Option<(&Row, Doubt)> {
        let row = self.first_lead.as_ref()?;
        let columns = (0..self.columns.len()).filter(|&column| self.has_only_data(column));
        let cells: Vec<&str> = columns.map(|column| row.cell(column)).collect();
        let is_name = |cell: &&str| !has_digits(cell) && !is_blank(cell);
        let is_header = cells.iter().all(is_name)
            && (cells.len() > 2 || cells.iter().any(|it| labels::names_a_column(it)));
        is_header.then_some((row, Doubt::Header))
    }

    fn count_plain_lead(&mut self, outline: &Outline) {
        self.plain_leads += 1;
        (self.last_plain_line, self.block_line, self.footer_line) = (outline.row.line, None, None);
        self.may_lack_key |= outline.lacks_key();
        if self.first_lead.is_none() {
            self.first_lead = Some(outline.row.clone());
            self.columns = vec![Contents::default(); outline.columns.width()];
            return;
        }
        for &(column, look) in outline.filled {
            if let Some(contents) = self.columns.get_mut(column).filter(|it| !it.has_only_words) {
                contents.has_only_words = look == Look::Words && !has_digits(outline.row.cell(column));
                contents.with_digits += 1;
            }
        }
    }
}

fn has_digits(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit() || byte == b'@')
}

/// Sorts a row into one of eight styles, by whether its first cell has digits, spaces and a small first letter.
fn start_style(row: &Row) -> usize {
    let cell = row.cell(0);
    let traits = [has_digits(cell), cell.contains(' '), cell.starts_with(char::is_lowercase)];
    traits.into_iter().fold(0, |style, is_present| 2 * style + usize::from(is_present))
}
