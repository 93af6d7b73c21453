//! `leadscore suggest`.

use std::fs;

use serde_json::{Value, json};

use super::assert_shown_in_manual;
use crate::files::Folder;

const LEADS: &str = include_str!("../../../examples/leads.csv");
const RULES: &str = include_str!("../../../examples/rules.json");
const SUGGEST: [&str; 6] = ["suggest", "leads.csv", "--outcome", "enrolled", "--out", "rules.json"];

#[tokio::test]
async fn an_export_becomes_rules_that_backtest_accepts() {
    let folder = Folder::new().with("leads.csv", LEADS);
    let report = folder.run(&[&SUGGEST[..], &["--json", "--html", "report.html"]].concat(), "").await.json();
    let left_out: Vec<&Value> =
        report["left_out"].as_array().unwrap().iter().map(|it| &it["column"]).collect();
    assert_eq!(left_out, ["id", "last_contact", "student_code"]);
    let page = fs::read_to_string(folder.path("report.html")).unwrap();
    assert!(
        ["student_code", "likely leak", "leads.csv", "enrolled", "the latest date in the file"]
            .iter()
            .all(|it| page.contains(it)),
        "{page}"
    );

    let backtest = ["backtest", "leads.csv", "--rules", "rules.json", "--outcome", "enrolled", "--json"];
    let measured = folder.run(&backtest, "").await.json();
    assert_eq!(measured["auc"], report["training_auc"]);
    assert!(report["auc"].as_f64() > Some(0.7) && report["auc"].as_f64() < measured["auc"].as_f64());
}

#[tokio::test]
async fn the_manual_shows_what_the_example_prints() {
    let printed = Folder::new().with("leads.csv", LEADS).run(&SUGGEST, "").await.success().stdout;
    assert_shown_in_manual(0, &printed);
}

#[tokio::test]
async fn without_a_signal_it_writes_no_rules_and_never_over_others() {
    let rows: String = (0..200).map(|lead| format!("{},{}\n", ["a", "b"][lead / 2 % 2], lead % 2)).collect();
    let folder = Folder::new().with("leads.csv", format!("x,enrolled\n{rows}"));
    assert!(folder.run(&SUGGEST, "").await.success().stdout.contains("No signal was found"));
    let config: Value = fs::read_to_string(folder.path("rules.json")).unwrap().parse().unwrap();
    assert_eq!(config["rules"], json!([]));

    let folder = folder.with("rules.json", RULES);
    assert!(folder.run(&SUGGEST, "").await.failure().contains("rules.json is left as it was"));
    assert_eq!(fs::read_to_string(folder.path("rules.json")).unwrap(), RULES);
}

#[tokio::test]
async fn starting_rules_keep_their_ids_groups_and_decay() {
    let folder = Folder::new().with("leads.csv", LEADS).with("rules.json", RULES);
    folder.run(&[&SUGGEST[..], &["--rules", "rules.json"]].concat(), "").await.success();
    let [old, new]: [Value; 2] =
        [RULES, &fs::read_to_string(folder.path("rules.json")).unwrap()].map(|it| it.parse().unwrap());
    let rule = |config: &Value, id: &str| {
        config["rules"].as_array().unwrap().iter().find(|it| it["id"] == id).cloned()
    };
    assert_eq!((rule(&new, "in-touch"), &new["groups"]), (rule(&old, "in-touch"), &old["groups"]));
    assert_eq!(rule(&new, "referred").unwrap()["group"], "fit");
}

#[tokio::test]
async fn the_report_and_the_descriptions_follow_the_language() {
    let folder = Folder::new().with("leads.csv", LEADS);
    let options = ["--language", "vi", "--html", "report.html"];
    assert!(
        folder
            .run(&[&SUGGEST[..], &options].concat(), "")
            .await
            .success()
            .stdout
            .contains("Nên gọi ai trước?")
    );
    assert!(fs::read_to_string(folder.path("report.html")).unwrap().contains("<html lang=\"vi\">"));
    assert!(fs::read_to_string(folder.path("rules.json")).unwrap().contains("trial_class là có"));
}

#[tokio::test]
async fn unclear_outcomes_are_listed_with_options_that_work() {
    let leads = "x,enrolled\na,Đã chốt\nb,da chot\na,Không mua\nb,Không mua\na,Hẹn gọi lại\n";
    let folder = Folder::new().with("leads.csv", leads).with("mine.json", RULES);
    let backtest = ["backtest", "leads.csv", "--outcome", "enrolled", "--rules", "mine.json"];
    for command in [SUGGEST, backtest] {
        let error = folder.run(&[&command[..], &["--positive", "Đã chốt"]].concat(), "").await.failure();
        assert!(error.contains("\"Không mua\" (2), \"Hẹn gọi lại\" (1)"), "{error}");
        assert!(
            error.contains("--positive \"da chot\" --positive \"Đã chốt\" --negative \"Không mua\""),
            "{error}"
        );
        let advised = ["--positive", "da chot", "--positive", "Đã chốt", "--negative", "Không mua", "--json"];
        let report = folder.run(&[&command[..], &advised].concat(), "").await.json();
        assert_eq!([&report["leads"], &report["converted"]], [4, 2]);
    }
}

#[tokio::test]
async fn a_mistake_in_the_options_is_named_and_overwrites_nothing() {
    let folder = Folder::new().with("leads.csv", LEADS).with("rules.json", "mine");
    for (options, message) in [
        (["--ignore", "sorce"], "there is no ignored column \"sorce\". Did you mean \"source\"?"),
        (["--positive", "won"], "it is unclear which leads are won"),
        (["--html", "./leads.csv"], "would overwrite"),
        (["--language", "fr"], "expected one of en, vi"),
    ] {
        let error = folder.run(&[&SUGGEST[..], &options].concat(), "").await.failure();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(fs::read_to_string(folder.path("rules.json")).unwrap(), "mine");
}

#[tokio::test]
async fn without_an_outcome_column_the_leads_are_json_lines_with_their_chats() {
    let lead = |number: usize| {
        let (converted, time) = (number.is_multiple_of(3), "2025-03-01T08:00:00Z");
        let id = number.to_string();
        let content = if converted ^ number.is_multiple_of(7) { "cho bé học thử" } else { "alo" };
        let messages = json!([{"id": 1, "sender": "lead", "sent_at": time, "content": content}]);
        let snapshot = json!({
            "captured_at": time, "lead_profile": {"ems_lead_id": id}, "conversations": [{"id": 1, "messages": messages}],
        });
        let outcome = if converted { "converted" } else { "lost" };
        json!({"subject_ref": id, "outcome": outcome, "outcome_at": "2025-03-09", "snapshot": snapshot})
            .to_string()
            + "\n"
    };
    let folder =
        Folder::new().with("leads.jsonl", (1..=200).map(lead).collect::<String>()).with("leads.csv", LEADS);
    let suggest = async |file: &str, age: &str| {
        folder.run(&["suggest", file, "--out", "rules.json", "--judge-after", age], "").await
    };
    assert!(suggest("leads.jsonl", "6h").await.success().stdout.contains("học thử"));
    assert!(suggest("leads.jsonl", "30d").await.failure().contains("shorten --judge-after"));
    assert!(suggest("leads.csv", "6h").await.failure().contains("--outcome"));
}
