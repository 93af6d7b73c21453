//! Reading a CRM's CSV export, as people save it.

use std::{io::Read, mem};

use anyhow::{Context, anyhow, bail, ensure};
use csv::{ReaderBuilder, StringRecord};
use domain::values::text::is_blank;

use super::{Backtest, Plan, Report};
use crate::sheet::{Columns, Tidy};

const DELIMITERS: [u8; 3] = *b",;\t";
/// How far down the header may stand.
const HEAD_ROWS: usize = 50;
const HEAD_BYTES: u64 = 1 << 20;

pub struct Measured {
    pub report: Report,
    /// About lines that were not read as leads.
    pub notes: Vec<String>,
}

/// Every row below the header is scored, is empty, or ends the backtest with its line and the cause.
pub fn measure(mut text: impl Read, plan: &Plan) -> anyhow::Result<Measured> {
    let mut head = Vec::new();
    text.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
    let header = find_header(&head, plan)?;
    let mut backtest =
        Backtest::new(plan, &header.columns).with_context(|| format!("line {}", header.line))?;

    let mut rows = Rows::new(head.as_slice().chain(text), header.delimiter);
    for _ in 0..=header.rows_above {
        rows.advance()?;
    }
    let (mut first_row, mut swallower) = (None, None);
    while rows.advance()? {
        let Rows { row, line, .. } = &rows;
        check_shape(row, &header, *first_row.get_or_insert((*line, row.len())))
            .and_then(|()| Ok(backtest.add(|column| &row[column])?))
            .with_context(|| format!("line {line}"))?;
        swallower = swallower.or_else(|| may_hold_rows(row, &header).then_some(*line));
    }

    let report = backtest.report();
    ensure!(report.leads > 0, "there are no leads below the header on line {}", header.line);
    let title = (header.rows_above > 0).then(|| {
        format!("the header is on line {}, and the lines above it are not read as leads", header.line)
    });
    let swallowed = swallower.map(|line| {
        format!(
            "line {line} has a quoted cell whose lines look like rows. If they are, delete the stray quotes"
        )
    });
    Ok(Measured { report, notes: title.into_iter().chain(swallowed).collect() })
}

/// Two stray quotes in one column make a valid cell of the rows between them.
fn may_hold_rows(row: &StringRecord, header: &Header) -> bool {
    let delimiters = |cell: &str| cell.matches(char::from(header.delimiter)).count();
    row.as_slice().contains('\n')
        && row.iter().any(|cell| cell.contains('\n') && delimiters(cell) + 1 >= header.cells)
}

/// An empty cell beyond the header is harmless where every row has one. In one row alone, it may have been pushed
/// there by a stray delimiter. `first_row` is a line and its number of cells.
fn check_shape(row: &StringRecord, header: &Header, first_row: (u64, usize)) -> anyhow::Result<()> {
    let fits_header = row.len() >= header.columns.width() && row.iter().skip(header.cells).all(is_blank);
    let fits_first_row = row.len().max(header.cells) == first_row.1.max(header.cells);
    if !(fits_header && fits_first_row) {
        let (line, expected) = if fits_header { first_row } else { (header.line, header.cells) };
        bail!(
            "expected {expected} cells as on line {line}, found {}; \
             quote any cell that holds {:?}, and delete rows that are not leads",
            row.len(),
            char::from(header.delimiter)
        );
    }
    ensure!(!header.columns.are_repeated_by(row), "the header is repeated here; delete this row");
    Ok(())
}

struct Header {
    delimiter: u8,
    columns: Columns,
    cells: usize,
    /// Not counting empty ones.
    rows_above: usize,
    line: u64,
}

/// The header is the row that, under some delimiter, names most of the columns we need. Among equals it is the
/// widest, since a title is narrow, and then the first. A row above it that names two of them starts another table.
fn find_header(head: &[u8], plan: &Plan) -> anyhow::Result<Header> {
    let (mut best, mut fault, mut table_starts) = (None, None, Vec::new());
    for delimiter in DELIMITERS {
        let mut rows = Rows::new(head, delimiter);
        for rows_above in 0..HEAD_ROWS {
            match rows.advance() {
                Ok(true) => {}
                end => {
                    fault = fault.or(end.err());
                    break;
                }
            }
            let columns = Columns::new(&rows.row);
            let for_rules = plan.rule_columns().filter(|name| columns.has(name)).count();
            let merit = (for_rules + usize::from(columns.has(&plan.outcome.name)), columns.width());
            if merit.0 > 1 {
                table_starts.push(rows.line);
            }
            if best.as_ref().is_none_or(|(best, _)| merit > *best) {
                let (cells, line) = (rows.row.len(), rows.line);
                best = Some((merit, Header { delimiter, columns, cells, rows_above, line }));
            }
        }
    }
    match (best, fault) {
        (Some(((0, _), _)) | None, Some(fault)) => Err(fault),
        (Some((_, header)), _) => match table_starts.into_iter().find(|&line| line < header.line) {
            Some(line) => bail!("lines {line} and {} both look like a header; keep one table", header.line),
            None => Ok(header),
        },
        (None, None) => bail!("the file is empty; expected a header, then one lead a row"),
    }
}

struct Rows<R> {
    csv: csv::Reader<Tidy<R>>,
    row: StringRecord,
    /// Where the row starts.
    line: u64,
}

impl<R: Read> Rows<R> {
    fn new(text: R, delimiter: u8) -> Self {
        let mut options = ReaderBuilder::new();
        options.delimiter(delimiter).has_headers(false).flexible(true);
        Self { csv: options.from_reader(Tidy::new(text, delimiter)), row: StringRecord::new(), line: 0 }
    }

    /// Moves to the next row that is not empty. False at the end.
    fn advance(&mut self) -> anyhow::Result<bool> {
        loop {
            let mut bytes = mem::take(&mut self.row).into_byte_record();
            if !self.csv.read_byte_record(&mut bytes).map_err(|error| anyhow!("{error}"))? {
                return Ok(false);
            }
            // The parser's own line for a row is that of any empty lines before it.
            let breaks = bytes.as_slice().iter().filter(|&&byte| byte == b'\n').count();
            self.line = self.csv.position().line() - 1 - breaks as u64;
            self.row = StringRecord::from_byte_record(bytes).map_err(|_| {
                anyhow!(
                    "line {}: the text is not UTF-8; save it as \"CSV UTF-8\", or name its --encoding",
                    self.line
                )
            })?;
            if !self.row.iter().all(is_blank) {
                return Ok(true);
            }
        }
    }
}
