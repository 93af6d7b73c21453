//! A report as one page that loads nothing and runs no script.

use askama::Template;

use super::Document;
use crate::{backtest::Gain, wording::percent};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    document: &'a Document<'a>,
    counts: [String; 3],
    gains: Vec<Point>,
}

/// A place in the gains chart, which is 400 wide and 300 high.
struct Point {
    x: String,
    y: String,
    label: String,
}

impl Document<'_> {
    pub fn as_page(&self) -> askama::Result<String> {
        let gains = self.report.gains.iter().map(point).collect();
        Page { document: self, counts: self.counts(), gains }.render()
    }
}

fn point(gain: &Gain) -> Point {
    let [leads, conversions] = [gain.share_of_leads, gain.share_of_conversions].map(percent);
    Point {
        x: format!("{:.1}", 400.0 * gain.share_of_leads),
        y: format!("{:.1}", 300.0 * (1.0 - gain.share_of_conversions)),
        label: format!("Score {} or more: {leads} of leads, {conversions} of buyers", gain.min_score),
    }
}
