//! A scorecard as a `scoring_config`.

use std::cmp::Reverse;

use domain::{
    rules::{Condition, Rule, ScoringConfig},
    values::{ids::ItemId, score::Score},
};

use super::{
    Candidate, Finding,
    conditions::{self, Meaning},
    data::ModelTerm,
    scorecard::{Scorecard, ScoredRule},
    start::Start,
};
use crate::words::bare_words;

const MAX_ID_STEM_CHARS: usize = 60;

/// The starting rules come first, without those that have lost all their points.
pub fn build(
    scorecard: &Scorecard,
    start: &Start,
    meanings: &[Meaning],
    candidates: &[Candidate],
    finding: Finding,
) -> ScoringConfig {
    let old = start.config.rules();
    let moved =
        old.iter().zip(&scorecard.starting_points).filter(|&(rule, &points)| points != 0 || rule.points == 0);
    let mut rules: Vec<Rule> = moved.map(|(rule, &points)| Rule { points, ..rule.clone() }).collect();

    let first_column = start.features().count();
    let condition = |term: &ModelTerm| match meanings.get(term.feature - first_column) {
        Some(meaning) => meaning.condition(term.bins),
        None => Some(candidates[term.feature - first_column - meanings.len()].condition.clone()),
    };
    for scored in in_reading_order(&scorecard.rules) {
        let Some(parts) = scored.terms.iter().map(condition).collect() else { continue };
        let condition = conditions::all(parts);
        let is_taken = |id: &ItemId| old.iter().chain(&rules).any(|rule| rule.id == *id);
        let stem = id_stem(&condition);
        let mut ids = (1..).filter_map(|number| format!("{stem}-{number}").parse().ok());
        let id = ids.find(|id| !is_taken(id));
        rules.extend(id.map(|id| Rule::new(id, scored.points, condition)));
    }
    let mut config = start.config.with_rules(rules);
    config.base_score = Score::clamped(scorecard.base_score.into());
    let version = if finding == Finding::Provisional { "provisional" } else { "suggested" };
    config.version = version.parse().expect("the version is not empty");
    config
}

/// The rules of one column stand together, the weightiest column first, and the pairs last.
fn in_reading_order(rules: &[ScoredRule]) -> Vec<&ScoredRule> {
    let features = |rule: &ScoredRule| rule.terms.iter().map(|term| term.feature).collect::<Vec<_>>();
    let mut ordered: Vec<_> = rules.iter().collect();
    ordered.sort_by_cached_key(|rule| {
        let alike = rules.iter().filter(|other| features(other) == features(rule));
        let weight = alike.map(|other| other.points.abs()).max();
        (rule.terms.len(), Reverse(weight), features(rule), Reverse(rule.points))
    });
    ordered
}

fn id_stem(condition: &Condition) -> String {
    let fields = condition.comparisons().map(|comparison| &comparison.field);
    let mut names: Vec<&str> = fields.map(|it| it.profile_path().unwrap_or(it.as_str())).collect();
    names.dedup();
    bare_words(&names.join(" and ")).replace(' ', "-").chars().take(MAX_ID_STEM_CHARS).collect()
}
