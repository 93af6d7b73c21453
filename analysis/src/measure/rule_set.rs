//! What each rule of a set is worth, and how the set compares with another.
//!
//! A rule that reads the outcome ranks leads so well that every honest rule seems to spoil it, and its set wins every
//! comparison. So where there is one, the leads are scored again without it.

use domain::{
    rules::{Rule, ScoringConfig},
    values::{
        ids::{ConfigVersion, ItemId},
        score::Score,
    },
};
use serde::Serialize;

use super::{
    BlendReport, Concern, Conversion, Ranking, Report, Warning, blend::Scores, report::Parts, review,
    tallies::RuleTallies,
};
use crate::{
    Error,
    history::{Origin, Scorable},
    statistics::{Difference, Histogram, PairedHistogram, Tally},
};

/// A rule is harmful if the AUC would rise by this much without it.
const HARM: f64 = 0.001;

#[derive(Serialize)]
pub struct RuleStatistics {
    #[serde(skip)]
    pub rule: Rule,
    pub rule_id: ItemId,
    pub points: i32,
    pub matched: u64,
    pub unreadable: u64,
    /// This is of the leads that it matched.
    #[serde(flatten)]
    pub conversion: Conversion,
    /// The change is negative where the rule helps.
    pub auc_change_without: Option<f64>,
    pub harmful: bool,
    pub leak: bool,
}

/// The other rule set, and by how much the first one beats it.
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub scoring_config_version: ConfigVersion,
    pub auc: f64,
    #[serde(flatten)]
    pub difference: Difference,
    /// It is true where rules that seem to read the outcome were first taken out of either set.
    pub without_leaks: bool,
}

impl Comparison {
    pub(super) fn new(other: &ScoringConfig, pairs: &PairedHistogram, without_leaks: bool) -> Option<Self> {
        let scoring_config_version = other.version.clone();
        Some(Self {
            scoring_config_version,
            auc: pairs.second().auc()?,
            difference: pairs.difference()?,
            without_leaks,
        })
    }
}

/// What is known of a rule before any lead is scored.
#[derive(Default)]
pub struct Review {
    pub concerns: Vec<Concern>,
    /// Its columns have been screened for leaks, so a sharp split of the leads is no sign of one.
    pub is_screened: bool,
}

/// A rule set, with a review of each of its rules.
type Reviewed<'a> = (&'a ScoringConfig, Vec<Review>);

pub struct Measured {
    pub scores: Histogram,
    pub rules: Vec<RuleStatistics>,
    pub warnings: Vec<Warning>,
    pub auc_without_leaks: Option<f64>,
    against: Option<Comparison>,
    blend: Option<BlendReport>,
}

impl Measured {
    /// Where the leads are a sample, `all` has the leads that the figures are scaled back to.
    pub fn new(
        leads: &mut dyn Scorable,
        own: Reviewed,
        other: Option<Reviewed>,
        all: Option<Tally>,
    ) -> Result<Self, Error> {
        let (configs, known): (Vec<_>, Vec<_>) = [own].into_iter().chain(other).unzip();
        let whole = Pass::run(leads, &configs, all)?;
        let is_leak = |set: usize, rule: usize| {
            let Review { concerns, is_screened } = &known[set][rule];
            concerns.iter().any(Concern::is_leak)
                || (!is_screened && review::splits_too_well(&whole.tallies[set], rule))
        };
        let leaks: Vec<Vec<bool>> = (0..configs.len())
            .map(|set| (0..known[set].len()).map(|rule| is_leak(set, rule)).collect())
            .collect();
        let has_leaks = leaks.iter().flatten().any(|&is_leak| is_leak);
        let honest = match has_leaks {
            true => {
                let muted: Vec<_> = configs.iter().zip(&leaks).map(|(it, leaks)| mute(it, leaks)).collect();
                Some(Pass::run(leads, &muted.iter().collect::<Vec<_>>(), all)?)
            }
            false => None,
        };
        let honest = honest.as_ref().unwrap_or(&whole);

        let mut warnings: Vec<Warning> =
            review::clamp_concerns(&whole.tallies[0]).map(|it| it.warn(None)).collect();
        let mut rules = Vec::new();
        for (position, rule) in configs[0].rules().iter().enumerate() {
            let leak = leaks[0][position];
            let tallies = if leak { &whole.tallies[0] } else { &honest.tallies[0] };
            let concerns = review::rule_concerns(rule, position, tallies, &known[0][position]);
            warnings.extend(concerns.into_iter().map(|concern| concern.warn(Some(&rule.id))));
            let (tally, auc_change_without) =
                (&tallies.rules[position], tallies.auc_change_without(position));
            rules.push(RuleStatistics {
                rule: rule.clone(),
                rule_id: rule.id.clone(),
                points: rule.points,
                matched: tally.matched.leads,
                unreadable: tally.unreadable.leads,
                conversion: Conversion::new(tally.matched, tallies.scores.all()),
                auc_change_without,
                harmful: !leak && auc_change_without >= Some(HARM),
                leak,
            });
        }
        // A misspelt column would make the other rules lose for no good reason, and a leak would make them win.
        for (position, rule) in configs.get(1).into_iter().flat_map(|other| other.rules()).enumerate() {
            let concerns = review::rule_concerns(rule, position, &whole.tallies[1], &known[1][position]);
            let unfair = concerns.into_iter().filter(|it| it.is_leak() || it.is_about_a_field());
            warnings
                .extend(unfair.map(|it| Concern::AgainstRules(Box::new(it.warn(Some(&rule.id)))).warn(None)));
        }
        Ok(Self {
            scores: whole.tallies[0].scores.clone(),
            auc_without_leaks: honest.tallies[0].scores.auc().filter(|_| leaks[0].contains(&true)),
            against: configs.get(1).and_then(|other| Comparison::new(other, &honest.pairs, has_leaks)),
            blend: (!whole.blended.is_empty()).then(|| BlendReport::new(&whole.blended)),
            rules,
            warnings,
        })
    }

    pub fn into_report(self, config: &ScoringConfig, origin: Origin) -> Report {
        let Self { scores, rules, warnings, auc_without_leaks, against, blend } = self;
        let parts = Parts { auc_without_leaks, against, rules, warnings, blend, ..Parts::of(config) };
        Report::new(Ranking::new(&scores, scores.estimate()), origin, parts)
    }
}

impl Parts {
    pub(super) fn of(config: &ScoringConfig) -> Self {
        let (version, base_score) = (config.version.clone(), config.base_score.get());
        Self { scoring_config_version: Some(version), base_score: Some(base_score), ..Self::default() }
    }
}

/// Returns the config with no points for the rules that are marked. They keep their places.
pub fn mute(config: &ScoringConfig, marked: &[bool]) -> ScoringConfig {
    let mute = |(rule, &is_marked): (&Rule, &bool)| Rule {
        points: if is_marked { 0 } else { rule.points },
        ..rule.clone()
    };
    config.with_rules(config.rules().iter().zip(marked).map(mute).collect())
}

/// One scoring of all the leads, by one rule set or two.
struct Pass {
    tallies: Vec<RuleTallies>,
    pairs: PairedHistogram,
    /// For leads that have stored scores, the new rule score blended with the stored AI score by the new weights.
    blended: Vec<Scores>,
}

impl Pass {
    fn run(leads: &mut dyn Scorable, configs: &[&ScoringConfig], all: Option<Tally>) -> Result<Self, Error> {
        let tallies = configs.iter().map(|config| RuleTallies::new(config)).collect();
        let mut pass = Self { tallies, pairs: PairedHistogram::default(), blended: Vec::new() };
        leads.score_each(configs, &mut |lead| {
            let own = pass.tallies[0].add(configs[0], &lead.awards[0], lead.converted, lead.why_unreadable);
            if let Some(other) = configs.get(1) {
                let other = pass.tallies[1].add(other, &lead.awards[1], lead.converted, |_| None);
                pass.pairs.count(own, other, lead.converted);
            }
            if let Some(ai_score) = lead.stored.map(|stored| stored.ai_score) {
                let rule_score = Score::clamped(own.into());
                let final_score = ai_score.map_or(rule_score, |ai| configs[0].weights.blend(rule_score, ai));
                pass.blended.push(Scores { rule_score, ai_score, final_score, converted: lead.converted });
            }
        })?;
        if let Some(all) = all {
            pass.tallies.iter_mut().for_each(|tallies| tallies.scale(all));
        }
        Ok(pass)
    }
}
