//! The report in a terminal.

use comfy_table::{CellAlignment, Table, presets};
use console::style;

use super::tables::{self, AUC_LEGEND, BAND_HEADER, BAND_LEGEND, RULE_HEADER, RULE_LEGEND};
use crate::backtest::Report;

type Escape = fn(&str) -> String;

const BAR_WIDTH: f64 = 30.0;

/// `plain` makes other people's text safe for a terminal.
pub fn render(report: &Report, plain: Escape) -> String {
    let sections =
        [Some(summary(report)), Some(bands(report, plain)), rules(report, plain), warnings(report, plain)];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

fn summary(report: &Report) -> String {
    let (leads, converted) = (tables::count(report.leads), tables::count(report.converted));
    let (rate, auc) = (tables::percent(report.conversion_rate), tables::auc(report));
    let headline = format!("{leads} leads, {converted} converted ({rate}), AUC {auc}");
    format!("{}\n{}", style(headline).bold(), style(AUC_LEGEND).dim())
}

fn bands(report: &Report, plain: Escape) -> String {
    let (rows, lengths): (Vec<_>, Vec<_>) = tables::bands(report).unzip();
    let bars = lengths.into_iter().map(|length| "█".repeat((length * BAR_WIDTH).round() as usize));
    let lines: Vec<String> = (figures(BAND_HEADER, rows, plain)
        .lines()
        .zip([String::new()].into_iter().chain(bars)))
    .map(
        |(line, bar)| if bar.is_empty() { line.to_owned() } else { format!("{line}  {}", style(bar).cyan()) },
    )
    .collect();
    format!("{}\n{}", lines.join("\n"), style(BAND_LEGEND).dim())
}

fn rules(report: &Report, plain: Escape) -> Option<String> {
    let table = figures(RULE_HEADER, report.rules.iter().map(tables::rule), plain);
    (!report.rules.is_empty()).then(|| format!("{table}\n{}", style(RULE_LEGEND).dim()))
}

fn warnings(report: &Report, plain: Escape) -> Option<String> {
    let lines = report.warnings.iter().map(|warning| format!("\n- {}", plain(&warning.message)));
    (!report.warnings.is_empty())
        .then(|| format!("{}{}", style("Warnings").yellow().bold(), lines.collect::<String>()))
}

/// A name, then figures aligned on the right.
fn figures<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
    plain: Escape,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| plain(&cell))));
    for (position, column) in table.column_iter_mut().enumerate() {
        column.set_padding((if position == 0 { 0 } else { 2 }, 0));
        column.set_cell_alignment(if position == 0 { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}
