//! What a report says, before it is given a form.

use wording::{Language, say};

use super::{
    advice, remarks,
    tables::{self, Table},
};
use crate::{
    history::Judged,
    measure::{Report, Trust},
};

/// What was measured, by the names that the reader knows.
#[derive(Default)]
pub struct Subject {
    /// Where the leads came from, such as the name of a file.
    pub source: String,
    pub outcome: Option<String>,
    pub runs: Option<String>,
    pub rules: Option<String>,
    pub against: Option<String>,
    pub written_to: Option<String>,
    /// What a user gives, to learn from a column that is left out.
    pub keep_option: Option<&'static str>,
}

pub struct Document<'a> {
    pub(crate) report: &'a Report,
    pub(crate) language: Language,
    pub(crate) title: String,
    /// Each fact has a label and a value.
    pub(crate) facts: Vec<(String, String)>,
    pub(crate) trust: Answer,
    pub(crate) call: Answer,
    pub(crate) changes: Answer,
    pub(crate) tables: Vec<Table>,
    pub(crate) notes: Answer,
}

pub struct Answer {
    pub title: String,
    pub sentences: Vec<String>,
}

impl<'a> Document<'a> {
    pub fn new(report: &'a Report, subject: &Subject, language: Language) -> Self {
        let source = subject.source.as_str();
        let title = match report.parts.learning {
            Some(_) => say!(language, "report-title-suggestion", source = source),
            None => say!(language, "report-title-backtest", source = source),
        };
        // Scores that cannot be trusted say nothing of whom to call.
        let has_ranking = !matches!(report.trust, Trust::NoRules | Trust::OneOutcome | Trust::Leak);
        let tables = [
            tables::rules(report, language),
            tables::left_out(report, subject, language),
            tables::cutoffs(report, language).filter(|_| has_ranking && report.call.is_some()),
            tables::bands(report, language).filter(|_| has_ranking),
            tables::figures(report, language),
            tables::auc_by_score(report, language),
            tables::outcomes(report, language),
        ];
        let notes = report.origin.notes.iter().map(|note| remarks::note(note, language)).collect();
        Self {
            report,
            language,
            title,
            facts: facts(report, subject, language),
            trust: Answer {
                title: say!(language, "report-trust"),
                sentences: advice::trust(report, language),
            },
            call: Answer { title: say!(language, "report-call"), sentences: advice::call(report, language) },
            changes: Answer {
                title: say!(language, "report-changes"),
                sentences: advice::changes(report, language),
            },
            tables: tables.into_iter().flatten().filter(|table| !table.rows.is_empty()).collect(),
            notes: Answer { title: say!(language, "report-notes"), sentences: notes },
        }
    }

    /// Returns the answers that the report opens with.
    pub(crate) fn opening(&self) -> Vec<String> {
        [&self.trust, &self.call, &self.changes].into_iter().flat_map(|it| it.sentences.clone()).collect()
    }

    /// Returns the notes that say how the files were read.
    pub fn notes(&self) -> &[String] {
        &self.notes.sentences
    }
}

fn facts(report: &Report, subject: &Subject, language: Language) -> Vec<(String, String)> {
    let hours = |age: chrono::TimeDelta| (age.num_minutes() as f64 / 0.6).round() / 100.0;
    let judged = match report.origin.judged {
        Judged::OnGivenDay(day) => language.date(day),
        Judged::OnLatestDate(day) => say!(language, "judged-latest-date", day = language.date(day)),
        Judged::Today(day) => say!(language, "judged-today", day = language.date(day)),
        Judged::AtAge(age) => say!(language, "judged-at-age", hours = hours(age)),
        Judged::AfterFirstMessage(age) => say!(language, "judged-after-first-message", hours = hours(age)),
    };
    let facts = [
        (say!(language, "fact-outcome"), subject.outcome.clone()),
        (say!(language, "fact-judged"), Some(judged)),
        (say!(language, "fact-runs"), subject.runs.clone()),
        (say!(language, "fact-rules"), subject.rules.clone()),
        (say!(language, "fact-against"), subject.against.clone()),
        (say!(language, "fact-written-to"), subject.written_to.clone()),
    ];
    facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
}
