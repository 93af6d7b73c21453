//! Small files in the shapes that exports really have. They and their right results are model-labelled.

use std::{fs, path::Path};

use domain::{request::ScoringRequest, rules::evaluate, values::moment::Moment};
use serde_json::Value;

use super::*;

const CASES: &str = include_str!("inputs/expected.jsonl");

fn cases(kind: &str) -> impl Iterator<Item = (Value, Vec<u8>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/score/tests/inputs");
    let cases =
        CASES.lines().map(|line| line.parse::<Value>().unwrap()).filter(move |case| case["type"] == kind);
    cases.map(move |case| (case.clone(), fs::read(folder.join(case["input"].as_str().unwrap())).unwrap()))
}

#[test]
fn each_sheet_has_its_scores_or_names_what_is_unclear() {
    let mut faults = Vec::new();
    for (case, content) in cases("sheet") {
        let config = testing::rules(case["scoring_config"].clone());
        let time = Moment::parse(case["as_of"].as_str().unwrap()).unwrap().end_in(config.timezone);
        let found =
            match scores(content, &config, AsOf { time, was_chosen: true }, case["options"][1].as_str()) {
                Ok((scores, _)) if json!(scores) == case["scores"] => continue,
                Ok((scores, summary)) => format!("{scores:?} {}", json!(summary.warnings)),
                Err(error) => error.to_string(),
            };
        let expected = match case["input"].as_str().unwrap() {
            "comma-thousands-vi.csv" => "12,500",
            "formula-zero.xlsx" => "line 2: the formula in column \"value\" has no saved value",
            "markup-as-xls.xls" => "it is a web page or XML",
            "swapped-dates.xlsx" => "line 2: column \"last_contact\" has \"25/09/2026\" as text",
            "xlsx-column-order.xlsx" => "its cells are out of order",
            _ => "its scores",
        };
        if !found.contains(expected) || !(case["or_stops"] == true || case["or_says"] == expected) {
            faults.push(format!("{}: {found}", case["input"]));
        }
    }
    assert_eq!((cases("sheet").count(), faults), (34, Vec::new()));
}

#[test]
fn each_request_has_its_score() {
    assert_eq!(cases("request").count(), 7);
    for (case, content) in cases("request") {
        let request = ScoringRequest::parse(&content).unwrap();
        let score = evaluate(&request.snapshot, &request.scoring_config).rule_score;
        assert_eq!(score.get(), case["score"], "{}", case["input"]);
    }
}
