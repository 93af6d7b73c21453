//! `leadscore suggest`.

use std::fs;

use serde_json::{Value, json};

use crate::files::Folder;

const LEADS: &str = include_str!("../../../examples/leads.csv");
const SUGGEST: [&str; 8] =
    ["suggest", "leads.csv", "--outcome", "enrolled", "--out", "rules.json", "--as-of", "2026-09-30"];

#[tokio::test]
async fn an_export_becomes_rules_that_backtest_accepts() {
    let folder = Folder::new().with("leads.csv", LEADS);
    let report = folder.run(&[&SUGGEST[..], &["--json", "--html", "report.html"]].concat(), "").await.json();
    let left_out: Vec<&Value> =
        report["left_out"].as_array().unwrap().iter().map(|it| &it["column"]).collect();
    assert_eq!(left_out, ["id", "student_code"]);
    let page = fs::read_to_string(folder.path("report.html")).unwrap();
    assert!(
        ["student_code", "likely leak", "leads.csv", "enrolled", "2026-09-30"]
            .iter()
            .all(|it| page.contains(it)),
        "{page}"
    );

    let backtest = [
        "backtest",
        "leads.csv",
        "--rules",
        "rules.json",
        "--outcome",
        "enrolled",
        "--as-of",
        "2026-09-30",
        "--json",
    ];
    let measured = folder.run(&backtest, "").await.json();
    assert_eq!(measured["auc"], report["training_auc"]);
    assert!(report["auc"].as_f64() > Some(0.7) && report["auc"].as_f64() < measured["auc"].as_f64());
}

#[tokio::test]
async fn the_manual_shows_what_the_example_prints() {
    let printed = Folder::new().with("leads.csv", LEADS).run(&SUGGEST, "").await.success().stdout;
    let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/suggest.md")).unwrap();
    let shown = manual.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(shown.split("\n…\n").all(|part| printed.contains(part.trim())), "{printed}");
}

#[tokio::test]
async fn without_a_signal_it_writes_no_rules_and_succeeds() {
    let rows: String = (0..200).map(|lead| format!("{},{}\n", ["a", "b"][lead / 2 % 2], lead % 2)).collect();
    let folder = Folder::new().with("leads.csv", format!("x,enrolled\n{rows}"));
    assert!(folder.run(&SUGGEST, "").await.success().stdout.contains("No signal was found"));
    let config: Value = fs::read_to_string(folder.path("rules.json")).unwrap().parse().unwrap();
    assert_eq!(config["rules"], json!([]));
}

#[tokio::test]
async fn a_mistake_in_the_options_is_named_and_overwrites_nothing() {
    let folder = Folder::new().with("leads.csv", LEADS).with("rules.json", "mine");
    for (options, message) in [
        (["--ignore", "sorce"], "there is no --ignore column \"sorce\". Did you mean \"source\"?"),
        (["--positive", "won"], "no lead converted, so there is nothing to learn"),
        (["--html", "./leads.csv"], "would overwrite"),
        (["--sheet", "Leads"], "--sheet is for .xlsx workbooks"),
    ] {
        let error = folder.run(&[&SUGGEST[..], &options].concat(), "").await.failure();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(fs::read_to_string(folder.path("rules.json")).unwrap(), "mine");
}
