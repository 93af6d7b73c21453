//! A report's tables as text, the same in the terminal and on the page.

use crate::{
    backtest::{Band, CountedAs, Cutoff, OutcomeCount, Report, RuleStatistics},
    runs::{AucByScore, BlendReport},
    wording::{self, NO_FIGURE, count, percent},
};

/// The JSON lists the rest.
const MAX_OUTCOME_ROWS: usize = 50;

pub struct Table {
    pub title: &'static str,
    /// The first column names the row, and the others hold figures.
    pub header: &'static [&'static str],
    pub rows: Vec<TableRow>,
    pub legend: String,
}

#[derive(Default)]
pub struct TableRow {
    pub cells: Vec<String>,
    /// Says more about the row's name.
    pub detail: Option<String>,
    pub is_harmful: bool,
    /// The length of a bar, from 0 to 1.
    pub bar: Option<f64>,
}

impl Table {
    pub fn has_details(&self) -> bool {
        self.rows.iter().any(|row| row.detail.is_some())
    }

    pub fn has_bars(&self) -> bool {
        self.rows.iter().any(|row| row.bar.is_some())
    }
}

fn row<const N: usize>(cells: [String; N]) -> TableRow {
    TableRow { cells: cells.into(), ..TableRow::default() }
}

pub fn cutoffs(report: &Report) -> Table {
    let cutoff = |Cutoff { gain, leads, conversion }: &Cutoff| {
        row([
            percent(gain.share_of_leads),
            format!("{}+", gain.min_score),
            count(*leads),
            percent(gain.share_of_conversions),
            percent(conversion.conversion_rate),
        ])
    };
    Table {
        title: "Whom to call",
        header: &["Call the top", "Score", "Leads", "Buyers reached", "Rate"],
        rows: report.cutoffs.iter().map(cutoff).collect(),
        legend: "Rate is the share of the called leads that converted.".into(),
    }
}

pub fn bands(report: &Report) -> Table {
    let rate = |band: &Band| band.conversion.conversion_rate.unwrap_or_default();
    let best = report.bands.iter().map(rate).fold(f64::MIN_POSITIVE, f64::max);
    let band = |band: &Band| TableRow {
        bar: Some(rate(band) / best),
        ..row([
            format!("{}-{}", band.min_score, band.max_score),
            count(band.leads),
            count(band.conversion.converted),
            percent(band.conversion.conversion_rate),
            lift(band.conversion.lift),
        ])
    };
    Table {
        title: "Conversion by score",
        header: &["Score", "Leads", "Converted", "Rate", "Lift"],
        rows: report.bands.iter().filter(|band| band.leads > 0).map(band).collect(),
        legend: "Lift is a conversion rate over that of all leads.".into(),
    }
}

pub fn rules(report: &Report) -> Table {
    let rule = |rule: &RuleStatistics| TableRow {
        detail: Some(wording::shorten(&rule.description, 200)),
        is_harmful: rule.harmful,
        ..row([
            rule.rule_id.as_str().to_owned(),
            format!("{:+}", rule.points),
            count(rule.matched),
            count(rule.unreadable),
            percent(rule.conversion.conversion_rate),
            lift(rule.conversion.lift),
            rule.auc_change_without.map_or(NO_FIGURE.into(), |change| format!("{change:+.4}")),
        ])
    };
    Table {
        title: "Rules",
        header: &["Rule", "Points", "Matched", "Unreadable", "Rate", "Lift", "AUC without"],
        rows: report.rules.iter().map(rule).collect(),
        legend: "Rate and lift are of the leads a rule matched. If AUC falls without a rule, the rule helps."
            .into(),
    }
}

pub fn outcomes(report: &Report) -> Table {
    let outcome = |outcome: &OutcomeCount| {
        let counted_as = match outcome.counted_as {
            CountedAs::Converted => "converted",
            CountedAs::Lost => "lost",
            CountedAs::LeftOut => "left out",
        };
        let value = if outcome.value.is_empty() { "(blank)" } else { &outcome.value };
        row([value.into(), count(outcome.leads), counted_as.into()])
    };
    let hidden = report.outcomes.len().saturating_sub(MAX_OUTCOME_ROWS);
    Table {
        title: "Outcomes",
        header: &["Outcome", "Leads", "Counted as"],
        rows: report.outcomes.iter().take(MAX_OUTCOME_ROWS).map(outcome).collect(),
        legend: if hidden > 0 { format!("--json lists {hidden} more.") } else { String::new() },
    }
}

pub fn auc_by_score(blend: &BlendReport) -> Table {
    let AucByScore { rule_score, ai_score, final_score } = blend.auc_by_score;
    let scores = [("rule_score", rule_score), ("ai_score", ai_score), ("final_score", final_score)];
    let best = blend
        .best_ai_weight
        .map(|weight| row([format!("at ai_weight {weight}"), auc(blend.auc_at_best_ai_weight)]));
    Table {
        title: "Rules and AI",
        header: &["Score", "AUC"],
        rows: scores.into_iter().map(|(name, value)| row([name.into(), auc(value)])).chain(best).collect(),
        legend: match blend.leads_with_ai_score {
            0 => "No run has an AI score.".into(),
            leads => format!("All are of the same {}, those with an AI score.", wording::leads(leads)),
        },
    }
}

pub fn auc(auc: Option<f64>) -> String {
    auc.map_or(NO_FIGURE.into(), |auc| format!("{auc:.4}"))
}

fn lift(lift: Option<f64>) -> String {
    lift.map_or(NO_FIGURE.into(), |lift| format!("{lift:.2}×"))
}
