//! A study's report: that of the rules to score by, with the recommendation as the first thing to change.

use wording::{Language, say};

use super::{
    Recommendation, result,
    verdict::{MIN_LEADS, MIN_OF_EACH_OUTCOME, Verdict},
};
use crate::view::{self, Document, Subject, Table, TableRow};

pub fn document(verdict: &Verdict, language: Language) -> Document<'_> {
    let report = verdict.recommended();
    let mut document = Document::new(report, &Subject::default(), language);
    document.title = say!(language, "study-title");
    let (leads, buyers) = (report.ranking.leads, report.ranking.converted);
    let counts = say!(language, "study-counts", leads = leads, buyers = buyers);
    document.facts.insert(0, (say!(language, "figure-leads"), counts));
    document.trust.sentences = trust(verdict, document.trust.sentences, language);
    document.changes.sentences = changes(verdict, language);
    if let Some(bands) = document.tables.iter_mut().find(|table| table.has_bars()) {
        add_intervals(bands, verdict, language);
    }
    document.tables.extend(comparison(verdict, language));
    document
}

/// `of_report` is the report's own answer, which knows nothing of the other rule set.
fn trust(verdict: &Verdict, mut of_report: Vec<String>, language: Language) -> Vec<String> {
    let has_rules = !verdict.current.parts.rules.is_empty();
    match verdict.recommendation {
        Recommendation::Adopt => of_report.insert(1, say!(language, "study-of-suggested")),
        _ if has_rules => of_report.insert(1, say!(language, "study-of-current")),
        Recommendation::Keep => return vec![say!(language, "study-no-signal")],
        Recommendation::TooFewLeads => return vec![say!(language, "study-no-rules-yet")],
    }
    of_report
}

fn changes(verdict: &Verdict, language: Language) -> Vec<String> {
    let in_a_hundred = |auc: Option<f64>| (100.0 * auc.unwrap_or(0.5)).round();
    let (report, has_rules) = (verdict.recommended(), !verdict.current.parts.rules.is_empty());
    let (new, old) = (in_a_hundred(report.ranking.auc), in_a_hundred(verdict.current.ranking.auc));
    let first = match verdict.recommendation {
        Recommendation::Adopt if has_rules => say!(language, "study-adopt", new = new, old = old),
        Recommendation::Adopt => say!(language, "study-adopt-first"),
        Recommendation::Keep if has_rules => say!(language, "study-keep"),
        Recommendation::Keep => say!(language, "change-collect-more"),
        Recommendation::TooFewLeads => {
            say!(language, "study-too-few", leads = MIN_LEADS, each = MIN_OF_EACH_OUTCOME)
        }
    };
    let of_rules = match verdict.recommendation {
        Recommendation::Adopt => view::changes(report, language),
        Recommendation::Keep => view::faults(report, language),
        Recommendation::TooFewLeads => Vec::new(),
    };
    let of_ai = verdict.ai.iter().flat_map(|ai| {
        let weight = view::ai_weight(ai.beside_suggested.as_ref().unwrap_or(&ai.beside_current), language);
        weight.into_iter().chain([say!(language, "study-tokens", tokens = ai.tokens)])
    });
    [first].into_iter().chain(of_rules).chain(of_ai).collect()
}

fn add_intervals(bands: &mut Table, verdict: &Verdict, language: Language) {
    bands.header.push(say!(language, "study-column-range"));
    bands.legend.push(say!(language, "study-legend-range"));
    for (row, chance) in bands.rows.iter_mut().zip(result::chances(verdict.recommended())) {
        let [low, high] = chance.interval.map(|end| language.percent(end, 0));
        row.cells.push(format!("{low}–{high}"));
    }
}

fn comparison(verdict: &Verdict, language: Language) -> Option<Table> {
    let current = &verdict.current;
    let suggested = verdict.suggested.as_ref().filter(|it| it.gain.is_some());
    let ways = [
        (say!(language, "study-suggested"), suggested.and_then(|it| it.report.ranking.auc)),
        (say!(language, "study-current"), current.ranking.auc.filter(|_| !current.parts.rules.is_empty())),
        (
            say!(language, "figure-ai-score"),
            verdict.ai.as_ref().and_then(|it| it.beside_current.auc_by_score.ai_score),
        ),
        (say!(language, "study-message-count"), verdict.message_count_auc),
    ];
    let row = |(name, auc): (String, Option<f64>)| {
        Some(TableRow { cells: vec![name, language.decimal(100.0 * auc?, 0)], ..TableRow::default() })
    };
    let rows: Vec<TableRow> = ways.into_iter().filter_map(row).collect();
    let header = [say!(language, "study-column-way"), say!(language, "study-column-times")];
    (!rows.is_empty()).then(|| Table {
        legend: vec![say!(language, "study-legend-ways")],
        ..Table::new(say!(language, "study-table-ways"), header, rows)
    })
}
