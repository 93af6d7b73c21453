//! What the tests of this crate share.

use std::{fs::File, io::Write};

use domain::{rules::ScoringConfig, values::moment::Moment};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::{
    Error,
    history::{AsOf, Export, ExportOptions, Outcome, OutcomeColumn, Purpose},
    measure::{self, Report},
    sheet::{Sheet, SheetOptions},
    view::{Document, Subject},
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
    let positive = positive.iter().map(|&value| (value.to_owned(), Outcome::Converted));
    let negative = negative.iter().map(|&value| (value.to_owned(), Outcome::Lost));
    OutcomeColumn::new("won", positive.chain(negative).collect()).unwrap()
}

/// The present is [`as_of`], and so is the time that ages are measured from.
pub fn options(outcome: OutcomeColumn) -> ExportOptions {
    ExportOptions { outcome, as_of: Some(Moment::Instant(as_of().time)), now: as_of().time }
}

pub struct Plan {
    pub config: ScoringConfig,
    pub against: Option<ScoringConfig>,
    pub options: ExportOptions,
}

pub fn plan(members: Value) -> Plan {
    Plan { config: rules(members), against: None, options: options(outcome(&[], &[])) }
}

pub fn file(content: impl AsRef<[u8]>) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

pub fn sheet(content: impl AsRef<[u8]>) -> Sheet {
    Sheet::open(file(content), &SheetOptions::default(), &["won"]).unwrap()
}

pub fn export(content: impl AsRef<[u8]>, options: &ExportOptions) -> Result<Export, Error> {
    Export::read(sheet(content), options, &rules(json!({})), Purpose::Learning)
}

pub fn backtest(content: impl AsRef<[u8]>, plan: &Plan) -> Result<Report, Error> {
    let columns: Vec<&str> = measure::rule_columns(&plan.config).chain(["won"]).collect();
    let sheet = Sheet::open(file(content), &SheetOptions::default(), &columns)?;
    let mut export = Export::read(sheet, &plan.options, &plan.config, Purpose::Backtest(&columns))?;
    measure::export(&mut export, &plan.config, plan.against.as_ref())
}

pub fn codes(report: &Report) -> Vec<&'static str> {
    report.parts.warnings.iter().map(|warning| warning.code()).collect()
}

/// The report as its JSON has it, in English.
pub fn as_json(report: &Report) -> Value {
    Document::new(report, &Subject::default(), Default::default()).as_json()
}

pub fn notes(report: &Report) -> String {
    Document::new(report, &Subject::default(), Default::default()).notes().join("\n")
}
