//! A report in a terminal.

use comfy_table::{CellAlignment, presets};
use console::style;

use super::{
    Document,
    tables::{Table, TableRow},
};

/// Makes other people's text safe for a terminal.
type Escape = fn(&str) -> String;

const BAR_WIDTH: f64 = 30.0;

impl Document<'_> {
    /// Without the notes, which belong on standard error.
    pub fn for_terminal(&self, escape: Escape) -> String {
        let left_out = self.left_out.iter().map(|it| escape(&format!("{}: {}", it.column, it.reason)));
        let warnings = self.report.warnings.iter().map(|warning| escape(&warning.message));
        let lists = [
            list(style("Left out (--keep uses one anyway)").bold(), left_out),
            list(style("Warnings").yellow().bold(), warnings),
        ];
        let tables = self.tables.iter().map(|table| render(table, escape));
        [self.summary(escape)]
            .into_iter()
            .chain(tables)
            .chain(lists.into_iter().flatten())
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    fn summary(&self, escape: Escape) -> String {
        let [leads, converted, rate] = self.counts();
        let interval = self.interval().map(|interval| format!(" ({interval})")).unwrap_or_default();
        let headline = format!("{leads} leads, {converted} converted ({rate}), AUC {}{interval}", self.auc());
        let facts: Vec<String> =
            self.subject.facts.iter().map(|(label, value)| format!("{label}: {}", escape(value))).collect();
        let small_print = format!("{}\n{}", facts.join(". "), self.legends.join("\n"));
        format!(
            "{}\n{}\n{}",
            style(headline).bold(),
            escape(&self.report.verdict).replace(". ", ".\n"),
            style(small_print).dim()
        )
    }
}

fn list(title: impl std::fmt::Display, items: impl Iterator<Item = String>) -> Option<String> {
    let items: String = items.map(|item| format!("\n- {item}")).collect();
    (!items.is_empty()).then(|| format!("{title}{items}"))
}

/// Names that may be long come after the figures, so that a line that wraps leaves the columns whole.
fn render(table: &Table, escape: Escape) -> String {
    let skipped = usize::from(table.has_details());
    let mut figures = comfy_table::Table::new();
    figures.load_style(presets::NOTHING).set_header(&table.header[skipped..]);
    figures.add_rows(table.rows.iter().map(|row| row.cells[skipped..].iter().map(|cell| escape(cell))));
    for (position, column) in figures.column_iter_mut().enumerate() {
        column.set_padding((if position == 0 { 0 } else { 2 }, 0));
        column.set_cell_alignment(if position + skipped == 0 {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    let ends = [table.header[..skipped].concat()]
        .into_iter()
        .chain(table.rows.iter().map(|row| line_end(row, escape)));
    let figures = figures.trim_fmt();
    let lines = figures
        .lines()
        .zip(ends)
        .map(|(line, end)| if end.is_empty() { line.to_owned() } else { format!("{line}  {end}") });
    let legend = (!table.legend.is_empty()).then(|| style(&table.legend).dim().to_string());
    lines.chain(legend).collect::<Vec<_>>().join("\n")
}

fn line_end(row: &TableRow, escape: Escape) -> String {
    let bar = "█".repeat((row.bar.unwrap_or_default() * BAR_WIDTH).round() as usize);
    match &row.detail {
        Some(detail) => {
            let mark =
                if row.is_harmful { format!("{} ", style("HARMFUL").red().bold()) } else { String::new() };
            format!("{mark}{} {}", escape(detail), style(format!("[{}]", escape(&row.cells[0]))).dim())
        }
        None if bar.is_empty() => bar,
        None => style(bar).cyan().to_string(),
    }
}
