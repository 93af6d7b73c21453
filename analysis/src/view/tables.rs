//! The report's figures as text, the same in the terminal and on the page.

use crate::backtest::{Band, Report, RuleStatistics};

pub const BAND_HEADER: [&str; 5] = ["Score", "Leads", "Converted", "Rate", "Lift"];
pub const RULE_HEADER: [&str; 7] =
    ["Rule", "Points", "Matched", "Unreadable", "Rate", "Lift", "AUC change without it"];

pub const AUC_LEGEND: &str =
    "AUC is the chance that a converted lead outscores one that was not: 0.5 is a coin toss, 1 is perfect.";
pub const BAND_LEGEND: &str = "Lift is a conversion rate over that of all leads.";
pub const RULE_LEGEND: &str =
    "Rate and lift are those of the leads a rule matched. If AUC falls without a rule, the rule helps.";

const NO_FIGURE: &str = "-";

/// The bands that hold leads, each with its rate as a share of the best band's, for a bar.
pub fn bands(report: &Report) -> impl Iterator<Item = ([String; 5], f64)> {
    let rate = |band: &Band| band.conversion.conversion_rate.unwrap_or_default();
    let best = report.bands.iter().map(rate).fold(f64::MIN_POSITIVE, f64::max);
    report.bands.iter().filter(|band| band.leads > 0).map(move |band| {
        let cells = [
            format!("{}-{}", band.min_score, band.max_score),
            count(band.leads),
            count(band.conversion.converted),
            percent(band.conversion.conversion_rate),
            lift(band.conversion.lift),
        ];
        (cells, rate(band) / best)
    })
}

pub fn rule(rule: &RuleStatistics) -> [String; 7] {
    [
        rule.rule_id.as_str().to_owned(),
        format!("{:+}", rule.points),
        count(rule.matched),
        count(rule.unreadable),
        percent(rule.conversion.conversion_rate),
        lift(rule.conversion.lift),
        rule.auc_change_without.map_or(NO_FIGURE.into(), |change| format!("{change:+.4}")),
    ]
}

pub fn count(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

pub fn percent(share: Option<f64>) -> String {
    share.map_or(NO_FIGURE.into(), |share| format!("{:.1}%", 100.0 * share))
}

pub fn auc(report: &Report) -> String {
    report.auc.map_or(NO_FIGURE.into(), |auc| format!("{auc:.4}"))
}

fn lift(lift: Option<f64>) -> String {
    lift.map_or(NO_FIGURE.into(), |lift| format!("{lift:.2}×"))
}
