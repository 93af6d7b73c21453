//! A report's tables as text, the same in the terminal and on the page. Each explains its own figures.

use domain::values::text::excerpt;
use wording::{Language, say};

use super::{Subject, remarks, rules};
use crate::{
    history::{Outcome, OutcomeCount},
    measure::{AucByScore, Band, Cutoff, Report, RuleStatistics, Trust},
};

/// The JSON lists the rest.
const MAX_ROWS: usize = 50;
const MAX_DESCRIPTION_CHARS: usize = 300;
const NO_FIGURE: &str = "–";

pub struct Table {
    pub title: String,
    /// The first column names the row, and the others hold figures. A list of remarks has no header.
    pub header: Vec<String>,
    pub rows: Vec<TableRow>,
    /// These sentences stand above the table, and those below it.
    pub introduction: Option<String>,
    pub legend: Vec<String>,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Figures,
    /// The names of the rows are long.
    Rules,
    /// The second cell is a sentence.
    Remarks,
}

#[derive(Default)]
pub struct TableRow {
    pub cells: Vec<String>,
    /// These say more about the row's name, in small print.
    pub details: Vec<String>,
    /// A word that marks the row as a fault.
    pub badge: Option<String>,
    /// The length of a bar, from 0 to 1.
    pub bar: Option<f64>,
}

impl Table {
    pub fn new<const N: usize>(title: String, header: [String; N], rows: Vec<TableRow>) -> Self {
        Self {
            title,
            header: header.into(),
            rows,
            introduction: None,
            legend: Vec::new(),
            kind: Kind::Figures,
        }
    }

    pub fn has_bars(&self) -> bool {
        self.rows.iter().any(|row| row.bar.is_some())
    }
}

fn row<const N: usize>(cells: [String; N]) -> TableRow {
    TableRow { cells: cells.into(), ..TableRow::default() }
}

fn or_none<T>(figure: Option<T>, write: impl Fn(T) -> String) -> String {
    figure.map_or(NO_FIGURE.into(), write)
}

fn rate(rate: Option<f64>, language: Language) -> String {
    or_none(rate, |rate| language.percent(rate, 1))
}

fn auc(auc: Option<f64>, language: Language) -> String {
    or_none(auc, |auc| language.decimal(auc, 3))
}

/// In a suggestion, conversion by score is what the held-out leads promise, and not what these leads did.
fn expectation(report: &Report, language: Language) -> Option<String> {
    let is_expected = report.parts.learning.as_ref().is_some_and(|it| it.finding.has_new_rules());
    is_expected.then(|| say!(language, "legend-expected"))
}

pub fn rules(report: &Report, language: Language) -> Option<Table> {
    let learning = report.parts.learning.as_ref().filter(|learning| !learning.starting_ids.is_empty());
    let change =
        |rule: &RuleStatistics| match learning?.moved_rules.iter().find(|it| it.rule_id == rule.rule_id) {
            Some(moved) => Some(say!(language, "rule-was", points = format!("{:+}", moved.from))),
            None => (!learning?.starting_ids.contains(&rule.rule_id)).then(|| say!(language, "rule-new")),
        };
    let group = |rule: &RuleStatistics| rule.rule.group.map(|_| say!(language, "rule-in-group"));
    let rule = |rule: &RuleStatistics| TableRow {
        details: [
            Some(rule.rule_id.as_str().to_owned()),
            rules::decay(&rule.rule, language),
            group(rule),
            change(rule),
        ]
        .into_iter()
        .flatten()
        .collect(),
        badge: match rule.leak {
            true => Some(say!(language, "rule-leak")),
            false => rule.harmful.then(|| say!(language, "rule-harmful")),
        },
        ..row([
            excerpt(&rules::describe(&rule.rule, language), MAX_DESCRIPTION_CHARS),
            format!("{:+}", rule.points),
            language.count(rule.matched),
            rate(rule.conversion.conversion_rate, language),
            or_none(rule.auc_change_without, |change| language.signed(-100.0 * change, 1)),
        ])
    };
    let header = [
        say!(language, "column-rule"),
        say!(language, "column-points"),
        say!(language, "column-leads"),
        say!(language, "column-rate"),
        say!(language, "column-worth"),
    ];
    Some(Table {
        introduction: Some(say!(language, "legend-base", base = report.parts.base_score?)),
        legend: vec![
            say!(language, "legend-rule-rate", all = rate(report.ranking.conversion_rate, language)),
            say!(language, "legend-worth"),
        ],
        kind: Kind::Rules,
        ..Table::new(say!(language, "table-rules"), header, report.parts.rules.iter().map(rule).collect())
    })
}

/// A cut-off that does no better than calling at random is no choice to offer.
pub fn cutoffs(report: &Report, language: Language) -> Option<Table> {
    let cutoff = |Cutoff { gain, conversion, .. }: &Cutoff| {
        row([
            gain.min_score.to_string(),
            language.percent(gain.share_of_leads, 0),
            language.percent(gain.share_of_conversions, 0),
            rate(conversion.conversion_rate, language),
        ])
    };
    let header = [
        say!(language, "column-from-score"),
        say!(language, "column-leads-called"),
        say!(language, "column-buyers-reached"),
        say!(language, "column-rate"),
    ];
    let rows =
        report.ranking.cutoffs.iter().filter(|it| it.conversion.lift > Some(1.0)).map(cutoff).collect();
    let legend =
        [say!(language, "legend-cutoffs")].into_iter().chain(expectation(report, language)).collect();
    Some(Table { legend, ..Table::new(say!(language, "table-cutoffs"), header, rows) })
}

pub fn bands(report: &Report, language: Language) -> Option<Table> {
    let bands = || report.ranking.bands.iter().filter(|band| band.leads > 0);
    let share = |band: &Band| band.conversion.conversion_rate.unwrap_or_default();
    let best = bands().map(share).fold(f64::MIN_POSITIVE, f64::max);
    let band = |band: &Band| TableRow {
        bar: Some(share(band) / best),
        ..row([
            format!("{}–{}", band.min_score, band.max_score),
            language.count(band.leads),
            rate(band.conversion.conversion_rate, language),
        ])
    };
    let header =
        [say!(language, "column-score"), say!(language, "column-leads"), say!(language, "column-rate")];
    let legend = [say!(language, "legend-bands")].into_iter().chain(expectation(report, language)).collect();
    Some(Table { legend, ..Table::new(say!(language, "table-bands"), header, bands().map(band).collect()) })
}

pub fn left_out(report: &Report, subject: &Subject, language: Language) -> Option<Table> {
    let left_out = &report.parts.learning.as_ref()?.left_out;
    let rows = left_out
        .iter()
        .take(MAX_ROWS)
        .map(|it| row([it.column.clone(), remarks::reason(it.reason, language)]));
    let keep = subject.keep_option.map(|option| say!(language, "legend-keep", option = option));
    Some(Table {
        legend: more(left_out.len(), language).into_iter().chain(keep).collect(),
        kind: Kind::Remarks,
        ..Table::new(say!(language, "table-left-out"), [], rows.collect())
    })
}

fn more(rows: usize, language: Language) -> Option<String> {
    (rows > MAX_ROWS).then(|| say!(language, "legend-more-rows", count = rows - MAX_ROWS))
}

pub fn figures(report: &Report, language: Language) -> Option<Table> {
    let (ranking, parts) = (&report.ranking, &report.parts);
    let between = |low: String, high: String| say!(language, "figure-between", low = low, high = high);
    let mut rows = vec![
        row([say!(language, "figure-leads"), language.count(ranking.leads)]),
        row([say!(language, "figure-buyers"), language.count(ranking.converted)]),
        row([say!(language, "column-rate"), rate(ranking.conversion_rate, language)]),
    ];
    let mut legend = Vec::new();
    if let Some([low, high]) = ranking.auc_interval.filter(|_| report.trust != Trust::NoRules) {
        rows.push(row(["AUC".into(), auc(ranking.auc, language)]));
        let interval = between(auc(Some(low), language), auc(Some(high), language));
        rows.push(row([say!(language, "figure-interval"), interval]));
        legend.extend([say!(language, "legend-auc"), say!(language, "legend-interval")]);
    }
    if parts.auc_without_leaks.is_some() {
        rows.push(row([say!(language, "figure-without-leaks"), auc(parts.auc_without_leaks, language)]));
    }
    if let Some(other) = &parts.against {
        let label = match parts.learning {
            Some(_) => say!(language, "figure-start-auc"),
            None => say!(language, "figure-other-auc"),
        };
        let [low, high] = other.difference.difference_interval.map(|end| language.signed(end, 3));
        rows.push(row([label, auc(Some(other.auc), language)]));
        rows.push(row([say!(language, "figure-difference"), between(low, high)]));
    }
    Some(Table { legend, ..Table::new(say!(language, "table-figures"), [], rows) })
}

pub fn auc_by_score(report: &Report, language: Language) -> Option<Table> {
    let blend = report.parts.blend.as_ref().filter(|blend| blend.leads_with_ai_score > 0)?;
    let AucByScore { rule_score, ai_score, final_score } = blend.auc_by_score;
    let scores = [
        (say!(language, "figure-rule-score"), rule_score),
        (say!(language, "figure-ai-score"), ai_score),
        (say!(language, "figure-final-score"), final_score),
    ];
    let best = blend.best_ai_weight.map(|weight| {
        (
            say!(language, "figure-at-weight", weight = language.decimal(weight, 2)),
            blend.auc_at_best_ai_weight,
        )
    });
    let rows =
        scores.into_iter().chain(best).map(|(name, figure)| row([name, auc(figure, language)])).collect();
    Some(Table {
        legend: vec![say!(language, "legend-ai", leads = blend.leads_with_ai_score)],
        ..Table::new(say!(language, "table-ai"), [say!(language, "column-score"), "AUC".into()], rows)
    })
}

pub fn outcomes(report: &Report, language: Language) -> Option<Table> {
    let outcome = |outcome: &OutcomeCount| {
        let counted_as = match outcome.counted_as {
            Outcome::Converted => say!(language, "outcome-converted"),
            Outcome::Lost => say!(language, "outcome-lost"),
            Outcome::Open => say!(language, "outcome-open"),
        };
        let value =
            if outcome.value.is_empty() { say!(language, "outcome-blank") } else { outcome.value.clone() };
        row([value, language.count(outcome.leads), counted_as])
    };
    let header = [
        say!(language, "column-outcome"),
        say!(language, "column-rows"),
        say!(language, "column-counted-as"),
    ];
    let outcomes = &report.origin.outcomes;
    let rows = outcomes.iter().take(MAX_ROWS).map(outcome).collect();
    let legend = more(outcomes.len(), language).into_iter().collect();
    Some(Table { legend, ..Table::new(say!(language, "table-outcomes"), header, rows) })
}
