use serde_json::{Value, json};

use super::*;
use crate::{learn::Random, testing};

/// A run made on this day of September, whose lead wrote `message`.
fn run(subject: &str, day: u8, scores: Option<(u8, Option<u8>)>, message: &str) -> String {
    let time = format!("2026-09-{day:02}T08:00:00Z");
    let conversation =
        json!({"id": 1, "messages": [{"id": 1, "sender": "lead", "sent_at": time, "content": message}]});
    let request = json!({
        "request_id": "7b0c2f0e-5d1a-4c63-9a52-0c8f6f3b9e11", "account_id": "42", "subject_ref": subject,
        "snapshot": {"captured_at": time, "lead_profile": {"ems_lead_id": subject}, "conversations": [conversation]},
        "scoring_config": {"version": 1, "rule_weight": 1, "ai_weight": 0, "rules": []},
    });
    let result = scores.map(|(rules, ai)| json!({"rule_score": rules, "ai_score": ai, "final_score": ai.map_or(rules, |ai| rules.midpoint(ai))}));
    let status = if scores.is_some() { "completed" } else { "failed" };
    let run = json!({"account_id": "42", "subject_ref": subject, "status": status, "created_at": time, "result": result});
    json!({"request": request, "run": run}).to_string() + "\n"
}

fn plan() -> RunsPlan {
    RunsPlan {
        id: "id".into(),
        outcome: testing::outcome(&[], &[]),
        outcome_date: None,
        config: None,
        against: None,
    }
}

fn measure(sheet: &str, runs: &[String], plan: &RunsPlan) -> Result<Value, Error> {
    Ok(json!(Join::new(&mut testing::sheet(sheet), plan)?.measure(&testing::file(runs.concat()))?))
}

#[test]
fn a_lead_is_judged_by_its_first_completed_run_or_its_last_before_the_outcome() {
    let sheet = "id,won,closed\nA,y,20/09/2026\nB,n,\nC,n,\n";
    let scored = |subject, day, score| run(subject, day, Some((score, None)), "hi");
    let runs = [
        scored("A", 20, 99),
        scored("A", 10, 70),
        scored("A", 2, 10),
        run("A", 1, None, "hi"),
        scored("B", 3, 20),
        scored("B", 9, 30),
        scored("Z", 1, 5),
    ];
    let scores = |plan| {
        let report = measure(sheet, &runs, plan).unwrap();
        assert!(report["notes"].to_string().contains("no completed run: 1"), "{report}");
        (
            report["gains"]
                .as_array()
                .unwrap()
                .iter()
                .map(|gain| gain["min_score"].as_u64().unwrap())
                .collect::<Vec<_>>(),
            report["auc"].as_f64(),
        )
    };
    let (first, last) = (plan(), RunsPlan { outcome_date: Some("closed".into()), ..plan() });
    assert_eq!([scores(&first), scores(&last)], [(vec![20, 10], Some(0.0)), (vec![70, 30], Some(1.0))]);
}

#[test]
fn the_three_scores_are_measured_on_the_same_leads() {
    let runs = [
        run("A", 1, Some((60, Some(10))), "hi"),
        run("B", 1, Some((50, Some(90))), "hi"),
        run("C", 1, Some((99, None)), "hi"),
    ];
    let report = measure("id,won\nA,y\nB,n\nC,n\n", &runs, &plan()).unwrap();
    assert_eq!(report["auc_by_score"], json!({"rule_score": 1.0, "ai_score": 0.0, "final_score": 0.0}));
    assert_eq!([&report["leads"], &report["leads_with_ai_score"]], [3, 2]);
}

#[test]
fn the_best_weight_follows_what_the_ai_knows() {
    let report = |ai_signal: u8| {
        let (mut random, mut sheet, mut runs) = (Random(3), String::from("id,won\n"), Vec::new());
        for lead in 0..600 {
            let won = u8::from(lead % 3 == 0);
            let [rules, ai] = [15, ai_signal].map(|signal| signal * won + (random.bits() % 60) as u8);
            sheet += &format!("{lead},{won}\n");
            runs.push(run(&lead.to_string(), 1, Some((rules, Some(ai))), "hi"));
        }
        measure(&sheet, &runs, &plan()).unwrap()
    };
    let (informed, guessing) = (report(15), report(0));
    assert!((0.35..=0.65).contains(&informed["best_ai_weight"].as_f64().unwrap()), "{informed}");
    assert_eq!([&informed["ai_gain"]["beyond_chance"], &guessing["ai_gain"]["beyond_chance"]], [true, false]);
    assert_eq!(guessing["ai_weight_interval"][0], 0.0);
}

#[test]
fn chat_rules_are_backtested_on_the_stored_snapshots() {
    let rule = json!({"id": "price", "field": "activity.lead_text", "operator": "contains", "value": "học phí", "points": 9});
    let plan = RunsPlan { config: Some(testing::rules(json!({"rules": [rule]}))), ..plan() };
    let runs = [run("A", 1, Some((0, None)), "Học phí bao nhiêu?"), run("B", 1, Some((50, None)), "ok")];
    let report = measure("id,won\nA,y\nB,n\n", &runs, &plan).unwrap();
    assert_eq!([&report["auc"], &report["auc_by_score"]["rule_score"]], [1.0, 1.0]);
    assert_eq!((&report["rules"][0]["matched"], &report["warnings"]), (&json!(1), &json!([])));
}

#[test]
fn a_join_that_would_mislead_is_refused() {
    let one = || run("A", 1, Some((5, None)), "hi");
    let error = |sheet, runs: &[String]| measure(sheet, runs, &plan()).unwrap_err().to_string();
    assert!(
        error("id,won\nA,y\nA,n\n", &[one()]).starts_with("line 3: lead \"A\" has another outcome on line 2")
    );
    assert!(error("id,won\nA,y\n", &[one(), one().replace("\"42\"", "\"43\"")]).contains("--account"));
    assert!(error("id,won\nB,y\n", &[one()]).ends_with("subject_ref, such as \"A\""));
    assert!(error("id,won\nA,y\n", &[one(), "{}\n".into()]).starts_with("line 2: expected a run"));
}
