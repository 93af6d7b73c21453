//! Choosing the one run by which each lead is judged.
//!
//! A run made after the sale would know the answer. So it is the lead's first completed run or, where the date of
//! the outcome is known, its last before that date.

use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
};

use chrono::{DateTime, Utc};
use chrono_tz::Tz;
use domain::{run::RunStatus, values::moment::Moment};

use super::{
    blend::Scores,
    leads::KnownLeads,
    lines::{self, ExportedRun, StoredScores},
};
use crate::{
    Error,
    wording::{self, excerpt},
};

pub struct Choices {
    /// The chosen runs.
    pub runs_by_line: BTreeMap<u64, Scores>,
    pub notes: Vec<String>,
}

/// The runs of one lead, so far.
struct Candidates {
    account: String,
    best: Option<(DateTime<Utc>, u64, StoredScores)>,
}

impl Choices {
    pub fn read(runs: &File, leads: &KnownLeads, has_dates: bool) -> Result<Self, Error> {
        let mut found: HashMap<&str, Candidates> = HashMap::new();
        let (mut unknown, mut first_unknown) = (0, None);
        lines::for_each(runs, "Reading runs", |line, text| {
            let ExportedRun { request, run } = lines::parse(text)?;
            let Some(scores) = run.result.filter(|_| run.status == RunStatus::Completed) else {
                return Ok(());
            };
            let Some((id, lead)) = leads.by_id.get_key_value(run.subject_ref.trim()) else {
                unknown += 1;
                first_unknown.get_or_insert(run.subject_ref);
                return Ok(());
            };
            let candidates =
                found.entry(id).or_insert_with(|| Candidates { account: run.account_id.clone(), best: None });
            if candidates.account != run.account_id {
                let (first, second) = (excerpt(&candidates.account), excerpt(&run.account_id));
                return Err(Error::SeveralAccounts { id: excerpt(id), first, second });
            }
            let zone = request.scoring_config.timezone.and_then(|name| name.parse().ok()).unwrap_or(Tz::UTC);
            let is_in_time = lead
                .outcome_date
                .is_none_or(|date| Moment::Instant(run.created_at).cmp_in(date, zone).is_lt());
            let is_better = candidates.best.is_none_or(|(best, ..)| (run.created_at >= best) == has_dates);
            if is_in_time && is_better {
                candidates.best = Some((run.created_at, line, scores));
            }
            Ok(())
        })?;

        let chosen = found.iter().filter_map(|(&id, candidates)| {
            let (_, line, StoredScores { rule_score, ai_score, final_score }) = candidates.best?;
            Some((line, Scores { rule_score, ai_score, final_score, converted: leads.by_id[id].converted }))
        });
        let runs_by_line: BTreeMap<_, _> = chosen.collect();
        match (found.is_empty(), runs_by_line.is_empty()) {
            (true, _) => {
                let example = first_unknown.map(|subject| format!(", such as \"{}\"", excerpt(&subject)));
                return Err(Error::NothingJoined(example.unwrap_or_default()));
            }
            (false, true) => return Err(Error::NoRunInTime),
            (false, false) => {}
        }
        let undated = found.keys().filter(|&&id| has_dates && leads.by_id[id].outcome_date.is_none()).count();
        let counts = [
            (leads.by_id.len() - found.len(), "leads left out for having no completed run"),
            (
                found.len() - runs_by_line.len(),
                "leads left out for having no completed run before their outcome date",
            ),
            (undated, "leads without an outcome date, which are judged by their last run"),
            (unknown, "completed runs of leads that have no outcome in the sheet"),
        ];
        let notes = counts
            .into_iter()
            .filter(|&(count, _)| count > 0)
            .map(|(count, what)| format!("{what}: {}", wording::count(count as u64)));
        Ok(Self { runs_by_line, notes: notes.collect() })
    }
}
