//! How well the starter rules rank leads. The chats are made up and model-labelled, and docs/chat-rules.md states
//! these figures.

use domain::{
    rules::{ScoringConfig, evaluate},
    values::score::Score,
};
use serde_json::{Value, json};

use super::STARTER_RULES;
use crate::{
    samples::SAMPLES,
    suite::{BUILT_IN_LEADS, Band, read_leads},
};

fn starter_rules() -> ScoringConfig {
    ScoringConfig::parse(STARTER_RULES.as_bytes()).unwrap()
}

/// Returns the band and the score of each lead of a suite file.
fn scored(leads: &str) -> Vec<(Band, Score)> {
    let (leads, rules) = (read_leads(leads.as_bytes()).unwrap(), starter_rules());
    leads.iter().map(|lead| (lead.band, evaluate(&lead.request.snapshot, &rules).rule_score)).collect()
}

/// Returns the share of pairs with different labels that are in order, to two decimals. A tie counts half.
fn auc<Label: Ord>(leads: &[(Label, Score)]) -> String {
    let pairs = leads
        .iter()
        .flat_map(|better| leads.iter().filter(|it| it.0 < better.0).map(|it| better.1.cmp(&it.1)));
    let credits: Vec<f64> = pairs.map(|order| f64::from(order as i8 + 1) / 2.0).collect();
    format!("{:.2}", credits.iter().sum::<f64>() / credits.len() as f64)
}

fn auc_of_parents(lines: &str) -> String {
    let as_suite_lead = |(name, line): (usize, &str)| {
        let parent: Value = line.parse().unwrap();
        let band = if parent["interested"] == true { Band::Interested } else { Band::NoBuyer };
        let messages = parent["messages"].as_array().unwrap().iter();
        let chat: Vec<_> = messages.map(|text| format!("lead: {}", text.as_str().unwrap())).collect();
        json!({"name": name.to_string(), "band": band, "chat": chat}).to_string()
    };
    auc(&scored(&lines.lines().enumerate().map(as_suite_lead).collect::<String>()))
}

#[test]
fn interested_parents_rank_above_those_who_cancel_or_refuse() {
    let found = [include_str!("parents.jsonl"), include_str!("more-parents.jsonl")].map(auc_of_parents);
    assert_eq!(found, ["1.00", "0.98"]);
}

#[test]
fn the_leads_of_the_suite_rank_by_their_band() {
    let leads = scored(BUILT_IN_LEADS);
    let by_interest: Vec<_> = leads.iter().map(|&(band, score)| (band >= Band::Interested, score)).collect();
    assert_eq!([auc(&by_interest), auc(&leads)], ["0.98", "0.90"]);
}

#[test]
fn the_samples_score_as_hot_lukewarm_and_cold() {
    let score = |json: &str| {
        let request = domain::request::ScoringRequest::parse(json.as_bytes()).unwrap();
        evaluate(&request.snapshot, &starter_rules()).rule_score.get()
    };
    assert_eq!(SAMPLES.iter().map(|sample| score(sample.json)).collect::<Vec<_>>(), [100, 98, 33, 36, 0, 0]);
}

#[test]
fn the_rules_need_no_profile_and_no_ai() {
    let rules = starter_rules();
    assert!(rules.fields().iter().all(|field| field.profile_path().is_none()));
    assert!(!rules.weights.wants_ai());
}
