//! A report as one page that loads nothing and runs no script.

use askama::Template;
use wording::{Language, say};

use super::{Document, tables::Kind};
use crate::measure::{Gain, Trust};

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    document: &'a Document<'a>,
    /// The class that colours the answer on trust.
    tone: &'static str,
    chart: Option<Chart>,
}

struct Chart {
    title: String,
    across: String,
    up: String,
    legend: String,
    points: Vec<Point>,
}

/// A place in the chart, which is 400 wide and 300 high.
struct Point {
    x: String,
    y: String,
    label: String,
    is_advised: bool,
}

impl Document<'_> {
    pub fn as_page(&self) -> askama::Result<String> {
        use Trust::*;
        let tone = match self.report.trust {
            Fair | Good | VeryGood => "good",
            Provisional | TooFewLeads | Weak | TooGood => "doubtful",
            OneOutcome | Leak | NoRules | Backwards | Chance => "bad",
        };
        Page { document: self, tone, chart: self.chart() }.render()
    }

    fn chart(&self) -> Option<Chart> {
        let (language, advised) = (self.language, self.report.call?.gain.min_score);
        Some(Chart {
            title: say!(language, "chart-title"),
            across: say!(language, "chart-across"),
            up: say!(language, "column-buyers-reached"),
            legend: say!(language, "chart-legend", score = advised),
            points: self.report.ranking.gains.iter().map(|gain| point(gain, advised, language)).collect(),
        })
    }
}

fn point(gain: &Gain, advised: u8, language: Language) -> Point {
    let [leads, buyers] = [gain.share_of_leads, gain.share_of_conversions].map(|it| language.percent(it, 0));
    Point {
        x: format!("{:.1}", 400.0 * gain.share_of_leads),
        y: format!("{:.1}", 300.0 * (1.0 - gain.share_of_conversions)),
        label: say!(language, "chart-point", score = gain.min_score, leads = leads, buyers = buyers),
        is_advised: gain.min_score == advised,
    }
}
