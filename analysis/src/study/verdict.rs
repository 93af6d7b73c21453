//! Learning and measuring a study's leads, and deciding what to recommend.

use std::collections::BTreeMap;

use domain::{
    lead::Snapshot,
    rules::{self, ScoringConfig},
    values::score::Score,
};

use super::Recommendation;
use crate::{
    history::{Choices, Cohort, Exclusion, History, Screening},
    learn::{self, Finding, HeldOut, Learned, Learner, Phrases},
    measure::{self, BlendReport, Concern, Report, Scores},
    statistics::{Difference, Histogram},
};

const MAX_RULES: usize = 25;
/// With fewer leads than this, or fewer of either outcome, finding no gain says little about the rules.
pub const MIN_LEADS: u64 = 100;
pub const MIN_OF_EACH_OUTCOME: u64 = 20;
/// A smaller gain in AUC is not worth a change of rules, however sure it is.
const MIN_GAIN: f64 = 0.005;

pub struct Verdict {
    pub recommendation: Recommendation,
    pub current: Report,
    /// There is none where the leads are too few.
    pub suggested: Option<Suggested>,
    pub message_count_auc: Option<f64>,
    pub ai: Option<Ai>,
    pub left_out: BTreeMap<Exclusion, u64>,
    pub open_counted_as_lost: u64,
}

pub struct Suggested {
    pub config: ScoringConfig,
    pub report: Report,
    /// The gain over the present rules on held-out leads. There is none where the rules are the present ones.
    pub gain: Option<Difference>,
}

pub struct Ai {
    pub beside_current: BlendReport,
    /// This is set where the suggested rules are to be adopted.
    pub beside_suggested: Option<BlendReport>,
    pub tokens: u64,
}

impl Verdict {
    pub fn reach(cohort: Cohort, current: &ScoringConfig) -> Self {
        let screening = Screening::of_snapshots(&cohort.history, &Choices::default());
        let Cohort { history, ai_scores, tokens, left_out, open_counted_as_lost, origin } = cohort;

        let start = history.settle_dates(current);
        let (learned, is_confirmed) = learn(&history, &screening, &start);
        let measure = |learned: &Learned| {
            let report = measure::suggestion(&history, &screening, &start, learned, origin.clone());
            let mut report = without_values(report.expect("leads in memory can always be scored"));
            // The folds say whether points should move. A rule's harm on these very leads may be luck.
            report.parts.rules.iter_mut().for_each(|rule| rule.harmful = false);
            report
        };
        let converted = |lead: usize| history.decided()[lead].converted();
        let has_new_rules = learned.finding.has_new_rules();
        let gain = learn::compare(&learned.held_out, converted).difference().filter(|_| has_new_rules);
        let recommendation = match history.all() {
            all if all.leads < MIN_LEADS || all.rarer() < MIN_OF_EACH_OUTCOME => Recommendation::TooFewLeads,
            _ if is_confirmed && gain.is_some_and(|it| it.auc_difference >= MIN_GAIN) => {
                Recommendation::Adopt
            }
            _ => Recommendation::Keep,
        };
        let ai = ai_scores.iter().any(Option::is_some).then(|| {
            let beside = |rule_scores: Vec<u8>| blend(&history, &rule_scores, &ai_scores, current);
            let held_out = || beside(as_if_new(scores(&history, &learned.config), &learned.held_out));
            Ai {
                beside_current: beside(scores(&history, &start)),
                beside_suggested: (recommendation == Recommendation::Adopt).then(held_out),
                tokens,
            }
        });
        let suggested = (recommendation != Recommendation::TooFewLeads).then(|| Suggested {
            report: measure(&learned),
            config: learned.config.clone(),
            gain,
        });
        Self {
            recommendation,
            current: measure(&Learned::unchanged(&start, Finding::TooFewLeads)),
            suggested,
            message_count_auc: message_count_auc(&history),
            ai,
            left_out,
            open_counted_as_lost,
        }
    }

    /// The report of the rules that the account should score by.
    pub fn recommended(&self) -> &Report {
        match (&self.suggested, self.recommendation) {
            (Some(suggested), Recommendation::Adopt) => &suggested.report,
            _ => &self.current,
        }
    }
}

/// Also returns whether the gain is beyond doubt in the folds, and holds for the latest leads.
fn learn(history: &History, screening: &Screening, start: &ScoringConfig) -> (Learned, bool) {
    let phrases = Phrases::find(history, screening);
    let learner = Learner {
        start,
        max_rules: MAX_RULES,
        may_drop_rules: true,
        phrases: phrases.as_ref(),
        is_parallel: false,
        on_progress: &|_| {},
    };
    let learned = learner.learn(history, screening);
    let later = learn::compare(&learned.held_out, |lead| history.decided()[lead].converted()).difference();
    let is_confirmed = learned.is_firm && later.is_some_and(|gain| gain.auc_difference > 0.0);
    // The present rules are measured on all leads, so the figures beside theirs must be too.
    (Learned { held_out: learned.of_folds.clone(), is_from_later_leads: false, ..learned }, is_confirmed)
}

/// A study's findings outlive a lead's erasure, so no warning may quote a lead's value.
fn without_values(mut report: Report) -> Report {
    for warning in &mut report.parts.warnings {
        if let Concern::Unreadable { leads, first: Some(first) } = &warning.concern
            && !first.value.is_empty()
        {
            warning.concern = Concern::UnreadableValues { leads: *leads };
        }
    }
    report
}

fn scores(history: &History, config: &ScoringConfig) -> Vec<u8> {
    history.decided().iter().map(|lead| rules::evaluate(&lead.snapshot, config).rule_score.get()).collect()
}

/// Rules flatter the leads that they were fitted to, so each lead gets the score at its held-out rank instead.
fn as_if_new(mut scores: Vec<u8>, held_out: &[HeldOut]) -> Vec<u8> {
    let mut sorted = scores.clone();
    sorted.sort_unstable();
    held_out.iter().for_each(|it| scores[it.lead] = sorted[usize::from(it.rank) * (sorted.len() - 1) / 100]);
    scores
}

fn blend(
    history: &History,
    rule_scores: &[u8],
    ai_scores: &[Option<Score>],
    current: &ScoringConfig,
) -> BlendReport {
    let of_lead = |lead: usize| {
        let (rule_score, ai_score) = (Score::clamped(rule_scores[lead].into()), ai_scores[lead]);
        let final_score = ai_score.map_or(rule_score, |ai_score| current.weights.blend(rule_score, ai_score));
        Scores { rule_score, ai_score, final_score, converted: history.decided()[lead].converted() }
    };
    BlendReport::new(&(0..rule_scores.len()).map(of_lead).collect::<Vec<_>>())
}

fn message_count_auc(history: &History) -> Option<f64> {
    let count =
        |it: &Snapshot| it.activity.message_count.map_or(it.messages().count(), |count| count as usize);
    let mut histogram = Histogram::default();
    history
        .decided()
        .iter()
        .for_each(|lead| histogram.count(count(&lead.snapshot).min(100) as u8, lead.converted()));
    histogram.auc()
}
