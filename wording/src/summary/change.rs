//! The sentences that say how a score has changed since an earlier run.

use std::cmp::Ordering;

use domain::{
    rules::{Rule, RuleOutcome},
    run::change::{Change, ChangeCause, RuleChange, ScoredRun},
    values::ids::ItemId,
};

use super::{Factor, Subject};
use crate::{quote, say};

const MAX_RULE_NAME_CHARS: usize = 99;

/// Two runs of one lead, and what differs between them.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub old: ScoredRun<'a>,
    pub new: ScoredRun<'a>,
    pub change: &'a Change,
}

impl Subject<'_, '_> {
    pub(super) fn headline(&self, Comparison { old, new, .. }: Comparison) -> String {
        let (language, date) = (self.language, self.date_of(old.snapshot.captured_at));
        let (from, to) = (old.final_score(), new.final_score());
        match to.cmp(&from) {
            Ordering::Greater => say!(language, "score-rose", from = from, to = to, date = date),
            Ordering::Less => say!(language, "score-fell", from = from, to = to, date = date),
            Ordering::Equal => say!(language, "score-stayed", to = to, date = date),
        }
    }

    /// Returns what moved the score, in no order. Of the rules it has only those that a summary has room for.
    pub(super) fn moves(&self, runs: Comparison) -> Vec<Factor> {
        let (language, Comparison { old, new, change }) = (self.language, runs);
        let of_rules = change.rules.iter().take(super::MAX_SENTENCES).filter_map(|it| {
            let sentence = self.moved(it.points, self.why_moved(it, runs)?);
            Some(Factor { weight: self.weigh(it.points), sentence })
        });
        let ai = match (old.result.ai_score, new.result.ai_score) {
            (Some(from), Some(to)) => say!(language, "ai-moved", from = from.get(), to = to.get()),
            (None, Some(to)) => say!(language, "ai-returned", to = to.get()),
            (_, None) => say!(language, "ai-dropped-out"),
        };
        let weights_were_edited = old.config.weights != new.config.weights;
        let others = [
            (change.other.ai, ai),
            (if weights_were_edited { change.other.weights } else { 0 }, say!(language, "weights-edited")),
            (change.other.base_score, say!(language, "base-score-edited")),
        ];
        let others = others.into_iter().filter(|(points, _)| *points != 0).map(|(points, reason)| Factor {
            weight: points.abs().into(),
            sentence: self.moved(points, reason),
        });
        of_rules.chain(others).collect()
    }

    /// Says why the moves do not add up to the change, where bounds have cut them off.
    pub(super) fn limits(&self, Comparison { change, .. }: Comparison) -> Option<String> {
        (change.other.groups + change.other.clamp != 0).then(|| say!(self.language, "change-is-limited"))
    }

    fn moved(&self, points: i32, reason: String) -> String {
        match points > 0 {
            true => say!(self.language, "went-up", points = points, reason = reason),
            false => say!(self.language, "went-down", points = -points, reason = reason),
        }
    }

    fn why_moved(&self, change: &RuleChange, Comparison { old, new, .. }: Comparison) -> Option<String> {
        let language = self.language;
        let name = |rule: &Rule| match &rule.description {
            Some(description) => quote(description, MAX_RULE_NAME_CHARS),
            None => format!("“{}”", language.condition(&rule.condition)),
        };
        Some(match (find(old, &change.rule_id), find(new, &change.rule_id), change.cause) {
            (None, None, _) => return None,
            (None, Some((rule, _)), _) => say!(language, "rule-added", rule = name(rule)),
            (Some((rule, _)), None, _) => say!(language, "rule-deleted", rule = name(rule)),
            (_, Some((rule, _)), ChangeCause::Rules) => say!(language, "rule-edited", rule = name(rule)),
            (Some((_, true)), Some((rule, true)), ChangeCause::Time) => {
                say!(language, "faded", reason = self.reason(rule))
            }
            (_, Some((rule, true)), _) => self.reason(rule),
            (_, Some((rule, false)), _) => self.lapse(rule),
        })
    }
}

/// Returns the run's rule with that id, and whether it matched.
fn find<'a>(run: ScoredRun<'a>, id: &ItemId) -> Option<(&'a Rule, bool)> {
    let (rule, result) =
        run.config.rules().iter().zip(&run.result.breakdown).find(|(rule, _)| rule.id == *id)?;
    Some((rule, result.outcome == RuleOutcome::Matched))
}
