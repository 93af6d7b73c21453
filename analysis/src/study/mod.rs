//! A study: an account's past leads become advice on its rules.

mod page;
mod result;
mod verdict;

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use domain::{request::study::StudyLead, rules::ScoringConfig};
use serde::{Deserialize, Serialize};
use wording::Language;

pub use self::result::{Recommendation, StudyResult};
use self::verdict::Verdict;
pub use crate::history::StoredRun;
use crate::{history::Intake, suggest};

pub struct Study {
    /// The present rules, which may be none.
    current: ScoringConfig,
    intake: Intake,
}

/// What a study found. It names no lead.
///
/// It is stored as its readers get it, so a later release shows it unchanged however its measures have changed.
#[derive(Serialize, Deserialize)]
pub struct Findings {
    in_default_language: Edition,
    /// The keys are the languages' codes.
    translations: BTreeMap<String, Edition>,
}

#[derive(Serialize, Deserialize)]
struct Edition {
    result: StudyResult,
    page: String,
}

impl Study {
    /// The ages of leads are measured up to `now`.
    pub fn new(current: Option<ScoringConfig>, judge_after: TimeDelta, now: DateTime<Utc>) -> Self {
        let current = current.unwrap_or_else(suggest::no_rules);
        Self { intake: Intake::new(judge_after, now, current.timezone), current }
    }

    /// `runs` are the lead's stored runs, oldest first. They are read only if it has no snapshot.
    pub fn add(&mut self, lead: StudyLead, runs: impl Iterator<Item = StoredRun>) {
        self.intake.add(lead, runs);
    }

    /// Works on the calling thread alone. The same leads give the same findings, in whatever order they were added.
    pub fn finish(self) -> Findings {
        let verdict = Verdict::reach(self.intake.finish(&self.current), &self.current);
        let edition = |language| {
            let document = page::document(&verdict, language);
            let page = document.as_page().expect("a page is written to memory, from text and numbers");
            Edition { result: StudyResult::new(&verdict, document.opening(), language), page }
        };
        let others = Language::all().filter(|language| language.code() != Language::default().code());
        Findings {
            in_default_language: edition(Language::default()),
            translations: others.map(|language| (language.code().to_owned(), edition(language))).collect(),
        }
    }
}

impl Findings {
    pub fn result(&self, language: Language) -> StudyResult {
        self.edition(language).result.clone()
    }

    /// Returns the report as one page that loads nothing.
    pub fn html(&self, language: Language) -> String {
        self.edition(language).page.clone()
    }

    fn edition(&self, language: Language) -> &Edition {
        self.translations.get(language.code()).unwrap_or(&self.in_default_language)
    }
}

#[cfg(test)]
mod tests;
