//! The report as one page that loads nothing and runs no script.

use askama::Template;

use super::tables;
use crate::backtest::{Gain, Report};

#[derive(Template)]
#[template(path = "backtest.html")]
struct Page<'a> {
    report: &'a Report,
    export: &'a str,
    gains: Vec<Point>,
}

/// A place in the gains chart, which is 400 wide and 300 high.
struct Point {
    x: String,
    y: String,
    label: String,
}

pub fn render(report: &Report, export: &str) -> askama::Result<String> {
    Page { report, export, gains: report.gains.iter().map(point).collect() }.render()
}

fn point(gain: &Gain) -> Point {
    let [leads, conversions] =
        [gain.share_of_leads, gain.share_of_conversions].map(Some).map(tables::percent);
    Point {
        x: format!("{:.1}", 400.0 * gain.share_of_leads),
        y: format!("{:.1}", 300.0 * (1.0 - gain.share_of_conversions)),
        label: format!("Score {} or more: {leads} of leads, {conversions} of conversions", gain.min_score),
    }
}
