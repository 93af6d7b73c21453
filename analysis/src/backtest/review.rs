//! Deciding what to warn about.

use domain::rules::{Field, Rule, Test};

use super::{
    Backtest, RuleTally, Warning,
    tally::{self, Tally},
    warning::{Concern, Rates},
};

/// Standard errors, which chance exceeds in one direction for 1 rule in 40.
const SIGNIFICANT: f64 = 1.96;
/// With fewer leads on either side of a rule, a perfect split may be luck.
const MIN_LEADS_FOR_LEAK: u64 = 20;
/// Honest fields rarely get a single rule this far.
const LEAK_AUC: f64 = 0.9;
const LEAK_RATE: f64 = 0.95;

impl Backtest<'_> {
    pub(super) fn review(&self) -> Vec<Warning> {
        let of_rules = self.plan.config.rules().iter().zip(&self.rules).flat_map(|(rule, tally)| {
            self.rule_concerns(rule, tally).into_iter().map(|concern| concern.warn(Some(&rule.id)))
        });
        self.general_concerns().map(|concern| concern.warn(None)).chain(of_rules).collect()
    }

    fn general_concerns(&self) -> impl Iterator<Item = Concern<'_>> {
        let all = self.scores.all();
        let uses_ages = |rule: &Rule| {
            rule.decay.is_some()
                || rule.condition.comparisons().any(|it| matches!(it.test, Test::AgeWithin(_)))
        };
        let ages_from_now = !self.plan.as_of_was_chosen && self.plan.config.rules().iter().any(uses_ages);
        [
            self.scores.auc().is_none().then_some(Concern::OneOutcome { all_converted: all.converted > 0 }),
            (self.blank_outcomes > 0).then_some(Concern::BlankOutcomes { leads: self.blank_outcomes }),
            ages_from_now.then_some(Concern::AgesFromNow),
        ]
        .into_iter()
        .flatten()
        .chain(self.unseen_positives.iter().map(|value| Concern::UnseenPositive { value }))
    }

    /// A fault in a rule's fields explains its figures, so then only that is told.
    fn rule_concerns<'r>(&self, rule: &'r Rule, tally: &'r RuleTally) -> Vec<Concern<'r>> {
        let mut fields: Vec<&Field> = rule.fields().collect();
        fields.sort_unstable();
        fields.dedup();
        let mut concerns: Vec<Concern> = fields.into_iter().filter_map(|it| self.field_concern(it)).collect();
        if concerns.is_empty() {
            let example = tally.unreadable_example.as_deref().unwrap_or_default();
            let all = self.scores.all();
            if tally.unreadable < all.leads {
                concerns.extend(split_concern(rule, tally.matched, all - tally.matched));
            }
            concerns.extend(
                (tally.unreadable > 0).then_some(Concern::Unreadable { leads: tally.unreadable, example }),
            );
        }
        concerns
    }

    fn field_concern<'f>(&self, field: &'f Field) -> Option<Concern<'f>> {
        let Some(name) = field.profile_path() else {
            return Some(Concern::ReadsActivity { field: field.as_str() });
        };
        match self.sources.iter().find(|&&(path, _)| path == name) {
            None => Some(Concern::MissingColumn { name, nearest: self.columns.nearest(name) }),
            Some(&(_, column)) => (column == self.outcome_column).then_some(Concern::ReadsOutcome),
        }
    }
}

/// What is odd about the way a rule splits the leads.
fn split_concern(rule: &Rule, matched: Tally, others: Tally) -> Option<Concern<'static>> {
    let rates = match (matched.rate(), others.rate()) {
        (None, _) => return Some(Concern::NeverFires),
        // A rule that decays still tells leads apart, by age.
        (_, None) => return rule.decay.is_none().then_some(Concern::AlwaysFires),
        (Some(matched), Some(others)) => Rates(matched, others),
    };
    if seems_to_leak(matched, others) || seems_to_leak(others, matched) {
        return Some(Concern::LikelyLeak(rates));
    }
    let agreement = matched.lead_over(others)? * f64::from(rule.points.signum());
    (agreement <= -SIGNIFICANT).then_some(Concern::WrongSign { points: rule.points, rates })
}

/// Whether being among `winners` says too well that a lead converted: nearly always, or for nearly all who did.
fn seems_to_leak(winners: Tally, others: Tally) -> bool {
    let is_certain = winners.rate() >= Some(LEAK_RATE) && others.rate() <= Some(0.5);
    let separates = tally::auc(&[others, winners]) >= Some(LEAK_AUC);
    winners.converted.min(others.lost()) >= MIN_LEADS_FOR_LEAK && (is_certain || separates)
}
