//! What the tests of this crate share.

use std::{fs::File, io::Write};

use domain::rules::ScoringConfig;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::{
    Error,
    backtest::{AsOf, OutcomeColumn, Plan, Report, measure},
    sheet::{Sheet, SheetOptions},
};

const CAPTURED_AT: &str = "2026-09-30T08:00:00Z";

/// The same cases on every run.
pub fn seeded() -> Config {
    Config { cases: 100, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Config::default() }
}

/// A rules-only `scoring_config` with these members.
fn config(mut members: Value) -> Value {
    for (key, default) in
        [("version", json!("v")), ("rule_weight", json!(1)), ("ai_weight", json!(0)), ("rules", json!([]))]
    {
        members.as_object_mut().unwrap().entry(key).or_insert(default);
    }
    members
}

pub fn rules(members: Value) -> ScoringConfig {
    ScoringConfig::parse(config(members).to_string().as_bytes()).unwrap()
}

/// A rule called `r`.
pub fn rule(column: &str, operator: &str, value: impl Into<Value>, points: i32) -> Value {
    let field = format!("lead_profile.{column}");
    json!({"id": "r", "field": field, "operator": operator, "value": value.into(), "points": points})
}

pub fn as_of() -> AsOf {
    AsOf { time: CAPTURED_AT.parse().unwrap(), was_chosen: true }
}

/// The column `won`.
pub fn outcome(positive: &[&str], negative: &[&str]) -> OutcomeColumn {
    let owned = |values: &[&str]| values.iter().map(|&value| value.to_owned()).collect::<Vec<_>>();
    OutcomeColumn::new("won", &owned(positive), &owned(negative)).unwrap()
}

pub fn plan(members: Value) -> Plan {
    Plan { config: rules(members), against: None, outcome: outcome(&[], &[]), as_of: as_of() }
}

pub fn file(content: impl AsRef<[u8]>) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

pub fn sheet(content: impl AsRef<[u8]>) -> Sheet {
    Sheet::open(file(content), &SheetOptions::default(), &["won"]).unwrap()
}

pub fn backtest(content: impl AsRef<[u8]>, plan: &Plan) -> Result<Report, Error> {
    measure(&mut Sheet::open(file(content), &SheetOptions::default(), &plan.columns())?, plan)
}

pub fn codes(report: &Report) -> Vec<&'static str> {
    report.warnings.iter().map(|warning| warning.code).collect()
}
