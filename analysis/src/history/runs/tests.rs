use serde_json::{Value, json};

use super::*;
use crate::{measure, statistics::Random, suggest, testing};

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

fn options() -> RunsOptions {
    RunsOptions {
        id: "id".into(),
        outcome: testing::outcome(&[], &[]),
        outcome_date: None,
        judge_after: TimeDelta::days(1),
        notation: Notation::default(),
    }
}

fn report(
    sheet: &str,
    runs: &[String],
    options: &RunsOptions,
    config: Option<Value>,
) -> Result<Value, Error> {
    let (file, known) =
        (testing::file(runs.concat()), KnownLeads::read(&mut testing::sheet(sheet), options)?);
    let mut runs = Runs::join(&file, known, options, &|_, _, _| {})?;
    let origin = runs.origin.clone();
    Ok(testing::as_json(&match config {
        Some(config) => measure::rules(&mut runs, &testing::rules(config), None, origin)?,
        None => measure::stored_scores(&runs),
    }))
}

fn measure(sheet: &str, runs: &[String], options: &RunsOptions) -> Result<Value, Error> {
    report(sheet, runs, options, None)
}

fn scored(subject: &str, day: u8, score: u8) -> String {
    run(subject, day, Some((score, None)), "hi")
}

fn scores(report: &Value) -> Vec<u64> {
    report["gains"].as_array().unwrap().iter().map(|gain| gain["min_score"].as_u64().unwrap()).collect()
}

#[test]
fn a_lead_is_judged_by_its_last_completed_run_at_the_age_in_any_order_of_lines() {
    let mut runs = vec![run("A", 1, None, "hi"), scored("A", 2, 10), scored("A", 3, 70), scored("A", 9, 99)];
    runs.extend([scored("B", 3, 20), scored("B", 6, 30), scored("Z", 20, 5)]);
    for runs in [runs.clone(), runs.into_iter().rev().collect()] {
        let at = |days| {
            let options = RunsOptions { judge_after: TimeDelta::days(days), ..options() };
            let report = measure("id,won\nA,y\nB,n\nC,n\n", &runs, &options).unwrap();
            let notes = [
                "leads left out for having no completed run: 1",
                "completed runs of leads that are not in the sheet: 1",
            ];
            assert_eq!(report["notes"], json!(notes));
            scores(&report)
        };
        assert_eq!([0, 1, 3].map(at), [[20, 10], [70, 20], [70, 30]]);
    }
}

#[test]
fn outcome_dates_make_no_ranking_out_of_noise() {
    // Every lead's score fades alike, and buyers buy on the fifth day.
    let (mut sheet, mut runs) = (String::from("id,won,closed\n"), Vec::new());
    for lead in 0..40 {
        sheet += &format!("{lead},{}\n", if lead % 4 == 0 { "y,2026-09-05" } else { "n," });
        runs.extend([1, 2, 4, 20].map(|day| scored(&lead.to_string(), day, 90 - day)));
    }
    let report =
        measure(&sheet, &runs, &RunsOptions { outcome_date: Some("closed".into()), ..options() }).unwrap();
    assert_eq!((&report["auc"], scores(&report)), (&json!(0.5), vec![88]));
}

#[test]
fn leads_that_were_decided_before_the_age_or_have_not_reached_it_are_left_out() {
    let sheet = "id,won,closed\nA,y,20/09/2026\nB,n,\nC,n,\nearly,y,02/09/2026\nyoung,n,\n";
    let runs = [
        scored("A", 1, 1),
        scored("B", 1, 2),
        scored("C", 1, 3),
        scored("early", 1, 4),
        scored("young", 25, 5),
    ];
    let report =
        measure(sheet, &runs, &RunsOptions { outcome_date: Some("closed".into()), ..options() }).unwrap();
    assert_eq!((scores(&report), report["notes"].as_array().unwrap().len()), (vec![3, 2, 1], 2));
}

#[test]
fn a_lead_with_several_rows_has_converted_if_one_says_so() {
    let report =
        measure("id,won\nA,n\nB,n\nA,y\n", &[scored("A", 1, 9), scored("B", 1, 5)], &options()).unwrap();
    assert_eq!([&report["leads"], &report["converted"]], [2, 1]);
}

#[test]
fn the_three_scores_are_measured_on_the_same_leads() {
    let runs = [
        run("A", 1, Some((60, Some(10))), "hi"),
        run("B", 1, Some((50, Some(90))), "hi"),
        run("C", 1, Some((99, None)), "hi"),
    ];
    let report = measure("id,won\nA,y\nB,n\nC,n\n", &runs, &options()).unwrap();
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
        measure(&sheet, &runs, &options()).unwrap()
    };
    let (informed, guessing) = (report(15), report(0));
    assert!((0.35..=0.65).contains(&informed["best_ai_weight"].as_f64().unwrap()), "{informed}");
    assert_eq!([&informed["ai_gain"]["beyond_chance"], &guessing["ai_gain"]["beyond_chance"]], [true, false]);
    assert_eq!(guessing["ai_weight_interval"][0], 0.0);
}

#[test]
fn chat_rules_are_backtested_on_the_stored_snapshots() {
    let rule = json!({"id": "price", "field": "activity.lead_text", "operator": "contains", "value": "học phí", "points": 9});
    let runs = [run("A", 1, Some((0, None)), "Học phí bao nhiêu?"), run("B", 1, Some((50, None)), "ok")];
    let report = report("id,won\nA,y\nB,n\n", &runs, &options(), Some(json!({"rules": [rule]}))).unwrap();
    assert_eq!([&report["auc"], &report["auc_by_score"]["rule_score"]], [1.0, 1.0]);
    assert_eq!((&report["rules"][0]["matched"], &report["warnings"]), (&json!(1), &json!([])));
}

#[test]
fn a_join_that_would_mislead_is_refused() {
    let one = || run("A", 1, Some((5, None)), "hi");
    let error = |sheet, runs: &[String]| measure(sheet, runs, &options()).unwrap_err().to_string();
    assert!(
        error("id,won\nA,y\n", &[one(), one().replace("\"42\"", "\"43\"")]).contains("more than one account")
    );
    assert!(error("id,won\nB,y\n", &[one()]).ends_with("such as \"A\""));
    assert!(error("id,won\nA,y\n", &[one(), "{}\n".into()]).starts_with("line 2: expected a run"));
}

#[test]
fn phrases_are_learned_from_the_first_day_of_runs() {
    let (mut sheet, mut lines) = (String::from("id,won\n"), String::new());
    for lead in 0..200 {
        let (id, won) = (lead.to_string(), lead % 3 == 0);
        sheet += &format!("{id},{won}\n");
        lines += &run(&id, 1, Some((0, None)), if won ^ (lead % 7 == 0) { "cho bé học thử" } else { "alo" });
        lines += &run(&id, 6, Some((0, None)), if won { "chuyển khoản rồi" } else { "alo" });
    }
    let (file, known) =
        (testing::file(lines), KnownLeads::read(&mut testing::sheet(sheet), &options()).unwrap());
    let plan = suggest::Plan { start: suggest::no_rules(), choices: Default::default(), max_rules: 25 };
    let runs = Runs::join(&file, known, &options(), &|_, _, _| {}).unwrap();
    let (history, origin) = runs.history(&options(), &plan.start).unwrap();
    let rules = suggest::from_history(&history, origin, &plan, &|_| {}).unwrap().config.to_json();
    assert!(rules.contains("học thử") && !rules.contains("chuyển khoản"), "{rules}");
}
