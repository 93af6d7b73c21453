use domain::{
    ai::{AiErrorCode, AiFailure, Assessment},
    rules::{self, RuleOutcome},
    run::{blend, result::RunResult},
    values::score::Score,
};

use super::*;
use crate::{Explanation, StoredRun};

type Run = (ScoringRequest, RunResult);

/// Scores a request. If it asks for AI, the AI gives `ai_score`, or else fails.
fn run(request: &Value, ai_score: Option<i64>) -> Run {
    let request = parse(request);
    let weights = request.scoring_config.weights;
    let answer = ai_score.map(Score::clamped).map(|score| Assessment {
        score,
        confidence: 1.0,
        reasoning: String::new(),
        evidence: vec![],
        usage: None,
        prompt_version: "",
    });
    let failure = AiFailure { code: AiErrorCode::AiTimeout, usage: None, prompt_version: None };
    let report = rules::evaluate(&request.snapshot, &request.scoring_config);
    (request, blend::conclude(report, weights, weights.wants_ai().then(|| answer.ok_or(failure))))
}

fn explained(new: &Run, old: Option<&Run>, language: Language) -> Value {
    let run_id = "01a0f0c4-6c00-7b1e-8d3a-5f2c9e7a4b10".parse().unwrap();
    let [new, old] = [Some(new), old]
        .map(|run| run.map(|(request, result)| StoredRun { run_id, request, result: Some(result) }));
    json!(Explanation::of(new.unwrap(), old, language))
}

fn summaries(new: &Run, old: Option<&Run>) -> [Vec<String>; 2] {
    in_both(|language| serde_json::from_value(explained(new, old, language)["summary"].take()).unwrap())
}

fn with_ai() -> Value {
    let mut request = example();
    merge(&mut request["scoring_config"], json!({"rule_weight": 0.6, "ai_weight": 0.4}));
    request
}

fn say(request: &mut Value, sent_at: &str, content: &str) {
    let message = json!({"id": sent_at, "sender": "lead", "sent_at": sent_at, "content": content});
    request["snapshot"]["conversations"][1]["messages"].as_array_mut().unwrap().push(message);
    request["snapshot"]["captured_at"] = sent_at.into();
}

#[test]
fn the_weightiest_factors_come_first_with_the_leads_own_words() {
    let [english, vietnamese] = summaries(&run(&with_ai(), Some(85)), None);
    assert_eq!(
        english,
        [
            "The AI gave 85 and the rules gave 75, which together make 79.",
            "15 points are given because budget is at least 10,000,000.",
            "15 points are given because the lead wrote “Hoc phi lop toi 2-4-6 la bao nhieu vay em? Co tra gop \
             khong?” on 29 Sep 2026 (Khách chủ động hỏi học phí hoặc trả góp).",
            "10 points are given because phone is filled in.",
            "10 points are given because courses is “ielts” (Ưu tiên học viên IELTS có hạn thi rõ ràng).",
        ]
    );
    assert_eq!(vietnamese[1], "Được cộng 15 điểm vì budget từ 10.000.000 trở lên.");
}

#[test]
fn what_makes_a_score_doubtful_is_never_crowded_out() {
    let mut request = with_ai();
    request["snapshot"]["lead_profile"]["budget"] = "5-10 triệu".into();
    request["snapshot"]["lead_profile"].as_object_mut().unwrap().remove("city");
    let [english, _] = summaries(&run(&request, None), None);
    assert_eq!(
        english[2..],
        [
            "The AI did not answer, so this score is degraded: it comes from the rules alone.",
            "The rules could not read budget (“5-10 triệu”), so the score may be off.",
            "The rules need city, which the lead's profile does not have.",
        ]
    );
}

#[test]
fn a_change_leads_and_quotes_the_words_that_caused_it() {
    let mut later = with_ai();
    later["scoring_config"]["rules"][6]["unless_later"] = "chỗ khác".into();
    let earlier = run(&later, Some(85));
    say(&mut later, "2026-10-08T03:00:00Z", "<b>Anh</b> cho cháu học\u{1b} chỗ khác rồi { $x }");
    let [english, vietnamese] = summaries(&run(&later, Some(10)), Some(&earlier));
    assert_eq!(
        english,
        [
            "The score fell from 79 to 34 since 30 Sep 2026.",
            "It went down by 30 because the AI's score went from 85 to 10.",
            "It went down by 15 because the lead wrote “Anh cho cháu học chỗ khác rồi { $x }” on 8 Oct 2026, \
             which takes back an earlier message (Khách chủ động hỏi học phí hoặc trả góp).",
            "It went down by 10 because it is no longer true that date_entered is within the last 7 days.",
        ]
    );
    assert_eq!(vietnamese[0], "Điểm đã giảm từ 79 xuống 34 so với ngày 30/09/2026.");
}

#[test]
fn a_change_that_the_bounds_cut_off_says_so() {
    let mut request = example();
    let earlier = run(&request, None);
    request["scoring_config"]["rules"][10]["points"] = (-100).into();
    request["snapshot"]["lead_profile"]["do_not_call"] = true.into();
    let [english, _] = summaries(&run(&request, None), Some(&earlier));
    assert_eq!(english[0], "The score fell from 75 to 0 since 30 Sep 2026.");
    assert!(english[2].starts_with("The points do not add up to the change"), "{english:?}");
}

#[test]
fn of_a_long_message_the_part_that_matched_is_quoted() {
    let mut request =
        with_rule(json!({"field": "activity.lead_text", "operator": "mentions", "value": "học thử"}));
    let filler = "Dạo này nhà anh bận nhiều việc quá. ".repeat(40);
    say(&mut request, "2026-10-01T03:00:00Z", &format!("{filler}Cho cháu học thử nhé. {filler}"));
    let [english, _] = summaries(&run(&request, None), None);
    assert!(english[0].contains("“…") && english[0].contains("Cho cháu học thử nhé."), "{english:?}");
}

#[test]
fn a_result_that_todays_engine_would_not_give_is_told_as_it_was_stored() {
    let mut stored = run(&with_rule(json!({"field": "lead_profile.email", "operator": "exists"})), None);
    assert_eq!(explained(&stored, None, Language::default())["reproduced"], true);
    (stored.1.breakdown[0].outcome, stored.1.breakdown[0].points) = (RuleOutcome::Matched, 1);
    let explained = explained(&stored, None, Language::default());
    assert_eq!(explained["reproduced"], false);
    assert_eq!(explained["summary"], json!(["1 point is given because email is filled in."]));
}
