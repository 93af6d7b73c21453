//! A report in a terminal.

use comfy_table::{CellAlignment, presets};
use console::style;

use super::{
    Document,
    document::Answer,
    tables::{Kind, Table, TableRow},
};

/// Makes other people's text safe for a terminal.
type Escape = fn(&str) -> String;

const BAR_WIDTH: f64 = 30.0;

impl Document<'_> {
    /// The notes are left out, since they belong on standard error.
    pub fn for_terminal(&self, escape: Escape) -> String {
        let facts: Vec<String> =
            self.facts.iter().map(|(label, value)| format!("{label}: {value}")).collect();
        let heading =
            format!("{}\n{}", style(escape(&self.title)).bold(), style(escape(&facts.join(" · "))).dim());
        let answer = |answer: &Answer, mark: &str| {
            let lines: String = answer.sentences.iter().map(|it| format!("\n{mark}{}", escape(it))).collect();
            format!("{}{lines}", style(&answer.title).bold())
        };
        let answers = [heading, answer(&self.trust, ""), answer(&self.call, ""), answer(&self.changes, "- ")];
        let tables = self.tables.iter().map(|table| render(table, escape));
        answers.into_iter().chain(tables).collect::<Vec<_>>().join("\n\n")
    }
}

fn render(table: &Table, escape: Escape) -> String {
    let rows = match table.kind {
        Kind::Remarks => {
            table.rows.iter().map(|row| escape(&format!("- {}", row.cells.join(": ")))).collect()
        }
        Kind::Figures | Kind::Rules => aligned(table, escape),
    };
    let above = [style(&table.title).bold().to_string()].into_iter().chain(table.introduction.clone());
    let legend = table.legend.iter().map(|sentence| style(sentence).dim().to_string());
    above.chain(rows).chain(legend).collect::<Vec<_>>().join("\n")
}

/// Names that may be long come after the figures, so that a line that wraps leaves the columns whole.
fn aligned(table: &Table, escape: Escape) -> Vec<String> {
    let skipped = usize::from(table.kind == Kind::Rules);
    let header =
        (!table.header.is_empty()).then(|| TableRow { cells: table.header.clone(), ..TableRow::default() });
    let rows = || header.iter().chain(&table.rows);
    let mut figures = comfy_table::Table::new();
    figures.load_style(presets::NOTHING);
    figures.add_rows(rows().map(|row| row.cells[skipped..].iter().map(|cell| escape(cell))));
    for (position, column) in figures.column_iter_mut().enumerate() {
        column.set_padding((if position == 0 { 0 } else { 2 }, 0));
        column.set_cell_alignment(if position + skipped == 0 {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    let line = |(figures, row): (&str, &TableRow)| {
        let bar = "█".repeat((row.bar.unwrap_or_default() * BAR_WIDTH).round() as usize);
        let ends = [
            row.badge.as_ref().map(|badge| style(badge.to_uppercase()).red().bold().to_string()),
            row.cells[..skipped].first().map(|name| escape(name)),
            (!row.details.is_empty())
                .then(|| style(escape(&format!("[{}]", row.details.join("; ")))).dim().to_string()),
            (!bar.is_empty()).then(|| style(&bar).cyan().to_string()),
        ];
        [figures.to_owned()].into_iter().chain(ends.into_iter().flatten()).collect::<Vec<_>>().join("  ")
    };
    figures.trim_fmt().lines().zip(rows()).map(line).collect()
}
