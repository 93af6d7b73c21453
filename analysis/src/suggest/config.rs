//! Writing a scorecard as a `scoring_config`, one rule a line.

use std::{cmp::Reverse, collections::HashMap};

use chrono_tz::Tz;
use domain::{request::MAX_DESCRIPTION_CHARS, values::notation::Notation};
use serde::Serialize;
use serde_json::json;

use super::conditions::{ConditionJson, Meaning};
use crate::{
    learn::{ModelTerm, Scorecard},
    wording::bare_words,
};

const CONJUNCTION: &str = ", and ";

#[derive(Serialize)]
struct RuleJson {
    id: String,
    description: String,
    points: i32,
    #[serde(flatten)]
    condition: ConditionJson,
}

pub fn write(scorecard: &Scorecard, meanings: &[Meaning], notation: Notation) -> String {
    let members = [
        ("version", json!("suggested")),
        ("rule_weight", json!(1)),
        ("ai_weight", json!(0)),
        ("timezone", json!((notation.timezone != Tz::UTC).then(|| notation.timezone.name()))),
        ("locale", json!(notation.locale)),
        ("thousands_separator", json!(notation.thousands_separator)),
        ("base_score", json!(scorecard.base_score)),
    ];
    let members = members
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(key, value)| format!("  \"{key}\": {value},\n"));
    let line = |rule: RuleJson| {
        format!("\n    {}", serde_json::to_string(&rule).expect("a rule has only text keys"))
    };
    let rules: Vec<String> = rules(scorecard, meanings).into_iter().map(line).collect();
    let end = if rules.is_empty() { "" } else { "\n  " };
    format!("{{\n{}  \"rules\": [{}{end}]\n}}\n", members.collect::<String>(), rules.join(","))
}

/// The rules of one column stand together, the weightiest column first, and the pairs last.
fn rules(scorecard: &Scorecard, meanings: &[Meaning]) -> Vec<RuleJson> {
    let columns = |terms: &[ModelTerm]| {
        terms.iter().map(|term| meanings[term.feature].column.as_str()).collect::<Vec<_>>()
    };
    let weight = |terms: &[ModelTerm]| {
        scorecard
            .rules
            .iter()
            .filter(|rule| columns(&rule.terms) == columns(terms))
            .map(|rule| rule.points.abs())
            .max()
    };
    let mut ordered: Vec<_> = scorecard.rules.iter().collect();
    ordered.sort_by_cached_key(|rule| {
        let first = rule.terms[0];
        (rule.terms.len(), Reverse(weight(&rule.terms)), first.feature, first.bins.bins().next())
    });
    let mut used: HashMap<String, usize> = HashMap::new();
    let rules = ordered.into_iter().map(|rule| {
        let limit = (MAX_DESCRIPTION_CHARS - CONJUNCTION.len() * (rule.terms.len() - 1)) / rule.terms.len();
        let (conditions, words): (Vec<_>, Vec<_>) =
            rule.terms.iter().map(|term| meanings[term.feature].condition(term.bins, limit)).unzip();
        let stem: String =
            bare_words(&columns(&rule.terms).join(" and ")).replace(' ', "-").chars().take(60).collect();
        let number = used.entry(stem.clone()).and_modify(|count| *count += 1).or_insert(1);
        RuleJson {
            id: format!("{stem}-{number}"),
            description: words.join(CONJUNCTION),
            points: rule.points,
            condition: ConditionJson::all(conditions),
        }
    });
    rules.collect()
}
